"""Items in instruction files have no ids, so the journal says which one a save added."""

import re
from collections.abc import Collection, Iterable, Mapping
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from mnemo.changes import journal
from mnemo.hosts import instructions, rules_section
from mnemo.hosts.claude import rules
from mnemo.hosts.instructions import Item, item_key

_LEAST_KEPT = 0.6  # of its words, for an item to be an edit of a saved one


def saved_item(step: Mapping[str, Any]) -> str | None:
    """The text of the item that a journalled step put into a rule file, CLAUDE.md or AGENTS.md."""
    if "item" in step or "backend" in step or step["event"] != "edit" or step["root"]:
        return step.get("item")
    # An older journal has only the lines. A glob may have been added above the rule, and AGENTS.md may repeat rules.
    path = Path(step["path"])
    is_rule_file = rules.base_of(path) or path.is_relative_to(rules.user_folder())
    if is_rule_file or (path.name.startswith(("CLAUDE", "AGENTS")) and not rules_section.is_in(path)):
        added = [item for hunk in step["hunks"] for item in instructions.items("\n".join(hunk[2]))]
        return added[-1].text if added else None
    return None


def edited_items(items: Iterable[Item], saved: Collection[str]) -> list[Item]:
    """The items that seem to be one of these saved texts after an edit by hand. It is a guess, so only report them."""
    alike = [item for item in items if any(_share_kept(text, item.text) >= _LEAST_KEPT for text in saved)]
    steps = (step for change in (journal.entries() if alike else ()) for step in change.steps)
    unedited = {item_key(text) for text in (*saved, *filter(None, map(saved_item, steps)))}
    return [item for item in alike if item_key(item.text) not in unedited]


def _share_kept(saved: str, now: str) -> float:
    before, after = (re.findall(r"\w+", text.casefold())[:300] for text in (saved, now))
    return sum(run.size for run in SequenceMatcher(None, before, after).get_matching_blocks()) / max(len(before), 1)
