"""`mnemo import`."""

import os
import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mnemo.cli.common import dry_run_option, given_vault, open_workspace, subcommand
from mnemo.cli.output import complain, count, plain_line, print_json, say, styled

if TYPE_CHECKING:
    from mnemo.imports import Found, Imported

_FORMATS = "vault, claude-memory, claude-mem, mcp-memory, markdown, cursor or copilot"
_SHOWN_FILES = 20


@subcommand(
    "import",
    "mnemo import",
    "echo '- The staging database is rebuilt every night.' > LEARNINGS.md",
    "mnemo import LEARNINGS.md",
)
@click.argument("source", type=click.Path(path_type=Path, readable=False), required=False)
@click.option("--from", "format", metavar="FORMAT", help=f"What the source is, if mnemo cannot tell: {_FORMATS}.")
@click.option("--project", metavar="NAME", help="File the notes under this project; of claude-mem, take only its own.")
@click.option("--all-projects", is_flag=True, help="Take the records of every project that claude-mem knows.")
@click.option("--again", is_flag=True, help="Also bring back what was imported before and has been removed since.")
@click.option("--only-saved", is_flag=True, help="Of a vault, take only the notes that mnemo saved there.")
@dry_run_option
def command(
    source: Path | None,
    format: str | None,
    project: str | None,
    all_projects: bool,
    again: bool,
    only_saved: bool,
    dry_run: bool,
    as_json: bool,
) -> int:
    """Bring in the memories and rules that another tool, file or vault holds.

    Without a SOURCE, list what there is for this project. The source is never changed, a second run adds only what is
    new, and one `mnemo undo` takes it all back.
    """
    from mnemo.imports import discover, run_import
    from mnemo.imports.registry import format_name

    if project and all_projects:
        raise click.UsageError("give --project or --all-projects, not both")
    if only_saved and source is None:
        raise click.UsageError("--only-saved needs a vault as SOURCE")
    workspace = open_workspace(prompts=False)
    if source is None:
        wanted = format and format_name(None, format)
        found = discover(workspace, project=project, all_projects=all_projects, again=again)
        options = ["--project", project] if project else ["--all-projects"] * all_projects
        _print_found([each for each in found if wanted in (None, each.format)], options + ["--again"] * again, as_json)
        return 0
    result = run_import(
        workspace,
        source,
        format,
        dry_run=dry_run,
        project=project,
        all_projects=all_projects,
        again=again,
        only_saved=only_saved,
    )
    for bad in result.errors:
        complain(plain_line(f"skipped {bad.where}: {bad.reason}"))
    if as_json:
        print_json(result.to_json())
    else:
        _print_result(result)
    return 1 if result.errors and not result.imported and len(result.errors) >= result.skipped else 0


def import_command(found: "Found", *options: str) -> str:
    """The command that imports a source, as it is typed in the working folder."""
    path, here = found.path, Path(os.path.realpath(os.curdir))
    shown = os.path.join(os.curdir, path.relative_to(here)) if path.is_relative_to(here) else str(path)
    shown = shown if shown.startswith(f".{os.sep}-") else os.path.normpath(shown)
    vault = ["--vault", given] if (given := given_vault()) else []
    return shlex.join(["mnemo", "import", shown, "--from", found.format, *options, *vault])


def _print_found(found: list["Found"], options: list[str], as_json: bool) -> None:
    from mnemo.imports import FORMATS

    commands = [import_command(each, *options) for each in found]
    if as_json:
        print_json(
            {"sources": [{**each._asdict(), "command": line} for each, line in zip(found, commands, strict=True)]}
        )
        return
    for each, line in zip(found, commands, strict=True):
        say(styled(f"{each.count:,} new", bold=True), f"in {FORMATS[each.format].TITLE}")
        say(f"  {plain_line(line)}")
    if not found:
        say("Nothing new to import for this project. To import a file or folder, run `mnemo import SOURCE`.")


def _print_result(result: "Imported") -> None:
    made = ((result.imported - result.rules, "note"), (result.rules, "rule"))
    added = " and ".join(count(*each) for each in made if each[0]) or "nothing"
    say(styled(f"{'Would import' if result.dry_run else 'Imported'} {added}", bold=True))
    files = sorted(result.rule_files, key=lambda each: not each.always_on)
    shown = max(_SHOWN_FILES, sum(each.always_on for each in files))
    for each in files[:shown]:
        say(f"  {count(each.rules, 'rule')} in {plain_line(each.path)}{', always on' * each.always_on}")
    if files[shown:]:
        say(f"  and {count(len(files) - shown, 'more scoped file')}, which `mnemo rules list` shows")
    known = max(result.skipped - len(result.errors), 0)
    for number, words in (
        (known, f"{known:,} skipped: already kept, or imported before"),
        (len(result.errors), f"{len(result.errors):,} could not be imported"),
        (result.masked, f"{count(result.masked, 'secret')} masked"),
    ):
        if number:
            say(f"  {words}")
    for warning in result.warnings:
        say(styled(f"  {warning}", fg="yellow"))
    if result.change:
        say(styled(f"  `mnemo undo {result.change[-8:]}` takes it back", dim=True))
