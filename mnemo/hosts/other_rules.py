"""A rule file of an agent that has its own format, such as Cursor or Copilot."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from mnemo.errors import MnemoError, describe
from mnemo.hosts import instructions
from mnemo.hosts.claude import globs
from mnemo.hosts.claude.rule_header import Fault
from mnemo.hosts.instructions import Item
from mnemo.textfile import read_text

When = Literal["always", "files", "request"]  # on `request`, the model or the user has to ask for it

_EVERY_FILE = ("*", "**", "**/*", "**/*.*", "*.*", "**/**")


class OtherRule(NamedTuple):
    path: Path
    base: Path  # where its globs start
    agent: str
    when: When
    paths: tuple[str, ...] = ()  # as its author meant them, even where a fault makes the agent read others
    description: str = ""
    body: str = ""
    first_line: int = 1  # of the body
    faults: tuple[Fault, ...] = ()

    @property
    def items(self) -> list[Item]:
        return instructions.items(self.body, self.first_line)

    @property
    def scope(self) -> tuple[str, ...]:
        """Its files as globs for `.claude/rules/`. None, unless it loads for some files only."""
        if self.when != "files" or any(glob in _EVERY_FILE for glob in self.paths):
            return ()
        return tuple(dict.fromkeys(map(as_rule_glob, self.paths)))


def as_rule_glob(glob: str) -> str:
    """These agents start `src/**` at the root, while Claude Code would match a `src` at any depth."""
    sign, body = ("!", glob[1:]) if glob.startswith("!") else ("", glob)
    is_from_root = body.startswith(("./", "/"))
    body = body.removeprefix("./").lstrip("/")
    if "/" in body.removesuffix("/**").removesuffix("/"):
        return sign + body
    return sign + ("/" + body if is_from_root or "/" in body else body)


def listed_globs(value: str) -> tuple[str, ...]:
    """The globs that someone meant by `a, b`, `"a", "b"` or `["a", "b"]`."""
    value = value.strip()
    inner = value[1:-1] if value.startswith("[") and value.endswith("]") else value
    return tuple(filter(None, (glob.strip("\"'` ") for glob in globs.split(inner))))


def read(path: Path, base: Path, agent: str, parse: Callable[[str, Path, Path], OtherRule]) -> OtherRule:
    """Never raises: a file that cannot be read has a fault that says why."""
    try:
        return parse(read_text(path), path, base)
    except (OSError, MnemoError) as error:
        cause = describe(error).replace(str(path), "it").partition("; ")[0]
        return unread(path, base, agent, f"it cannot be read ({cause}); save it as UTF-8 text")


def unread(path: Path, base: Path, agent: str, message: str) -> OtherRule:
    return OtherRule(path, base, agent, "request", faults=(Fault("not_loaded", 1, message),))


def line_of(keys: Sequence[str], text: str) -> int:
    """The first line that starts with one of these keys."""
    lines = enumerate(text.split("\n", 100)[:100], 1)
    return next((number for number, line in lines if line.partition(":")[0].strip() in keys), 1)
