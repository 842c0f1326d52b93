"""What a split would move and save, and carrying it out."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from mnemo import git
from mnemo.changes.plan import Plan
from mnemo.curate.split import rewriting
from mnemo.curate.split.judging import Judge
from mnemo.curate.split.outline import Outline, Section
from mnemo.curate.split.rewriting import Target
from mnemo.curate.split.source import obstacle, open_source, shown
from mnemo.curate.split.tree import Scope, Tree
from mnemo.errors import MnemoError
from mnemo.hosts import agent_files, instructions, syncing
from mnemo.hosts.claude import MAX_HOPS, globs, loading, rules
from mnemo.hosts.claude.rule_header import read_header
from mnemo.projects import Project
from mnemo.scope.given import given_scope, unmatched
from mnemo.text.titles import slugify
from mnemo.textfile import Decoded, fold

_NAME_CHARS = 32
_SAY_NOTHING = ("src", "source", "lib", "app")  # as the name of a rule file
_MAX_HEADINGS = 500
_LEAST_SAVING, _LEAST_IF_UNSURE = 80, 250  # in bytes, after the pointer; less is not worth a file

Choice = Mapping[Section, Scope]


class Move(NamedTuple):
    heading: str
    paths: tuple[str, ...]
    file: str  # from the top of the checkout; the file itself, if it is scoped in place
    line: int
    last_line: int
    bytes_saved: int
    files: int  # that the globs match
    why: str
    other_paths: tuple[tuple[str, ...], ...]

    @property
    def tokens_saved(self) -> int:
        return loading.tokens(self.bytes_saved)


class Stay(NamedTuple):
    heading: str
    line: int
    last_line: int
    bytes: int
    why: str
    other_paths: tuple[tuple[str, ...], ...]


class Proposal(NamedTuple):
    file: str
    before_bytes: int  # as sent to the model, with what the file imports
    after_bytes: int
    moves: list[Move]
    stays: list[Stay]
    total_files: int
    notes: list[str]
    obstacle: str | None  # why it cannot be carried out as things are
    texts: dict[Path, str]

    @property
    def tokens_saved(self) -> int:
        return loading.tokens(self.before_bytes - self.after_bytes)


def propose(project: Project, path: Path | str) -> Proposal:
    """What `mnemo rules split` would do to a file. It writes nothing, and raises MnemoError for an unfit file."""
    splitter = Splitter(project, Path(path))
    return splitter.proposal(splitter.suggested)


class Splitter:
    """One file, read once. A `Choice` of its sections, be it the suggested one, gives a proposal."""

    def __init__(self, project: Project, path: Path) -> None:
        self._top = project.worktree
        self._files = git.list_files(self._top) if project.in_git else []
        self.source = source = open_source(project, path, self._files)
        self.outline = Outline(source.content.text, source.path.stem if source.is_rule_file else source.path.name)
        if len(self.outline.headings) > _MAX_HEADINGS:
            raise MnemoError(f"{path} is over the limit of {_MAX_HEADINGS} headings; cut it in two by hand first")
        self._project = project._replace(worktree=source.base, cwd=source.folder)
        self._notes = list(source.notes)
        self._tree = Tree(self._top, source, self._files)
        self._judge = Judge(self.outline, self._tree, project.name, may_import=source.folder == source.base)

    @cached_property
    def suggested(self) -> dict[Section, Scope]:
        if meant := self._scope_in_origin():
            return {self.outline.root: meant}
        whole = self._judge.subject_of_file() if self.source.is_rule_file else None
        if whole and self._judge.is_all_within(whole):
            return {self.outline.root: whole._replace(globs=self._tree.written(whole.globs))}
        choice = self._judge.movable(whole)
        trial = self.proposal(choice)
        saved = {move.line - 1: move.bytes_saved for move in trial.moves}
        if trial.after_bytes >= trial.before_bytes and sum(saved.values()) > 0:
            self._notes.append("its section of synced rules would take back all that a split saves")
            return {}
        by_scope = Counter[tuple[str, ...]]()
        for section, scope in choice.items():
            by_scope[scope.globs] += saved[section.start]
        return {
            section: scope
            for section, scope in choice.items()
            if by_scope[scope.globs] >= (_LEAST_SAVING if scope.is_sure else _LEAST_IF_UNSURE)
        }

    def section(self, name: str) -> Section:
        """The section that starts on this line or has this heading, or the passage on these lines."""
        if span := re.fullmatch(r"(\d{1,9})-(\d{1,9})", name.strip()):
            return self._passage(int(span[1]) - 1, int(span[2]))
        sections, wanted = (
            list(dict.fromkeys([*self.suggested, *self.outline.root.walk()])),
            fold(name.strip().lstrip("#").strip()),
        )
        found = [each for each in sections if str(each.start + 1) == wanted][:1]
        found = found or [
            each for each in sections if fold(each.title) == wanted and (each.label or not each.is_passage)
        ]
        if len(found) > 1:
            lines = ", ".join(str(each.start + 1) for each in found)
            raise MnemoError(f"{len(found)} sections are called {name!r}; give the line of one: {lines}")
        if not found:
            raise MnemoError(f"{self.source.path.name} has no section {name!r} that can move; --json lists their lines")
        return found[0]

    def scope(self, section: Section, given: Sequence[str] = ()) -> Scope:
        """The scope that someone chose for a section: these globs, or else the suggested ones."""
        if section is self.outline.root and not self.source.is_rule_file:
            raise MnemoError("--paths scopes a whole file in .claude/rules that nothing imports; use --move LINE=GLOB")
        if section is not self.outline.root and not self.outline.is_movable(section):
            raise MnemoError(f"“{section.title}” holds a pointer from an earlier split; move its subsections instead")
        if not given:
            if suggested := next((scope for each, scope in self.suggested.items() if each.holds(section)), None):
                return suggested
            raise MnemoError(
                f"no globs are suggested for “{section.title}”; give some: --move {section.start + 1}=GLOB"
            )
        scope = given_scope(given, self._project)
        if scope.outside:
            raise MnemoError(f"{scope.outside[0]} is outside the project; give a glob such as src/api/**")
        if not scope.globs:
            raise MnemoError(f"{', '.join(given)} would load everywhere; give a glob such as src/api/**")
        if dead := unmatched(scope.globs, self._project):
            raise MnemoError(f"{dead[0]} matches no file, so the section would not load; give another glob")
        return Scope(scope.globs, "you chose it")

    def without(self, choice: Choice, kept: Section) -> dict[Section, Scope]:
        """The choice with one section left in place. Of a chosen section around it, the other parts still move."""
        found, waiting = {}, list(choice.items())
        while waiting:
            section, scope = waiting.pop()
            if not section.overlaps(kept):
                found[section] = scope
            elif not kept.holds(section):
                waiting += ((child, scope) for child in section.children if self.outline.is_movable(child))
        return found

    def proposal(self, choice: Choice) -> Proposal:
        source, outline = self.source, self.outline
        sections = sorted(choice, key=lambda section: section.start)
        for one, other in pairwise(sections):
            if one.overlaps(other):
                raise MnemoError(f"lines {one.start + 1} and {other.start + 1} start overlapping sections; choose one")
        notes = list(self._notes)
        texts: dict[Path, str] = {}
        pointers: dict[Section, str] = {}
        homes = dict.fromkeys(sections, source.path)
        if outline.root in choice:
            texts[source.path] = rewriting.with_scope(outline.text, choice[outline.root].globs)
        elif choice:
            targets = list(self._targets(sections, choice))
            homes = {section: target.path for target in targets for section in target.sections}
            texts, pointers, anchors = rewriting.rewrite(outline, source.path, targets, source.base)
            notes += self._links_from_elsewhere(anchors)

        hindrance = obstacle(source, [path for path in texts if path != source.path], self._top) if choice else None
        imported = self._imported
        before = _sent(outline.text) + sum(imported.values())
        after = sum(imported.values()) + (0 if outline.root in choice else _sent(texts.get(source.path, outline.text)))
        after += 0 if hindrance else self._growth_of_copies(texts)
        sizes = {each: _sent(outline.text_of(each)) for each in sections}
        totals, costs = Counter[Path](), Counter[Path]()
        for each in sections:
            totals[homes[each]] += sizes[each]
            costs[homes[each]] += _sent(pointers.get(each, ""))
        # The sections of one rule file share the cost of its pointers.
        saved = {each: size - size * costs[homes[each]] // (totals[homes[each]] or 1) for each, size in sizes.items()}
        moves = [self._move(each, choice[each], homes[each], saved[each]) for each in sections]
        notes += (note for section in sections for note in self._side_effects(section))
        stays = list(self._stays(outline.root, choice))
        file = shown(source.path, self._top)
        return Proposal(file, before, after, moves, stays, len(self._files), notes, hindrance, texts)

    def plan(self, plan: Plan, proposal: Proposal) -> list[str]:
        """Carry out a proposal, and return any warnings. The source is written last, so no text is ever nowhere."""
        if proposal.obstacle:
            raise MnemoError(proposal.obstacle)
        self._write(plan, proposal.texts)
        return syncing.plan_rules(plan, self._top)

    def _write(self, plan: Plan, texts: Mapping[Path, str]) -> None:
        raw = self.source.content.raw
        line_end = "\r\n" if 2 * raw.count("\r\n") > raw.count("\n") else "\n"
        for path, text in texts.items():
            is_source, current = path == self.source.path, plan.read(path)
            if current not in (text, self.outline.text if is_source else None):
                raise MnemoError(f"{shown(path, self._top)} has changed meanwhile; run the command again")
            if is_source:
                plan.write(path, text)
            elif current is None:
                plan.restore(path, Decoded(text.replace("\n", line_end)))

    def _growth_of_copies(self, texts: Mapping[Path, str]) -> int:
        """What `rules sync` adds for the new rules, where its section is in this file or in one that it imports."""
        if not texts or not syncing.synced_hosts(trial := Plan(), self._top):
            return 0
        self._write(trial, texts)
        before = {path: _sent(trial.read(path) or "") for path in (self.source.path, *self._imported)}
        syncing.plan_rules(trial, self._top)
        synced = {Path(os.path.realpath(step.path)): trial.read(step.path) or "" for step in trial.steps}
        return sum(_sent(synced[path]) - size for path, size in before.items() if path in synced)

    def _scope_in_origin(self) -> Scope | None:
        """For an imported rule that was always on, though its author gave it globs."""
        origin = self.source.is_rule_file and rules.read_instructions(self.source.path, self.source.base).origin
        others = agent_files.other_rules(self._top, self._files) if origin else []
        meant = next(
            (each._replace(when="files").scope for each in others if shown(each.path, self._top) == origin), ()
        )
        live = tuple(glob for glob in meant if not globs.fault(glob) and self._tree.count((glob,)))
        return Scope(self._tree.written(live), f"{origin} has these globs") if live and globs.is_scoped(live) else None

    def _passage(self, start: int, end: int) -> Section:
        outline = self.outline
        if same := next((each for each in outline.root.walk() if (each.start, each.end) == (start, end)), None):
            return same
        for section in (each for each in outline.root.walk() if not each.children and each.start <= start < each.end):
            inside = [each for each in outline.passages(section) if start < each.end and each.start < end]
            if inside and inside[0].start == start and inside[-1].end <= end <= section.end + 1:
                return outline.passage(section, start, inside[-1].end)
        raise MnemoError(f"lines {start + 1}-{end} are not whole paragraphs or bullets of one section; give others")

    def _targets(self, sections: Sequence[Section], choice: Choice) -> Iterator[Target]:
        """One new file for each scope. A file that exists is never added to."""
        groups: dict[tuple[str, ...], list[Section]] = {}
        for section in sections:
            groups.setdefault(choice[section].globs, []).append(section)
        folder, ending = self.source.rules_folder, ".local.md" if self.source.is_personal else ".md"
        is_listable = folder.is_dir() and not rules.leaves_project(folder, self._top)
        taken = {fold(name) for name in (os.listdir(folder) if is_listable else ())}
        taken |= {f"{name}{ending}" for name in ("claude", "agents")}  # instruction files of their own
        for paths, group in groups.items():
            shared = group[1:] and choice[group[0]].name not in _SAY_NOTHING and choice[group[0]].name
            title = shared or re.sub(r"^\w+ \d+\W+|^[\W\d_]+|\(.*", "", group[0].title)
            within = "" if self.source.folder == self.source.base else self.source.folder.name
            stem = slugify(f"{within} {title or 'rules'}", _NAME_CHARS)
            names = (f"{stem}{f'-{number}' * (number > 1)}{ending}" for number in range(1, len(taken) + 2))
            name = next(name for name in names if fold(name) not in taken)
            taken.add(fold(name))
            by_reach = sorted(paths, key=lambda glob: -self._tree.count((glob,)))
            yield Target(folder / name, paths, group, tuple(by_reach))

    def _move(self, section: Section, scope: Scope, home: Path, saved: int) -> Move:
        count, lines = self._tree.count(scope.globs), (section.start + 1, section.end)
        others = self._judge.other_globs(section, scope.globs)
        return Move(section.title, scope.globs, shown(home, self._top), *lines, saved, count, scope.why, others)

    def _stays(self, parent: Section, choice: Choice) -> Iterator[Stay]:
        for section in () if parent in choice else parent.children:
            if section.children:
                yield from self._stays(section, choice)
            elif section not in choice:
                gone = sum(_sent(self.outline.text_of(each)) for each in choice if section.holds(each))
                size, why = _sent(self.outline.text_of(section)) - gone, self._judge.why_it_stays(section)
                yield Stay(section.title, section.start + 1, section.end, size, why, self._judge.other_globs(section))

    @cached_property
    def _imported(self) -> dict[Path, int]:
        """Their sizes. They load at start-up wherever the import stands, so they count both before and after."""
        level = [rules.read_instructions(self.source.path, self._top)]
        found: dict[Path, int] = {}
        for _ in range(MAX_HOPS):
            paths = {Path(os.path.realpath(path)) for rule in level for _, path in rules.imported_files(rule)}
            new = (path for path in paths - {self.source.path, *found} if path.is_relative_to(self._top))
            level = [rules.read_instructions(path, self._top) for path in new]
            found |= {rule.path: len(rule.body.encode("utf-8", "replace")) for rule in level}
        return found

    def _side_effects(self, section: Section) -> Iterator[str]:
        text = self.outline.text_of(section)
        for imported, _ in rules.imported_files(rules.parse_rule(f"\n{text}", self.source.path, None)):
            yield f"“{section.title}” imports {imported.target}, which will load at start-up wherever that line is"
        if instructions.guard_lines(text):
            yield f"the guards in “{section.title}” go with it, and will hold for its globs"

    def _links_from_elsewhere(self, anchors: set[str]) -> list[str]:
        """Other files are not edited, so their links to a moved heading are named."""
        name = self.source.path.name
        if self.source.folder != self._top:
            return []
        links = (link for link in self._anchor_links if link[1] in anchors and self._top / link[0] != self.source.path)
        return [f"{file} links to {name}#{anchor}, which moves" for file, anchor in dict.fromkeys(links)]

    @cached_property
    def _anchor_links(self) -> list[tuple[str, str]]:
        name = self.source.path.name
        found = git.ask(self._top, "grep", "-z", "-I", "-F", "-e", f"{name}#", "--", "*.md") or ""
        rows = (row.partition("\0") for row in found.split("\n"))
        return [(file, link) for file, _, line in rows for link in re.findall(rf"{re.escape(name)}#([\w-]+)", line)]


def _sent(text: str) -> int:
    """The bytes that the model gets of a file with this text."""
    body = text[read_header(text).end :]
    return len(instructions.without_comments(body).strip().encode("utf-8", "replace"))
