"""One row of a memory index: finding the file that it names, and writing a new one in the style of its neighbours."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from mnemo.markdown.lines import read_line

ROW_LIMIT = 200

_LINK = (
    r"\[(?:[^\[\]\\]|\\.|\[[^\[\]]{0,80}\]){0,300}+\]"
    r"\((?:<([^<>#]{1,300}\.md)(?:#[^<>]{0,200})?>|([^()<>#\"]{1,300}\.md)(?:[# ][^()]{0,200})?)\)"
)
_NAME = r"\s*[*_]{0,2}(?:`([^`]{1,300}\.md)`|\[\[([^\[\]|#\\]{1,300})[^\[\]]{0,300}\]\]|([\w./-]{1,300}\.md)(?!\w))"
_PAIR = r"\[[^\[\]\\`<]{0,80}\](?![(\[])"
# Whole code spans, paired brackets that make no link, `<` as a sign or in a type, and a backslash that escapes nothing.
_HARMLESS_OR_MARK = (
    rf"(?P<harmless>(?<!`)`(?:[^`\[\]\\]|\\\w|{_PAIR})++`(?!`)|(?<!\[){_PAIR}"
    r"|<(?=[ \d=])|(?<=\w)<(?=\w+[,<>])|\\(?=\w))"
    r"|[\\\[\]`<]"
)
_NAMING = {"link": "[{title}]({file})", "code": "`{file}`", "wiki": "[[{stem}]]", "bare": "{file}"}
_HOOK_ROOM = 24  # what a long title must leave for the triggers
_SEPARATORS = (" — ", " – ", " - ", " -- ", ": ", " → ")


class RowContent(NamedTuple):
    """What a row says. `date` and `type` are used only by a table that has such columns."""

    file: str
    title: str
    triggers: Sequence[str] = ()
    date: str = ""
    type: str = ""


class Reference(NamedTuple):
    file: str  # relative to the index, with `/`
    form: str  # link, code, wiki or bare
    end: int


def reference(text: str) -> Reference | None:
    """The file that a list item or cell stands for: one whose name opens it, else the first that it links to."""
    link = re.search(_LINK, text, re.IGNORECASE) if "](" in text else None
    name = None if link and link.start() == 0 else re.match(_NAME, text, re.IGNORECASE)
    if name:
        form, file = ("code", name[1]) if name[1] else ("wiki", name[2].strip()) if name[2] else ("bare", name[3])
        return Reference((file if file.lower().endswith(".md") else f"{file}.md").removeprefix("./"), form, name.end())
    if not link or "://" in (file := link[1] or link[2]):
        return None
    if "%" in file:
        from urllib.parse import unquote

        file = unquote(file)
    return Reference(file.strip().removeprefix("./"), "link", link.end())


def cells(line: str) -> list[str]:
    inner = line.strip().removeprefix("|")
    parts = [cell.strip() for cell in re.split(r"(?<!\\)\|", inner)]
    return parts[:-1] if len(parts) > 1 and not parts[-1] else parts


def file_column(header: str) -> int | None:
    """The column that a table's heading gives to files."""
    names = (name.strip("*_ ").lower() for name in cells(header))
    return next((at for at, name in enumerate(names) if name in ("file", "files", "topic file", "файл", "datei")), None)


def list_row(entry: RowContent, like: str | None = None) -> str:
    """A list item like the one given, else in the host's own style."""
    marker, form, separator = "- ", "link", " — "
    if like and (item := read_line(like)).marker and (found := reference(item.content)):
        marker = f"{item.indent[:8]}{item.next_marker} "
        rest = item.content[found.end :].lstrip("*_")
        form, separator = found.form, next((mark for mark in _SEPARATORS if rest.startswith(mark)), separator)
    if form == "link":
        return _filled(f"{marker}[{{title}}]({{file}}){separator}{{hook}}", entry).removesuffix(separator)
    return _filled(f"{marker}{_NAMING[form]}{separator}{{title}}; {{hook}}", entry).removesuffix("; ")


def table_row(entry: RowContent, header: str, like: str | None = None) -> str:
    """A row with the table's own columns."""
    names = [name.lower() for name in cells(header)]
    samples = ((at, reference(cell)) for at, cell in enumerate(cells(like or "")[: len(names)]))
    file_at, form = next(((at, found.form) for at, found in samples if found), (file_column(header) or 0, "link"))
    row = [""] * len(names)

    def free(*words: str) -> list[int]:
        return [at for at, name in enumerate(names) if not row[at] and any(word in name for word in words)]

    row[file_at] = _NAMING[form]
    for field, words in (("date", ("date", "added", "saved")), ("type", ("type", "kind"))):
        for at in free(*words):
            row[at] = f"{{{field}}}"
    hook_at = (free("when", "trigger", "hook", "descr", "summary", "keyword") or free("")[-1:] or [file_at])[0]
    row[hook_at] += "{hook}" if hook_at != file_at else " — {hook}"
    if title_columns := free("title", "topic", "name", "memory", "what", "descr", "summary"):
        # A title that opens with a file's name would pass for the row's file.
        row[title_columns[0]] = "“{title}”" if title_columns[0] < file_at and reference(entry.title) else "{title}"
        row[file_at] = row[file_at].replace("[{title}]", "[{file}]")
    elif form != "link":
        row[hook_at] = row[hook_at].replace("{hook}", "{title}; {hook}")
    return _filled(f"| {' | '.join(row)} |", entry, in_table=True)


def width(text: str) -> int:
    """The length as the host counts it, in UTF-16 units."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


def _filled(template: str, entry: RowContent, *, in_table: bool = False) -> str:
    """The row within its limit. The title gives way to the first triggers, and later triggers are dropped whole."""
    file = entry.file
    if "({file})" in template:
        file = file.replace("%", "%25").replace(" ", "%20").replace("(", "%28").replace(")", "%29")
    fixed = {"file": file, "stem": entry.file.removesuffix(".md"), "date": entry.date, "type": entry.type}
    room = ROW_LIMIT - width(template.format(title="", hook="", **fixed))
    triggers = [_escaped(trigger, in_table) for trigger in entry.triggers]
    title_room = room - min(width(", ".join(triggers)), _HOOK_ROOM, room // 2)
    title, words = _escaped(entry.title, in_table), entry.title[:ROW_LIMIT].strip()
    while width(title) > title_room and words:
        words = words.rpartition(" ")[0] if " " in words[len(words) // 2 :] else words[:-1]
        title = _escaped(words, in_table) + "…"
    hook = ""
    for trigger in triggers:
        longer = f"{hook}, {trigger}" if hook else trigger
        if width(title) + width(longer) <= room:
            hook = longer
    return template.format(title=title, hook=hook, **fixed)


def _escaped(text: str, in_table: bool) -> str:
    """The agent reads a row as it is written, so only what would break the row or its link gets a backslash."""
    text = " ".join("".join(char if char.isprintable() else " " for char in text).split())
    if any(mark in text for mark in "\\[]`<"):
        text = re.sub(_HARMLESS_OR_MARK, lambda found: found["harmless"] or f"\\{found[0]}", text)
    return text.replace("|", "\\|") if in_table else text
