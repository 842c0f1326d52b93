"""Writing new paths into a file, and into whatever has to say the same."""

from collections.abc import Sequence
from pathlib import Path

from mnemo.backends.base import Fate
from mnemo.cascade.copies import outdated_copies
from mnemo.cascade.following import follow
from mnemo.changes.executor import Change
from mnemo.changes.plan import Plan
from mnemo.health.checkout import checkout_at
from mnemo.health.findings import Repair
from mnemo.health.references.judging import Judge
from mnemo.health.references.mention import Document
from mnemo.health.references.rewriting import Edit, edits, rewritten
from mnemo.hosts.claude import rules
from mnemo.hosts.codex import agents_section
from mnemo.projects import Project
from mnemo.search.index import Entry
from mnemo.workspace import Workspace


def in_file(document: Document, changes: Sequence[Edit], top: Path) -> Repair:
    """One repair for all of a file's mentions. A line that was edited since the check stays as it is."""
    pairs = zip(document.text.split("\n"), rewritten(document.text, changes).split("\n"), strict=True)
    changed = {at: pair for at, pair in enumerate(pairs) if pair[0] != pair[1]}

    def revise(text: str) -> str:
        lines = text.split("\n")
        for at, (old, new) in changed.items():
            if lines[at : at + 1] == [old]:
                lines[at] = new
        return "\n".join(lines)

    def plan_repair(plan: Plan) -> None:
        text = plan.read(document.path)
        if text is not None and revise(text) != text:
            plan.edit(document.path, revise)
            if rules.base_of(document.path):
                agents_section.plan_refresh(plan, top)

    return Repair(plan_repair, in_vault=False)


def in_note(workspace: Workspace, project: Project, note: Entry, topic: Document, changes: Sequence[Edit]) -> Repair:
    """For a topic file that is a copy. The note is mended and the copy follows, which an edit of its own would end."""
    root = workspace.index().root
    path, judge = root / note.path, Judge(checkout_at(project.worktree))

    def plan_note(plan: Plan) -> bool:
        text = plan.read(path) or ""
        found = [edit for dead in judge.dead([Document(path, text)]) for edit in edits(dead)]
        if found:
            plan.edit(path, lambda _: rewritten(text, found))
        return bool(found)

    done: set[str] = set()  # each of the file's findings has this repair

    def mend(change: Change) -> None:
        if change.id in done:
            return
        if change.apply(plan_note, root):
            workspace.rescan()
        for copy in list(outdated_copies(workspace, [project])):
            if copy.note.id == note.id and copy.note.fate is Fate.EDITED:
                follow(copy, change)
        # Lines that are still as they were belong to a copy that someone has written in.
        change.apply(in_file(topic, changes, project.worktree).plan)
        done.add(change.id)

    return Repair(change=mend)
