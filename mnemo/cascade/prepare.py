"""From a text and its options to a Memory: masked, titled and tagged. Nothing is written here."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from mnemo.backends.registry import SHARED
from mnemo.cascade.options import GUARD_OPTIONS, SaveOptions, check_options, check_text
from mnemo.cascade.routing import Routing
from mnemo.cascade.session import session_focus, session_text
from mnemo.errors import MnemoError
from mnemo.markdown.frontmatter import Parts, as_list, split, take_properties
from mnemo.masking.secrets import masked
from mnemo.memory import KINDS, Memory, new_id, today
from mnemo.scope.named import named_files
from mnemo.search.index import Index
from mnemo.search.tagging import suggest_tags
from mnemo.text.titles import make_title, one_line
from mnemo.vault.names import clean_tags
from mnemo.vault.note import is_private
from mnemo.workspace import Workspace

# Properties that open a text and stand for options.
_AS_OPTIONS = ("title", "source", "date", "ttl", "cites", "project")
# And those that only mnemo sets, or sets in another way.
_NOT_FROM_TEXT = ("tags", "supersedes", "superseded_by", "parents", "conflicts_with")


class Request(NamedTuple):
    """A checked text and its options, with no secret left in them."""

    text: str
    options: SaveOptions
    properties: dict[str, Any]
    masked: int
    group: str = ""  # shared by the items of a list that was split
    header: Parts | None = None  # the text with its properties as they were written, which may not parse


def read_request(text: object, given: Mapping[str, Any]) -> Request:
    asked = check_options(given)
    if asked.get("kind") == "session":
        text = session_text(text if isinstance(text, str) else "", asked.get("details", {}))
    (checked, explicit), count = masked((check_text(text), asked))
    if any(explicit.get(name) != asked.get(name) for name in GUARD_OPTIONS):
        raise MnemoError("a guard holds what looks like a secret, which its rule file would share; put * in its place")
    properties, body = take_properties(checked)
    if not body.strip():
        properties, body = {}, checked
    # YAML's escapes and folding can hide a secret from the first pass.
    properties, hidden = masked(properties)
    named = {key.lower(): value for key, value in properties.items()}
    implied = {name: named[name] for name in _AS_OPTIONS if name in named}
    if str(named.get("kind")).lower() in KINDS:
        implied["kind"] = named["kind"]
    options: SaveOptions = {**check_options(implied), **explicit}
    options["tags"] = clean_tags([*options.get("tags", ()), *as_list(named.get("tags"))])
    if "rule_file" in options:
        from mnemo.hosts.claude.rules import rule_file_name

        rule_file_name(options["rule_file"])
    rest = {key: _flat(value) for key, value in properties.items() if key.lower() not in (*implied, *_NOT_FROM_TEXT)}
    rest = {key.lower() if key.lower() == "aliases" else key: value for key, value in rest.items()}
    return Request(body.strip("\n"), options, rest, count + hidden, header=split(checked.lstrip("\n")))


def build_memory(request: Request, routing: Routing, workspace: Workspace, index: Index | None) -> Memory:
    text, options = request.text, request.options
    project = workspace.project_for(options.get("project"))
    place = f", {project.name}@{project.commit[:7]}" if project.commit else ""
    date, details = str(options.get("date") or today()), options.get("details", {})
    title, properties = one_line(options.get("title", ""), 200), dict(request.properties)
    if request.header:
        names = ("private", workspace.config.property_name("private").lower())
        properties = {key: value for key, value in properties.items() if key.lower() not in names}
        properties |= {"private": True} if is_private(request.header, workspace.config) else {}
    if routing.kind == "session":
        properties.update(branch=project.branch, focus=session_focus(text, details))
        title = title or f"{date} {make_title(properties['focus'])}"
    elif routing.kind == "correction":
        properties["origin"] = "correction"  # until it finds what it corrects
    return Memory(
        id=new_id(),
        text=text,
        title=title or make_title(text),
        kind=routing.kind,
        date=date,
        source=options.get("source") or workspace.origin + place,
        project=project,
        vault=workspace.vault,
        unsure=routing.unsure,
        tags=tuple(options["tags"] or suggest_tags(text, index, project.name)),
        moc=options.get("moc"),
        links=tuple(options.get("links", ())),
        cites=tuple(options.get("cites", ())),
        links_block=options.get("links_block"),
        ttl=options.get("ttl"),
        files=tuple(named_files(text, project)),
        paths=tuple(options.get("paths", ())),
        inferred_paths=routing.scope,
        user_level=options.get("global_", False),
        rule_file=options.get("rule_file"),
        forbid=tuple(options.get("forbid", ())),
        forbid_command=tuple(options.get("forbid_command", ())),
        runtime=options.get("runtime", "claude"),
        confidence=options.get("confidence"),
        memory_type=options.get("memory_type"),
        consent=options.get("consent", False),
        retention=options.get("retention"),
        also=(*options.get("also", ()), *filter(options.get, SHARED)),
        properties=properties,
        details=details,
        group=request.group,
        run=workspace.run,
    )


def _flat(value: Any) -> Any:
    """Obsidian's editor cannot show nested values, so they are kept as JSON text."""
    nested = isinstance(value, dict) or (isinstance(value, list) and any(isinstance(v, dict | list) for v in value))
    return json.dumps(value, ensure_ascii=False) if nested else value
