"""Another program's JSON settings, which may have comments. An edit leaves every other byte as it is."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mnemo.changes.plan import Plan
from mnemo.errors import MnemoError
from mnemo.textfile import read_text

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_DECODER = json.JSONDecoder()


def value_in(path: Path, keys: Sequence[str]) -> Any:
    """None if it is not there, or the file cannot be read."""
    try:
        value = json.loads(_as_plain_json(read_text(path)))
    except (OSError, ValueError, RecursionError, MnemoError):
        return None
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def plan_value(plan: Plan, path: Path, keys: Sequence[str], value: object) -> None:
    def revise(text: str) -> str:
        try:
            return with_value(text if text.strip() else "{}\n", keys, value)
        except (ValueError, RecursionError) as error:
            raise MnemoError(f"{path} cannot be changed ({error}); correct it, then try again") from None

    plan.edit(path, revise, skeleton="{}\n")


def with_value(text: str, keys: Sequence[str], value: object) -> str:
    """Raises ValueError if the text is no JSON, or something other than an object is in the way."""
    plain = _as_plain_json(text)
    json.loads(plain)
    start = end = len(plain) - len(plain.lstrip())
    step = indent[1] if (indent := re.search(r'(?m)^([ \t]+)"', plain)) else "  "
    for depth, key in enumerate(keys):
        if plain[start] != "{":
            raise ValueError(f"`{keys[depth - 1]}` is not an object" if depth else "it is not an object")
        members = _members(plain, start)
        if key not in members:
            for inner in reversed(keys[depth + 1 :]):
                value = {inner: value}
            member = f"\n{step * (depth + 1)}{json.dumps(key)}: {_written(value, step, depth + 1)}"
            has_own_line = re.match(r"[ \t]*\n", plain[start + 1 :])
            after = "," if members else "" if has_own_line else f"\n{step * depth}"
            return text[: start + 1] + member + after + text[start + 1 :]
        start, end = members[key]
    if json.loads(plain[start:end]) == value:
        return text
    return text[:start] + _written(value, step, len(keys)) + text[end:]


def _written(value: object, step: str, depth: int) -> str:
    return json.dumps(value, indent=step, ensure_ascii=False).replace("\n", "\n" + step * depth)


def _members(plain: str, start: int) -> dict[str, tuple[int, int]]:
    """Where each value is, of the object that starts here."""
    found, key, position = {}, re.compile(rf"\s*,?\s*({_STRING})\s*:\s*"), start + 1
    while match := key.match(plain, position):
        position = _DECODER.raw_decode(plain, match.end())[1]
        found[json.loads(match[1])] = match.end(), position
    return found


def _as_plain_json(text: str) -> str:
    """With spaces for comments and closing commas, so that every offset stays."""

    def blank(match: re.Match[str]) -> str:
        return match[0] if match[0][0] == '"' else re.sub(r"[^\n]", " ", match[0])

    text = re.sub(rf"(?s){_STRING}|//[^\n]*|/\*.*?(?:\*/|\Z)", blank, text)
    return re.sub(rf"{_STRING}|,(?=\s*[}}\]])", blank, text)
