"""Where a mentioned path would be, whether it is there, and what git knew it as."""

import os
import posixpath
import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from mnemo.health.checkout import Checkout
from mnemo.health.references import names
from mnemo.health.references.mention import Document, Mention

_MOST_PLACES = 20  # where one short path is looked for


class Missing(NamedTuple):
    """A path that is at none of the places from which its text may be counting."""

    mention: Mention
    path: str  # as meant: with forward slashes, no quoting, and the entries above it in a tree
    places: dict[str, str]  # where it would be, the likeliest first, each with the folder that it leads from
    is_anchored: bool  # its first folder is there
    is_short: bool  # it could stand for a longer path that is there


class Former(NamedTuple):
    old: str  # from the top of the checkout
    new: str | None
    start: str  # the folder that the mention leads from


def locate(mention: Mention, document: Document, checkout: Checkout) -> Missing | None:
    """None if it is there, or is no path of this checkout."""
    top = checkout.top.as_posix()
    path = (unquote(mention.written) if mention.form == "link" else mention.written).replace("\\", "/")
    if path.startswith(f"{top}/"):
        path = path.removeprefix(top)
    elif names.is_foreign(path, mention.form) or mention.folder.startswith(("~", "$")):
        return None
    if mention.form == "tree":
        path = posixpath.join(mention.folder, path.lstrip("/"))
    places = _places(path, mention, document, checkout.top)
    if not places or any(os.path.lexists(f"{top}/{place}") or _is_listed(place, checkout) for place in places):
        return None
    if mention.form == "link" and os.path.lexists(document.path.parent / path.lstrip("/")):
        return None  # beside a topic file
    path = posixpath.normpath(path).lstrip("/")
    tail = re.sub(r"^(?:\.\./)+", "", path)
    rest = tail.partition("/")[2]
    is_anchored = bool(rest) and any(place.removesuffix(f"/{rest}") in checkout.present.folders for place in places)
    return Missing(mention, path, places, is_anchored, _is_short(tail, mention, is_anchored, checkout))


def homes(missing: Missing, checkout: Checkout) -> list[str]:
    """Where it would be in the folders that are called what its own is."""
    folder, name = posixpath.split(missing.path)
    found = checkout.present.ending_in(folder) if folder else []
    if missing.mention.form == "tree" and not found:  # its root may be a name for the checkout
        found = [rest] if (rest := folder.partition("/")[2]) in checkout.present.folders else []
    return [posixpath.join(home, name) for home in found[:_MOST_PLACES]]


def former(missing: Missing, document: Document, checkout: Checkout) -> Former | None:
    """What git knows of it, if that is surely what the text means."""
    mention = missing.mention
    if missing.is_short and "/" not in missing.path and mention.form not in ("link", "run"):
        return None
    alike = [place for place in missing.places if place in checkout.past][:1]
    if missing.is_short:
        if not (alike and checkout.new_path(alike[0]) and _was_written_before(alike[0], mention, document, checkout)):
            return None
    elif not (alike or mention.is_partial or mention.written.startswith("/")):
        ending_alike = checkout.past.ending_in(missing.path)[:_MOST_PLACES]
        alike = [path for path in ending_alike if path.startswith(document.base) and path not in checkout.present]
    if not alike:
        return None
    old, new = alike[0], {checkout.new_path(path) for path in alike}
    start = missing.places.get(old)
    if start is None or mention.form == "tree":
        depth = (mention.written if mention.form == "tree" else missing.path).strip("/").count("/") + 1
        start = "/".join(old.split("/")[:-depth])
    return Former(old, new.pop() if len(new) == 1 else None, start)


def _places(path: str, mention: Mention, document: Document, top: Path) -> dict[str, str]:
    own = _own_folder(document, top)
    above = [document.base]
    while above[-1]:
        above.append(posixpath.dirname(above[-1]))
    is_from_file = mention.form == "link" and not document.text.endswith("mdc:", 0, mention.start)
    starts = ["", *above] if path.startswith("/") else [*own, *above] if is_from_file else [*above, *own]
    if mention.folder and mention.form != "tree":
        starts = [*(posixpath.join(start, mention.folder) for start in starts), *starts]
    places: dict[str, str] = {}
    for start in starts:
        place = posixpath.normpath(posixpath.join(start, path.lstrip("/")))
        if not place.startswith(("..", "/")) and "\0" not in place:
            places.setdefault(place, start)
        elif not places:
            break  # it leads out of the checkout
    return places


def _own_folder(document: Document, top: Path) -> list[str]:
    path, start = document.path.as_posix(), f"{top.as_posix()}/"
    return [posixpath.dirname(path[len(start) :])] if path.startswith(start) else []


def _is_listed(place: str, checkout: Checkout) -> bool:
    """Also if it is in a submodule or behind a link, both of which git lists as a file."""
    if any(spelling in checkout.present for spelling in names.spellings(place)):
        return True
    while place := posixpath.dirname(place):
        if checkout.present.has_file(place):
            return True
    return False


def _is_short(path: str, mention: Mention, is_anchored: bool, checkout: Checkout) -> bool:
    present, (first, _, rest) = checkout.present, path.partition("/")
    spellings = list(names.spellings(path))
    if any(map(present.ending_in, spellings)):
        return True
    # It may start with a name for the checkout itself, as trees do.
    if mention.form == "tree" and rest and (rest in present or (first not in present and present.ending_in(rest))):
        return True
    if is_anchored or not rest:
        return False
    if rest in present and ("/" in rest or first.lower() == checkout.top.name.lower()):
        return True
    # People leave out folders such as `src` from the middle.
    folders = path.split("/")[:-1]
    namesakes = (each for name in spellings for each in present.named(posixpath.basename(name))[:_MOST_PLACES])
    return mention.form != "link" and any(_has_in_order(each.split("/"), folders) for each in namesakes)


def _has_in_order(whole: list[str], parts: list[str]) -> bool:
    rest = iter(whole)
    return all(part in rest for part in parts)


def _was_written_before(old: str, mention: Mention, document: Document, checkout: Checkout) -> bool:
    """Whether the text had it while it was the whole path, and so did not mean it as a short one."""
    own = _own_folder(document, checkout.top)
    return not own or mention.written in checkout.text_before(old, posixpath.join(own[0], document.path.name))
