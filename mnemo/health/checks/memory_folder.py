"""The agent's memory folder: how much of `MEMORY.md` loads, and whether its rows and the files agree."""

import os
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from urllib.parse import quote

from mnemo.changes.plan import Plan
from mnemo.errors import MnemoError, describe
from mnemo.health.findings import Finding, Repair, Severity
from mnemo.health.subject import Subject
from mnemo.hosts import claude
from mnemo.hosts.claude import memory_index, rollover, topics
from mnemo.hosts.claude.index_rows import RowContent
from mnemo.hosts.claude.memory_index import ARCHIVE_NAME, INDEX_NAME, MAX_CHARS, MAX_LINES, Row
from mnemo.hosts.claude.rollover import plan_fit, plan_row
from mnemo.hosts.claude.sharing import shared_memory
from mnemo.hosts.registry import runtimes
from mnemo.masking.secrets import mask
from mnemo.text.titles import make_title
from mnemo.text.triggers import triggers
from mnemo.textfile import Decoded, WideTextError, fold, read_markdown, read_text, size_label

NAME = "memory_index"

_NOTED_SHARE = 0.5
_NEAR_SHARE = 0.85
_INTRODUCTION_CHARS = 300


def check(subject: Subject) -> Iterable[Finding]:
    used = {claude.memory_dir(each): each for each in subject.projects if not claude.auto_memory_off(each)}
    for folder, project in used.items():
        if shared := shared_memory(project, folder):
            message, _, fix = shared.rpartition("; ")
            yield Finding(NAME, "warning", str(folder), message, fix)
    folders: dict[Path, Path | None] = {folder: project.worktree for folder, project in used.items()}
    for folder in (host.memory_dir(subject.project, user_level=True) for host in runtimes()):
        if os.path.isfile(folder / INDEX_NAME):
            folders.setdefault(folder, None)  # no host loads these by itself, so none cuts them
    for folder, worktree in folders.items():
        try:
            index, archive = _read(folder / INDEX_NAME), _read(folder / ARCHIVE_NAME)
        except WideTextError:
            continue  # the `encoding` check names it
        except (OSError, MnemoError) as error:
            message = f"its index cannot be read ({describe(error)})"
            yield Finding(NAME, "error", str(folder / INDEX_NAME), message, "make it a readable text file")
            continue
        if worktree:
            yield from _size(folder, index, subject.config["memory.indexWarnKB"])
            yield from _prose(folder, index.text)
        yield from _rows_and_files(subject, folder, {INDEX_NAME: index.text, ARCHIVE_NAME: archive.text}, worktree)


def _read(path: Path) -> Decoded:
    return read_markdown(path) if os.path.exists(path) else Decoded("")


def _size(folder: Path, index: Decoded, warn_kb: float) -> Iterator[Finding]:
    path = str(folder / INDEX_NAME)
    size = memory_index.measure(index.text, crlf="\r\n" in index.raw)
    usage = f"{size.lines:,} of {MAX_LINES} lines and {size.chars:,} of {MAX_CHARS:,} characters"
    share, stored = max(size.lines / MAX_LINES, size.chars / MAX_CHARS), len(index.raw.encode("utf-8", "replace"))
    if size.cut_at:
        lost = [row.file for row in memory_index.rows(index.text) if not size.loads(row.line)]
        message = f"it has {usage}, so nothing from line {size.cut_at} on loads"
        if lost:
            message += f": {len(lost):,} rows, from {lost[0]} on" if lost[1:] else f": the row for {lost[0]}"
        can_fit = rollover.fit(index.text, lambda _: None) is not None
        fix = f"move its oldest rows to {ARCHIVE_NAME}" if can_fit else "move its prose into topic files"
        repair = Repair(partial(plan_fit, folder=folder), in_vault=False) if can_fit else None
        yield Finding(NAME, "error", path, message, fix, size.cut_at, rank=share, repair=repair)
    elif (is_large := stored > warn_kb * 1024) or share >= _NOTED_SHARE:
        message = f"it is at {share:.0%} of what Claude Code loads: {usage}"
        message += f"; its {size_label(stored)} are over `memory.indexWarnKB`" if is_large else ""
        severity: Severity = "warning" if is_large or share >= _NEAR_SHARE else "info"
        yield Finding(NAME, severity, path, message, "remove rows that you no longer need", rank=share)


