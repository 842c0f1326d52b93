"""A note's properties: reading them, writing new ones, and changing some without touching the rest."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from mnemo.errors import MnemoError
from mnemo.markdown.yaml_values import MAX_BYTES, read_leniently
from mnemo.markdown.yaml_values import Problem as Problem
from mnemo.markdown.yaml_write import as_read_back, write_property, write_value

_OPENING_FENCE = re.compile(r"---[ \t]*\n")
_CLOSING_FENCE = re.compile(r"\n---[ \t]*(?:\n|\Z)")
_KEY = r"""("[^"\n]*"|'[^'\n]*'|[^\s#"'\[{][^\n]*?)(?<![ \t])[ \t]*:(?=[ \t]|$)"""
_COMMENT_GUESSES = 8


class Parts(NamedTuple):
    """A note taken apart. `raw` is the text between the `---` lines."""

    properties: dict[str, Any]
    body: str
    raw: str
    problem: Problem | None


def _bounds(text: str) -> tuple[int, int, int]:
    """Where the YAML starts and ends, and where the body starts; all 0 if there is no frontmatter."""
    opening = _OPENING_FENCE.match(text)
    closing = opening and _CLOSING_FENCE.search(text, opening.end() - 1)
    return (opening.end(), closing.start() + 1, closing.end()) if opening and closing else (0, 0, 0)


def body_start(text: str) -> int:
    """The offset of the first character after the frontmatter."""
    return _bounds(text)[2]


def split(text: str) -> Parts:
    """A note's JSON-safe properties and its body. Never raises: a fault is given as `problem`."""
    start, end, body = _bounds(text)
    if not body:
        unclosed = text.startswith("---") and re.match(r"---[ \t]*\n[\w-]+:\s", text)
        return Parts({}, text, "", Problem(1, "the frontmatter has no closing --- line") if unclosed else None)
    raw = text[start:end]
    properties, problem = read_properties(raw)
    return Parts(properties, text[body:], raw, problem)


def read_properties(raw: str) -> tuple[dict[str, Any], Problem | None]:
    """The mapping in the text between a note's `---` lines; if it has a problem, what can be read line by line."""
    if len(raw) > MAX_BYTES // 4 and len(raw[: MAX_BYTES + 1].encode(errors="replace")) > MAX_BYTES:
        head = raw[:MAX_BYTES].rpartition("\n")[0]
        return read_leniently(head), Problem(1, f"the frontmatter is over the limit of {MAX_BYTES // 1024} KB")
    from mnemo.markdown.yaml_read import read_with_pyyaml

    outcome = read_with_pyyaml(raw)
    return (read_leniently(raw), outcome) if isinstance(outcome, Problem) else (outcome, None)


def get(properties: Mapping[str, Any], key: str) -> Any:
    """A property in whatever letter case it is written, or None."""
    if key in properties:
        return properties[key]
    return next((value for name, value in properties.items() if name.lower() == key.lower()), None)


def as_list(value: object) -> list[str]:
    """A list property, or a lone value, as strings, without empty items."""
    if value is None or isinstance(value, Mapping):
        return []
    if not isinstance(value, list | tuple):
        text = write_value(value) if isinstance(value, bool) else str(value).strip()
        return [text] if text else []
    # YAML reads an unquoted [[Link]] as a list in a list.
    if len(value) == 1 and isinstance(value[0], list) and value[0] and all(isinstance(x, str) for x in value[0]):
        return [f"[[{', '.join(value[0])}]]"]
    return [text for item in value for text in as_list(item)]


def render(properties: Mapping[str, object]) -> str:
    """A frontmatter block, ending with a line end. Properties whose value is None are left out."""
    lines = (write_property(write_value(key), value) for key, value in properties.items() if value is not None)
    return f"---\n{''.join(lines)}---\n"


def take_properties(text: str) -> tuple[dict[str, Any], str]:
    """The YAML mapping that opens a text being saved, and the rest; `({}, text)` if it opens with anything else."""
    parts = split(text.lstrip("\n"))
    if parts.problem or not parts.properties:
        return {}, text
    return parts.properties, parts.body.lstrip("\n")


