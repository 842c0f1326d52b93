"""A rule goes into `.claude/rules/`, scoped so that Claude Code loads it on touching the code that it governs."""

from collections.abc import Iterable
from pathlib import Path

from mnemo import git
from mnemo.backends.base import Place
from mnemo.hosts import claude
from mnemo.search.documents import Document, Source

_FOLDER = ".claude/rules"


def sources(place: Place) -> Iterable[Source]:
    project = place.project
    yield Source("rule", claude.config_dir() / "rules", _documents)
    listing = ("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", f"*/{_FOLDER}/*")
    nested = (git.ask(project.worktree, *listing) or "").split("\0") if project.in_git else []
    for folder in sorted({"", *(path.partition(f"/{_FOLDER}/")[0] for path in nested)}):
        yield Source("rule", project.worktree / folder / _FOLDER, _documents, project.name)


def _documents(path: Path, text: str) -> Iterable[Document]:
    from mnemo.hosts.claude import rules
    from mnemo.text.titles import one_line

    rule = rules.parse_rule(text, path, None)
    for item in rule.items:
        scope = item.only_for or rule.paths
        properties = {"line": item.line, "paths": scope}
        labels = " ".join([item.heading, *scope])
        yield Document(one_line(item.text, 100), item.text, kind="rule", labels=labels, properties=properties)
