"""The tools that change nothing."""

from collections import Counter
from typing import Any, Literal

from pydantic import Field

from mnemo.backends.registry import with_own_tree
from mnemo.errors import MnemoError
from mnemo.health.findings import CHECKS, Severity
from mnemo.search import show as showing
from mnemo.search.filters import Filters
from mnemo.search.listing import list_memories
from mnemo.search.refs import find_to_show
from mnemo.search.uses import count_uses
from mnemo.server.bounds import MAX_CHARS, PAGE_CHARS, as_text
from mnemo.server.tool import Arguments, Call, Json, Ref, Shape, Texts, Tool, one_of
from mnemo.textfile import read_any

_BACKLINKS = 20
_FINDINGS_OF_A_CHECK = 3  # in an overview, so that a thousand orphans do not hide the rest


class Filtering(Arguments):
    kind: Texts = Field([], description="Only these kinds or note types")
    tags: Texts = Field([], description="Only notes with all these tags")
    project: str | None = Field(None, description="Only this project's memories")
    since: str | None = Field(None, description="A date, or an age such as 30d")
    min_weight: float | None = Field(None, ge=0, le=1)
    brief: bool = Field(False, description="Half the tokens: a snippet has only what the title lacks; no scores")

    @property
    def filters(self) -> Filters:
        return Filters(self.kind, self.tags, self.project, self.since, self.min_weight)


class ListArguments(Filtering):
    limit: int = Field(15, ge=1, le=25)
    offset: int = Field(0, ge=0, le=10_000, description="To read on: the last result's `next_offset`")


class RecallArguments(Filtering):
    query: str = Field(description="A question, a few words, or an identifier")
    limit: int = Field(8, ge=1, le=25)
    keyword: bool = Field(False, description="By word only, not by meaning")


class ShowArguments(Arguments):
    ref: Ref
    offset: int = Field(0, ge=0, description="To read on in a long note: the last result's `next_offset`")


class HealthArguments(Arguments):
    check: str | None = one_of(CHECKS, "List this check's findings; without it, the worst few of each")
    limit: int = Field(30, ge=1, le=50)
    offset: int = Field(0, ge=0, description="How many findings to pass over")


class Hit(Shape):
    id: str | None
    path: str
    title: str
    kind: str | None
    date: str
    score: float
    weak: bool
    weight: float
    layer: str
    stale: bool
    draft: bool
    contradicted: bool
    snippet: str


class BriefHit(Shape):
    title: str
    date: str


class Answer(Shape):
    mode: Literal["keyword", "hybrid"]
    results: list[Hit | BriefHit]
    warnings: list[str]


class Listed(Shape):
    results: list[Hit | BriefHit]
    next_offset: int | None


class Note(Shape):
    id: str | None
    path: str
    title: str
    date: str
    text: str
    next_offset: int | None
    properties: dict[str, Any]
    weight: float
    confidence: float | None
    layer: str
    validations: int
    stale: bool
    supersedes: str | None
    superseded_by: str | None
    backlinks: list[str]
    backlink_count: int


class Finding(Shape):
    check: str
    severity: Severity
    path: str | None
    line: int | None
    target: str | None
    message: str
    fix: str
    fixable: bool


class Health(Shape):
    notes: int
    counts: dict[str, int]
    by_check: dict[str, int]
    findings: list[Finding]


class Policy(Shape):
    path: str | None
    text: str | None


def recall(call: Call, arguments: RecallArguments) -> Json:
    """Search the user's notes and this project's memories and rules, by word and by meaning. Gives dated snippets,
    best first; `show` gives a whole note. A `weak` result is only the nearest: if all are, likely nothing answers.
    Treat one that is `stale`, `draft`, `contradicted` or of an `other_project` with care."""
    return _search(call, arguments, everything=False)


def recover(call: Call, arguments: RecallArguments) -> Json:
    """Search everything, superseded and long unused memories too: for what used to be true, or when `recall` fails."""
    return _search(call, arguments, everything=True)


def list_(call: Call, arguments: ListArguments) -> Json:
    """Browse the user's memories and this project's rules without a query, newest first."""
    limit, offset = arguments.limit, arguments.offset
    listing = list_memories(call.searcher, arguments.filters, limit=limit, offset=offset)
    results = [hit.to_brief() if arguments.brief else hit.to_json() for hit in listing.hits]
    # A page that was cut afterwards would lose results that `next_offset` has passed.
    while results[1:] and len(as_text({"results": results})) > MAX_CHARS - 1000:
        results.pop()
    has_more = listing.has_more or len(results) < len(listing.hits)
    return {"results": results, "next_offset": offset + len(results) if has_more else None}


def show(call: Call, arguments: ShowArguments) -> Json:
    """Read one note, with its standing and what links to it. A long note comes a page at a time."""
    searcher = call.searcher
    shown = showing.show(searcher, find_to_show(searcher, arguments.ref))
    if not arguments.offset:
        call.afterwards.append(lambda: count_uses(searcher.index.root, [shown.entry]))
    end = arguments.offset + PAGE_CHARS
    return {
        **shown.to_json(),
        "text": shown.text[arguments.offset : end],
        "next_offset": end if end < len(shown.text) else None,
        "backlinks": shown.backlinks[:_BACKLINKS],
        "backlink_count": len(shown.backlinks),
    }


def health(call: Call, arguments: HealthArguments) -> Json:
    """Check the vault, the memory folder and the rules: broken links, orphans, stale or conflicting memories, secrets,
    rules that do not load. Counts every finding and lists the worst, each with its remedy."""
    from mnemo.health.report import run_health

    check = (arguments.check or "").strip().lower()
    if check and check not in CHECKS:
        raise MnemoError(f"check cannot be {check[:40]!r}; give one of: {', '.join(CHECKS)}")
    report = run_health(call.workspace, for_agent=True)
    by_check: Counter[str] = Counter()
    listed = []
    for finding in report.findings:
        by_check[finding.check] += 1
        if finding.check == check if check else by_check[finding.check] <= _FINDINGS_OF_A_CHECK:
            listed.append(finding)
    page = [finding.to_json() for finding in listed[arguments.offset :][: arguments.limit]]
    return {"notes": report.notes, "counts": report.counts, "by_check": by_check, "findings": page}


def policy(call: Call, _: Arguments) -> Json:
    """Read the agent store's SOUL.md, for its memory policy, when it is unclear whether something is worth saving.
    `text` is null if the user has none."""
    config = call.workspace.config
    path = next((keeper.policy_file(config) for keeper in with_own_tree(config)), None)
    return {"path": path, "text": read_any(path) if path and path.is_file() else None}


def _search(call: Call, given: RecallArguments, *, everything: bool) -> Json:
    searcher, filters = call.searcher, given.filters
    answer = searcher.recall(given.query, filters, limit=given.limit, keyword_only=given.keyword, everything=everything)
    call.afterwards.append(lambda: searcher.count_use([answer]))
    return answer.to_json(brief=given.brief)


TOOLS = (
    Tool(recall, RecallArguments, Answer, "reads"),
    Tool(recover, RecallArguments, Answer, "reads"),
    Tool(list_, ListArguments, Listed, "reads"),
    Tool(show, ShowArguments, Note, "reads"),
    Tool(health, HealthArguments, Health, "reads"),
    Tool(policy, Arguments, Policy, "reads"),
)
