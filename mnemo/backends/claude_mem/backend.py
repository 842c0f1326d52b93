"""The claude-mem backend: saving, following, erasing and undoing."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from mnemo import time_limits
from mnemo.backends.base import Delivery, Diagnosis, Erased, Fate, Followed, Note, Place, Step, Target
from mnemo.backends.claude_mem import sources as sources
from mnemo.backends.claude_mem.worker import WAIT_SECONDS, Worker, project_name, worker_url
from mnemo.changes.executor import Change
from mnemo.changes.reversal import Reversal
from mnemo.config import Config
from mnemo.errors import MnemoError, UnavailableError
from mnemo.memory import Action, Outcome, fingerprint

NAME = "claude_mem"


def deliver(delivery: Delivery) -> Outcome:
    memory = delivery.memory
    if delivery.action is Action.REPEAT and NAME not in memory.also:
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
    delivery.change.record_remote(NAME, {"url": worker.url, "id": number, "mark": fingerprint(request["title"])})
    return Outcome(NAME, "written", worker.observation_url(number))


def follow(note: Note, change: Change) -> Iterator[Followed]:
    """Delete the observation and send it anew, as it cannot be edited. A superseded one stays."""
    sent = [step for step in note.steps if "id" in step["handle"]]
    if not sent or note.fate is Fate.SUPERSEDED or (note.memory and note.says_the_same is not False):
        return
    for step in sent if not change.dry_run else ():
        _delete(step)
    change.record_remote(NAME, {"url": sent[-1]["handle"]["url"]})
    if note.memory:
        text = "\n\n".join([note.memory.text, *(text for _, text in note.amendments)])
        deliver(Delivery(replace(note.memory, text=text), note.place, change))
    yield Followed(_address(sent[-1]))


def erase(target: Target, change: Change) -> Erased:
    sent = [step for step in target.steps if step.get("backend") == NAME and "id" in step.get("handle", ())]
    removed, left, failed = [], [], []
    for step in sent:
        try:
            _delete(step)
            removed.append(_address(step))
        except MnemoError as error:
            failed.append(f"claude-mem's observation {step['handle']['id']} ({error})")
    if target.place.config.enabled(NAME) and (target.is_corrected or not target.steps):
        left.append("claude-mem, where a correction names it or the journal no longer says what was sent")
    return Erased(removed, left, failed)


def reverse(step: Step, place: Place, change: Change) -> Reversal:
    if "id" not in step["handle"]:
        return Reversal(step["handle"]["url"], "unchanged", "claude-mem cannot bring back what it has deleted")
    if not change.dry_run:
        _delete(step)
    return Reversal(_address(step), "removed")


def diagnose(place: Place) -> Diagnosis:
    config, project = place.config, place.project
    url = None
    try:
        worker = _worker(config)
        url = worker.url
        if not config.enabled(NAME):
            return Diagnosis(True, url, f"off; set `cascade.{NAME}.enabled` to true to use it")
        return Diagnosis(True, url, f"worker {worker.version()}, project {project_name(project)}")
    except MnemoError as error:
        return Diagnosis(False, url, str(error))


def _address(step: Step) -> str:
    return Worker(step["handle"]["url"]).observation_url(step["handle"]["id"])


def _delete(step: Step) -> None:
    """Delete an observation if its title is still ours: a new database gives its number to something else."""
    handle, worker = step["handle"], Worker(step["handle"]["url"])
    found = worker.observation(handle["id"])
    if found and (fingerprint(str(found.get("title"))) == handle.get("mark", fingerprint(handle.get("title", "")))):
        worker.delete(handle["id"])


def _worker(config: Config) -> Worker:
    return Worker(worker_url(config[f"cascade.{NAME}.url"]), time_limits.capped(WAIT_SECONDS))


def _request(delivery: Delivery, version: str) -> dict[str, Any]:
    memory, note = delivery.memory, delivery.note_name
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
