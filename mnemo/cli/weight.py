import click

from mnemo import aging
from mnemo.cli.common import example, json_option, open_workspace, vault_option
from mnemo.cli.output import count, plain, print_json, say, styled
from mnemo.curate.validate import Weighed, adjust_weight, recompute_weight
from mnemo.search.refs import find_note
from mnemo.search.standing import standing_of


@click.command(
    "weight",
    epilog=example('mnemo weight "The staging database is reset every Sunday night" -0.1 --reason "rarely matters"'),
    context_settings={"ignore_unknown_options": True},  # so that -0.1 is a number
)
@click.argument("ref")
@click.argument("delta", type=float, required=False)
@click.option("--reason", help="Why, for the note's history.")
@click.option("--recompute", is_flag=True, help="Adopt the evidence score as its weight.")
@vault_option
@json_option
def command(
    ref: str, delta: float | None, reason: str | None, recompute: bool, vault: str | None, as_json: bool
) -> None:
    """Explain a memory's weight, or move it by DELTA."""
    if recompute and delta is not None:
        raise click.UsageError("give DELTA or --recompute, not both")
    workspace = open_workspace(vault)
    entry = find_note(workspace.searcher(), ref)
    if recompute:
        result = recompute_weight(workspace, entry, reason)
    elif delta is not None:
        result = adjust_weight(workspace, entry, delta, reason)
    else:
        result = Weighed(entry, standing_of(workspace.index(), entry))
    print_weight(result, as_json, explain=result.before is None)


def print_weight(result: Weighed, as_json: bool, *, explain: bool) -> None:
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
    parts = standing.evidence
    say(
        f"  evidence    {sum(parts.values()):.2f} = " + " + ".join(f"{part:.2f} {name}" for name, part in parts.items())
    )
    say(
        f"              {count(stored.validations, 'validation')}, {count(standing.uses, 'use')}; --recompute adopts it"
    )
