"""claude-mem's database: its observations, and what its session summaries say was learned."""

import datetime
import json
import os
import re
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import cache, partial
from pathlib import Path, PurePosixPath
from typing import Any

from mnemo import state
from mnemo.dates import parse_date
from mnemo.errors import MnemoError
from mnemo.hosts.claude_mem import data_dir
from mnemo.imports.base import Bad, Item, Job, Reading, Record
from mnemo.memory import KINDS
from mnemo.projects import Project, find_project, known_project
from mnemo.textfile import decode, without_stray_bytes
from mnemo.workspace import Workspace

TITLE = "claude-mem's database"

_FILE = "claude-mem.db"
_PAGE = 500
_KINDS = {"decision": "decision", "bugfix": "gotcha", **dict.fromkeys(("feature", "refactor", "change"), "activity")}
_MANUAL = "Manual memory"
_FOOTER = r"\n\n\[(?:note: (.*); vault: .*; )?claude_mem_version: [^\n]*\]\s*\Z"  # that mnemo's saves end with
_SUMMARY_PARTS = ("learned", "request", "completed", "investigated", "next_steps", "notes")

Row = dict[str, Any]


def recognises(path: Path) -> bool:
    if path.is_file():
        with path.open("rb") as file:
            return file.read(16) == b"SQLite format 3\0"
    return (path / _FILE).is_file()


def find(workspace: Workspace) -> list[Path]:
    return [data_dir(os.environ) / _FILE]


def read(job: Job) -> Reading:
    database = _Database(job.path / _FILE if job.path.is_dir() else job.path)
    wanted: dict[str, list[int]] = {"observations": [], "session_summaries": []}
    others = set()
    for table, numbers in wanted.items():
        columns = {row["name"] for row in database.ask(f"PRAGMA table_info({table})")}
        if not {"id", "project", "learned" if table != "observations" else "type"} <= columns:
            if table == "observations":
                raise MnemoError(f"{database.path} has no observations of claude-mem's; give its {_FILE}")
            continue
        owner = "coalesce(nullif(merged_into_project, ''), project)" if "merged_into_project" in columns else "project"
        is_kept = "1" if table == "observations" else "trim(learned) != ''"
        listing = f"SELECT {owner} AS owner, json_group_array(id) AS ids FROM {table} WHERE {is_kept} GROUP BY 1"
        for row in database.ask(listing):
            if job.all_projects or _is_ours(str(row["owner"]), job):
                numbers += json.loads(row["ids"])
            else:
                others.add(str(row["owner"]))
    total = sum(map(len, wanted.values()))
    if others and not total:
        job.warnings.append(
            f"it has nothing for {job.workspace.project.name}, but has for {', '.join(sorted(others)[:8])}; "
            "name one with --project, or take all with --all-projects"
        )
    return Reading(total, _items(job, database, wanted))


class _Database:
    """Read without leaving a trace in its folder, and without keeping a running worker from its checkpoints."""

    def __init__(self, path: Path) -> None:
        self.path = self._opened = Path(os.path.realpath(path))
        if not (self.path.is_file() and recognises(self.path)):
            raise MnemoError(f"{path} is not a SQLite database; give claude-mem's {_FILE}, or its folder")
        if os.path.exists(f"{self.path}-wal") and not os.path.exists(f"{self.path}-shm"):
            # As in a backup. SQLite cannot read that log without making a file beside it.
            self._scratch = tempfile.TemporaryDirectory(dir=state.private_dir(state.home()), prefix="import-")
            self._opened = Path(self._scratch.name, _FILE)
            for ending in ("", "-wal"):
                shutil.copyfile(f"{self.path}{ending}", f"{self._opened}{ending}")

    def ask(self, query: str, *parameters: object) -> list[Row]:
        """Each question opens it anew, as the worker may start or stop in between, or even meanwhile."""
        for pause in (0.02, 0.1, 0.5):
            with suppress(MnemoError):
                return self._ask_once(query, parameters)
            time.sleep(pause)
        return self._ask_once(query, parameters)

    def _ask_once(self, query: str, parameters: tuple[object, ...]) -> list[Row]:
        # Even read-only, SQLite would make a log where there is none, and write to the log's index.
        mode = "readonly_shm=1" if os.path.exists(f"{self.path}-wal") else "immutable=1"
        options = f"?mode=ro&{mode}" if self._opened == self.path else ""
        try:
            with closing(sqlite3.connect(self._opened.as_uri() + options, uri=True, timeout=10)) as connection:
                connection.row_factory, connection.text_factory = sqlite3.Row, _text
                return [dict(row) for row in connection.execute(query, parameters)]
        except sqlite3.Error as error:
            raise MnemoError(f"cannot read {self.path} ({error}); try again, or give a backup of it") from None