def set_properties(text: str, changes: Mapping[str, object]) -> str:
    """The note with these properties changed, added or, for None, removed. Every other byte stays."""
    before = split(text)
    start, end, body = _bounds(text)
    if not body and all(value is None for value in changes.values()):
        return text
    if not body and before.problem:
        raise _cannot_set(changes, before.problem)

    raw, expected = before.raw, dict(before.properties)
    for key, value in changes.items():
        names = [name for name in expected if name.lower() == key.lower()]
        wanted = as_read_back(value)
        if value is not None and not before.problem and {repr(expected[name]) for name in names} == {repr(wanted)}:
            continue
        raw = _with_property(raw, key, value)
        for name in names or [key]:
            expected[name] = wanted
            if value is None:
                del expected[name]

    changed = text[:start] + raw + text[end:] if body else f"---\n{raw}---\n{text}"
    after = split(changed)
    if after.problem or after.properties != expected or after.body != before.body:
        raise _cannot_set(changes, after.problem and before.problem)
    return changed


def _cannot_set(changes: Mapping[str, object], problem: Problem | None) -> MnemoError:
    what = f"Cannot set {', '.join(changes)}"
    if problem:
        return MnemoError(f"{what}: the frontmatter does not parse (line {problem.line}: {problem.message}). Mend it.")
    return MnemoError(f"{what}: the frontmatter would not read back rightly. Edit the note by hand.")


def _with_property(raw: str, key: str, value: object) -> str:
    lines = [line + "\n" for line in raw.split("\n")[:-1]]
    first = next((line for line in lines if not _is_filler(line)), "")
    margin = first[: len(first) - len(first.lstrip(" "))]
    key_pattern = re.compile(margin + _KEY)

    result, found, index = [], False, 0
    while index < len(lines):
        match = key_pattern.match(lines[index])
        if not match or match[1].strip("\"'").lower() != key.lower():
            result.append(lines[index])
            index += 1
            continue
        found, stop = True, _entry_end(lines, index, margin)
        if value is not None:
            result.append(_rewritten(lines[index:stop], match, margin, value))
        index = stop
    if not found and value is not None:
        result.append(_indented(write_property(write_value(key), value), margin))
    return "".join(result)


def _is_filler(line: str) -> bool:
    return line.lstrip()[:1] in ("", "#")


def _entry_end(lines: list[str], first: int, margin: str) -> int:
    """The index after a property's last line. Comments and blank lines that follow it are not its own."""
    in_block_text = re.search(r":[ \t]+[|>][-+0-9]{0,2}(?:\s|$)", lines[first])
    end = first + 1
    for index in range(first + 1, len(lines)):
        line = lines[index][len(margin) :]
        if _is_filler(line) and not (in_block_text and line.startswith(" ") and line.strip()):
            continue
        if not line.startswith((" ", "\t", "- ", "-\n", "]", "}")):
            break
        end = index + 1
    return end


def _rewritten(entry: list[str], key: re.Match[str], margin: str, value: object) -> str:
    """A property with a new value, keeping its key's spelling, its comments and its style of list."""
    head, rest = entry[0], entry[1:]
    comment = _trailing_comment(head, key.end())
    items = [line for line in rest if not _is_filler(line)]
    is_block_list = items and all(line.lstrip(" ").startswith(("- ", "-\n")) for line in items)
    if is_block_list and isinstance(value, list | tuple) and value:
        return f"{key[0]}{comment}\n{_block_list(rest, items[0].partition('-')[0], value)}"
    first, _, others = _indented(write_property(key[1], value), margin).partition("\n")
    comments = [line for line in rest if _is_filler(line) and line.strip()] if is_block_list else []
    return f"{first}{comment}\n{others}{''.join(comments)}"


def _block_list(old_lines: list[str], indent: str, items: list[object] | tuple[object, ...]) -> str:
    """Block list lines for `items`. An item that stays keeps its line, and each comment stays above its item."""
    old_items: dict[str, tuple[str, str]] = {}
    comments = ""
    for line in old_lines:
        if _is_filler(line):
            comments += line
        elif (read := repr(read_properties(f"key:\n{line}")[0].get("key"))) not in old_items:
            old_items[read], comments = (comments, line), ""
    lines = [
        "".join(old_items.pop(repr([as_read_back(item)]), ("", f"{indent}- {write_value(item)}\n"))) for item in items
    ]
    return "".join([*lines, *(above for above, _ in old_items.values()), comments])


def _trailing_comment(line: str, value_start: int) -> str:
    """The comment that ends a property's first line, with the space before it. A `#` in quotes starts none."""
    value = line[value_start:].rstrip("\n")
    for guess, mark in enumerate(re.finditer(r"(?<![ \t])[ \t]+#", value)):
        if guess == _COMMENT_GUESSES:
            break
        if read_properties(f"key:{value[: mark.start()]}\n")[1] is None:
            return value[mark.start() :]
    return ""


def _indented(lines: str, margin: str) -> str:
    return "".join(f"{margin}{line}\n" for line in lines.split("\n")[:-1])
