import json
import subprocess
import sys

import pytest

from mnemo.guards import counts
from mnemo.hooks.guarding import refusal
from mnemo.projects import find_project
from tests.support.rules import rule_file
from tests.support.world import git, write_files

OLD = "start()\nconsole.log('started up')\nend()\n"


@pytest.fixture
def ask(world, repo, monkeypatch):
    web = """- Log through the logger.
<!-- mnemo:forbid "console.log(" -->
- Only for `*.tsx`: No alerts.
<!-- mnemo:forbid "alert(" -->
- Use pnpm.
<!-- mnemo:forbid-command "npm install" -->
"""
    nested = '- No make.\n<!-- mnemo:forbid-command "make" -->\n<!-- mnemo:forbid "DROP" -->\n'
    files = {".claude/rules/web.md": rule_file(["/web/**"], web), "db/.claude/rules/db.md": nested}
    write_files(repo, {**files, "web/app.ts": OLD.replace("\n", "\r\n")})
    write_files(world.claude_dir, {"rules/mine.md": '- No debugger.\n<!-- mnemo:forbid "debugger" -->\n'})
    project = find_project()

    def ask(tool, cwd=repo, **given):
        with monkeypatch.context() as patched:
            patched.delattr(subprocess, "Popen")
            return refusal(project, tool, given, cwd)

    return ask


def test_the_reason_has_the_rule_its_file_the_line_and_the_way_out(ask):
    reason = ask("Write", file_path="web/new.ts", content="a\nconsole.log(1)\n")
    assert all(part in reason for part in ("Log through", ".claude/rules/web.md", "console.log(1)", "mnemo:allow"))
    assert not ask("Write", file_path="web/new.ts", content="console.log(1) // mnemo:allow\n")


@pytest.mark.parametrize(
    ("path", "text", "refused"),
    [
        ("src/a.ts", "console.log(1)", False),
        ("web/a.tsx", "alert(1)", True),
        ("web/a.ts", "alert(1)", False),
        ("src/a.tsx", "alert(1)", False),
        ("db/new/a.sql", "DROP x", True),
        ("a.sql", "DROP x", False),
        ("a.js", "debugger", True),
        ("../elsewhere/a.js", "debugger", True),
        ("../elsewhere/web/a.js", "console.log(1)", False),
        (".claude/rules/new.md", "debugger", False),
        ("~/.claude/rules/mine.md", "debugger; debugger", False),
    ],
)
def test_scopes(ask, path, text, refused):
    assert bool(ask("Write", file_path=path, content=text)) == refused


def test_only_adding_is_refused(ask):
    def edit(old, new, **more):
        return ask("Edit", file_path="web/app.ts", old_string=old, new_string=new, **more)

    assert not ask("Write", file_path="web/app.ts", content="end()\n  console.log('started up')\n")
    assert ask("Write", file_path="web/app.ts", content=OLD + OLD)
    assert not edit("started up", "started")
    assert not edit("start()\nconsole.log('started up')", "console.log('started up')\nstart()")
    assert edit("end", "console.log")
    assert edit("()\n", "(console.log(2))\n", replace_all=True)
    assert edit("not in the file", "console.log(2)")
    moves = [("console.log('started up')\n", ""), ("end()", "end()\nconsole.log('started up')")]
    edits = [{"old_string": old, "new_string": new} for old, new in moves]
    assert not ask("MultiEdit", file_path="web/app.ts", edits=edits)
    assert ask("MultiEdit", file_path="web/app.ts", edits=edits[1:])


def test_notebooks(ask, repo):
    write_files(repo, {"a.ipynb": json.dumps({"cells": [{"id": "one", "source": ["debugger\n", "a"]}]})})
    assert not ask("NotebookEdit", notebook_path="a.ipynb", cell_id="one", new_source="debugger\nb")
    assert ask("NotebookEdit", notebook_path="a.ipynb", cell_id="one", new_source="debugger", edit_mode="insert")


def test_commands(ask, repo):
    assert "Use pnpm." in ask("Bash", command="ls && npm install")
    assert not ask("Bash", command="npm install # mnemo:allow")
    assert ask("Bash", command="npm install\nls # mnemo:allow")
    assert ask("Bash", command="make", cwd=repo / "db") and ask("Bash", command="cd db && make")
    assert not ask("Bash", command="(cd db && ls); make") and not ask("Bash", command="cd ..; make", cwd=repo / "db")


@pytest.mark.parametrize("tool", ["Bash", "Write", "Edit", "MultiEdit", "NotebookEdit", "Read"])
def test_odd_input_passes(ask, tool):
    assert not ask(tool)
    assert not ask(tool, command=1, file_path="web", notebook_path="web/app.ts", content=[], edits=[1], new_string=2)


def test_counts_are_shared_by_worktrees_and_processes_and_hold_no_text(world, repo, ask):
    git(repo, "add", "-A")
    git(repo, "commit", "-qm", "Rules")
    git(repo, "worktree", "add", "-q", world.base / "other")
    script = """
from pathlib import Path
from mnemo.guards import counts
from mnemo.projects import find_project
counts._LOCK_SECONDS = 60
project = find_project()
for _ in range(10):
    counts.count_loads(project, [Path.cwd() / ".claude/rules/web.md"])
"""
    children = [subprocess.Popen([sys.executable, "-c", script], cwd=cwd) for cwd in (repo, world.base / "other") * 2]
    assert [child.wait() for child in children] == [0] * 4
    ask("Bash", command="npm install; npm install")
    web = world.json("rules", "list", cwd=world.base / "other")["rules"][1]
    assert (web["loaded"], [guard["fired"] for guard in web["guards"]]) == (40, [0, 0, 1])
    listed = world.run("rules", "list").stdout
    assert "(loaded 40 times)" in listed and "forbid-command `npm install` (fired 1 time)" in listed
    assert "npm" not in (world.mnemo_home / "rule-counts.json").read_text()


def test_counts_are_bounded_and_never_raise(world, repo):
    project, path = find_project(), world.mnemo_home / "rule-counts.json"
    write_files(world.mnemo_home, {path.name: "{"})
    counts.count_loads(project, (repo / f"{number}.md" for number in range(counts.MAX_COUNTS + 5)))
    assert len(json.loads(path.read_text())["counts"]) == counts.MAX_COUNTS
    path.write_text('{"version": 99}')
    counts.count_loads(project, [repo / "a.md"])
    assert path.read_text() == '{"version": 99}'
