"""Replacing a memory that is wrong with one that is right."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from mnemo import aging
from mnemo.backends.registry import BACKENDS, RULE_HOMES, VAULT
from mnemo.cascade.prepare import Request, read_request
from mnemo.cascade.relating import project_of, superseding
from mnemo.cascade.save import Saver
from mnemo.errors import MnemoError
from mnemo.memory import Receipt, fingerprint
from mnemo.relations.relation import judge
from mnemo.search.index import Entry
from mnemo.search.queries import has_own_file
from mnemo.search.recall import Searcher
from mnemo.search.refs import find_note, refuse_passage
from mnemo.search.saved_rules import note_and_rule
from mnemo.search.standing import latest_version, standing_of
from mnemo.workspace import Workspace

_RULE_LEAD = 0.1


def contradict(
    workspace: Workspace, ref: str, text: object, options: Mapping[str, Any], *, for_agent: bool = False
) -> Receipt:
    """Replace the memory that `ref` names, or its latest successor, with `text`. `options` are those of a save."""
    searcher, saver = workspace.searcher(for_agent=for_agent), Saver(workspace, for_agent=for_agent)
    index, old = searcher.index, find_note(searcher, ref)
    refuse_passage(old)
    if old.kind == "rule":
        request = read_request(text, {**options, "kind": "rule"})
        if old.home == "vault":
            searcher = workspace.at(project_of(old, workspace.project)).searcher(for_agent=for_agent)
        note, rule = note_and_rule(searcher, _meant_rule(searcher, old, ref, request.text))
        if rule and rule.home == "rule":
            return _correct_rule(saver, searcher, request, rule, note)
    if not (old.home == "vault" or has_own_file(index, old)) or old.role != "note":
        raise MnemoError(f"{old.path} is not a memory that can be corrected; give a note, a topic file or a rule")
    old = searcher.as_corrected(latest_version(index, searcher.main_home(old) if old.is_untrusted else old))
    if for_agent and old.private:
        raise MnemoError("that memory has been superseded by a private one; correct it at a terminal")
    memory_type = standing_of(index, old).memory_type
    # A tag that only the old note has was taken from its words, which are now wrong.
    tags = [tag for tag, uses in index.tag_counts(index.tags_of(old)).items() if uses > 1]
    inherited = {"tags": tags, "memory_type": None if memory_type == aging.type_of_kind("correction") else memory_type}
    given = {name: value for name, value in options.items() if value not in (None, "", [], ())}
    request = read_request(text, {"kind": "correction", **inherited, **given})
    if fingerprint(request.text) == old.digest:
        raise MnemoError("that is what the memory already says; to confirm it, use `mnemo validate`")
    return saver.save_request(request, partial(superseding, index, old))


def _correct_rule(saver: Saver, searcher: Searcher, request: Request, rule: Entry, note: Entry | None) -> Receipt:
    """The note that a rule has kept is superseded with it, unless it is private, which the new rule cannot be."""
    index, old = searcher.index, (rule.path, searcher.index.text(rule))
    if not note or note.private or note.kind != "rule":
        return saver.save_request(request, lambda memory: replace(memory, replaces_rule=old))
    request = request._replace(
        options={**request.options, "skip": [each for each in BACKENDS if each not in RULE_HOMES]}
    )
    return saver.save_request(
        request, lambda new: replace(superseding(index, note, new), replaces_rule=old, also=(VAULT,))
    )


def _meant_rule(searcher: Searcher, found: Entry, ref: str, text: str) -> Entry:
    """Pick the rule to correct. If `ref` is a whole file's path, that is the rule most like the new text."""
    rules = searcher.in_file(found.path)
    if not ref.lower().endswith(".md") or len(rules) == 1:
        return found
    scored = sorted(((judge(searcher.index.text(rule), text)[1], rule.row, rule) for rule in rules), reverse=True)
    if scored[0][0] - scored[1][0] < _RULE_LEAD:
        raise MnemoError(f"{found.path} has {len(rules)} rules; give the wrong one's text as `mnemo recall` shows it")
    return scored[0][2]
