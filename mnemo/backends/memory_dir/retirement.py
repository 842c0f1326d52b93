"""Taking a memory out of the agent's memory folders, so that the agent is no longer told it."""

from collections.abc import Collection
from pathlib import Path

from mnemo.changes.plan import Plan, free_name
from mnemo.hosts import claude, codex
from mnemo.hosts.claude import memory_index, topics
from mnemo.memory import fingerprint
from mnemo.projects import Project

SET_ASIDE = ".superseded"


def topic_files(
    project: Project, ids: Collection[str], texts: Collection[str], paths: Collection[str], *, set_aside: bool = False
) -> list[tuple[Path, Path]]:
    """The folder and file of every copy of these memories, in any project; this project's first."""
    others = sorted((claude.config_dir() / "projects").glob("*/memory"))
    folders = dict.fromkeys([claude.memory_dir(project), claude.global_memory_dir(), codex.memory_dir(), *others])
    digests = set(map(fingerprint, texts))

    def is_wanted(path: Path) -> bool:
        mark = topics.read_mark(path)
        return str(path) in paths or bool(mark and (mark.id in ids or mark.fingerprint in digests))

    def files_in(folder: Path) -> list[Path]:
        return topics.files(folder) + (topics.files(folder / SET_ASIDE) if set_aside else [])

    return [(folder, path) for folder in folders for path in files_in(folder) if is_wanted(path)]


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
