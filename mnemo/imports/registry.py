"""Every format that can be imported."""

from pathlib import Path

from mnemo.errors import MnemoError
from mnemo.imports.base import Format
from mnemo.imports.sources import claude_mem, claude_memory, copilot, cursor, markdown, mcp_memory, vault

# In the order in which they are tried on a path.
FORMATS: dict[str, Format] = {
    "vault": vault,
    "cursor": cursor,
    "copilot": copilot,
    "claude-mem": claude_mem,
    "mcp-memory": mcp_memory,
    "claude-memory": claude_memory,
    "markdown": markdown,
}
_ALSO_CALLED = {
    "mnemo": "vault",
    "obsidian": "vault",
    "memory": "claude-memory",
    "memory-dir": "claude-memory",
    "claude-code": "claude-memory",
    "mcp": "mcp-memory",
    "md": "markdown",
    "list": "markdown",
}


def format_name(path: Path | None, given: str | None) -> str:
    """The format that `--from` names, or else that the source has."""
    choices = ", ".join(FORMATS)
    if given:
        name = given.strip().lower().replace("_", "-")
        if (name := _ALSO_CALLED.get(name, name)) not in FORMATS:
            raise MnemoError(f"“{given[:40]}” is not a format; give one of: {choices}")
        return name
    if found := next((name for name, each in FORMATS.items() if path and each.recognises(path)), None):
        return found
    raise MnemoError(f"cannot tell what {path} is; name its format with --from: {choices}")
