import os
from pathlib import Path

import click

from mnemo.cli.common import at_terminal, example, json_option, vault_option


@click.command("mcp", epilog=example("mnemo mcp"))
@vault_option
@json_option  # as every command has it; this one prints nothing else anyway
def command(vault: str | None, as_json: bool) -> None:
    """Serve an agent over MCP, on stdin and stdout.

    The project is CLAUDE_PROJECT_DIR, else the working directory. To add it to Codex: codex mcp add mnemo -- mnemo mcp
    """
    from mnemo.server.serve import serve

    if at_terminal():
        click.echo("Waiting for an MCP client on stdin; Ctrl-C stops.", err=True)
    project = os.environ.get("CLAUDE_PROJECT_DIR")
    serve(vault, Path(project) if project and os.path.isdir(project) else None)
