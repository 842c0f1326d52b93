"""The tools that keep something, and the one that takes it back."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any, get_origin

from pydantic import Field, create_model

from mnemo.cascade import undo as undoing
from mnemo.cascade.options import OPTIONS, TYPES
from mnemo.cascade.save import Saver
from mnemo.errors import MnemoError
from mnemo.hosts.registry import plugin, runtime
from mnemo.memory import BackendStatus, Receipt, Relation, Status
from mnemo.server.tool import Arguments, Call, Json, Shape, Texts, Tool, one_of

_COMPARED_CHARS = 3000
_LISTED_FIRST = "kind title tags paths global_ ttl source date links cites moc links_block details"
_JSON_TYPES = {Sequence: Texts, Mapping: dict[str, str | list[str]], bool: bool, int: int, float: float}


def _field(name: str) -> Any:
    """The pydantic field for a save option."""
    option = OPTIONS[name]
    description = option.help.removesuffix(".") if option.mcp is None else option.mcp
    if not callable(option.check):
        return one_of(option.check, description)
    default = False if TYPES[name] is bool and not option.flag else None
    return Field(default, alias=name.rstrip("_"), description=description or None)


Title = Annotated[str | None, _field("title")]
Links = Annotated[Texts | None, _field("links")]
DryRun = Annotated[bool, _field("dry_run")]


class SavedText(Arguments):
    text: str = Field(description="One claim, in Markdown, readable without this conversation. 64 KB at most")


_FIELDS: dict[str, Any] = {
    name: (_JSON_TYPES.get(get_origin(TYPES[name]) or TYPES[name], str), _field(name))
    for name in (*_LISTED_FIRST.split(), *OPTIONS)
}
SaveArguments = create_model("SaveArguments", __base__=SavedText, **_FIELDS)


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


class Guard(Shape):
    option: str
    text: str


class GuardOffer(Guard):
    lines: int | None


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
    guards: list[Guard] | None = None
    guard_offers: list[GuardOffer] | None = None
    items: list[Json] | None = None


class Step(Shape):
    path: str
    result: str


class Undone(Shape):
    status: str
    id: str
    summary: str
    steps: list[Step]


def save(call: Call, arguments: SavedText) -> Json:
    """Keep one thing worth remembering: knowledge goes where it can be recalled, a rule where it loads with the code
    that it governs. Secrets are masked. On a likely duplicate or conflict nothing is written: `status` is
    `needs_choice` and `choice` has both versions, to show the user before calling again with their answer.
    With `split`, that holds for each of `items` alone."""
    options = {"on_duplicate": "ask", "on_conflict": "ask", **{k: v for k, v in arguments.given().items() if v != ""}}
    options.pop("text", None)
    # The hooks bring an agent what the other homes hold, but an instruction file has to be its own.
    if (own := plugin(call.agent).RUNTIME) and call.workspace.config.enabled("claude_md"):
        options.setdefault("runtime", own)
    receipt = Saver(call.workspace, for_agent=True).save(arguments.text, options)
    has_rule = any(each.route == "rule" and each.status == "saved" for each in (receipt, *receipt.items))
    if own and has_rule and "runtime" not in options and not runtime(own).reads_rules(call.workspace.project.worktree):
        unread = f"{runtime(own).TITLE} gets rules once the user approves mnemo's hooks, or runs `mnemo rules sync`"
        receipt = replace(receipt, warnings=(*receipt.warnings, unread))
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
            **entry.marking,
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
    Tool(save, SaveArguments, Saved, "changes"),  # it may supersede or update a note
    Tool(session, SessionArguments, Saved, "adds"),
    Tool(undo, UndoArguments, Undone, "changes"),
)
