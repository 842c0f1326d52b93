"""A memory as the text of a vault note."""

import datetime
import re
from collections.abc import Sequence
from typing import Any

from mnemo import aging
from mnemo.config import Config, NoteType
from mnemo.markdown import frontmatter
from mnemo.markdown.code import code_spans
from mnemo.markdown.plugins import reserved
from mnemo.memory import Memory
from mnemo.vault.linking import without_phantom_links
from mnemo.vault.names import note_name, printable, safe_name
from mnemo.vault.note import vault_names
from mnemo.vault.resolve import is_phantom


def link_to(name: str) -> str:
    """A link from a name or a link, as a caller gave it."""
    inner = " ".join(name.split()).removeprefix("[[").removesuffix("]]")
    inner = safe_name(inner) if inner.endswith("#") else inner  # `[[C#]]` would lead to C
    target = re.split(r"[|#]", inner)[0]
    return f"`{target}`" if is_phantom(target) else "[[" + re.sub(r"[\[\]]", "", inner) + "]]"


def render_note(memory: Memory, note_type: NoteType, links: Sequence[str], config: Config) -> str:
    header = frontmatter.render(vault_names(_properties(memory, note_type), config))
    body = f"# {_heading(note_type.prefix + printable(memory.title))}\n\n{without_phantom_links(memory.text)}\n"
    block = without_phantom_links(memory.links_block or "").strip("\n")
    lines = [f"- {link}" for link in links if link.casefold() not in block.casefold()]
    section = "\n".join([block.removeprefix(config.links_section).strip("\n"), *lines]).strip("\n")
    # The section is our own, and follows any that the text has, and any block that it leaves open.
    body += f"{closer}\n" if (closer := reserved(body).closer) else ""
    gap = "" if body.endswith("\n\n") else "\n"
    return f"{header}\n{body}{gap}{config.links_section}\n{section}\n"


def render_moc(name: str, moc_type: NoteType, memory: Memory, config: Config, *, for_project: bool) -> str:
    properties = {
        "type": moc_type.name,
        "tags": [moc_type.tag] if moc_type.tag else None,
        "date": datetime.date.fromisoformat(memory.date),
        "project": memory.project.name if for_project else None,
    }
    return f"{frontmatter.render(vault_names(properties, config))}\n# {name}\n"


def _heading(title: str) -> str:
    """The title as typed, but for a backslash before what would act on the note: a link, a tag or a comment."""
    if not any(mark in title for mark in "[#%<"):
        return title
    code = [range(*span) for span in code_spans(f"# {title}") if title[span[0] - 2] == "`"]

    def escaped(mark: re.Match[str]) -> str:
        return mark[0] if any(mark.start() + 2 in span for span in code) else f"\\{mark[0]}"

    return re.sub(r"\[(?=\[)|(?<=\[)\[|(?<=\])\(|(?<![^\s*])#(?!\d+(?![\w/-])|\s)|(?<=%)%|<(?=!--)", escaped, title)


def _properties(memory: Memory, note_type: NoteType) -> dict[str, Any]:
    memory_type = aging.MEMORY_TYPES[memory.memory_type or aging.type_of_kind(memory.kind)]
    project = memory.project
    aliases = frontmatter.as_list(memory.properties.get("aliases"))
    title = printable(memory.title)
    if title and note_name(title, note_type.prefix) != note_type.prefix + title:  # so that the quick switcher finds it
        aliases.append(title)
    own = {
        "type": note_type.name,
        "kind": memory.kind,
        "tags": list(dict.fromkeys(filter(None, [note_type.tag, *memory.tags]))),
        "date": datetime.date.fromisoformat(memory.date),
        "cites": [link if "://" in link else link_to(link).strip("`") for link in memory.cites] or None,
        "source": memory.source,
        "id": memory.id,
        "project": project.name,
        "confidence": memory_type.confidence if memory.confidence is None else memory.confidence,
        "ttl": memory.ttl,
        "aliases": aliases or None,
        "repo": project.identity if project.in_git else None,
        "commit": project.commit,
        "files": list(memory.files) or None,
        "classification-confidence": "low" if memory.unsure else None,
        "memory_type": memory.memory_type,
        "retention": memory.retention,
    }
    own = {key: value for key, value in own.items() if value is not None}
    return own | {key: value for key, value in memory.properties.items() if key.lower() not in own}
