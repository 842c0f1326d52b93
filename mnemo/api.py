"""The Python API, which `mnemo` itself exports."""

import os
from contextlib import closing
from pathlib import Path
from typing import Unpack

from mnemo.cascade.options import SaveOptions
from mnemo.cascade.save import Saver
from mnemo.errors import MnemoError
from mnemo.memory import Outcome, Receipt, Related
from mnemo.workspace import Workspace

__all__ = ["MnemoError", "Outcome", "Receipt", "Related", "SaveOptions", "save"]


def save(
    text: str,
    *,
    vault: str | os.PathLike[str] | None = None,
    cwd: str | os.PathLike[str] | None = None,
    **options: Unpack[SaveOptions],
) -> Receipt:
    """Route a text and deliver it, as `mnemo save` does when run in `cwd`. It never prompts.

    Raises MnemoError for bad input or config. A backend that fails does not raise: the receipt shows it as held.
    """
    workspace = Workspace(os.fspath(vault) if vault else None, origin="api", cwd=Path(cwd) if cwd else None)
    with closing(workspace):
        return Saver(workspace).save(text, options)
