"""YAML properties to JSON-safe values, within limits, and without importing PyYAML for the common flat kind.

Values are PyYAML's, except where YAML 1.1 would garble what Obsidian shows as text: `12:30`, `007`, `1_000` and
`0x1F` stay strings, as do `yes`, `no`, `on` and `off` in a list or as a key. Dates are ISO strings.
"""

import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

MAX_BYTES = 64 * 1024
MAX_DEPTH = 20

# Characters with which a plain scalar cannot, or cannot always, begin.
INDICATORS = "-?:,[]{}#&*!|>'\"%@`"


def _in_each_case(meanings: dict[str, bool | None]) -> dict[str, bool | None]:
    return {form: value for word, value in meanings.items() for form in (word, word.title(), word.upper())}


_WORDS = _in_each_case({"": None, "~": None, "null": None, "true": True, "false": False})
_SWITCH_WORDS = _in_each_case({"yes": True, "no": False, "on": True, "off": False})
_NUMBER = re.compile(r"[-+]?(?:0|[1-9][0-9]{0,99})(\.[0-9]*(?:[eE][-+][0-9]+)?)?|(\.[0-9]+)")
_TOO_DEEP = f"values are nested past the limit of {MAX_DEPTH} levels"
_STANDARD_TAG = "tag:yaml.org,2002:"


class Problem(NamedTuple):
    """Why frontmatter does not parse. `line` is 1-based and counts the note's lines."""

    line: int
    message: str


class _NotFlatError(Exception):
    """The text needs a real YAML parser."""


class _RejectedError(Exception):
    """The text is YAML, but not properties that may be read; the arguments are the event and the reason."""


def read_properties(raw: str) -> tuple[dict[str, Any], Problem | None]:
    """The mapping in the text between a note's `---` lines; if it has a problem, what can be read line by line."""
    if len(raw) > MAX_BYTES // 4 and len(raw[: MAX_BYTES + 1].encode(errors="replace")) > MAX_BYTES:
        head = raw[:MAX_BYTES].rpartition("\n")[0]
        return _read_leniently(head), Problem(1, f"the frontmatter is over the limit of {MAX_BYTES // 1024} KB")
    properties = read_flat(raw)
    if properties is not None:
        return properties, None
    outcome = read_with_pyyaml(raw)
    return (_read_leniently(raw), outcome) if isinstance(outcome, Problem) else (outcome, None)


def _plain_value(text: str, *, in_list: bool) -> Any:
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


def read_flat(raw: str) -> dict[str, Any] | None:
    """Properties made only of one-line scalars, and lists or mappings of them; None for anything else."""
    properties: dict[str, Any] = {}
    open_key = None
    item_indent = -1
    try:
        for line in raw.split("\n"):
            if not line.isprintable():
                return None
            content = line.strip(" ")
            if not content or content[0] == "#":
                continue
            is_item = content[:2] in ("- ", "-")
            if not is_item and line[0] != " ":
                key, value = _flat_pair(content)
                properties[key] = _flat_value(value)
                open_key, item_indent = None if value else key, -1
                continue
            indent = line.index(content[0])
            if open_key is None or item_indent not in (-1, indent):
                return None
            if item_indent == -1:
                properties[open_key], item_indent = [] if is_item else {}, indent
            if is_item != isinstance(properties[open_key], list):
                return None
            if is_item:
                properties[open_key].append(_flat_scalar(content[2:].lstrip(" "), in_list=True))
            else:
                key, value = _flat_pair(content)
                properties[open_key][key] = _flat_value(value)
    except _NotFlatError:
        return None
    return properties


def _flat_pair(content: str) -> tuple[str, str]:
    key, colon, value = (content + " ").partition(": ")
    if not colon or not (content[0].isalnum() or content[0] == "_") or "#" in key or len(key) > 200:
        raise _NotFlatError
    return key.rstrip(" "), value.strip(" ")


def _flat_value(text: str) -> Any:
    if not (text.startswith("[") and text.endswith("]")):
        return _flat_scalar(text, in_list=False)
    if not text[1:-1].strip(" "):
        return []
    items = [item.strip(" ") for item in text[1:-1].split(",")]
    if any(not item or (item[0] not in "\"'" and any(mark in item for mark in "[]{}:?")) for item in items):
        raise _NotFlatError
    return [_flat_scalar(item, in_list=True) for item in items]


def _flat_scalar(text: str, *, in_list: bool) -> Any:
    if not text:
        return None
    first = text[0]
    if first not in INDICATORS or (first == "-" and text[1:2].isdigit()):
        if ": " not in text and " #" not in text and text[-1] != ":":
            return _plain_value(text, in_list=in_list)
    elif first in "\"'" and text.find(first, 1) == len(text) - 1 and "\\" not in text:
        return text[1:-1]
    raise _NotFlatError


