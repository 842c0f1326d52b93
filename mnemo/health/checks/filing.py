"""Notes that cannot be found by following links: orphans, and typed notes with no MOC or no links section."""

from collections.abc import Iterator
from functools import partial

from mnemo.changes.plan import Plan
from mnemo.health.findings import Finding, Repair
from mnemo.health.subject import Subject
from mnemo.markdown.sections import section
from mnemo.search.index import Entry
from mnemo.textfile import fold
from mnemo.vault.appending import add_link_lines
from mnemo.vault.linking import list_in_moc
from mnemo.vault.names import name_problem
from mnemo.vault.note import stem


def check(subject: Subject) -> Iterator[Finding]:
    topics = None
    for note in subject.current:
        is_typed = bool(note.type) and note.role == "note"
        if is_typed and _has_moc_away(subject, note):
            continue
        if note.path not in subject.graph.incoming:
            yield _orphan(subject, note, is_typed)
        if not is_typed:
            continue
        moc = _moc_of(subject, note)
        if moc is None:
            topics = _Topics(subject) if topics is None else topics
            moc = topics.best(note)
            yield _no_moc(subject, note, moc)
        if not note.has_links_section:
            heading = subject.config.links_section
            repair = _filing(subject, note, moc, list_it=False)
            fix = "`mnemo health --fix` adds one, with its MOC" if repair else "add one, with its MOC and related notes"
            yield Finding("no_links_section", "info", note.path, f"has no “{heading}” section", fix, repair=repair)


def _has_moc_away(subject: Subject, note: Entry) -> bool:
    """Whether it links to what may be its MOC, and is not downloaded."""
    unread = (path for path in subject.graph.outgoing.get(note.path, ()) if path not in subject.by_path)
    return any(path.lower().endswith(".md") for path in unread) and _moc_of(subject, note) is None


def _orphan(subject: Subject, note: Entry, is_typed: bool) -> Finding:
    """Report an orphan. A saved note names its MOC, so a line that was lost from the MOC can be put back."""
    moc = _moc_of(subject, note) if is_typed and note.curated and not note.private else None
    repair = _filing(subject, note, moc, list_it=True)
    fix = "link to it from a MOC or a related note; `mnemo connect REF` suggests some"
    fix = f"`mnemo health --fix` lists it in {stem(moc.path)}" if moc and repair else fix
    return Finding("orphan", "warning" if is_typed else "info", note.path, "no note links to it", fix, repair=repair)


def _moc_of(subject: Subject, note: Entry) -> Entry | None:
    """Find the MOC that a note links to, also by way of a hub note, or that lists it."""
    graph, moc_type = subject.graph, subject.config.note_type("moc").name
    outgoing, incoming = graph.outgoing.get(note.path, set()), graph.incoming.get(note.path, set())
    for path in (*sorted(outgoing), *sorted(incoming)):
        other = subject.by_path.get(path)
        if other and other.role == "hub" and path in outgoing:
            other = next((subject.by_path.get(to) for to in graph.outgoing.get(path, ())), None)
        if other and other.role != "template" and (other.role == "moc" or other.type == moc_type):
            return other
    # `save --moc` may name any note, which then serves as one.
    mutual = (subject.by_path[path] for path in sorted(outgoing & incoming) if note.curated)
    return next((other for other in mutual if not other.curated and other.role != "canvas"), None)


class _Topics:
    def __init__(self, subject: Subject) -> None:
        from mnemo.search.reader import topic_words  # slow to import, and most runs do without

        self._words, self._tags = topic_words, subject.tags_by_row
        self._mocs = [(moc, set(topic_words(moc.title))) for moc in subject.current if moc.role == "moc"]

    def best(self, note: Entry) -> Entry | None:
        """The MOC that its title or tags name, else its project's; None if that leaves a doubt."""
        words = set(self._words(" ".join([note.title, *self._tags.get(note.row, ())])))
        named = [(moc, len(name)) for moc, name in self._mocs if name and name <= words]
        longest = max((length for _, length in named), default=0)
        found = [moc for moc, length in named if length == longest]
        if len(found) != 1:
            found = [moc for moc, _ in self._mocs if note.project and fold(moc.title) == fold(note.project)]
        return found[0] if len(found) == 1 else None


def _no_moc(subject: Subject, note: Entry, moc: Entry | None) -> Finding:
    repair = _filing(subject, note, moc, list_it=True)
    fix = f"`mnemo health --fix` files it under {stem(moc.path)}" if moc and repair else "link it to a MOC"
    message = "links to no MOC, and no MOC lists it"
    return Finding("no_moc", "warning", note.path, message, fix, target=moc and moc.path, repair=repair)


def _filing(subject: Subject, note: Entry, moc: Entry | None, *, list_it: bool) -> Repair | None:
    if moc is None or name_problem(stem(moc.path)) or (moc.private and not note.private) or note.problem:
        return None
    # A MOC that an agent may read must not gain the name of a private note.
    list_it = list_it and not name_problem(stem(note.path)) and (moc.private or not note.private)
    return Repair(partial(_file_under, subject, note, moc, list_it))


def _file_under(subject: Subject, note: Entry, moc: Entry, list_it: bool, plan: Plan) -> None:
    index, root, heading = subject.index, subject.root, subject.config.links_section
    text, moc_text = plan.read(root / note.path), plan.read(root / moc.path)
    if text is None or moc_text is None:
        return
    link = f"[[{index.link_name(moc.path)}]]"
    if link not in (section(text, heading) or ""):
        plan.write(root / note.path, add_link_lines(text, f"- {link}", subject.config))
    if list_it:
        plan.write(root / moc.path, list_in_moc(moc_text, index.link_name(note.path), subject.config))
