"""The secrets that a vault holds, and keeping them out of all that is printed."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from mnemo import state
from mnemo.errors import MnemoError
from mnemo.masking import secrets
from mnemo.masking.secrets import REDACTED, find_secrets, mask
from mnemo.search.database import cache_path
from mnemo.search.index import Entry, Index
from mnemo.search.parallel import in_order
from mnemo.textfile import read_text
from mnemo.vault.files import stamp
from mnemo.vault.note import stem

_BATCH = 250
_SHORTEST_VALUE = 6
_LONGEST_WORD = 15


class Leak(NamedTuple):
    kind: str
    line: int | None  # None for one in the file's name
    value: str


def find_leaks(index: Index, entries: list[Entry]) -> dict[str, list[Leak]]:
    """Reads only the notes whose stamp changed since the last run, and those that held a secret then.

    The index gives a file a new, higher row whenever its stamp changes, so the cache needs nothing but row numbers.
    """
    # Another release may know more kinds of secret.
    folder = Path(secrets.__file__).parent
    scanner = [stamp(source.stat()) for source in sorted(folder.glob("*.py"))]
    path, signature = cache_path(index.root, "scanned.json"), [index.generation, *scanner]
    cached = state.read_state(path)
    cached = cached if cached.get("signature") == signature else {}
    last_row, flagged = cached.get("last_row", 0), set(cached.get("flagged", ()))
    rows = {entry.path: entry.row for entry in entries if entry.row > last_row or entry.row in flagged}
    paths = list(rows)
    batches = [paths[at : at + _BATCH] for at in range(0, len(paths), _BATCH)]
    found: dict[str, list[Leak]] = {}
    for number, batch in enumerate(in_order(partial(_scan, index.root), batches)):
        found.update(batch)
        if index.progress and len(batches) > 1:
            index.progress("Looking for secrets", min((number + 1) * _BATCH, len(paths)), len(paths))
    record = {"last_row": max([last_row, *rows.values()]), "flagged": sorted(rows[each] for each in found)}
    if (record["last_row"], record["flagged"]) != (last_row, sorted(flagged)):
        with suppress(OSError):  # only a cache
            state.write_state(path, {"signature": signature, **record})
    return {note: leaks for note, leaks in found.items() if leaks}


def _scan(root: Path, paths: list[str]) -> dict[str, list[Leak]]:
    """A note that cannot be read gets an empty list, so that it is tried again."""
    found = {}
    has_named_leak = bool(find_secrets("\n\n".join(map(stem, paths))))  # one pass is quicker than one for each
    for path in paths:
        name = stem(path) if has_named_leak else ""
        leaks = [Leak(each.kind, None, name[each.start : each.end]) for each in find_secrets(name)] if name else []
        try:
            text = read_text(f"{root}/{path}")
        except (OSError, MnemoError):
            found[path] = leaks
            continue
        line, counted = 1, 0
        for secret in find_secrets(text):
            line, counted = line + text.count("\n", counted, secret.start), secret.start
            leaks.append(Leak(secret.kind, line, text[secret.start : secret.end]))
        if leaks:
            found[path] = leaks
    return found


class Censor:
    """Masks what looks like a secret, and also a known one that shows up without the words that gave it away."""

    def __init__(self, leaks: Iterable[Leak] = ()) -> None:
        parts = {part.strip() for leak in leaks for part in leak.value.split("\n")}
        # Masking a plain word wherever it stands would tell what the password is.
        values = [part for part in parts if len(part) > (_LONGEST_WORD if part.isalpha() else _SHORTEST_VALUE - 1)]
        self._values = [value.lower() for value in sorted(values, key=len, reverse=True)]

    def __call__(self, text: str) -> str:
        lower = text.lower()
        for value in self._values:
            if value in lower:
                text = re.sub(re.escape(value), REDACTED, text, flags=re.IGNORECASE)
        return mask(text)[0]

    def changes(self, texts: Iterable[str]) -> dict[str, str]:
        """The masked form of each text that needs one. One pass over them all is far quicker than one for each."""
        distinct = list(dict.fromkeys(texts))
        joined, ends = "\n".join(distinct), list(accumulate(len(text) + 1 for text in distinct))
        spans = [(bisect_right(ends, each.start), bisect_right(ends, each.end)) for each in find_secrets(joined)]
        suspects = {text for first, last in spans for text in distinct[first : last + 1]}
        lower = joined.lower()
        for value in (value for value in self._values if value in lower):
            suspects.update(text for text in distinct if value in text.lower())
        return {text: shown for text in suspects if (shown := self(text)) != text}
