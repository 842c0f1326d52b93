"""`mnemo weight` and `mnemo validate`."""

import click

from mnemo import aging
from mnemo.cli.common import open_workspace, subcommand
from mnemo.cli.output import count, plain, print_json, say, styled
from mnemo.curate.validate import Weighed, adjust_weight, recompute_weight, record_validation
from mnemo.search.refs import find_note
from mnemo.search.standing import standing_of


@subcommand(
    "weight",
    'mnemo weight "The staging database is reset every Sunday night" -0.1 --reason "rarely matters"',
    context_settings={"ignore_unknown_options": True},
)
@click.argument("ref")
@click.argument("delta", type=float, required=False)
@click.option("--reason", help="Why, for the note's history.")
@click.option("--recompute", is_flag=True, help="Adopt the evidence score as its weight.")
def command(ref: str, delta: float | None, reason: str | None, recompute: bool, as_json: bool) -> None:
    """Explain a memory's weight, or move it by DELTA."""
    if recompute and delta is not None:
        raise click.UsageError("give DELTA or --recompute, not both")
    workspace = open_workspace()
    entry = find_note(workspace.searcher(), ref)
    if recompute:
        result = recompute_weight(workspace, entry, reason)
    elif delta is not None:
        result = adjust_weight(workspace, entry, delta, reason)
    else:
        result = Weighed(entry, standing_of(workspace.index(), entry))
    _print(result, as_json, explain=result.before is None)


@subcommand("validate", 'mnemo validate "The staging database is reset every Sunday night" --by human')
@click.argument("ref")
@click.option(
    "--by",
    type=click.Choice(list(aging.VALIDATION_GAIN), case_sensitive=False),
    default="human",
    show_default=True,
    help="What vouches for it.",
)
@click.option("--failed", is_flag=True, help="The check went against it.")
@click.option("--who", help="Who checked; your account's name by default.")
@click.option("--reason", help="What was checked, for the note's history.")
def validate(ref: str, by: str, failed: bool, who: str | None, reason: str | None, as_json: bool) -> None:
    """Record that a memory was checked, which raises its weight."""
    workspace = open_workspace()
    entry = find_note(workspace.searcher(), ref)
    _print(record_validation(workspace, entry, by, failed=failed, who=who, reason=reason), as_json, explain=False)


def _print(result: Weighed, as_json: bool, *, explain: bool) -> None:
    if as_json:
        print_json(result.to_json())
        return
    standing, stored = result.standing, result.standing.stored
    moved = "" if result.before is None else f"{result.before:.2f} → "
    say(styled(result.entry.title, bold=True))
    say(f"  weight      {moved}{standing.weight:.2f}, {standing.layer}{', anchored' * stored.anchored}")
    if not explain:
        return
    idle = f"{aging.freshness(standing.idle_days):.2f} for {count(standing.idle_days, 'day')} without use"
    say(f"              {stored.weight:.2f} stored × {idle}")
    if standing.confidence is not None:
        until = f", valid until {standing.valid_until}" if standing.valid_until else ""
        say(plain(f"  confidence  {standing.confidence:.2f}, as a {standing.memory_type} memory{until}"))
    parts = " + ".join(f"{part:.2f} {name}" for name, part in standing.evidence.items())
    say(f"  evidence    {sum(standing.evidence.values()):.2f} = {parts}")
    counted = f"{count(stored.validations, 'validation')}, {count(standing.uses, 'use')}"
    say(f"              {counted}; --recompute adopts it")
