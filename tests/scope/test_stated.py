import pytest

from mnemo import git
from mnemo.projects import find_project
from mnemo.scope.everywhere import holds_everywhere
from mnemo.scope.given import given_scope
from mnemo.scope.named import named_files
from mnemo.scope.stated import stated_scope
from tests.support.world import write_files

SIGN, API = "/src/billing/sign.py", "/src/api/**"


@pytest.fixture
def project(repo):
    more = ["app/[id]/page.tsx", "scripts/check.sh", "manage.py", "a/util.py", "b/util.py", "My Docs/план.md"]
    more += ["src/generated/client.go", "Dockerfile", "lib.rs", "web/page.ts"]
    write_files(repo, dict.fromkeys([*more, *(f"p{n}/package.json" for n in range(4))], ""))
    return find_project()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Never log the key in sign.py.", [SIGN]),
        ("(**billing/sign.py:12**) is frozen", [SIGN]),
        (r"Keep src\billing\sign.py pure", [SIGN]),
        ("Keep Sign.py pure", [SIGN]),
        ("修改sign.py之后必须加测试", [SIGN]),
        ("Handlers in src/api return JSON", [API]),
        ("В api/ только async", [API]),
        ("Nothing in the billing folder uses floats", ["/src/billing/**"]),
        ("Keep `My Docs/план.md` short", ["/My Docs/план.md"]),
        ("Await params in app/[id]/page.tsx", [r"/app/\[id\]/page.tsx"]),
        ("Add nothing to util.py", ["/a/util.py", "/b/util.py"]),
        ("Pin versions in package.json", ["package.json"]),
        ("No tabs in *.py and `*.sql`", ["*.py", "*.sql"]),
        ("No default exports in .tsx files", ["*.tsx"]),
        ("Type all *.py files under src/api/", ["/src/api/**/*.py"]),
        ("Keep billing/*.py pure", ["**/billing/*.py"]),
        ("Never edit src/generated/ or the Dockerfile", ["/src/generated/**", "/Dockerfile"]),
        ("Never edit src/vendored/ or *.proto", []),
        ("Python and SQL files end with a newline", ["*.py", "*.sql"]),
        ("In Go, wrap every error", ["*.go"]),
        ("In Rust-Dateien kein unwrap", ["*.rs"]),
        ("В коде на Python не используй print", ["*.py"]),
        ("No uses any en TypeScript", ["*.ts", "*.tsx"]),
        ("Python 代码必须有类型注解", ["*.py"]),
        ("Python code in src/api/ is async", [API]),
        ("After changing db/schema.sql, run scripts/check.sh", ["/db/schema.sql"]),
        ("Use Node.js 20 and/or Next.js, e.g. for CI/CD", []),
        ("Follow https://example.com/docs/sign.py and example.com/a/b.md", []),
        ("Pin @types/node and never read @../.env", []),
        ("Always run `python manage.py migrate` first", []),
        ("Deploy only via ./scripts/check.sh", []),
        ("Rebase feature/* on origin/main, and version /api/users/", []),
        ("Check response.json and os.path, *always* with *args", []),
        ("Python deps get added with uv; bind values in SQL; do it in go time", []),
        ("Like so:\n```\nimport src/billing/sign.py\n```", []),
    ],
)
def test_the_scope_that_a_rule_names(project, text, expected):
    assert list(stated_scope(text, project).governed) == expected


def test_given_paths_are_read_from_the_working_folder(project):
    inside = find_project(project.worktree / "src")
    assert given_scope(["api/*.py", "./billing"], inside).globs == (
        "src/api/*.py",
        "src/billing/**",
    )
    assert given_scope(["**"], inside).globs == ()


def test_a_user_level_rule_is_not_tied_to_this_repository(project):
    assert stated_scope("Keep sign.py pure", None).governed == ("sign.py",)


@pytest.mark.parametrize(
    "text",
    [
        "In every project, pin versions",
        "Sign commits across all my repos",
        "All projects: no force pushes",
        "Use uv in any Python project",
        "Во всех проектах пиши тесты",
        "In allen Projekten Commits signieren",
        "En todos mis proyectos usa pnpm",
        "所有项目都要写测试",
    ],
)
def test_holds_everywhere(text):
    assert holds_everywhere(text)


@pytest.mark.parametrize(
    "text",
    [
        "Never install packages globally",
        "Use UTC everywhere in this project",
        "Enable nullable in every project in this solution",
        "Filter by tenant in all repository classes",
        "Use tabs here, not in every project",
    ],
)
def test_holds_only_here(text):
    assert not holds_everywhere(text)


def test_named_files_are_those_that_exist_beyond_doubt(project):
    text = f"sign.py broke `cat db/schema.sql` and {project.worktree}/README.md, not util.py, gone.py or src/api/"
    assert named_files(text, project) == ["src/billing/sign.py", "db/schema.sql", "README.md"]
    assert named_files("../home/.claude .git/HEAD " + "x/" * 5000, project) == []


def test_at_most_twenty_files_are_named(project):
    names = [f"f{number}.py" for number in range(30)]
    write_files(project.worktree, dict.fromkeys(names, ""))
    assert named_files(" ".join(names), project) == names[:20]


def test_git_is_run_only_for_a_name_that_needs_a_search(project, monkeypatch):
    monkeypatch.setattr(git, "run", lambda *args, **_: pytest.fail(f"ran git {args}"))
    text = "We moved to Node.js 20.1, e.g. for web/app.ts and/or os.path."
    assert named_files(text, project) == ["web/app.ts"]
