import click

from mnemo.cli.common import open_workspace, subcommand
from mnemo.cli.output import plain, print_json, say, styled
from mnemo.cli.results import facts, marks, note_link
from mnemo.search.refs import find_to_show
from mnemo.search.schema import NOTICE
from mnemo.search.show import show
from mnemo.search.uses import count_uses


@subcommand("show", 'mnemo show "MOC — shop"')
@click.argument("ref")
def command(ref: str, as_json: bool) -> None:
    """Print a note with its backlinks.

    REF is a note's id, a unique start or end of it, its title, or its path.
    """
    searcher = open_workspace().searcher()
    shown, root = show(searcher, find_to_show(searcher, ref)), searcher.index.root
    if as_json:
        print_json(shown.to_json())
    else:
        standing = shown.standing
        confidence = "" if standing.confidence is None else f" · confidence {standing.confidence:.2f}"
        say(note_link(root, shown.entry.path, bold=True), marks(standing))
        weight = f"weight {standing.weight:.2f}, {standing.layer}"
        say(styled(f"{facts(shown.entry, standing)} · {weight}{confidence}", dim=True))
        if shown.entry.is_untrusted:
            say(styled(NOTICE, dim=True))
        if shown.corrected_in:
            say(styled(f"It was corrected in {shown.corrected_in}", fg="yellow"))
        say(plain(f"\n{shown.text.rstrip()}\n"))
        say(styled("Linked from:" if shown.backlinks else "No note links to it.", bold=bool(shown.backlinks)))
        for path in shown.backlinks:
            say(" ", note_link(root, path))
    count_uses(root, [shown.entry])
