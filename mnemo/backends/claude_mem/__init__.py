"""claude-mem: one observation for each memory, through a worker that is already running."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mnemo import time_limits
from mnemo.backends.base import Delivery, Diagnosis
from mnemo.backends.claude_mem.worker import WAIT_SECONDS, Worker, project_name, worker_url
from mnemo.backends.provenance import note_name
from mnemo.changes.reversal import Reversal
from mnemo.config import Config
from mnemo.errors import MnemoError, UnavailableError
from mnemo.memory import Outcome
from mnemo.projects import Project

NAME = "claude_mem"


def deliver(delivery: Delivery) -> Outcome:
    memory = delivery.memory
    if memory.properties.get("private"):
        return Outcome(NAME, "skipped", reason="the memory is private")
    if memory.existing_note and not (memory.amends or memory.replaces) and NAME not in memory.also:
        return Outcome(NAME, "unchanged", reason=f"saved before; `--also {NAME}` sends it anyway")
    worker = _worker(delivery.config)
    if delivery.change.dry_run:
        return Outcome(NAME, "written", worker.url)
    if NAME not in delivery.frozen:
        delivery.freeze(NAME, _request(delivery, worker.version()))
    request = delivery.frozen[NAME]
    number = worker.save(request)
    if _was_there_before(worker, number, request):
        return Outcome(NAME, "unchanged", worker.observation_url(number), "it already holds this text")
    delivery.change.record_remote(NAME, {"url": worker.url, "id": number, "title": request["title"]})
    return Outcome(NAME, "written", worker.observation_url(number))


def take_back(config: Config, handle: Mapping[str, Any]) -> Reversal:
    worker = Worker(handle["url"])
    observation = worker.observation(handle["id"])
    # A database that was started afresh gives the same number to something else.
    if observation and observation.get("title") == handle["title"]:
        worker.delete(handle["id"])
    return Reversal(worker.observation_url(handle["id"]), "removed")


def diagnose(config: Config, project: Project, vault: str) -> Diagnosis:
    url = None
    try:
        worker = _worker(config)
        url = worker.url
        if not config.enabled(NAME):
            return Diagnosis(True, url, f"off; set `cascade.{NAME}.enabled` to true to use it")
        return Diagnosis(True, url, f"worker {worker.version()}, project {project_name(project)}")
    except MnemoError as error:
        return Diagnosis(False, url, str(error))


def _worker(config: Config) -> Worker:
    return Worker(worker_url(config[f"cascade.{NAME}.url"]), time_limits.capped(WAIT_SECONDS))


def _request(delivery: Delivery, version: str) -> dict[str, Any]:
    memory, note = delivery.memory, note_name(delivery)
    origin = {"note": note, "vault": Path(memory.vault).name if note else None, "claude_mem_version": version}
    origin = {key: value for key, value in origin.items() if value}
    # Some workers drop `metadata`, so the text says where it came from too.
    footer = "; ".join(f"{key}: {value}" for key, value in origin.items())
    corrected = "".join(
        f"\n\nThis corrects an earlier memory, now wrong: {Path(path).stem}" for path in memory.replaces.values()
    )
    return {
        "title": memory.title,
        "text": f"{memory.text.strip()}{corrected}\n\n[{footer}]",
        "project": project_name(memory.project),
        "metadata": {**origin, "mnemo_id": memory.id, "mnemo_change": delivery.change.id, "kind": memory.kind},
    }


def _was_there_before(worker: Worker, number: int, request: Mapping[str, Any]) -> bool:
    """Whether the worker answered with another save's observation, which undoing this one must spare."""
    try:
        metadata = (worker.observation(number) or {}).get("metadata")
        metadata = json.loads(metadata) if isinstance(metadata, str) else metadata
    except (UnavailableError, ValueError):
        return False
    ours = request["metadata"]["mnemo_change"]
    return isinstance(metadata, dict) and metadata.get("mnemo_change", ours) != ours
