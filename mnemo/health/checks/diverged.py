"""Instruction files for different agents that are near-copies, and no longer say the same."""

import os
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, groupby
from pathlib import Path

from mnemo.errors import MnemoError
from mnemo.health.checkout import checkout_at
from mnemo.health.findings import Finding
from mnemo.health.wording import Wording
from mnemo.hosts.agent_files import AgentFile, instruction_paths
from mnemo.hosts.claude import rules
from mnemo.markdown.lines import read_line
from mnemo.masking.secrets import REDACTED, find_secrets
from mnemo.projects import Project
from mnemo.textfile import read_text
from mnemo.vault.names import printable

NAME = "diverged"

# Of the phrases in the shorter and in the longer file, the shares that near-copies have in common.
_OF_SHORTER, _OF_LONGER = 0.5, 0.3
_OUTGROWN = 0.75, 0.1  # the same, where one has grown and the other has not
_OF_UNRELATED_RULES = 0.7  # rule files with different names may only have been made from one template
_LEAST_PHRASES = 5
_BOILERPLATE = 16  # a sentence in more files than this says nothing of which are copies
_CANDIDATES = 8
_RANGES_SHOWN, _LINES_QUOTED, _QUOTED_CHARS, _FILES_SHOWN = 8, 2, 80, 3
_AGENTS_FIRST = ("claude", "codex")


class _File:
    def __init__(self, file: AgentFile, top: Path) -> None:
        self.path, self.agent, self.base, self.imported_by = file
        self.shown = self.path.relative_to(top).as_posix()
        self.name = self.path.name.lower().partition(".")[0]
        self.is_rule = any(part.endswith(("rules", "instructions")) for part in self.shown.split("/")[:-1])
        self.wording = Wording(read_text(self.path))
        self.twins: dict[str, _File] = {}  # its copy for each other agent

    @cached_property
    def imports(self) -> set[Path]:
        found = rules.imported_files(rules.read_instructions(self.path, self.base)) if "@" in self.wording.text else ()
        return {path.resolve() for _, path in found}

    def may_copy(self, other: "_File") -> bool:
        """Files for two folders are no copies, but a rule file may stand for a folder below it."""
        return self.base == other.base or any(
            upper.is_rule and lower.base.is_relative_to(upper.base) for upper, lower in ((self, other), (other, self))
        )


def check_projects(projects: Iterable[Project]) -> Iterator[Finding]:
    for project in projects:
        top = project.worktree
        found = instruction_paths(top, checkout_at(top).files if project.in_git else [])
        if len({file.agent for file in found}) > 1:
            files = list(_read(found, top))
            _pair(files)
            yield from filter(None, (_finding(family, files) for family in _families(files)))


def _read(found: Iterable[AgentFile], top: Path) -> Iterator[_File]:
    for file in found:
        if file.path.name != "CLAUDE.local.md":  # one person's own
            try:
                yield _File(file, top)
            except (MnemoError, OSError, ValueError):
                continue  # `rule` and `encoding` report a file that cannot be read


def _pair(files: Sequence[_File]) -> None:
    """Make twins of the files that are each other's closest copy."""
    holders: defaultdict[object, list[_File]] = defaultdict(list)
    for file in files:
        for clue in chain(file.wording.keys, _kinships(file)):
            holders[clue].append(file)
    closest: dict[tuple[_File, str], tuple[tuple[float, bool], _File]] = {}
    for file in files:
        sharing = Counter(chain.from_iterable(_few(holders[key]) for key in file.wording.keys))
        likely = [other for other, _ in sharing.most_common() if other.agent != file.agent][:_CANDIDATES]
        for other in {*likely, *(other for clue in _kinships(file) for other in _few(holders[clue]))}:
            if other.agent != file.agent and file.may_copy(other) and (likeness := _likeness(file, other)):
                score = (likeness, file.name == other.name)
                for one, two in ((file, other), (other, file)):
                    best = closest.get((one, two.agent))
                    if not best or (score, best[1].shown) > (best[0], two.shown):
                        closest[one, two.agent] = score, two
    for (file, agent), (_, other) in closest.items():
        if closest[other, file.agent][1] is file:
            file.twins[agent] = other


def _kinships(file: _File) -> list[tuple[Path, str]]:
    """What copies have in common even if every sentence was edited: a rule's name, or being a folder's main file."""
    return [(file.base, file.name if file.is_rule else "")]


def _few(files: list[_File]) -> list[_File]:
    return files if len(files) <= _BOILERPLATE else []


