"""`mnemo rules list` and `mnemo rules match`."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import click

from mnemo import git
from mnemo.cli.common import subcommand
from mnemo.cli.guards import shown_path
from mnemo.cli.output import complain, count, plain, print_json, say, styled
from mnemo.errors import MnemoError
from mnemo.guards import comments
from mnemo.guards.counts import Counts
from mnemo.hosts import claude
from mnemo.hosts.claude import loading
from mnemo.hosts.claude.loading import Loaded
from mnemo.hosts.reach import Reach, reaches
from mnemo.masking.secrets import mask
from mnemo.projects import Project, find_project
from mnemo.text.titles import one_line

_ITEMS_LISTED = 12  # of a CLAUDE.md; of a longer one, its headings


@subcommand("list", "mnemo rules list")
def list_command(as_json: bool) -> None:
    """List your own rules and this project's, with their scopes and guards.

    CLAUDE.md, AGENTS.md and what they import are listed too. It shows how often each file has loaded, and each guard
    has fired, on this machine.
    """
    project = find_project()
    found = loading.everything(project, git.list_files(project.worktree) if project.in_git else [])
    if as_json:
        print_json({"rules": _described(found, project)})
        return
    _print(found, project)
    rule_files = [each.rule for each in found if each.is_rule_file]
    tokens = loading.tokens(sum(each.size for each in loading.at_start(project)))
    if not found:
        say("No rules yet; save one with `mnemo save --kind rule TEXT`.")
    else:
        others = len(found) - len(rule_files)
        files = count(len(rule_files), "rule file") + (f" and {count(others, 'instruction file')}" if others else "")
        say(f"{files}; about {count(tokens, 'token')} load in every session.")
    if any(rule.faults for rule in rule_files):
        complain("some of these do not load as they seem to; run `mnemo rules check`")
    elif any(fault for rule in rule_files for fault in comments.faults(rule)):
        complain("some guards are not in force; run `mnemo rules check`")


@subcommand("match", "mnemo rules match src/billing/sign.py")
@click.argument("path")
def match_command(path: str, as_json: bool) -> None:
    """Show the rules that Claude Code has loaded once it reads a file.

    The file need not exist yet. Rules that are always on are included, and so are CLAUDE.md and AGENTS.md. Then it
    says what each other agent of the project gets, and misses.
    """
    project = find_project()
    target = _file_named(path, project)
    found = loading.for_file(project, target)
    if not target.is_relative_to(project.worktree):
        complain(f"{target} is outside {project.worktree}, so only rules that are always on load")
    hosts = reaches(project, [each.rule for each in found if each.is_rule_file], target)
    if as_json:
        print_json({"rules": _described(found, project), "hosts": [each.to_json() for each in hosts]})
        return
    _print(found, project)
    if not found:
        say(f"No rule loads for {plain(shown_path(target, project))}.")
    for each in hosts if any(each.title != claude.TITLE for each in hosts) else ():
        _print_reach(each, project)


def _print_reach(reach: Reach, project: Project) -> None:
    def names(paths: Iterable[Path]) -> str:
        return ", ".join(shown_path(path, project) for path in paths)

    say(styled(f"{reach.title}:", bold=True), plain(names([*reach.files, *reach.rules]) or "nothing"))
    if reach.pointed:
        say(" ", plain(f"is only told to read {names(reach.pointed)}"))
    for why in dict.fromkeys(reach.missed.values()):
        say(
            " ",
            styled(f"misses {names(path for path in reach.missed if reach.missed[path] == why)}: {why}", fg="yellow"),
        )
    if reach.problem:
        say(" ", styled(reach.problem, fg="yellow"))


def _file_named(path: str, project: Project) -> Path:
    """From the working folder, or else from the top if only there it exists."""
    given = os.path.expanduser(path)
    here, from_top = (Path(os.path.normpath(start / given)) for start in (project.cwd, project.worktree))
    target = from_top if os.path.lexists(from_top) and not os.path.lexists(here) else here
    if os.path.isdir(target):
        raise MnemoError(f"{target} is a folder, and rules load for files; name a file in it")
    return target if target.is_relative_to(project.worktree) else Path(os.path.realpath(target))


def _described(found: Sequence[Loaded], project: Project) -> list[dict[str, Any]]:
    counts = Counts(project)
    return [_describe(each, counts) for each in found]


def _describe(loaded: Loaded, counts: Counts) -> dict[str, Any]:
    rule = loaded.rule
    guard_faults = comments.faults(rule) if loaded.is_rule_file else ()
    return {
        "path": str(rule.path),
        "type": "rule" if loaded.is_rule_file else "instructions",
        "imported_by": loaded.imported_by and str(loaded.imported_by),
        "paths": list(rule.paths),
        "level": loaded.level,
        "loads": loaded.loads,
        "why_not": loaded.why_not,
        "bytes": loaded.size,
        "text": mask(rule.body)[0] if loaded.may_be_shown else "",
        "faults": [fault.message for fault in (*rule.faults, *guard_faults)],
        "loaded": counts.loads(rule.path),
        "guards": [
            {
                "option": guard.option,
                "text": mask(guard.text)[0],
                "rule": mask(item.text)[0],
                "fired": counts.firings(rule.path, str(guard)),
            }
            for item in (rule.items if loaded.is_rule_file else ())
            for guard in comments.guards_of(item)
        ],
    }


def _print(found: Sequence[Loaded], project: Project) -> None:
    counts = Counts(project)
    for each in found:
        rule, loads = each.rule, counts.loads(each.path)
        notes = [f"loaded {count(loads, 'time')}"] if loads else []
        notes += [f"imported by {shown_path(each.imported_by, project)}"] if each.imported_by else []
        notes += [f"about {count(loading.tokens(each.size), 'token')}"] if each.loads and not each.is_rule_file else []
        notes += [each.why_not] if each.why_not else []
        remark = styled(f"({'; '.join(notes)})", dim=True) if notes else ""
        say(styled(shown_path(rule.path, project), bold=True), f" {_scope(each, project)}", remark)
        if not each.is_rule_file and not (each.loads and each.may_be_shown):
            continue
        if not each.is_rule_file and len(rule.items) > _ITEMS_LISTED:
            headings = ", ".join(dict.fromkeys(filter(None, (item.heading for item in rule.items))))
            say(f"  {count(len(rule.items), 'passage')}" + plain(headings and f": {one_line(mask(headings)[0], 200)}"))
            continue
        for item in rule.items:
            only_for = f"(only {', '.join(item.only_for)}) " if item.only_for else ""
            say("  -", plain(only_for + one_line(mask(item.text)[0], 110)))
            for guard in comments.guards_of(item) if each.is_rule_file else ():
                fired = count(counts.firings(rule.path, str(guard)), "time")
                say("   ", styled(mask(str(guard))[0], fg="yellow"), styled(f"(fired {fired})", dim=True))


def _scope(loaded: Loaded, project: Project) -> str:
    if not loaded.loads:
        return styled("not loaded", fg="red")
    is_nested = loaded.rule.base and project.worktree in loaded.rule.base.parents
    return styled(", ".join(loaded.rule.paths) or ("for all of its folder" if is_nested else "always on"), fg="cyan")
