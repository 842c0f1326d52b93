"""What to do when a new memory repeats or contradicts one that is there. Similarity suggests; it never merges."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from mnemo import aging
from mnemo.cascade.options import SaveOptions
from mnemo.cascade.relating import LOST_WORDS, surely_disagrees, surely_yields
from mnemo.memory import Memory, age_in_days
from mnemo.search.index import Index
from mnemo.search.related import Match
from mnemo.search.standing import standing_of
from mnemo.text.words import content_words
from mnemo.workspace import Ask, Question

Action = Literal["create", "update", "skip", "supersede", "lose", "flag", "ask"]

_TARGET_FROM = 0.5  # how alike a note must be for a stated correction to take it as its target
_TARGET_LEAD = 0.1  # and how far ahead of the next


class Choice(NamedTuple):
    action: Action
    match: Match | None = None
    reason: str | None = None


def choose(
    memory: Memory, related: Sequence[Match], options: SaveOptions, index: Index | None, ask: Ask | None
) -> Choice:
    if index is None or memory.kind == "session" or memory.replaces:
        return Choice("create")
    related = [match for match in related if match.entry.kind != "session"]
    if memory.kind == "correction" and (found := _correction_target(memory, related, options, index, ask)):
        return found if found.action != "flag" else _on_conflict(memory, found, options, index, ask)
    match = next((each for each in related if each.relation != "related"), None)
    if match is None:
        return Choice("create")
    if match.relation == "conflict":
        return _on_conflict(memory, Choice("flag", match), options, index, ask)
    policy = options.get("on_duplicate", "ask" if ask else "create")
    if policy == "ask" and ask:
        answer = ask(
            _question("A note says much the same: update or create?", ("create", "update", "skip"), match, memory)
        )
        return Choice("update" if answer == "update" else "skip" if answer == "skip" else "create", match)
    return Choice(policy, match)


def _correction_target(
    memory: Memory, related: Sequence[Match], options: SaveOptions, index: Index, ask: Ask | None
) -> Choice | None:
    conflicts = [match for match in related if match.relation == "conflict"]
    sure = next((match for match in conflicts if surely_disagrees(index, match.entry, memory.text)), None)
    found = sure or next(iter(conflicts), None)
    related = [match for match in related if match.entry.project in (None, memory.project.name)]
    if not found and related and "kind" in options and related[0].entry.kind != "correction":
        runner_up = related[1].score if related[1:] else 0.0
        found = related[0] if related[0].score >= max(_TARGET_FROM, runner_up + _TARGET_LEAD) else None
    if found:
        # A person's own note is superseded only on request, as is one that says much that the correction does not.
        says_more = len(set(content_words(found.text)) - set(content_words(memory.text))) > LOST_WORDS
        goes_ahead = found.entry.curated and not says_more and not memory.unsure and "on_conflict" not in options
        return Choice("supersede" if sure and goes_ahead else "flag", found)
    for match in related[:3] if ask else ():
        if ask and ask(_question("Does it correct this note?", ("no", "yes"), match, memory)) == "yes":
            return Choice("supersede", match)
    return None


def _on_conflict(memory: Memory, flagged: Choice, options: SaveOptions, index: Index, ask: Ask | None) -> Choice:
    match, policy = flagged.match, options.get("on_conflict", "ask" if ask else "keep")
    assert match
    if policy == "ask" and ask:
        prompt = "These disagree: keep both, supersede the old one, or drop the new one?"
        answer = ask(_question(prompt, ("keep", "supersede", "drop"), match, memory))
        return Choice("supersede" if answer == "supersede" else "skip" if answer == "drop" else "flag", match)
    if policy == "auto":
        old = standing_of(index, match.entry)
        start = aging.MEMORY_TYPES[memory.memory_type or aging.type_of_kind(memory.kind)].confidence
        new = aging.Claim(age_in_days(memory.date), start if memory.confidence is None else memory.confidence)
        wins, reason = aging.prevails(new, old.claim)
        if not (surely_disagrees if wins else surely_yields)(index, match.entry, memory.text):
            return flagged
        return Choice("supersede" if wins else "lose", match, reason)
    return flagged if policy == "keep" else Choice(policy, match)


def _question(prompt: str, choices: tuple[str, ...], match: Match, memory: Memory) -> Question:
    return Question(prompt, choices, ((match.entry.path, match.text), ("new", memory.text)))
