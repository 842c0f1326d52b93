"""Finding vaults: those that the Obsidian app knows, and the one that a command works on."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mnemo import state
from mnemo.config import Config
from mnemo.errors import UnavailableError
from mnemo.projects import current_directory
from mnemo.textfile import fold
from mnemo.vault.settings import read_json_object

_EARLIER = "earlier-vaults.json"


class KnownVault(NamedTuple):
    name: str
    path: Path
    is_open: bool


def default_vault() -> Path:
    return state.home() / "vault"


def earlier_vaults() -> list[Path]:
    """Those that `init` has left for another, in the order in which they were last in use."""
    paths = state.read_state(state.home() / _EARLIER).get("vaults")
    return [Path(path) for path in paths if isinstance(path, str)] if isinstance(paths, list) else []


def remember_earlier(vault: Path) -> None:
    others = (str(each) for each in earlier_vaults() if each != vault)
    with suppress(OSError):  # no note is lost by it
        state.write_state(state.home() / _EARLIER, {"vaults": [*others, str(vault)]})


def locate_vault(config: Config, option: str | None = None) -> str:
    """An absolute path, which need not exist; or a name that neither Obsidian nor the disk knows yet."""
    given = option or os.environ.get("MNEMO_VAULT")
    value = os.path.expanduser(given or config["vault"] or default_vault())
    path = os.path.abspath((current_directory() if given else state.home()) / value)
    if "/" in value or os.sep in value or value in (".", ".."):
        return path
    return _registered(value) or (path if os.path.isdir(path) else value)


def vault_root(vault: str, *, create: bool = False) -> Path:
    """A vault's folder. Only the default one may be absent or be made: another might be on an unmounted drive."""
    if not os.path.isabs(vault):
        registered = _registered(vault)
        if not registered:
            raise UnavailableError(f"Obsidian knows no vault named “{vault}”; give its path, or run `mnemo init`")
        vault = registered
    root = Path(vault)
    if root == default_vault() and not root.is_symlink():
        return state.private_dir(root) if create else root
    if not root.is_dir():
        raise UnavailableError(f"the vault {root} is missing; mount or create it, or run `mnemo init` to pick another")
    return root


def _registered(name: str) -> str | None:
    return next((str(vault.path) for vault in known_vaults() if fold(vault.name) == fold(name)), None)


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
