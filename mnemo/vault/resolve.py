"""Which file a link leads to, by Obsidian's rules. Paths are relative to the vault, with `/`."""

import posixpath
from collections.abc import Sequence

from mnemo.textfile import fold

_AGENT_FILES = frozenset(["claude.md", "claude.local.md", "agents.md", "agents.override.md", "memory.md"])
_AGENT_FILE_STEMS = frozenset(["CLAUDE", "CLAUDE.local", "AGENTS", "MEMORY", "MEMORY-archive-index"])
_AGENT_FOLDERS = frozenset([".claude", ".codex"])


def link_key(target_or_path: str) -> str:
    """What a link and every file that it could lead to have in common: the folded base name without `.md`."""
    return fold(target_or_path.rpartition("/")[2]).removesuffix(".md")


def choose(target: str, source_path: str, candidates: Sequence[str]) -> str | None:
    """The file that `target`, written in `source_path`, leads to, among the paths that share its `link_key`."""
    wanted = fold(target)
    spellings = (wanted + ".md", wanted) if "." in wanted.rpartition("/")[2] else (wanted + ".md",)
    if len(candidates) == 1 and "/" not in wanted:
        return candidates[0] if fold(candidates[0].rpartition("/")[2]) in spellings else None

    folder = fold(source_path.rpartition("/")[0])
    folded = [(fold(path), path) for path in candidates]
    # `[[a.png]]` is the picture, even beside a note `a.png.md`.
    for spelling in reversed(spellings):
        if matches := _best_matches(spelling, folder, folded):
            # Only a file system that tells letter case apart can leave a tie between equally short paths.
            as_written = (target, target + ".md")
            return min(matches, key=lambda path: (path.count("/"), len(path), not path.endswith(as_written), path))
    return None


def _best_matches(wanted: str, folder: str, candidates: list[tuple[str, str]]) -> list[str]:
    from_source = posixpath.normpath(posixpath.join(folder, wanted))
    if wanted.startswith(("./", "../")):
        return [path for key, path in candidates if key == from_source]
    from_root = posixpath.normpath(wanted.lstrip("/"))
    if (exact := [path for key, path in candidates if key == from_root]) or wanted.startswith("/"):
        return exact
    if beside := [path for key, path in candidates if key == from_source]:
        return beside
    by_suffix = [(key, path) for key, path in candidates if key.endswith("/" + from_root)]
    below_source = [path for key, path in by_suffix if key.startswith(folder + "/")]
    return below_source or [path for _, path in by_suffix]


def is_phantom(target: str) -> bool:
    """Whether a link names a coding agent's memory, instruction or rule file, which lives outside any vault.

    `[[Claude]]`, `[[Memory]]` and `[[Memory/Spaced repetition]]` are ordinary subjects, so letter case counts
    wherever there is no `.md` to tell them apart.
    """
    *folders, name = [part for part in target.replace("\\", "/").split("/") if part not in ("", ".", "..")] or [""]
    return (
        name.lower() in _AGENT_FILES
        or name.removesuffix(".md") in _AGENT_FILE_STEMS
        or folders[:1] == ["memory"]
        or any(folder.lower() in _AGENT_FOLDERS for folder in folders)
    )
