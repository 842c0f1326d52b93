"""Spelling a rule's globs so that every host that reads `.claude/rules/` loads it for the same files.

What a glob means is what Claude Code makes of it. Inside mnemo a leading `/` says "from the top"; other hosts do not
know that, so whatever writes or proposes globs passes them through `Forms`.
"""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path

from mnemo.git.listing import listing
from mnemo.hosts.base import ReadsRules
from mnemo.hosts.claude import globs
from mnemo.hosts.claude.path_index import PathIndex
from mnemo.hosts.claude.rule_header import entries_for
from mnemo.hosts.claude.rules import RuleFile, checkout_of
from mnemo.hosts.registry import all_hosts

_MAX_SPELLINGS = 8  # that one glob may become


@cache
def readers() -> list[ReadsRules]:
    return [host for host in all_hosts() if isinstance(host, ReadsRules)]


class Forms:
    """For the globs that start at `base`; without one, for the user's rules, whose files are not known.

    `candidates` gives the files, from `base`, that some globs may match. By default git's list is searched.
    """

    def __init__(self, base: Path | None, candidates: Callable[[Sequence[str]], Iterable[str]] | None = None) -> None:
        self._base, self._folder = base, _folder_of(base) if base else ""
        self._candidates = candidates or self._search
        self._misses: dict[str, list[str]] = {}

    def for_writing(self, scope: Iterable[str]) -> tuple[str, ...]:
        """A new scope. Where no spelling means just the same, it takes one that matches the same files today."""
        return tuple(dict.fromkeys(map(self._loosened, self.mended(scope))))

    def mended(self, scope: Iterable[str]) -> tuple[str, ...]:
        """A scope with the same meaning."""
        scope = list(scope)
        spelled = (self._mended(glob, has_exceptions=any(each[:1] == "!" for each in scope)) for glob in scope)
        return tuple(dict.fromkeys(glob for each in spelled for glob in each))

    def as_in(self, scope: Sequence[str], existing: Iterable[RuleFile]) -> tuple[str, ...]:
        """A new scope, spelled as these files have it where theirs is narrower only for files yet to be made."""
        held = {glob for rule in existing for each in (rule.paths, *(i.only_for for i in rule.items)) for glob in each}
        older = {glob: f"/{glob.removesuffix('/**/*')}" for glob in scope if glob not in held}
        return tuple(
            older[glob] if older.get(glob) in held and self.for_writing([older[glob]]) == (glob,) else glob
            for glob in scope
        )

    def missed(self, host: ReadsRules, rule: RuleFile) -> Iterator[tuple[str, str]]:
        """Each glob of a rule that does not bring it to the host for some file, with one such file."""
        as_read = host.globs_in(rule)
        if as_read == ():
            return
        reaches = host.glob_matcher(as_read or ())
        for glob in (each for each in rule.paths if not each.startswith("!")):
            is_as_read = glob in (as_read or ()) and not glob.startswith("/")
            files = self._missed_by(glob) if is_as_read else self._candidates([glob])
            lost = (each for each in files if not reaches(self._folder + each) and globs.matches([glob], each))
            if file := next((each for each in lost if globs.matches(rule.paths, each)), None):
                yield glob, self._folder + file

    def _mended(self, glob: str, *, has_exceptions: bool) -> list[str]:
        if glob.startswith("!"):
            return [f"!{glob[2:]}" if glob.startswith("!/") and _has_folder(glob[2:]) else glob]
        if has_exceptions:  # how a folder is spelled decides whether they work
            return [glob[1:] if glob.startswith("/") and _has_folder(glob[1:]) else glob]
        forms = self._without_root(glob)
        return [each for form in forms for each in ([form] if self._is_plain(form) else self._spelled_out(form))]

    def _without_root(self, glob: str) -> list[str]:
        """Only a file at the top keeps its `/`: its bare name would match at any depth."""
        if glob.endswith("/") and glob.strip("/*"):
            glob = glob.removesuffix("**/") + "**"
        body = glob.removeprefix("/")
        if body == glob or not body.strip("/*") or _has_folder(body):
            return [body if _has_folder(body) else glob]
        if body.endswith("/**") and not any(map(_has_folder, globs.expand(body))):
            return [f"{body}/*"]
        if (spellings := globs.expand(body)) != [body] and "/" in body:
            return [form for each in spellings for form in self._without_root(f"/{each}")]
        return [f"{body}/**/*" if self._base and os.path.isdir(self._base / _literal(body)) else glob]

    def _is_plain(self, glob: str) -> bool:
        """Whether it is known to be read alike without listing the checkout, as most globs of a save are."""
        if not self._base or glob.startswith("/"):
            return True
        path = re.sub(r"/\*\*(?:/\*)?$", "", glob)
        is_there = os.path.isfile if path == glob else os.path.isdir
        return not self._folder and _has_folder(glob) and is_there(self._base / _literal(path))

    def _spelled_out(self, glob: str) -> list[str]:
        """The glob, or further spellings of it, until the files that it misses are matched."""
        found, missed = [glob], self._missed_by(glob)
        while missed and len(found) <= _MAX_SPELLINGS:
            fitting = (each for each in _spellings(glob, missed[0]) if self._matcher([each])(missed[0]))
            if (spelling := next(fitting, None)) is None:
                break
            found.append(spelling)
            reaches = self._matcher([spelling])
            missed = [file for file in missed if not reaches(file)]
        for each in found[:-1]:
            others = [other for other in found if other != each]
            reached = filter(self._matcher([each]), self._candidates([each]))
            if globs.covers(others, [each]) and all(map(self._matcher(others), reached)):
                found = others
        return found

    def _loosened(self, glob: str) -> str:
        """Without its start, for a file at the top and for a subfolder's rules, if that takes in no other file."""
        if glob.startswith("/"):
            wider = glob[1:]
        elif self._folder and _has_folder(glob) and not glob.startswith(("!", "**/")):
            wider = f"**/{glob}"
        else:
            return glob
        if not self._base or not wider.strip("/*") or wider[0] in "#!":
            return glob
        gained = (each for each in self._candidates([wider]) if not globs.matches([glob], each))
        return glob if globs.matches_any([wider], gained) else wider

    def _missed_by(self, glob: str) -> list[str]:
        if glob not in self._misses:
            reaches = self._matcher([glob])
            files = (each for each in self._candidates([glob]) if not reaches(each))
            self._misses[glob] = [each for each in files if globs.matches([glob], each)]
        return self._misses[glob]

    def _matcher(self, scope: Sequence[str]) -> Callable[[str], bool]:
        matchers = [host.glob_matcher(entries_for(scope)) for host in readers()]
        if len(matchers) == 1 and not self._folder:
            return matchers[0]
        return lambda file: all(matches(self._folder + file) for matches in matchers)

    def _search(self, scope: Sequence[str]) -> Iterable[str]:
        files = listing(checkout_of(self._base)).with_submodules if self._base else ()
        return globs.candidates(scope, _below(self._folder, files))


