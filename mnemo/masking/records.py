"""Find secrets whose name stands in another field of the same record: name/value pairs and tables."""

import re
from collections.abc import Iterator

from mnemo.masking import values
from mnemo.masking.spans import Span, compiled

_REACH = 300  # How far a value's field may be from its name.
_IS = r"""\\?["']?[ \t]{0,20}+(?:=>|[:=>])\s{0,20}+"""
_NAME_FIELD = rf"(?:name|key){_IS}"
_NAME_LABEL = rf"""(?i){_NAME_FIELD}\\?["']?[\w.:/ -]{{0,80}}\Z"""
_CONTENT = r"(?:<!\[CDATA\[(?P<cdata>[^\n]{1,4096}?)\]\]>|(?P<content>[^<\s]{1,4096}+)\s{0,40}+</)"
_VALUE_FIELD = (
    rf"""(?i:(?<![\w-])(?:parameter|option|default)?_?value)(?:>\s{{0,40}}+{_CONTENT}"""
    r"""|\\?["']?[ \t]{0,20}+(?:=>|[:=])"""
    r"""[ \t]{0,20}+(?:[|>][+-]?\s{1,40}+)?(?:\\"(?P<escaped>(?:[^"\\\n]|\\[^"\n]){1,4096}+)\\"|"""
    r""""(?P<double>(?:[^"\\\n]|\\.){1,4096}+)"|'(?P<single>[^'\n]{1,4096}+)'|(?P<bare>[^\s"']\S{0,4095}+)))"""
)
# <entry key="password">…</entry>, a property list's <key> and <string>, and two cells of an HTML table.
_ELEMENT = rf"""(?:["'][^<>\n]{{0,80}}(?<!/)>|</(?:key|t[dh])>\s{{0,40}}+<(?:string|td)>){_CONTENT}"""
_RECORD_END = r"""[{}]|/>|\n[ \t]*+(?:-|\r?\n)|</(?!(?i:name|key|value|type|description)>)|\s(?=Parameter)"""
_STRING = r"""(?<=[:=] )"[^"\n]*"|(?<=[:=])"[^"\n]*\""""

_RULE = r"[\s|│:+─┼├┤═╪╞╡=-]{3,}"
_CELL = r"(?:\\\||[^|│])+"
# Where cells are padded, a bar that touches a value is part of it.
_PADDED_CELL = r"(?:[^|│]|(?<=\S)\|(?=\S)|(?<=[^\s|])\|(?= \|)|(?<=\| )\|(?=\S))+"
# A type, a version, a ticket or an owner.
_DESCRIPTION = r"(?i)(?:u?int|float|[iuf])\d{1,3}|v?\d+(?:\.\d+)+\+?|#\d+|[\w.-]+@[\w-]+\.[a-z]+"
_USER_HEADINGS = ("user", "username", "login", "account", "email")


def find_in_pair(text: str, name_end: int, name: str, strength: values.Strength) -> Span | None:
    """The value in a record such as `{"name": "DB_PASSWORD", "value": …}`, given where its name ends."""
    name_start = name_end - len(name)
    label = compiled(_NAME_LABEL).search(text, max(0, name_start - 120), name_start)
    is_cell = text.startswith(("</td>", "</th>"), name_end)
    field = compiled(_ELEMENT).match(text, name_end) if label or is_cell else None
    if label and not field:
        field = _value_after(text, name_end) or _value_before(text, label.start())
    if not field or not field.lastgroup:
        return None
    start, value = field.start(field.lastgroup), field[field.lastgroup]
    shares_line = text[max(0, field.start() - 80) : field.start()].rpartition("\n")[2].strip(" \t-")
    if field.lastgroup == "bare" and shares_line:
        value = re.split(r",\w{1,40}=", value)[0].rstrip(",}]")
    if is_cell and value.isalpha() and not values.is_scrambled(value):
        return None  # The next heading, or a remark.
    quoted = field.lastgroup != "bare"
    if values.is_secret(value, name, strength, is_setting=True, is_stated=True, quoted=quoted):
        return values.kind_of(strength), start, start + len(value)
    return None


