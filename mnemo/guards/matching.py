"""What a guard matches: text in a line, or a command. Each match takes time in proportion to what it reads."""

import posixpath
import re
import shlex
from functools import lru_cache
from itertools import pairwise

from mnemo.guards import shell
from mnemo.memory import Guard

ALLOW = "mnemo:allow"  # a line that holds it breaks no guard
MAX_GUARD_CHARS = 200

# Scripts that put no spaces between words have no boundaries to ask for.
_WORD = r"[^\W\u0e00-\u0eff\u2e80-\u9fff]"
_STAR = "\0"  # stands for `\*`
# Options that often stand before a subcommand with a value of their own, as in `git -C web push`.
_WITH_VALUE = """
-C -c -f -F -n -p -u -w -H -R --prefix --cwd --dir --directory --filter --workspace --git-dir --work-tree
--namespace --context --profile --region --project --file --config --registry --python
"""
# These programs, and the values of these options, mention a word without using it.
_MENTIONING = ("echo", "printf", "grep", "rg", "mnemo")
_WITH_TEXT = ("-m", "-am", "--message", "-e", "--grep", "-S", "--title", "--body")


def problem(guard: Guard) -> str | None:
    """What to give in place of a guard that cannot work; None if it can."""
    if not guard.text.replace("*", "").strip():
        return "some literal text, not nothing or only wildcards"
    if len(guard.text) > MAX_GUARD_CHARS or re.search(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", guard.text):
        return f"one line of at most {MAX_GUARD_CHARS} characters"
    if guard.is_command and not _command_words(guard.text):
        return "one program and its arguments, with no pipe, redirection, variable or open quote"
    return None


class TextPattern:
    """Literal text on word boundaries. `*` is any text within the line, and a space is any run of blanks."""

    def __init__(self, text: str) -> None:
        pieces = _pieces(" ".join(text.split()))
        opening = f"(?<!{_WORD})" if re.match(_WORD, pieces[0]) else ""
        closing = f"(?!{_WORD})" if re.match(_WORD, pieces[-1][-1:]) else ""
        patterns = [re.escape(piece) for piece in pieces]
        patterns[0] = opening + patterns[0]
        patterns[-1] += closing
        self._pieces = [re.compile(pattern) for pattern in patterns if pattern]
        # A text without this word has no match, which is much quicker to find out.
        self.needle = max((word for piece in pieces for word in piece.split()), key=len)

    def count(self, line: str) -> int:
        """How often it is in a line. Each piece is taken at its first place, and never tried again."""
        line, found, position = " ".join(line.split()), 0, 0
        while True:
            for piece in self._pieces:
                if not (match := piece.search(line, position)):
                    return found
                position = match.end()
            found += 1


@lru_cache(maxsize=1024)
def text_pattern(text: str) -> TextPattern:
    return TextPattern(text)


def is_command(text: str, words: list[str]) -> bool:
    """Whether a command is the forbidden one: its program, its first operands, and its options in any place."""
    wanted = _command_words(text)
    program, *rest = ("*", *wanted) if wanted[0].startswith("-") else wanted
    if not _is_program(program, words[0]):
        return False
    arguments = words[1:]
    options = arguments[: arguments.index("--") + 1] if "--" in arguments else arguments
    options = [word for before, word in pairwise(["", *options]) if before not in _WITH_TEXT]
    return all(
        any(_is_word(option, each) or _is_word(option, each.partition("=")[0]) for each in options)
        for option in rest
        if option.startswith("-")
    ) and _starts_with([word for word in rest if not word.startswith("-")], arguments)


@lru_cache(maxsize=1024)
def _command_words(text: str) -> tuple[str, ...]:
    """Empty, unless the text is one plain command."""
    text = text.replace("\\*", _STAR)
    try:
        words = shlex.split(text)
    except ValueError:
        return ()
    found = shell.runs(text)
    return tuple(words) if found and found[0].words == words and words[0] else ()


def _pieces(text: str) -> list[str]:
    return [piece.replace(_STAR, "*") for piece in text.replace("\\*", _STAR).split("*")]


def _is_word(pattern: str, word: str) -> bool:
    first, *rest = _pieces(pattern)
    if not rest or not word.startswith(first):
        return word == first
    position = len(first)
    for piece in rest[:-1]:
        if (position := word.find(piece, position)) < 0:
            return False
        position += len(piece)
    return word.endswith(rest[-1], position)


def _is_program(pattern: str, word: str) -> bool:
    if pattern == "*":
        return word not in _MENTIONING
    if "/" not in pattern:
        return _is_word(shell.program_name(pattern), shell.program_name(word))
    path = posixpath.normpath(pattern).lstrip("/")
    return "/" in word and _is_word(f"*/{path}", f"/{posixpath.normpath(word)}")


def _starts_with(operands: list[str], arguments: list[str]) -> bool:
    """Whether the arguments open with these operands, options aside. A lone `*` is any number of them."""
    with_value, previous, reached = _WITH_VALUE.split(), "", {0}
    operands = [word for at, word in enumerate(operands) if word != "*" or operands[at - 1 : at] != ["*"]]
    for word in (*arguments, None):
        reached |= {at + 1 for at in reached if operands[at : at + 1] == ["*"]}
        if len(operands) in reached or word is None:
            break
        may_skip = word.startswith("-") or previous in with_value
        matched = {at + 1 for at in reached if _is_word(operands[at], word)}
        reached, previous = matched | {at for at in reached if may_skip or operands[at] == "*"}, word
    return len(operands) in reached
