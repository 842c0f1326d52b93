from pathlib import Path

import click

from mnemo.cli.common import open_workspace, subcommand
from mnemo.cli.output import count, plain, print_json, say, short_path, styled


@subcommand("compile", "mnemo compile", "mnemo compile --quick --output context.json")
@click.option("--quick", is_flag=True, help="Read only the notes that changed since the last run.")
@click.option("--output", type=click.Path(path_type=Path), metavar="FILE", help="Write the store here.")
def command(quick: bool, output: Path | None, as_json: bool) -> None:
    """Turn the vault's ordinary notes into one JSON store, for bulk context.

    Each entry has a type, a confidence and an expiry date. Private notes and mnemo's own stay out, and no note changes.
    """
    from mnemo.compiled.store import compile_vault

    compiled = compile_vault(open_workspace(), quick=quick, output=output)
    if as_json:
        print_json(compiled.to_json())
        return
    heading = f"Compiled {sum(compiled.types.values()):,} of {count(compiled.notes, 'note')}:"
    say(styled(heading, bold=True), plain(short_path(compiled.path)))
    for label, counts in (("types", compiled.types), ("left out", compiled.left_out)):
        if counts:
            say(f"  {label:<9}", ", ".join(f"{number:,} {name}" for name, number in counts.items()))
