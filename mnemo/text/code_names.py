"""Names in code: those that a note mentions, and those that a source file defines. Every save imports this."""

import re
from collections.abc import Iterator

from mnemo.text.words import alnum_runs, has_humps, split_humps

_READ_CHARS = 20_000
_MAX_NAMES = 200

_CODE_WORD = r"(?a)(?:\w++(?:::\w++)++|[\w./\\@+-]++)(\()?"
_DECLARING = (
    "class|struct|enum|trait|interface|type|def|defp|fn|func|function|fun|module|record|object|protocol|message|"
    "const|let|var|val|static|macro_rules!|#define|(?i:table|view|function)"
)
_MODIFYING = (
    r"export|default|declare|abstract|async|pub(?:\(\w+\))?|public|private|protected|internal|static|final|sealed|"
    r"open|data|override|unsafe|readonly|const|(?i:create|or replace)"
)
_DEFINITION = rf"""(?mx)^(?P<indent>[ \t]{{0,8}}+)(?:
    (?:(?:{_MODIFYING.replace(" ", "[ ]")})[ ])*(?P<keyword>{_DECLARING.replace("#", "[#]")})\*?[ ]
        (?P<receiver>\([^()\n]*\)[ ]|self\.)?(?i:if[ ]not[ ]exists[ ])?(?P<declared>\w++)
    | (?P<assigned>\w++)[ ]*+(?::[^=\n]{{1,80}}+)?=(?![=>])
    | (?P<field>\w++)(?:\??:[ ]|[ ]++[\[*\w][\w.*\[\]]*+(?:[ ]++`.*)?$)
    | (?!return|else|await|new|throw|defer|go[ ])(?:[\w<>\[\],.?*&:]++[ ]){{0,5}}\*?(?P<method>\w++)
        (?:<[^()\n]*>)?\((?:[^()\n]*+\)[^(){{=\n]*+\{{)$
)"""


def mentioned_names(text: str, *, only_marked: bool = False) -> set[str]:
    """The identifiers and file names in a note, and the parts of dotted ones. Paths give their last part."""
    text = text[:_READ_CHARS]
    names: dict[str, None] = {}
    for word, is_marked in code_words(text, only_marked=only_marked) if "`" in text or not only_marked else ():
        last = word.rpartition("/")[2]
        parts = re.findall(r"\w{2,}", last)
        if is_marked or last != word or parts[1:] or is_compound(last) or last[:1] == "." or last.istitle():
            names |= dict.fromkeys([last, *parts])
    return set(list(names)[:_MAX_NAMES])


def code_words(text: str, *, only_marked: bool = False) -> Iterator[tuple[str, bool]]:
    """Each word, path or dotted name, and whether backticks or `()` mark it as code. `a::b` is `a.b`."""
    for piece in re.finditer(r"`([^`\n]++)`" if only_marked else r"`([^`\n]++)`|[^`\s]++", text):
        if not piece[1] and piece[0].isalpha() and piece[0].islower():
            continue
        for word in re.finditer(_CODE_WORD, piece[1] or piece[0]) if "://" not in piece[0] else ():
            is_alone = bool(piece[1]) and " " not in piece[1]
            if name := word[0].rstrip("(.-").replace("\\", "/").removeprefix("crate::").replace("::", "."):
                yield name, is_alone or bool(word[1])


def is_compound(name: str) -> bool:
    """Whether its form shows an identifier: `sign_payload`, `_retry`, `signPayload`."""
    return "_" in name.rstrip("_") or has_humps(name)


def count_parts(name: str) -> int:
    return len(alnum_runs(split_humps(name)))


def defined_names(source: str) -> dict[str, bool]:
    """What a file seems to define, in any usual language, each with whether it does so at the top level."""
    found: dict[str, bool] = {}
    for match in re.finditer(_DEFINITION, source):
        name = match["declared"] or match["assigned"] or match["field"] or match["method"]
        is_top = not (match["indent"] or match["receiver"])
        is_variable = match["assigned"] or match["keyword"] in ("const", "let", "var", "val")
        # Below the top, a variable is a function's own, unless it is a constant or in one of Go's blocks.
        if is_top or not is_variable or name.lstrip("_")[:1].isupper() or match["indent"] == "\t":
            is_type = match["keyword"] in ("class", "struct", "enum", "interface") and len(match["indent"]) <= 4
            is_constant = is_variable and (name.isupper() or (match["indent"] == "\t" and name[0].isupper()))
            found[name] = found.get(name, False) or is_top or is_type or bool(is_constant)
    return found