def _items(job: Job, database: _Database, wanted: dict[str, list[int]]) -> Iterator[Item]:
    project_of = cache(partial(_project, job=job))
    for table, numbers in wanted.items():
        label, convert = ("observation", _observation) if table == "observations" else ("summary", _summary)
        numbers.sort()
        for start in range(0, len(numbers), _PAGE):
            query = f"SELECT * FROM {table} WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id"
            for row in database.ask(query, json.dumps(numbers[start : start + _PAGE])):
                where = f"{label} {row['id']}"
                project = project_of(str(row.get("merged_into_project") or row["project"]))
                record = convert(row, Record(where, "", f"claude-mem {where}", _date(row), project=project), job)
                yield record if record.text else Bad(where, "it has no text")


def _observation(row: Row, record: Record, job: Job) -> Record:
    title, subtitle, story = (_text(row.get(name)) for name in ("title", "subtitle", "narrative"))
    story, concepts = story or _text(row.get("text")), _listed(row.get("concepts"))
    kind: str | None = (
        "gotcha" if "gotcha" in concepts and row["type"] != "decision" else _KINDS.get(row["type"], "fact")
    )
    metadata = _json(row.get("metadata"))
    metadata = metadata if isinstance(metadata, dict) else {}
    saved_as = _text(metadata.get("mnemo_id"))
    if footer := re.search(_FOOTER, story):  # some workers drop the metadata
        story, notes = story[: footer.start()], job.workspace.index().once_named(footer[1]) if footer[1] else []
        saved_as = saved_as or next((note.id for note in notes if note.id), "")
    if subtitle == _MANUAL:
        subtitle, kind = "", next((each for each in KINDS if each == metadata.get("kind")), None)
        title = "" if story.startswith(title.removesuffix("...")) else title  # the worker cut it from the text
    facts = "\n".join(f"- {fact}" for fact in _listed(row.get("facts")))
    paths = _listed(row.get("files_modified")) or _listed(row.get("files_read"))
    return record._replace(
        text="\n\n".join(filter(None, dict.fromkeys((subtitle, story, facts)))) or title,
        title=title,
        kind=kind,
        files=[file for path in paths if record.project and (file := _in_project(path, record.project))],
        properties={"concepts": concepts, "private": row["type"] == "sensitive"},
        saved_as=saved_as,
    )


def _summary(row: Row, record: Record, job: Job) -> Record:
    learned, *rest = ((name.replace("_", " ").capitalize(), _text(row.get(name))) for name in _SUMMARY_PARTS)
    text = "\n\n".join([learned[1], *(f"**{label}:** {part}" for label, part in rest if part)])
    return record._replace(text=text.strip(), title=_text(row.get("request")), kind="insight")


def _is_ours(name: str, job: Job) -> bool:
    """claude-mem calls a project by its folder, and a work tree `folder/tree`."""
    project = job.workspace.project
    names = {job.project} if job.project else {project.root.name}
    return not {name.casefold(), name.partition("/")[0].casefold()}.isdisjoint(map(str.casefold, names))


def _project(name: str, job: Job) -> Project:
    here, name = job.workspace.project, name.partition("/")[0] or name
    if name.casefold() == here.root.name.casefold():
        return here
    root = known_project(None, name)
    return find_project(root) if root else Project(name, f"name:{name}", here.root, here.worktree, here.cwd)


def _in_project(path: str, project: Project) -> str | None:
    file = PurePosixPath(path.replace("\\", "/"))
    if project.in_git and file.is_relative_to(project.root.as_posix()):
        return str(file.relative_to(project.root.as_posix()))
    return None if file.is_absolute() or ":" in path or ".." in file.parts or path[0] == "~" else str(file)


def _date(row: Row) -> str | None:
    with suppress(TypeError, ValueError, OverflowError, OSError):
        if (epoch := float(row.get("created_at_epoch") or 0)) > 0:
            return datetime.date.fromtimestamp(epoch / 1000 if epoch > 1e11 else epoch).isoformat()
    day = parse_date(row.get("created_at"))
    return day.isoformat() if day else None


def _text(value: object) -> str:
    return without_stray_bytes(decode(value).text) if isinstance(value, bytes) else str(value or "").strip()


def _json(value: object) -> object:
    try:
        return json.loads(_text(value))
    except (ValueError, RecursionError):
        return _text(value)


def _listed(value: object) -> list[str]:
    """A JSON array; whatever else is there counts as one item, so that it is not lost."""
    items = _json(value)
    return list(filter(None, map(_text, items if isinstance(items, list) else [items])))
