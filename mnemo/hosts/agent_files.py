"""The instruction and rule files of every agent in a checkout, whether or not that agent is installed."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from mnemo.errors import MnemoError
from mnemo.hosts import instructions
from mnemo.hosts import other_rules as formats
from mnemo.hosts.base import HasOwnRules
from mnemo.hosts.claude import MAX_HOPS, imported_file, rules
from mnemo.hosts.other_rules import OtherRule
from mnemo.hosts.registry import REGISTERED, host
from mnemo.textfile import read_text

# Agents that are no hosts, with patterns as `Host.FILES`.
_OTHER_AGENTS = {
    "windsurf": r"(?:(.+)/)?(?:\.windsurfrules|\.(?:windsurf|devin)/rules/.+\.md)",
    "cline": r"()(?:\.clinerules(?:/.+\.md)?|\.cline/rules/.+\.md)",
}
_IMPORTING = ("claude", "codex", "gemini")  # Claude Code follows the imports of an AGENTS.md too
_ENDINGS = (".md", ".mdc", ".MD", ".MDC", "rules")  # which rule out most files quickly
_MAY_BE_ONE = re.compile(r"CLAUDE|AGENTS|GEMINI|rules|instructions")
_OFTEN_IGNORED = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "GEMINI.md", ".cursorrules")
_OFTEN_IGNORED_FOLDERS = (rules.RULES_FOLDER, ".cursor/rules")


class AgentFile(NamedTuple):
    path: Path
    agent: str  # `codex` stands for all who read AGENTS.md
    base: Path  # the folder that it speaks for
    imported_by: Path | None = None


def instruction_paths(top: Path, files: Sequence[str]) -> list[AgentFile]:
    """Each file once, with the Markdown that they import. Of a link and its target, the target is listed."""
    named = sorted(_named(top, files), key=lambda file: file.path.is_symlink())
    found: dict[str, AgentFile] = {}
    for _ in range(MAX_HOPS + 1):
        added = [file for file in named if found.setdefault(os.path.realpath(file.path), file) is file]
        named = [each for file in added if file.agent in _IMPORTING for each in _imports(file, top)]
    return [file._replace(path=Path(real)) for real, file in found.items()]


def other_rules(top: Path, files: Sequence[str]) -> list[OtherRule]:
    """Cursor's and Copilot's rule files."""
    parsers = {name: each.parse_rule for name in REGISTERED if isinstance(each := host(name), HasOwnRules)}
    named = (file for file in _named(top, files) if file.agent in parsers)
    return [formats.read(file.path, file.base, file.agent, parsers[file.agent]) for file in named]


def _named(top: Path, files: Sequence[str]) -> Iterator[AgentFile]:
    """Those at the top count also if git ignores them, or there is no git. mnemo's own copies are left out."""
    patterns = {name: host(name).FILES for name in REGISTERED} | _OTHER_AGENTS
    in_folders = (path for folder in _OFTEN_IGNORED_FOLDERS for path in _markdown_in(top, folder))
    likely = filter(_MAY_BE_ONE.search, [name for name in files if name.endswith(_ENDINGS)])
    for name in sorted({*likely, *_OFTEN_IGNORED, *in_folders}):
        for agent, pattern in patterns.items():
            if match := re.fullmatch(pattern, name):
                if (
                    os.path.isfile(top / name)
                    and not rules.leaves_project(top / name, top)
                    and not _is_copy(top / name)
                ):
                    yield AgentFile(top / name, agent, top / (match[1] or ""))
                break


def _is_copy(path: Path) -> bool:
    try:
        return path.suffix == ".mdc" and f"\n{formats.GENERATED}" in read_text(path)
    except (OSError, MnemoError):
        return False


def _markdown_in(top: Path, folder: str) -> Iterator[str]:
    if not rules.leaves_project(top / folder, top):
        yield from (path.relative_to(top).as_posix() for path in (top / folder).rglob("*.md*"))


def _imports(file: AgentFile, top: Path) -> Iterator[AgentFile]:
    try:
        text = read_text(file.path)
    except (OSError, MnemoError):
        return
    for path in filter(None, (imported_file(file.path, each.target) for each in instructions.imports(text))):
        if path.suffix.lower() == ".md" and not rules.leaves_project(path, top):
            yield AgentFile(path, file.agent, file.base, file.path)
