"""Find credentials in text and mask them.

Every search starts from a literal found by `find`. A pattern is compiled, and a module imported, only once its literal
has turned up. Ordinary text therefore costs a few scans at C speed.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate
from typing import Any, NamedTuple

from mnemo.masking import values
from mnemo.masking.spans import Span, compiled, matches

REDACTED = "[REDACTED]"

_MAX_ROUNDS = 4
_SHORTEST_TOKEN = b"x" * 16
_TOKEN_BYTES = bytes(ord("x" if chr(byte).isalnum() or chr(byte) in "_-./:+~%" else " ") for byte in range(256))
_SLUG_BYTES = b"abcdefghijklmnopqrstuvwxyz_-./:"

_NAME_WORDS = ("pass", "pw", "secret", "token", "key", "auth", "credential", "sig", "kennwort", "contrase", "clave")
_OTHER_SCRIPT_WORDS = ("ароль", "АРОЛЬ", "окен", "люч", "密码", "密钥", "口令", "令牌")
# The rest of a name. It turns down most prose at once: a longer word (`keyboard`), or a sentence that goes on or ends.
_NAME_END = (
    r"(?:word|w?d|phrase|code|wort|(?<=l)s|orization|ature|ña)?+(?![a-z])[A-Za-z0-9_-]{0,40}+"
    r"(?!\.|,? (?!(?:is|was|set|changed|reset|for|of|on|to|ist|lautet|es|del?|para) )"
    r"[a-z]{1,15}+[.,;]?(?: [^-]|(?<=\.)$))"
)
# As a terminal gets it, as a log or JSON spells it, or with the escape character lost in pasting.
_COLOUR_CODE = r"(?:\x1b|\\(?:x1[bB]|u001[bB]|0?33|e)|\^\[|␛)\[[\d;:]{0,40}+[mK]|\[\d{1,2}(?:;\d{1,3}){0,9}+m(?!\])"
# A literal, and the pattern that starts there. Its group is the secret.
_IN_CONTEXT = (
    (
        "auth-header",
        "authorization",
        r"""authorization["'\]]{0,2} ?[:=,] ?["']?[a-z-]{3,10} ([\w+/=.~:-]{6,}+)(?!\()""",
    ),
    ("auth-header", "bearer ", r"bearer ([\w+/=.~-]{12,})"),
    ("cookie", "cookie:", r"""cookie: ?(?:[\w.-]{1,40}=[^\s;]{0,15}; ){0,9}[\w.-]{1,40}=([^\s;"'`]{16,})"""),
    ("signed-url", "signature=", r"(?<=[?&-])signature=([\w%+/=-]{20,})"),
    ("password", "identified ", r"identified (?:with \w{1,40} )?by '([^'\n]{1,200})'"),
)
_ADDRESSES = (
    ("://", r"://[^\s:/@\[]{0,128}+:(?!\d{1,5}[/?#])([^\s/\"`]{1,256}|[^\s@\"`]{1,256}+)@[\w\[$<{]"),
    ("://", r"://([A-Za-z0-9]{32,128}+)@\w"),
    ("jdbc:oracle:", r"jdbc:oracle:\w{1,8}:\w{1,64}/([^\s@]{1,256}+)@"),
)
# Go's MySQL driver takes `user:password@tcp(host)/db` with no scheme, and with nothing in the password escaped.
_DSN_HOST = r"@(?:(?:tcp[46]?|unix|cloudsql[\w-]{0,20})\(|\([\w.-]{1,80}:\d|(?:tcp)?/\w)"
_DSN_USER = r"(?<![\w%])(?:[\w.-]{1,64}+|\$\{\w{1,64}\}):(?!//)"


class Secret(NamedTuple):
    kind: str
    start: int
    end: int


