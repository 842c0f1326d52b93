"""Keeping `MEMORY.md` inside the host's cut, by moving its oldest rows to an archive that it links to."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from mnemo.changes.plan import Plan
from mnemo.hosts.claude import memory_index, topics
from mnemo.hosts.claude.index_rows import RowContent, width
from mnemo.hosts.claude.memory_index import ARCHIVE_NAME, INDEX_NAME, MAX_CHARS, MAX_LINES, Row
from mnemo.markdown.lines import read_line

ARCHIVE_LINK = f"Older memories are listed in [{ARCHIVE_NAME}]({ARCHIVE_NAME}); read it when nothing below fits."
ARCHIVE_SKELETON = f"# Archived memory index\n\n{memory_index.ARCHIVE_PREFACE}\n"

# Room left by a rollover, for the next few saves and for the host's own rows.
_SLACK_LINES = 10
_SLACK_CHARS = 2000
# Where prose alone fills the index, each row of ours pushes some of it past the cut.
_MOST_ROWS_ABOVE_PROSE = 20

# For a file that mnemo wrote, something that sorts by age; None for any other.
OwnAge = Callable[[str], str | None]


class Fitted(NamedTuple):
    text: str
    moved: Sequence[Row] = ()  # for `archive`


def rows_for(plan: Plan, folder: Path, file: str) -> Iterator[tuple[Path, str]]:
    """A file's row in the index and in the archive, each with where it stands."""
    for index in (folder / INDEX_NAME, folder / ARCHIVE_NAME):
        if row := memory_index.find_row(plan.read(index) or "", file):
            yield index, row.text


def plan_row(plan: Plan, folder: Path, row: RowContent) -> list[str]:
    """Give a file a row that loads, in place of any that it has. Returns what the user should be told."""
    current = memory_index.remove_row(plan.read(folder / INDEX_NAME) or memory_index.SKELETON, row.file)
    return _plan_index(plan, folder, add(current, row, lambda file: topics.read_id(folder / file)))


def plan_fit(plan: Plan, folder: Path) -> None:
    """Archive rows from the top, whoever wrote them, until the index loads whole."""
    fitted = fit(plan.read(folder / INDEX_NAME) or "", lambda _: None)
    if fitted and fitted.moved:
        _plan_index(plan, folder, fitted)


def _plan_index(plan: Plan, folder: Path, fitted: Fitted) -> list[str]:
    index, archive_path = folder / INDEX_NAME, folder / ARCHIVE_NAME
    warnings = []
    if count := len(fitted.moved):
        # The archive is written first, so that a crash leaves a row twice rather than nowhere.
        plan.edit(archive_path, lambda text: archive(text, fitted.moved), skeleton=ARCHIVE_SKELETON)
        rows = "row" if count == 1 else f"{count} rows"
        warnings.append(f"{INDEX_NAME} was full, so its oldest {rows} moved to {archive_path}")
    plan.edit(index, lambda _: fitted.text, skeleton=memory_index.SKELETON, overflow=archive_path)
    if cut_at := memory_index.measure(fitted.text).cut_at:
        warnings.append(
            f"{index} is too long: the new row loads, but nothing from line {cut_at} on does; "
            "move its prose into topic files"
        )
    return warnings


def add(text: str, entry: RowContent, own_age: OwnAge) -> Fitted:
    """The index with a new row that the host loads."""
    if fitted := fit(memory_index.add_row(text, entry), own_age, keep=entry.file):
        return fitted
    own, _ = _by_age(memory_index.rows(text), own_age)
    moved = own[: -_MOST_ROWS_ABOVE_PROSE // 2] if len(own) >= _MOST_ROWS_ABOVE_PROSE else []
    rest = _linked(memory_index.without_rows(text, moved)) if moved else text
    return Fitted(memory_index.add_row_early(rest, entry), moved)


def fit(text: str, own_age: OwnAge, keep: str | None = None) -> Fitted | None:
    """The index without as many old rows as must go, mnemo's first. None if it is too long even without them."""
    # Line ends count twice, so that the result also fits once git or an editor has made them CRLF.
    if memory_index.measure(text, crlf=True).cut_at is None:
        return Fitted(text)
    text = _linked(text)
    size = memory_index.measure(text, crlf=True)
    own, others = _by_age([row for row in memory_index.rows(text) if row.file != keep], own_age)
    queue = [*own, *others]
    lines, chars = size.lines - MAX_LINES, size.chars - MAX_CHARS
    needed = _count_to_free(queue, lines, chars)
    if needed is None:
        return None
    wanted = _count_to_free(queue, lines + _SLACK_LINES, chars + _SLACK_CHARS) or len(queue)
    # Slack alone never costs the newer half of mnemo's rows, nor a first row of anybody else's.
    spare = len(own) // 2 if needed <= len(own) else len(own) + len(others) // 2
    moved = sorted(queue[: max(needed, min(wanted, spare))], key=lambda row: row.line)
    return Fitted(memory_index.without_rows(text, moved), moved)


def archive(text: str, moved: Sequence[Row]) -> str:
    """The archive with these rows at its end, word for word, each under its table's heading. None is added twice."""
    lines = text.removesuffix("\n").split("\n")
    block = text.rpartition("\n\n")[2]
    present = f"\n{text}\n"
    # The heading of the table that ends the archive, None for a list, "" for anything else.
    current = None if read_line(block).marker else "\n".join(block.split("\n", 2)[:2]) if "|" in block else ""
    for row in moved:
        if f"\n{row.text}\n" in present:
            continue
        if row.header != current:
            if lines[-1].strip():
                lines.append("")
            if row.header:
                lines.append(row.header)
            current = row.header
        lines.append(row.text)
    return "\n".join(lines) + "\n"


def _linked(text: str) -> str:
    at = text.find(ARCHIVE_NAME)
    if at >= 0 and text.count("\n", 0, at) < 20:
        return text
    return text if ARCHIVE_LINK in text else memory_index.insert_at_top(text, ARCHIVE_LINK)


def _by_age(rows: Sequence[Row], own_age: OwnAge) -> tuple[list[Row], list[Row]]:
    """mnemo's rows and the others, each oldest first. Others are taken to have been added at the end."""
    ages = {row.file: own_age(row.file) for row in rows}
    own = sorted((row for row in rows if ages[row.file]), key=lambda row: ages[row.file] or "")
    return own, [row for row in rows if not ages[row.file]]


def _count_to_free(queue: Sequence[Row], lines: int, chars: int) -> int | None:
    for count, row in enumerate(queue, 1):
        height = row.last_line - row.line + 1
        lines, chars = lines - height, chars - width(row.text) - height - 1
        if lines <= 0 and chars <= 0:
            return count
    return None
