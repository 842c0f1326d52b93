import os
from pathlib import Path

import click

from mnemo.cli.common import at_terminal, given_vault, subcommand


@subcommand("mcp", "mnemo mcp")
def command(as_json: bool) -> None:
    """Serve an agent over MCP, on stdin and stdout.

    The project is CLAUDE_PROJECT_DIR, else the working directory. To add it to Codex: codex mcp add mnemo -- mnemo mcp
    """
    from mnemo.server.serve import serve

    if at_terminal():
        click.echo("Waiting for an MCP client on stdin; Ctrl-C stops.", err=True)
    project = os.environ.get("CLAUDE_PROJECT_DIR")
    serve(given_vault(), Path(project) if project and os.path.isdir(project) else None)
