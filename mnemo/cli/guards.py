"""`mnemo rules lint` and `mnemo rules unguard`."""

from functools import partial
from pathlib import Path

import click

from mnemo import git
from mnemo.changes.executor import Change
from mnemo.cli.common import dry_run_option, subcommand
from mnemo.cli.output import complain, count, plain, plain_line, print_json, say, short_path, styled
from mnemo.errors import MnemoError
from mnemo.guards import comments, editing
from mnemo.guards.in_force import guarded_rules
from mnemo.guards.lint import Finding, lint
from mnemo.guards.matching import ALLOW
from mnemo.hosts.claude import rules
from mnemo.masking.secrets import mask
from mnemo.projects import Project, find_project
from mnemo.text.titles import one_line


@subcommand("lint", "mnemo rules lint src", "mnemo rules lint --staged", "mnemo rules lint --since main")
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option("--staged", is_flag=True, help="Only the lines that the staged change adds.")
@click.option("--since", metavar="REF", help="Only the lines added since this commit, or in a range A..B.")
def lint_command(paths: tuple[str, ...], staged: bool, since: str | None, as_json: bool) -> int:
    """Find the lines that break a rule's guard.

    It reads the whole project, or the files and folders that you name. Exits 1 on any finding.
    """
    project = find_project()
    linted = lint(project, paths, staged=staged, since=since)
    for rule in linted.rule_files:
        for fault in comments.faults(rule):
            complain(plain_line(f"{shown_path(rule.path, project)}:{fault.line}: {fault.message}"))
    texts = {rule: mask(rule.text)[0] for rule in {finding.rule for finding in linted.findings}}
    messages = {
        rule: mask(f"`{rule.guard.text}` is forbidden: {one_line(text, 200)}")[0] for rule, text in texts.items()
    }

    def described(finding: Finding) -> dict[str, object]:
        rule = finding.rule
        place = {"path": finding.path, "line": finding.line}
        return {**place, "rule": texts[rule], "message": messages[rule], "rule_file": str(rule.file)}

    if as_json:
        print_json({"findings": list(map(described, linted.findings))})
    elif linted.findings:
        for path, line, broken in linted.findings:
            origin = styled(f"({shown_path(broken.file, project)})", dim=True)
            say(styled(f"{path}:{line}:", bold=True), plain_line(messages[broken]), origin)
        say(f"{count(len(linted.findings), 'finding')}. To allow one line, put `{ALLOW}` in a comment on it.")
    elif linted.guards:
        say(f"Nothing breaks {count(linted.guards, 'guard')}.")
    else:
        say("No rule forbids any text; add a guard with `mnemo save --forbid TEXT RULE`.")
    return int(bool(linted.findings))


@subcommand("unguard", 'mnemo save --forbid "eval(" "Never evaluate input."', 'mnemo rules unguard "eval("')
@click.argument("text")
@click.option("--file", "file_name", metavar="PATH", help="Only in this rule file.")
@dry_run_option
def unguard_command(text: str, file_name: str | None, dry_run: bool, as_json: bool) -> None:
    """Take a guard off, and keep its rule.

    TEXT is what the guard forbids, as `mnemo rules list` shows it.
    """
    project = find_project()
    top = project.worktree
    found = [*rules.user_rules(), *rules.all_rules(top, git.list_files(top) if project.in_git else ())]
    guarded = [
        rule
        for commands in (False, True)
        for rule in guarded_rules(found, top, commands=commands)
        if rule.guard.text == " ".join(text.split())
        and (not file_name or rule.file.match(file_name) or rule.file.resolve() == (project.cwd / file_name).resolve())
    ]
    files = list(dict.fromkeys(shown_path(rule.file, project) for rule in guarded))
    if not files:
        raise MnemoError(f"no guard{' in that file' * bool(file_name)} forbids {text!r}; `mnemo rules list` shows them")
    if files[1:]:
        raise MnemoError(f"{' and '.join(files)} each forbid {text!r}; name one with --file")
    change = Change("rules unguard", one_line(guarded[0].text, 80), project.identity, dry_run=dry_run)
    for rule in guarded:
        with change.about(item=rule.text):
            change.apply(partial(editing.plan_unguard, path=rule.file, rule=rule.text, guard=rule.guard))
    if as_json:
        removed = [{**rule.guard._asdict(), "rule": mask(rule.text)[0], "path": str(rule.file)} for rule in guarded]
        print_json({"removed": removed, "change": None if dry_run else change.id, "dry_run": dry_run})
        return
    for rule in guarded:
        verb = "Would take" if dry_run else "Took"
        say(plain(f"{verb} {rule.guard} off “{one_line(mask(rule.text)[0], 80)}” in {files[0]}."))


def shown_path(path: Path, project: Project) -> str:
    is_inside = project.in_git and path.is_relative_to(project.worktree)
    return path.relative_to(project.worktree).as_posix() if is_inside else short_path(path)
