"""Bringing a topic file and its row in step with their note, unless someone has written in either."""

import re
from functools import reduce
from pathlib import Path

from mnemo.backends.base import Fate, Followed, Note
from mnemo.backends.memory_dir.retirement import describe_topic, plan_retirement
from mnemo.changes.executor import digest
from mnemo.changes.plan import Plan
from mnemo.changes.reversal import added_lines
from mnemo.hosts.claude import memory_index, topics
from mnemo.hosts.claude.index_edits import plan_fit
from mnemo.hosts.claude.index_rows import RowContent
from mnemo.markdown import frontmatter
from mnemo.memory import fingerprint
from mnemo.text.triggers import triggers
from mnemo.vault.linking import without_phantom_links


def plan_following(plan: Plan, folder: Path, topic: Path, note: Note) -> Followed | None:
    """None if there is nothing to do."""
    text, file, memory = plan.read(topic), topic.relative_to(folder).as_posix(), note.memory
    if text is None:
        return None
    indexes = (folder / memory_index.INDEX_NAME, folder / memory_index.ARCHIVE_NAME)
    rows = {index: row.text for index in indexes if (row := memory_index.find_row(plan.read(index) or "", file))}
    is_edited = _is_edited(text, file, [*rows.values()], note)
    if note.fate is Fate.HIDDEN:  # what is private cannot wait for a person, so an edited one is set aside
        plan_retirement(plan, folder, topic, spare_edits=is_edited)
        return Followed(str(topic))
    if memory is None:
        if not is_edited:
            plan_retirement(plan, folder, topic, spare_edits=False)
        return Followed(str(topic), is_edited)

    copy, name = topics.parse(text), Path(memory.existing_note or "").stem
    wanted = topics.render(memory, copy.name or topic.stem, describe_topic(memory), name)
    wanted = reduce(lambda text, each: topics.amend(text, each[1], each[0]), note.amendments, wanted)
    mark, said = topics.mark(text), [memory.text, *(text for _, text in note.amendments)]
    is_true = _claims(topics.parts(copy.body)) == _claims(said)
    if not is_true and is_edited:
        was_true = note.says_the_same or (mark and mark.fingerprint == fingerprint(memory.text) and not said[1:])
        return None if was_true else Followed(str(topic), is_edited=True)
    if is_edited or (is_true and copy.note == name):
        return None
    plan.write(topic, wanted)
    content = RowContent(file, memory.title, triggers(memory.text, memory.title), memory.date, copy.type or "")
    for index in rows if not is_true else ():
        plan.edit(index, lambda text: memory_index.replace_row(text, file, content))
        plan_fit(plan, folder)
    return Followed(str(topic))


def _claims(texts: list[str]) -> list[str]:
    return [fingerprint(without_phantom_links(text)) for text in texts]


def _is_edited(text: str, file: str, rows: list[str], note: Note) -> bool:
    """The journal knows what mnemo wrote. Without it, a row or description is mnemo's if it has no words of its own."""
    copy, mark = topics.parse(text), topics.mark(text)
    written = {line for step in note.steps for line in added_lines(step)}
    derived = [row for row in rows if row not in written]
    if all(step.get("after") != digest(text) for step in note.steps):
        first, *later = topics.parts(copy.body)
        is_amended = not {*_claims(later)} <= {*_claims([text for _, text in note.amendments])}
        has_more = set(frontmatter.split(text).properties) != {"name", "description", "metadata"}
        if not mark or mark.fingerprint != fingerprint(first) or is_amended or has_more:
            return True
        derived.append(copy.description or "")
    known = f"{file} {copy.body} {copy.note} {copy.date} {copy.type}".casefold()
    return any(word not in known for line in derived for word in re.findall(r"[^\W\d_]+", line.casefold()))
