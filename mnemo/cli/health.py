import json
import sys
from pathlib import Path
from typing import Any

import click

from mnemo.cli.common import open_workspace, subcommand
from mnemo.cli.findings import print_fixes, report_lines
from mnemo.cli.output import complain, plain, print_json, say, short_path, unstyled
from mnemo.errors import MnemoError, describe
from mnemo.health import fixing
from mnemo.health.findings import CHECKS
from mnemo.health.markdown import TITLE, render_markdown
from mnemo.health.report import Report, run_health

_FORMAT_OF_SUFFIX = {".json": "json", ".md": "markdown", ".html": "html", ".htm": "html"}


@subcommand("health", "mnemo health", "mnemo health --output health.html", "mnemo health --fix --dry-run")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json", "markdown", "html"], case_sensitive=False),
    help="By default text, or what the name of --output implies.",
)
@click.option("--output", type=click.Path(dir_okay=False, path_type=Path), metavar="FILE", help="Write it to a file.")
@click.option(
    "--check",
    "checks",
    type=click.Choice(list(CHECKS), case_sensitive=False),
    metavar="NAME",
    multiple=True,
    help="Report or fix only this check, such as orphan, in full. Repeatable.",
)
@click.option("--all", "everything", is_flag=True, help="Show every finding, not only the worst.")
@click.option("--strict", is_flag=True, help="Exit with 1 if there are errors.")
@click.option("--fix", is_flag=True, help="Make the safe repairs; `mnemo undo` takes them back.")
@click.option("--rename", is_flag=True, help="With --fix, also mend bad names and every link to them.")
@click.option("--dry-run", is_flag=True, help="With --fix, show the diff and change nothing.")
def command(
    form: str | None,
    output: Path | None,
    checks: tuple[str, ...],
    everything: bool,
    strict: bool,
    fix: bool,
    rename: bool,
    dry_run: bool,
    as_json: bool,
) -> int:
    """Report what is rotting in the vault, the memory folder and the rules."""
    if (rename or dry_run) and not fix:
        raise click.UsageError(f"{'--rename' if rename else '--dry-run'} works only with --fix")
    if as_json and form not in (None, "json"):
        raise click.UsageError(f"give --json or --format {form}, not both")
    form = "json" if as_json else form or _FORMAT_OF_SUFFIX.get(output.suffix.lower() if output else "", "text")
    if output:
        _check_output(output)
    workspace = open_workspace(prompts=False)
    report, fixes = run_health(workspace, only=checks), None
    if fix:
        fixes = fixing.fix(workspace, report, rename=rename, dry_run=dry_run)
        if fixes.change_id and any(each.repair and each.repair.converts for each in fixes.made):
            workspace.close()  # what could not be read until now may need repairs of its own
            fixes = fixes.then(fixing.fix(workspace, run_health(workspace, only=checks), rename=rename))
        if form == "text" or (output and not as_json):
            print_fixes(report.root, fixes, dry_run, everything)
        for finding, reason in fixes.failed:
            complain(f"could not repair {finding.path}: {reason}")
        if fixes.change_id:
            workspace.close()  # so that the index is brought up to date again
            report = run_health(workspace, only=checks)
    answer = {**report.to_json(), **(fixes.to_json() if fixes else {})} if form == "json" else {}
    if output:
        _write(output, _rendered(report, form, answer, everything=True, to_file=True))
        if as_json:
            print_json({"output": str(output.absolute()), "notes": report.notes, "counts": report.counts})
        else:
            say(plain(f"Wrote {short_path(output)}: {report.summary}."))
    elif form == "json":
        print_json(answer)
    elif not (dry_run and form == "text"):
        say(_rendered(report, form, answer, everything=everything or bool(checks), to_file=False))
    return int(strict and report.counts["error"] > 0)


def _rendered(report: Report, form: str, answer: dict[str, Any], *, everything: bool, to_file: bool) -> str:
    if form == "json":
        return json.dumps(answer, ensure_ascii=False, indent=1)
    if form == "html":
        from mnemo.health.html import render_html  # Jinja is slow to import

        page = render_html(report)
        return plain(page) if sys.stdout.isatty() and not to_file else page
    if form == "markdown":
        return plain(render_markdown(report)).rstrip("\n")

    text = "\n".join(report_lines(report, everything=everything))
    return unstyled(text) if to_file else text


def _check_output(output: Path) -> None:
    if not output.absolute().parent.is_dir():
        raise MnemoError(f"the folder {output.parent} does not exist; make it, or give another --output")
    if output.suffix.lower() == ".md" and output.is_file():
        with output.open("rb") as file:
            head = file.read(4096)
        if head.strip() and TITLE.encode() not in head:
            raise MnemoError(f"{output} is a note, not an earlier report; give another --output")


def _write(output: Path, text: str) -> None:
    try:
        output.write_bytes(f"{text}\n".encode("utf-8", "backslashreplace"))
    except OSError as error:
        raise MnemoError(f"cannot write the report ({describe(error)}); give another --output") from None
