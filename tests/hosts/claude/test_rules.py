import gc

import pytest

from mnemo.errors import MnemoError
from mnemo.hosts.claude import rules
from mnemo.projects import find_project
from tests.support.claude_code import read, run_claude
from tests.support.rules import marks_in, rule_file
from tests.support.world import write_files

SCOPED, ALWAYS, NEVER = "scoped", "always", "never"
# A file's opening, when it loads for src/api/orders.py, and the code and line of its fault.
OPENINGS = [
    ('---\npaths:\n  - "*.py"\n---\n', SCOPED, None),
    ('---\npaths:\n- "*.py"\n---\n', SCOPED, None),
    ('---\npaths: ["*.sql", src/**]\n---\n', SCOPED, None),
    ('---\npaths: "*.sql, *.py"\n---\n', SCOPED, None),
    ("---\npaths: **/*.py\n---\n", SCOPED, None),
    ("---\npaths: {src,lib}/**\n---\n", SCOPED, None),
    ('---\npaths:\n\t- "*.py"\n---\n', SCOPED, None),
    ('\ufeff---\r\ndescription: a: b\r\npaths:\r\n  - "*.py"\r\n---\r\n', SCOPED, None),
    ('---\npaths: "*.py"\ndescription: a --- b\n---\n', SCOPED, None),
    ('---\npaths:\n  - "*.py"\n  - !orders.py\n---\n', SCOPED, ("glob", 4)),
    ('---\npaths:\n  - "*.py"\n  - "!src/api/**"\n---\n', SCOPED, ("glob", 4)),
    ("", ALWAYS, None),
    ("---\ndescription: Style\n---\n", ALWAYS, None),
    ("---\npaths:\n  - *.py\n---\n", ALWAYS, ("unscoped", 3)),
    ('---\npaths:\n  - "*.py\n---\n', ALWAYS, ("unscoped", 3)),
    ("---\npaths: []\n---\n", ALWAYS, ("unscoped", 2)),
    ('---\npaths:\n  - "**"\n---\n', ALWAYS, ("unscoped", 2)),
    ('---\nname: x\nglobs: "*.py"\n---\n', ALWAYS, ("unscoped", 3)),
    ('---\nPaths: "*.py"\n---\n', ALWAYS, ("unscoped", 2)),
    ('\n---\npaths: "*.py"\n---\n', ALWAYS, ("unscoped", 3)),
    ('# Title\n---\npaths: "*.py"\n---\n', ALWAYS, ("unscoped", 3)),
    ('---\npaths: "*.py"\n', ALWAYS, ("unscoped", 1)),
    ('---\ndescription: a --- b\npaths: "*.py"\n---\n', ALWAYS, ("unscoped", 2)),
    ('---\rpaths: "*.py"\r---\r', ALWAYS, ("unscoped", 1)),
    ('---\npaths:\n  - "*.sql"\n  - "./src/**"\n---\n', NEVER, ("glob", 4)),
    ('---\npaths: "app/[id]/page.tsx"\n---\n', NEVER, ("glob", 2)),
    ("---\npaths: [*.py]\n---\n", NEVER, None),
]


@pytest.mark.parametrize(("opening", "when", "fault"), OPENINGS)
def test_a_silent_failure_is_named_with_its_line(world, opening, when, fault):
    rule = rules.read_rule(write_files(world.base, {"rule.md": f"{opening}Be kind."}) / "rule.md", world.base)
    assert bool(rule.paths) == (when != ALWAYS)
    assert [(found.code, found.line) for found in rule.faults] == ([fault] if fault else [])


