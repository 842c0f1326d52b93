"""What any note says about itself, whoever wrote it."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Any, NamedTuple

from mnemo.config import Config, NoteType
from mnemo.dates import parse_date
from mnemo.markdown import frontmatter
from mnemo.markdown.plugins import COMMENT_CLOSER
from mnemo.markdown.sections import section, without_section
from mnemo.memory import ID_PATTERN, KINDS
from mnemo.textfile import fold
from mnemo.vault import history
from mnemo.vault.links import Link, scan
from mnemo.vault.names import clean_tags, note_name

_UUID = re.compile(ID_PATTERN)
_NAMESAKE_MARK = r"(?: \((?:\d|[0-9a-f]{12})\))?"
_HUB_CHARS = 160
_NOT_PRIVATE = ("false", "no", "off", "0", "", "none", "null")


class Note(NamedTuple):
    title: str  # in a note of mnemo's, the claim as typed; else its name
    name: str  # its file's, without the taxonomy prefix
    type: str | None  # one of the taxonomy's
    role: str  # note, moc or hub
    properties: dict[str, Any]  # under mnemo's own names, in lower case
    curated: bool  # mnemo wrote it or was told to look after it, so its lifecycle keys are mnemo's
    tags: list[str]
    links: list[Link]
    text: str  # the body without its title, links section and history
    amendments: list[str]
    links_block: str | None  # None if it has no links section
    problem: frontmatter.Problem | None
    private: bool
    first_name: str | None  # the one that mnemo gave its file, if a person has since given it another

    def scalar(self, name: str) -> str | None:
        value = self.properties.get(name)
        return str(value) if isinstance(value, str | int) and value != "" else None

    def date(self, *names: str) -> str | None:
        """The first of these properties that holds a date, in ISO form."""
        dates = (parse_date(self.properties[name]) for name in names if name in self.properties)
        return next((date.isoformat() for date in dates if date), None)


def stem(path: str) -> str:
    name = path.rpartition("/")[2]
    return name[:-3] if name[-3:].lower() == ".md" else name


def read_properties(parts: frontmatter.Parts, config: Config) -> dict[str, Any]:
    properties = {key.lower(): value for key, value in parts.properties.items()}
    renamed = {name: properties.get(theirs.lower()) for name, theirs in config.renamed_properties.items()}
    return {key: value for key, value in {**properties, **renamed}.items() if value is not None}


def is_private(parts: frontmatter.Parts, config: Config) -> bool:
    """Whether a text's properties keep it from agents. Any value but a plain no does, and under either name."""
    names = {"private", config.property_name("private").lower()}
    values = [value for key, value in parts.properties.items() if key.lower() in names]
    if parts.problem:  # its writer still meant it
        key = "|".join(map(re.escape, names))
        values += re.findall(rf"(?im)^[ \t]*+[\"']?(?:{key})[\"']?[ \t]*+:([^#\n]*)", parts.raw or parts.body)
    return any(str(value).strip(" \t\"'").lower() not in _NOT_PRIVATE for value in values)


def listed_files(properties: Mapping[str, Any]) -> list[str]:
    """The paths in a note's `files`, from the top of its repository."""
    return [path.replace("\\", "/").removeprefix("./") for path in frontmatter.as_list(properties.get("files"))]


def is_curated(properties: Mapping[str, Any]) -> bool:
    return written_by_mnemo(properties) or "memory_type" in properties


def written_by_mnemo(properties: Mapping[str, Any]) -> bool:
    kind = properties.get("kind")
    return isinstance(kind, str) and kind in KINDS and bool(_UUID.fullmatch(str(properties.get("id"))))


def vault_names(properties: Mapping[str, Any], config: Config) -> dict[str, Any]:
    """mnemo's properties under the names that this vault gives them."""
    return {config.property_name(name): value for name, value in properties.items()}


def own_sections_start(text: str, config: Config) -> int:
    """Where a note's links and history start: at its last links heading, since a saved text may have such headings."""
    return max(text.rfind(f"\n{config.links_section}\n"), 0)


