"""Reading and writing a vault's files in git, through the user's filters, which may encrypt them."""

from functools import cache

from mnemo.changes import hunks
from mnemo.config import Config
from mnemo.git.repository import Blob
from mnemo.sync.repository import VaultRepository
from mnemo.textfile import Decoded, decode, decode_any, fold, is_wide
from mnemo.vault.names import safe_name
from mnemo.vault.note import Note, parse_note, stem


class StoredNotes:
    def __init__(self, repo: VaultRepository, config: Config) -> None:
        self.repo, self._config, self._read = repo, config, cache(repo.read)

    def is_note(self, path: str, blob: Blob) -> bool:
        return self.repo.is_visible(path) and blob.is_file and path.lower().endswith(".md")

    def id(self, path: str, blob: Blob) -> str | None:
        note = self._note(path, blob)
        return note.scalar("id") if note and note.curated else None

    def is_list(self, path: str, blob: Blob) -> bool:
        """A MOC, a hub, or the handoff note."""
        note, handoff = self._note(path, blob), stem(self._config["handoff_note"])
        return bool(note and (note.role != "note" or fold(stem(path)) in (fold(handoff), fold(safe_name(handoff)))))

    def text(self, path: str, blob: Blob | None) -> str:
        return self._decoded(path, blob).text if blob and blob.is_file else ""

    def store(self, path: str, like: Blob, text: str) -> Blob:
        """Store a text with the mode, encoding, byte order mark and line ends of `like`."""
        old = self._decoded(path, like)
        return self.repo.store(old.encode(hunks.with_line_ends(old.raw, old.text, text)), like.mode, path)

    def _note(self, path: str, blob: Blob) -> Note | None:
        inner = self.repo.from_vault(path)
        return parse_note(inner, self.text(path, blob), self._config) if self.is_note(path, blob) else None

    def _decoded(self, path: str, blob: Blob) -> Decoded:
        data = self._read(blob.id, path)
        return decode_any(data) if is_wide(data) else decode(data)
