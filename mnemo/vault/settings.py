"""The settings of a vault that say where notes go and which ones to leave out."""

import json
import os
import re
import time
from collections import Counter
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from mnemo.errors import MnemoError
from mnemo.textfile import fold, read_any

_RELIST_SECONDS = 10
_USUAL_FOLDER = ".obsidian"
_OWN_FILES = ("appearance.json", "core-plugins.json", "workspace.json", "workspace-mobile.json")


class Settings(NamedTuple):
    """Folders are relative to the vault, with `/`; an empty one is the root, or unset."""

    new_note_folder: str = ""
    template_prefixes: tuple[str, ...] = ()
    ignored_prefixes: tuple[str, ...] = ()
    ignored_patterns: tuple[re.Pattern[str], ...] = ()

    def is_ignored(self, path: str) -> bool:
        """Whether Obsidian's "Excluded files" cover this vault-relative path."""
        if self.ignored_prefixes and fold(path).startswith(self.ignored_prefixes):
            return True
        return any(pattern.search(path) for pattern in self.ignored_patterns)

    def is_template(self, path: str) -> bool:
        """Whether this vault-relative path is in the folder of the Templates or the Templater plugin."""
        return bool(self.template_prefixes) and fold(path).startswith(self.template_prefixes)


def read_settings(vault: Path) -> Settings:
    """A vault's settings; whatever is missing or broken has Obsidian's default."""
    config = config_folder(vault) or vault / _USUAL_FOLDER
    app = read_json_object(config / "app.json")
    template_settings = (
        read_json_object(config / "templates.json").get("folder"),
        read_json_object(config / "plugins" / "templater-obsidian" / "data.json").get("templates_folder"),
    )
    template_folders = [folder for folder in map(_folder_in_vault, template_settings) if folder]
    prefixes, patterns = _ignore_filters(app.get("userIgnoreFilters"))
    in_folder = app.get("newFileLocation") == "folder"
    return Settings(
        new_note_folder=_folder_in_vault(app.get("newFileFolderPath")) if in_folder else "",
        template_prefixes=tuple(fold(folder) + "/" for folder in template_folders),
        ignored_prefixes=prefixes,
        ignored_patterns=patterns,
    )


def config_folder(vault: Path) -> Path | None:
    """Where a vault has its settings. Obsidian lets a person pick any hidden name, and records it in no file."""
    if os.path.isdir(vault / _USUAL_FOLDER):
        return vault / _USUAL_FOLDER
    try:
        status = os.stat(vault)
        # The count of links tells of a new subfolder, where the file system keeps it. Every save changes the time.
        version = int(time.monotonic() / _RELIST_SECONDS) if status.st_nlink > 1 else status.st_mtime_ns
        hidden = _hidden_names(vault, status.st_ino, status.st_nlink, version)
    except OSError:
        return None
    named = (name for name in hidden if name.startswith(_USUAL_FOLDER))
    filled = (name for name in hidden if any(os.path.isfile(vault / name / file) for file in _OWN_FILES))
    with_settings = (name for name in hidden if os.path.isfile(vault / name / "app.json"))
    # The one that most looks like it; of equals, the first by name.
    signs = Counter([*named, *filled, *with_settings])
    return vault / min(signs, key=lambda name: (-signs[name], name)) if signs else None


@lru_cache(maxsize=8)
def _hidden_names(folder: Path, *_version: int) -> list[str]:
    """Listed once for each state of the folder, since a vault may have all its notes at the top."""
    return [name for name in os.listdir(folder) if name[0] == "." and name != ".git" and os.path.isdir(folder / name)]


def read_json_object(path: Path) -> dict[str, Any]:
    """One of Obsidian's JSON files; empty if it is missing, unreadable or not an object."""
    try:
        content = json.loads(read_any(path)) if path.is_file() else None
    except (OSError, ValueError, RecursionError, MnemoError):
        return {}
    return content if isinstance(content, dict) else {}


def _folder_in_vault(setting: object) -> str:
    """The folder that a setting names; empty if it would be outside the vault or hidden from Obsidian."""
    if not isinstance(setting, str):
        return ""
    parts = [part for part in setting.strip().replace("\\", "/").split("/") if part not in ("", ".")]
    unsafe = any(part.startswith(".") or ":" in part or min(part) < " " for part in parts)
    return "" if unsafe else "/".join(parts)


def _ignore_filters(setting: object) -> tuple[tuple[str, ...], tuple[re.Pattern[str], ...]]:
    prefixes, patterns = [], []
    for entry in setting if isinstance(setting, list) else []:
        if not isinstance(entry, str) or not (entry := entry.strip()):
            continue
        if len(entry) > 2 and entry[0] == entry[-1] == "/":
            # JavaScript spells a named group without the P.
            source = re.sub(r"\(\?<(?=\w)", "(?P<", entry[1:-1])
            try:
                patterns.append(re.compile(source, re.IGNORECASE))
            except (re.error, OverflowError, RecursionError):
                continue
        else:
            prefixes.append(fold(entry))
    return tuple(prefixes), tuple(patterns)
