"""Every check. A new one is a function from a Subject to its findings, listed here and named in `findings.CHECKS`."""

from collections.abc import Callable, Iterable

from mnemo.health.checks import (
    agents_md,
    contents,
    copies,
    encoding,
    filing,
    held,
    links,
    memory_folder,
    names,
    outdated,
    retention,
    rules,
    topics,
)
from mnemo.health.findings import Finding
from mnemo.health.subject import Subject

Check = Callable[[Subject], Iterable[Finding]]

# Each with the name under which its own failure is reported.
IN_THE_VAULT: tuple[tuple[str, Check], ...] = (
    ("vault", held.vault),
    ("secret", contents.check),
    ("bad_name", names.check),
    ("unresolved", links.check),
    ("orphan", filing.check),
    ("stale", outdated.stale),
    ("drift", outdated.drift),
    ("conflict", outdated.conflicts),
    ("topic_gap", topics.check),
)
# These need not know which notes are private: an agent gets none of their findings that names one.
ELSEWHERE: tuple[tuple[str, Check], ...] = (
    ("outbox", held.saves),
    ("stale_copy", copies.check),
    ("encoding", encoding.check),
    ("retention", retention.check),
    ("memory_index", memory_folder.check),
    ("rule", rules.check),
    ("agents_md", agents_md.check),
)
