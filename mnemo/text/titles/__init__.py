"""Titles that state a memory's claim, and the short forms made from them."""

import re
import unicodedata

from mnemo.text.words import alnum_runs

_READ_CHARS = 6000  # a traceback's error, and its fix, come last
_SLUG_BYTES = 180
_WINDOWS_DEVICES = frozenset(
    ["con", "prn", "aux", "nul", *(port + digit for port in ("com", "lpt") for digit in "0123456789")]
)
# (a sign that the pattern needs, pattern, word): dropping these signs would make a slug say something else.
_SIGNS_IN_WORDS = (
    ("!=", r"!==?", " not "),
    ("!", r"(?<![\w)!])!(?=\w)", " not "),
    ("❌", r"❌", " not "),
    (">=", r">=", " at least "),
    ("<=", r"<=", " at most "),
    (">", r"(?<!\S)>(?= |\d)", " over "),
    ("<", r"(?<!\S)<(?= |\d)", " under "),
    ("||", r"\|\|", " or "),
    ("&&", r"&&", " and "),
    ("#", r"\b([cf])#(?!\w)", r"\1sharp"),
    ("++", r"\bc\+\+", "cpp"),
    (".", r"(?<=\d)\.(?=\d)", " point "),
    ("/", r"(?<=\d)/(?=\d)", " slash "),
    ("%", r"(?<=\d)%", " percent "),
    ("-", r"(?<![^\s=(])-(?=\d)", " minus "),
)


def make_title(text: str) -> str:
    """The claim of `text` in a few of its own words and signs. `vault.names.note_name` makes a file name of it."""
    # Hooks and recall need only the short forms below, and should not wait for these patterns to compile.
    from mnemo.text.titles.choosing import choose_title

    return choose_title(text[:_READ_CHARS]) or "Untitled"


def slugify(title: str, limit: int = 60) -> str:
    """A kebab-case file stem of at most `limit` characters, in the title's own script."""
    plain = unicodedata.normalize("NFKC", title).lower().replace("'", "").replace("’", "")
    for sign, pattern, word in _SIGNS_IN_WORDS:
        if sign in plain:
            plain = re.sub(pattern, word, plain)
    words = "".join(char if unicodedata.category(char)[0] in "LNM" else " " for char in plain).split()
    whole = "-".join(words)
    slug = whole[:limit].encode()[:_SLUG_BYTES].decode(errors="ignore")
    if slug != whole and whole[len(slug)] != "-" and slug.rfind("-") >= len(slug) // 2:
        slug = slug[: slug.rfind("-")]
    if slug != whole and (number := re.search(r"(?:-(?:\d+|point|slash))+$", slug)):
        goes_on = whole[len(slug) :].startswith(("-point-", "-slash-")) or not slug[-1].isdigit()
        slug = slug[: number.start()] if goes_on else slug  # half a number is another number
    slug = slug.strip("-") or "note"
    return f"{slug}-note" if slug in _WINDOWS_DEVICES else slug


def one_line(text: str, limit: int) -> str:
    """`text` on one line of at most `limit` characters, with an ellipsis where it was cut."""
    line = " ".join(text.split())
    if len(line) <= limit:
        return line
    if limit < 1:
        return ""
    space = line.rfind(" ", 0, limit)
    return line[: space if space >= limit // 2 else limit - 1].rstrip(" ,;:.!?—–-，；：。！？、") + "…"


def with_title(title: str, text: str, limit: int) -> str:
    """`text`, after its title unless its first `limit` characters already have the title's words in order."""
    if not text:
        return title
    words = alnum_runs(title.casefold())
    opening = iter(alnum_runs(one_line(text[: 4 * limit], limit).casefold()))
    return text if all(word in opening for word in words[: -1 if title.endswith("…") else None]) else f"{title}: {text}"
