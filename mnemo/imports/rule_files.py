"""Another agent's rule files as files in `.claude/rules/`: each whole, and loading for the same files."""

import datetime
import os
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from mnemo import git
from mnemo.backends.registry import RULE_HOMES
from mnemo.changes.plan import Plan
from mnemo.curate.split.outline import POINTER
from mnemo.errors import MnemoError, describe
from mnemo.hosts import agent_files, instructions, rules_section, syncing
from mnemo.hosts.claude import globs, loading, rules
from mnemo.hosts.claude.rule_header import render_header
from mnemo.hosts.claude.rules import ORIGIN, RuleFile
from mnemo.hosts.glob_forms import Forms
from mnemo.hosts.other_rules import OtherRule
from mnemo.imports.base import Bad, Copy, Item, Job, Reading, Record, shown_path, some
from mnemo.imports.ledger import key
from mnemo.markdown import frontmatter
from mnemo.masking.secrets import mask
from mnemo.projects import Project
from mnemo.search.documents import masked_digest
from mnemo.text.titles import slugify
from mnemo.textfile import read_any, size_label
from mnemo.vault.files import modified_on
from mnemo.vault.links import scan

MAX_ALWAYS_ON_BYTES = 32 * 1024  # of imported rules; a file that is named alone may go beyond it

_GUIDE = r"\b(?:AGENTS|CLAUDE)\.md"
_MAX_POINTER_CHARS = 600
_POINTS = (
    r"(?i)\b(?:see|read|refer|follow|consult|check|use|source of truth|(?:are|is|lives?|found|kept) in|moved)\b"
    r"|^\W*(?:[\w.]+\.md\W*)+$|参|読|读|见|正本|참"
)
_OF_THE_FILE = r"(?i)^\W*(?:this|that|it) (?:file|is the|has|holds|contains)\b|\b(?:here|this file)\W*$"


class Agent(NamedTuple):
    name: str
    pattern: str  # of its files, from the top of a checkout
    endings: tuple[str, ...]  # of their names
    parse: Callable[[str, Path, Path], OtherRule]
    remark: str = ""  # for whoever has imported its rules


def recognises(agent: Agent, path: Path, folder: str) -> bool:
    if f"/{folder}/" in f"{path.as_posix()}/" or path.name.lower().endswith(agent.endings):
        return True
    return path.is_dir() and any(name.lower().endswith(agent.endings) for name in os.listdir(path))


def find(agent: Agent, project: Project) -> list[Path]:
    """The nearest folder that holds them all."""
    paths = _in_checkout(agent, project.worktree)
    return [Path(os.path.commonpath(paths))] if paths else []


def read(agent: Agent, job: Job) -> Reading:
    project = job.workspace.project
    if not job.workspace.config.enabled(RULE_HOMES[0]):
        raise MnemoError(f"rule files are switched off; set `cascade.{RULE_HOMES[0]}.enabled` to true")
    paths = [job.path]
    if job.path.is_dir():
        paths = [path for path in _in_checkout(agent, project.worktree) if path.is_relative_to(job.path)]
        paths = paths or _in_checkout(agent, job.path) or _in_folder(agent, job.path)
    if not paths:
        raise MnemoError(f"{job.path} holds no file that ends in {' or '.join(agent.endings)}; give one that does")
    return Reading(len(paths), _Copier(agent, job).items(paths))


def _in_checkout(agent: Agent, top: Path) -> list[Path]:
    files = git.list_files(top) or [path.relative_to(top).as_posix() for path in top.glob(".github/**/*.md")]
    found = (rule.path for rule in agent_files.other_rules(top, files) if rule.agent == agent.name)
    return [path for path in found if path.name.lower() != "readme.md"]


def _in_folder(agent: Agent, folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.name.lower().endswith(agent.endings))


