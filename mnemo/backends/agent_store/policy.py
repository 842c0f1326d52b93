"""What the store declines, and what it asks a person to look at."""

import re
from pathlib import Path

from mnemo.backends.agent_store.layout import PROTECTED
from mnemo.errors import MnemoError
from mnemo.markdown.frontmatter import split
from mnemo.markdown.lines import MARKER
from mnemo.memory import Memory
from mnemo.text.titles import one_line
from mnemo.textfile import read_any, size_label

MAX_SOURCE_BYTES = 4096
_MAX_JUDGED_CHARS = 2000

# Not `git@host:path`, `scheme://user@host` or `icon@2x.png`.
_EMAIL = (
    r"(?<![\w.+%/:-])(?:mailto:)?(?!git@)[\w.+%-]{1,64}+@(?!\dx\.)(?:[\w-]{1,63}+\.){1,8}[^\W\d_]{2,24}+(?![\w-]|:\S)"
)
_PHONE = (
    r"(?<![\w.+/-])(?:\+[1-9](?:[ .()-]{0,2}\d){7,14}|\(\d{2,4}\) ?\d{3,4}[ .-]?\d{4}|\d{3}([.-])\d{3}\1\d{4}"
    r"|0[1-9]\d{1,3} \d{3,4} ?\d{3,4}|0[1-9](?:[ .]\d\d){4})(?![\w-]|\.\d)"
    r"|(?i:\b(?:phone|mobile|cell|tel|call|whatsapp|fax)\b)[^\d\n]{1,20}(?!\d{4}-\d\d-\d\d)\d(?:[ ()-]{0,2}\d){6,14}\b"
)


def personal_data(memory: Memory) -> str | None:
    """What makes it personal, in words."""
    if memory.kind == "person":
        return "it is about a person"
    fields = (value if isinstance(value, str) else "\n".join(value) for value in memory.details.values())
    text = "\n".join([memory.title, memory.text, memory.source, *fields])
    if "@" in text and re.search(_EMAIL, text):
        return "it has an e-mail address"
    return "it has a phone number" if sum(map(str.isdigit, text)) > 6 and re.search(_PHONE, text) else None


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
