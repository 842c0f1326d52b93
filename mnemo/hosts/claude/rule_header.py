"""A rule file's frontmatter as Claude Code reads it, and the ways in which that goes wrong without a word."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from mnemo.hosts.claude import globs
from mnemo.markdown.frontmatter import read_properties
from mnemo.markdown.yaml_values import Problem

OTHER_KEYS = ("paths", "path", "globs", "glob", "applyto", "files", "include")
_EVERYWHERE = "so the rule loads everywhere"


class Fault(NamedTuple):
    """`code` is one of `unscoped`, `glob`, `import`, `guard` and `not_loaded`. The remedy follows the last `; `."""

    code: str
    line: int
    message: str
    glob: str | None = None


class Header(NamedTuple):
    paths: tuple[str, ...]  # as the host takes them; none if the rule is always on
    properties: dict[str, Any]
    end: int  # the offset of the body
    faults: tuple[Fault, ...]


def entries_for(paths: Sequence[str]) -> list[str]:
    """What `paths:` lists. `/name` has no spelling that all hosts read, so its twin `./name` follows for the others.

    Claude Code matches nothing by the twin, and `read_header` leaves it out.
    """
    twins = {glob: [f".{glob}"] for glob in paths if glob.rfind("/") == 0 and glob.strip("/*")}
    return list(dict.fromkeys(entry for glob in paths for entry in (glob, *twins.get(glob, ()))))


def render_header(paths: Sequence[str]) -> str:
    """Always a block list in double quotes, since an unquoted `*` or `{` is not YAML."""
    rows = "".join(f"  - {json.dumps(glob, ensure_ascii=False)}\n" for glob in entries_for(paths))
    return f"---\npaths:\n{rows}---\n" if paths else ""


def read_header(text: str) -> Header:
    opening = re.match(r"---[ \t]*\n", text)
    # The host ends the frontmatter at the next three hyphens, even in the middle of a line.
    closing = text.find("---", opening.end()) if opening else -1
    if not opening or closing < 0:
        return Header((), {}, 0, _misplaced(text, is_open=bool(opening)))
    raw = text[opening.end() : closing]
    rest_of_line = re.compile(r"[ \t]*\n?").match(text, closing + 3)
    end = rest_of_line.end() if rest_of_line else closing + 3
    properties, problem = _parse(raw)
    entries = [glob for value in _strings(properties.get("paths")) for glob in globs.split(value)]
    paths = tuple(glob for glob in entries if not (glob.startswith("./") and glob[1:] in entries))
    if globs.is_scoped(paths):
        return Header(paths, properties, end, _glob_faults(paths, raw))

    cut_short = raw[-1:] not in ("", "\n") and re.search(r"(?m)^paths:", text[: text.find("\n---", closing)])
    other = next((key for key in properties if key.lower() in OTHER_KEYS and properties[key]), "paths")
    if cut_short:
        line, message = raw.count("\n") + 2, f"--- inside a value ends the frontmatter, {_EVERYWHERE}; remove it"
    elif problem and re.search(r"(?im)^[ \t]*(?:paths|globs)\b", raw):
        line, message = problem.line, f"the frontmatter is not YAML ({problem.message}), {_EVERYWHERE}; quote each glob"
    elif other != "paths" and "paths" not in properties:
        line, message = _line_of(other, raw), f"`{other}:` is ignored, {_EVERYWHERE}; call it `paths:`"
    elif "paths" in properties:
        cause = "a bare ** is no scope" if paths else "`paths:` has no glob"
        line, message = _line_of("paths", raw), f"{cause}, {_EVERYWHERE}; list its globs, or remove the key"
    else:
        return Header((), properties, end, ())
    return Header((), properties, end, (Fault("unscoped", line, message),))


def _parse(raw: str) -> tuple[dict[str, Any], Problem | None]:
    """After a failure the host tries once more, with odd values of `key: value` lines quoted and tabs as spaces."""
    raw = re.sub(r"(?m)^([ \t]*-) +!\S*$", r"\1", raw)  # to YAML, an empty value with a tag
    properties, problem = read_properties(raw)
    if not problem:
        return properties, None
    lenient = re.sub(r"(?m)^([A-Za-z_-]+):[ \t]+(\S.*)$", _quoted, raw)
    properties, still = read_properties(re.sub(r"(?m)^\t+", lambda tabs: "  " * len(tabs[0]), lenient))
    return ({}, still) if still else (properties, None)


def _quoted(line: re.Match[str]) -> str:
    key, value = line[1], line[2].rstrip()
    is_quoted = value[0] == value[-1] and value[0] in "\"'"
    is_list = value[0] == "[" and not read_properties(line[0])[1]
    if is_quoted or is_list or not re.search(r"[{}\[\]*&#!|>%@`]|: ", value):
        return line[0]
    return f"{key}: {json.dumps(value, ensure_ascii=False)}"


def _strings(value: object) -> list[str]:
    if isinstance(value, list):
        return [text for item in value for text in _strings(item)]
    return [value] if isinstance(value, str) else []


def _misplaced(text: str, *, is_open: bool) -> tuple[Fault, ...]:
    head = text[:2000]
    key = re.search(r"(?m)^(?:paths|globs):", head)
    if not key or re.search(r"(?m)^ *(?:```|~~~)", head[: key.start()]):
        return ()
    if is_open:
        return (Fault("unscoped", 1, f"the frontmatter is never closed, {_EVERYWHERE}; end it with a --- line"),)
    line = head.count("\n", 0, key.start()) + 1
    return (Fault("unscoped", line, f"the file does not start with its frontmatter, {_EVERYWHERE}; put --- on line 1"),)


def _glob_faults(paths: tuple[str, ...], raw: str) -> tuple[Fault, ...]:
    faults = [
        Fault("glob", _line_of(glob, raw), f"`{glob}` {reason}", glob)
        for glob in paths
        if (reason := globs.fault(glob) or globs.idle_exception(glob, paths))
    ]
    faults += (
        Fault("glob", _line_of(tag[1], raw), f"`{tag[1]}` is dropped, since YAML reads ! as a tag; quote it", tag[1])
        for tag in re.finditer(r"(?m)^[ \t]*- +(!\S*)$", raw)
    )
    return tuple(faults)


def _line_of(words: str, raw: str) -> int:
    places = (raw.find(spelling) for spelling in (words, words.replace("\\", "\\\\"), "paths"))
    return raw.count("\n", 0, next((place for place in places if place >= 0), 0)) + 2
