"""The MCP memory server's file: a note for each entity, with its observations, and its relations as links."""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mnemo.dates import parse_date
from mnemo.errors import MnemoError
from mnemo.hosts.claude import config_dir, read_settings
from mnemo.imports.base import Bad, Item, Job, Reading, Record, link_to_record, shown_path, source_name
from mnemo.memory import KINDS, MAX_TEXT_BYTES
from mnemo.textfile import read_any
from mnemo.vault.files import modified_on
from mnemo.workspace import Workspace

TITLE = "the MCP memory server's file"

_MAX_BYTES = 64 * 1024 * 1024
_SETTING = "MEMORY_FILE_PATH"
_INSTALLED = ".npm/_npx/*/node_modules/@modelcontextprotocol/server-memory/dist/memory.json*"
_OTHER_KINDS = ("rule", "noop", "session")


@dataclass
class _Entity:
    line: int
    type: str = ""
    date: str | None = None
    observations: list[str] = field(default_factory=list)
    relations: list[tuple[str, str]] = field(default_factory=list)

    @property
    def kind(self) -> str:
        return self.type.lower() if self.type.lower() in KINDS and self.type.lower() not in _OTHER_KINDS else "fact"


def recognises(path: Path) -> bool:
    return path.is_file() and path.suffix.lower() in (".jsonl", ".json", ".ndjson")


def find(workspace: Workspace) -> Iterator[Path]:
    project = workspace.project
    top, own = project.worktree, config_dir() if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()
    user = read_settings(own / ".claude.json")
    files = (top / ".mcp.json", top / ".cursor/mcp.json", top / ".vscode/mcp.json")
    settings = [user, _part(user, "projects", str(project.root)), *map(read_settings, files)]
    servers = [
        server for each in settings for name in ("mcpServers", "servers") for server in _part(each, name).values()
    ]
    for value in filter(None, (os.environ.get(_SETTING), *(_part(each, "env").get(_SETTING) for each in servers))):
        named = str(value).replace("${workspaceFolder}", str(top)).replace("${HOME}", "~").replace("\0", "")
        yield top / os.path.expanduser(named)
    yield from (path for path in (top / "memory.jsonl", top / "memory.json") if not path.is_symlink())
    yield from Path.home().glob(_INSTALLED)


def read(job: Job) -> Reading:
    if job.path.is_dir():
        raise MnemoError(f"{job.path} is a folder; give the server's file, such as memory.jsonl")
    entities: dict[str, _Entity] = {}
    bad = []
    for number, value in _values(read_any(job.path, _MAX_BYTES)):
        if reason := _add(entities, number, value):
            bad.append(Bad(f"line {number}", reason))
    if bad and not entities:
        raise MnemoError(f"{job.path} has no entity of the MCP memory server ({bad[0].where}: {bad[0].reason})")
    return Reading(len(bad) + len(entities), _items(job, entities, bad))


def _part(settings: object, *names: str) -> dict[str, Any]:
    for name in names:
        settings = settings.get(name) if isinstance(settings, dict) else None
    return settings if isinstance(settings, dict) else {}


def _parsed(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _values(text: str) -> Iterator[tuple[int, object]]:
    """One for each line. One array is taken too, and so is the object that the tool `read_graph` returns."""
    graph = _parsed(text)
    if isinstance(graph, dict) and isinstance(graph.get("entities"), list):
        for name, listed in (("entity", graph["entities"]), ("relation", graph.get("relations"))):
            for each in listed if isinstance(listed, list) else ():
                yield 1, {**each, "type": name} if isinstance(each, dict) else each
    elif isinstance(graph, list):
        yield from ((1, each) for each in graph)
    else:
        lines = enumerate(text.split("\n"), 1)
        yield from ((number, _parsed(line.lstrip("\ufeff"))) for number, line in lines if line.strip())


def _add(entities: dict[str, _Entity], number: int, value: object) -> str | None:
    """Returns what is wrong with it, if anything."""
    if not isinstance(value, dict):
        return "it is not a JSON object"
    fields = {name.lower(): each for name, each in value.items()}
    needed = {"entity": ("name",), "relation": ("from", "to", "relationtype")}.get(
        str(fields.get("type")).strip().lower()
    )
    if not needed:
        return "its type is neither entity nor relation"
    if missing := [name for name in needed if not (isinstance(fields.get(name), str) and fields[name].strip())]:
        return f"it has no `{missing[0]}`"
    observations = fields.get("observations") or []
    if not isinstance(observations, list) or not all(isinstance(each, str | int | float) for each in observations):
        return "its observations are not a list of texts"
    name, *relation = (" ".join(fields[each].split()) for each in needed)
    entity = entities.setdefault(name, _Entity(number))
    if relation:
        entity.relations.append((relation[1].replace("_", " "), relation[0]))
    else:
        day = parse_date(fields.get("createdat"))  # some versions wrote it
        entity.line, entity.type = number, " ".join(str(fields.get("entitytype") or "").split())
        entity.date = day.isoformat() if day else None
        entity.observations += filter(None, (str(each).strip() for each in observations))
    return None


def _items(job: Job, entities: dict[str, _Entity], bad: list[Bad]) -> Iterator[Item]:
    yield from bad
    config, modified = job.workspace.config, modified_on(job.path.stat())
    source = f"MCP memory server, {shown_path(job.path, job.workspace.project)}"
    origin = source_name(job.path, job.workspace.project)
    for name, entity in entities.items():
        related = (
            f"{how} {link_to_record(other, entities[other].kind, other, config) if other in entities else other}"
            for how, other in entity.relations
        )
        lines = ["- " + each.replace("\n", "\n  ") for each in dict.fromkeys([*entity.observations, *related])]
        opening = f"{name} ({entity.type})" if entity.type else name
        for parts in _within_limit(lines):
            text, date = "\n".join([opening, "", *parts]), entity.date or modified
            record = Record(f"line {entity.line}", text, source, date, name, entity.kind)
            yield record._replace(name=f"{origin}/{name}", parts=parts)


def _within_limit(lines: list[str]) -> list[list[str]]:
    """An entity may outgrow one save. The further runs of its lines are added to the note of the first."""
    runs: list[list[str]] = [[]]
    size = 0
    for line in lines:
        if runs[-1] and size + len(line) > MAX_TEXT_BYTES // 5:  # a character may take four bytes
            runs.append([])
            size = 0
        runs[-1].append(line)
        size += len(line) + 1
    return runs
