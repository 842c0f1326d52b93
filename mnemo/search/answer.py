"""What a search returns, in full and in brief."""

import re
from typing import Any, NamedTuple

from mnemo.memory import ID_PATTERN
from mnemo.search.documents import INSTRUCTION
from mnemo.search.schema import Entry
from mnemo.search.standing import Standing

_FLAGS = ("weak", "stale", "expired", "draft", "contradicted", "other_project")


class Hit(NamedTuple):
    entry: Entry
    score: float
    standing: Standing
    snippet: str
    homes: tuple[str, ...]  # every place where it lives
    weak: bool = False  # it is near the query, but no nearer than chance could make it
    is_of_another_project: bool = False
    replaces: str | None = None  # the path of the superseded note that matched

    @property
    def line(self) -> int | None:
        """Where a rule or a passage of instructions starts in its file."""
        is_an_item = self.entry.home != "vault" and self.entry.kind in ("rule", INSTRUCTION)
        return self.entry.properties.get("line") if is_an_item else None

    def to_json(self) -> dict[str, Any]:
        entry, standing = self.entry, self.standing
        return {
            **entry.to_json(),
            "score": round(self.score, 3),
            "weak": self.weak,
            "weight": standing.weight,
            "layer": standing.layer,
            "stale": standing.stale,
            "snippet": self.snippet,
            "line": self.line,
            "home": entry.home,
            "homes": list(self.homes),
            "project": entry.project,
            "other_project": self.is_of_another_project,
            "confidence": standing.confidence,
            "draft": standing.draft,
            "expired": standing.expired,
            "contradicted": standing.contradicted,
            "superseded_by": standing.stored.superseded_by,
            "replaces": self.replaces,
        }

    def to_brief(self) -> dict[str, Any]:
        """What an agent needs to use and to cite it. A flag is there only when it is set."""
        entry, full = self.entry, self.to_json()
        has_id = (
            entry.curated and entry.home == "vault" and re.fullmatch(ID_PATTERN, entry.id or "")
        )  # its end is a REF
        rest = self.snippet.removeprefix(entry.title)
        if rest != self.snippet and not rest[:1].isalnum():
            rest = rest.lstrip(".,;: ") and f"…{rest.lstrip('.,;: ')}"
        else:
            rest = self.snippet
        brief = {
            **entry.marking,
            **({"id": full["id"][-8:]} if has_id else {"path": entry.path, "line": self.line}),
            **{name: full[name] for name in ("title", "kind", "date", *_FLAGS)},
            "snippet": rest,
            "project": self.is_of_another_project and entry.project,
            "superseded": bool(full["superseded_by"]),
        }
        return {name: value for name, value in brief.items() if value or name == "title"}


class Answer(NamedTuple):
    mode: str  # keyword or hybrid
    hits: list[Hit]
    warnings: list[str]

    @property
    def is_weak(self) -> bool:
        """Whether there are results, and none really answers."""
        return bool(self.hits) and all(hit.weak for hit in self.hits)

    def to_json(self, *, brief: bool = False) -> dict[str, Any]:
        results = [hit.to_brief() if brief else hit.to_json() for hit in self.hits]
        return {"mode": self.mode, "results": results, "warnings": self.warnings}
