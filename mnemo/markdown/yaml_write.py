"""Values as YAML that every parser, of version 1.1 or 1.2, reads back the same.

PyYAML's emitter is not used, since it escapes emoji in quoted text and a link must keep its spelling.
"""

import math
import re
from collections.abc import Mapping
from datetime import date

# Characters with which a plain scalar cannot, or cannot always, begin.
_INDICATORS = "-?:,[]{}#&*!|>'\"%@`"
_RESERVED = frozenset(["~", "null", "true", "false", "yes", "no", "on", "off", "y", "n", "=", "<<"])
_LIKE_NUMBER_OR_DATE = (
    r"(?i)[-+]?(?:[0-9.][0-9_.,:]*(?:e[-+]?[0-9]+)?|_[0-9_.]*|0[xob][0-9a-f_]+|\.inf|\.nan)"
    r"|[0-9]{4}-[0-9][0-9]?-[0-9][0-9]?(?:(?:t| +)[0-9][0-9]?:.*)?"
)
_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\t": "\\t"}


def write_property(written_key: str, value: object) -> str:
    """The line of one property, or the lines of a mapping. The key is already YAML."""
    if isinstance(value, Mapping) and value:
        lines = (f"  {write_value(str(key))}: {write_value(item)}\n" for key, item in value.items())
        return f"{written_key}:\n{''.join(lines)}"
    return f"{written_key}: {write_value(value)}\n"


def write_value(value: object, *, in_flow: bool = False) -> str:
    """A value on one line."""
    if value is None:
        return "null"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int):
        return str(value)
    if isinstance(value, float) and math.isfinite(value):
        # YAML 1.1 takes 1e-05, with no dot, for text.
        return repr(value) if "." in repr(value) else repr(value).replace("e", ".0e")
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, list | tuple):
        return "[" + ", ".join(write_value(item, in_flow=True) for item in value) + "]"
    if isinstance(value, Mapping):
        pairs = (
            f"{write_value(str(key), in_flow=True)}: {write_value(item, in_flow=True)}" for key, item in value.items()
        )
        return "{" + ", ".join(pairs) + "}"
    text = str(value)
    return text if _can_be_plain(text, in_flow) else _quoted(text)


def as_read_back(value: object) -> object:
    """What reading a written value must give."""
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, list | tuple):
        return [as_read_back(item) for item in value]
    if isinstance(value, Mapping):
        return {str(key): as_read_back(item) for key, item in value.items()}
    if value is None or isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    return str(value)


def _can_be_plain(text: str, in_flow: bool) -> bool:
    if not text or text[0] in _INDICATORS or text[0] == " " or text[-1] in " :" or not text.isprintable():
        return False
    if any(mark in text for mark in (": ", " #", "---")) or text.lower() in _RESERVED or text.startswith("..."):
        return False
    if in_flow and any(mark in text for mark in ",[]{}:?"):
        return False
    return text[0] not in "0123456789+._" or not re.fullmatch(_LIKE_NUMBER_OR_DATE, text)


def _quoted(text: str) -> str:
    # Some readers end the frontmatter at the first `---`, wherever it stands.
    return '"' + "".join(map(_escaped, text)).replace("---", "-\\x2d-").replace("---", "-\\x2d-") + '"'


def _escaped(char: str) -> str:
    if char in _ESCAPES:
        return _ESCAPES[char]
    # Joiners and no-break spaces are safe, and a link that holds one must keep its spelling.
    if char.isprintable() or char in "\u200c\u200d\xa0":
        return char
    if "\ud800" <= char <= "\udfff":
        return "\ufffd"
    return f"\\u{ord(char):04x}" if char <= "\uffff" else f"\\U{ord(char):08x}"
