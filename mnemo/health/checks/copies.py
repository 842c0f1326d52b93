"""Copies that no longer agree with their note."""

from collections.abc import Iterator
from functools import partial

from mnemo.backends.base import Fate
from mnemo.cascade.copies import outdated_copies
from mnemo.cascade.following import all_projects, follow
from mnemo.health.findings import Finding, Repair, Severity
from mnemo.health.subject import Subject

NAME = "stale_copy"


def check(subject: Subject) -> Iterator[Finding]:
    projects = [subject.project] if subject.for_agent else all_projects(subject.project)
    for copy in list(outdated_copies(subject.workspace, projects)) if subject.index else ():
        is_private, note = copy.note.fate is Fate.HIDDEN, copy.entry and copy.entry.path
        severity: Severity = "error" if is_private else "warning"
        what = "is back" if copy.is_withdrawn else copy.note.fate.value
        if is_private and copy.entry and not copy.entry.private:
            what = "was superseded by a private one"
        message = f"its note {what}" + (f": {note}" if note else "")
        for each in follow(copy, subject.workspace.change("fix", "", dry_run=True)):
            if each.is_edited:
                fix = "it was edited by hand; move what it adds into the note, then delete it"
                finding = Finding(NAME, severity, each.path, message, fix, target=note)
            else:
                repair = Repair(change=partial(follow, copy))
                finding = Finding(NAME, severity, each.path, message, "make it follow", target=note, repair=repair)
            yield from [finding] * (not (subject.for_agent and is_private))
