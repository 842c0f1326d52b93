"""A Markdown file of learnings, such as LEARNINGS.md."""

import datetime
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from mnemo import git
from mnemo.dates import parse_date
from mnemo.errors import MnemoError
from mnemo.hosts.claude import rules
from mnemo.imports.base import Job, Reading, Record, is_private_file, shown_path
from mnemo.imports.learnings import learnings
from mnemo.markdown import frontmatter
from mnemo.memory import fingerprint
from mnemo.textfile import read_any
from mnemo.vault.files import modified_on
from mnemo.workspace import Workspace

TITLE = "the list"

_MAX_BYTES = 16 * 1024 * 1024
_USUAL_NAMES = r"(?i)(?:learnings|lessons(?:[-_ ]?learned)?|gotchas|til)\.md"
_USUAL_FOLDERS = ("", "docs", "tasks", "notes", ".claude", ".ai", ".learnings")


def recognises(path: Path) -> bool:
    return path.is_file() and path.suffix.lower() in (".md", ".markdown", ".txt")


def find(workspace: Workspace) -> Iterator[Path]:
    top = workspace.project.worktree
    for path in (path for folder in _USUAL_FOLDERS for path in sorted((top / folder).glob("*.[mM][dD]"))):
        if re.fullmatch(_USUAL_NAMES, path.name) and not rules.leaves_project(path, top):
            yield path


def read(job: Job) -> Reading:
    path, place = job.path, job.workspace
    if path.is_dir():
        raise MnemoError(f"{path} is a folder; give one Markdown file, or take them all whole with --from vault")
    text = read_any(path, _MAX_BYTES)
    if "\0" in text:
        raise MnemoError(f"{path} is binary data; give a Markdown file")
    text = re.sub(r"(?m)^(?:[•◦▪][ \t\xa0]|[-*]\xa0)", "- ", text)  # as pasted from a web page
    parts = frontmatter.split(text)
    stated = parse_date(frontmatter.get(parts.properties, "date") or frontmatter.get(parts.properties, "created"))
    committed, modified = {} if stated else _days_committed(path), str(stated or modified_on(path.stat()))
    source, private = shown_path(path, place.project), is_private_file(path, parts, job) or None
    # An agent loads these already, and saving a rule may write to them.
    is_loaded = path.name.upper().startswith(("CLAUDE", "AGENTS")) or bool(rules.base_of(path))
    found = list(learnings(parts.body, text.count("\n", 0, frontmatter.body_start(text)) + 1))
    sections = Counter(digest for digest, _ in {(fingerprint(each.text), each.section) for each in found})
    topics = Counter(title for title, _ in {(each.title, each.topic) for each in found})
    records = []
    for each in found:
        if each.is_introduction:
            job.warnings.append(f"line {each.line} only speaks of the file, so it is left out")
            continue
        date, properties = each.date or committed.get(each.line, modified), {"topic": each.topic, "private": private}
        record = Record(f"line {each.line}", each.text, f"{source}:{each.line}", date, each.title)
        has_twin = sections[fingerprint(each.text)] > 1
        needs_topic = not each.title or topics[each.title] > 1 or each.is_qualified
        record = record._replace(under=each.subject * needs_topic, section=each.section, has_twin=has_twin)
        may_be_rule = each.is_item and not each.is_qualified and not is_loaded
        records.append(record._replace(properties=properties, may_be_rule=may_be_rule))
    return Reading(len(records), records)


def _days_committed(path: Path) -> dict[int, str]:
    """When each line was last changed. In a clone, the file's own time is only that of the checkout."""
    days: dict[str, str] = {}
    runs = []
    for line in (git.ask(path.parent, "blame", "--incremental", "--no-textconv", "--", path.name) or "").split("\n"):
        if opening := re.fullmatch(r"([0-9a-f]{40,64}) \d+ (\d+) (\d+)", line):
            runs.append((opening[1], int(opening[2]), int(opening[3])))
        elif (time := re.fullmatch(r"author-time (\d{1,10})", line)) and runs[-1][0].strip("0"):
            days[runs[-1][0]] = datetime.date.fromtimestamp(int(time[1])).isoformat()
    return {at: days[commit] for commit, start, size in runs if commit in days for at in range(start, start + size)}
