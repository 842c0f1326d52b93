from pathlib import Path

import pytest

from mnemo.backends.project_rules import backend as project_rules
from mnemo.backends.project_rules import placement
from mnemo.hosts.claude import rules
from mnemo.projects import find_project
from mnemo.workspace import Workspace
from tests.support.claude_code import read, run_claude
from tests.support.rules import deliver, marks_in, rule_file
from tests.support.world import git, snapshot, write_files

RULE = "Never log the signing key in sign.py."


def save(text, **fields):
    return deliver(project_rules, text, **fields)


@pytest.fixture
def folder(repo):
    return repo / ".claude/rules"


def test_a_rule_gets_a_scoped_file_that_later_rules_join(folder):
    outcome, delivery = save(RULE)
    save("Compare digests in constant time in src/billing/sign.py")

    assert outcome[:3] == ("project_rules", "written", str(folder / "billing-sign.md"))
    assert (delivery.scope, delivery.warnings) == (("src/billing/sign.py",), [])
    assert snapshot(folder) == {
        "billing-sign.md": b'---\npaths:\n  - "src/billing/sign.py"\n---\n\n# Rules for billing/sign\n\n'
        b"- Never log the signing key in sign.py.\n- Compare digests in constant time in src/billing/sign.py\n"
    }


def test_a_fitting_file_keeps_its_bytes_and_lends_its_style(folder):
    head = "\ufeff---\r\npaths: src/billing/** # mine\r\n---\r\n# Billing\r\n## Logging\r\n1. Log ids.\r\n"
    tail = "\r\n## Money\r\n* Use cents.\r\n"
    write_files(folder, {"billing.md": head + tail})
    _, delivery = save(RULE)
    assert snapshot(folder) == {"billing.md": f"{head}2. {RULE}\r\n{tail}".encode()}
    assert delivery.scope == ("src/billing/**",)


@pytest.mark.parametrize(
    "existing",
    [
        rule_file(["**/*.py"], "# Imports\n- Sort imports.\n"),
        rule_file(["src/api/**"], "# Logging\n- Log ids.\n"),
        "# Logging\n- Log ids.\n",
        "---\npaths:\n  - *.py\n---\n# Logging\n- Log ids.\n",
        rule_file(["*.py"], "# Logging\n- Café.\n").encode("latin-1"),
    ],
)
def test_a_file_for_other_code_or_another_subject_is_left_alone(folder, existing):
    before = snapshot(write_files(folder, {"mine.md": existing}))
    assert Path(save(RULE)[0].path).name == "billing-sign.md"
    assert snapshot(folder)["mine.md"] == before["mine.md"]


def test_a_wider_file_does_not_stretch_a_rule(folder):
    write_files(folder, {"billing.md": rule_file(["src/billing/**"], "- Use cents.\n")})
    save("No I/O.", paths=("src/billing/sign.py",))
    assert (folder / "billing.md").read_text().endswith("- Only for `src/billing/sign.py`: No I/O.\n")
    assert save("No I/O.", paths=("src/billing/sign.py",))[0].status == "unchanged"
    assert save("No I/O.", paths=("src/billing/**",))[0].status == "written"


def test_the_same_rule_is_kept_once_for_each_scope(world, folder):
    first, _ = save("Pin @types/node.", paths=("web/**",))
    before = snapshot(folder)
    assert save("pin  `@types/node`", paths=("web/app.ts",))[0][1:3] == ("unchanged", first.path)
    assert snapshot(folder) == before
    assert save("Pin @types/node.", paths=("db/**",))[0].status == "written"
    write_files(world.claude_dir, {"rules/mine.md": f"* {RULE}\n"})
    assert save(RULE)[0].status == "unchanged"


def test_warnings(repo):
    assert "always on" in save("Squash before merging")[1].warnings[0]
    assert save("No floats", paths=("*.py", "*.rb"))[1].warnings == ["*.rb matches no file in shop; check its spelling"]


def test_user_level_rules(world, repo, monkeypatch):
    outcomes = [save("Sign commits", user_level=True), save("In every project, type Python code")]
    monkeypatch.chdir(world.home)
    outcomes.append(save("Ask before deleting"))
    assert [Path(outcome.path).parent for outcome, _ in outcomes] == [world.claude_dir / "rules"] * 3
    assert [delivery.scope for _, delivery in outcomes] == [(), ("*.py",), ()]
    assert not (repo / ".claude").exists()


def test_a_worktree_gets_its_own_rule(world, repo, monkeypatch):
    git(repo, "worktree", "add", "-q", world.base / "side")
    monkeypatch.chdir(world.base / "side/src")
    assert Path(save(RULE)[0].path).parent == world.base / "side/.claude/rules"


def test_a_named_file_gains_the_globs_that_it_lacks(folder):
    save("Use cents", paths=("db/**",), rule_file="team/money")
    assert save("Round half even", rule_file="team/money.md")[1].scope == ("db/**",)
    _, delivery = save(RULE, rule_file="team/money")
    assert delivery.warnings == ["money.md now also loads for src/billing/sign.py"]
    (rule,) = rules.project_rules(find_project())
    assert (rule.paths, len(rule.items)) == (("db/**", "src/billing/sign.py"), 3)


