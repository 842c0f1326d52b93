"""What unquoted YAML values mean, the limits on properties, and reading what is left of a broken header.

Values are PyYAML's, except where YAML 1.1 would garble what Obsidian shows as text: `12:30`, `007`, `1_000` and
`0x1F` stay strings, as do `yes`, `no`, `on` and `off` in a list or as a key. Dates are ISO strings.
"""

import math
import re
from typing import Any, NamedTuple

MAX_BYTES = 64 * 1024
MAX_DEPTH = 20


def _in_each_case(meanings: dict[str, bool | None]) -> dict[str, bool | None]:
    return {form: value for word, value in meanings.items() for form in (word, word.title(), word.upper())}


_WORDS = _in_each_case({"": None, "~": None, "null": None, "true": True, "false": False})
_SWITCH_WORDS = _in_each_case({"yes": True, "no": False, "on": True, "off": False})
_NUMBER = re.compile(r"[-+]?(?:0|[1-9][0-9]{0,99})(\.[0-9]*(?:[eE][-+][0-9]+)?)?|(\.[0-9]+)")


class Problem(NamedTuple):
    """Why frontmatter does not parse. `line` is 1-based and counts the note's lines."""

    line: int
    message: str


def plain_value(text: str, *, in_list: bool) -> Any:
    """The JSON-safe value of an unquoted scalar."""
    if text in _WORDS:
        return _WORDS[text]
    if text[0] not in "0123456789-+.":
        return text if in_list else _SWITCH_WORDS.get(text, text)
    if number := _NUMBER.fullmatch(text):
        if number.lastindex is None:
            return int(text)
        return float(text) if math.isfinite(float(text)) else text
    if text[10:11] == " " and re.fullmatch(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[-+]\d\d:\d\d)?", text):
        return text.replace(" ", "T")
    return text


def read_leniently(raw: str) -> dict[str, Any]:
    """The simple keys and lists of frontmatter that does not parse, taking each doubtful value as text."""
    properties: dict[str, Any] = {}
    open_key = None
    for line in raw.split("\n"):
        content = line.strip()
        if not content or content[0] == "#":
            continue
        if content[:2] in ("- ", "-"):
            if open_key is not None:
                if properties[open_key] is None:
                    properties[open_key] = []
                properties[open_key].append(_lenient_scalar(content[2:].strip(), in_list=True))
            continue
        open_key = None
        key, colon, value = (content.replace("\t", " ") + " ").partition(": ")
        if not colon or not (line[0].isalnum() or line[0] in "_\"'"):
            continue
        key, value = key.strip("\"' "), value.strip()
        if value.startswith("[") and not value.startswith("[["):
            items = re.findall(r"""(?:"[^"]*"|[^,])+""", value[1:].removesuffix("]"))
            properties[key] = [_lenient_scalar(item.strip(), in_list=True) for item in items if item.strip()]
        else:
            properties[key] = _lenient_scalar(value, in_list=False)
        open_key = None if value else key
    return properties


def _lenient_scalar(text: str, *, in_list: bool) -> Any:
    if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'":
        return text[1:-1]
    return plain_value(text if text.startswith("#") else text.partition(" #")[0].rstrip(), in_list=in_list)