def read_with_pyyaml(raw: str) -> dict[str, Any] | Problem:
    """Any YAML mapping. It is built from the parser's events: PyYAML's own builder recurses in C without a limit."""
    import yaml

    events = yaml.parse(raw, Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    try:
        return _Builder(events).document()
    except _RejectedError as error:
        event, reason = error.args
        return _problem_at(raw, event.start_mark.line, reason)
    except yaml.MarkedYAMLError as error:
        # An unclosed quote or bracket, or a missing colon, is noticed only on a later line.
        began_earlier = error.context_mark and not (error.context or "").startswith("while parsing a block")
        mark = error.context_mark if began_earlier else error.problem_mark
        message = " ".join(filter(None, (error.problem, error.context)))
        # The scanner looks ahead, so it can reach a depth limit of its own before any event is seen.
        return _problem_at(raw, mark.line if mark else 0, _TOO_DEEP if "nesting depth" in message else message)
    except (yaml.YAMLError, ValueError):
        control = re.search(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]", raw)
        return _problem_at(raw, raw.count("\n", 0, control.start()) if control else 0, "found a control character")


def _problem_at(raw: str, yaml_line: int, message: str) -> Problem:
    return Problem(min(yaml_line, raw.count("\n", 0, len(raw) - 1)) + 2, message)


class _Builder:
    """Builds values from parser events, counting their size and depth as if every alias were written out."""

    def __init__(self, events: Iterator[Any]) -> None:
        self._events = events
        self._anchors: dict[str, tuple[Any, int, int]] = {}
        self._size = 0

    def document(self) -> dict[str, Any]:
        next(self._events)
        if _kind(next(self._events)) == "StreamEnd":
            return {}
        first = next(self._events)
        value, _ = self._node(first, depth=0)
        next(self._events)
        if _kind(after := next(self._events)) != "StreamEnd":
            raise _RejectedError(after, "found a second YAML document")
        if value is not None and not isinstance(value, dict):
            raise _RejectedError(first, "expected `key: value` properties")
        return value or {}

    def _node(self, event: Any, depth: int, *, in_list: bool = False) -> tuple[Any, int]:
        """A value and how many levels of lists and mappings it holds."""
        kind, size_before = _kind(event), self._size
        if kind == "Alias":
            if event.anchor not in self._anchors:
                raise _RejectedError(event, "found an alias with no anchor; quote a value that starts with *")
            value, size, height = self._anchors[event.anchor]
            self._size += size
            if self._size > MAX_BYTES:
                raise _RejectedError(event, f"aliases expand past the limit of {MAX_BYTES // 1024} KB")
            _check_depth(event, depth + height)
            return value, height
        if event.tag not in (None, "!") and not event.tag.startswith(_STANDARD_TAG):
            raise _RejectedError(event, "found an unknown YAML tag; quote a value that starts with !")
        self._size += 1
        if kind == "Scalar":
            self._size += len(event.value)
            is_text = event.style or event.tag == _STANDARD_TAG + "str"
            value, height = event.value if is_text else _plain_value(event.value, in_list=in_list), 0
        else:
            _check_depth(event, depth + 1)
            value, height = self._list(depth + 1) if kind == "SequenceStart" else self._mapping(depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = (value, self._size - size_before, height)
        return value, height

    def _list(self, depth: int) -> tuple[list[Any], int]:
        items, tallest = [], 0
        while _kind(event := next(self._events)) != "SequenceEnd":
            item, height = self._node(event, depth, in_list=True)
            items.append(item)
            tallest = max(tallest, height)
        return items, tallest + 1

    def _mapping(self, depth: int) -> tuple[dict[str, Any], int]:
        mapping: dict[str, Any] = {}
        tallest = 0
        while _kind(event := next(self._events)) != "MappingEnd":
            key, key_height = self._node(event, depth)
            if key_height:
                raise _RejectedError(event, "found a list or mapping as a key; quote a value such as {{date}}")
            key = event.value if _kind(event) == "Scalar" else str(key)
            value, height = self._node(next(self._events), depth)
            tallest = max(tallest, height)
            sources = value if isinstance(value, list) else [value]
            if key == "<<" and not getattr(event, "style", None) and all(isinstance(each, dict) for each in sources):
                for source in sources:
                    mapping.update({name: item for name, item in source.items() if name not in mapping})
            else:
                mapping[key] = value
        return mapping, tallest + 1


def _kind(event: object) -> str:
    return type(event).__name__.removesuffix("Event")


def _check_depth(event: object, depth: int) -> None:
    if depth > MAX_DEPTH:
        raise _RejectedError(event, _TOO_DEEP)


def _read_leniently(raw: str) -> dict[str, Any]:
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
    return _plain_value(text if text.startswith("#") else text.partition(" #")[0].rstrip(), in_list=in_list)