class _Copier:
    def __init__(self, agent: Agent, job: Job) -> None:
        self._agent, self._job, self._project = agent, job, job.workspace.project
        self._top = top = self._project.worktree
        self._own = [rule for rule in rules.all_rules(top, git.list_files(top)) if rule.loads]
        self._always = {each for loaded in loading.at_start(self._project) for each in loaded.rule.keys}
        self._by_origin = {own.origin: own for own in self._own if own.origin}
        imported = self._by_origin.values()
        self._always_on_bytes = sum(len(own.body.encode()) for own in imported if not own.paths and own.base == top)
        self._held: list[str] = []
        self._adds_always_on = False

    def items(self, paths: list[Path]) -> Iterator[Item]:
        yield from map(self._item, paths)
        if self._job.rule_sources:  # once for all of them, since each refresh reads every rule
            with self._job.change.about(backend=RULE_HOMES[0]):
                self._job.warnings += self._job.change.apply(partial(syncing.plan_rules, top=self._top))
        if self._adds_always_on:
            self._job.warnings.append(
                f"{size_label(self._always_on_bytes)} of imported rules load in every session, as they did before; "
                "`mnemo rules split` can scope them"
            )
        if self._held:
            self._job.warnings.append(
                f"imported rules may load {size_label(MAX_ALWAYS_ON_BYTES)} in every session, so these load only for "
                f"their globs or, without any, are notes: {some(self._held)}; import a file alone to have it always on"
            )

    def _item(self, path: Path) -> Item:
        where, is_ours = shown_path(path, self._project._replace(in_git=True)), path.is_relative_to(self._top)
        if rules.leaves_project(path, self._top if is_ours else self._job.path):
            return Bad(where, "it is a link to a file elsewhere; copy that file in")
        try:
            text, date = read_any(path), _date(path)
        except (OSError, MnemoError) as error:
            return Bad(where, describe(error))
        place = re.fullmatch(self._agent.pattern, where) if is_ours else None
        rule = self._agent.parse(text, path, self._top / ((place and place[1]) or ""))
        if "\0" in text or not rule.items:
            return Bad(where, "it is binary data" if "\0" in text else "it has no text")
        entered = partial(key, self._project.root, where, masked_digest(text))
        if guide := _stands_for(rule, self._top):
            self._job.warnings.append(f"{where} only points to {guide}, so it is left out")
            return Copy(where, entered(rule.when), False, bool)
        if rule.when != "request" and entered(rule.when) not in self._job.ledger and not self._has_room(rule, where):
            rule = rule._replace(when="files" if rule._replace(when="files").scope else "request")
        if rule.when == "request":  # no rule file can wait to be asked for, but recall does
            title = rule.description or next((item.heading for item in rule.items if item.heading), _stem(path))
            source, parts = f"{self._agent.name}, {where}", re.split(r"\n{2,}", rule.body.strip())
            record = Record(where, rule.body, source, date, title, name=f"{self._project.name}/{where}", parts=parts)
            return record._replace(remark="rules that are not to load by themselves are kept as notes, for recall")
        if rule.scope and not globs.is_scoped(rule.scope):
            return Bad(where, f"its globs ({', '.join(rule.paths)}) would load it everywhere; correct them")
        earlier = self._by_origin.get(where)
        path = earlier.path if earlier else _free_path(rule.base / rules.RULES_FOLDER, _stem(path), self._agent.name)
        text, hidden = _render(rule, path, where, date)
        copy = rules.parse_rule(text, path, rule.base)
        is_there = earlier.body == copy.body and _has_scope_of(earlier, copy) if earlier else self._is_loaded(rule)
        is_new = entered(rule.when) not in self._job.ledger and not is_there
        if is_new and earlier and key(path, read_any(path)) not in self._job.ledger:
            if not self._is_spread(earlier, copy):
                return Bad(where, self._differs(path))
            is_new = False
        return Copy(where, entered(rule.when), is_new, partial(self._write, rule.path, copy, text, hidden))

    def _has_room(self, rule: OtherRule, where: str) -> bool:
        """Whether it may load as it did. One that found no room stays out when there is room again."""
        earlier, held = self._by_origin.get(where), key("held", self._project.root, where)
        if rule.scope or rule.base != self._top or (not earlier.paths if earlier else self._is_loaded(rule)):
            return True
        total = self._always_on_bytes + len(rule.body.encode("utf-8", "replace"))
        if self._job.path.is_dir() and (total > MAX_ALWAYS_ON_BYTES or held in self._job.ledger):
            self._held += [where] * (held not in self._job.ledger)
            self._job.ledger.add(held)
            return False
        self._always_on_bytes = total
        return True

    def _is_loaded(self, rule: OtherRule) -> bool:
        """Whether Claude Code is already told all of it, for the same files."""
        keys = {instructions.item_key(mask(item.text)[0]) for item in rule.items} - self._always
        covering = (own for own in self._own if own.base == rule.base and not keys.isdisjoint(own.keys))
        return keys <= {each for own in covering if globs.covers(own.paths, rule.scope) for each in own.keys}

    def _is_spread(self, earlier: RuleFile, copy: RuleFile) -> bool:
        """Whether the earlier copy lacks only what other rule files have, as after `rules split`."""
        moved = copy.keys - earlier.keys
        is_kept = not moved.difference(*(own.keys for own in self._own if not moved.isdisjoint(own.keys)))
        said = {
            instructions.item_key(item.text)
            for item in earlier.items
            if not all(map(POINTER.fullmatch, item.text.splitlines()))
        }
        # A split may also have scoped a file that was always on.
        return is_kept and said <= copy.keys and (not copy.paths or _has_scope_of(earlier, copy))

    def _differs(self, path: Path) -> str:
        return f"it differs from {shown_path(path, self._project)}, which may be edited; merge by hand"

    def _write(self, source: Path, copy: RuleFile, text: str, hidden: int) -> bool:
        job, path = self._job, copy.path
        if rules.leaves_project(path, self._top) or path.parent.resolve() == source.parent.resolve():
            raise MnemoError(f"{path.parent} is a link to the source, or out of the project; make it a real folder")
        if rules_section.is_in(source):
            raise MnemoError("it is a link to a file that mnemo writes the rules to; there is no need to import it")

        def planner(plan: Plan) -> None:
            if (current := plan.read(path)) not in (None, text) and key(path, current) not in job.ledger:
                raise MnemoError(self._differs(path))
            plan.write(path, text)

        with job.change.about(backend=RULE_HOMES[0]):
            job.change.apply(planner)
        job.ledger.add(key(path, text))
        is_always_on = not copy.paths and copy.base == self._top
        job.count_rule(source, path, always_on=is_always_on)
        job.masked += hidden
        job.warnings += (f"{path.name}, line {fault.line}: {fault.message}" for fault in copy.faults)
        job.warnings += filter(None, [self._agent.remark])
        self._own.append(copy)
        self._adds_always_on |= is_always_on
        return True


