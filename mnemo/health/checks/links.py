"""Links that lead nowhere: ghosts and typos, short names that need a hub note, and files outside the vault."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, partial
from pathlib import Path

from mnemo import git
from mnemo.changes.plan import Plan
from mnemo.health.findings import Finding, Repair, Severity
from mnemo.health.graph import Mention
from mnemo.health.spelling import Speller
from mnemo.health.subject import Subject
from mnemo.hosts import claude
from mnemo.search.privacy import is_private_name
from mnemo.textfile import fold
from mnemo.vault.linking import render_hub
from mnemo.vault.links import Link, replace_links
from mnemo.vault.names import safe_name
from mnemo.vault.note import stem, without_prefix
from mnemo.vault.resolve import is_phantom, link_key

_ATTACHMENT = re.compile(r"(?i)\.(?:png|jpe?g|gif|svg|webp|avif|bmp|pdf|mp[34]|m4a|wav|ogg|mov|webm|canvas|base)$")
_PLACEHOLDER = re.compile(r"<%|\{\{|\$\{")


def check(subject: Subject) -> Iterator[Finding]:
    lookup = _Lookup(subject)
    wanted: dict[str, list[Mention]] = defaultdict(list)
    phantoms: dict[tuple[str, str], Mention] = {}
    for mention in sorted(subject.graph.broken, key=lambda each: (each.source.path, each.line)):
        if not subject.reports_on(mention.source) or _is_no_fault(subject, mention):
            continue
        if is_phantom(mention.target) or lookup.is_outside(mention):
            phantoms.setdefault((mention.source.path, mention.target), mention)
        else:
            wanted[fold(_from_root(mention)).removesuffix(".md")].append(mention)
    for mention in phantoms.values():
        yield _phantom(subject, mention)
    for mentions in wanted.values():
        moc = lookup.moc_for(mentions[0])
        yield _missing_hub(subject, mentions, moc) if moc else _unresolved(lookup, mentions)


class _Lookup:
    """What a broken link might have meant. Private notes are no answer for an agent."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject

    def moc_for(self, mention: Mention) -> str | None:
        name, prefix = stem(mention.target), self._subject.config.note_type("moc").prefix
        if not prefix or "/" in mention.target or mention.embed:
            return None
        found = self._named(link_key(prefix + name))
        return found[0] if found and name == safe_name(name) else None

    def likely(self, mention: Mention) -> tuple[str, str] | None:
        """Guess the path that the link was meant for, with the reason."""
        if moved := self._named(mention.key):
            return moved[0], "has that name"
        if aliased := self._marked(f"alias:{mention.key}"):
            return aliased, "has it as an alias, which a link cannot reach"
        if titled := self._marked(f"title:{mention.key}"):
            return titled, "has that title"
        meant = self._speller.meant(self._title(stem(mention.target)))
        return (meant, "is spelled almost alike") if meant and meant != mention.source.path else None

    def is_outside(self, mention: Mention) -> bool:
        """Whether it names a file of the project or of its memory folder."""
        target = mention.target
        if "/" in target and "." in mention.key and not _ATTACHMENT.search(target):
            return target.startswith("~/") or target in self._project_files
        # A single word is more likely a subject than the memory file that happens to bear it.
        return ("_" in mention.key or target.endswith(".md")) and mention.key in self._memory_files

    def is_typed(self, target: str) -> bool:
        return self._title(stem(target)) != stem(target)

    def _title(self, name: str) -> str:
        return min((without_prefix(name, each) for each in self._subject.config.taxonomy.values()), key=len)

    def _named(self, key: str) -> list[str]:
        return sorted(filter(self._subject.may_name, self._subject.graph.paths_by_key.get(key, ())))

    def _marked(self, mark: str) -> str | None:
        return next((entry.path for entry in self._subject.index.marked(mark) if self._subject.reports_on(entry)), None)

    @cached_property
    def _speller(self) -> Speller:
        notes = [note for note in self._subject.notes if note.role != "hub"]
        prefixed = [(stem(note.path), note.path) for note in notes if note.type]
        return Speller([*((note.title, note.path) for note in notes), *prefixed])

    @cached_property
    def _project_files(self) -> set[str]:
        project = self._subject.project
        return set(git.list_files(project.worktree)) if project.in_git else set()

    @cached_property
    def _memory_files(self) -> set[str]:
        return {link_key(path.name) for path in claude.memory_dir(self._subject.project).glob("*.md")}


