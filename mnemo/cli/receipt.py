"""A receipt, for people."""

import shlex
from collections.abc import Iterable

from mnemo.cli.common import at_terminal
from mnemo.cli.output import complain, count, plain, plain_line, print_json, say, short_path, styled
from mnemo.memory import Outcome, Receipt, RoutineReason

EXIT_CODES = {"held": 1, "error": 2, "needs_choice": 3}

_HEADLINES = {
    "saved": "Saved",
    "updated": "Updated",
    "duplicate": "Already saved",
    "held": "Held",
    "needs_choice": "Not saved yet",
}
_DRY_RUN_HEADLINES = {"saved": "Would save", "updated": "Would update", "held": "Would hold"}
_COLOURS = {"written": "green", "planned": "cyan", "held": "yellow"}


def print_receipt(receipt: Receipt, as_json: bool, *, verbose: bool = False) -> int:
    """Print a receipt, and return the exit code that it calls for."""
    if receipt.items:
        code = max(print_receipt(item, as_json, verbose=verbose) for item in receipt.items)
        if receipt.id and not (as_json or receipt.dry_run):
            say(styled("`mnemo undo` takes the whole list back.", dim=True))
        return code
    named = f" “{receipt.title}”" if receipt.title else ""
    if as_json:
        print_json(receipt.to_json())
    elif receipt.status == "noop":
        say(plain(f"Not saved{named}: {receipt.warnings[0]}."))
        return 0
    elif receipt.status == "error":
        complain(f"not saved{named}: {receipt.error}")
    else:
        _print_text(receipt, verbose=verbose)
    for warning in receipt.warnings:
        complain(warning)
    return EXIT_CODES.get(receipt.status, 0)


def print_outcomes(outcomes: Iterable[Outcome]) -> None:
    for outcome in outcomes:
        details = " · ".join(filter(None, [outcome.path and short_path(outcome.path), outcome.reason]))
        status = styled(f"{outcome.status:<9}", fg=_COLOURS.get(outcome.status), dim=outcome.status == "skipped")
        say(f"  {outcome.name:<13}", status, styled(details, dim=outcome.status == "skipped"))


def _print_text(receipt: Receipt, *, verbose: bool) -> None:
    headline = (_HEADLINES | _DRY_RUN_HEADLINES if receipt.dry_run else _HEADLINES)[receipt.status]
    facts = [f"certainty {receipt.certainty:.2f}"] if receipt.certainty != 1 else []
    facts += [f"id {receipt.id[-8:]}"] if receipt.id and not receipt.dry_run else []
    facts += [f"{count(receipt.masked, 'secret')} masked"] if receipt.masked else []
    aside = styled(f"({', '.join(facts)})", dim=True) if facts else ""
    say(styled(_move_headline(receipt) or f"{headline} {receipt.kind}:", bold=True), plain(receipt.title), aside)
    print_outcomes(each for each in receipt.backends if verbose or not isinstance(each.reason, RoutineReason))
    _print_scope(receipt)
    _print_guards(receipt)
    for related in receipt.related:
        say(f"  {related.relation:<13}", f"{related.score:<9.2f}", plain_line(related.path))


def _move_headline(receipt: Receipt) -> str | None:
    if not receipt.moved_from:
        return None
    if receipt.status == "duplicate":
        return f"Already there, as {receipt.kind}:"
    if receipt.kind == receipt.moved_from != "rule":  # it was only shared, or no longer is
        return None
    verb = "Would move" if receipt.dry_run else "Moved" if receipt.status == "updated" else "Held the move of"
    return f"{verb} {receipt.moved_from}{f' to {receipt.kind}' * (receipt.kind != receipt.moved_from)}:"


def _print_guards(receipt: Receipt) -> None:
    for guard in receipt.guards:
        say(f"  {'guard':<13}", plain(guard))
    for offer in receipt.guard_offers:
        how = f"save it again with --{offer.guard.flag}={shlex.quote(offer.guard.text)}"
        say(styled(f"  {'to guard it':<13} {how}" + (f" ({offer.today})" if offer.today else ""), dim=True))


def _print_scope(receipt: Receipt) -> None:
    choices = receipt.scope_choices or ()
    taken = next((choice for choice in choices if choice.paths == receipt.paths), None)
    if receipt.paths or taken or (receipt.moved_from and receipt.kind == "rule" and receipt.status != "held"):
        say(f"  {'applies to':<13}", plain(str(taken or ", ".join(receipt.paths) or "always on")))
    if receipt.status in ("saved", "updated") and not at_terminal():  # a terminal has offered the choices already
        others = [choice for choice in choices[1:] if choice != taken and choice.paths]
        for choice in others:
            say(styled(f"  {'or --paths':<13} {choice}", dim=True))
        if others and receipt.id and not receipt.dry_run:
            say(styled(f"  {'to change it':<13} mnemo move {receipt.id[-8:]} --paths GLOB", dim=True))