def test_claude_code_reads_each_file_as_we_do(world, repo):
    files = {f".claude/rules/{n}.md": f"{opening}MARK-{n}" for n, (opening, _, _) in enumerate(OPENINGS)}
    files[".claude/rules/sub/deep.md"] = rule_file(["*.py"], "MARK-100")
    files["src/.claude/rules/nested.md"] = rule_file(["/api/**"], "MARK-101")
    files[".claude/rules/cursor.mdc"] = "MARK-200"
    files[".claude/rules/wide.md"] = "MARK-201".encode("utf-16")
    files[".claude/rules/comment.md"] = "<!-- MARK-202 -->\n\n- <!-- MARK-103 -->\n"
    write_files(repo, files)
    write_files(world.claude_dir, {"rules/mine.md": rule_file(["/src/**"], "MARK-102")})
    (repo / ".claude/rules/link.md").symlink_to(write_files(world.base, {"shared.md": "MARK-203"}) / "shared.md")

    session = run_claude(world, repo, [read(repo / "src/api/orders.py")])

    always = {n for n, (_, when, _) in enumerate(OPENINGS) if when == ALWAYS} | {103}
    scoped = {n for n, (_, when, _) in enumerate(OPENINGS) if when == SCOPED} | {100, 101, 102}
    assert marks_in(session.seen(0)) == always
    assert marks_in(session.seen(1)) == always | scoped
    project = find_project()
    assert marks_in(" ".join(rule.body for rule in rules.loaded_for(project, "src/api/orders.py"))) == always | scoped
    unloaded = {rule.path.name for rule in rules.project_rules(project) if not rule.loads}
    assert unloaded == {"cursor.mdc", "wide.md", "link.md"}


def test_claude_code_imports_the_files_that_we_report(world, repo):
    imported = ["see @F", "- `x @F `", "**@F**", "[@F](u)", "`a`@F", "> @F", r"a \\@F", "@./F", "@F#part"]
    quiet = ["(@F)", "a@F", "`x @F `", "- `@F`", r"- \@F", "```\n@F\n```", "    @F", "<!-- @F -->", "@F."]
    for number, text in enumerate([*imported, *quiet]):
        body = rule_file(["*.none"], "Intro\n\n" + text.replace("F", f"{number}.txt"))
        write_files(repo / ".claude/rules", {f"{number}.md": body, f"{number}.txt": f"MARK-{number}"})

    seen = marks_in(run_claude(world, repo).seen())

    imports = {int(rule.path.stem): rules.imported_files(rule) for rule in rules.project_rules(find_project())}
    assert seen == {number for number in imports if imports[number]} == set(range(len(imported)))
    assert {each.line for found in imports.values() for each, _ in found} == {7}


def test_an_edit_between_two_listings_is_seen(repo):
    for text in ("- One\n", "- Two\n- Three\n"):
        write_files(repo, {".claude/rules/a.md": text})
        assert rules.project_rules(find_project())[0].body == text.strip()


def test_a_loop_of_folders_is_listed_once(repo):
    write_files(repo, {".claude/rules/a.md": "- One\n"})
    (repo / ".claude/rules/again").symlink_to(".")
    assert len(rules.project_rules(find_project())) == 1


@pytest.mark.parametrize("name", ["../x", "a/../../x.md", "/etc/x", r"..\x", "C:x", "~/x", "", ".", "a\0b", "nul"])
def test_a_rule_file_cannot_leave_its_folder(name):
    with pytest.raises(MnemoError, match="--rule-file"):
        rules.rule_file_name(name)


@pytest.mark.parametrize("name", ["web/api", "web/api.md", "web/api.MD", r"web\api", "./.claude/rules/web/api.md"])
def test_spellings_of_a_rule_file(name):
    assert rules.rule_file_name(name) == "web/api.md"


def test_earlier_versions_of_a_file_are_not_kept_in_memory(repo):
    for number in range(20):
        write_files(repo, {".claude/rules/style.md": "- Keep lines short.\n" * (number + 1)})
        assert len(rules.project_rules(find_project(repo))[0].items) == number + 1
    kept = [each for each in gc.get_objects() if isinstance(each, rules.RuleFile) and each.base == repo]
    assert len(kept) == 3  # the last two that were parsed, and the reader's own of the latest
