"""Which files Claude Code puts before the model, in a session that starts at the top of the checkout."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import Literal, NamedTuple

from mnemo.hosts import claude
from mnemo.hosts.claude import globs, rules
from mnemo.hosts.claude.rules import RuleFile
from mnemo.projects import Project

Level = Literal["user", "project"]

OWN_NAMES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
AGENTS_NAMES = ("AGENTS.md", ".claude/AGENTS.md")
MAX_HOPS = 4  # of imports


class Loaded(NamedTuple):
    rule: RuleFile
    level: Level
    imported_by: Path | None = None
    is_rule_file: bool = False

    @property
    def path(self) -> Path:
        return self.rule.path

    @property
    def size(self) -> int:
        """The bytes that are sent: without frontmatter and comments."""
        return len(self.rule.body.encode("utf-8", "replace"))


def at_start(project: Project) -> list[Loaded]:
    return [each for each in _Session(project).start() if not each.rule.paths]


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

    return [each for each in found if not each.rule.paths or applies(each.rule)]


def everything(project: Project, files: Iterable[str]) -> list[Loaded]:
    """All that loads at start-up or for some file, given the files of the checkout."""
    session = _Session(project)
    return [*session.start(), *session.below(instructed_folders(files))]


def instructed_folders(files: Iterable[str]) -> set[PurePosixPath]:
    """The folders that have instructions or rules of their own."""
    endings = tuple(f"/{name}" for name in (*OWN_NAMES, *AGENTS_NAMES))
    named = (file for file in files if file.endswith(endings) or f"/{rules.RULES_FOLDER}/" in file)
    return {PurePosixPath(file.partition("/.claude/")[0] if "/.claude/" in file else file + "/..") for file in named}


class _Session:
    """Each file loads once, under the first name that reaches it."""

    def __init__(self, project: Project) -> None:
        self._project, self._top = project, project.worktree
        self._excluded = claude.excluded_instructions(project)
        self._reads_both = claude.reads_agents_md_too()
        self._reads_agents_md = True
        self._seen: set[str] = set()

    def start(self) -> list[Loaded]:
        found = list(self._with_imports(claude.config_dir() / "CLAUDE.md", None, "user"))
        found += self._rules(None, "user")
        folders = [folder for folder in reversed((self._top, *self._top.parents)) if not self._is_main_checkout(folder)]
        own = {folder: list(self._files(folder, OWN_NAMES)) for folder in folders}
        self._reads_agents_md = self._reads_both or not any(own.values())
        for folder in folders:
            found += own[folder]
            found += self._files(folder, AGENTS_NAMES) if self._reads_agents_md else ()
            found += self._rules(folder, "project")
        return found

    def below(self, folders: Iterable[PurePosixPath]) -> Iterator[Loaded]:
        """After `start`."""
        for folder in sorted({Path(os.path.normpath(self._top / each)) for each in folders} - {self._top}):
            if not rules.leaves_project(folder, self._top):
                yield from (own := list(self._files(folder, OWN_NAMES)))
                if self._reads_both or (self._reads_agents_md and not own):
                    yield from self._files(folder, AGENTS_NAMES)
                yield from self._rules(folder, "project")

    def _is_main_checkout(self, folder: Path) -> bool:
        """A work tree inside the main checkout has its own copy of that one's files."""
        return folder != self._top and folder.is_relative_to(self._project.root)

    def _files(self, folder: Path, names: Iterable[str]) -> Iterator[Loaded]:
        for name in names:
            yield from self._with_imports(folder / name, folder, "project")

    def _with_imports(self, path: Path, base: Path | None, level: Level) -> Iterator[Loaded]:
        if os.path.isfile(path):
            yield from self._expanded(Loaded(rules.read_instructions(path, base)._replace(paths=()), level), 0)

    def _rules(self, base: Path | None, level: Level) -> Iterator[Loaded]:
        for rule in rules.read_folder(base):
            yield from self._expanded(Loaded(rule, level, is_rule_file=True), 0, keeps_scope=True)

    def _expanded(self, loaded: Loaded, hops: int, *, keeps_scope: bool = False) -> Iterator[Loaded]:
        """A file and what it imports. Only below a rule file does an imported file's own `paths:` count."""
        rule, real = loaded.rule, os.path.realpath(loaded.path)
        if real in self._seen or not rule.loads or not rule.body or self._is_excluded(rule.path):
            return
        self._seen.add(real)
        yield loaded
        for _, path in rules.imported_files(rule) if hops < MAX_HOPS else ():
            # A file outside the project waits for the user's approval.
            if loaded.level == "user" or not rules.leaves_project(path, self._top):
                imported = rules.read_instructions(path, rule.base)
                imported = imported if keeps_scope else imported._replace(paths=())
                yield from self._expanded(Loaded(imported, loaded.level, rule.path), hops + 1, keeps_scope=keeps_scope)

    def _is_excluded(self, path: Path) -> bool:
        return bool(self._excluded) and globs.matches(self._excluded, path.as_posix().lstrip("/"))