def mask(text: str) -> tuple[str, int]:
    """`text` with each secret replaced by [REDACTED], and how many there were."""
    count = 0
    for _ in range(_MAX_ROUNDS):  # Masking one secret can lay bare another that was glued to it.
        found = find_secrets(text)
        if not found:
            break
        count += len(found)
        starts = [0, *(secret.end for secret in found)]
        ends = [*(secret.start for secret in found), len(text)]
        text = REDACTED.join(text[start:end] for start, end in zip(starts, ends, strict=True))
    return text, count


def masked(value: Any) -> tuple[Any, int]:
    """Mask the strings in nested lists and mappings, and count the secrets."""
    if isinstance(value, str):
        return mask(value)
    if isinstance(value, list | tuple):
        items = [masked(item) for item in value]
        return [item for item, _ in items], sum(count for _, count in items)
    if isinstance(value, Mapping):
        pairs, count = masked(list(value.items()))
        result = dict(pairs)
        for name, item in result.items():
            if isinstance(item, str):  # some secrets are known only by their name
                line, more = mask(f"{name}: {item}")
                if more:
                    result[name], count = line.removeprefix(f"{name}: "), count + more
        return result, count + _mask_pair(result)
    return value, 0


def _mask_pair(record: dict[Any, Any]) -> int:
    """Mask the value of a record such as `{"name": "DB_PASSWORD", "value": …}` in place, and count it."""
    fields = {str(field).lower(): field for field, item in record.items() if isinstance(item, str)}
    name = fields.get("name") or fields.get("key")
    if not name or "value" not in fields:
        return 0
    label = f"{record[name]}: "
    line, count = mask(label + record[fields["value"]])
    record[fields["value"]] = line.removeprefix(label)
    return count


def find_secrets(text: str) -> list[Secret]:
    """The secrets in `text`, in order and without overlaps."""
    is_coloured = "\x1b" in text or ("[" in text and ("[0m" in text or "[m" in text or "[3" in text or "[1;" in text))
    merged: list[Secret] = []
    for kind, start, end in sorted(_scan_coloured(text) if is_coloured else _scan(text), key=lambda span: span[1]):
        if merged and start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(merged[-1].end, end))
        else:
            merged.append(Secret(kind, start, end))
    return merged


def _scan(text: str) -> list[Span]:
    ascii_text = text.encode("ascii", "replace")  # One byte to a character, so offsets carry over.
    lower = ascii_text.lower().decode()
    found = [*_tokens(text, ascii_text), *_in_context(text, lower)]
    if "P" in text and ("PRIVATE KEY" in text or "Private-Lines: " in text):
        found += _private_keys(text)
    if "@" in text:
        found += _in_addresses(text)
    if name_ends := _name_ends(text, lower):
        from mnemo.masking.names import find_named

        found += find_named(text, name_ends)
    if _may_hold_command(text):
        from mnemo.masking.commands import find_in_commands

        found += find_in_commands(text, lower)
    return found


def _name_ends(text: str, lower: str) -> list[int]:
    searches = [(lower, word) for word in _NAME_WORDS if word in lower]
    if not text.isascii():
        searches += [(text, word) for word in _OTHER_SCRIPT_WORDS if word[-1] in text and word in text]
    if not searches:
        return []
    return sorted(
        {match.end() for where, word in searches for match in matches(text, where, word, _NAME_END, len(word))}
    )


def _may_hold_command(text: str) -> bool:
    """Whether `text` has a flag, a pipe or one of the few programs that take a password by position."""
    # One character is found many times faster than a word, so it is asked for first.
    return (
        ("-" in text and ("-cli " in text or (" -" in text and text.count(" -") > text.count(" - "))))
        or ("|" in text and ("echo " in text or "printf " in text))
        or ("<" in text and "<<<" in text)
        or ("q" in text and ("sqlplus " in text or "rabbitmqctl " in text or "mysqladmin " in text))
        or "vault login " in text
        or "mc alias set " in text
    )


