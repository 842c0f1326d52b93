import click

from mnemo.cli.common import open_workspace, subcommand
from mnemo.cli.output import print_json, say, styled
from mnemo.cli.results import marks, note_link
from mnemo.curate.lineage import Version, lineage
from mnemo.search.refs import find_note
from mnemo.text.titles import one_line


@subcommand("lineage", 'mnemo lineage "The staging database is reset every Sunday night"')
@click.argument("ref")
def command(ref: str, as_json: bool) -> None:
    """Draw what a memory replaced and what replaced it, with its history."""
    searcher = open_workspace().searcher()
    entry = find_note(searcher, ref)
    versions = lineage(searcher, entry)
    if as_json:
        print_json({"id": entry.id, "path": entry.path, "lineage": [version.to_json() for version in versions]})
        return
    margins: list[str] = []  # what each level above draws beside this one
    for at, version in enumerate(versions):
        later = versions[at + 1 :]
        is_last = next((each.depth for each in later if each.depth <= version.depth), -1) != version.depth
        del margins[max(version.depth - 1, 0) :]
        branch = "".join(margins) + ("" if not version.depth else "└─ " if is_last else "├─ ")
        margins += [] if not version.depth else ["   " if is_last else "│  "]
        title = note_link(searcher.index.root, version.entry.path, version.entry.title, bold=version.asked_for)
        say(branch + title, marks(version.standing))
        stem = "│  " if later and later[0].depth > version.depth else "   "
        for line in _story(version):
            say("".join(margins) + stem + styled(line, dim=True))


def _story(version: Version) -> list[str]:
    entry = version.entry
    opening = f"{entry.date or entry.modified} saved; weight now {version.standing.weight:.2f}"
    events = (one_line(f"{event.date} {event.what}: {event.text}", 140) for event in version.history)
    return [opening + (f"; id {entry.id[-8:]}" if entry.id else ""), *events]