def parse_note(path: str, source: str, config: Config) -> Note:
    parts, found, name = frontmatter.split(source), scan(source), stem(path)
    if "$" in source and "#private" in source.lower():  # that tag must not be lost between two dollar signs
        found = found._replace(tags=scan(source, in_maths_too=True).tags)
    properties = read_properties(parts, config)
    listed = properties.get("tags") or properties.get("tag")
    tags = list(dict.fromkeys([*(clean_tags(frontmatter.as_list(listed)) if listed else ()), *found.tags]))
    note_type = _note_type(path, name, properties, config)
    bare_name = without_prefix(name, note_type) if note_type else name
    curated = is_curated(properties)
    typed = _typed_title(name, note_type, parts.body, properties) if note_type else None

    body, links_block, amendments = _without_title(parts.body, name, curated), None, []
    start = own_sections_start(body, config) if note_type or curated else 0
    said, rest = body[:start], body[start:]
    if note_type or curated:
        links_block = section(rest, config.links_section)
        rest = rest if links_block is None else without_section(rest, config.links_section)
    if not curated:
        said, rest = "", said + rest
    if history.HEADING in rest and (events := history.read_history(rest)):
        amendments = [event.text for event in events if event.what == history.AMENDED]
        rest = without_section(rest, history.HEADING)
    body = said + rest
    role = _role(name, note_type, tags, found.links, body.strip(), config)
    text = body.strip("\n").removesuffix(f"\n{COMMENT_CLOSER}")
    is_renamed = not typed and (written_by_mnemo(properties) or role == "moc")
    first_name = _first_name(name, note_type, parts.body) if note_type and is_renamed else None
    return Note(
        typed or bare_name, bare_name, note_type and note_type.name, role, properties, curated, tags, found.links, text,
        amendments, links_block, parts.problem, is_private(parts, config), first_name,
    )  # fmt: skip


def without_prefix(name: str, note_type: NoteType) -> str:
    if note_type.prefix and fold(name).startswith(fold(note_type.prefix)):
        # macOS may spell an accent as a character of its own, in the name or in the prefix.
        composed, prefix = (unicodedata.normalize("NFC", text) for text in (name, note_type.prefix))
        return composed[len(prefix) :] or name
    return name


def _heading(body: str) -> str:
    return body.lstrip("\n").partition("\n")[0].removeprefix("# ").strip()


def _first_name(name: str, note_type: NoteType, body: str) -> str | None:
    heading = _heading(body)
    return None if heading == name else note_name(without_prefix(heading, note_type), note_type.prefix)


def _typed_title(name: str, note_type: NoteType, body: str, properties: Mapping[str, Any]) -> str | None:
    """The heading or alias that the file's name was made from. None once a person has renamed the file."""
    if not written_by_mnemo(properties):
        return None
    heading = _heading(body)
    aliases = frontmatter.as_list(properties.get("aliases"))
    if heading == name:  # a heading may be escaped like the name, with the title as typed for an alias
        letters = re.sub(r"\W", "", without_prefix(name, note_type))
        return next((alias for alias in aliases if re.sub(r"\W", "", alias) == letters), None)
    for title in (without_prefix(heading, note_type), *aliases):
        spelled = fold(note_name(title, note_type.prefix))
        # Sync tells namesakes apart by a bare number, and adds it to a heading that was the same as the name.
        marks = _NAMESAKE_MARK if spelled == fold(heading) else rf"{_NAMESAKE_MARK}(?: \d+)?"
        if fold(name).startswith(spelled) and re.fullmatch(marks, fold(name)[len(spelled) :]):
            return title
    return None


def _note_type(path: str, name: str, properties: dict[str, Any], config: Config) -> NoteType | None:
    declared = properties.get("type")
    if isinstance(declared, str) and declared.lower() in config.taxonomy:
        return config.taxonomy[declared.lower()]
    folded, by_folder = fold(name), None
    for each in config.taxonomy.values():
        if each.prefix:
            if folded.startswith(fold(each.prefix)):
                return each
        elif each.folder not in ("", None, config.folder) and fold(path).startswith(fold(f"{each.folder}/")):
            by_folder = by_folder or each
    return by_folder


def _without_title(body: str, name: str, curated: bool) -> str:
    first, _, rest = body.lstrip("\n").partition("\n")
    return rest if first.startswith("# ") and (curated or fold(first[2:].strip()) == fold(name)) else body


def _role(name: str, note_type: NoteType | None, tags: list[str], links: list[Link], text: str, config: Config) -> str:
    moc = config.note_type("moc")
    if note_type:
        return "moc" if note_type.name == moc.name else "note"
    if moc.tag.lower() in tags or "MOC" in name.split():
        return "moc"
    points_at_moc = len(links) == 1 and fold(stem(links[0].target)) == fold(moc.prefix + name)
    return "hub" if points_at_moc and len(text) < _HUB_CHARS + len(name) else "note"
