"""The lasting state that a memory keeps in its note, and byte-preserving changes to it."""

import datetime
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from mnemo import aging
from mnemo.config import Config
from mnemo.errors import MnemoError
from mnemo.markdown import frontmatter
from mnemo.markdown.frontmatter import as_list
from mnemo.vault import history
from mnemo.vault.appending import add_event
from mnemo.vault.canvas import refuse_canvas
from mnemo.vault.note import is_curated, read_properties, vault_names


class Lifecycle(NamedTuple):
    """A note that mnemo does not curate has the defaults."""

    weight: float = aging.START_WEIGHT
    validations: int = 0
    anchored: bool = False
    supersedes: str | None = None  # these three hold ids
    superseded_by: str | None = None
    parents: Sequence[str] = ()
    conflicts_with: Sequence[str] = ()  # ids, or the paths of notes that have none


def read_lifecycle(properties: Mapping[str, Any]) -> Lifecycle:
    weight = number(properties.get("weight"))
    return Lifecycle(
        weight=aging.START_WEIGHT if weight is None or not 0 <= weight <= 1 else aging.clamp(weight),
        validations=max(int(number(properties.get("validations")) or 0), 0),
        anchored=str(properties.get("anchored")).lower() in ("true", "yes"),
        supersedes=next(iter(as_list(properties.get("supersedes"))), None),
        superseded_by=next(iter(as_list(properties.get("superseded_by"))), None),
        parents=as_list(properties.get("parents")),
        conflicts_with=as_list(properties.get("conflicts_with")),
    )


def lifecycle_of(note: str, config: Config) -> Lifecycle:
    properties = read_properties(frontmatter.split(note), config)
    return read_lifecycle(properties) if is_curated(properties) else Lifecycle()


def number(value: object) -> float | None:
    """A property as a number, also when it is quoted or has a decimal comma."""
    try:
        result = float(str(value).replace(",", "."))
    except ValueError:
        return None
    return result if abs(result) < 1e9 else None


def check_can_curate(name: str, properties: Mapping[str, Any], problem: str | None) -> None:
    """Refuse a canvas, and a note whose properties are unreadable or that has its own use for a key like `weight`."""
    refuse_canvas(name)
    if problem:
        raise MnemoError(f"the frontmatter of {name} cannot be read ({problem}); mend it first")
    taken = next((key for key in (*Lifecycle._fields, "weighed", "confidence") if key in properties), None)
    if taken and not is_curated(properties):
        raise MnemoError(
            f"{name} has its own `{taken}`; give mnemo another name with `properties.{taken}` in the config"
        )


def revise(note: str, config: Config, memory_id: str, changes: Mapping[str, object], event: history.Event) -> str:
    """The note with these properties and one more line of history. A person's note gains what marks it as curated."""
    properties = read_properties(frontmatter.split(note), config)
    adopted = {} if str(properties.get("id")) == memory_id else {"id": memory_id}
    if not is_curated(properties):
        adopted["memory_type"] = aging.type_of_kind(str(properties.get("kind")))
    return add_event(frontmatter.set_properties(note, vault_names({**adopted, **changes}, config)), event, config)


def without_references(note: str, config: Config, reference: str) -> str:
    """Remove the references to a deleted note from this note's lifecycle keys."""
    state = lifecycle_of(note, config)._asdict()
    changes: dict[str, object] = {key: None for key in ("supersedes", "superseded_by") if state[key] == reference}
    for key in ("parents", "conflicts_with"):
        if reference in state[key]:
            changes[key] = [other for other in state[key] if other != reference] or None
    return frontmatter.set_properties(note, vault_names(changes, config)) if changes else note


def weighed(weight: float, date: datetime.date) -> dict[str, object]:
    """The properties of a weight that holds as of this day, and decays from it."""
    return {"weight": aging.clamp(weight), "weighed": date}
