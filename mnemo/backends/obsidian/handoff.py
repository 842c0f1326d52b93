"""The handoff note: one line for each recent Session note, so that the next session knows where to look."""

import re
from itertools import accumulate

from mnemo.markdown.code import span_at
from mnemo.markdown.lines import read_lines
from mnemo.markdown.plugins import reserved
from mnemo.markdown.sections import append_block
from mnemo.memory import Memory

KEPT_LINES = 30  # older sessions stay listed in their project's MOC

_POINTER = r"- \d{4}-\d\d-\d\d · [^\n]* · \[\[[^\n]*\]\](?: · \d+ open)?"


def skeleton(name: str) -> str:
    return f"# {name}\n\nThe latest sessions, newest last.\n\n"


def with_pointer(handoff: str, memory: Memory, session_name: str) -> str:
    """Only lines in this form are ever dropped, so whatever a person adds stays."""
    if f"[[{session_name}]]" in handoff:
        return handoff
    open_items = sum(bool(line.marker) and line.task[0] == " " for line in read_lines(memory.text, holding="[ ]"))
    project = re.sub(r"[\[\]]", "", memory.project.name)
    pointer = f"- {memory.date} · {project} · [[{session_name}]]" + (f" · {open_items} open" if open_items else "")
    lines = handoff.removesuffix("\n").split("\n")
    pointers = [
        at for at, line in enumerate(lines) if line.endswith(("]]", " open")) and re.fullmatch(_POINTER, line[:1000])
    ]
    taken, ends = reserved(handoff).spans, list(accumulate(len(line) + 1 for line in lines))
    if not (pointers := [at for at in pointers if not span_at(taken, ends[at] - 2)]):
        return append_block(handoff, pointer)
    lines.insert(pointers[-1] + 1, pointer)
    dropped = set(pointers[: max(len(pointers) + 1 - KEPT_LINES, 0)])
    return "".join(f"{line}\n" for at, line in enumerate(lines) if at not in dropped)
