"""Copies that no longer agree with their note, and those that still wait in the outbox."""

from collections.abc import Iterator
from functools import partial

from mnemo.backends.base import Fate
from mnemo.cascade import outbox
from mnemo.cascade.copies import outdated_copies
from mnemo.cascade.following import all_projects, follow
from mnemo.errors import MnemoError
from mnemo.health.findings import Finding, Repair, Severity
from mnemo.health.subject import Subject

_EDITED = "that copy or its row was edited by hand; move what it adds into the note, then delete the copy"


def stale_copies(subject: Subject) -> Iterator[Finding]:
    projects = [subject.project] if subject.for_agent else all_projects(subject.project)
    for copy in () if subject.vault_problem else list(outdated_copies(subject.workspace, projects)):
        is_private, note = copy.note.fate is Fate.HIDDEN, copy.entry and copy.entry.path
        if is_private and subject.for_agent:
            continue
        severity: Severity = "error" if is_private else "warning"
        what = "is back" if copy.is_withdrawn else copy.note.fate.value
        if is_private and copy.entry and not copy.entry.private:
            what = "was superseded by a private one"
        message = f"its note {what}" + (f": {note}" if note else "")
        for each in follow(copy, subject.workspace.change("fix", "", dry_run=True)):
            fix, repair = (
                (each.why or _EDITED, None)
                if each.is_edited
                else ("make it follow", Repair(change=partial(follow, copy)))
            )
            yield Finding("stale_copy", severity, each.path, message, fix, target=note, repair=repair)


def held_saves(subject: Subject) -> Iterator[Finding]:
    for path in outbox.files():
        try:
            parcel = outbox.load(path)
        except MnemoError as error:
            cause, _, remedy = str(error).rpartition("; ")
            yield Finding("outbox", "error", str(path), cause, remedy)
            continue
        if parcel and parcel.pending:
            # A held save is in no index yet, so nothing says whether it is private.
            name = "a save" if subject.for_agent else f"“{parcel.memory.title}”"
            message = f"{name} of {parcel.memory.date} has not reached {', '.join(parcel.pending)}"
            fix = "run `mnemo retry`; `mnemo doctor` says what is in the way"
            yield Finding("outbox", "warning" if parcel.has_a_home else "error", None, message, fix)
