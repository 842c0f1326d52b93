"""Listing, reporting, scanning, accepting and dismissing."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from mnemo.cascade.options import check_text
from mnemo.cascade.prepare import read_request
from mnemo.cascade.save import Saver
from mnemo.changes import journal
from mnemo.changes.plan import Plan
from mnemo.errors import MnemoError, UnavailableError
from mnemo.markdown import frontmatter
from mnemo.masking.secrets import mask
from mnemo.memory import Receipt, today
from mnemo.patterns import from_saves, habits, ledger
from mnemo.patterns.records import ACCEPTED_WEIGHT, CATEGORIES, RECORD_AT, Observation, Pattern, Verdict
from mnemo.patterns.wording import category_of, group, is_alike
from mnemo.search.index import Entry, Index
from mnemo.search.standing import lifecycle
from mnemo.text.titles import one_line
from mnemo.vault import history
from mnemo.vault.appending import add_event
from mnemo.vault.note import vault_names
from mnemo.workspace import Workspace

_ORDER = ("surfaced", "recorded", "observed", "accepted", "dismissed")


def list_patterns(
    workspace: Workspace, *, category: str | None = None, everything: bool = False, for_agent: bool = False
) -> list[Pattern]:
    """The open records, surfaced ones first. `everything` adds settled ones, and reports too few to be a record."""
    wanted = _category(category) if category else None

    def is_listed(pattern: Pattern) -> bool:
        if pattern.status == "observed":  # every note is one observation, which is not worth a line
            return everything and (pattern.frequency > 1 or "agent" in pattern.sources)
        return everything or not pattern.verdict

    found = [each for each in _all(workspace, for_agent) if is_listed(each) and wanted in (None, each.category)]
    return sorted(found, key=lambda each: (_ORDER.index(each.status), "scan" in each.sources, -each.frequency))


def observe(
    workspace: Workspace, text: str, *, category: str | None = None, evidence: str = "", for_agent: bool = False
) -> Pattern:
    """Count one sighting, and return the pattern that it now belongs to."""
    text = " ".join(mask(check_text(text))[0].split())
    if len(text) > from_saves.MAX_TEXT_CHARS:
        raise MnemoError(f"an observation has at most {from_saves.MAX_TEXT_CHARS} characters; name just the habit")
    evidence = one_line(mask(check_text(evidence))[0], from_saves.MAX_TEXT_CHARS) if evidence.strip() else ""
    sort = _category(category) if category else category_of(text) or CATEGORIES[0]
    seen = Observation(text, sort, "agent", str(today()), workspace.project.name, evidence)
    with ledger.editing() as kept:
        kept.observations.append(seen)
    return next((each for each in _all(workspace, for_agent) if seen in each.observations), Pattern((seen,)))


def scan(workspace: Workspace, *, for_agent: bool = False) -> list[Pattern]:
    """Measure the current repository. The result replaces that of its last scan."""
    found, own = habits.measure(workspace.project), f"{workspace.project.identity}: "
    with ledger.editing() as kept:
        kept.observations[:] = [each for each in kept.observations if not each.thread.startswith(own)] + found
    patterns = [each for each in _all(workspace, for_agent) if not set(found).isdisjoint(each.observations)]
    return sorted(patterns, key=lambda each: -each.frequency)


def accept(
    workspace: Workspace,
    ref: str,
    *,
    as_rule: bool = False,
    text: str | None = None,
    paths: Sequence[str] = (),
    for_agent: bool = False,
) -> tuple[Pattern, Receipt]:
    """Save it as a preference of high weight, or as a rule. `text` words it anew."""
    pattern = _find(workspace, ref, for_agent)
    if pattern.status == "accepted":
        raise MnemoError(f"pattern {pattern.id} is already accepted; change it with `mnemo contradict`")
    if pattern.frequency < RECORD_AT:
        raise MnemoError(
            f"pattern {pattern.id} has fewer than {RECORD_AT} observations; use `mnemo save` to keep it now"
        )
    as_rule = as_rule or bool(paths)
    options: dict[str, object] = {"kind": "rule" if as_rule else "preference", "on_duplicate": "create"}
    options["source"] = f"pattern, seen {pattern.frequency} times ({', '.join(pattern.sources)})"
    if len(pattern.projects) == 1:
        options["project"] = pattern.projects[0]
    if as_rule and (scope := list(paths) or [glob for each in pattern.observations for glob in each.paths]):
        options["paths"] = scope
    request = read_request(text or pattern.text, options)
    if not as_rule:
        request = request._replace(properties={**request.properties, "weight": ACCEPTED_WEIGHT, "origin": "pattern"})
    receipt = Saver(workspace, for_agent=for_agent).save_request(request)
    if receipt.status not in ("saved", "updated", "duplicate", "held"):
        return pattern, receipt
    change = receipt.id
    if receipt.status == "duplicate" and not as_rule and receipt.related:
        index = workspace.index()
        if note := index.entry(receipt.related[0].path):
            change, receipt = _promote(workspace, index, note), replace(receipt, status="updated")
    return _settle(pattern, "accepted", receipt.id, change), receipt


def dismiss(workspace: Workspace, ref: str, *, for_agent: bool = False) -> Pattern:
    """Stop listing a pattern, however often it is seen again."""
    pattern = _find(workspace, ref, for_agent)
    if pattern.status == "accepted":
        raise MnemoError(f"pattern {pattern.id} was accepted; take that back with `mnemo undo` or `mnemo contradict`")
    return _settle(pattern, "dismissed")


def _all(workspace: Workspace, for_agent: bool) -> list[Pattern]:
    kept, changes, saved = ledger.read(), journal.entries(), []
    with suppress(UnavailableError):  # reports and scans count without the vault
        saved = list(from_saves.observations(workspace.index(), changes, for_agent=for_agent))
    undone = {change.id for change in changes if change.undone}
    verdicts = [verdict for verdict in reversed(kept.verdicts) if verdict.change not in undone]
    groups = group([*saved, *kept.observations])
    patterns = [Pattern(tuple(sorted(members, key=lambda each: each.date))) for members in groups]
    return [each._replace(verdict=next((v for v in verdicts if _applies(v, each)), None)) for each in patterns]


def _applies(verdict: Verdict, pattern: Pattern) -> bool:
    if any(each.id in verdict.ids for each in pattern.observations):
        return True
    # Scanned habits are worded alike on purpose, so only their ids tell them apart.
    return not verdict.project and "scan" not in pattern.sources and is_alike(verdict.text, pattern.text)


def _find(workspace: Workspace, ref: str, for_agent: bool) -> Pattern:
    patterns, start = _all(workspace, for_agent), ref.strip().lower()
    found = [p for p in patterns if len(start) >= 4 and any(each.id.startswith(start) for each in p.observations)]
    found = found or [p for p in patterns if p.text.casefold().rstrip(".") == start.casefold().rstrip(".")]
    if len(found) != 1:
        problem = "fits several patterns" if found else "is no pattern's id"
        raise MnemoError(f"“{one_line(ref, 60)}” {problem}; take one from `mnemo patterns`")
    return found[0]


def _settle(pattern: Pattern, status: str, memory: str | None = None, change: str | None = None) -> Pattern:
    ids = tuple(dict.fromkeys(each.id for each in pattern.observations))
    project = next((each.project for each in pattern.observations if each.source == "scan"), None)
    verdict = Verdict(status, str(today()), pattern.text, ids, memory, change, project)
    with ledger.editing() as kept:
        kept.verdicts[:] = [each for each in kept.verdicts if set(each.ids).isdisjoint(ids)] + [verdict]
    return pattern._replace(verdict=verdict)


def _promote(workspace: Workspace, index: Index, note: Entry) -> str:
    """Make the note that already has a pattern's text a preference of high weight. Returns the change's id."""
    weight = max(ACCEPTED_WEIGHT, lifecycle(note).weight)
    properties = vault_names({"weight": weight, "weighed": today(), "memory_type": "preference"}, workspace.config)
    event = history.Event(str(today()), "accepted", f"a recurring pattern, weight {weight}")

    def planner(plan: Plan) -> None:
        text = plan.read(index.root / note.path)
        if text is not None and event not in history.read_history(text):
            text = frontmatter.set_properties(text, properties)
            plan.write(index.root / note.path, add_event(text, event, workspace.config))

    change = workspace.change("accept", note.title, subject=note.id or "")
    change.apply(planner, index.root)
    index.update([note.path])
    return change.id


def _category(given: str) -> str:
    name = "_".join(given.lower().replace("-", " ").split())
    fitting = [each for each in CATEGORIES if name in (each, *each.split("_"))]
    if len(fitting) != 1:
        raise MnemoError(f"“{one_line(given, 40)}” is not a category; choose from {', '.join(CATEGORIES)}")
    return fitting[0]
