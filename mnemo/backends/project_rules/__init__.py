"""A rule goes into `.claude/rules/`, scoped so that Claude Code loads it on touching the code that it governs.

The instructions that people wrote in CLAUDE.md and AGENTS.md are read with the rules, and never written.
"""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from mnemo import git
from mnemo.backends.base import Place
from mnemo.errors import MnemoError
from mnemo.hosts import claude
from mnemo.hosts.registry import runtimes
from mnemo.projects import Project
from mnemo.search.documents import INSTRUCTION, Document, Source
from mnemo.textfile import read_text

_FOLDER = ".claude/rules"
_NAMES = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "AGENTS.override.md")


def sources(place: Place) -> Iterable[Source]:
    project = place.project
    yield Source("rule", claude.config_dir() / "rules", _rules)
    nested, vault = nested_files(project), os.path.realpath(place.vault)
    for folder in sorted({"", *(path.partition(f"/{_FOLDER}/")[0] for path in nested if f"/{_FOLDER}/" in path)}):
        yield Source("rule", project.worktree / folder / _FOLDER, _rules, project.name)
    for path, is_users in instruction_files(project, nested):
        if not Path(os.path.realpath(path)).is_relative_to(vault):  # there, it is a note already
            yield Source("instructions", path, _instructions, None if is_users else project.name)


def instruction_files(project: Project, nested: list[str]) -> Iterator[tuple[Path, bool]]:
    """Each file with whether it is the user's, and the Markdown that they import."""
    top = os.path.join(project.worktree, "")
    names = [*_NAMES, ".claude/CLAUDE.md", ".claude/AGENTS.md", *nested]
    found = [(host.instruction_files(project)[1].path, True) for host in runtimes()]
    found += [(project.worktree / name, False) for name in names if f"/{_FOLDER}/" not in name]
    seen = set()
    for _ in range(claude.MAX_HOPS + 1):
        files, found = found, []
        for path, is_users in files:
            if os.path.isfile(path) and (real := os.path.realpath(path)) not in seen:
                seen.add(real)
                if (is_users or real.startswith(top)) and f"/{_FOLDER}/" not in Path(real).as_posix():
                    found += ((each, is_users) for each in _named_with_at(path))
                    yield (path if is_users else Path(real)), is_users


def nested_files(project: Project) -> list[str]:
    """The rule files and instruction files in subfolders."""
    wanted = (f"*/{_FOLDER}/*", *(f"*/{name}" for name in _NAMES))
    listing = ("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *wanted)
    found = git.ask(project.worktree, *listing) if project.in_git else None
    return list(filter(None, (found or "").split("\0")))


def _named_with_at(path: Path) -> Iterator[Path]:
    """Its Markdown imports. One inside code counts too, since parsing the file would slow every recall."""
    with suppress(OSError, MnemoError):
        for target in re.findall(r"(?i)@(?<![\w\\]@)((?:[^\s\\#*\]@]|\\ ){1,300}\.md)\b", read_text(path)):
            yield from filter(None, [claude.imported_file(path, target.replace("\\ ", " "))])


def _rules(path: Path, text: str) -> Iterable[Document]:
    from mnemo.dates import parse_date
    from mnemo.hosts.claude import rules
    from mnemo.hosts.claude.rule_header import read_header
    from mnemo.text.titles import one_line

    rule = rules.parse_rule(text, path, None)
    day = parse_date(read_header(rule.header).properties.get("date")) if "date" in rule.header else None
    date = day.isoformat() if day else None
    for item in rule.items:
        scope = item.only_for or rule.paths
        properties = {"line": item.line, "paths": scope}
        labels = " ".join([item.heading, *scope])
        yield Document(
            one_line(item.text, 100), item.text, kind="rule", date=date, labels=labels, properties=properties
        )


def _instructions(path: Path, text: str) -> Iterable[Document]:
    from mnemo.backends.project_rules.passages import passages
    from mnemo.text.titles import one_line

    for each in passages(text):
        title = one_line(f"{one_line(each.heading, 50)}: {each.text}" if each.heading else each.text, 100)
        yield Document(title, each.text, kind=INSTRUCTION, labels=each.lead_in, properties={"line": each.line})
