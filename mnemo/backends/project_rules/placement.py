"""Which rule file a rule belongs in, where in it, and what a new file is called."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from mnemo.hosts.claude import globs
from mnemo.hosts.claude.rules import RuleFile
from mnemo.hosts.instructions import Item, item_key
from mnemo.scope.languages import language_of
from mnemo.scope.terms import sentence_subject
from mnemo.text.stemming import stem_set
from mnemo.text.titles import slugify

# A file loads whole, so past this many rules a new one is started.
MAX_ITEMS = 100
_NAME_CHARS = 28
_SHARED_WORDS = 3  # that a rule needs with a file's items, if it has none with the file's name or headings
# Words that say nothing of a subject.
_GENERIC = "rules conventions guidelines standards instructions general notes project code files src lib always never"


def holder(rules: Iterable[RuleFile], text: str, scope: Sequence[str]) -> RuleFile | None:
    """The file that already gives this rule wherever `scope` asks for it."""
    return next((rule for rule in rules if held_item(rule, text, scope)), None)


def held_item(rule: RuleFile, text: str, scope: Sequence[str]) -> Item | None:
    """The item by which a file gives this rule wherever `scope` asks for it."""
    key = item_key(text)
    same = (item for item in rule.items if item_key(item.text) == key) if key in rule.keys else ()
    return next((item for item in same if globs.covers(item.only_for or rule.paths, scope)), None)


def best_file(rules: Iterable[RuleFile], text: str, scope: tuple[str, ...], *, is_guess: bool) -> RuleFile | None:
    """The valid rule file that covers `scope` and is nearest the rule's subject. A scoped rule stays scoped.

    Nothing in the item says that a guessed scope is narrower, so a wider file must then be named for its subject.
    """
    words = _words(text) | _words(" ".join(re.sub(r"\.[^/]*$", "", glob) for glob in scope))
    best, best_score = None, (False, -1, 0)
    for rule in rules:
        usable = bool(rule.paths) == bool(scope) and rule.is_utf8 and not rule.faults and len(rule.items) < MAX_ITEMS
        if not usable or not globs.covers(rule.paths, scope):
            continue
        same_scope = globs.covers(scope, rule.paths)
        if not same_scope and any(glob.startswith("!") for glob in scope):
            continue  # it would load for the very files that were excluded
        if not same_scope and is_guess and not _words(rule.path.stem) & _words(text):
            continue
        subject = _subject(rule)
        named, shared = len(subject & words), len(_words(rule.body) & words)
        # A file that is named only after its code takes any rule for that code.
        is_general = same_scope and (_words(rule.path.stem) or subject) <= _words(
            " ".join([*rule.paths, _label(rule.paths)])
        )
        fits = named or is_general or (same_scope and shared >= _SHARED_WORDS)
        if fits and (score := (same_scope, named, shared)) > best_score:
            best, best_score = rule, score
    return best


def item_to_follow(rule: RuleFile, text: str) -> Item | None:
    """The last item of the section that is nearest the rule's subject; a list's, if that section has one."""
    sections: dict[str, list[Item]] = {}
    for item in rule.items:
        sections.setdefault(item.heading, []).append(item)
    words = _words(text)

    def nearness(heading: str) -> tuple[bool, int, bool]:
        items = sections[heading]
        is_aside = bool(
            re.match(r"(?i)examples?\b|see also|references?\b|links\b|don'?ts?\b|do not|avoid|bad\b", heading)
        )
        shared = 3 * len(_words(heading) & words) + len(words & _words(" ".join(item.text for item in items)))
        return not is_aside, shared, any(item.marker for item in items)

    if not sections:
        return None
    items = sections[max(reversed(sections), key=nearness)] if len(sections) > 1 else rule.items
    return next((item for item in reversed(items) if item.marker), items[-1])


def new_file(folder: Path, scope: Sequence[str], text: str) -> Path:
    """A free path for a new rule file, named after the code that it governs so that later rules join it."""
    stem = _brief_name(scope, text)
    # In any letter case, these two names are instruction files of their own.
    stem += "-rules" if stem in ("claude", "agents") else ""
    path, number = folder / f"{stem}.md", 1
    while os.path.lexists(path):
        number += 1
        path = folder / f"{stem}-{number}.md"
    return path


def heading(scope: Sequence[str]) -> str:
    return f"# Rules for {_label(scope)}" if scope else "# General rules"


def _brief_name(scope: Sequence[str], text: str) -> str:
    """A file stem: the sentence's subject if the scope shares a word with it, else what the first glob names."""
    subject = sentence_subject(text)
    if _words(subject) & _words(" ".join(scope)):
        return slugify(subject, _NAME_CHARS)
    spellings = [globs.expand(glob)[0] for glob in scope if glob[0] != "!"] or ["general"]
    languages = dict.fromkeys(language_of(glob[2:]) for glob in spellings if glob.startswith("*."))
    label = "-".join(list(filter(None, languages))[:2]) if spellings[0].startswith("*.") else ""
    label = label or _glob_label(spellings[0])
    is_brief = len(label) <= _NAME_CHARS and not spellings[0].endswith("/**")
    return slugify(label if is_brief else label.rpartition("/")[2], _NAME_CHARS)


def _label(scope: Sequence[str]) -> str:
    names = (_glob_label(spelling) for glob in scope if glob[0] != "!" for spelling in globs.expand(glob)[:4])
    return ", ".join(list(dict.fromkeys(filter(None, names)))[:3]) or "general"


def _glob_label(glob: str) -> str:
    """A short name for a glob: `billing/sign` for /src/billing/sign.py, and `python` for *.py."""
    parts = [part for part in re.sub(r"[^\w./*-]", "", glob).split("/") if part.strip("*.")]
    if not parts:
        return "files"
    stem, _, extension = parts[-1].rpartition(".")
    parts[-1] = (language_of(extension) or extension) if stem == "*" else (stem or extension)
    names = [part.replace("*", "").strip("._-") for part in parts]
    return "/".join([name for name in names[:-1] if name not in ("", "src")][-1:] + names[-1:])


def _subject(rule: RuleFile) -> frozenset[str]:
    return _words(" ".join([rule.path.stem, rule.description, *dict.fromkeys(item.heading for item in rule.items)]))


def _words(text: str) -> frozenset[str]:
    """The stems that may name a subject."""
    return frozenset(stem for stem in stem_set(text) - stem_set(_GENERIC) if len(stem) > 1 and not stem.isdigit())
