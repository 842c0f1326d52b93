"""The file to split: where its text really is, who loads it, and whether that text may go into a rule file."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from mnemo import git
from mnemo.changes.plan import Plan
from mnemo.errors import MnemoError
from mnemo.hosts import agent_files, claude, codex, syncing
from mnemo.hosts.claude import loading, rules
from mnemo.projects import Project
from mnemo.textfile import Decoded, read_markdown

MAX_BYTES = 512 * 1024
_STUB_BYTES = 400  # a file with no more than this, and one import, stands for what it imports
_PERSONAL = "CLAUDE.local.md"


class Source(NamedTuple):
    path: Path  # with links resolved
    content: Decoded
    base: Path  # new rule files go into this folder's `.claude/rules/`, and their globs start here
    folder: Path  # the one that it speaks for
    is_rule_file: bool  # and loads only as such, so that `paths:` would scope it
    is_personal: bool
    notes: tuple[str, ...]

    @property
    def rules_folder(self) -> Path:
        return self.base / rules.RULES_FOLDER


def open_source(project: Project, given: Path, files: Sequence[str]) -> Source:
    top = project.worktree
    path = _inside(project, given)
    content, notes = read_markdown(path, MAX_BYTES), []
    rule = rules.read_instructions(path, top)
    imported = [Path(os.path.realpath(file)) for _, file in rules.imported_files(rule) if file.suffix == ".md"]
    imported = [file for file in dict.fromkeys(imported) if file.is_relative_to(top) and file != path]
    if len(imported) == 1 and len(rule.body) <= _STUB_BYTES and not rules.base_of(path):
        notes.append(f"{path.name} mostly imports {shown(imported[0], top)}, so that is the file to split")
        path, content = imported[0], read_markdown(imported[0], MAX_BYTES)
        rule = rules.read_instructions(path, top)
    else:
        notes += (f"it imports {shown(file, top)}, which can be split on its own" for file in imported)

    loaded = {Path(os.path.realpath(each.path)): each for each in loading.everything(project, files) if each.loads}
    known = next((each for each in agent_files.instruction_paths(top, files) if each.path == path), None)
    is_other_rule = known and known.agent not in ("claude", "codex", "gemini") and path not in loaded
    if not known or (is_other_rule and path.name != "copilot-instructions.md"):
        raise MnemoError(f"{given} is not always loaded; give a CLAUDE.md, an AGENTS.md, or a file in .claude/rules")
    own_base = rules.base_of(path)
    if own_base and rule.paths:
        raise MnemoError(f"{given} has `paths:` already, so it is not always loaded; edit its globs there")
    if own_base and (fault := next((each for each in rule.faults if each.code == "unscoped"), None)):
        raise MnemoError(f"{given}, line {fault.line}: {fault.message}")
    if path not in loaded and rule.body:
        notes.append(f"Claude Code does not load {path.name} here, so only other agents save; it gains the new rules")

    importers = _importers(path, loaded)
    if own_base and importers:
        notes.append(f"{importers[0].name} imports it, so `paths:` would not scope it; remove that import first")
    is_personal = any(each.name == _PERSONAL for each in (given, path)) or bool(git.ignored_files(top, [path]))
    return Source(
        path,
        content,
        base=own_base or top,
        folder=own_base or known.base,
        is_rule_file=bool(own_base and not importers),
        is_personal=is_personal or any(each.name == _PERSONAL for each in importers),
        notes=tuple(notes),
    )


def obstacle(source: Source, new_files: Sequence[Path], top: Path) -> str | None:
    """Why the text must not go into these files."""
    folder, hidden = shown(source.rules_folder, top), git.ignored_files(top, new_files)
    if not os.access(source.path, os.W_OK):
        return f"{shown(source.path, top)} is read-only; make it writable"
    if not new_files:
        return None
    if rules.leaves_project(source.rules_folder, top):
        return f"{folder} is a symlink to outside the project, where Claude Code loads no rules; make it a real folder"
    if blocker := next((each for each in new_files[0].parents if os.path.lexists(each) and not each.is_dir()), None):
        return f"{shown(blocker, top)} is not a folder; move it away"
    if not source.is_personal and hidden:
        return f"git ignores {shown(hidden[0], top)}, so others would lose that text; stop ignoring {folder}/"
    if source.is_personal and len(hidden) < len(new_files):
        return f"{source.path.name} is personal, and {folder} is shared; have git ignore `{folder}/*.local.md`"
    if (
        source.is_personal
        and syncing.synced_hosts(Plan(), top)
        and git.ignored_files(top, [source.rules_folder / "shared.md"])
    ):
        return (
            f"{source.path.name} is personal, and all of {folder} is copied for other agents; ignore only `*.local.md`"
        )
    return None


def shown(path: Path, top: Path) -> str:
    return path.relative_to(top).as_posix()


def _inside(project: Project, given: Path) -> Path:
    named = project.cwd / os.path.expanduser(given)
    path = Path(os.path.realpath(named))
    if not path.is_file():
        raise MnemoError(f"{given} is {'not a file' if path.exists() else 'not there'}; give a file such as CLAUDE.md")
    user_files = (claude.config_dir() / "CLAUDE.md", rules.user_folder(), codex.users_file())
    if any(path.is_relative_to(os.path.realpath(each)) for each in user_files):
        raise MnemoError(f"{given} is for all your projects, and globs are for one; give a file of this project")
    if not project.in_git:
        raise MnemoError(f"{project.cwd} is not in a git repository; run this in the one that has {given}")
    if not path.is_relative_to(project.worktree):
        raise MnemoError(
            f"{given} {'links to' if named.is_symlink() else 'is'} outside this repository; split it there"
        )
    return path


def _importers(path: Path, loaded: dict[Path, loading.Loaded]) -> list[Path]:
    """The files through which it loads, nearest first."""
    found: list[Path] = []
    while (each := loaded.get(path)) and each.imported_by and each.imported_by not in found:
        found.append(each.imported_by)
        path = Path(os.path.realpath(each.imported_by))
    return found
