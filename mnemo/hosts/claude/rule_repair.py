"""Mending a rule's frontmatter, where what its author meant is beyond doubt."""

import json
import re
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from itertools import takewhile
from pathlib import Path

from mnemo.errors import MnemoError
from mnemo.hosts.claude import globs
from mnemo.hosts.claude.rule_header import OTHER_KEYS, entries_for, read_header
from mnemo.markdown import frontmatter

_BLOCK = r"(?ms)^---[ \t]*\n(.*?)^---[ \t]*(?:\n|\Z)"
_ENTRY = r"""([ \t]*- +)(?:"(?:[^"\\]|\\.)*"|'[^']*'|\S+)(.*)"""
_DROPPED = "\0"
_SEARCHED_CHARS = 8000


def with_scope_restored(text: str) -> str:
    """The rule with frontmatter that scopes it, or as it was."""
    if not any(fault.code == "unscoped" for fault in read_header(text).faults):
        return text
    block = re.search(_BLOCK, text[:_SEARCHED_CHARS])
    if not block or re.search(r"(?im)^alwaysApply: *true", block[1]):  # in Cursor's rules, the globs are then idle
        return text
    raw = _with_quoted_globs(_with_paths_key(block[1]))
    raw = re.sub(r"(?m)^description:.*", lambda line: re.sub("-{3,}", "—", line[0]), raw)
    before = text[: block.start()].lstrip()
    mended = f"---\n{raw}---\n{before}{text[block.end() :]}"
    return mended if read_header(mended).paths and not frontmatter.split(mended).problem else text


def with_globs_mended(text: str, base: Path | None, respell: Callable[[list[str]], Sequence[str]]) -> str:
    """The rule with globs that match what they seem to, or as it was. `base` is where they start, if that is known.

    `respell` gives the mended globs their final form.
    """
    faults = len(read_header(text).faults)
    quoted = text
    if block := re.match(_BLOCK, text[:_SEARCHED_CHARS]):
        quoted = f"{text[: block.start(1)]}{_with_quoted_globs(block[1])}{text[block.end(1) :]}"

    def mend(paths: list[str]) -> list[str]:
        paths = [each for glob in paths for each in (_mended_glob(glob, base) if globs.fault(glob) else [glob])]
        is_idle = any(globs.idle_exception(glob, paths) for glob in paths)
        return list(respell(globs.with_working_exceptions(paths, base) if base and is_idle else paths))

    mended = with_paths(quoted, mend)
    header = read_header(mended)
    return mended if header.paths and len(header.faults) < faults else text


def with_paths(text: str, revise: Callable[[list[str]], Sequence[str]]) -> str:
    """The rule with its globs revised, or as it was if its frontmatter cannot be edited."""
    header = read_header(text)
    listed, wanted = header.properties.get("paths"), entries_for(revise(list(header.paths)))
    if not header.paths or wanted == (globs.split(listed) if isinstance(listed, str) else listed):
        return text
    edited = _with_lines_replaced(text[: header.end], listed, wanted) + text[header.end :]
    if read_header(edited).properties == {**header.properties, "paths": wanted}:
        return edited
    try:
        return frontmatter.set_properties(text, {"paths": wanted})
    except MnemoError:
        return text


def _with_lines_replaced(header: str, listed: object, wanted: list[str]) -> str:
    """In a block list, change only the entries that differ, so that comments stay where they are."""
    lines, start = header.split("\n"), header.count("\n", 0, header.find("\npaths:") + 1) + 1
    block = takewhile(lambda line: not line[:1].isalpha(), lines[start:])
    rows = [(at, row) for at, line in enumerate(block, start) if (row := re.fullmatch(_ENTRY, line))]
    if not isinstance(listed, list) or len(rows) != len(listed):
        return header
    for kind, first, last, new_first, new_last in SequenceMatcher(None, list(map(str, listed)), wanted).get_opcodes():
        new = [json.dumps(glob, ensure_ascii=False) for glob in wanted[new_first:new_last]]
        for at, row in rows[first:last] if kind != "equal" else ():
            lines[at] = f"{row[1]}{new.pop(0)}{row[2]}" if new else _DROPPED
        at, row = rows[max(last - 1, 0)]
        lines[at] += "".join(f"\n{row[1]}{glob}" for glob in new if kind != "equal")
    return "\n".join(line for line in lines if line != _DROPPED)


def _mended_glob(glob: str, base: Path | None) -> list[str]:
    if base is None:
        return [re.sub(r"^(!?)\./", r"\1/", glob)]
    return globs.repair(glob, base, base) or [glob]


def _with_paths_key(raw: str) -> str:
    if re.search(r"(?m)^paths:", raw):
        return raw
    return re.sub(rf"(?im)^(?:{'|'.join(OTHER_KEYS)}):", "paths:", raw, count=1)


def _with_quoted_globs(raw: str) -> str:
    lines, in_paths = raw.split("\n"), False
    for at, line in enumerate(lines):
        if line[:1].isalpha():
            in_paths = line.startswith("paths:")
        if in_paths and (entry := re.match(r"([ \t]*- +|paths: +)(\S.*)", line)):
            value, gap, comment = entry[2].partition(" #")
            if entry[1].startswith("paths") and value.startswith("[") and value.rstrip().endswith("]"):
                value = f"[{', '.join(map(_quoted, globs.split(value.rstrip()[1:-1])))}]"
            else:
                value = _quoted(value)
            lines[at] = entry[1] + value + gap + comment
    return "\n".join(lines)


def _quoted(value: str) -> str:
    glob = value.rstrip()
    is_closed = len(glob) > 1 and glob[0] == glob[-1] and glob[0] in "\"'"
    if not glob or is_closed or glob[0] not in "\"'*!{[@":
        return value
    return json.dumps(glob.strip("\"'"), ensure_ascii=False)
