"""Planning edits to `MEMORY.md` that keep its rows within what the host loads."""

from functools import partial
from pathlib import Path

from mnemo.changes.plan import Plan
from mnemo.hosts.claude import memory_index, rollover, topics
from mnemo.hosts.claude.index_rows import RowContent
from mnemo.hosts.claude.memory_index import ARCHIVE_NAME, INDEX_NAME


def plan_row(plan: Plan, folder: Path, row: RowContent) -> list[str]:
    """Give a file a row that loads, in place of any that it has. Returns what the user should be told."""
    current = plan.read(folder / INDEX_NAME) or memory_index.SKELETON
    if memory_index.find_row(current, row.file):
        current = memory_index.remove_row(current, row.file)
    return _plan_index(plan, folder, rollover.add(current, row, partial(_own_age, folder)))


def plan_fit(plan: Plan, folder: Path) -> None:
    """Archive rows from the top, whoever wrote them, until the index loads whole."""
    fitted = rollover.fit(plan.read(folder / INDEX_NAME) or "", lambda _: None)
    if fitted and fitted.moved:
        _plan_index(plan, folder, fitted)


def _plan_index(plan: Plan, folder: Path, fitted: rollover.Fitted) -> list[str]:
    index, archive = folder / INDEX_NAME, folder / ARCHIVE_NAME
    warnings = []
    if count := len(fitted.moved):
        # The archive is written first, so that a crash leaves a row twice rather than nowhere.
        plan.edit(archive, lambda text: rollover.archive(text, fitted.moved), skeleton=rollover.ARCHIVE_SKELETON)
        rows = "row" if count == 1 else f"{count} rows"
        warnings.append(f"{INDEX_NAME} was full, so its oldest {rows} moved to {archive}")
    plan.edit(index, lambda _: fitted.text, skeleton=memory_index.SKELETON, overflow=archive)
    if cut_at := memory_index.measure(fitted.text).cut_at:
        warnings.append(
            f"{index} is too long: the new row loads, but nothing from line {cut_at} on does; "
            "move its prose into topic files"
        )
    return warnings


def _own_age(folder: Path, file: str) -> str | None:
    mark = topics.read_mark(folder / file)
    return mark.id if mark else None  # ids sort by time
