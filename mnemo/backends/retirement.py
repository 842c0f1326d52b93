"""Taking a memory out of the agent's memory folders, so that the agent is no longer told it."""

from collections.abc import Collection
from pathlib import Path

from mnemo.changes.plan import Plan, free_name
from mnemo.hosts import claude, codex, memory_index, topics
from mnemo.memory import fingerprint
from mnemo.projects import Project

SET_ASIDE = ".superseded"


def memory_folders(project: Project) -> list[Path]:
    return list(dict.fromkeys([claude.memory_dir(project), claude.global_memory_dir(), codex.memory_dir()]))


def topic_files(project: Project, ids: Collection[str], paths: Collection[str] = ()) -> list[tuple[Path, Path]]:
    """The folder and topic file of each of these memories."""

    def is_wanted(path: Path) -> bool:
        mark = topics.read_mark(path)
        return str(path) in paths or bool(mark and mark.id in ids)

    return [(folder, path) for folder in memory_folders(project) for path in topics.files(folder) if is_wanted(path)]


def plan_retirement(plan: Plan, folder: Path, topic: Path, *, spare_edits: bool = True) -> None:
    """Its rows go, and so does the file if the vault has all that it says; otherwise it moves to a hidden folder."""
    file = topic.relative_to(folder).as_posix()
    for index in (folder / memory_index.INDEX_NAME, folder / memory_index.ARCHIVE_NAME):
        if memory_index.find_row(plan.read(index) or "", file):
            plan.edit(index, lambda text: memory_index.remove_row(text, file))
    text = plan.read(topic)
    if text is None:
        return
    mark, parsed = topics.mark(text), topics.parse(text)
    if spare_edits and not (mark and parsed.note and mark.fingerprint == fingerprint(parsed.body)):
        plan.move(topic, free_name(folder / SET_ASIDE / topic.name))
    else:
        plan.remove(topic)
