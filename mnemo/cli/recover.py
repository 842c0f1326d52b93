from typing import Any

import click

from mnemo.cli.common import example
from mnemo.cli.recall import search, search_options


@click.command("recover", epilog=example('mnemo recover "staging reset"'))
@search_options
def command(**options: Any) -> int:
    """Search everything, superseded and faded memories too."""
    return search(everything=True, **options)
