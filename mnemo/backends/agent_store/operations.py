"""Changes to the store as JSON, so that they can wait for a storage or stand in the journal."""

from collections.abc import Mapping, Sequence
from typing import Any

from mnemo.backends.agent_store import adding, moving, removing
from mnemo.backends.agent_store.entries import Addition
from mnemo.backends.agent_store.layout import ENVIRONMENT, FACTS, INDEX, INDEX_LIMIT, skeleton
from mnemo.backends.agent_store.merge import merge
from mnemo.backends.agent_store.tree import Tree
from mnemo.markdown.sections import append_to_section
from mnemo.memory import today
from mnemo.textfile import Decoded


def plan_operation(operation: Mapping[str, Any], tree: Tree) -> Any:
    match operation["op"]:
        case "add":
            return adding.add(tree, Addition(**operation["entry"]), operation["near"])
        case "retract":
            return removing.retract(tree, operation["cancels"], operation["digest"], operation["near"])
        case "reword":
            return adding.reword(tree, operation["id"], operation["text"], operation["near"])
        case "refile":
            return moving.refile(tree, Addition(**operation["entry"]), operation["amendments"], operation["near"])
        case "forget":
            return removing.forget(tree, operation["cancels"], operation["digest"], operation["near"])
        case _ if "undoes" in operation:
            return _patch(tree, list(removing.without_withdrawn(tree, operation["files"], operation.get("dead", ()))))
        case _:
            return _patch(tree, operation["files"])


def _patch(tree: Tree, files: Sequence[Sequence[Any]]) -> None:
    for path, base, raw in files:
        theirs, mine = tree.read(path), raw and Decoded(raw).text
        merged = merge(base, mine, theirs)
        if path == INDEX and merged and theirs and merged != mine and tree.size(INDEX, merged) > INDEX_LIMIT:
            merged = _spill(tree, merged, theirs)
        tree.write(path, raw if theirs is None and merged == mine else merged)


def _spill(tree: Tree, merged: str, theirs: str) -> str:
    """Two indexes that each fit may not fit together; the lines that would join go to the environment file."""
    known, lines = set(theirs.split("\n")), merged.split("\n")
    environment = tree.read(ENVIRONMENT) or skeleton(ENVIRONMENT, str(today()))
    extra = [line for line in lines if line not in known and not line.startswith(("#", "last-updated:"))]
    if new := [line.replace("](memory/", "](") for line in extra if line not in environment]:
        tree.write(ENVIRONMENT, append_to_section(environment, FACTS, "\n".join(new)))
    return "\n".join(line for line in lines if line in known or line.startswith("last-updated:"))
