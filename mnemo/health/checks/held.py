"""What cannot be reached: a missing vault, and saves that wait in the outbox."""

from collections.abc import Iterator

from mnemo.cascade import outbox
from mnemo.errors import MnemoError
from mnemo.health.findings import Finding
from mnemo.health.subject import Subject


def vault(subject: Subject) -> Iterator[Finding]:
    if subject.index is None:
        cause, _, remedy = (subject.vault_problem or "").rpartition("; ")
        yield Finding("vault", "error", None, f"no note was checked: {cause}", remedy)


def saves(subject: Subject) -> Iterator[Finding]:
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
