"""Notes that were left behind in the default vault, or in one that was in use before."""

import os
import shlex
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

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


def _stranded(workspace: Workspace, source: Path) -> Stranded:
    config, notes = workspace.config, list_notes(source)
    has_others = False
    if source != default_vault():
        saved = dict(saved_notes(source, notes, config))
        has_others = not saved or any(_is_owners(source, path, config) for path in notes if path not in saved)
        if has_others:
            ids = {path: note.scalar("id") or "" for path, note in saved.items() if note.role == "note"}
            notes = [path for path, each in ids.items() if not workspace.index().with_id(each)]
    if not notes:
        return Stranded(source, 0, has_others)
    from mnemo.imports import run_import

    trial = run_import(workspace, source, "vault", dry_run=True, only_saved=has_others, progress=lambda *_: None)
    return Stranded(source, trial.imported, has_others)


def _is_owners(vault: Path, path: str, config: Config) -> bool:
    with suppress(MnemoError, OSError):
        role = parse_note(path, read_text(vault / path), config).role
        return role == "note" and stem(path) != stem(config["handoff_note"])
    return True
