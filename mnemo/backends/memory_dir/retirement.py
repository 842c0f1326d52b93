"""Finding a memory's topic files, and taking one out so that the agent is no longer told it."""

from collections.abc import Collection, Iterable
from pathlib import Path

from mnemo.changes.plan import Plan, free_name
from mnemo.hosts import claude
from mnemo.hosts.claude import memory_index, topics
from mnemo.hosts.registry import all_hosts
from mnemo.memory import Memory, fingerprint
from mnemo.projects import Project
from mnemo.text.titles import one_line, with_title

SET_ASIDE = ".superseded"

_DESCRIPTION_LIMIT = 150


def describe_topic(memory: Memory) -> str:
    return one_line(with_title(memory.title, memory.text, _DESCRIPTION_LIMIT), _DESCRIPTION_LIMIT)


def topic_files(
    projects: Iterable[Project],
    ids: Collection[str],
    texts: Collection[str],
    paths: Collection[str],
    *,
    set_aside: bool = False,
    spared: Collection[str] = (),
    among: Collection[str] = (),
) -> list[tuple[Path, Path]]:
    """The folder and file of each copy of these memories; those of `projects` first. `among` spares a search.

    An id counts in any project, but the same words may be another project's own memory.
    """
    levels = [(project, level) for project in projects for level in (False, True)]
    own = [host.memory_dir(project, user_level=level) for project, level in levels for host in all_hosts()]
    others = [] if among else sorted((claude.config_dir() / "projects").glob("*/memory"))
    digests = set(map(fingerprint, texts))

    def is_wanted(folder: Path, path: Path) -> bool:
        mark = topics.read_mark(path)
        is_alike = mark and mark.fingerprint in digests and folder in own and mark.id not in spared
        return str(path) in paths or bool(is_alike or (mark and mark.id in ids))

    def files_in(folder: Path) -> list[Path]:
        if among:
            return [path for path in map(Path, among) if path.is_relative_to(folder)]
        return topics.files(folder) + (topics.files(folder / SET_ASIDE) if set_aside else [])

    folders = dict.fromkeys([*own, *others])
    return [(folder, path) for folder in folders for path in files_in(folder) if is_wanted(folder, path)]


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