def _stands_for(rule: OtherRule, top: Path) -> str | None:
    """The project's instruction file that it is a link to, or that it sends its reader to and says no more."""
    real = rule.path.resolve()
    if re.fullmatch(_GUIDE, real.name) and rule.path.is_symlink() and real.is_relative_to(top):
        return real.name
    named = re.search(_GUIDE, rule.body)
    if not named or len(rule.body) > _MAX_POINTER_CHARS or rule.scope or not (rule.base / named[0]).is_file():
        return None
    sentences = (each for item in rule.items for each in re.split(r"(?<=[.!;])\s+|。", item.text) if each.strip())
    others = (each for each in sentences if not (re.search(_GUIDE, each) and re.search(_POINTS, each)))
    return named[0] if all(re.search(_OF_THE_FILE, each) for each in others) else None


def _has_scope_of(earlier: RuleFile, copy: RuleFile) -> bool:
    return copy.paths in (earlier.paths, Forms(copy.base).for_writing(earlier.paths))


def _render(rule: OtherRule, path: Path, where: str, date: str) -> tuple[str, int]:
    """The text of its copy at `path`, and how many secrets were masked."""
    body = _with_links_from(path.parent, rule).strip("\n")
    (body, in_body), (description, in_header) = mask(body), mask(rule.description)
    # Cursor's `@file` only mentions a file, but Claude Code would send it in every session.
    body = instructions.escape(body) if instructions.imports(body) else body
    origin = {"description": description or None, ORIGIN: where, "date": datetime.date.fromisoformat(date)}
    scope = [
        each
        for glob in rule.scope
        for each in (globs.fault(glob) and globs.repair(glob, rule.base, rule.base)) or [glob]
    ]
    header = render_header(Forms(rule.base).for_writing(scope)).removesuffix("---\n") or "---\n"
    return header + frontmatter.render(origin).removeprefix("---\n") + f"\n{body}\n", in_body + in_header


def _stem(path: Path) -> str:
    return slugify(re.sub(r"(?i)(?:\.instructions)?\.mdc?$", "", path.name))


def _free_path(folder: Path, stem: str, agent: str) -> Path:
    # In any letter case, these two are instruction files of their own.
    stems = [stem] * (stem not in ("claude", "agents")) + [f"{stem}-{agent}"]
    stems += (f"{stem}-{agent}-{number}" for number in range(2, 1000))
    return next(path for each in stems if not os.path.lexists(path := folder / f"{each}.md"))


def _date(path: Path) -> str:
    committed = git.ask(path.parent, "log", "-1", "--no-show-signature", "--format=%as", "--", path.name) or ""
    return committed if re.fullmatch(r"\d{4}-\d\d-\d\d", committed) else modified_on(path.stat())


def _with_links_from(folder: Path, rule: OtherRule) -> str:
    """Its body, with links that lead from `folder` to the same files. Cursor's `mdc:` starts at the rule's base."""

    def relative(target: Path) -> str:
        return quote(Path(os.path.relpath(target, folder)).as_posix())

    body = f"\n{rule.body}"
    for link in reversed(scan(body).links):
        target = rule.path.parent / link.target
        if not link.wiki and not os.path.isabs(link.target) and os.path.exists(target):
            body = body[: link.target_start] + relative(target) + body[link.target_end :]
    return re.sub(r"\]\(mdc:([^()\s#]+)", lambda link: f"]({relative(rule.base / link[1].lstrip('/'))}", body)
