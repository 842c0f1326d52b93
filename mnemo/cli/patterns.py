from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from mnemo.cli.common import example, json_option, open_workspace, vault_option
from mnemo.cli.output import plain, print_json, say, styled

if TYPE_CHECKING:
    from mnemo.patterns import Pattern
    from mnemo.workspace import Workspace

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
def command(context: click.Context, category: str | None, everything: bool, vault: str | None, as_json: bool) -> int:
    """Show what keeps recurring, to accept or dismiss.

    Three observations make a record. From the fourth it is shown with its evidence until you settle it.
    """
    if context.invoked_subcommand:
        return 0
    from mnemo.patterns import list_patterns

    found = list_patterns(open_workspace(vault), category=category, everything=everything)
    return _print_all(found, as_json, "Nothing has recurred yet. `mnemo patterns scan` measures this repository.")


@command.command(epilog=example('mnemo patterns observe "Asks for early returns" --category coding_style'))
@click.argument("text")
@_category_option
@click.option("--evidence", default="", metavar="TEXT", help="Where it was seen, such as a file and line.")
@vault_option
@json_option
def observe(text: str, category: str | None, evidence: str, vault: str | None, as_json: bool) -> int:
    """Report one sighting of a habit. Similar wordings count together."""
    from mnemo import patterns

    return _print_one(patterns.observe(_workspace(vault), text, category=category, evidence=evidence), as_json)


@command.command(epilog=example("mnemo patterns scan"))
@vault_option
@json_option
def scan(vault: str | None, as_json: bool) -> int:
    """Measure naming and layout habits in this repository's files and git log."""
    from mnemo import patterns

    return _print_all(patterns.scan(_workspace(vault)), as_json, "No habit stands out in this repository yet.")


@command.command(epilog=example('mnemo patterns accept "Asks for early returns" --paths "*.py"'))
@click.argument("ref", metavar="ID")
@click.option("--rule", "as_rule", is_flag=True, help="Make it a rule, not a preference.")
@click.option("--paths", multiple=True, metavar="GLOB", help="The code that the rule governs; implies --rule.")
@click.option("--text", help="Save it in these words.")
@vault_option
@json_option
def accept(ref: str, as_rule: bool, paths: tuple[str, ...], text: str | None, vault: str | None, as_json: bool) -> int:
    """Keep a pattern as a preference of high weight, or as a rule."""
    from mnemo import patterns
    from mnemo.cli.receipt import print_receipt

    _, receipt = patterns.accept(_workspace(vault), ref, as_rule=as_rule, text=text, paths=paths)
    return print_receipt(receipt, _wants_json(as_json))


@command.command(epilog=example('mnemo patterns dismiss "Asks for early returns"'))
@click.argument("ref", metavar="ID")
@vault_option
@json_option
def dismiss(ref: str, vault: str | None, as_json: bool) -> int:
    """Stop showing a pattern."""
    from mnemo import patterns

    return _print_one(patterns.dismiss(_workspace(vault), ref), as_json)


def _given_earlier(name: str) -> str | None:
    """An option that came before the subcommand's name."""
    parent = click.get_current_context().parent
    return parent.params.get(name) if parent else None


def _workspace(vault: str | None) -> "Workspace":
    return open_workspace(vault or _given_earlier("vault"))


def _wants_json(as_json: bool) -> bool:
    return as_json or bool(_given_earlier("as_json"))


def _print_all(found: Sequence["Pattern"], as_json: bool, when_empty: str) -> int:
    if _wants_json(as_json):
        print_json({"patterns": [pattern.to_json() for pattern in found]})
        return 0
    for pattern in found:
        _print(pattern)
    if not found:
        say(when_empty)
    elif any(pattern.status == "surfaced" for pattern in found):
        say("\nSettle each with `mnemo patterns accept ID [--rule]` or `mnemo patterns dismiss ID`.")
    return 0


def _print_one(pattern: "Pattern", as_json: bool) -> int:
    if _wants_json(as_json):
        print_json(pattern.to_json())
    else:
        _print(pattern)
    return 0


def _print(pattern: "Pattern") -> None:
    surfaced = pattern.status == "surfaced"
    say(styled(pattern.id, fg="cyan"), styled(pattern.text, bold=surfaced))
    seen = f"seen {pattern.frequency}× ({', '.join(pattern.sources)})"
    facts = [pattern.status, pattern.category.replace("_", " "), seen, *pattern.projects[:3]]
    say(" " * len(pattern.id), styled(" · ".join(facts), dim=True))
    for each in pattern.observations[-_EVIDENCE_LINES:] if surfaced else ():
        details = [each.text if each.text != pattern.text or not each.evidence else "", each.evidence]
        say(" " * len(pattern.id), each.date, plain(" · ".join(filter(None, details))))
