"""The tools that link, confirm, correct and refile what is already kept."""

from typing import Literal

from pydantic import Field

from mnemo.backends.registry import SHARED
from mnemo.curate import contradict as contradicting
from mnemo.curate import lineage as descent
from mnemo.curate import move as moving
from mnemo.curate.connect import add_links, suggest_links
from mnemo.curate.resolve import Settled, describe_conflict, is_sure, keep_both, settle
from mnemo.curate.validate import record_validation
from mnemo.errors import MnemoError
from mnemo.search.standing import open_conflicts
from mnemo.server.saving import DryRun, Saved, Title
from mnemo.server.tool import Arguments, Call, Json, Ref, Shape, Texts, Tool, one_of

_CONFLICTS_LISTED = 10


class ConnectArguments(Arguments):
    ref: Ref
    limit: int = Field(7, ge=1, le=25)
    add: Texts = Field([], max_length=25, description="Notes to link it to, once the user has agreed")


class ValidateArguments(Arguments):
    ref: Ref
    by: Literal["human", "consistency", "tests"] = Field(
        description="human: the user said so. consistency: you compared it with the code or other notes. "
        "tests: you ran tests that show it"
    )
    failed: bool = Field(False, description="The check went against it")
    reason: str | None = Field(None, max_length=4096, description="What was checked, for the note's history")


class ContradictArguments(Arguments):
    ref: Ref
    text: str = Field(description="What is true, as a claim that stands by itself")
    title: Title = None
    source: str | None = Field(None, description="Where the correction came from")
    confidence: float | None = Field(None, description="How likely it is to be true, 0 to 1")
    paths: Texts | None = Field(None, description="For a rule: a new scope")
    forbid: Texts | None = Field(None, description="For a rule: text to forbid, in place of its guards")
    forbid_command: Texts | None = Field(None, description="For a rule: a command to forbid, in place of its guards")
    dry_run: DryRun = False


class MoveArguments(Arguments):
    ref: Ref
    kind: str | None = one_of(moving.TARGETS, "What it is to be")
    paths: Texts = Field([], description="Make it a rule for these globs, from the project root")
    always: bool = Field(False, description="Make it a rule that loads in every session. Ask the user first")
    team: bool | None = Field(
        None, description="True also keeps a note in the repository, false takes it out. Ask first"
    )
    dry_run: DryRun = False


class LineageArguments(Arguments):
    ref: Ref


class ResolveArguments(Arguments):
    keep: str | None = Field(None, max_length=4096, description="The note that wins its conflicts")
    both: str | None = Field(None, max_length=4096, description="A note that is true beside those it conflicts with")


class Suggestion(Shape):
    path: str
    title: str
    score: float
    reason: str


class Connected(Shape):
    path: str
    suggestions: list[Suggestion]
    added: list[str]
    change: str | None


class Weighed(Shape):
    id: str | None
    path: str
    weight: float
    previous_weight: float
    validations: int
    anchored: bool
    change: str


class Version(Shape):
    id: str | None
    path: str
    title: str
    date: str
    depth: int
    superseded_by: str | None
    history: list[dict[str, str]]


class Lineage(Shape):
    path: str
    lineage: list[Version]


class Side(Shape):
    id: str | None
    path: str
    date: str
    text: str


class Pair(Shape):
    new: Side
    old: Side
    sure: bool


class Verdict(Shape):
    winner: str | None
    loser: str | None


class Resolved(Shape):
    settled: list[Verdict]
    conflicts: list[Pair]
    conflict_count: int


def connect(call: Call, arguments: ConnectArguments) -> Json:
    """Suggest related notes that a note does not link to yet, each with a reason. It writes only the links in `add`."""
    note = call.note(arguments.ref)
    suggestions = suggest_links(call.searcher, note, arguments.limit)
    linked = add_links(call.workspace, note, [call.note(ref).path for ref in arguments.add]) if arguments.add else None
    added = linked.added if linked else []
    return {
        "path": note.path,
        "suggestions": [each._asdict() for each in suggestions if each.path not in added],
        "added": added,
        "change": linked.change_id if linked and added else None,
    }


def validate(call: Call, arguments: ValidateArguments) -> Json:
    """Record that a memory was checked, which makes it surface more readily, or less if the check failed."""
    note = call.note(arguments.ref)
    weighed = record_validation(call.workspace, note, arguments.by, failed=arguments.failed, reason=arguments.reason)
    return weighed.to_json()


def contradict(call: Call, arguments: ContradictArguments) -> Json:
    """Replace a wrong memory or rule with what is true, in every home. The old note stays, marked as superseded."""
    options = {name: value for name, value in arguments.given().items() if name not in ("ref", "text")}
    return contradicting.contradict(call.workspace, arguments.ref, arguments.text, options, for_agent=True).to_json()


def move(call: Call, arguments: MoveArguments) -> Json:
    """Refile a memory in every home, keeping its id: a note as a rule, a rule as a note, another kind, or a rule under
    other `paths`. A rule that becomes a note loses its guards, so ask the user first."""
    given = arguments.model_dump()
    shared = {name: given.pop(name) for name in SHARED if name in given}
    return moving.move(call.workspace, **given, shared=shared, for_agent=True).to_json()


def lineage(call: Call, arguments: LineageArguments) -> Json:
    """What a memory replaced and what replaced it, from the one that stands today, each with its dated history."""
    note = call.note(arguments.ref)
    versions = descent.lineage(call.searcher, note)
    return {"id": note.id, "path": note.path, "lineage": [version.to_json() for version in versions]}


def resolve(call: Call, arguments: ResolveArguments) -> Json:
    """List the memories that disagree; unless a pair is `sure`, both may well hold. On the user's word, settle a note's
    conflicts with `keep` or `both`."""
    if arguments.keep and arguments.both:
        raise MnemoError("give `keep` or `both`, not the two together")
    workspace, index = call.workspace, call.searcher.index
    settled: list[Settled] = []
    if ref := arguments.keep or arguments.both:
        note = call.note(ref)
        own = open_conflicts(index, for_agent=True, among=[note])
        if not own:
            raise MnemoError(f"{note.path} has no open conflict; `resolve` with no arguments lists those that do")
        settled = [
            settle(workspace, each, note, "chosen") if arguments.keep else keep_both(workspace, each) for each in own
        ]
    left = open_conflicts(index, for_agent=True)
    return {
        "settled": [each._asdict() for each in settled],
        "conflicts": [
            {**describe_conflict(call.searcher, each), "sure": is_sure(index, each)}
            for each in left[:_CONFLICTS_LISTED]
        ],
        "conflict_count": len(left),
    }


TOOLS = (
    Tool(connect, ConnectArguments, Connected, "adds"),
    Tool(validate, ValidateArguments, Weighed, "adds"),
    Tool(contradict, ContradictArguments, Saved, "changes"),
    Tool(move, MoveArguments, Saved, "changes"),
    Tool(lineage, LineageArguments, Lineage, "reads"),
    Tool(resolve, ResolveArguments, Resolved, "changes"),
)
