"""Every backend, in the order of the receipt. No other module imports one, and each is loaded only when it is used.

A backend is one module, or a package that has `sources` alone in `__init__`, for recall, and the rest in `backend`.
"""

import re
from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, cast

from mnemo.backends.base import Backend, KeepsItsOwnTree, Place, Step
from mnemo.config import Config
from mnemo.search.documents import Source

if TYPE_CHECKING:
    from mnemo.backends.drafts.box import DraftBox


class Registration(NamedTuple):
    module: str
    kinds: str | None  # those that go there unasked; None if no save can, so it has only `sources` and `erase`
    is_remote: bool = False  # it may wait on a network, so it runs outside the write lock
    is_hand_written: bool = False  # people write memories there too, which a save may contradict
    is_a_log: bool = False  # it keeps what was superseded or merged
    # Others read it. A note goes there only by the option of its name, and then stays whatever kind it becomes.
    is_shared: bool = False


_NOTES = "fact insight decision gotcha source preference correction person project activity pattern session"
REGISTERED = {
    "obsidian": Registration("mnemo.backends.obsidian", _NOTES),
    "claude_mem": Registration(
        "mnemo.backends.claude_mem",
        "fact insight decision source preference correction project",
        is_remote=True,
        is_a_log=True,
    ),
    "memory_dir": Registration(
        "mnemo.backends.memory_dir", "decision gotcha preference correction", is_hand_written=True
    ),
    "agent_store": Registration("mnemo.backends.agent_store", _NOTES, is_remote=True, is_a_log=True),
    "project_rules": Registration("mnemo.backends.project_rules", ""),
    "claude_md": Registration("mnemo.backends.claude_md", "gotcha"),
    "team": Registration("mnemo.backends.team", "", is_hand_written=True, is_shared=True),
    "drafts": Registration("mnemo.backends.drafts", None),
}
BACKENDS = tuple(name for name, each in REGISTERED.items() if each.kinds is not None)
SHARED = tuple(name for name, each in REGISTERED.items() if each.is_shared)
VAULT = "obsidian"  # it holds the notes that the others copy, and alone is given what is private
RULE_HOMES = ("project_rules", "claude_md", VAULT)  # a rule goes to the first that takes it

# By a file's path, for the first release's journal, which named a backend only for steps that wrote no file.
_UNTAGGED_OWNERS = {
    r"/rules/": "project_rules",
    r"/(CLAUDE|AGENTS)[^/]*$": "claude_md",
    r"/memor(y|ies)/": "memory_dir",
}


def backend(name: str) -> Backend:
    module = import_module(REGISTERED[name].module)
    return cast(Backend, import_module(f"{module.__name__}.backend") if hasattr(module, "__path__") else module)


def homes(kind: str) -> list[str]:
    return (
        [*RULE_HOMES] if kind == "rule" else [name for name in BACKENDS if kind in str(REGISTERED[name].kinds).split()]
    )


def sources(place: Place, names: Iterable[str] = REGISTERED) -> Iterator[Source]:
    for name in names:
        yield from import_module(REGISTERED[name].module).sources(place)


def owner(step: Step) -> str | None:
    """The backend that made a journalled step, if one did."""
    path = Path(step.get("path", "")).as_posix()
    guessed = next((name for pattern, name in _UNTAGGED_OWNERS.items() if re.search(pattern, path)), None)
    return step.get("backend") or (VAULT if step.get("root") else guessed)


def with_own_tree(config: Config) -> list[KeepsItsOwnTree]:
    """Of those that are switched on."""
    return [each for each in map(backend, filter(config.enabled, BACKENDS)) if isinstance(each, KeepsItsOwnTree)]


def draft_box(config: Config) -> "DraftBox":
    from mnemo.backends.drafts.box import DraftBox

    return DraftBox(config)
