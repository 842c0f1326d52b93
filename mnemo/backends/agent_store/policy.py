"""What the store declines, and what it asks a person to look at."""

import re
from pathlib import Path

from mnemo.backends.agent_store.layout import PROTECTED
from mnemo.errors import MnemoError
from mnemo.markdown.frontmatter import split
from mnemo.markdown.lines import MARKER
from mnemo.masking.personal import personal_data_in
from mnemo.memory import Memory
from mnemo.text.titles import one_line
from mnemo.textfile import read_any, size_label

MAX_SOURCE_BYTES = 4096
_MAX_JUDGED_CHARS = 2000


def personal_data(memory: Memory) -> str | None:
    """What makes it personal, in words."""
    if memory.kind == "person":
        return "it is about a person"
    fields = (value if isinstance(value, str) else "\n".join(value) for value in memory.details.values())
    return personal_data_in("\n".join([memory.title, memory.text, memory.source, *fields]))


def refusal(memory: Memory) -> str | None:
    if memory.properties.get("superseded_by"):
        return "another memory already supersedes it"
    if not (memory.consent and memory.retention) and (why := personal_data(memory)):
        return f"{why}; personal data needs --consent and --retention DAYS"
    if memory.kind == "source" and len(memory.text.encode("utf-8", "replace")) > MAX_SOURCE_BYTES:
        return f"a source over {size_label(MAX_SOURCE_BYTES)} is not kept whole; save a summary of it instead"
    return None


def contradictions(root: Path, text: str) -> list[str]:
    """A warning for each of the agent's own files that says otherwise."""
    warnings = []
    for name in PROTECTED:
        try:
            body = split(read_any(root / name)).body
        except (OSError, MnemoError):
            continue
        from mnemo.relations.relation import judge

        claims = _sentences(text[:_MAX_JUDGED_CHARS])
        against = (old for old in _sentences(body) if any(judge(old, new)[0] == "conflict" for new in claims))
        if line := next(against, None):
            warnings.append(
                f"this may contradict {name} (“{one_line(line, 100)}”), which mnemo never edits; "
                "a person should decide which holds"
            )
    return warnings


def _sentences(text: str) -> list[str]:
    """Wrapped lines are joined; headings claim nothing."""
    blocks = re.split(rf"\n(?:[ \t]*+{MARKER} |\n)", re.sub(r"(?m)^#.*", "\n", f"\n{text}"))
    found = (each for block in blocks for each in re.split(r"(?<=[.!?]) ", " ".join(block.replace("**", "").split())))
    return [sentence.removeprefix("- ") for sentence in found if sentence]
