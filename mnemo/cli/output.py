"""Printing. Stored text is never trusted with the terminal: its control codes are shown, not sent."""

import errno
import json
import os
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, TextIO

import click

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def plain(text: object) -> str:
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], str(text))


def plain_line(text: object) -> str:
    """Like `plain`, but escape line ends too: in a name, one could pass for a line of mnemo's own."""
    return plain(text).replace("\n", "\\n")


def styled(text: object, **style: Any) -> str:
    return click.style(plain_line(text), **style) if style and _has_colour() else plain_line(text)


def hyperlink(shown: str, url: str) -> str:
    return f"\x1b]8;;{url}\x1b\\{shown}\x1b]8;;\x1b\\" if _has_colour() else shown


def unstyled(text: str) -> str:
    """Remove the codes that `styled` and `hyperlink` add."""
    return re.sub(r"\x1b]8;;.*?\x1b\\", "", click.unstyle(text))


def say(*parts: str) -> None:
    """Print parts that came from `plain` or `styled`."""
    _write(sys.stdout, " ".join(part for part in parts if part))


def print_json(value: object) -> None:
    text = json.dumps(value, ensure_ascii=False, default=str)
    _write(sys.stdout, _CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", text))


def complain(message: str) -> None:
    _write(sys.stderr, f"mnemo: {plain(message)}")


def short_path(path: str | Path) -> str:
    home = os.path.join(Path.home(), "")
    return plain_line(f"~{os.sep}{str(path)[len(home) :]}" if str(path).startswith(home) else path)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _has_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def _write(stream: TextIO, line: str) -> None:
    try:
        click.echo(line, stream)
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # the second is how Windows says it
            raise
        # The reader has left, but the work goes on: the rest of a batch must still be saved.
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