def indexed(base: Path) -> Forms:
    """For many rules in a row. It is shared for as long as the checkout has the same files."""
    return _indexed(base, tuple(listing(checkout_of(base)).with_submodules))


@lru_cache(maxsize=4)
def _indexed(base: Path, files: tuple[str, ...]) -> Forms:
    return Forms(base, PathIndex(_below(_folder_of(base), files)).candidates)


def _folder_of(base: Path) -> str:
    return "".join(f"{name}/" for name in base.relative_to(checkout_of(base)).parts)


def _below(folder: str, files: Iterable[str]) -> Iterable[str]:
    return (each[len(folder) :] for each in files if each.startswith(folder)) if folder else files


def _has_folder(glob: str) -> bool:
    """Whether a `/` in its middle ties it to the top, in each of its spellings."""
    return all("/" in each.removesuffix("/**").removesuffix("/") for each in globs.expand(glob))


def _literal(glob: str) -> str:
    return re.sub(r"\\(.)", r"\1", glob)


def _spellings(glob: str, file: str) -> Iterator[str]:
    """Globs that match no more than this one does, and may spell out how it comes to match the file."""
    for each in dict.fromkeys([glob, *globs.expand(glob)]):
        is_at_any_depth = not any(map(_has_folder, globs.expand(each)))
        for name in dict.fromkeys([each, *(_in_case_of(each, file, last=last) for last in (False, True))]):
            folder = name if name.endswith("/**") else f"{name[:-1]}**/*" if name.endswith("/*") else f"{name}/**"
            yield from (name, folder, *[f"**/{folder}"] * is_at_any_depth)


def _in_case_of(glob: str, file: str, *, last: bool) -> str:
    """With each word in the letter case that it has in the file's path, where it stands first or else last."""

    def as_in_file(word: re.Match[str]) -> str:
        found = re.findall(re.escape(word[0]), file, re.IGNORECASE)
        return str(found[-1 if last else 0]) if found else word[0]

    return re.sub(r"[\w./-]*\w[\w./-]*", as_in_file, glob)
