"""A note's prose in pieces that a sentence model can take in whole."""

import re
import zlib

_MAX_CHARS = 700
_MIN_CHARS = 250
_MAX_CHUNKS = 200


def prose(text: str) -> str:
    """The text without comments, addresses and link marks, which carry no meaning."""
    text = without_comments(text)
    text = re.sub(r"!\[[^\[\]\n]*+\](?=\()", "]", text)  # a picture's label
    text = re.sub(r"\]\([^()\s]*+\)|https?://\S+|</?[a-z][^<>\n]{0,200}+>", " ", text)
    return re.sub(r"!?\[\[(?:[^\[\]|\n]*+\|)?|\]\]|^#+ |[\[\]*]", "", text, flags=re.MULTILINE)


def without_comments(text: str) -> str:
    return _without_spans(_without_spans(text, "%%", "%%"), "<!--", "-->")


def chunks(title: str, text: str) -> list[str]:
    """Split a note into chunks, each led by its title. Their ends depend on nearby text, so an edit changes few."""
    import textwrap  # a search by word does without

    lines = (" ".join(line.split()) for line in prose(text[: _MAX_CHARS * _MAX_CHUNKS]).split("\n"))
    pieces = [
        piece for line in lines for piece in (textwrap.wrap(line, _MAX_CHARS) if len(line) > _MAX_CHARS else [line])
    ]
    found: list[str] = []
    current = ""
    for piece in filter(None, pieces):
        if current and len(current) + len(piece) > _MAX_CHARS:
            found.append(current)
            current = ""
        current = f"{current} {piece}".strip()
        if len(current) >= _MIN_CHARS and zlib.crc32(piece.encode()) % 3 == 0:
            found.append(current)
            current = ""
    found += [current] if current else []
    return [f"{title}. {chunk}" if title else chunk for chunk in found[:_MAX_CHUNKS]] or [title]


def _without_spans(text: str, opener: str, closer: str) -> str:
    kept, position = [], 0
    while (start := text.find(opener, position)) >= 0 and (end := text.find(closer, start + len(opener))) >= 0:
        kept.append(text[position:start])
        position = end + len(closer)
    return "".join(kept) + text[position:]
