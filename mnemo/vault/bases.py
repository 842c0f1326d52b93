"""A Bases file: live tables of the vault's memories, which Obsidian draws by itself."""

import json
import os
from pathlib import Path
from typing import Any

from mnemo.changes.plan import Plan
from mnemo.config import Config
from mnemo.memory import KINDS
from mnemo.vault.files import is_away, walk
from mnemo.vault.layout import folder_in_use

FILE_NAME = "Memories.base"

# Numbered, since Obsidian sorts groups by their names.
_AGES = (("7 days", "1. This week"), ("1 month", "2. This month"), ("6 months", "3. Last six months"))
_OLDER = "4. Older"


def plan_memories_base(plan: Plan, root: Path, config: Config) -> Path:
    """Create the file, beside the MOCs, unless the vault has it: Obsidian keeps the user's own views in it."""
    import yaml

    existing = (name for name in walk(root, symlinks=[]) if name.rpartition("/")[2] == FILE_NAME)
    path = root / next(existing, Path(folder_in_use(root, config, "moc"), FILE_NAME))
    if not os.path.lexists(path) and not is_away(path):
        plan.write(path, yaml.safe_dump(_base(config), sort_keys=False, allow_unicode=True, width=1000))
    return path


def _base(config: Config) -> dict[str, Any]:
    def value(name: str) -> str:
        """A property in a formula. The brackets let a renamed property have spaces or hyphens."""
        return f"note[{json.dumps(config.property_name(name), ensure_ascii=False)}]"

    def has(name: str) -> str:
        return f"file.hasProperty({json.dumps(config.property_name(name), ensure_ascii=False)})"

    def column(name: str) -> str:
        return f"note.{config.property_name(name)}"

    def table(name: str, group_by: str, *columns: str) -> dict[str, Any]:
        return {
            "type": "table",
            "name": name,
            "groupBy": {"property": group_by, "direction": "ASC"},
            "order": ["file.name", *map(column, columns), "formula.saved"],
            "sort": [{"property": column("date"), "direction": "DESC"}],
        }

    saved = f"date({value('date')}.toString())"  # the vault may give that property the type text or date
    age = f'"{_OLDER}"'
    for span, label in reversed(_AGES):
        age = f'if({saved} > today() - "{span}", "{label}", {age})'
    kinds = [kind for kind in KINDS if kind != "noop"]
    return {
        "filters": {
            "and": [
                'file.ext == "md"',
                f"{json.dumps(kinds)}.contains({value('kind')})",
                has("id"),
                f"!{has('superseded_by')}",
            ]
        },
        "formulas": {"saved": f"{saved}.relative()", "age": age},
        "properties": {
            "file.name": {"displayName": "Memory"},
            "formula.saved": {"displayName": "Saved"},
            "formula.age": {"displayName": "Age"},
        },
        "views": [
            table("By kind", column("kind"), "project", "confidence", "date"),
            table("By age", "formula.age", "kind", "project", "reviewed", "date"),
        ],
    }
