"""Draws the texts of a measuring set at random and prints them, unlabelled, as JSON lines of pointer and text.

    python -m scripts.measuring.real_text.draw calibration CLONES

Repositories take turns, as do the files within one, so that no long file or history outweighs the rest. A text is
drawn once a set. Merges and the commits of dependency bots are left out.

No text is dropped for being hard to label. Only non-text debris (markup, bare links, code, logs) and text that is not
English are dropped: dropped.jsonl lists them, and the draw takes the next text in their place.

A `-scopes` set keeps the drawn texts that are labelled `rule`, at most the first 20 of a repository. Its draw runs in
the same order as the route set's, so the two share texts.
"""

import argparse
import json
import random
import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import TypeVar

from mnemo.hosts.claude.globs import matches_any
from scripts.measuring.real_text.items import (
    HERE,
    SETS,
    Clone,
    Pointer,
    clones_of,
    commit_items,
    read_file,
    scope_key,
    text_hash,
)

T = TypeVar("T")
Drawn = tuple[Pointer, str]

SEED = 1
SIZES = {"calibration": 1800, "unstudied": 500, "calibration-scopes": 520, "unstudied-scopes": 520}
PERCENT = {"scoped": 35, "always-loaded": 25, "docs": 12, "commit-subject": 16, "commit-body": 12}
INSTRUCTIONS = {"CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md", ".github/copilot-instructions.md"}
DOCS = re.compile(r"(?!\.)(?:.*/)?(?:docs?|documentation|adrs?|decisions)/.+\.md", re.IGNORECASE)
BOTS = re.compile(r"dependabot|renovate", re.IGNORECASE)


def draw(name: str, clones: Path) -> Iterator[Drawn]:
    for_scopes = name.endswith("-scopes")
    seen = {json.loads(line)["hash"] for line in (HERE / "dropped.jsonl").read_text(encoding="utf-8").splitlines()}
    for source, percent in ({"scoped": 100} if for_scopes else PERCENT).items():
        repos = shuffled(clones_of(name, clones), source)
        streams = (unseen(texts_of(clone, source, for_scopes), seen) for clone in repos)
        yield from islice(in_turns(streams), SIZES[name] * percent // 100)


def texts_of(clone: Clone, source: str, for_scopes: bool) -> Iterator[Drawn]:
    if source.startswith("commit-"):
        return commit_texts(clone, source)
    tracked = clone.tracked_files()
    paths = shuffled((path for path in tracked if source_of(clone, path) == source), clone.repo)
    if for_scopes:
        paths = [path for path in paths if matches_any(read_file(clone, path)[1], tracked)]
    return in_turns(file_texts(clone, source, path) for path in paths)


def source_of(clone: Clone, path: str) -> str | None:
    if scope_key(path):
        return "scoped" if read_file(clone, path)[1] else "always-loaded"
    if path in INSTRUCTIONS:
        return "always-loaded"
    return "docs" if DOCS.fullmatch(path) else None


def file_texts(clone: Clone, source: str, path: str) -> Iterator[Drawn]:
    for line, text in shuffled(read_file(clone, path)[0].items(), f"{clone.repo}/{path}"):
        yield Pointer(clone.repo, text_hash(text), source, path=path, line=line), text


def commit_texts(clone: Clone, source: str) -> Iterator[Drawn]:
    """One text a commit: its subject, or one paragraph of its body."""
    log = clone.git("log", "-z", "--no-merges", "--no-show-signature", "--format=%H%n%an%n%B", clone.commit)
    for entry in shuffled(sorted(log.split("\0")[:-1]), f"{clone.repo}/{source}"):
        commit, author, message = entry.split("\n", 2)
        texts = [item for item in commit_items(message).items() if (item[0] > 0) == (source == "commit-body")]
        if texts and not BOTS.search(author):
            paragraph, text = shuffled(texts, commit)[0]
            yield Pointer(clone.repo, text_hash(text), source, commit=commit, paragraph=paragraph), text


def unseen(texts: Iterable[Drawn], seen: set[str]) -> Iterator[Drawn]:
    for pointer, text in texts:
        if pointer.hash not in seen:
            seen.add(pointer.hash)
            yield pointer, text


def in_turns(streams: Iterable[Iterator[T]]) -> Iterator[T]:
    waiting = deque(streams)
    while waiting:
        stream = waiting.popleft()
        for value in islice(stream, 1):
            yield value
            waiting.append(stream)


def shuffled(values: Iterable[T], key: str) -> list[T]:
    result = list(values)
    random.Random(f"{SEED}/{key}").shuffle(result)
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("set", choices=SETS)
    parser.add_argument("clones", type=Path, help="the folder of clones, each named OWNER+NAME")
    arguments = parser.parse_args()
    for pointer, text in draw(arguments.set, arguments.clones):
        print(json.dumps({key: value for key, value in asdict(pointer).items() if value is not None} | {"text": text}))


if __name__ == "__main__":
    main()