def _scan_coloured(text: str) -> Iterator[Span]:
    """Scan the text as a terminal shows it, and give the places in the text as it is."""
    codes = compiled(_COLOUR_CODE)
    pieces = codes.split(text)
    piece_ends = list(accumulate(map(len, pieces)))
    shifts = [0, *accumulate(map(len, codes.findall(text)))]
    for kind, start, end in _scan("".join(pieces)):
        yield kind, start + shifts[bisect_right(piece_ends, start)], end + shifts[bisect_right(piece_ends, end - 1)]
    # A code may be all that parts a token from the word before it.
    spaced = codes.sub(lambda code: " " * len(code[0]), text)
    yield from _tokens(spaced, spaced.encode("ascii", "replace"))


def _private_keys(text: str) -> Iterator[Span]:
    # Without its END line, a key is the headers and base64 lines that follow BEGIN.
    gap = r"(?:[\s>]|\\[nr])"
    pem = (
        r"-----? ?BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
        rf"(?P<body>(?:{gap}*+(?:(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]*+|[A-Za-z0-9+/=]{{16,}}+))*+"
        r"(?:(?:\r?\n|\\n)[A-Za-z0-9+/=]++(?=[\r\n\\]|\Z))?)"
        r"(?P<end>(?:[^-]|-(?!---)){0,8000}+-----? ?END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5})?"
    )
    if "PRIVATE KEY" in text:
        for match in compiled(pem).finditer(text):
            if match["body"] or "\n" in (match["end"] or ""):
                yield "private-key", *match.span()
    putty = r"Private-Lines: \d{1,3}\s{1,9}([A-Za-z0-9+/=]{16,}(?:\r?\n[A-Za-z0-9+/=]++(?![^\r\n]))*)"
    for match in matches(text, text, "Private-Lines: ", putty):
        yield "private-key", *match.span(1)


def _tokens(text: str, ascii_text: bytes) -> Iterable[Span]:
    if not (long_words := _long_words(text, ascii_text)):
        return ()
    from mnemo.masking.token_formats import find_tokens

    return find_tokens(text, long_words)


def _long_words(text: str, ascii_text: bytes) -> str:
    """The runs that could be a token, being long and having digits or capitals: a small part of most texts."""
    shape, words = ascii_text.translate(_TOKEN_BYTES) + b" ", []
    start = shape.find(_SHORTEST_TOKEN)
    while start >= 0:
        end = shape.find(b" ", start)
        if len(ascii_text[start:end].translate(None, _SLUG_BYTES)) > 2:
            words.append(text[start:end])
        start = shape.find(_SHORTEST_TOKEN, end)
    return " ".join(dict.fromkeys(words))


def _in_context(text: str, lower: str) -> Iterator[Span]:
    for kind, literal, pattern in _IN_CONTEXT:
        if literal not in lower:
            continue
        for match in matches(text, lower, literal, f"(?i){pattern}"):
            value = match[1].rstrip(".") if kind == "auth-header" else match[1]
            may_be_prose = kind in ("auth-header", "cookie")
            if value and not values.is_placeholder(value) and (not may_be_prose or values.is_opaque(value)):
                yield kind, match.start(1), match.start(1) + len(value)


def _in_addresses(text: str) -> Iterator[Span]:
    for literal, pattern in _ADDRESSES:
        if literal in text:
            for match in compiled(pattern).finditer(text):
                if not values.is_placeholder(match[1]):
                    yield "url-password", *match.span(1)
    if any(hint in text for hint in ("@tcp", "@unix(", "@cloudsql", "@(", "@/")):
        for host in compiled(_DSN_HOST).finditer(text):
            word = text[max(0, host.start() - 320) : host.start() + 1].rsplit(None, 1)[-1][:-1]
            user = compiled(_DSN_USER).search(word)
            password = word[user.end() :] if user else ""
            is_import_alias = host[0][1] == "/" and password.endswith(("'", '"'))  # {path:"@/pages"}
            if password and not is_import_alias and not values.is_placeholder(password):
                yield "url-password", host.start() - len(password), host.start()
