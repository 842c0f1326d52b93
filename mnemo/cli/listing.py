"""`mnemo list`."""

from typing import Any

import click

from mnemo.cli.common import filter_options, open_workspace, subcommand
from mnemo.cli.output import print_json, say, styled


@subcommand("list", "mnemo list --since 7d", "mnemo list --kind rule")
@click.option("--limit", type=click.IntRange(min=1), default=20, show_default=True, help="How many to list.")
@filter_options
def command(limit: int, as_json: bool, **given: Any) -> None:
    """Browse memories and rules, newest first.

    It covers what `recall` searches, and shows each memory once.
    """
    from mnemo.cli.results import print_hits
    from mnemo.search.filters import Filters
    from mnemo.search.listing import list_memories

    searcher = open_workspace().searcher()
    listing = list_memories(searcher, Filters(**given), limit=limit)
    if as_json:
        print_json(listing.to_json())
    elif listing.hits:
        print_hits(searcher.index.root, listing.hits)
        if listing.has_more:
            say(styled("There are more; raise --limit, or filter with --kind or --since.", dim=True))
    else:
        say("Nothing matches. Try fewer filters." if any(given.values()) else "Nothing yet; start with `mnemo save`.")
