"""The vaults that the Obsidian app on this machine knows."""

import os
from pathlib import Path
from typing import NamedTuple

from mnemo.vault.settings import read_json_object


class KnownVault(NamedTuple):
    name: str
    path: Path
    is_open: bool


def known_vaults() -> list[KnownVault]:
    """Every registered vault once, the most recently opened first. Its folder may be gone or unmounted."""
    found: list[tuple[float, KnownVault]] = []
    for folder in _app_folders():
        entries = read_json_object(folder / "obsidian.json").get("vaults")
        for entry in entries.values() if isinstance(entries, dict) else ():
            if not isinstance(entry, dict) or not isinstance(entry.get("path"), str) or not entry["path"]:
                continue
            path, opened_at = Path(entry["path"]), entry.get("ts")
            vault = KnownVault(path.name, path, entry.get("open") is True)
            found.append((opened_at if isinstance(opened_at, int | float) else 0, vault))

    by_path: dict[Path, KnownVault] = {}
    for _, vault in sorted(found, key=lambda pair: pair[0], reverse=True):
        by_path.setdefault(vault.path, vault)
    return list(by_path.values())


def _app_folders() -> list[Path]:
    """Where Obsidian keeps its own settings on macOS, Windows and Linux (plain, Flatpak and Snap)."""
    home = Path.home()
    return [
        home / "Library/Application Support/obsidian",
        Path(os.environ.get("APPDATA") or home / "AppData/Roaming") / "Obsidian",
        Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config") / "obsidian",
        home / ".var/app/md.obsidian.Obsidian/config/obsidian",
        home / "snap/obsidian/current/.config/obsidian",
    ]
