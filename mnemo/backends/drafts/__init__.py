"""Captured decisions, which wait in a file of mnemo's until someone reviews them."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from mnemo.backends.base import Place
from mnemo.backends.drafts import draft_file
from mnemo.dates import parse_date
from mnemo.projects import Project
from mnemo.search.documents import Document, Source


def sources(place: Place) -> list[Source]:
    config, project = place.config, place.project
    # All projects share the file, and two may share a name: the index keeps each one's part under its identity.
    owner = f"{project.name} {project.identity} {project.root}"
    return [Source("draft", draft_file.location(config), partial(_documents, project), owner)]


def _documents(project: Project, path: Path, text: str) -> Iterator[Document]:
    from mnemo.text.titles import one_line

    for draft in draft_file.waiting(draft_file.parse(text).drafts, project):
        day = parse_date(draft.date)
        yield Document(
            one_line(draft.text, 100),
            draft.text,
            draft.id,
            "decision",
            day.isoformat() if day else None,
            project.name,
            properties={name: getattr(draft, name) for name in ("weight", "confidence", "anchored", "supersedes")},
            curated=True,
        )
