"""The claude-mem backend: saving, following, erasing and undoing."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from mnemo import time_limits
from mnemo.backends.base import Delivery, Diagnosis, Erased, Fate, Followed, Note, Place, Step, Target
from mnemo.backends.claude_mem import sources as sources
from mnemo.backends.claude_mem.worker import WAIT_SECONDS, Worker, project_name, worker_url
from mnemo.changes import journal
from mnemo.changes.executor import Change
from mnemo.changes.reversal import Reversal
from mnemo.config import Config
from mnemo.errors import MnemoError, UnavailableError
from mnemo.memory import Action, Outcome, fingerprint

NAME = "claude_mem"
_CORRECTS = "This corrects an earlier memory, now wrong: "


def deliver(delivery: Delivery) -> Outcome:
    memory = delivery.memory
    if delivery.action is Action.REPEAT and NAME not in memory.also:
        return Outcome(NAME, "unchanged", reason=f"saved before; `--also {NAME}` sends it anyway")
    worker = _worker(delivery.config)
    if delivery.change.dry_run:
        return Outcome(NAME, "written", worker.url)
    # An observation cannot be edited, so a move sends it anew.
    earlier = _observations(step for step in delivery.copy.steps if step["id"] != delivery.change.id)
    if NAME not in delivery.frozen:
        delivery.freeze(NAME, _request(delivery, worker.version(), [each["narrative"] for _, each in earlier]))
    _take_out(earlier, delivery.change)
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
    if note.fate is Fate.MOVED:
        found = [] if change.dry_run else _observations(sent)
        _take_out(found, change)
        yield from [Followed(_address(sent[-1]))] * bool(found or change.dry_run)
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
    if "request" in step["handle"]:
        return _send_again(step, place, change)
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


def _observations(steps: Iterable[Step]) -> list[tuple[Step, dict[str, Any]]]:
    """Those that these steps sent, if their titles are still ours: a new database gives a number to something else."""
    own = {}
    for step in (step for step in steps if "id" in step["handle"]):
        handle = step["handle"]
        found = Worker(handle["url"]).observation(handle["id"])
        if found and fingerprint(str(found.get("title"))) == handle.get("mark", fingerprint(handle.get("title", ""))):
            own[_address(step)] = step, {**found, "narrative": str(found.get("narrative") or "")}
    return list(own.values())


def _delete(step: Step) -> None:
    if _observations([step]):
        Worker(step["handle"]["url"]).delete(step["handle"]["id"])


def _take_out(observations: Iterable[tuple[Step, Mapping[str, Any]]], change: Change) -> None:
    """Delete them for a move, and journal what an undo needs to send them again."""
    for step, found in observations:
        request = {"title": found["title"], "text": found["narrative"], "project": found.get("project")}
        handle = {"url": step["handle"]["url"], "request": {**request, "metadata": _metadata(found)}, "sent": step}
        change.record_remote(NAME, handle)
        Worker(handle["url"]).delete(step["handle"]["id"])


def _send_again(step: Step, place: Place, change: Change) -> Reversal:
    """The new observation is journalled with the change that sent the old one, for a later undo or forget."""
    worker, sent = Worker(step["handle"]["url"]), step["handle"]["sent"]
    note = place.index(sent["vault"]).with_id(step["subject"]) if sent.get("vault") else None
    if note and note.private:
        return Reversal(worker.url, "unchanged", "its note is private")
    if change.dry_run:
        return Reversal(worker.url, "restored")
    handle = {**sent["handle"], "id": worker.save(step["handle"]["request"])}
    journal.append(sent["id"], "remote", {**sent, "handle": handle})
    return Reversal(worker.observation_url(handle["id"]), "restored")


def _worker(config: Config) -> Worker:
    return Worker(worker_url(config[f"cascade.{NAME}.url"]), time_limits.capped(WAIT_SECONDS))


def _request(delivery: Delivery, version: str, earlier: Sequence[str]) -> dict[str, Any]:
    memory, note = delivery.memory, delivery.note_name
    origin = {"note": note, "vault": Path(memory.vault).name if note else None, "claude_mem_version": version}
    origin = {key: value for key, value in origin.items() if value}
    # Some workers drop `metadata`, so the text says where it came from too.
    footer = "; ".join(f"{key}: {value}" for key, value in origin.items())
    corrected = [f"{_CORRECTS}{Path(path).stem}" for path in memory.replaces.values()]
    corrected += (line for text in earlier for line in text.split("\n") if line.startswith(_CORRECTS))
    parts = [memory.text.strip(), *(text for _, text in memory.amendments), *corrected, f"[{footer}]"]
    return {
        "title": memory.title,
        "text": "\n\n".join(parts),
        "project": project_name(memory.project),
        "metadata": {**origin, "mnemo_id": memory.id, "mnemo_change": delivery.change.id, "kind": memory.kind},
    }


def _was_there_before(worker: Worker, number: int, request: Mapping[str, Any]) -> bool:
    """Whether the worker answered with another save's observation, which undoing this one must spare."""
    try:
        metadata = _metadata(worker.observation(number) or {})
    except UnavailableError:
        return False
    ours = request["metadata"]["mnemo_change"]
    return bool(metadata.get("mnemo_change", ours) != ours)


def _metadata(observation: Mapping[str, Any]) -> dict[str, Any]:
    metadata = observation.get("metadata")
    with suppress(ValueError):
        metadata = json.loads(metadata) if isinstance(metadata, str) else metadata
    return metadata if isinstance(metadata, dict) else {}
