"""Whether a tool call breaks a guard. It runs before each command and edit, so it starts no process."""

import json
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from mnemo import state
from mnemo.errors import MnemoError
from mnemo.guards import counts, matching, shell
from mnemo.guards.breaches import added_breaches
from mnemo.guards.in_force import GuardedRule, guarded_rules, states_rules
from mnemo.hooks.call import WRITING_TOOLS
from mnemo.hosts.claude import config_dir, rules
from mnemo.projects import Project, from_top
from mnemo.textfile import read_markdown, without_stray_bytes

_RULES_SHOWN = 3
_RULE_CHARS = 1000
_LINE_CHARS = 200


def refusal(project: Project, tool: str, given: Mapping[str, Any], cwd: Path) -> str | None:
    """Why a PreToolUse hook refuses this `tool_name` and `tool_input`; None if it does not. Counts each firing."""
    if tool == "Bash":
        broken = dict(_broken_by_command(project, _text(given, "command"), cwd))
        way_out = f"end that line of the command with `# {matching.ALLOW}`"
    elif tool in WRITING_TOOLS:
        broken = dict(_broken_by_edit(project, tool, given, cwd))
        way_out = f"put `{matching.ALLOW}` in a comment on that line"
    else:
        return None
    if not broken:
        return None
    # A work tree inside the checkout has the same rules again.
    broken = dict({(rule.text, rule.guard): (rule, how) for rule, how in broken.items()}.values())
    counts.count_firings(project, ((rule.file, str(rule.guard)) for rule in broken))
    reasons = [
        f"Refused by a rule in {_shown(rule.file, project)}: {_cut(rule.text, _RULE_CHARS)}\n"
        f"It forbids `{rule.guard.text}`, and {how}"
        for rule, how in list(broken.items())[:_RULES_SHOWN]
    ]
    advice = f"Follow the rule. Only if the user wants an exception here, {way_out}."
    return without_stray_bytes("\n\n".join([*reasons, advice]))


def _broken_by_command(project: Project, command: str, cwd: Path) -> Iterator[tuple[GuardedRule, str]]:
    """A command names no file, so `paths:` does not limit its guard. A nested rule's holds in its folder."""
    by_folder: dict[str, list[GuardedRule]] = {}

    def guarded_in(folder: str) -> list[GuardedRule]:
        if folder not in by_folder:
            inside = from_top(cwd / os.path.expanduser(folder), project)
            found = _rules_for(project, inside and f"{inside}/any")
            by_folder[folder] = guarded_rules(found, project.worktree, commands=True)
        return by_folder[folder]

    if "\0" in command or not (guarded_in("") or "cd" in command or "pushd" in command):
        return
    for run in shell.runs(command, unless_comment=matching.ALLOW):
        for rule in guarded_in(run.folder):
            if matching.is_command(rule.guard.text, run.words):
                yield rule, f"this runs: {_cut(' '.join(run.words), _LINE_CHARS)}"


def _broken_by_edit(
    project: Project, tool: str, given: Mapping[str, Any], cwd: Path
) -> Iterator[tuple[GuardedRule, str]]:
    name = _text(given, "notebook_path" if tool == "NotebookEdit" else "file_path")
    if not name or "\0" in name:
        return
    path = cwd / os.path.expanduser(name)
    guarded = _guards_for(path, project)
    before, after = _versions(path, tool, given) if guarded else ("", "")
    for rule in guarded:
        if added := added_breaches(matching.text_pattern(rule.guard.text), before, after, spare_edited=True):
            more = f" (and {len(added) - 1:,} more)" if added[1:] else ""
            yield rule, f"this adds to {_shown(path, project)}: {_cut(added[0].text, _LINE_CHARS)}{more}"


def _guards_for(path: Path, project: Project) -> list[GuardedRule]:
    inside = from_top(path, project)
    guarded = guarded_rules(_rules_for(project, inside), project.worktree, commands=False)
    if not guarded or path.is_relative_to(config_dir()) or path.is_relative_to(state.home()):
        return []
    if inside:
        return [rule for rule in guarded if rule.reach.covers(inside)]
    # As in Claude Code, no glob matches outside the project.
    return [rule for rule in guarded if not any(rule.reach) and not states_rules(path.as_posix())]


def _rules_for(project: Project, file: str | None) -> list[rules.RuleFile]:
    """For a file from the top of the checkout. Outside it, only the user's hold."""
    return (
        rules.in_session(project, [file]) if file else [each for each in rules.in_force(project, ()) if not each.base]
    )


def _versions(path: Path, tool: str, given: Mapping[str, Any]) -> tuple[str, str]:
    """The text before and after the call: the whole file's if it can be told, or else that of the edited parts."""
    try:
        current = read_markdown(path).text
    except OSError:
        current = ""
    except MnemoError:  # huge, or not UTF-8: what it holds now is unknown
        if tool == "Write":
            return "", ""
        current = ""
    if tool == "Write":
        return current, _text(given, "content").removeprefix("\ufeff")
    if tool == "NotebookEdit":
        mode = given.get("edit_mode")
        before = "" if mode == "insert" else _cell_source(current, _text(given, "cell_id"))
        return before, "" if mode == "delete" else _text(given, "new_source")
    listed = given.get("edits") if tool == "MultiEdit" else [given]
    edits = [edit for edit in listed if isinstance(edit, Mapping)] if isinstance(listed, list) else []
    after = current
    for edit in edits:
        old, new = _text(edit, "old_string"), _text(edit, "new_string")
        if old not in after:
            olds, news = ("\n".join(_text(each, key) for each in edits) for key in ("old_string", "new_string"))
            return olds, news
        after = after.replace(old, new, -1 if old and edit.get("replace_all") else 1)
    return current, after


def _cell_source(notebook: str, cell_id: str) -> str:
    try:
        cells = enumerate(json.loads(notebook)["cells"])
        return next(("".join(cell["source"]) for at, cell in cells if cell_id in (cell.get("id"), f"cell-{at}")), "")
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return ""


def _text(given: Mapping[str, Any], key: str) -> str:
    value = given.get(key)
    return value.replace("\r\n", "\n") if isinstance(value, str) else ""


def _shown(path: Path, project: Project) -> str:
    return from_top(path, project) or str(path)


def _cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[:limit]}…"
