"""Writes references/commands.md from the commands' own help. With --check, says whether it is up to date."""

import sys
from collections.abc import Iterator
from pathlib import Path

import click

from mnemo.cli.main import group

PAGE = Path(__file__).resolve().parents[2] / "references" / "commands.md"
INTRODUCTION = """\
# Commands

Generated from `mnemo --help` by `python -m scripts.maintenance.generate_commands`.

`--vault` and `--json` follow the command's name. With `--json`, stdout is JSON only; warnings and progress go to
stderr. Nothing prompts without a terminal. A `REF` is a note's id, a unique start or end of it, its title or its path.

| Exit code | Meaning |
|---|---|
| 0 | done; also a noop, a duplicate, or a save that only some backends took |
| 1 | nothing could be written, an `undo`, `forget` or `resolve` is unfinished, or a check found faults |
| 2 | bad usage, input or config |
| 3 | a choice is needed |

For completion, add one of these to your shell's start-up file:

| Shell | Line |
|---|---|
| bash | `eval "$(_MNEMO_COMPLETE=bash_source mnemo)"` |
| zsh | `eval "$(_MNEMO_COMPLETE=zsh_source mnemo)"` |
| fish | `_MNEMO_COMPLETE=fish_source mnemo \\| source` |
"""


def sections(command: click.Command, name: str, parent: click.Context | None = None) -> Iterator[str]:
    context = click.Context(command, parent, name, terminal_width=110, **command.context_settings)
    yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
    if isinstance(command, click.Group):
        for each in command.list_commands(context):
            yield from sections(command.get_command(context, each), each, context)


if __name__ == "__main__":
    page = "\n".join([INTRODUCTION, *sections(group, "mnemo")])
    if "--check" not in sys.argv:
        PAGE.write_text(page, encoding="utf-8")
    elif PAGE.read_text(encoding="utf-8") != page:
        sys.exit(f"{PAGE.name} is out of date; run `python -m scripts.maintenance.generate_commands`")
