import click

from mnemo.cli.common import dry_run_option, open_workspace, subcommand
from mnemo.cli.output import count, plain, print_json, say, styled
from mnemo.cli.results import note_link
from mnemo.curate.connect import add_links, suggest_links
from mnemo.search.refs import find_note


@subcommand("connect", 'mnemo connect "MOC — shop"', 'mnemo connect "MOC — shop" --apply')
@click.argument("ref")
@click.option("--limit", type=click.IntRange(min=1), default=7, show_default=True, help="How many to suggest.")
@click.option("--apply", "apply_all", is_flag=True, help="Add every suggested link to the note.")
@click.option("--add", metavar="REF", multiple=True, help="Add a link to just this note. Repeatable.")
@dry_run_option
def command(ref: str, limit: int, apply_all: bool, add: tuple[str, ...], dry_run: bool, as_json: bool) -> None:
    """Suggest related notes that a note does not link to yet."""
    workspace = open_workspace()
    searcher = workspace.searcher()
    note = find_note(searcher, ref)
    suggestions = suggest_links(searcher, note, limit)
    chosen = [find_note(searcher, each).path for each in add] + [each.path for each in suggestions if apply_all]
    added = add_links(workspace, note, chosen, dry_run=dry_run).added if chosen else []
    if as_json:
        print_json({"path": note.path, "suggestions": [each._asdict() for each in suggestions], "added": added})
        return
    for each in suggestions:
        say(note_link(searcher.index.root, each.path, bold=True))
        say(" ", styled(each.reason, dim=True))
    if chosen:
        say(plain(f"{'Would add' if dry_run else 'Added'} {count(len(added), 'link')} to {note.path}."))
    else:
        say("--apply adds these links; --add REF adds one." if suggestions else "No unlinked note is related to it.")
