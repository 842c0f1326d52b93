"""Mending a rule's frontmatter, where what its author meant is beyond doubt."""

import json
import re
from collections.abc import Callable, Mapping
from pathlib import Path

from mnemo.errors import MnemoError
from mnemo.hosts.claude import globs
from mnemo.hosts.claude.rule_header import OTHER_KEYS, read_header
from mnemo.markdown import frontmatter

_BLOCK = r"(?ms)^---[ \t]*\n(.*?)^---[ \t]*(?:\n|\Z)"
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


def with_globs_mended(text: str, base: Path | None) -> str:
    """The rule with globs that match what they seem to, or as it was. `base` is where they start, if that is known."""
    faults = len(read_header(text).faults)
    quoted = text
    if block := re.match(_BLOCK, text[:_SEARCHED_CHARS]):
        quoted = f"{text[: block.start(1)]}{_with_quoted_globs(block[1])}{text[block.end(1) :]}"

    def mend(paths: list[str]) -> list[str]:
        paths = [mended for glob in paths for mended in _mended_glob(glob, base)]
        is_idle = any(globs.idle_exception(glob, paths) for glob in paths)
        return globs.with_working_exceptions(paths, base) if base and is_idle else paths

    mended = _with_paths(quoted, mend)
    header = read_header(mended)
    return mended if header.paths and len(header.faults) < faults else text


def with_globs_replaced(text: str, replacements: Mapping[str, str]) -> str:
    return _with_paths(text, lambda paths: [replacements.get(glob, glob) for glob in paths])


def _with_paths(text: str, revise: Callable[[list[str]], list[str]]) -> str:
    paths = list(read_header(text).paths)
    revised = list(dict.fromkeys(revise(paths)))
    try:
        return text if revised == paths else frontmatter.set_properties(text, {"paths": revised})
    except MnemoError:
        return text


def _mended_glob(glob: str, base: Path | None) -> list[str]:
    if not globs.fault(glob):
        return [glob]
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
