"""Which files Claude Code puts before the model, in a session that starts at the top of the checkout."""

import math
import os
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import Literal, NamedTuple

from mnemo import git
from mnemo.hosts import claude
from mnemo.hosts.claude import globs, rules
from mnemo.hosts.claude.rules import RuleFile
from mnemo.projects import Project, real_path

Level = Literal["user", "project"]

OWN_NAMES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
AGENTS_NAMES = ("AGENTS.md", ".claude/AGENTS.md")
REPLACED = "Claude Code reads CLAUDE.md in its place"
_BYTES_PER_TOKEN = 4


class Loaded(NamedTuple):
    rule: RuleFile
    level: Level
    imported_by: Path | None = None
    is_rule_file: bool = False
    why_not: str | None = None  # why the host passes over a file that it could read

    @property
    def path(self) -> Path:
        return self.rule.path

    @property
    def loads(self) -> bool:
        return self.rule.loads and not self.why_not

    @property
    def size(self) -> int:
        """The bytes that are sent: without frontmatter and comments."""
        return len(self.rule.body.encode("utf-8", "replace"))

    @property
    def may_be_shown(self) -> bool:
        """Not an imported `.env`, nor whatever a cloned repository's link points at."""
        top = self.rule.base and rules.checkout_of(self.rule.base)
        return self.path.suffix.lower() == ".md" and not (top and rules.leaves_project(self.path, top))


def tokens(size: int) -> int:
    """Roughly, for this many bytes."""
    return math.ceil(size / _BYTES_PER_TOKEN)


def at_start(project: Project) -> list[Loaded]:
    return [each for each in _Session(project).start() if each.loads and each.size and not each.rule.paths]


def always_on_bytes(project: Project) -> int:
    """What loads at start-up, without the user's own files, which load in every project."""
    return sum(each.size for each in at_start(project) if each.level == "project")


def for_file(project: Project, path: Path) -> list[Loaded]:
    """All that is in force once a file is read."""
    session, top = _Session(project), project.worktree
    is_inside = path.is_relative_to(top)
    found = [*session.start(), *session.below(PurePosixPath(path.relative_to(top)).parents if is_inside else ())]

    def applies(rule: RuleFile) -> bool:
        return is_inside and globs.matches(rule.paths, path.relative_to(rule.base or top).as_posix())

    return [each for each in found if each.loads and (not each.rule.paths or applies(each.rule))]


def everything(project: Project, files: Iterable[str]) -> list[Loaded]:
    """Given the files of the checkout: all that loads at start-up or for some file, and all that only seems to."""
    endings = tuple(f"/{name}" for name in (*OWN_NAMES, *AGENTS_NAMES))
    named = (file for file in files if file.endswith(endings) or f"/{rules.RULES_FOLDER}/" in file)
    folders = {file.partition("/.claude/")[0] if "/.claude/" in file else file.rpartition("/")[0] for file in named}
    session = _Session(project)
    return [*session.start(), *session.below(map(PurePosixPath, folders - {".claude"}))]


def reads_an_agents_md(project: Project) -> bool:
    """Whether one loads, at any level, only because there is no CLAUDE.md."""
    found = everything(project, git.list_files(project.worktree) if project.in_git else ())
    is_read = any(each.loads and each.path.name == "AGENTS.md" and not each.imported_by for each in found)
    return is_read and not claude.reads_agents_md_too()


def would_load(top: Path, file: Path, *, here: bool) -> bool:
    """Whether a file, which need not exist yet, loads at start-up in any clone or, with `here`, in this one."""
    present = [name for name in OWN_NAMES if os.path.isfile(top / name)]
    personal = {"CLAUDE.local.md", *git.ignored(top, present)}
    own = [top / name for name in present if name not in personal and rules.read_instructions(top / name, top).body]
    reached = [top / name for name in OWN_NAMES if here or name not in personal]
    if not own or (here and claude.reads_agents_md_too()):
        reached += (top / name for name in AGENTS_NAMES)
    seen: set[Path] = set()
    for _ in range(claude.MAX_HOPS + 1):
        new = set(map(real_path, reached)) - seen
        seen |= new
        files = (path for path in new if path.suffix == ".md" and path.is_relative_to(top) and os.path.isfile(path))
        imports = ((path, each.target) for path in files for each in rules.read_instructions(path, top).imports)
        reached = [path.parent / target.rstrip(".,;:!?)}") for path, target in imports if "\0" not in target]
    return file in seen