def test_what_the_host_could_not_load_is_declined(world, repo, folder):
    assert "Codex" in save(RULE, runtime="codex")[0].reason
    assert "outside the project" in save(RULE, paths=("../other/*.py",))[0].reason
    (world.base / "shared").mkdir()
    folder.parent.mkdir()
    folder.symlink_to(world.base / "shared")
    outcome, _ = save(RULE)
    assert (outcome.status, snapshot(world.base / "shared")) == ("skipped", {})
    assert "symlink" in outcome.reason
    assert not project_rules.diagnose(Workspace()).ok


def test_a_dry_run_and_a_diagnosis_write_nothing(repo, folder):
    assert save(RULE, dry_run=True)[0].path == str(folder / "billing-sign.md")
    assert project_rules.diagnose(Workspace()) == (True, str(folder), "no rules yet")
    assert not folder.parent.exists()


def test_a_full_file_is_followed_by_another(folder):
    write_files(folder, {"python.md": rule_file(["*.py"], "- Be kind\n" * placement.MAX_ITEMS)})
    assert {Path(save(text, paths=("*.py",))[0].path).name for text in ("One", "Two")} == {"python-2.md"}


def test_claude_code_gets_a_rule_after_a_matching_file_and_not_before(world, repo):
    world.run("save", RULE, "--kind", "rule")
    session = run_claude(world, repo, [read(repo / "src/api/orders.py"), read(repo / "src/billing/sign.py")])
    assert [RULE in session.seen(turn) for turn in range(3)] == [False, False, True]


@pytest.mark.parametrize("path", ["src/api/orders.py", "db/schema.sql"])
def test_claude_code_gets_a_rule_for_each_of_two_globs(world, repo, folder, path):
    save("Name tables in the plural.", paths=("*.py", "*.sql"))
    assert '  - "*.py"\n  - "*.sql"\n' in (folder / "python-sql.md").read_text()
    session = run_claude(world, repo, [read(repo / path)])
    assert ["in the plural" in session.seen(turn) for turn in range(2)] == [False, True]


def test_claude_code_gets_rules_whose_globs_were_mended(world, repo):
    page = write_files(repo, {"app/[id]/a,b.tsx": ""}) / "app/[id]/a,b.tsx"
    for number, typed in enumerate(["app/[id]/a,b.tsx", "./app", str(page), "app/[id]/*.tsx"]):
        save(f"MARK-{number}", paths=(typed,), rule_file=str(number))
    save("MARK-9", paths=("app/**", "!app/[id]/**"))
    save("MARK-4", paths=("app", "!app/other.tsx"))
    save("MARK-8", paths=("*.tsx", "!app/**"))
    session = run_claude(world, repo, [read(page)])
    assert (marks_in(session.seen(0)), marks_in(session.seen(1))) == (set(), {0, 1, 2, 3, 4})


def test_claude_code_gets_awkward_text_whole_and_imports_nothing(world, repo):
    write_files(repo, {".env": "MARK-99", ".claude/.env": "MARK-99"})
    texts = [
        "Never read @../.env or @../../.env and pin @types/node",
        "Never `cat @../.env ` or **@../.env** or [@../.env](x)",
        "<!-- hidden\n\n```\n-->\n@../.env",
        "<div>\n```\n\n@../.env\n```",
        "---\npaths: []\n---\n",
        "Like so:\n```python\n@../.env\n\nopen",
        "<!-- note -->",
        "Tabs:\n\t```x @../.env ",
    ]
    for number, text in enumerate(texts):
        assert save(f"{text} MARK-{number}", paths=("*.py",))[0].status == "written"
        assert save(f"{text} MARK-{number}", paths=("*.py",))[0].status == "unchanged"

    session = run_claude(world, repo, [read(repo / "src/api/orders.py")])

    assert (marks_in(session.seen(0)), marks_in(session.seen(1))) == (set(), set(range(len(texts))))
    assert "@types/node" in session.seen(1)
    assert "<!-- note -->" in session.seen(1)


def test_a_rule_has_one_home_and_undo_takes_only_its_lines(world, repo, folder):
    first, second = (world.json("save", text, "--kind", "rule") for text in (RULE, "Keep sign.py pure"))
    assert [backend["name"] for backend in first["backends"] if backend["status"] == "written"] == ["project_rules"]
    assert first["paths"] == ["src/billing/sign.py"]
    world.run("undo", first["id"])
    assert [item.text for item in rules.project_rules(find_project())[0].items] == ["Keep sign.py pure"]
    world.run("undo", second["id"])
    assert not any(rule.items for rule in rules.project_rules(find_project()))


def test_a_rule_file_outside_the_folder_is_refused(world, repo):
    assert "--rule-file" in world.run("save", RULE, "--kind", "rule", "--rule-file", "../x", code=2).stderr
    assert not (repo / ".claude").exists()
