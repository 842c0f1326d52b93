"""CLAUDE.md and AGENTS.md in recall, in the lists of rules, in the count of what loads, and beside a new rule."""

from contextlib import closing

import pytest

import mnemo
from mnemo.hosts import claude
from mnemo.projects import find_project
from mnemo.workspace import Workspace
from tests.support.world import snapshot, write_files

GUIDE = """# Shop

@docs/release.md

## Style

- Always use tabs for indentation.
- Type hints are required. Never log card numbers; mask them first.

## Commands

| Command | Does |
|---|---|
| `make seed` | fills the sandbox with customers |
| `make wipe` | empties the queue |

<claude-mem-context>
A zeppelin was observed.
</claude-mem-context>
"""


@pytest.fixture
def guided(world, repo):
    files = {
        "CLAUDE.md": "\ufeff" + GUIDE.replace("\n", "\r\n"),
        "docs/release.md": "---\nowner: ops\n---\nReleases are cut on Tuesdays.\n",
        "web/AGENTS.md": "- Buttons use the accent colour.\n",
        "db/CLAUDE.md": "- Name tables in the plural.\n",
    }
    write_files(world.claude_dir, {"CLAUDE.md": "Answer in Danish.\n"})
    return write_files(repo, files)


def found(query):
    with closing(Workspace()) as workspace:
        results = workspace.searcher().recall(query, keyword_only=True).to_json()["results"]
    return [(each["path"].rpartition("shop/")[2], each["line"]) for each in results]


def test_recall_gives_the_passage_with_its_line(world, guided):
    assert found("indentation") == [("CLAUDE.md", 7)]
    assert found("empties the queue")[0] == ("CLAUDE.md", 15)
    assert found("Tuesdays") == [("docs/release.md", 4)]
    assert found("accent colour") == [("web/AGENTS.md", 1)]
    assert found("Danish") == [(str(world.claude_dir / "CLAUDE.md"), 1)]
    assert found("zeppelin") == []
    printed = world.run("recall", "indentation").stdout
    assert printed.count("Always use tabs for indentation") == 1
    assert "CLAUDE.md:7" in printed

    write_files(guided, {"docs/release.md": "Releases are cut on Fridays.\n"})
    assert (found("Tuesdays"), found("Fridays")) == ([], [("docs/release.md", 1)])


def test_a_synced_rule_and_a_linked_file_are_found_once(world, repo):
    write_files(repo, {".claude/rules/a.md": "- Round half to even.\n", "AGENTS.md": "Deploy with care.\n"})
    (repo / "CLAUDE.md").symlink_to("AGENTS.md")
    world.run("rules", "sync")
    assert (found("round even"), found("deploy")) == ([(".claude/rules/a.md", 1)], [("AGENTS.md", 1)])


def test_nothing_is_shown_through_a_link_or_an_import_that_leaves_the_repository(world, repo):
    write_files(world.base, {"diary.md": "My walrus diary.\n"})
    write_files(repo, {"CLAUDE.local.md": "@../diary.md @.env\n", ".env": "PET=walrus\n"})
    (repo / "CLAUDE.md").symlink_to("../diary.md")
    assert found("walrus") == []
    assert "walrus" not in world.run("rules", "list").stdout + world.run("rules", "list", "--json").stdout


def test_a_passage_can_be_shown_but_is_no_memory_to_change(world, guided):
    before = snapshot(guided)
    assert "Always use tabs" in world.json("show", "CLAUDE.md:7")["text"]
    for command in (["forget", "--yes"], ["contradict", "Use spaces."]):
        refusal = world.run(command[0], "Always use tabs for indentation.", *command[1:], code=2).stderr
        assert "line 7 of" in refusal
    assert snapshot(guided) == before


def test_list_and_match_cover_them(world, guided):
    def names(*args):
        rules = world.json("rules", *args)["rules"]
        return [(rule["path"].rpartition("shop/")[2], rule["loads"]) for rule in rules if rule["level"] == "project"]

    at_top = [("CLAUDE.md", True), ("docs/release.md", True)]
    assert names("list") == [*at_top, ("db/CLAUDE.md", True), ("web/AGENTS.md", False)]
    assert names("match", "db/schema.sql") == [*at_top, ("db/CLAUDE.md", True)]
    assert names("match", "web/app.ts") == at_top
    listed = world.run("rules", "list").stdout
    assert "docs/release.md  always on (imported by CLAUDE.md; about 8 tokens)\n  - Releases are cut" in listed
    assert "web/AGENTS.md  not loaded (Claude Code reads CLAUDE.md in its place)" in listed


def test_check_and_health_count_by_file(world, guided):
    write_files(claude.memory_dir(find_project()), {"MEMORY.md": "- row\n" * 300})
    write_files(guided, {".claude/rules/long.md": "word " * 2100})
    report = world.json("rules", "check")
    sizes = [(each["path"].rpartition("/")[2], each["level"], each["bytes"]) for each in report["always_on"]]
    assert sizes == [
        ("long.md", "project", 10_499),
        ("MEMORY.md", "memory", 200 * 6 - 1),
        ("CLAUDE.md", "project", len(GUIDE) - 1),
        ("release.md", "project", 29),
        ("CLAUDE.md", "user", 17),
    ]
    assert report["always_on_bytes"] == 10_499 + len(GUIDE) - 1 + 29
    worst = world.json("health", "--check", "rule")["findings"][0]
    assert (worst["severity"], worst["path"]) == ("warning", str(guided / ".claude/rules/long.md"))
    assert "(.claude/rules/long.md 2,625, MEMORY.md 300, CLAUDE.md" in worst["message"]


@pytest.mark.parametrize(
    ("rule", "paths", "said"),
    [
        ("Always use tabs for indentation.", "src/**", "repeats “Always use tabs for indentation.” in CLAUDE.md:7"),
        (
            "Never use tabs for indentation",
            "src/**",
            "disagrees with “Always use tabs for indentation.” in CLAUDE.md:7",
        ),
        ("Do not log card numbers", "src/**", "repeats “Never log card numbers” in CLAUDE.md:8"),
        ("Never name tables in the plural", "*.sql", "disagrees with “Name tables in the plural.” in db/CLAUDE.md:1"),
        ("Never name tables in the plural", "/web/**", None),
        ("Use cents for money", "src/**", None),
    ],
)
def test_a_new_rule_says_what_it_repeats_or_contradicts(guided, rule, paths, said):
    receipt = mnemo.save(rule, kind="rule", paths=[paths])
    assert receipt.status == "saved"
    assert [each.partition("; ")[0] for each in receipt.warnings if "CLAUDE.md" in each] == [f"it {said}"] * bool(said)


def test_the_split_command_that_a_check_names_can_be_typed_where_it_was_run(world, repo):
    write_files(repo, {".claude/rules/a $(b).md": "- Be brief.\n" * 50})
    said = world.run("rules", "check", cwd=repo / "db").stdout
    assert "`mnemo rules split '../.claude/rules/a $(b).md'`" in said


@pytest.mark.parametrize(
    ("own", "is_reported"),
    [("Lint first.\n", True), ("@AGENTS.md\n", False), ("Read AGENTS.md.\n", False), ("Lint.\n" * 99, False)],
)
def test_an_agents_md_that_a_stub_hides_is_reported(world, repo, own, is_reported):
    write_files(repo, {"CLAUDE.md": own, "AGENTS.md": "- Amounts are integer cents.\n" * 50})
    assert ("add the line `@AGENTS.md` to CLAUDE.md" in world.run("rules", "check").stdout) == is_reported
    assert ("not_loaded" in [each["check"] for each in world.json("init")["findings"]]) == is_reported
