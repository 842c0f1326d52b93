"""Measure what the hooks show: save a set's memories in a clone of its repository, then send its events to a server.

A related event is right if one of its wanted notes is shown, and an unrelated one if nothing is. Each event is a
conversation of its own. The clone must be at the commit on the set's first line, if it names one, and is not changed.
A near miss is an unrelated failure that was chosen to read like a saved one.

The set `history` is text that people wrote: any clone's last 300 commit messages that have a body. Every file that
those commits changed is opened, and as many others. A note that comes is fair if its commit changed that file.
"""

import argparse
import contextlib
import json
import random
import re
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

from mnemo import git
from scripts.bench import vaults
from scripts.bench.agent import Server, every_hook, save_memories
from scripts.bench.process import Sandbox
from scripts.bench.scenarios import MNEMO, configure
from scripts.measuring.running import read_lines

SETS = Path(__file__).with_name("hook_data")
_SHARES = (("right", "related"), ("noisy", "unrelated"))


def from_history(clone: Path) -> list[dict]:
    log = git.ask(clone, "log", "-3000", "--no-merges", "--name-only", "--format=%x01%H%x02%s%n%n%b%x02") or ""
    memories, changed = [], defaultdict(list)
    for commit, text, names in (each.split("\x02") for each in log.split("\x01")[1:]):
        text = re.sub(r"(?im)^[\w-]+-by:.*", "", text).strip()
        if len(memories) < 300 and 150 < len(text) < 3000:
            memories.append({"memory": commit, "kind": "fact", "text": text})
            for name in names.split():
                changed[name].append(commit)
    files = git.list_files(clone)
    touched, others = [each for each in files if each in changed], [each for each in files if each not in changed]
    opened = touched + random.Random(0).sample(others, min(len(touched), len(others)))
    return memories + [{"event": "file", "path": path, "wanted": changed[path], "fine": []} for path in opened]


def hook_fields(event: dict, clone: Path) -> dict:
    if event["event"] == "file":
        given = {"file_path": str(clone / event["path"])}
        return {"hook_event_name": "PostToolUse", "tool_name": "Read", "tool_input": given}
    if event["event"] == "failure":
        return {"hook_event_name": "PostToolUseFailure", "tool_name": "Bash", "error": event["error"]}
    return {"hook_event_name": "UserPromptSubmit", "prompt": event["prompt"]}


def measure(server: Server, events: list[dict], ids: dict[str, str]) -> Counter:
    counts = Counter()
    for number, event in enumerate(events):
        fields = {**hook_fields(event, server.work), "cwd": str(server.work), "session_id": str(number)}
        said = json.loads(server.run(["hook", json.dumps(fields)]).stdout).get("hookSpecificOutput", {})
        shown = {name for name, ending in ids.items() if f"id {ending}" in said.get("additionalContext", "")}
        if event["wanted"]:
            counts.update({(event["event"], "related"): 1, (event["event"], "right"): bool(shown & {*event["wanted"]})})
            counts.update({"shown": len(shown), "fair": len(shown & {*event["wanted"], *event["fine"]})})
        elif not event["fine"]:
            kind = "near miss" if event.get("near") else event["event"]
            counts.update({(kind, "unrelated"): 1, (kind, "noisy"): bool(said)})
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("set", choices=["history", *(path.stem for path in SETS.glob("*.jsonl"))])
    parser.add_argument("clone", type=Path)
    parser.add_argument("--model", type=Path, help="a sentence model's folder; without one, prompts match by word")
    parser.add_argument("--vault", type=Path, help="save the memories into a copy of this vault")
    arguments = parser.parse_args()
    is_history = arguments.set == "history"
    lines = from_history(arguments.clone) if is_history else read_lines(SETS / f"{arguments.set}.jsonl")
    with contextlib.ExitStack() as cleanup:
        sandbox = Sandbox(Path(cleanup.enter_context(tempfile.TemporaryDirectory())).resolve(), {})
        sandbox.work = arguments.clone.resolve()
        vaults.copy(arguments.vault, sandbox.vault) if arguments.vault else sandbox.vault.mkdir()
        configure(sandbox, **every_hook(arguments.model))
        ids = save_memories(sandbox, [each for each in lines if "memory" in each])
        sandbox.run([MNEMO, "index", *(["--semantic"] if arguments.model else [])])
        server = Server(sandbox, cleanup)
        time.sleep(10 if arguments.model else 0)  # for the server to load it
        counts = measure(server, [each for each in lines if "event" in each], ids)
    print("| Event | The right note came | An unrelated one brought something |\n|---|---|---|")
    for kind in ("file", "failure", "near miss", "prompt"):
        right, noisy = (f"{counts[kind, part]} of {counts[kind, whole]}" for part, whole in _SHARES)
        print(f"| {kind} | {right} | {noisy} |")
    print(f"\nOf {counts['shown']} notes shown for related events, {counts['fair']} were labelled wanted or fine.")


if __name__ == "__main__":
    main()
