"""The tools that keep something, and the one that takes it back."""

from typing import Annotated

from pydantic import Field

from mnemo.aging import MEMORY_TYPES
from mnemo.backends.registry import BACKENDS
from mnemo.cascade import undo as undoing
from mnemo.cascade.options import ON_CONFLICT, ON_DUPLICATE, RUNTIMES
from mnemo.cascade.save import Saver
from mnemo.errors import MnemoError
from mnemo.memory import KINDS, BackendStatus, Receipt, Relation, Status
from mnemo.server.tool import Arguments, Call, Json, Shape, Texts, Tool, one_of

_COMPARED_CHARS = 3000

Title = Annotated[str | None, Field(description="The claim in a few words")]
Links = Annotated[Texts | None, Field(description="Titles of existing notes to link to")]
DryRun = Annotated[bool, Field(description="Say what would happen, and change nothing")]


class SaveArguments(Arguments):
    text: str = Field(description="One claim, in Markdown, readable without this conversation. 64 KB at most")
    kind: str | None = one_of(KINDS, "Decides where it goes; left out, mnemo's router chooses")
    title: Title = None
    tags: Texts | None = None
    paths: Texts | None = Field(None, description="For a rule: globs of the files it governs, from the project root")
    global_: bool = Field(False, alias="global", description="For all the user's projects. Ask the user first")
    ttl: int | None = Field(None, description="Days until it counts as stale, for a fact that will soon be old")
    source: str | None = Field(None, description="Where it came from, such as a URL")
    date: str | None = Field(None, description="When it was learned, as YYYY-MM-DD; today by default")
    links: Links = None
    cites: Texts | None = Field(None, description="Titles of the notes that an insight rests on")
    moc: str | None = Field(None, description="The map of content that should list it")
    links_block: str | None = Field(None, description="Markdown for the links section, used as given")
    details: dict[str, str | list[str]] | None = Field(
        None,
        description="Parts for the agent store, only those known. "
        "A decision: why, alternatives, costs, affects. A gotcha: setting, event, takeaway, fix",
    )
    project: str | None = Field(None, description="Another project to file it under")
    rule_file: str | None = Field(None, description="The file in .claude/rules/ for a rule")
    runtime: str | None = one_of(RUNTIMES, "Whose memory folder to use")
    confidence: float | None = Field(None, description="How likely it is to be true, 0 to 1; under 0.5 it is a draft")
    memory_type: str | None = one_of(MEMORY_TYPES, "How it ages; follows the kind by default")
    consent: bool = Field(False, description="The user says that the person it is about agreed to its being kept")
    retention: int | None = Field(None, description="Days that personal data may be kept, as the user gave them")
    on_duplicate: str | None = one_of(ON_DUPLICATE, "The user's answer to needs_choice; ask by default")
    on_conflict: str | None = one_of(ON_CONFLICT, "The user's answer to needs_choice; ask by default")
    skip: Texts | None = Field(None, description=f"Backends to leave out: {', '.join(BACKENDS)}")
    also: Texts | None = Field(None, description="Backends to add")
    deep: bool = Field(False, description="Also compare with existing notes by meaning")
    force: bool = Field(False, description="Save it even if the router takes it for noise")
    split: bool | None = Field(None, description="Save each item of a list as its own memory; `items` has the receipts")
    dry_run: DryRun = False


class SessionArguments(Arguments):
    text: str | None = Field(None, description="A short account, if the other fields do not say enough")
    focus: str | None = Field(None, description="What the work was about, in one line")
    done: Texts | None = Field(None, description="What was finished")
    decisions: Texts | None = Field(None, description="Each choice, with its reason")
    open: Texts | None = Field(None, description="What is left, each clear enough to act on in a new conversation")
    title: Title = None
    tags: Texts | None = None
    links: Links = None
    dry_run: DryRun = False


class UndoArguments(Arguments):
    # A whole id, since the start of one is a time, which another program's change may share.
    id: str = Field(min_length=36, max_length=36, description="The whole `id` or `change` that a result gave")
    dry_run: DryRun = False


class Neighbour(Shape):
    path: str
    relation: Relation
    score: float


class Share(Shape):
    name: str
    status: BackendStatus
    path: str | None
    reason: str | None


class Version(Shape):
    path: str
    relation: Relation
    date: str
    text: str


class Choice(Shape):
    new: str
    existing: list[Version]


class ScopeChoice(Shape):
    paths: list[str]
    files: int
    why: str


class Saved(Shape):
    status: Status
    id: str | None
    kind: str | None
    title: str | None
    masked: int
    paths: list[str]
    warnings: list[str]
    related: list[Neighbour]
    backends: list[Share]
    choice: Choice | None = None
    scope_choices: list[ScopeChoice] | None = None
    items: list[Json] | None = None


class Step(Shape):
    path: str
    result: str


class Undone(Shape):
    status: str
    id: str
    summary: str
    steps: list[Step]


def save(call: Call, arguments: SaveArguments) -> Json:
    """Keep one thing worth remembering: knowledge goes where it can be recalled, a rule where it loads with the code
    that it governs. Secrets are masked. On a likely duplicate or conflict nothing is written: `status` is
    `needs_choice` and `choice` has both versions, to show the user before calling again with their answer.
    With `split`, that holds for each of `items` alone."""
    options = {"on_duplicate": "ask", "on_conflict": "ask", **{k: v for k, v in arguments.given().items() if v != ""}}
    options.pop("text", None)
    receipt = Saver(call.workspace, for_agent=True).save(arguments.text, options)
    if receipt.items:
        return {**receipt.to_json(), "items": [_with_choice(call, item, item.item_text) for item in receipt.items]}
    return _with_choice(call, receipt, arguments.text)


def session(call: Call, arguments: SessionArguments) -> Json:
    """Write a Session note when a piece of work ends. Its open items greet the next conversation in this project."""
    options = arguments.given()
    details = {part: options.pop(part) for part in ("focus", "done", "decisions", "open") if part in options}
    text = options.pop("text", "")
    if not (text.strip() or any(details.values())):
        raise MnemoError("there is nothing to write; give at least the `focus`")
    saver = Saver(call.workspace, for_agent=True)
    return saver.save(text, {**options, "kind": "session", "details": details}).to_json()


def undo(call: Call, arguments: UndoArguments) -> Json:
    """Take back a save or other change from every place that it reached. A new note moves to the vault's trash."""
    return undoing.undo(call.workspace, arguments.id, dry_run=arguments.dry_run, for_agent=True).to_json()


def _with_choice(call: Call, receipt: Receipt, text: str) -> Json:
    if receipt.status != "needs_choice":
        return receipt.to_json()
    searcher = call.searcher
    close = [each for each in receipt.related if each.relation != "related"] or receipt.related
    existing = [
        {
            "path": entry.path,
            "relation": each.relation,
            "date": entry.date or entry.modified,
            "text": _opening(searcher.shown(searcher.index.text(entry).strip())),
        }
        for each in close[:3]
        for entry in searcher.in_file(each.path)
    ]
    return {**receipt.to_json(), "choice": {"new": _opening(searcher.shown(text)), "existing": existing}}


def _opening(text: str) -> str:
    return text if len(text) <= _COMPARED_CHARS else f"{text[:_COMPARED_CHARS]}…"


TOOLS = (
    Tool(save, SaveArguments, Saved, "adds"),
    Tool(session, SessionArguments, Saved, "adds"),
    Tool(undo, UndoArguments, Undone, "changes"),
)
