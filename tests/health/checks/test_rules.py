import pytest

from mnemo.health.checks import agents_md, rules, start_up
from mnemo.hosts.claude.rules import project_rules
from mnemo.hosts.codex import AGENTS_LIMIT
from mnemo.projects import find_project, remember
from tests.support.agent_checks import found_by, repair
from tests.support.claude_code import read, run_claude
from tests.support.codex import codex_prompt
from tests.support.rules import marks_in, rule_file
from tests.support.world import git, snapshot, write_files

PAGE = "app/[id]/page.py"
# Each is meant for PAGE, and not for db/schema.sql.
MENDABLE = [
    "---\npaths:\n  - *.py # code\n---\n",
    "\ufeff---\r\npaths:\r\n- **/*.py\r\n- {a,app}/**\r\n---\r\n",
    '---\npaths:\n  - "*.py\n---\n',
    '---\nname: x\nglobs: "*.py"\n---\n',
    "---\nglobs: ./app/**\n---\n",
    '\n---\npaths: "*.py"\n---\n',
    '# Title\n---\npaths: "*.py"\n---\n',
    '---\ndescription: a --- b\npaths: "*.py"\n---\n',
    '---\npaths:\n  - "./app/**"\n---\n',
    '---\npaths:\n  - "ROOT/app/**"\n---\n',
    f'---\npaths: "{PAGE}"\n---\n',
    '---\npaths:\n  - "*.{py,sql}"\n  - !schema.sql\n---\n',
    '---\npaths:\n  - "*.{py,sql}"\n  - "!db/**"\n---\n',
]


def faults(module=rules):
    return [finding for finding in found_by(module) if finding.severity != "info"]


def test_claude_code_scopes_each_rule_once_it_is_mended(world, repo):
    texts = {f"{n}.md": f"{head}MARK-{n}\n".replace("ROOT", repo.as_posix()) for n, head in enumerate(MENDABLE)}
    folder = write_files(write_files(repo, {PAGE: "x\n"}) / ".claude/rules", texts)
    found = faults()
    assert {finding.path for finding in found if finding.repair} == {str(folder / name) for name in texts}

    repair(found)

    assert faults() == []
    assert (folder / "0.md").read_text() == '---\npaths:\n  - "*.py" # code\n---\nMARK-0\n'
    session = run_claude(world, repo, [read(repo / "db/schema.sql"), read(repo / PAGE)])
    assert marks_in(session.seen(1)) == set()
    assert marks_in(session.seen(2)) == set(range(len(MENDABLE)))


@pytest.mark.parametrize(
    "head",
    [
        "---\npaths: []\n---\n",
        '---\npaths: "**"\n---\n',
        '---\npaths: "../other/**"\n---\n',
        '---\nglobs: "*.py"\nalwaysApply: true\n---\n',
        '---\npaths: "*.py"\n',
    ],
)
def test_what_was_meant_is_not_guessed(repo, head):
    write_files(repo, {".claude/rules/a.md": f"{head}- One\n"})
    assert [(finding.severity, finding.repair) for finding in faults()] == [("error", None)]


def test_globs_follow_code_that_git_saw_move(repo):
    write_files(repo, {"src/billing/sign.py": "sign\n", "db/schema.sql": "tables\n", "src/api/orders.py": "orders\n"})
    git(repo, "commit", "-qam", "Fill")
    for old, new in (("src/billing", "src/pay"), ("src/pay", "payments"), ("src/api/orders.py", "src/api/sales.py")):
        git(repo, "mv", old, new)
        git(repo, "commit", "-qm", "Move")
    git(repo, "mv", "db", "sql")
    paths = ["src/billing/**/*.py", "/src/api/orders.py", "db/**", "*.rs", "dist/**/*.js", "*.log", "web/**"]
    write_files(repo, {".claude/rules/a.md": rule_file(paths, "- One\n"), ".gitignore": "dist\n*.log\n"})
    write_files(repo, {"dist/a/b.js": "", "x.log": ""})

    found = faults()
    assert [(finding.target, finding.line) for finding in found] == list(zip(paths[:4], range(3, 7), strict=True))
    assert "payments/sign.py" in found[0].message
    repair(found)
    assert project_rules(find_project())[0].paths == ("payments/**/*.py", "src/api/sales.py", "sql/**/*", *paths[3:])


def test_imports_and_the_cost_of_every_session(repo):
    scoped = rule_file(["*.py"], "See @../../.env and @../../README.md but not @types/node. " + "x" * 900)
    write_files(repo, {".claude/rules/a.md": scoped, ".claude/rules/b.md": "x" * 12_000, ".env": "A=123\n"})
    found = [*found_by(rules), *found_by(start_up)]
    assert [(each.severity, each.target) for each in found[:2]] == [
        ("error", "../../.env"),
        ("warning", "../../README.md"),
    ]
    assert [(each.severity, "about 3,003 tokens" in each.message) for each in found[2:]] == [("warning", True)]


def test_from_cron_known_projects_are_checked_but_an_agent_sees_only_its_own(world, repo, monkeypatch):
    write_files(repo, {".claude/rules/a.md": "---\npaths: []\n---\n", "AGENTS.md": "x" * (AGENTS_LIMIT + 1)})
    remember(find_project())
    monkeypatch.chdir(world.home)
    assert [len(faults(module)) for module in (rules, agents_md)] == [1, 1]
    assert found_by(rules, for_agent=True) == []


def test_the_line_at_which_codex_stops_reading(world, repo):
    lines = "".join(f"MARK-{number:04} of the file\n" for number in range(1, 1000))
    write_files(repo, {"AGENTS.md": "x" * 20_000, "web/AGENTS.md": lines})
    (finding,) = faults(agents_md)
    assert (finding.severity, finding.path) == ("error", str(repo / "web/AGENTS.md"))
    prompt = codex_prompt(world, repo / "web")
    assert f"MARK-{finding.line - 1:04} of the file" in prompt
    assert f"MARK-{finding.line:04} of the file" not in prompt


def test_a_section_that_is_stale_or_overridden(world, repo):
    world.run("rules", "sync")
    assert faults(agents_md) == []
    write_files(repo, {".claude/rules/a.md": "- One\n"})
    before = snapshot(repo)
    found = faults(agents_md)
    assert (len(found), snapshot(repo)) == (1, before)
    repair(found)
    world.run("rules", "sync", "--check")
    write_files(repo, {"AGENTS.override.md": "Mine\n"})
    assert "AGENTS.override.md" in faults(agents_md)[0].message


def test_health_fix_mends_a_rule_with_its_section_and_undo_takes_that_back(world, repo):
    world.make_vault()
    write_files(repo, {".claude/rules/a.md": "---\nglobs: *.py\n---\n- One\n"})
    world.run("rules", "sync")
    before = snapshot(repo)
    world.run("health", "--fix")
    assert "match `*.py`" in (repo / "AGENTS.md").read_text()
    world.run("rules", "check", "--strict")
    world.run("undo")
    assert snapshot(repo) == before


def test_an_instruction_file_in_the_wrong_letter_case_is_named(repo):
    write_files(repo, {"agents.md": "Be brief.\n", "docs/claude.md": "About the model.\n"})
    assert [(each.path, each.fix) for each in faults()] == [
        (str(repo / "agents.md"), "rename it: `git mv agents.md AGENTS.md`")
    ]
