"""Writing new paths into a file, so that mnemo still knows the memories in it."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from mnemo.backends.base import Fate
from mnemo.cascade.copies import outdated_copies
from mnemo.cascade.following import follow
from mnemo.changes import journal
from mnemo.changes.executor import Change
from mnemo.changes.plan import Plan
from mnemo.health.checkout import Checkout
from mnemo.health.findings import Repair
from mnemo.health.references.judging import Judge
from mnemo.health.references.mention import Document
from mnemo.health.references.rewriting import Edit, edits, rewritten
from mnemo.hosts import instructions, syncing
from mnemo.hosts.claude import rules, topics
from mnemo.hosts.saved_items import saved_item
from mnemo.markdown.frontmatter import body_start
from mnemo.projects import Project
from mnemo.workspace import Workspace

_KEPT_TAGS = ("backend", "subject", "title", "date", "tags", "source", "user_level", "runtime")


class Repairs:
    """`workspace` is None where there is no vault to use."""

    def __init__(self, project: Project, checkout: Checkout, workspace: Workspace | None) -> None:
        self._project, self._checkout, self._workspace = project, checkout, workspace

    def of(self, document: Document, changes: Sequence[Edit]) -> Repair | None:
        """One repair for all of a file's mentions."""
        after = rewritten(document.text, changes)
        in_file = _in_file(document, after, self._project.worktree)
        saved = list(self._saved_items(document, after))
        noted = [step["subject"] for step, _ in saved if step.get("note")]
        if (mark := topics.mark(document.text)) and topics.parse(document.text).note:
            noted.append(mark.id)
        if not saved and not noted:
            return in_file
        if noted and not self._workspace:
            return None
        done: set[str] = set()  # each of the file's findings has this repair

        def mend(change: Change) -> None:
            if change.id in done:
                return
            # An edit of its own would stop a copy from following its note, so the note goes first.
            for memory_id in dict.fromkeys(noted):
                self._mend_note(memory_id, change)
            before = len(change.steps)
            change.apply(in_file.plan)
            # An item has no id in its file: the journal knows it by its text.
            for step, text in saved if len(change.steps) > before else ():
                with change.about(**{name: step.get(name) for name in _KEPT_TAGS}):
                    change.mark(journal.PLACED, path=str(document.path), item=text)
            done.add(change.id)

        return Repair(change=mend)

    def _mend_note(self, memory_id: str, change: Change) -> None:
        workspace = self._workspace
        if not workspace or not (note := workspace.index().with_id(memory_id)):
            return
        root = workspace.index().root

        def plan_note(plan: Plan) -> bool:
            document = Document(root / note.path, plan.read(root / note.path) or "")
            found = [edit for dead in Judge(self._checkout).dead([document]) for edit in edits(dead)]
            if found:
                plan.edit(document.path, lambda text: rewritten(text, found))
            return bool(found)

        if change.apply(plan_note, root):
            workspace.rescan()
        for copy in list(outdated_copies(workspace, [self._project])):
            if copy.note.id == memory_id and copy.note.fate is Fate.EDITED:
                follow(copy, change)

    def _saved_items(self, document: Document, after: str) -> Iterator[tuple[Mapping[str, Any], str]]:
        """For each item that mnemo saved and that changes: the step that put it there, and its new text."""
        if steps := self._steps.get(str(document.path)):
            old, new = (instructions.items(text[body_start(text) :]) for text in (document.text, after))
            for was, now in zip(old, new, strict=False):
                if was.text != now.text and (step := steps.get(instructions.item_key(was.text))):
                    yield step, now.text

    @cached_property
    def _steps(self) -> dict[str, dict[str, Mapping[str, Any]]]:
        """By file and by item, the latest step that saved it."""
        found: dict[str, dict[str, Mapping[str, Any]]] = {}
        for change in journal.entries():
            for step in () if change.undone else change.steps:
                if step["subject"] and (text := saved_item(step)):
                    dated = {"title": change.summary, "date": change.at[:10], **step}
                    found.setdefault(step["path"], {})[instructions.item_key(text)] = dated
        return found


def _in_file(document: Document, after: str, top: Path) -> Repair:
    """A line that was edited since the check stays. Lines are found by their text, since other repairs move them."""
    becomes: dict[str, list[str]] = {}  # for each time that a line occurs
    for old, new in zip(document.text.split("\n"), after.split("\n"), strict=True):
        becomes.setdefault(old, []).append(new)

    def revise(text: str) -> str:
        lines = text.split("\n")
        same = {
            line: iter(becomes[line]) for line, times in Counter(lines).items() if times == len(becomes.get(line, ()))
        }
        return "\n".join(next(same[line]) if line in same else line for line in lines)

    def plan_repair(plan: Plan) -> None:
        text = plan.read(document.path)
        if text is not None and revise(text) != text:
            plan.edit(document.path, revise)
            if rules.base_of(document.path):
                syncing.plan_rules(plan, top)

    return Repair(plan_repair, in_vault=False)
