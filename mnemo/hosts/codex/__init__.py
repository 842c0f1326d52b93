"""Where Codex keeps its files, and how much of them it reads."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from mnemo.errors import MnemoError
from mnemo.hosts.base import InstructionFile, Synced
from mnemo.projects import Project
from mnemo.textfile import read_text

if TYPE_CHECKING:
    from mnemo.changes.plan import Plan
    from mnemo.hosts.claude.rules import RuleFile

TITLE = "Codex"
FILES = r"(?:(.+?)/)??(?:\.claude/)?AGENTS(?:\.override)?\.md"

# Bytes that a project's AGENTS.md files share, unless its config says otherwise. Codex drops the excess without a word.
AGENTS_LIMIT = 32_768
AGENTS_NAME = "AGENTS.md"
OVERRIDE_NAME = "AGENTS.override.md"


class Reading(NamedTuple):
    """Which files Codex reads in a checkout, and how many bytes of them."""

    top: Path
    limit: int = AGENTS_LIMIT
    names: tuple[str, ...] = (OVERRIDE_NAME, AGENTS_NAME)  # in each folder, the first that is there

    def file_in(self, folder: Path) -> Path:
        """It may not exist."""
        return next((folder / name for name in self.names if os.path.isfile(folder / name)), folder / AGENTS_NAME)

    def chain(self, folder: Path) -> list[Path]:
        """The files that share the limit when Codex starts in `folder`, in the order in which it reads them."""
        folders = (place for place in reversed((folder, *folder.parents)) if place.is_relative_to(self.top))
        return [path for path in map(self.file_in, folders) if path.is_file()]

    def size_below(self, folder: Path) -> int:
        """The bytes of that chain without its top file."""
        return sum(path.stat().st_size for path in self.chain(folder) if path.parent != self.top)

    def nested_folders(self, files: Iterable[str]) -> list[Path]:
        """The folders below the top that have instructions of their own, given the repository's files."""
        endings = tuple(f"/{name}" for name in self.names)
        return sorted({(self.top / file).parent for file in files if file.endswith(endings)})


def codex_home() -> Path:
    return Path(os.path.abspath(os.path.expanduser(os.environ.get("CODEX_HOME") or "~/.codex")))


def reading(top: Path) -> Reading:
    """By the user's config, and by the project's if the user trusts the project."""
    config, own = _config(codex_home(), "project_doc_"), _config(top / ".codex", "project_doc_")
    if own and _is_trusted(top):
        config |= own
    limit, others = config.get("project_doc_max_bytes"), config.get("project_doc_fallback_filenames")
    names = [name.strip() for name in others if isinstance(name, str)] if isinstance(others, list) else []
    usual = Reading(top, limit if type(limit) is int and limit >= 0 else AGENTS_LIMIT)
    return usual._replace(names=(*usual.names, *filter(None, names)))


def is_used(top: Path) -> bool:
    return os.path.isdir(top / ".codex") or reading(top).file_in(top).is_file()


def files_for(project: Project, path: Path) -> list[Path]:
    return reading(project.worktree).chain(project.cwd)


def why_missed(top: Path, rule: "RuleFile", path: Path | None) -> str | None:
    from mnemo.hosts import rules_section

    cause = rules_section.why_missed(reading(top).file_in(top), "codex")
    return f"{cause}, or install the plugin and approve its hooks" if cause and not _runs_hooks() else None


def section_file(top: Path) -> Path | None:
    return None if _runs_hooks() else copy_path(top)


def would_repeat(plan: "Plan", top: Path, file: Path, *, here: bool) -> bool:
    """Its hooks leave out a rule that the section has in full."""
    return False


def instruction_files(project: Project) -> tuple[InstructionFile, InstructionFile]:
    read = reading(project.worktree)
    own = InstructionFile(read.file_in(read.top), read.limit, read.size_below(project.cwd))
    return own, InstructionFile(users_file())


def file_to_create(project: Project) -> Path:
    return project.worktree / AGENTS_NAME


def users_file() -> Path:
    return Reading(codex_home()).file_in(codex_home())


def reads_rules(top: Path | None) -> bool:
    """Through the plugin's hooks, or once `mnemo rules sync` has given AGENTS.md a section for them."""
    from mnemo.changes.plan import Plan

    return _runs_hooks() or bool(top and is_synced(Plan(), top))


def copy_path(top: Path) -> Path:
    return reading(top).file_in(top)


def is_synced(plan: "Plan", top: Path) -> bool:
    from mnemo.hosts.codex import agents_section

    return agents_section.synced_file(plan, top) is not None


def plan_sync(plan: "Plan", top: Path, found: Sequence["RuleFile"]) -> Synced:
    from mnemo.hosts.codex import agents_section

    return agents_section.plan_sync(plan, top, found)


def plan_withdrawal(plan: "Plan", top: Path, text: str) -> None:
    from mnemo.hosts import rules_section
    from mnemo.hosts.codex import agents_section

    if path := agents_section.synced_file(plan, top):
        rules_section.plan_withdrawal(plan, top, path, text)


def plan_keep_reading(plan: "Plan", top: Path, created: Path) -> list[str]:
    """It has no imports, so only the user can mend this, when another host reads nothing but AGENTS.md."""
    read = reading(top)
    hidden = read._replace(names=tuple(name for name in read.names if name != AGENTS_NAME)).file_in(top)
    if created != top / AGENTS_NAME or hidden.name in (AGENTS_NAME, OVERRIDE_NAME):
        return []
    return [f"with an {AGENTS_NAME} there, {TITLE} no longer reads {hidden.name}; move its text in, or `mnemo undo`"]


def memory_dir(project: Project, *, user_level: bool = False) -> Path:
    """One folder of mnemo's own for all projects, since Codex generates the files beside it."""
    return codex_home() / "memories" / "mnemo"


def loads_memory_dir(*, user_level: bool) -> bool:
    return False


def why_no_memory(project: Project) -> str | None:
    return None


def _runs_hooks() -> bool:
    """Whether the plugin is on, and the user has approved its hooks."""
    from mnemo.hosts.plugins import as_object

    config = _config(codex_home(), "mnemo@")
    plugins, approvals = as_object(config.get("plugins")), as_object(as_object(config.get("hooks")).get("state"))
    return any(
        key.startswith("mnemo@")
        and ":post_tool_use:" in key
        and as_object(plugins.get(key.partition(":")[0])).get("enabled")
        and as_object(approval).get("enabled", "trusted_hash" in as_object(approval))
        for key, approval in approvals.items()
    )


def _is_trusted(top: Path) -> bool:
    projects = _config(codex_home(), "trust_level").get("projects")
    entry = projects.get(str(top)) if isinstance(projects, dict) else None
    return isinstance(entry, dict) and entry.get("trust_level") == "trusted"


def _config(folder: Path, wanted: str) -> dict[str, Any]:
    """Empty unless it mentions what is wanted, which spares every recall the parser."""
    try:
        if wanted not in (text := read_text(folder / "config.toml")):
            return {}
        import tomllib

        return tomllib.loads(text)
    except (OSError, ValueError, MnemoError):
        return {}