class _Session:
    """Each file loads once, under the first name that reaches it."""

    def __init__(self, project: Project) -> None:
        self._project, self._top = project, project.worktree
        self._excluded = claude.excluded_instructions(project)
        self._reads_both = claude.reads_agents_md_too()
        self._has_own = False
        self._seen: set[str] = set()

    def start(self) -> list[Loaded]:
        found = [*self._file(claude.config_dir() / "CLAUDE.md", None), *self._rules(None)]
        own = {folder: self._files(folder, OWN_NAMES) for folder in reversed((self._top, *self._top.parents))}
        self._has_own = any(map(_has_any, own.values()))
        for folder, files in own.items():
            found += (*files, *self._agents_md(folder, files), *self._rules(folder))
        return found

    def below(self, folders: Iterable[PurePosixPath]) -> Iterator[Loaded]:
        """After `start`."""
        for folder in sorted({self._top / each for each in folders} - {self._top}):
            if not rules.leaves_project(folder, self._top):
                own = self._files(folder, OWN_NAMES)
                yield from (*own, *self._agents_md(folder, own), *self._rules(folder))

    def _agents_md(self, folder: Path, own: Iterable[Loaded]) -> list[Loaded]:
        is_off = not self._reads_both and (self._has_own or _has_any(own))
        return self._files(folder, AGENTS_NAMES, REPLACED if is_off else None)

    def _files(self, folder: Path, names: Iterable[str], why_not: str | None = None) -> list[Loaded]:
        names = (name for name in names if ".local." in name or not rules.is_main_checkout(folder, self._project))
        return [each for name in names for each in self._file(folder / name, folder, why_not)]

    def _file(self, path: Path, base: Path | None, why_not: str | None = None) -> Iterator[Loaded]:
        if os.path.isfile(path):
            rule = _unscoped(rules.read_instructions(path, base))
            yield from self._with_imports(Loaded(rule, "project" if base else "user", why_not=why_not))

    def _rules(self, base: Path | None) -> Iterator[Loaded]:
        for rule in () if base and rules.is_main_checkout(base, self._project) else rules.read_folder(base):
            yield from self._with_imports(Loaded(rule, "project" if base else "user", is_rule_file=True), in_rules=True)

    def _with_imports(self, loaded: Loaded, hops: int = 0, *, in_rules: bool = False) -> Iterator[Loaded]:
        """An import loads whatever its importer's scope. Its own `paths:` count only if a rule file brought it in."""
        rule, real = loaded.rule, os.path.realpath(loaded.path)
        if real in self._seen:
            return
        if rules.is_excluded(rule.path, self._excluded):
            loaded = loaded._replace(why_not="claudeMdExcludes names it")
        yield loaded
        if not loaded.loads:
            return
        self._seen.add(real)
        for _, path in rules.imported_files(rule) if hops < claude.MAX_HOPS else ():
            # A file outside the project waits for the user's approval.
            if loaded.level == "user" or not rules.leaves_project(path, self._top):
                read = rules.read_instructions(path, rule.base)
                imported = Loaded(
                    read if in_rules else _unscoped(read), loaded.level, rule.path, bool(rules.base_of(path))
                )
                yield from self._with_imports(imported, hops + 1, in_rules=in_rules)


def _has_any(found: Iterable[Loaded]) -> bool:
    return any(each.loads and each.size for each in found)


def _unscoped(rule: RuleFile) -> RuleFile:
    return rule._replace(paths=(), faults=()) if rule.loads else rule
