"""A guard as its rule file has it: a comment on a line of its own, unindented, below the rule."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from mnemo.guards import matching
from mnemo.hosts.claude.rule_header import Fault
from mnemo.hosts.claude.rules import RuleFile
from mnemo.hosts.instructions import Item
from mnemo.memory import Guard

_COMMENT = r'<!--[ \t]*+mnemo:(forbid|forbid-command)[ \t]++"(.*)"[ \t]*+-->[ \t]*+'
_ENTITIES = {"&amp;": "&", "&lt;": "<", "&gt;": ">", "&#64;": "@"}
_ENTITY = "|".join(_ENTITIES)
# What would end the comment, open another, import a file, or be read back as something else.
_UNSAFE = rf"(?=(?:{_ENTITY}))&|<(?=!--)|(?<=--)>|(?<=--!)>|(?<=.)@"


def render(guard: Guard) -> str:
    entities = {char: entity for entity, char in _ENTITIES.items()}
    text = re.sub(_UNSAFE, lambda char: entities[char[0]], guard.text)
    return f'<!-- mnemo:{guard.flag} "{text}" -->'


@lru_cache(maxsize=4096)
def parse(line: str) -> Guard | None:
    """None if the line is malformed, or its guard cannot work."""
    guard = _as_written(line)
    return guard if guard and not matching.problem(guard) else None


def guards_of(item: Item) -> list[Guard]:
    return list(dict.fromkeys(filter(None, (parse(line.text) for line in item.guard_lines))))


def with_guard_lines(text: str, item: Item, wanted: Iterable[str]) -> str:
    """`text` with just these guard lines below one of its items. Those that are there already stay where they are."""
    lines, wanted = text.split("\n"), list(wanted)
    present = [line.text for line in item.guard_lines]
    lines[item.end_line : item.end_line] = [line for line in dict.fromkeys(wanted) if line not in present]
    for line in reversed(item.guard_lines):
        if line.text not in wanted:
            del lines[line.number - 1]
    return "\n".join(lines)


def with_guards(text: str, item: Item, guards: Iterable[Guard]) -> str:
    """`text` with just these guards on one of its items. A malformed line is left for its author to mend."""
    wanted, present = list(guards), guards_of(item)
    kept = [line.text for line in item.guard_lines if parse(line.text) in (None, *wanted)]
    return with_guard_lines(text, item, [*kept, *(render(guard) for guard in wanted if guard not in present)])


def faults(rule: RuleFile) -> Iterator[Fault]:
    """The lines that look like guards and are not in force."""
    attached = {line.number for item in rule.items for line in item.guard_lines}
    for line in rule.guard_lines:
        guard = _as_written(line.text)
        if not line.text.startswith("<!--"):
            cause = "the model sees it; put it on a line of its own below its rule, with no indent"
        elif guard is None:
            cause = 'it is malformed; write <!-- mnemo:forbid "TEXT" --> or <!-- mnemo:forbid-command "TEXT" -->'
        elif problem := matching.problem(guard):
            cause = f"it cannot match as meant; give {problem}"
        elif line.number not in attached:
            cause = "no rule stands right above it; move it below its rule, or remove it"
        else:
            continue
        yield Fault("guard", line.number, f"a guard is not in force, and {cause}")


def _as_written(line: str) -> Guard | None:
    match = re.fullmatch(_COMMENT, line)
    if not match or "-->" in match[2]:
        return None
    text = re.sub(_ENTITY, lambda entity: _ENTITIES[entity[0]], match[2])
    return Guard(match[1].replace("-", "_"), " ".join(text.split()))
