import signal
from contextlib import suppress

import click

from mnemo.cli.common import open_workspace, subcommand
from mnemo.cli.output import plain, print_json
from mnemo.vault.location import vault_root


@subcommand("watch", "mnemo watch")
def command(as_json: bool) -> None:
    """Keep the index current, so that other commands need not scan the vault."""
    from mnemo.search.watch import Watcher

    def report(message: str) -> None:
        click.echo(plain(message), err=True)
        if as_json:
            print_json({"message": message})

    workspace = open_workspace()
    watcher = Watcher(vault_root(workspace.vault, create=True), workspace.config, report, workspace.progress)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        watcher.run()
