import json
import re

import pytest

from mnemo import git as mnemo_git
from mnemo.hosts.claude import loading, rules
from mnemo.projects import find_project
from tests.support.claude_code import read, run_claude, sent_instructions
from tests.support.rules import marks_in, rule_file
from tests.support.world import git, write_files


def marks(found):
    return marks_in(" ".join(each.rule.body for each in found))


def excluding(*globs):
    return json.dumps({"claudeMdExcludes": globs})


# The files, from the top of the checkout; the marks that load at start-up; those that reading src/api/orders.py adds.
PROJECTS = {
    "own files, and imports four deep": (
        {
            "CLAUDE.md": "---\nnote: MARK-90\n---\n<!-- MARK-91 -->\n\nMARK-1 @docs/a.md. @x.json @x.mdc @x.txt.",
            "docs/a.md": "<!-- MARK-92 -->\nMARK-2 @b.md @../CLAUDE.md",
            "docs/b.md": "MARK-3 @c.md",
            "docs/c.md": "MARK-4 @d.md",
            "docs/d.md": "MARK-5 @e.md",
            "docs/e.md": "MARK-93",
            "x.json": '"MARK-6"',
            "x.mdc": "MARK-94",
            "x.txt": "MARK-95",
            ".claude/CLAUDE.md": "\ufeffMARK-7\r\n@../../outside.md\r\n",
            "../outside.md": "MARK-96",
            "CLAUDE.local.md": "MARK-8",
            "AGENTS.md": "MARK-97",
            ".claude/rules/far.md": rule_file(["*.sql"], "MARK-98 @../../always.md @../../scoped.md"),
            "always.md": "MARK-9",
            "scoped.md": rule_file(["*.py"], "MARK-20"),
            "src/CLAUDE.md": "MARK-21 @api/more.md",
            "src/api/more.md": "MARK-22",
            "src/api/AGENTS.md": "MARK-99",
            "db/CLAUDE.md": "MARK-89",
        },
        set(range(1, 10)),
        {20, 21, 22},
    ),
    "AGENTS.md, beside an empty and an excluded CLAUDE.md": (
        {
            "CLAUDE.md": "",
            ".claude/CLAUDE.md": "MARK-90",
            ".claude/settings.json": excluding("**/shop/.claude/CLAUDE.md", "**/old/**", ".claude/rules/kept.md"),
            ".claude/rules/old/a.md": "MARK-91",
            ".claude/rules/kept.md": "MARK-1",
            "AGENTS.md": "MARK-2",
            ".claude/AGENTS.md": "MARK-3",
            "AGENTS.override.md": "MARK-92",
            "../home/.claude/CLAUDE.md": "MARK-4 @~/mine.md",
            "../home/mine.md": "MARK-5",
            "src/AGENTS.md": "MARK-93",
            "src/CLAUDE.md": "MARK-20",
            "src/api/AGENTS.md": "MARK-21",
        },
        {1, 2, 3, 4, 5},
        {20, 21},
    ),
    "a parent folder's files": (
        {
            "../CLAUDE.md": "MARK-1",
            "../.claude/rules/all.md": "MARK-2",
            "../.claude/rules/shop.md": rule_file(["/shop/src/**"], "MARK-20"),
            "../.claude/rules/other.md": rule_file(["/src/**"], "MARK-90"),
            "AGENTS.md": "MARK-91",
        },
        {1, 2},
        {20},
    ),
    "both, by the user's setting": (
        {
            "CLAUDE.md": "MARK-1",
            "AGENTS.md": "MARK-2",
            "../home/.claude/settings.json": json.dumps(
                {"pluginConfigs": {"agents-md@builtin": {"options": {"instructionFiles": "claude-md-and-agents-md"}}}}
            ),
        },
        {1, 2},
        set(),
    ),
}


@pytest.mark.parametrize(("files", "at_start", "later"), PROJECTS.values(), ids=PROJECTS)
def test_we_know_what_claude_code_loads(world, repo, files, at_start, later):
    write_files(repo, files)
    session, project = run_claude(world, repo, [read(repo / "src/api/orders.py")]), find_project()

    assert marks_in(session.seen(0)) == marks(loading.at_start(project)) == at_start
    assert marks_in(session.seen(1)) == marks(loading.for_file(project, repo / "src/api/orders.py")) == at_start | later
    in_force = (each for each in loading.for_file(project, repo / "src/api/orders.py") if each.is_rule_file)
    assert [each.path for each in in_force] == [rule.path for rule in rules.loaded_for(project, "src/api/orders.py")]
    sent = sent_instructions(session)
    assert {each.path: each.size for each in loading.at_start(project)} == pytest.approx(sent, abs=2)


def test_a_link_loads_once_and_imports_from_beside_its_target(repo):
    write_files(
        repo, {"docs/A.md": "MARK-1 @b.md", "docs/b.md": "MARK-2", "b.md": "MARK-3", "CLAUDE.local.md": "@docs/A.md"}
    )
    (repo / "CLAUDE.md").symlink_to("docs/A.md")
    found = loading.at_start(find_project())
    assert [re.findall(r"MARK-\d", each.rule.body) for each in found] == [["MARK-1"], ["MARK-2"], []]


def test_a_work_tree_inside_the_checkout_does_not_count_its_files_twice(repo):
    write_files(repo, {"CLAUDE.md": "MARK-1", ".claude/rules/a.md": "MARK-2"})
    git(repo, "add", "-A")
    git(repo, "commit", "-qm", "Instructions")
    git(repo, "worktree", "add", "-q", ".claude/worktrees/w")
    write_files(repo, {"CLAUDE.local.md": "MARK-3"})
    found = loading.at_start(find_project(repo / ".claude/worktrees/w"))
    assert [each.rule.body for each in found] == ["MARK-3", "MARK-1", "MARK-2"]


def test_files_that_only_seem_to_load_are_listed_with_the_reason(repo):
    files = {"CLAUDE.md": "a", "AGENTS.md": "b", "web/.claude/CLAUDE.md": "c", ".claude/rules/x.md": "d"}
    write_files(repo, {**files, ".claude/settings.json": excluding("**/x.md")})
    found = loading.everything(find_project(), mnemo_git.list_files(repo))
    assert {each.rule.body: each.why_not for each in found} == {
        "a": None,
        "b": "Claude Code reads CLAUDE.md in its place",
        "c": None,
        "d": "claudeMdExcludes names it",
    }
