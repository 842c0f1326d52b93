"""A path or script as a text names it."""

import re
from pathlib import Path
from typing import Literal, NamedTuple

# link: also an import. run: a file that a command needs. argument: any other word of a command.
Form = Literal["link", "code", "prose", "run", "argument", "tree", "script"]

_NAME = r"(?:[\w@+.~%-]|\[[\w.\[\]-]+\]|\([\w.-]+\)(?=/)|(?<=/)\$(?=[a-z]))++"
_PATH = re.compile(rf"/?{_NAME}(?:/{_NAME})*+/?")
_PLACE_IN_FILE = re.compile(r"(?:#|::\w|:[\dL~]|(?<=\w):\w).*|:$")
_WILDCARD = re.compile(r"[*{<]|\.\.\.(?!\w)|…")
_MAX_CHARS = 300


class Document(NamedTuple):
    path: Path
    text: str
    base: str = ""  # the folder that it speaks for, from the top of the checkout


class Mention(NamedTuple):
    written: str
    start: int  # its offset in the text
    form: Form
    folder: str = ""  # where a `cd` leads, or the entries above it in a tree
    runner: str = ""  # of a script: npm, make and so on
    package: str = ""  # the workspace that a script is asked of, by its name or as `./folder`
    is_partial: bool = False  # the folder that a pattern starts with

    @property
    def end(self) -> int:
        return self.start + len(self.written)


def path_mention(word: str, start: int, form: Form, folder: str = "") -> Mention | None:
    """The path that a word is, without a line number or symbol after it. Of a pattern, the folder before it."""
    if len(word) > _MAX_CHARS or "://" in word:
        return None
    written, wildcard = _PLACE_IN_FILE.sub("", word), _WILDCARD.search(word)
    if is_partial := bool(wildcard and wildcard.start() < len(written) and " " not in word):
        written = word[: word.rfind("/", 0, wildcard.start() if wildcard else 0) + 1]
    if not _PATH.fullmatch(written.replace("\\", "/")) or not written.strip("./\\"):
        return None
    return Mention(written, start, form, folder, is_partial=is_partial)


def extension(path: str) -> str:
    """What follows the last dot of the last name, in lower case; empty for a folder that ends in `/`."""
    stem, _, ending = path.rpartition("/")[2].rpartition(".")
    return ending.lower() if stem and re.fullmatch(r"[a-z][a-z0-9]{0,9}|R", ending) else ""
