"""Cursor's rule files. Their header looks like YAML, but Cursor reads it line by line."""

import re
from pathlib import Path

from mnemo.hosts.claude.rule_header import Fault
from mnemo.hosts.other_rules import OtherRule, When, line_of, listed_globs

_OTHER_KEYS = ("paths", "path", "glob", "applyTo", "files")
_NEVER = "so Cursor does not attach the rule for those files"


def parse_rule(text: str, path: Path, base: Path) -> OtherRule:
    if path.name == ".cursorrules":
        return OtherRule(path, base, "cursor", "always", body=text)
    header = re.match(r"(?s)\s*---(.*?)---[ \t]*\n?", text)
    values, listed = _values(header[1]) if header else ({}, ())
    end = header.end() if header else 0
    paths = listed or listed_globs(values.get("globs", ""))
    when: When = "always" if values.get("alwaysApply") == "true" else "files" if paths else "request"
    description = _unquoted(values.get("description", ""))
    rule = OtherRule(path, base, "cursor", when, paths, description, text[end:], text.count("\n", 0, end) + 1)
    fault = _fault(rule, text, values, has_header=bool(header), is_listed=bool(listed))
    return rule._replace(faults=(fault,) if fault else ())


def _values(header: str) -> tuple[dict[str, str], tuple[str, ...]]:
    """Each key's text, and the indented list below `globs:`."""
    values: dict[str, str] = {}
    listed, key = [], ""
    for line in header.split("\n"):
        if (entry := re.match(r"\s+-\s+(.*)", line)) and key == "globs" and not values[key]:
            listed.append(_unquoted(entry[1].strip()))
        elif ":" in line:
            key, _, value = (part.strip() for part in line.partition(":"))
            values[key] = value
    return values, tuple(filter(None, listed))


def _unquoted(value: str) -> str:
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'" else value


def _fault(rule: OtherRule, text: str, values: dict[str, str], *, has_header: bool, is_listed: bool) -> Fault | None:
    if rule.path.suffix != ".mdc":
        is_meant_as_rule = has_header or rule.path.suffix.lower() == ".mdc"
        return Fault("not_loaded", 1, "Cursor reads only .mdc files here; rename it") if is_meant_as_rule else None
    if rule.when == "always":
        return None
    if not has_header:
        remedy = "start it with a header that has `globs:` or `alwaysApply: true`"
        return Fault("not_loaded", 1, f"it has no header, so Cursor never attaches it by itself; {remedy}")
    if values.get("alwaysApply", "false").strip("\"'").lower().startswith("true"):
        message = "Cursor takes only a bare `true`, so the rule is not always on; write `alwaysApply: true`"
        return Fault("not_loaded", line_of(["alwaysApply"], text), message)
    written, line = _unquoted(values.get("globs", "")), line_of(["globs"], text)
    if not rule.paths:
        if other := next((key for key in _OTHER_KEYS if key in values), None):
            return Fault("glob", line_of([other], text), f"`{other}:` is ignored, {_NEVER}; call it `globs:`")
        if re.search(r"(?m)^globs:\s*\n- ", text):
            return Fault("glob", line, f"the list of globs is not indented, {_NEVER}; indent it")
    elif not is_listed and tuple(filter(None, map(str.strip, written.split(",")))) != rule.paths:
        cause = "cuts `globs:` at every comma, also in braces" if "{" in written else "keeps brackets and inner quotes"
        remedy = "put each glob on a line of its own, in an indented list"
        return Fault("glob", line, f"Cursor {cause}, so it reads other globs than these; {remedy}")
    return None
