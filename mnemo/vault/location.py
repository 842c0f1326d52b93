"""Which vault a command works on."""

import os
from pathlib import Path

from mnemo import state
from mnemo.config import Config
from mnemo.errors import UnavailableError
from mnemo.projects import current_directory
from mnemo.textfile import fold


def default_vault() -> Path:
    return state.home() / "vault"


def locate_vault(config: Config, option: str | None = None) -> str:
    """An absolute path, which need not exist; or a name that neither Obsidian nor the disk knows yet."""
    given = option or os.environ.get("MNEMO_VAULT")
    value = os.path.expanduser(given or config["vault"] or default_vault())
    path = os.path.abspath((current_directory() if given else state.home()) / value)
    if "/" in value or os.sep in value or value in (".", ".."):
        return path
    return _registered(value) or (path if os.path.isdir(path) else value)


def vault_root(vault: str, *, create: bool = False) -> Path:
    """Only the default vault may be absent, or be made: any other might be on a drive that is not mounted."""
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
    from mnemo.vault.registry import known_vaults

    return next((str(vault.path) for vault in known_vaults() if fold(vault.name) == fold(name)), None)
