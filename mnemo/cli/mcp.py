import os

import click

from mnemo.cli.common import at_terminal, given_vault, subcommand
from mnemo.hosts.registry import RUN_PLUGIN


@subcommand("mcp", "mnemo mcp")
@click.option("--agent", type=click.Choice(RUN_PLUGIN), default="claude", help="Whose plugin starts it.")
def command(agent: str, as_json: bool) -> None:
    """Serve an agent over MCP, on stdin and stdout.

    The project is where the conversation is, if the agent says so, else CLAUDE_PROJECT_DIR, else the working directory.
    """
    # The products are small, and a second thread would spin after each while the call goes on.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from mnemo.server.serve import serve

    if at_terminal():
        click.echo("Waiting for an MCP client on stdin; Ctrl-C stops.", err=True)
    serve(given_vault(), agent)
