"""Notes and search results, for people."""

from collections.abc import Mapping
from pathlib import Path

from mnemo.cli.output import count, hyperlink, plain, say, short_path, styled
from mnemo.search.answer import Hit
from mnemo.search.index import Entry
from mnemo.search.schema import NOTICE
from mnemo.search.standing import Standing
from mnemo.vault.names import obsidian_url


def note_link(root: Path, path: str, text: str | None = None, **style: bool) -> str:
    """At a terminal, a click opens it in Obsidian."""
    url = Path(path).as_uri() if Path(path).is_absolute() else obsidian_url(root / path)
    return hyperlink(styled(text or short_path(path), **style), url)


def age(days: int) -> str:
    if days < 1:
        return "today"
    unit, length = ("year", 365) if days >= 730 else ("month", 30) if days >= 60 else ("day", 1)
    return f"{count(days // length, unit)} ago"


def marks(standing: Standing) -> str:
    flags = {
        "superseded": standing.stored.superseded_by,
        "in conflict": standing.conflicts,
        "stale": standing.stale,
        "expired": standing.expired,
        "draft": standing.draft,
    }
    return _set(flags)


def _set(flags: Mapping[str, object]) -> str:
    return " ".join(styled(f"[{name}]", fg="yellow") for name, is_set in flags.items() if is_set)


def facts(entry: Entry, standing: Standing) -> str:
    reference = (
        f"id {entry.id[-8:]}" if entry.id and (entry.curated or entry.is_untrusted or entry.kind == "rule") else None
    )
    return " · ".join(filter(None, [entry.kind, age(standing.age_days), reference]))


def print_hits(root: Path, hits: list[Hit]) -> None:
    for number, hit in enumerate(hits, 1):
        entry = hit.entry
        labels = {
            "weak": hit.weak,
            "from the repository": entry.is_untrusted,
            f"project {entry.project}": hit.is_of_another_project,
        }
        say(f"{number:>2}.", note_link(root, entry.path, entry.title, bold=True), _set(labels), marks(hit.standing))
        if hit.snippet and not f": {entry.title.rstrip('.')}".endswith(f": {hit.snippet.rstrip('.')}"):
            say("   ", plain(hit.snippet))
        place = f"{' + '.join(hit.homes)}: {short_path(entry.path)}" + (f":{hit.line}" if hit.line else "")
        say("   ", styled(f"{facts(entry, hit.standing)} · {place}", dim=True))
        if hit.replaces:
            say("   ", styled(f"replaces {hit.replaces}", dim=True))
    if any(hit.entry.is_untrusted for hit in hits):  # an agent may be reading this in its shell
        say(styled(NOTICE, dim=True))
