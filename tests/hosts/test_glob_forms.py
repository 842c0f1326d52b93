import pytest

import mnemo
from mnemo.backends.project_rules import backend, placement
from mnemo.cascade.undo import undo
from mnemo.health.checks import rules as rule_check
from mnemo.hosts import copilot
from mnemo.hosts.claude import globs, rules
from mnemo.hosts.claude.rule_header import render_header
from mnemo.hosts.glob_forms import Forms
from mnemo.projects import find_project
from mnemo.workspace import Workspace
from tests.support.agent_checks import found_by, repair
from tests.support.rules import deliver, rule_file
from tests.support.world import snapshot, write_files

FILES = [
    *("src/billing/sign.py", "src/api/orders.py", "db/schema.sql", "web/app.ts", "README.md"),
    *("src/api/v2/a.py", "web/src/a.ts", "package.json", "web/package.json", "docs/OLD.MD", "app/[id]/p.ts"),
]


@pytest.fixture
def folder(repo):
    return write_files(repo, dict.fromkeys(FILES, "x\n")) / ".claude/rules"


def loads(rule):
    """The files that bring it in, in Claude Code and in Copilot."""
    top = rules.checkout_of(rule.base)
    below = {file: (top / file).relative_to(rule.base) for file in FILES if (top / file).is_relative_to(rule.base)}
    return (
        {file for file, path in below.items() if globs.matches(rule.paths, path.as_posix())},
        {file for file in below if not copilot.why_missed(top, rule, top / file)},
    )


def test_each_form_keeps_its_files_and_reaches_both_hosts(repo, folder):
    forms = {
        "/src/api/**": ["src/api/**"],
        "/src/**": ["src/**/*"],
        "/src": ["src/**/*"],
        "/src/": ["src/**/*"],
        "/{src,db}/**": ["{src,db}/**/*"],
        "/{README.md,db/*.sql}": ["README.md", "db/*.sql"],
        "/src/**/*.py": ["src/**/*.py"],
        "/README.md": ["README.md"],
        "/*.md": ["/*.md"],
        "/package.json": ["/package.json"],
        "db/**": ["db/**"],
        "src/**": ["**/src/**"],
        "api": ["**/api/**"],
        "src/api": ["src/api/**"],
        "src/api/": ["src/api/**"],
        "src/api/*": ["src/api/**/*"],
        "src/billing/*": ["src/billing/*"],
        "**/api": ["**/api/**"],
        "SRC/Api/**": ["src/api/**"],
        "readme.md": ["README.md"],
        "*.md": ["*.md", "*.MD"],
        r"/app/\[id\]": [r"app/\[id\]/**"],
    }
    for glob, expected in forms.items():
        written = Forms(repo).for_writing([glob])
        assert list(written) == expected
        assert Forms(repo).for_writing(written) == written
        in_claude, in_copilot = loads(rules.parse_rule(render_header(written), folder / "a.md", repo))
        assert in_claude == set(globs.matching([glob], FILES)), glob
        assert in_copilot >= in_claude if written[0][0] == "/" else in_copilot == in_claude, glob


def test_a_subfolders_rules_start_anywhere_if_that_adds_no_file(repo, folder):
    assert Forms(repo / "src").for_writing(["/api/**", "api/v2/*.py"]) == ("**/api/**/*", "**/api/v2/*.py")


@pytest.mark.parametrize(
    ("old", "text", "listed"),
    [
        ("/src/billing/**", "Nothing in src/billing/ uses floats", ["src/billing/**"]),
        ("/db/**", "Nothing in db/ uses floats", ["db/**/*"]),
        ("/README.md", "Keep `README.md` short", ["/README.md", "./README.md"]),
    ],
)
def test_a_file_of_the_last_release_takes_repeats_rules_and_corrections(repo, folder, old, text, listed):
    path = placement.new_file(folder, [old], text)
    write_files(folder, {path.name: rule_file([old], f"\n{placement.heading([old])}\n\n- Use tabs\n")})
    before = snapshot(folder)
    assert deliver(backend, "Use tabs", paths=(old,))[0].status == "unchanged"
    assert snapshot(folder) == before

    mnemo.save(text, kind="rule")
    assert list(snapshot(folder)) == [path.name]
    assert path.read_text().startswith(rule_file(listed, ""))
    undo(Workspace())
    assert snapshot(folder) == before

    deliver(backend, "Use spaces", paths=(old,), replaces_rule=(str(path), "Use tabs"))
    assert snapshot(folder) == {
        path.name: rule_file(listed, f"\n{placement.heading([old])}\n\n- Use spaces\n").encode()
    }


def test_a_new_file_is_named_as_its_scope_was_typed(folder):
    mnemo.save("Use tabs", paths=["web/src"])
    assert list(snapshot(folder)) == ["web-src.md"]


def test_a_check_names_each_file_that_misses_once_and_the_fix_keeps_its_meaning(repo, folder):
    commented = '---\r\npaths:\r\n  # ours\r\n  - "%s" # why\r\n  - db/**\r\nowner: web\r\n---\r\nText\r\n'
    scopes = [["/src/**", "/db/**"], ["/README.md"], ["src/api"], ["src/**"], ["*.SQL"], ["db/**, *.ts"]]
    texts = {f"{n}.md": rule_file(scope, "Text\n") for n, scope in enumerate(scopes)}
    write_files(folder, {**texts, "kept.md": commented % "/src/api/**", "fine.md": rule_file(["db/**"], "Text\n")})
    write_files(repo, {"src/.claude/rules/nested.md": rule_file(["api/*.py"], "Text\n")})
    meant = [loads(rule)[0] for rule in rules.project_rules(find_project())]
    assert [each.severity for each in found_by(rule_check)] == ["info"] * 8

    write_files(repo, {".github/copilot-instructions.md": "Be brief.\n"})
    found = found_by(rule_check)
    assert [(each.severity, bool(each.repair)) for each in found] == [("warning", True)] * 7 + [("warning", False)]
    assert found[2].message == (
        "`src/api` misses src/api/orders.py in Copilot: a glob that matches a folder does not match its files there"
    )
    repair(found)
    assert [each.fix for each in found_by(rule_check)] == ["list it as `**/api/*.py`"]
    assert (folder / "kept.md").read_bytes().decode() == commented % "src/api/**"
    for rule, files in zip(rules.project_rules(find_project()), meant, strict=True):
        assert loads(rule)[0] == files <= loads(rule)[1]


def test_an_exception_is_pointed_out_only_where_copilot_is_used(repo):
    mnemo.save("Use tabs", paths=["/src/**", "!src/api/**"])
    assert found_by(rule_check) == []
    write_files(repo, {".github/copilot-instructions.md": "Be brief.\n"})
    [finding] = found_by(rule_check)
    assert (finding.severity, finding.message.partition(":")[0]) == ("info", "it loads for any file in Copilot")
