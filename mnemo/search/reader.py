"""From a vault's file to the record that the index keeps of it."""

import json
import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from mnemo.config import Config
from mnemo.errors import MnemoError, describe
from mnemo.markdown import frontmatter
from mnemo.markdown.lines import MARKER
from mnemo.markdown.plugins import without_data
from mnemo.memory import fingerprint
from mnemo.search.schema import NOT_UTF8, Entry, Record, Words
from mnemo.search.terms import extra_terms, foreign_terms, storable
from mnemo.text.code_names import mentioned_names
from mnemo.text.keywords import name_key
from mnemo.text.lexicon import word_set
from mnemo.text.words import content_words
from mnemo.textfile import MAX_FILE_BYTES, WideTextError, fold, read_text, size_label
from mnemo.vault import files
from mnemo.vault.canvas import Canvas, is_canvas, read_canvas
from mnemo.vault.lifecycle import read_lifecycle
from mnemo.vault.note import Note, listed_files, parse_note, stem
from mnemo.vault.resolve import link_key
from mnemo.vault.settings import read_settings

_LINK_LINE = rf"\n[ \t>]*+{MARKER}?+[ \t]*+!?\[\[[^\[\]\n]*+\]\][ \t]*+(?=\n|\Z)"
# Their values say nothing about a note's subject, but for aliases, which are indexed with the title.
_BOOKKEEPING = word_set(
    "id type kind date tags repo commit origin memory_type reviewed classification-confidence supersedes "
    "superseded_by conflicts_with parents branch aliases weighed reviewed_commit imported "
    "excalidraw-plugin kanban-plugin"
)
_MOC_FILLER = {"moc", "map", "content", "index"}


def topic_words(text: str) -> list[str]:
    """The words by which a MOC's name and a text are matched, without regard to plurals."""
    words = content_words(re.sub(r"[-_/]", " ", text))
    return [word.removesuffix("s") or word for word in words if word not in _MOC_FILLER]


class Reader:
    def __init__(self, root: Path, config: Config) -> None:
        self._root = os.path.join(root, "")
        self._config = config
        self._settings = read_settings(root)
        self._is_excluded = exclusion(config["recall.exclude"])

    def read_all(self, paths: Sequence[str]) -> list[Record]:
        """The records of these files, without those that are gone."""
        return [record for record in map(self._read, paths) if record]

    def _read(self, path: str) -> Record | None:
        status = files.file_status(self._root + path)
        if status is None:
            if files.is_away(self._root + path):  # links reach it, and its name is taken
                return Record(path, files.AWAY, link_key(path))
            return _unreadable_name(path) if files.has_unreadable_name(self._root + path) else None
        if not path.lower().endswith(files.READ_SUFFIXES):
            return Record(path, files.ATTACHMENT, link_key(path))
        set_aside = "template" if self._settings.is_template(path) else self._settings.is_ignored(path) and "ignored"
        row = Entry(
            home="vault",
            role="canvas" if is_canvas(path) else set_aside or "note",
            title=stem(path),
            modified=files.modified_on(status),
            private=self._is_excluded(path),
            size=status.st_size,
        )
        record = Record(path, files.settled_stamp(status), link_key(path), row, marks=[f"title:{fold(row.title)}"])
        if status.st_size > MAX_FILE_BYTES:
            problem = f"over the limit of {size_label(MAX_FILE_BYTES)}, so it was not read"
            return record._replace(note=_unread(row, problem), words=Words(row.title) if row.role == "note" else None)
        try:
            source = read_text(self._root + path)
        except WideTextError:
            return record._replace(note=_unread(row, NOT_UTF8), marks=[*record.marks, NOT_UTF8])
        except (OSError, MnemoError) as error:
            return record._replace(stamp=files.UNSETTLED, note=_unread(row, describe(error)))
        if "\ufffd" in source:
            record = record._replace(marks=[*record.marks, NOT_UTF8])
        if row.role == "canvas":
            return _with_canvas(record, row, read_canvas(source), is_searched=not set_aside)
        return self._with_note(record, row, parse_note(path, source, self._config), source)

    def _with_note(self, record: Record, row: Entry, note: Note, source: str) -> Record:
        aliases = [storable(alias) for alias in frontmatter.as_list(note.properties.get("aliases"))]
        row = row._replace(
            role=note.role if row.role == "note" else row.role,
            id=storable(note.scalar("id") or "") or None,
            title=storable(note.title),
            type=note.type,
            kind=storable(note.scalar("kind") or "").lower() or None,
            project=_project(note),
            date=note.date("date", "created"),
            private=row.private or note.private,
            curated=note.curated,
            digest=fingerprint(note.text) if note.text.strip() else None,
            has_links_section=note.links_block is not None,
            problem=note.problem and storable(note.problem.message),
            problem_line=note.problem and note.problem.line,
            properties_json=json.dumps(note.properties) if note.properties else "{}",
        )
        block_start = source.rfind(note.links_block) if note.links_block else 0
        listed = range(block_start, block_start + len(note.links_block or ""))
        links = [
            (number, link_key(link.target), link.target, link.line, link.embed, link.start in listed)
            for number, link in enumerate(note.links)
        ]
        marks = [f"title:{fold(title)}" for title in dict.fromkeys((row.title, note.name))]
        marks += {NOT_UTF8}.intersection(record.marks)
        marks += [f"alias:{fold(alias)}" for alias in aliases]
        marks += [f"id:{row.id.lower()}"] if row.id else []
        marks += [storable(f"was:{fold(note.first_name)}")] if note.first_name else []
        if note.curated:
            marks += [storable(f"repo:{repo}")] if (repo := note.scalar("repo")) else []
            state = read_lifecycle(note.properties)
            marks += [storable(f"conflict:{other.lower()}") for other in state.conflicts_with]
            marks += [storable(f"text:{digest}") for digest in frontmatter.as_list(note.properties.get("imported"))]
            marks += [storable(f"before:{state.superseded_by.lower()}")] if state.superseded_by else []
        if row.role in ("template", "ignored"):
            # mnemo's own notes are still found again, lest a save into an excluded folder repeat itself.
            marks += [f"text:{row.digest}"] if note.curated else []
            return record._replace(note=row, links=links, marks=marks)
        marks += [f"text:{digest}" for digest in (row.digest, *map(fingerprint, note.amendments)) if digest]
        marks += {f"name:{name_key(name)}" for name in (row.title, *aliases)}
        marks += _code_marks(note, is_a_projects=note.curated or bool(row.project))
        if row.role == "moc":
            marks += [f"moc:{word}" for word in topic_words(note.title)[:1]]
        return record._replace(note=row, words=_words(note, aliases), tags=note.tags, links=links, marks=marks)


