"""Files, folders and scripts that instructions, rules, topic files or shared notes mention, and that are not there."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from mnemo.backends.registry import SHARED, sources
from mnemo.changes.plan import Plan
from mnemo.errors import MnemoError
from mnemo.health.checkout import Checkout, checkout_at
from mnemo.health.findings import Finding, Repair
from mnemo.health.references.judging import Dead, Judge
from mnemo.health.references.mention import Document
from mnemo.health.references.repairs import Repairs
from mnemo.health.references.rewriting import Edit, edits
from mnemo.health.subject import Subject
from mnemo.hosts import claude, marked, rules_section
from mnemo.hosts.agent_files import instruction_paths
from mnemo.hosts.claude import topics
from mnemo.masking.secrets import mask
from mnemo.projects import Project, git_problem
from mnemo.search.outside import stamps
from mnemo.textfile import MAX_FILE_BYTES, without_stray_bytes

NAME = "dead_reference"


def check(subject: Subject) -> Iterator[Finding]:
    for project in subject.projects:
        yield from _check(project, subject)


def check_projects(projects: Iterable[Project]) -> Iterator[Finding]:
    """Without the vault, so a topic file that is a copy of a note gets no repair."""
    for project in projects:
        yield from _check(project, None)


def _check(project: Project, subject: Subject | None) -> Iterator[Finding]:
    if not project.in_git or git_problem(project):
        return  # nothing would tell a build product from a file that is gone
    checkout = checkout_at(project.worktree)
    documents = [*instruction_documents(checkout), *_topic_documents(project, subject)]
    documents += _shared_documents(project, subject) if subject else ()
    by_file = defaultdict(list)
    for dead in Judge(checkout).dead(documents):
        if not _is_in_copied_rules(dead):
            by_file[dead.document.path].append(dead)
    repairs = Repairs(project, checkout, subject.workspace if subject and not subject.vault_problem else None)
    for found in by_file.values():
        changes = {dead.mention: edits(dead) for dead in found}
        every = [edit for each in changes.values() for edit in each]
        repair = repairs.of(found[0].document, every) if every else None
        once = {(dead.line, dead.mention.written): dead for dead in found}
        yield from (_finding(dead, changes[dead.mention], repair) for dead in once.values())


def instruction_documents(checkout: Checkout) -> Iterator[Document]:
    for file in instruction_paths(checkout.top, checkout.files):
        if text := _text(file.path):
            yield Document(file.path, text, "/".join(file.base.relative_to(checkout.top).parts))


def _topic_documents(project: Project, subject: Subject | None) -> Iterator[Document]:
    for path in topics.files(claude.memory_dir(project)):
        if not (subject and subject.for_agent and _is_private(topics.read_id(path), subject)) and (text := _text(path)):
            yield Document(path, text)


def _shared_documents(project: Project, subject: Subject) -> Iterator[Document]:
    for source in sources(subject.workspace.at(project), SHARED):
        for path in map(Path, stamps(source)):
            text = _text(path)
            ids = [each.id for each in source.read(path, without_stray_bytes(text))]
            if ids and not (subject.for_agent and _is_private(ids[0], subject)):
                yield Document(path, text)


def _text(path: Path) -> str:
    """Empty for a file that cannot be read, which other checks report."""
    try:
        return Plan().read(path, MAX_FILE_BYTES) or ""
    except (OSError, MnemoError):
        return ""


def _is_private(memory_id: str | None, subject: Subject) -> bool:
    if not memory_id:
        return False
    return bool(subject.vault_problem or ((note := subject.index.with_id(memory_id)) and note.private))


def _is_in_copied_rules(dead: Dead) -> bool:
    """The rule file that AGENTS.md's section repeats has the finding."""
    start, end = _copied_rules(dead.document.text)
    return start <= dead.mention.start < end


@lru_cache(maxsize=1)
def _copied_rules(text: str) -> tuple[int, int]:
    try:
        return marked.find_section(text, rules_section.SECTION) or (0, 0)
    except MnemoError:
        return 0, 0


def _finding(dead: Dead, changes: Sequence[Edit], repair: Repair | None) -> Finding:
    target, new = dead.mention.written, dead.former and dead.former.new
    name = f"`{posixpath.join(dead.mention.folder, target) if dead.mention.form == 'tree' else target}`"
    if dead.manifest:
        noun = {"make": "target", "just": "recipe"}.get(dead.mention.runner, "script")
        message = f"{dead.manifest} has no {noun} {name}"
        fix = f"name the {noun} that does this now, or remove the mention"
    elif new:
        message, fix = f"{name} is now {new}", f"change it to `{changes[0].text if changes else new}`"
    else:
        message = f"{name} was removed" if dead.former else f"{name} does not exist"
        fix = "correct the path, or remove the mention"
    message, fix, target = (mask(without_stray_bytes(text))[0] for text in (message, fix, target))
    rank = 2 if new else 1 if dead.former or dead.manifest else 0  # the surest first
    return Finding(
        NAME, "warning", str(dead.document.path), message, fix, dead.line, target, rank, repair if changes else None
    )
