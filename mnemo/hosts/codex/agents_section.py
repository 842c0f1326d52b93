"""The section of rules in the file that Codex reads, kept within the bytes that it reads."""

from collections.abc import Sequence
from pathlib import Path

from mnemo import git
from mnemo.changes.plan import Plan
from mnemo.errors import MnemoError
from mnemo.hosts import codex, rules_section
from mnemo.hosts.base import Synced
from mnemo.hosts.claude.rules import RuleFile
from mnemo.projects import real_path


class OverLimitError(MnemoError):
    exit_code = 1


def synced_file(plan: Plan, top: Path) -> Path | None:
    """The file that has the section. A team-mate's Codex may fall back on CLAUDE.md where ours does not."""
    own = codex.reading(top).file_in(top)
    candidates = (own,) if own.is_file() else (own, top / "CLAUDE.md")
    return next((path for path in candidates if rules_section.is_in(real_path(path), plan)), None)


def plan_sync(plan: Plan, top: Path, found: Sequence[RuleFile]) -> Synced:
    """Where Codex reads a fallback file, the section goes there: a new AGENTS.md would hide it."""
    reading = codex.reading(top)
    path = synced_file(plan, top) or reading.file_in(top)
    text = rules_section.planned_text(plan, top, path, found)
    before, size = (rules_section.size_with(path, each) for each in (plan.read(real_path(path)) or "", text))
    below = max(map(reading.size_below, reading.nested_folders(git.list_files(top))), default=0)
    # Files in subfolders count, unless they are cut off already.
    room = reading.limit - (below if before + below <= reading.limit else 0)
    if size > max(room, before):
        company = " with those in its subfolders" if room < reading.limit else ""
        raise OverLimitError(
            f"{path}{company} would pass the {reading.limit:,} bytes that Codex reads; "
            f"shorten it or the rules by {size - room:,} byte{'s' * (size - room > 1)}, then run `mnemo rules sync`"
        )
    return rules_section.plan_text(plan, path, text, found)._replace(limit=reading.limit)
