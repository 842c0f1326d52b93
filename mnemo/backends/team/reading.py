"""A team note as recall and the hooks get it."""

from collections.abc import Iterator
from pathlib import Path

from mnemo.backends.team import records
from mnemo.backends.team.note_file import MAX_CHARS, parse
from mnemo.masking.secrets import masked
from mnemo.search.documents import Document
from mnemo.text.titles import make_title, one_line


def documents(repo: str, path: Path, source: str) -> Iterator[Document]:
    note = parse(source)
    if not note.text or note.is_private or (path.name.lower() == "readme.md" and not note.id):
        return
    own = records.read(note.id)
    replaced = [records.read(each) for each in note.supersedes] + [own] * (note.digest not in own.wordings)
    said = {name: getattr(note, name) for name in ("files", "commit", "source", "ttl", "reviewed", "problem")}
    said["replaces"] = note.supersedes
    # Masked before it is cut, since half a secret is not recognised.
    text, title, tags, said = masked((note.text[: 2 * MAX_CHARS], note.title, list(note.tags), said))[0]
    text = text if len(text) <= MAX_CHARS else f"{text[:MAX_CHARS]}…"
    warning = "[unresolved merge conflict] " * ("merge conflict" in (note.problem or ""))
    yield Document(
        one_line(title or make_title(text), 200),
        warning + text,
        note.id,
        note.kind,
        note.date,
        labels=" ".join(tags),
        properties={"repo": repo, **{name: value for name, value in said.items() if value}},
        has_own_file=True,
        digest=note.digest,
        tags=tags,
        is_vouched_for=bool(own.written),
        is_reworded=note.digest not in own.wordings,
        revises=[wording for record in replaced if not record.is_unshared for wording in record.wordings],
    )
