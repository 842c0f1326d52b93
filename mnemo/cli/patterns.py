from collections.abc import Sequence

import click

from mnemo import patterns
from mnemo.cli.common import example, json_option, open_workspace, subcommand, vault_option
from mnemo.cli.output import plain, print_json, say, styled
from mnemo.cli.receipt import print_receipt
from mnemo.patterns import Pattern

_EVIDENCE_LINES = 4

_category_option = click.option(
    "--category",
    metavar="NAME",
    help="coding_style, error, assumption, communication_style, naming_convention or code_structure.",
)


@click.group("patterns", invoke_without_command=True, epilog=example("mnemo patterns"))
@_category_option
@click.option("--all", "everything", is_flag=True, help="Also show settled patterns, and those seen once or twice.")
@vault_option
@json_option
@click.pass_context
def command(context: click.Context, category: str | None, everything: bool, as_json: bool) -> None:
    """Show what keeps recurring, to accept or dismiss.

    Three observations make a record. From the fourth it is shown with its evidence until you settle it.
    """
    if context.invoked_subcommand:
        return

    found = patterns.list_patterns(open_workspace(), category=category, everything=everything)
    _print_all(found, as_json, "Nothing has recurred yet. `mnemo patterns scan` measures this repository.")


@subcommand("observe", 'mnemo patterns observe "Asks for early returns" --category coding_style', group=command)
@click.argument("text")
@_category_option
@click.option("--evidence", default="", metavar="TEXT", help="Where it was seen, such as a file and line.")
def observe(text: str, category: str | None, evidence: str, as_json: bool) -> None:
    """Report one sighting of a habit. Similar wordings count together."""
    _print_one(patterns.observe(open_workspace(), text, category=category, evidence=evidence), as_json)


@subcommand("scan", "mnemo patterns scan", group=command)
def scan(as_json: bool) -> None:
    """Measure naming and layout habits in this repository's files and git log."""
    _print_all(patterns.scan(open_workspace()), as_json, "No habit stands out in this repository yet.")


@subcommand("accept", 'mnemo patterns accept "Asks for early returns" --paths "*.py"', group=command)
@click.argument("ref", metavar="ID")
@click.option("--rule", "as_rule", is_flag=True, help="Make it a rule, not a preference.")
@click.option("--paths", multiple=True, metavar="GLOB", help="The code that the rule governs; implies --rule.")
@click.option("--text", help="Save it in these words.")
def accept(ref: str, as_rule: bool, paths: tuple[str, ...], text: str | None, as_json: bool) -> int:
    """Keep a pattern as a preference of high weight, or as a rule."""
    _, receipt = patterns.accept(open_workspace(), ref, as_rule=as_rule, text=text, paths=paths)
    return print_receipt(receipt, as_json)


@subcommand("dismiss", 'mnemo patterns dismiss "Asks for early returns"', group=command)
@click.argument("ref", metavar="ID")
def dismiss(ref: str, as_json: bool) -> None:
    """Stop showing a pattern."""
    _print_one(patterns.dismiss(open_workspace(), ref), as_json)


def _print_all(found: Sequence[Pattern], as_json: bool, when_empty: str) -> None:
    if as_json:
        print_json({"patterns": [pattern.to_json() for pattern in found]})
        return
    for pattern in found:
        _print(pattern)
    if not found:
        say(when_empty)
    elif any(pattern.status == "surfaced" for pattern in found):
        say("\nSettle each with `mnemo patterns accept ID [--rule]` or `mnemo patterns dismiss ID`.")


def _print_one(pattern: Pattern, as_json: bool) -> None:
    if as_json:
        print_json(pattern.to_json())
    else:
        _print(pattern)


def _print(pattern: Pattern) -> None:
    surfaced = pattern.status == "surfaced"
    say(styled(pattern.id, fg="cyan"), styled(pattern.text, bold=surfaced))
    seen = f"seen {pattern.frequency}× ({', '.join(pattern.sources)})"
    facts = [pattern.status, pattern.category.replace("_", " "), seen, *pattern.projects[:3]]
    say(" " * len(pattern.id), styled(" · ".join(facts), dim=True))
    for each in pattern.observations[-_EVIDENCE_LINES:] if surfaced else ():
        details = [each.text if each.text != pattern.text or not each.evidence else "", each.evidence]
        say(" " * len(pattern.id), each.date, plain(" · ".join(filter(None, details))))
