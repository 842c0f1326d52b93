"""The tools for what awaits the user's word: captured drafts, stale notes and recurring patterns."""

from typing import Literal

from pydantic import Field

from mnemo import patterns as recurring
from mnemo.curate import drafts
from mnemo.curate.review import due, stamp
from mnemo.errors import MnemoError
from mnemo.memory import Status
from mnemo.server.saving import Saved
from mnemo.server.tool import Arguments, Call, Json, Shape, Texts, Tool, one_of

_LISTED = 20


class ReviewArguments(Arguments):
    action: Literal["list", "promote", "dismiss", "stamp"] = "list"
    ref: str = Field("", max_length=4096, description="A draft's id; for stamp, a note's id, title or path")


class PatternsArguments(Arguments):
    action: Literal["list", "observe", "scan", "accept", "dismiss"] = "list"
    id: str = Field("", description="The pattern to accept or dismiss")
    text: str | None = Field(None, description="To observe: the habit in a sentence. To accept: better words for it")
    category: str | None = one_of(recurring.CATEGORIES, "Of an observation, or of the patterns to list")
    evidence: str = Field("", description="Where it was seen, such as a file and line")
    rule: bool = Field(False, description="Accept it as a rule, not as a preference")
    paths: Texts = Field([], description="The files that the rule governs")


class Draft(Shape):
    id: str
    date: str
    text: str


class Due(Shape):
    path: str
    title: str
    reasons: list[str]


class Review(Shape):
    status: Literal["listed", "dismissed", "reviewed"] | Status
    drafts: list[Draft] = Field([])
    draft_count: int = 0
    notes: list[Due] = Field([])
    note_count: int = 0
    id: str | None = None
    change: str | None = None


class Pattern(Shape):
    id: str
    text: str
    category: str
    status: str
    frequency: int
    evidence: list[dict[str, str]]


class Patterns(Shape):
    patterns: list[Pattern]
    receipt: Saved | None = None


def review(call: Call, arguments: ReviewArguments) -> Json:
    """List the decisions captured as drafts, and the notes that are stale or whose code has changed. On the user's
    word, promote a draft to a note, dismiss it, or stamp a note as still true."""
    workspace, action = call.workspace, arguments.action
    if action == "list":
        waiting, notes = drafts.pending(workspace), due(workspace, for_agent=True)
        return {
            "status": "listed",
            "drafts": [{"id": each.id, "date": each.date, "text": each.text} for each in waiting[::-1][:_LISTED]],
            "draft_count": len(waiting),
            "notes": [each.to_json() for each in notes[:_LISTED]],
            "note_count": len(notes),
        }
    if action == "stamp":
        done = stamp(workspace, call.note(arguments.ref))
        return {"status": "reviewed", "path": done.path, "change": done.change_id}
    draft = drafts.find(workspace, arguments.ref)
    if draft is None:
        raise MnemoError(f"no draft of this project has the id “{arguments.ref[:40]}”; action `list` shows them")
    if action == "promote":
        return drafts.promote(workspace, draft, for_agent=True).to_json()
    drafts.dismiss(workspace, draft)
    return {"status": "dismissed"}


def patterns(call: Call, arguments: PatternsArguments) -> Json:
    """Habits that keep recurring. Observe one that you noticed, scan the repository for its own, or list them with
    their evidence. On the user's word, accept one as a preference or rule, or dismiss it."""
    workspace, action, text, category = call.workspace, arguments.action, arguments.text, arguments.category
    if action == "accept":
        pattern, receipt = recurring.accept(
            workspace, arguments.id, as_rule=arguments.rule, text=text, paths=arguments.paths, for_agent=True
        )
        return {"patterns": [pattern.to_json()], "receipt": receipt.to_json()}
    if action == "observe":
        if not (text and text.strip()):
            raise MnemoError("there is nothing to observe; give the habit in `text`")
        found = [recurring.observe(workspace, text, category=category, evidence=arguments.evidence, for_agent=True)]
    elif action == "dismiss":
        found = [recurring.dismiss(workspace, arguments.id, for_agent=True)]
    elif action == "scan":
        found = recurring.scan(workspace, for_agent=True)
    else:
        found = recurring.list_patterns(workspace, category=category, for_agent=True)
    return {"patterns": [pattern.to_json() for pattern in found]}


TOOLS = (Tool(review, ReviewArguments, Review, "changes"), Tool(patterns, PatternsArguments, Patterns, "changes"))
