"""A text's kind, and a rule's scope: as the caller says, or as guessed if the guess is sure enough for its cost."""

from typing import TYPE_CHECKING, NamedTuple

from mnemo.cascade.options import GUARD_OPTIONS, SaveOptions
from mnemo.memory import ScopeChoice
from mnemo.text.titles import one_line
from mnemo.workspace import QUOTED_CHARS, Question, Workspace

if TYPE_CHECKING:
    from mnemo.classify.classifier import Verdict


class Routing(NamedTuple):
    kind: str
    certainty: float = 1.0
    unsure: bool = False
    advice: str | None = None
    scope_choices: tuple[ScopeChoice, ...] | None = None  # of a rule that was given no paths
    scope: tuple[str, ...] | None = None  # the one that was picked
    may_be_a_rule: bool = False  # but it is kept as a note


def route(text: str, options: SaveOptions, workspace: Workspace, *, infer_scope: bool = True) -> Routing:
    routing, verdict = _given(options), None
    if routing is None:
        from mnemo.classify.classifier import classify

        verdict = classify(text)
        routing = _guessed(verdict, text, options, workspace)
    is_about_commands = "forbid_command" in options and "forbid" not in options  # which no file's scope limits
    if routing.kind != "rule" or "paths" in options or not infer_scope or is_about_commands:
        return routing
    from mnemo.cascade.scoping import offer_scopes, pick_scope

    scoping = offer_scopes(text, options, workspace)
    if verdict and scoping.is_always_on and routing.certainty < 1:  # not one that a terminal has just confirmed
        routing = _guessed(verdict.if_always_on(), text, options, workspace)
    if routing.kind != "rule":
        return routing
    scope = pick_scope(text, scoping.choices, options, workspace)
    return routing._replace(advice=scoping.warning, scope_choices=scoping.choices, scope=scope)


def _given(options: SaveOptions) -> Routing | None:
    for_rules = [name for name in ("paths", "rule_file", *GUARD_OPTIONS) if name in options]
    given = options.get("kind") or ("rule" if for_rules else None)
    if given and given not in ("rule", "noop") and for_rules:
        unused = f"--{for_rules[0].replace('_', '-')} is only for a rule, so this {given} ignores it"
        return Routing(given, advice=f"{unused}; leave out --kind to make it a rule")
    return Routing(given) if given and not (given == "noop" and options.get("force")) else None


def _guessed(verdict: "Verdict", text: str, options: SaveOptions, workspace: Workspace) -> Routing:
    if verdict.route == "noop" and options.get("force"):
        return Routing(verdict.recall_kind, verdict.certainty, unsure=True)
    if verdict.route != "rule" or not verdict.unsure:
        return Routing(verdict.kind, verdict.certainty, verdict.unsure)
    if workspace.ask:
        prompt = f"Is “{one_line(text, QUOTED_CHARS)}” a standing rule for your code, or a note?"
        return Routing("rule" if workspace.ask(Question(prompt, ("note", "rule"))) == "rule" else verdict.recall_kind)
    return Routing(verdict.recall_kind, verdict.certainty, unsure=True, may_be_a_rule=True)


def how_to_move(memory_id: str | None, kind: str, *, for_agent: bool) -> str:
    """Without an id nothing was saved, so the save itself can still be put right."""
    if not memory_id:
        return f"save it with kind {kind}" if for_agent else f"save it with --kind {kind}"
    return (
        f"call `move` with ref {memory_id} and kind {kind}"
        if for_agent
        else f"mnemo move {memory_id[-8:]} --kind {kind}"
    )


def doubt(routing: Routing, memory_id: str | None, *, for_agent: bool) -> str | None:
    """What a receipt says of a guess that may well be wrong."""
    if routing.may_be_a_rule:
        remedy = how_to_move(memory_id, "rule", for_agent=for_agent)
        return f"this may be a rule, but is kept as a note; to make it one: {remedy}"
    remedy = how_to_move(memory_id, "KIND", for_agent=for_agent)
    return f"the kind {routing.kind} is a guess; to change it: {remedy}" if routing.unsure else None