def _prose(folder: Path, text: str) -> Iterator[Finding]:
    if lines := memory_index.prose(text):
        chars = sum(len(line) for _, line in lines)
        yield Finding(
            NAME,
            "warning" if chars > _INTRODUCTION_CHARS else "info",
            str(folder / INDEX_NAME),
            f"every session loads its {len(lines):,} line{'s' * (len(lines) != 1)} of prose ({chars:,} characters)",
            "move the prose into topic files, and keep one row for each",
            lines[0][0],
            rank=chars / MAX_CHARS,
        )


def _rows_and_files(subject: Subject, folder: Path, texts: dict[str, str], worktree: Path | None) -> Iterator[Finding]:
    files = [path.relative_to(folder).as_posix() for path in topics.files(folder)]
    rows = [(name, row) for name, text in texts.items() for row in memory_index.rows(text)]
    # The disk decides, since some take another letter case or accent form for the same name.
    listed = {_identity(folder / row.file) for _, row in rows}
    unlisted = [file for file in files if _identity(folder / file) not in listed]
    for name, row in rows:
        if _exists(subject, row, folder, worktree):
            continue
        namesakes = [file for file in unlisted if Path(file).name.lower() == Path(row.file).name.lower()]
        moved_to = namesakes[0] if len(namesakes) == 1 and row.file in row.text else None
        unlisted = [file for file in unlisted if file != moved_to]
        yield _row_with_no_file(folder / name, row, moved_to)
    if unlisted:
        # A file may also be reached through a sentence of the index, or through a topic file that has a row.
        reachable = [*texts.values(), *(_topic_text(folder / file) for file in set(files) - set(unlisted))]
        mentions = "\n".join(reachable)
        yield from (_file_with_no_row(folder, file) for file in unlisted if not _is_mentioned(file, mentions))


def _identity(path: Path) -> tuple[str, int | None]:
    try:
        number = path.lstat().st_ino
    except (OSError, ValueError):
        number = None
    return fold(os.path.normpath(path)), number


def _exists(subject: Subject, row: Row, folder: Path, worktree: Path | None) -> bool:
    """Whether a row's file is in the memory folder, the project or the vault."""
    if "\0" in row.file:
        return False
    if any(os.path.exists(start / os.path.expanduser(row.file)) for start in (folder, worktree) if start):
        return True
    return "[[" in row.text and not subject.vault_problem and bool(subject.index.named(Path(row.file).stem))


def _is_mentioned(file: str, text: str) -> bool:
    spellings = (f"({file})", f"({quote(file)})", f"(./{file})", f"`{file}`", f" {file}", f"[[{file[:-3]}]]")
    return any(spelling in text for spelling in spellings)


def _row_with_no_file(index: Path, row: Row, moved_to: str | None) -> Finding:
    def revise(text: str) -> str:
        if moved_to and (current := memory_index.find_row(text, row.file)):
            return text.replace(current.text, current.text.replace(row.file, quote(moved_to)), 1)
        return memory_index.remove_row(text, row.file)

    def plan_repair(plan: Plan) -> None:
        if plan.read(index) is not None and not os.path.exists(index.parent / row.file):
            plan.edit(index, revise)

    # An item that merely opens with a file's name may be a remark worth keeping.
    is_only_a_pointer = row.header or "](" in row.text
    repair = Repair(plan_repair, in_vault=False) if moved_to or is_only_a_pointer else None
    fix = f"point the row at {moved_to}" if moved_to else "remove the row, or bring the file back"
    message = f"its row for {row.file} has no file"
    return Finding(NAME, "warning", str(index), message, fix, row.line, row.file, repair=repair)


def _file_with_no_row(folder: Path, file: str) -> Finding:
    def plan_repair(plan: Plan) -> None:
        indexes = (plan.read(folder / name) or "" for name in (INDEX_NAME, ARCHIVE_NAME))
        has_row = any(memory_index.find_row(text, file) for text in indexes)
        if os.path.exists(folder / file) and not has_row:
            plan_row(plan, folder, _row_for(folder, file))

    message, fix = f"no row in {INDEX_NAME} leads to it, so the agent will not find it", "add a row, or remove the file"
    return Finding(
        NAME, "warning", str(folder / file), message, fix, target=file, repair=Repair(plan_repair, in_vault=False)
    )


def _row_for(folder: Path, file: str) -> RowContent:
    topic = topics.parse(mask(_topic_text(folder / file))[0])
    summary = topic.description or topic.body
    title = make_title(summary) if summary.strip() else topic.name or Path(file).stem
    return RowContent(file, title, triggers(f"{summary}\n{topic.body}", title), topic.date or "", topic.type or "")


def _topic_text(path: Path) -> str:
    try:
        return read_text(path)
    except (OSError, MnemoError):
        return ""
