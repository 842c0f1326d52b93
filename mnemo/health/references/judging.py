"""Telling which mentions are dead: not there, though the text and the checkout both suggest that they should be."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from mnemo.health.checkout import Checkout
from mnemo.health.references import locating, names, reading
from mnemo.health.references.locating import Former, Missing
from mnemo.health.references.mention import Document, Mention, extension
from mnemo.health.references.scripts import Scripts
from mnemo.health.references.wording import Wording

_MOST_MENTIONS = 3000  # of one file
_LEAST_STRANGERS = 3


class Dead(NamedTuple):
    document: Document
    mention: Mention
    line: int
    former: Former | None = None
    manifest: str | None = None  # the file that lacks a script
    places: tuple[str, ...] = ()  # where it would be
    may_be_elsewhere: bool = False  # such as on another branch, where it has not moved


class Judge:
    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._scripts = Scripts(checkout)

    def dead(self, documents: Iterable[Document]) -> list[Dead]:
        suspects = [suspect for document in documents for suspect in self._suspects(document)]
        ignored = self._checkout.would_ignore({path for dead in suspects for path in _ignore_probes(dead)})
        suspects = [dead for dead in suspects if ignored.isdisjoint(_ignore_probes(dead))]
        literals = {dead: literal for dead in suspects if (literal := self._literal(dead))}
        used = self._checkout.quoted_in_code(set(literals.values()))
        return [dead for dead in suspects if literals.get(dead) not in used]

    def _literal(self, dead: Dead) -> str | None:
        """How the code would name it, if it is a file that the program makes, or looks for in its users' projects."""
        name = posixpath.basename(dead.mention.written.replace("\\", "/"))
        ending = extension(name)
        if dead.former or dead.manifest or dead.mention.form == "link" or self._checkout.present.named(name):
            return None
        if not ending or ending in names.PROSE:
            return None
        return name if ending in names.WRITTEN else f"/{name}"

    def _suspects(self, document: Document) -> list[Dead]:
        wording, found = Wording(document.text), reading.mentions(document.text)[:_MOST_MENTIONS]
        paths = (each for each in found if each.form != "script" and names.could_be_path(each, self._extensions))
        located = {mention: locating.locate(mention, document, self._checkout) for mention in paths}
        alive = [mention.start for mention, missing in located.items() if not missing or missing.is_short]
        suspects = list(self._missing(document, wording, {each: located.get(each) for each in found}, alive))
        return _without_strangers(suspects, wording, alive)

    def _missing(
        self, document: Document, wording: Wording, located: Mapping[Mention, Missing | None], alive: Sequence[int]
    ) -> Iterator[Dead]:
        gone_branches: set[str] = set()  # of a tree, only the topmost missing entry is reported
        for mention, missing in located.items():
            if mention.form == "script":
                manifest = self._scripts.lacking(mention, document.base)
                if manifest and not wording.verdict(mention) and not names.is_placeholder_script(mention.written):
                    yield Dead(document, mention, wording.line_of(mention), manifest=manifest)
            elif missing:
                is_below_gone = mention.form == "tree" and mention.folder in gone_branches
                dead = None if is_below_gone else self._judge(missing, document, wording, alive)
                if mention.form == "tree" and (dead or is_below_gone or (mention.folder and not missing.is_short)):
                    gone_branches.add(missing.path)
                if dead:
                    yield dead

    def _judge(self, missing: Missing, document: Document, wording: Wording, alive: Sequence[int]) -> Dead | None:
        mention, checkout = missing.mention, self._checkout
        if names.is_generated(missing.path, checkout.present.ending_in) or missing.path in self._ignored_names:
            return None
        homes = locating.homes(missing, checkout)
        if _is_bare(mention) and not (missing.is_anchored or homes or names.has_usual_start(missing.path)):
            return None  # such as `async/await`, which is not worth reading the history for
        if (verdict := wording.verdict(mention)) == "absent":
            return None
        is_link = mention.form == "link"
        is_doubtful = verdict or (names.is_sample(document.base) and not is_link)
        if is_doubtful and ("/" not in missing.path or names.is_agent_folder(missing.path)) and not is_link:
            return None
        if former := locating.former(missing, document, checkout):
            if former.old not in missing.places and self._is_import(missing):
                return None
            if former.new and not is_link and wording.is_beside(mention, former.new):
                return None
            is_elsewhere = not is_link and wording.may_be_elsewhere(mention)
            return Dead(document, mention, wording.line_of(mention), former, None, (former.old,), is_elsewhere)
        if is_doubtful or missing.is_short or names.is_placeholder(missing.path):
            return None
        has_home = any(home.startswith(document.base) for home in homes)
        if not self._is_surely_a_path(missing, has_home, wording, alive):
            return None
        return Dead(document, mention, wording.line_of(mention), places=(next(iter(missing.places)), *homes))

    def _is_surely_a_path(self, missing: Missing, has_home: bool, wording: Wording, alive: Sequence[int]) -> bool:
        """For one that git never knew, its form or its company must show that it is a path of this project."""
        mention, path, ending = missing.mention, missing.path, extension(missing.path)
        is_file = ending in names.EXTENSIONS or ("/" in path and ending in self._extensions)
        is_source = ending in names.WRITTEN and ending in self._extensions
        is_folder = mention.written.endswith("/")
        if mention.form == "argument" or mention.is_partial or names.is_agent_setting(path):
            return False
        if mention.form == "link":
            return is_file or "/" in path
        if mention.form == "tree":
            is_placed = has_home or "/" not in path
            return is_placed and (is_file or is_folder) and wording.is_drawn_among(mention, alive)
        if "/" not in path:
            return (
                is_file
                if mention.form == "run"
                else mention.form == "code" and is_source and names.is_distinctive(path)
            )
        if missing.is_anchored:
            return is_file or not (self._is_import(missing) or names.ends_in_symbol(path))
        if path.startswith(".") or mention.written.startswith("/") or self._scripts.is_package(path):
            return False
        is_plain = is_file or (is_folder and mention.form != "prose")
        return is_plain and (has_home or names.has_usual_start(path))

    def _is_import(self, missing: Missing) -> bool:
        return _is_bare(missing.mention) and self._scripts.is_package(missing.path)

    @cached_property
    def _extensions(self) -> set[str]:
        return {path.rpartition(".")[2] for path in self._checkout.files if "." in path}

    @cached_property
    def _ignored_names(self) -> set[str]:
        """The ends of the paths that any .gitignore spells out, for mentions that do not say in which folder."""
        found: set[str] = set()
        for file in self._checkout.present.named(".gitignore"):
            for line in re.findall(r"(?m)^[^#!\s].{0,200}", self._checkout.text(file) or ""):
                parts = line.strip().rstrip("*").strip("/").split("/")
                found.update("/".join(parts[at:]) for at in range(len(parts)))
        return found


def _without_strangers(suspects: list[Dead], wording: Wording, alive: Sequence[int]) -> list[Dead]:
    """A section that lists bare names, and no file that is or ever was here, speaks of some other place."""
    sections = defaultdict(list)
    for dead in suspects:
        sections[wording.headings_over(dead.mention.start)].append(dead)
    ours = {wording.headings_over(offset) for offset in alive} if suspects else set()
    foreign = {
        dead.mention
        for heading, found in sections.items()
        if heading not in ours
        and len({dead.mention.written for dead in found}) >= _LEAST_STRANGERS
        and all(dead.mention.form == "code" and "/" not in dead.mention.written and not dead.former for dead in found)
        for dead in found
    }
    return [dead for dead in suspects if dead.mention not in foreign]


def _is_bare(mention: Mention) -> bool:
    """Whether only a slash between its words suggests a path."""
    return mention.form in ("code", "argument") and bool(re.fullmatch(r"\w[\w-]*+(?:/[\w-]++)+", mention.written))


def _ignore_probes(dead: Dead) -> list[str]:
    """A pattern may be for a folder only, or for all that is in it."""
    return [*dead.places, *(f"{place}/-" for place in dead.places if not extension(place))]
