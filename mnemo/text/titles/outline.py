"""Hides the code, quotes and brackets of a line from cutting, balances its brackets, and counts its words."""

import re
from collections.abc import Callable

CLAIM_WORDS = 4  # Fewer words than this usually name a topic and say nothing about it.
HIDDEN = "\0"
_CLOSERS = {"(": ")", "[": "]", "{": "}", "（": "）", "「": "」"}
_PAIRED = ("`", *_CLOSERS, *_CLOSERS.values())
# Each is compiled only for a line that holds one of its signs.
_CODE = r"(?<!`)(`++).+?(?<!`)\1(?!`)"
# Quotes, type arguments, and half-open ranges such as `[0, n)`.
_QUOTED = (
    r"""(?<![^\s(=:\[])(?:"(?!\s)[^"]*+"|'(?!\s)[^']{1,60}+'(?!\w))|“[^“”]*+”|«[^«»]*+»"""
    r"""|(?<=\w)<[^<>]*+>|[\[(][\w.-]+, ?[\w.-]+[\])]"""
)


def without_code(line: str) -> str:
    """The line at the same length, with what is between backticks hidden."""
    return re.sub(_CODE, _hide, line) if "`" in line else line


def outline(line: str) -> str:
    """The line at the same length, with the inside of code, quotes and brackets hidden, so that no cut falls there."""
    shown = _without_quotes(without_code(line), _hide)
    if not any(opener in shown for opener in _CLOSERS):
        return shown
    chars = list(shown)
    opened: list[int] = []
    for at, char in enumerate(chars):
        if char in _CLOSERS:
            opened.append(at)
        elif opened and char == _CLOSERS[chars[opened[-1]]]:
            start = opened.pop()
            chars[start + 1 : at] = HIDDEN * (at - start - 1)
    return "".join(chars)


def is_balanced(line: str) -> bool:
    return closed(line) == line


def closed(line: str) -> str:
    """Drop a line's unmatched closing brackets, and close the open ones."""
    if not any(sign in line for sign in _PAIRED):
        return line
    kept: list[str] = []
    closers: list[str] = []
    shown = _without_quotes(re.sub(_CODE, _hide_whole, line) if "`" in line else line, _hide_whole)
    for char, seen in zip(line, shown, strict=True):
        in_code = closers[-1:] == ["`"]
        if closers[-1:] == [seen]:
            closers.pop()
        elif not in_code and (seen == "`" or seen in _CLOSERS):
            closers.append(_CLOSERS.get(seen, seen))
        elif not in_code and seen in _CLOSERS.values():
            continue
        kept.append(char)
    return "".join([*kept, *reversed(closers)])


def size(text: str) -> int:
    """The length in words, counting two ideographs as one."""
    if text.isascii():
        return sum(any(map(str.isalnum, word)) for word in text.split())
    ideographs = sum(map(is_ideograph, text))
    return ideographs // 2 + sum(any(map(str.isalnum, word)) and not is_ideograph(word[0]) for word in text.split())


def is_ideograph(char: str) -> bool:
    return "\u3040" <= char <= "\u9fff"


def _without_quotes(line: str, hide: Callable[[re.Match[str]], str]) -> str:
    has_sign = any(sign in line for sign in ('"', " '", "('", "“", "«", "<", "[", "]")) or line.startswith("'")
    return re.sub(_QUOTED, hide, line) if has_sign else line


def _hide_whole(span: re.Match[str]) -> str:
    return HIDDEN * len(span[0])


def _hide(span: re.Match[str]) -> str:
    return span[0][0] + HIDDEN * (len(span[0]) - 2) + span[0][-1]
