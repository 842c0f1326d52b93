"""Items in instruction files have no ids, so the journal says which one a save added."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mnemo.hosts import instructions
from mnemo.hosts.claude import rules
from mnemo.hosts.codex import agents_section


def saved_item(step: Mapping[str, Any]) -> str | None:
    """The text of the item that a journalled step put into a rule file, CLAUDE.md or AGENTS.md."""
    if "item" in step or "backend" in step or step["event"] != "edit" or step["root"]:
        return step.get("item")
    # An older journal has only the lines. A glob may have been added above the rule, and AGENTS.md may repeat rules.
    path = Path(step["path"])
    is_rule_file = rules.base_of(path) or path.is_relative_to(rules.user_folder())
    if is_rule_file or (path.name.startswith(("CLAUDE", "AGENTS")) and not agents_section.is_in(path)):
        added = [item for hunk in step["hunks"] for item in instructions.items("\n".join(hunk[2]))]
        return added[-1].text if added else None
    return None
