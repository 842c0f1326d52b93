"""A Claude Code memory folder: its topic files, and what its index says in words of its own."""

import re
from collections.abc import Iterator
from pathlib import Path

from mnemo.classify.classifier import classify
from mnemo.dates import parse_date
from mnemo.errors import MnemoError, describe
from mnemo.hosts import claude
from mnemo.hosts.claude import memory_index, rules, topics
from mnemo.hosts.claude.memory_index import INDEX_NAME
from mnemo.imports.base import Bad, Item, Job, Reading, Record, is_private_file, link_to_record, shown_path, source_name
from mnemo.imports.learnings import learnings
from mnemo.markdown import frontmatter
from mnemo.masking.secrets import mask
from mnemo.memory import KINDS
from mnemo.projects import Project, find_project, known_roots
from mnemo.text.titles import make_title
from mnemo.textfile import fold, read_any
from mnemo.vault.files import modified_on
from mnemo.vault.links import Link, replace_links
from mnemo.vault.resolve import link_key
from mnemo.workspace import Workspace

TITLE = "Claude Code's memory folder"

_KINDS = {"user": "preference", "feedback": "preference", "reference": "source"}
_TITLE_CHARS = 100


def recognises(path: Path) -> bool:
    folder = _folder(path)
    if not folder.is_dir() or (folder / ".git").exists():  # a repository may have a MEMORY.md of its own
        return folder.name == "memory" and folder.is_dir()
    is_named = folder.name == "memory" or (path.is_dir() and (folder / INDEX_NAME).is_file())
    return is_named or any(map(_has_the_hosts_header, sorted(folder.glob("*.md"))[:5]))


def find(workspace: Workspace) -> list[Path]:
    return [claude.memory_dir(workspace.project, user_level=level) for level in (False, True)]


def read(job: Job) -> Reading:
    folder = _folder(job.path)
    if not folder.is_dir():
        raise MnemoError(f"{job.path} is not a folder; give the one that holds {INDEX_NAME}")
    project, items = _project(folder, job.workspace.project), list[Item]()
    origin = source_name(folder, project)
    for path in [*topics.files(folder), *filter(Path.exists, [folder / INDEX_NAME])]:
        where = path.relative_to(folder).as_posix()
        record = Record(where, "", f"Claude Code memory, {shown_path(path, project)}", project=project)
        try:
            if path.name != INDEX_NAME and rules.leaves_project(path, folder):
                raise MnemoError("it is a link to outside the folder")
            text = read_any(path)
            record = record._replace(date=modified_on(path.stat()))
            record = record._replace(
                properties={"private": is_private_file(path, frontmatter.split(text), job) or None}
            )
            items += _index_prose(text, record, origin) if path.name == INDEX_NAME else [_topic(text, record, origin)]
        except (OSError, MnemoError) as error:
            items.append(Bad(where, describe(error)))
    named = {link_key(each.where): each for each in items if isinstance(each, Record) and each.name}
    named |= {fold(alias): each for each in named.values() for alias in each.properties.get("aliases") or ()}
    return Reading(len(items), (_linked(each, named, job) if isinstance(each, Record) else each for each in items))


def _folder(path: Path) -> Path:
    """Also from the index, or from the project's folder above it."""
    if path.name == INDEX_NAME:
        return path.parent
    return path / "memory" if path.parent.name == "projects" and (path / "memory" / INDEX_NAME).is_file() else path


def _has_the_hosts_header(path: Path) -> bool:
    try:
        topic = topics.parse(read_any(path))
    except (OSError, MnemoError):
        return False
    return bool(topic.name and topic.type in (*_KINDS, "project"))


def _project(folder: Path, here: Project) -> Project:
    roots = (root for root in known_roots().values() if claude.project_slug(root) == folder.parent.name)
    root = next(roots, here.root)
    return here if root == here.root else find_project(root)


def _topic(text: str, record: Record, origin: str) -> Item:
    topic, header = topics.parse(text), frontmatter.split(text).properties
    body = topic.body if topic.body.strip() else topic.description
    if not body:
        return Bad(record.where, "it has no text")
    values = {**header, **(header["metadata"] if isinstance(header.get("metadata"), dict) else {})}
    days = (parse_date(frontmatter.get(values, name)) for name in ("date", "created", "modified", "updated"))
    # Masked before it is cut, since half a secret is not recognised.
    description = " ".join(mask(topic.description or "")[0].split())
    is_title = not topic.id and 0 < len(description) <= _TITLE_CHARS
    kind = topic.kind if topic.kind in KINDS else _KINDS.get(topic.type or "") or classify(body).recall_kind
    return record._replace(
        text=body,
        date=next((day.isoformat() for day in days if day), record.date),
        title=description if is_title else make_title(mask(body)[0] if topic.id else description or mask(body)[0]),
        kind=kind,
        tags=frontmatter.as_list(values.get("tags")),
        properties={
            **record.properties,
            "aliases": [topic.name] if topic.name and not topic.id else None,
            "description": None if is_title or topic.id else description or None,
        },
        recalled_as=[body],
        saved_as=topic.id,
        name=f"{origin}/{record.where}",
        parts=[part for part in re.split(r"\n{2,}", body) if part.strip()],
    )


def _index_prose(text: str, record: Record, origin: str) -> Iterator[Item]:
    """Older versions of the host kept whole memories in the index."""
    rows = {number for row in memory_index.rows(text) for number in range(row.line, row.last_line + 1)}
    prose = dict(memory_index.prose(text))
    first = text.count("\n", 0, frontmatter.body_start(text)) + 1
    lines = enumerate(text.split("\n")[first - 1 :], first)
    for each in learnings("\n".join("" if at in rows else line for at, line in lines), first, by_section=True):
        said = [prose[at] for at in range(each.line, each.last_line + 1) if at in prose]
        if said and not each.is_introduction:
            yield record._replace(
                where=f"{record.where}, line {each.line}",
                text=each.text,
                title=each.title,
                date=each.date or record.date,
                properties={**record.properties, "topic": each.topic},
                name=each.title and f"{origin}/{INDEX_NAME}/{each.topic}/{each.title}",
                parts=[line for line in each.text.split("\n") if each.title and line.strip()],
                recalled_as=said,
            )


def _linked(record: Record, named: dict[str, Record], job: Job) -> Record:
    """Links between topic files lead to their notes."""

    def renamed(link: Link) -> str | None:
        other = named.get(link_key(link.target))
        label = re.match(r"\[([^\[\]]+)\]\(|\[\[[^|\]]*\|([^\]]+)", text[link.start : link.end])
        shown = (label and (label[1] or label[2])) or link.target
        return other and link_to_record(other.title or "", other.kind or "fact", shown, job.workspace.config)

    converted = []
    for each in (record.text, *record.parts):
        text = f"\n{each}"
        converted.append(replace_links(text, renamed)[1:])
    return record._replace(text=converted[0], parts=converted[1:])