def _is_no_fault(subject: Subject, mention: Mention) -> bool:
    """A template's placeholder, a secret, or a file that is there, though Obsidian does not list it."""
    target, source = mention.target, mention.source.path
    if _PLACEHOLDER.search(target):
        return True
    if subject.for_agent and is_private_name(subject.index, target):
        return True  # the first name of a note that was renamed
    if any(leak.value in target or target in leak.value for leak in subject.leaks.get(source, ())):
        return True
    exists = os.path.exists if "/" in target else os.path.isfile
    return any(exists(f"{subject.root}/{folder}/{target}") for folder in {"", posixpath.dirname(source)})


def _from_root(mention: Mention) -> str:
    if not mention.target.startswith(("./", "../")):
        return mention.target
    return posixpath.normpath(posixpath.join(posixpath.dirname(mention.source.path), mention.target))


def _on_purpose(mention: Mention) -> bool:
    return mention.listed or mention.source.curated


def _finding(name: str, severity: Severity, mentions: list[Mention], message: str, fix: str) -> Finding:
    first = mentions[0]
    sources = list(dict.fromkeys(mention.source.path for mention in mentions))
    if len(sources) > 1:
        message += f"; {len(sources):,} notes link to it"
    line = None if first.source.role == "canvas" else first.line
    return Finding(name, severity, sources[0], message, fix, line, first.target, len(sources), others=(*sources[1:],))


def _unresolved(lookup: _Lookup, mentions: list[Mention]) -> Finding:
    target = mentions[0].target
    by_hand = [mention for mention in mentions if not mention.source.curated]
    finding = partial(_finding, "unresolved")
    if likely := lookup.likely(mentions[0]):
        path, reason = likely
        is_slip = not all(map(_on_purpose, mentions)) or (by_hand and lookup.is_typed(target))
        message = f"[[{target}]] leads nowhere, but {path} {reason}"
        fix = f"if that is the one, link to [[{stem(path)}]]"
        return finding("warning" if is_slip else "info", mentions, message, fix)
    if by_hand and (_ATTACHMENT.search(target) or lookup.is_typed(target) or any(each.embed for each in by_hand)):
        return finding("warning", mentions, f"[[{target}]] is missing", "bring the file back, or remove the link")
    return finding("info", mentions, f"[[{target}]] has no note yet", "write the note when you have something to say")


def _missing_hub(subject: Subject, mentions: list[Mention], moc: str) -> Finding:
    name = stem(mentions[0].target)
    hub = subject.root / posixpath.dirname(moc) / f"{name}.md"
    severity: Severity = "info" if all(mention.source.curated for mention in mentions) else "warning"
    fix = "`mnemo health --fix` adds a hub note of that name, which points to the MOC"
    finding = _finding("missing_hub", severity, mentions, f"[[{name}]] does not reach {moc}", fix)
    return finding._replace(repair=Repair(partial(_write_hub, hub, stem(moc))))


def _write_hub(hub: Path, moc_name: str, plan: Plan) -> None:
    if plan.read(hub) is None:
        plan.write(hub, render_hub(moc_name))


def _phantom(subject: Subject, mention: Mention) -> Finding:
    source, target = mention.source, mention.target
    message = f"[[{target}]] names a memory or project file, which is outside the vault"
    severity: Severity = "info" if source.curated and not is_phantom(target) else "warning"
    if source.role == "canvas":
        return _finding("phantom_link", severity, [mention], message, "remove the card or the link")
    finding = _finding("phantom_link", severity, [mention], message, "`mnemo health --fix` makes it inline code")
    return finding._replace(repair=Repair(partial(_unlink, subject.root / source.path, target)))


def _unlink(note: Path, target: str, plan: Plan) -> None:
    text = plan.read(note)
    if text is None:
        return

    def as_code(link: Link) -> str | None:
        if link.target != target:
            return None
        if link.wiki:
            name, _, label = text[link.target_start : link.end - 2].replace("\\|", "|").partition("|")
        else:
            name, label = target, text[link.start : link.target_start].rpartition("](")[0].partition("[")[2]
        return f"{label} (`{name}`)" if label.strip("` ") not in ("", name) else f"`{name}`"

    plan.write(note, replace_links(text, as_code))
