"""A text's kind, and a rule's scope: as the caller says, or as guessed if the guess is sure enough for its cost."""

import shlex
from typing import NamedTuple

from mnemo.cascade.options import SaveOptions
from mnemo.cascade.workspace import Question, Workspace
from mnemo.memory import ScopeChoice


class Routing(NamedTuple):
    kind: str
    certainty: float = 1.0
    unsure: bool = False
    advice: str | None = None
    scope_choices: tuple[ScopeChoice, ...] | None = None  # of a rule that was given no paths
    scope: tuple[str, ...] | None = None  # the one that was picked


def route(text: str, options: SaveOptions, workspace: Workspace, *, infer_scope: bool = True) -> Routing:
    routing = _given(options) or _guessed(text, options, workspace)
    if routing.kind != "rule" or "paths" in options or not infer_scope:
        return routing
    from mnemo.cascade.scoping import offer_scopes, pick_scope

    scoping = offer_scopes(text, options, workspace)
    if scoping.is_always_on and routing.certainty < 1:
        routing = _guessed(text, options, workspace, always_on=True)
    if routing.kind != "rule":
        return routing
    scope = pick_scope(scoping.choices, workspace)
    return routing._replace(advice=scoping.warning, scope_choices=scoping.choices, scope=scope)


def _given(options: SaveOptions) -> Routing | None:
    for_rules = [name for name in ("paths", "rule_file") if name in options]
    given = options.get("kind") or ("rule" if for_rules else None)
    if given and given not in ("rule", "noop") and for_rules:
        unused = f"--{for_rules[0].replace('_', '-')} is only for a rule, so this {given} ignores it"
        return Routing(given, advice=f"{unused}; leave out --kind to make it a rule")
    return Routing(given) if given and not (given == "noop" and options.get("force")) else None


def _guessed(text: str, options: SaveOptions, workspace: Workspace, *, always_on: bool = False) -> Routing:
    from mnemo.routing.classifier import SURE_ALWAYS_ON, classify

    verdict = classify(text)
    if verdict.route == "noop" and options.get("force"):
        return Routing(verdict.recall_kind, verdict.certainty, unsure=True)
    is_doubtful = verdict.unsure or (always_on and verdict.certainty < SURE_ALWAYS_ON)
    if verdict.route != "rule" or not is_doubtful:
        return Routing(verdict.kind, verdict.certainty, verdict.unsure)
    if workspace.ask:
        answer = workspace.ask(Question("Is this a standing rule for your code, or a note?", ("note", "rule")))
        return Routing("rule" if answer == "rule" else verdict.recall_kind)
    where = ["--global"] * options.get("global_", False) + ["--project", options.get("project", "")] * (
        "project" in options
    )
    command = shlex.join(["mnemo", "save", "--kind", "rule", *where, *["--"] * text.startswith("-"), text])
    advice = f"this may be a rule, but is kept as a note; to make it one: {command}"
    return Routing(verdict.recall_kind, verdict.certainty, True, advice)