def _value_after(text: str, name_end: int) -> re.Match[str] | None:
    word = compiled(r"(?i)(?:parameter|option|default)?_?value(?=\\?[\"']?\s{0,20}+[:=>])").search(
        text, name_end, name_end + _REACH
    )
    if not word or _leaves_record(text[name_end : word.start()]):
        return None
    return compiled(_VALUE_FIELD).match(text, word.start())


def _value_before(text: str, label_start: int) -> re.Match[str] | None:
    fields = list(compiled(_VALUE_FIELD).finditer(text, max(0, label_start - _REACH), label_start))
    return fields[-1] if fields and not _leaves_record(text[fields[-1].end() : label_start]) else None


def _leaves_record(gap: str) -> bool:
    gap = compiled(_STRING).sub("", gap)
    return bool(compiled(_RECORD_END).search(gap) or compiled(rf"(?i)(?<![\w/]){_NAME_FIELD}").search(gap))


def find_in_tables(text: str) -> Iterator[Span]:
    """Cells that follow a secret's name in their row, or stand under one."""
    headings: list[str] = []
    previous: list[tuple[int, str]] = []
    start = 0
    for line in text.split("\n"):
        if compiled(_RULE).fullmatch(line):
            headings = headings or [cell for _, cell in previous]
        elif "|" in line or "│" in line:
            previous = _cells(line, start)
            # Without a border or headings, it is more likely a pipeline or a union of types.
            if headings or line.lstrip(" \t>").startswith(("|", "│")) or re.match(r" *[\w.-]+ +\| ", line):
                yield from _in_row(previous, headings)
        else:
            headings, previous = [], []
        start += len(line) + 1


def _cells(line: str, offset: int) -> list[tuple[int, str]]:
    """Where each cell's text starts, and that text without its markup."""
    pattern = _PADDED_CELL if " | " in line else _CELL
    cells = []
    for cell in compiled(pattern).finditer(line.rstrip()):
        if cell.start() == 0 and cell[0].isspace():
            continue
        value = cell[0].strip()
        for mark in ("**", "`", '"'):
            if len(value) > 2 * len(mark) and value.startswith(mark) and value.endswith(mark):
                value = value[len(mark) : -len(mark)]
        cells.append((offset + cell.start() + cell[0].find(value), value))
    return cells


def _in_row(cells: list[tuple[int, str]], headings: list[str]) -> Iterator[Span]:
    lists_users = any(heading.lower() in _USER_HEADINGS for heading in headings[:20])
    label, label_column = "", 0
    for column, (start, value) in enumerate(cells):
        heading = headings[column] if column < len(headings) else ""
        is_value_column = heading.lower() == "value"
        if value and " " not in value:
            kind = _secret_kind(value, heading, is_setting=lists_users)
            if not kind and (column == label_column + 1 or is_value_column or values.is_scrambled(value)):
                kind = _secret_kind(value, label, is_setting=is_value_column)
            if kind:
                yield kind, start, start + len(value)
                continue
        if _strength(value):
            label, label_column = value, column


def _strength(label: str) -> values.Strength | None:
    label = label.rstrip(":")
    if not label or len(label) > 64 or label.count(" ") > 3 or label == "PASS":
        return None
    return values.name_strength(values.trailing_name(label), label)


def _secret_kind(value: str, label: str, *, is_setting: bool) -> str | None:
    """The kind of secret that a cell holds under `label`. Most tables describe settings, and give no values."""
    strength = _strength(label)
    if not strength or values.is_code(value):
        return None
    if re.fullmatch(_DESCRIPTION, value) or (strength != "password" and not is_setting and values.is_name(value)):
        return None
    is_secret = values.is_secret(value, label, strength, is_setting=is_setting, is_stated=True, quoted=False)
    return values.kind_of(strength) if is_secret else None
