"""Projects to which Claude Code gives one memory folder, since its name keeps only ASCII letters and digits."""

import os
from contextlib import suppress
from pathlib import Path

from mnemo.hosts import claude
from mnemo.projects import Project, known_roots


def shared_memory(project: Project, folder: Path) -> str | None:
    """Which other projects load this folder by accident, with the remedy after `; `."""
    slug = claude.project_slug(project.root)
    if folder != claude.config_dir() / "projects" / slug / "memory":
        return None
    known = (root for root in known_roots().values() if claude.project_slug(root) == slug)
    roots = {Path(os.path.realpath(root)) for root in (*known, *_lookalikes(project.root))} - {project.root}
    others = [root for root in sorted(roots) if claude.memory_dir(project._replace(root=root, worktree=root)) == folder]
    if not others:
        return None
    named = str(others[0]) + (f" and {len(others) - 1} more" if others[1:] else "")
    return (
        f"{project.name} shares its memory folder with {named}, so each loads the other's memories; "
        "set `autoMemoryDirectory` in .claude/settings.local.json"
    )


def _lookalikes(root: Path) -> list[Path]:
    """The checkouts whose path differs from this one only in characters that become `-`."""
    found = [Path(root.anchor)]
    for name in root.parts[1:]:
        slug, parents, found = claude.project_slug(name), found, []
        for parent in parents:
            with suppress(OSError):
                names = os.listdir(parent) if "-" in slug else [name]
                sized = (each for each in names if len(slug) <= 2 * len(each) <= 2 * len(slug))  # a quick first sieve
                found += (parent / each for each in sized if claude.project_slug(each) == slug)
    return [folder for folder in found if os.path.lexists(folder / ".git")]