def _likeness(one: _File, two: _File) -> float:
    """0 for files that are no copies, up to 1 for those that say the same."""
    if one.wording.keys == two.wording.keys:
        return float(bool(one.wording.keys))
    shorter, longer = sorted((one.wording.phrases, two.wording.phrases), key=len)
    shared = len(shorter & longer)
    shares = [(_OF_SHORTER, _OF_LONGER)]
    if one.is_rule and two.is_rule and one.name != two.name:
        shares = [(_OF_UNRELATED_RULES, _OF_UNRELATED_RULES)]
    elif one.is_rule == two.is_rule and shared > 10 * _LEAST_PHRASES:
        shares.append(_OUTGROWN)
    if all(shared < max(_LEAST_PHRASES, most * len(shorter), some * len(longer)) for most, some in shares):
        return 0
    return 0 if one.path in two.imports or two.path in one.imports else shared / (len(longer) + 1)


def _families(files: Sequence[_File]) -> Iterator[list[_File]]:
    seen: set[_File] = set()
    for file in files:
        if file.twins and file not in seen:
            family = [file]
            for member in family:
                family += [twin for twin in member.twins.values() if twin not in family]
            seen.update(family)
            yield sorted(family, key=lambda each: ((*_AGENTS_FIRST, each.agent).index(each.agent), each.shown))


def _beyond(file: _File, other: _File, files: Sequence[_File]) -> list[int]:
    """The lines of `file` that the agent of `other` is not given, there or in a file that only it has."""
    if not file.wording.lines_beyond([other.wording]):
        return []
    alone = [each for each in files if each.agent == other.agent and file.agent not in each.twins]
    imported = [each for each in files if each.path in other.imports] if other.imports else []
    given = [other, *imported, *filter(other.may_copy, alone)]
    return file.wording.lines_beyond([each.wording for each in given])


def _finding(family: list[_File], files: Sequence[_File]) -> Finding | None:
    versions: list[list[_File]] = []
    for file in family:
        same = (each for each in versions if not _beyond(file, each[0], files) and not _beyond(each[0], file, files))
        if version := next(same, None):
            version.append(file)
        else:
            versions.append([file])
    if len(versions) == 1:
        return None
    first, *rest = (version[0] for version in versions)
    clauses, counted, line = [], 0, None
    for version in versions[1:]:
        own, theirs = _beyond(first, version[0], files), _beyond(version[0], first, files)
        counted, line = counted + len(own) + len(theirs), line or next(iter(own), None)
        here, there = _texts(first, own), _texts(version[0], theirs)
        sides = [f"only here: {_lines(here, there)}"] if own else []
        sides += [f"only there: {_lines(there, here)}"] if theirs else []
        clauses.append(f"from {_names(version)} ({'; '.join(sides)})")
    alike = f", like {_names(versions[0][1:])}," if versions[0][1:] else ""
    message = f"this copy{alike} differs {', and '.join(clauses[:_FILES_SHOWN])}"
    compare = shlex.join(["git", "diff", "--no-index", "--", first.shown, rest[0].shown])
    fix = f"make them agree, or keep one and link to it; `{compare}` shows how they differ"
    others = tuple(str(file.path) for file in family[1:])
    return Finding(NAME, "warning", str(first.path), message, fix, line, rest[0].shown, counted, others=others)


def _names(files: Sequence[_File]) -> str:
    names = [file.shown for file in files]
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))


def _texts(file: _File, numbers: list[int]) -> dict[int, str]:
    """These lines, fit to be shown. Each keeps its number, though a secret may span several."""
    text = file.wording.text
    for secret in reversed(find_secrets(text) if numbers else []):
        text = text[: secret.start] + REDACTED + "\n" * text.count("\n", secret.start, secret.end) + text[secret.end :]
    lines = text.split("\n")
    return {number: printable(read_line(lines[number - 1]).content).replace("**", "") for number in numbers}


def _lines(texts: dict[int, str], others: dict[int, str]) -> str:
    """Such as: lines 4 “Use tabs”, 9-12 “Run it twice”, 30 and 3 more."""
    runs = [[number for _, number in run] for _, run in groupby(enumerate(texts), lambda pair: pair[1] - pair[0])]
    parts = [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs[:_RANGES_SHOWN]]
    for place, run in enumerate(runs[:_LINES_QUOTED]):
        parts[place] += f" “{_quote(texts[run[0]], others.values())}”"
    more = sum(map(len, runs[_RANGES_SHOWN:]))
    return f"line{'s' * (len(texts) > 1)} {', '.join(parts)}" + (f" and {more:,} more" if more else "")


def _quote(text: str, others: Iterable[str]) -> str:
    """The line; of a long one, the part in which it departs from the other side."""
    alike = max((len(os.path.commonprefix([text, other])) for other in others), default=0)  # noqa: RUF071
    if len(text) > _QUOTED_CHARS and alike > _QUOTED_CHARS // 2:
        text = "…" + text[max(text.rfind(" ", alike - 30, alike - 10) + 1, alike - 30) :]
    return text if len(text) <= _QUOTED_CHARS else f"{text[:_QUOTED_CHARS].rstrip()}…"
