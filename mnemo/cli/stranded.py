"""Notes that were left behind in the default vault, or in one that was in use before."""

import os
import shlex
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from mnemo import state
from mnemo.cli.common import given_vault
from mnemo.cli.output import count, short_path
from mnemo.config import Config
from mnemo.errors import MnemoError
from mnemo.textfile import read_text
from mnemo.vault.layout import list_notes, saved_notes
from mnemo.vault.location import default_vault, vault_root
from mnemo.vault.note import parse_note, stem
from mnemo.workspace import Workspace


class Stranded(NamedTuple):
    path: Path
    notes: int
    has_others: bool  # notes of its owner's, which stay where they are

    @property
    def command(self) -> str:
        vault = ["--vault", given] if (given := given_vault()) else []
        return shlex.join(
            ["mnemo", "import", str(self.path), "--from", "vault", *["--only-saved"] * self.has_others, *vault]
        )

    @property
    def summary(self) -> str:
        return f"{count(self.notes, 'note')} left in {short_path(self.path)}, where recall no longer looks"

    @property
    def remedy(self) -> str:
        does = "copies them here, without your own notes" if self.has_others else "copies them here"
        return f"`{self.command}` {does}"

    def to_json(self) -> dict[str, Any]:
        return {**self._asdict(), "command": self.command}


def find_stranded(workspace: Workspace, earlier: Iterable[Path]) -> list[Stranded]:
    found = []
    for source in dict.fromkeys([default_vault(), *earlier]):
        with suppress(MnemoError, OSError):  # a vault is missing, or notes go to none
            if not os.path.samefile(source, vault_root(workspace.vault)):
                found.append(_stranded(workspace, source))
    return [each for each in found if each.notes]


def earlier_vaults() -> list[Path]:
    paths = state.read_state(_state_path()).get("vaults")
    return [Path(path) for path in paths if isinstance(path, str)] if isinstance(paths, list) else []


def remember_earlier(vault: Path) -> None:
    with suppress(OSError):  # only a reminder is lost
        state.write_state(_state_path(), {"vaults": list(dict.fromkeys(map(str, [*earlier_vaults(), vault])))})


def _state_path() -> Path:
    return state.home() / "earlier-vaults.json"


def _stranded(workspace: Workspace, source: Path) -> Stranded:
    config, notes = workspace.config, list_notes(source)
    if source != default_vault():
        saved = dict(saved_notes(source, notes, config))
        if not saved or any(_is_owners(source, path, config) for path in notes if path not in saved):
            ids = (note.scalar("id") or "" for note in saved.values() if note.role == "note")
            return Stranded(source, sum(not workspace.index().with_id(each) for each in ids), True)
    if not notes:
        return Stranded(source, 0, False)
    from mnemo.imports import run_import

    trial = run_import(workspace, source, "vault", dry_run=True, progress=lambda *_: None)
    return Stranded(source, trial.imported, False)


def _is_owners(vault: Path, path: str, config: Config) -> bool:
    with suppress(MnemoError, OSError):
        role = parse_note(path, read_text(vault / path), config).role
        return role == "note" and stem(path) != stem(config["handoff_note"])
    return True
