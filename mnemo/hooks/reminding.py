"""Showing notes unasked: a few at a time, each once in a conversation, and within its budget."""

from collections.abc import Callable, Iterable
from contextlib import suppress

from mnemo.backends import registry
from mnemo.errors import UnavailableError
from mnemo.hooks.call import Call
from mnemo.hooks.conversation import Shown, key_of
from mnemo.hooks.quoting import marked_as_notes, memory_line, quoted
from mnemo.memory import PRIVATE_NAME
from mnemo.reminders.messages import without_traces
from mnemo.reminders.pool import Pool, Reminder
from mnemo.search.recall import Searcher
from mnemo.search.snippets import excerpt
from mnemo.search.standing import standing_of
from mnemo.workspace import Workspace

MAX_NOTES = 3
_LINE_CHARS = 600
_LEAST_CHARS = 250  # that a note takes with its marking
_SHOWN_FROM_CHARS = 8000


def remind(call: Call, find: Callable[[Pool], Iterable[Reminder]]) -> str:
    budget, shown = call.config["hooks.budget"], call.conversation.read()
    if budget - shown.characters < _LEAST_CHARS:
        return ""
    workspace = Workspace(call.vault, config=call.config)
    workspace.project = call.project
    lines: dict[str, str] = {}
    with suppress(UnavailableError), call.open_index() as index:
        # The host loads the rule homes by itself, and nobody has approved a draft.
        homes = [name for name in registry.BACKENDS if name not in registry.RULE_HOMES]
        pool = Pool(index, Searcher(index, registry.sources(workspace, homes), for_agent=True), call.project)
        found = _best_unshown(find(pool), shown)
        if found and not index.is_caught_up:  # a note may have been made private this very moment
            index.refresh()
            if len(index.by_rows(each.entry.row for each in found)) < len(found):
                found = _best_unshown(find(pool), shown)
        lines = {_key(each): _line(each, pool) for each in found}
    return _within_budget(call, lines, budget) if lines else ""


def _best_unshown(found: Iterable[Reminder], shown: Shown) -> list[Reminder]:
    best: dict[str, Reminder] = {}
    for each in sorted(
        found, key=lambda each: (each.strength, each.entry.date or "", each.entry.reference), reverse=True
    ):
        best.setdefault(_key(each), each)
    # A file's further notes come when it is next opened. Those of an error or a prompt would be weaker matches.
    is_about_files = any(each.file for each in best.values())
    wanted = list(best)[: None if is_about_files else MAX_NOTES]
    return [best[key] for key in wanted if key not in shown.notes][:MAX_NOTES]


def _key(reminder: Reminder) -> str:
    """A note that has been reworded is news again."""
    return key_of(reminder.entry.digest or reminder.entry.path)


def _line(reminder: Reminder, pool: Pool) -> str:
    entry = reminder.entry
    whole = pool.searcher.shown(pool.index.text(entry)[:_SHOWN_FROM_CHARS])
    text = excerpt(without_traces(whole) if len(whole) > _LINE_CHARS // 2 else whole, reminder.words, _LINE_CHARS)
    entry = entry._replace(title="") if PRIVATE_NAME in whole else entry
    line = memory_line(entry, standing_of(pool.index, entry), text, _LINE_CHARS + 100, pool.project.name)
    if reminder.file:
        from mnemo.curate.drift import changed_files

        if changed := changed_files(pool.project, entry, reminder.file):
            return f"- [code changed since: {quoted(', '.join(changed[:3]), 160)}] {line.removeprefix('- ')}"
    return line


def _within_budget(call: Call, lines: dict[str, str], budget: int) -> str:
    with call.conversation.updating() as shown:
        kept: list[str] = []
        for key, line in lines.items():
            if key not in shown.notes and shown.characters + len(marked_as_notes([*kept, line])) <= budget:
                kept.append(line)
                shown.notes.append(key)
        shown.characters += len(marked_as_notes(kept))
    return marked_as_notes(kept)
