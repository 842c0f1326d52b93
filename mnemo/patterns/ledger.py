"""What only mnemo knows about patterns: reports, the last scan of each project, and the user's verdicts."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from mnemo import state
from mnemo.changes.locks import write_lock
from mnemo.errors import MnemoError
from mnemo.patterns.records import Observation, Verdict
from mnemo.patterns.wording import is_alike

_MAX_OBSERVATIONS = 5000


class Ledger(NamedTuple):
    observations: list[Observation]
    verdicts: list[Verdict]


def read() -> Ledger:
    path = _path()
    try:
        record = state.load_record(path.read_bytes(), path)
        return Ledger(
            [Observation(**_with_tuples(each)) for each in record["observations"]],
            [Verdict(**_with_tuples(each)) for each in record["verdicts"]],
        )
    except FileNotFoundError:
        return Ledger([], [])
    except (ValueError, KeyError, TypeError, AttributeError):
        raise MnemoError(f"{path} is damaged; restore it, or delete it to start counting afresh") from None


@contextmanager
def editing() -> Iterator[Ledger]:
    with write_lock():
        ledger = read()
        yield ledger
        observations = [each._asdict() for each in ledger.observations[-_MAX_OBSERVATIONS:]]
        state.write_state(_path(), {"observations": observations, "verdicts": [v._asdict() for v in ledger.verdicts]})


def erase(text_or_id: str) -> int:
    """Remove all that is kept about a text, a memory's id or a pattern's id. Returns how many records went."""
    wanted = _plain(text_or_id)
    if not wanted or not _path().exists():
        return 0

    def says_it(text: str) -> bool:
        return f" {wanted} " in f" {_plain(text)} " or is_alike(text, text_or_id)

    with editing() as ledger:
        verdicts = [v for v in ledger.verdicts if wanted in (v.memory, *v.ids) or says_it(v.text)]
        ids = {wanted, *(each for verdict in verdicts for each in verdict.ids)}
        texts = {each.text for each in ledger.observations if each.id == wanted}
        gone = [
            each
            for each in ledger.observations
            if each.id in ids
            or says_it(each.text)
            or says_it(each.evidence)
            or any(is_alike(each.text, text) for text in texts)
        ]
        ledger.observations[:] = [each for each in ledger.observations if each not in gone]
        ledger.verdicts[:] = [each for each in ledger.verdicts if each not in verdicts]
    return len(gone) + len(verdicts)


def _plain(text: str) -> str:
    return " ".join(word.strip(".,;:!?\"'`()") for word in text.casefold().split())


def _path() -> Path:
    return state.home() / "patterns.json"


def _with_tuples(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()}