def _with_canvas(record: Record, row: Entry, canvas: Canvas, *, is_searched: bool) -> Record:
    # Card by card, or a `$$` in one would pair with that in another.
    cards = [without_data(text, is_drawing=False) for text in canvas.texts]
    name, body = row.title.rpartition(".")[0], canvas._replace(texts=cards).text
    lists = "\n".join(map(link_key, canvas.files))
    words = Words(f"{row.title} {extra_terms(name)}", body, "", extra_terms(body), _with_foreign_terms(lists))
    links = [(number, link_key(target), target, 1, True, False) for number, target in enumerate(canvas.targets)]
    marks = [*record.marks, f"alias:{fold(name)}"]  # as a title, it would make the name of a note ambiguous
    return record._replace(words=words if is_searched else None, links=links, marks=marks)


def _code_marks(note: Note, *, is_a_projects: bool) -> list[str]:
    """Most of a vault is not about code, so of a note that names no project only the inline code is read."""
    names = mentioned_names("\n".join([note.title, note.text, *note.amendments]), only_marked=not is_a_projects)
    names.update(path.rpartition("/")[2] for path in listed_files(note.properties))
    return [storable(f"code:{name}") for name in names]


def _unread(row: Entry, problem: str) -> Entry:
    """The entry for a note that could not be read. It counts as private, since it might be marked so."""
    return row._replace(problem=problem, private=True)


def _unreadable_name(path: str) -> Record:
    if not path.lower().endswith(".md"):
        return Record(path, files.ATTACHMENT, link_key(path))
    problem = "its name is not UTF-8, so it must be renamed"
    row = Entry(home="vault", role="note", title=stem(path), modified="0001-01-01", private=True, problem=problem)
    return Record(path, files.UNSETTLED, link_key(path), row)


def _words(note: Note, aliases: list[str]) -> Words:
    body, lists = "\n\n".join([note.text, *note.amendments]), note.links_block or ""
    is_drawing = "excalidraw-plugin" in note.properties
    if is_drawing or not note.curated:  # a memory is kept whole, since it is merged and copied from here
        body = without_data(body, is_drawing=is_drawing or "# Excalidraw Data" in body)
    if "]]" in body and not note.curated:
        pieces = re.split(f"({_LINK_LINE})", "\n" + body)
        body, lists = "".join(pieces[::2])[1:], lists + "".join(pieces[1::2])
    if note.role == "moc":
        lists = ""  # or it would turn up beside every note that it lists
    properties = note.properties.items()
    values = [value for key, value in properties if key not in _BOOKKEEPING and not _is_stamp(note, key, value)]
    texts = [
        item for value in values for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)
    ]
    tags = [tag for tag in note.tags if tag != note.type]
    title, labels = " ".join(dict.fromkeys([storable(note.title), *aliases])), storable(" ".join(tags + texts))
    extra = extra_terms(f"{body} {labels}")
    return Words(f"{title} {extra_terms(title)}", body, labels, extra, _with_foreign_terms(lists))


def _with_foreign_terms(text: str) -> str:
    return " ".join([text, *foreign_terms(text)])


def _is_stamp(note: Note, key: str, value: Any) -> bool:
    """Whether a property is one that mnemo puts on every note, so that it tells none apart."""
    return note.curated and (key == "project" or (key == "source" and "://" not in str(value)))


def _project(note: Note) -> str | None:
    names = frontmatter.as_list(note.properties.get("project"))
    return storable(names[0].strip("[]")) if names else None


def exclusion(globs: Sequence[str]) -> Callable[[str], bool]:
    """A test of whether `recall.exclude` makes a path private."""
    if not globs:
        return lambda path: False
    from pathspec import GitIgnoreSpec

    try:
        spec = GitIgnoreSpec.from_lines(fold(glob).removeprefix("./") for glob in globs)
    except (ValueError, re.error) as error:
        raise MnemoError(f"`recall.exclude` in the config has a bad glob ({error}); correct it") from None
    return lambda path: spec.match_file(fold(path))
