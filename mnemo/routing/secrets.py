"""Find credentials in text and mask them.

Every search starts from a literal found by `find`, and a pattern is compiled only once its literal has turned up.
Ordinary text therefore costs a few scans at C speed.
"""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

from mnemo.routing import secret_values as values
from mnemo.routing.token_formats import FORMATS, INFIX_FORMATS

REDACTED = "[REDACTED]"

_MAX_ROUNDS = 4
_SHORTEST_TOKEN = b"x" * 16
_TOKEN_BYTES = bytes(ord("x" if chr(byte).isalnum() or chr(byte) in "_-./:+~%" else " ") for byte in range(256))
_SLUG_BYTES = b"abcdefghijklmnopqrstuvwxyz_-./:"
_PREFIXES = tuple((prefix, form) for form in FORMATS for prefix in form.prefixes)
# Over half of them have an underscore, and most texts' long words have none.
_PLAIN_PREFIXES = tuple(pair for pair in _PREFIXES if "_" not in pair[0])

_NAME_WORDS = ("pass", "pw", "secret", "token", "key", "auth", "credential", "sig", "kennwort", "contrase", "clave")
_OTHER_SCRIPT_WORDS = ("ароль", "АРОЛЬ", "окен", "люч", "密码", "密钥", "口令", "令牌")
_QUOTED = r"""\\?"(?P<double>(?:[^"\\\n]|\\[^"\n]|\\"(?![\s,}\]])){1,4096}+)\\?"|'(?P<single>[^'\n]{1,4096}+)'"""
_BARE = r"""[^\s"'`”»，。；、]"""
_JUDGED_CHARS = 200  # Of an unquoted value; reading all of each rejected one would take quadratic time.
_VALUE = rf"""(?:{_QUOTED}|`(?P<code>[^`\n]{{1,4096}}+)`|["'“«]?(?P<bare>{_BARE}{{1,{_JUDGED_CHARS}}}))"""
_SEPARATOR = (
    r"""(?a:[\w-]{0,40}+)(?:ña)?(?P<name_end>)(?:\\?["'`\]*]){0,3}+"""
    r"(?:(?P<sign>[ \t]{0,20}+(?::=|=>|=(?!=)|:[ ]?str[ ]?=|[:：](?!:)|>(?=[^<\s]{1,200}+</))"
    r"(?:\*\*(?= ))?[ \t]{0,20}+"
    r"""|(?<=[A-Z]["']), ?(?=["'][^"'\n]{1,200}+["']\))|\r?\n[ ]{1,20}value:[ ])"""  # define('X', 'y'); Kubernetes env
    r"|(?P<verb>(?: (?:for|of|on|to|für|de|del|para|от|для)(?: [\w@.-]{1,40}+){1,4}?)?"
    r"(?: (?:is|was|ist|lautet|es|это|[—–]|(?:(?:is|was) )?(?:set|changed|reset) to)(?: now| still)?:? |: )"
    r"| ?[是为][:：]? ?)"
    r"|(?P<space> (?:to )?)(?![^\W\d_]{1,15}+[.,:;]?[ ]|[^\W\d_]{1,15}+[.,:;]\s))"
)
# A literal, and the pattern that starts there. Its group is the secret.
_IN_CONTEXT = (
    ("url-password", "://", r"://[^\s:/@\[]{0,128}+:(?!\d{1,5}[/?#])([^\s/\"`]{1,256}|[^\s@\"`]{1,256}+)@[\w\[$<{]"),
    ("url-password", "://", r"://([A-Za-z0-9]{32,128}+)@\w"),
    (
        "auth-header",
        "authorization",
        r"""authorization["'\]]{0,2} ?[:=,] ?["']?[a-z-]{3,10} ([\w+/=.~:-]{6,}+)(?!\()""",
    ),
    ("auth-header", "bearer ", r"bearer ([\w+/=.~-]{12,})"),
    ("cookie", "cookie:", r"""cookie: ?(?:[\w.-]{1,40}=[^\s;]{0,15}; ){0,9}[\w.-]{1,40}=([^\s;"'`]{16,})"""),
    ("signed-url", "signature=", r"(?<=[?&-])signature=([\w%+/=-]{20,})"),
    ("password", "curl ", r"""curl [^\n]{0,300}?(?<= )(?:-u ?|--user[ =])["']?[^\s:]{1,80}:([^\s"'`]+)"""),
    ("password", "mysql", r"""mysql[^\n]{0,200}? (?-i:-p)["']?([^\s"'`]+)"""),
    ("password", "sshpass ", r"""sshpass -p ?["']?([^\s"'`]+)"""),
    ("password", " login ", r"""(?:(?<=docker)|(?<=podman)|(?<=az)) login [^\n]{0,200}?(?<= )-p ["']?([^\s"'`]+)"""),
    ("password", "redis-cli ", r"""redis-cli [^\n]{0,200}?(?<= )-a ["']?([^\s"'`]+)"""),
    ("password", "identified by ", r"identified by '([^'\n]{1,200})'"),
)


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
    """Any nest of strings with its secrets masked, and how many there were."""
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
        return result, count
    return value, 0


def find_secrets(text: str) -> list[Secret]:
    """The secrets in `text`, in order and without overlaps."""
    ascii_text = text.encode("ascii", "replace")  # One byte to a character, so offsets carry over.
    lower = ascii_text.lower().decode()
    found = [*_private_keys(text), *_tokens(text, ascii_text), *_in_context(text, lower), *_named(text, lower)]
    merged: list[Secret] = []
    for secret in sorted(found, key=lambda secret: secret.start):
        if merged and secret.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(merged[-1].end, secret.end))
        else:
            merged.append(secret)
    return merged


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


def _matches(text: str, haystack: str, literal: str, pattern: str, offset: int = 0) -> Iterator[re.Match[str]]:
    """Matches of `pattern` in `text`, tried `offset` past each place where `haystack` has `literal`."""
    at = haystack.find(literal)
    while at >= 0:
        match = _compiled(pattern).match(text, at + offset)
        if match:
            yield match
        at = haystack.find(literal, max(at + 1, match.end() if match else 0))


def _private_keys(text: str) -> Iterator[Secret]:
    # Without its END line, a key is the headers and base64 lines that follow BEGIN.
    gap = r"(?:[\s>]|\\[nr])"
    pem = (
        r"-----? ?BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
        rf"(?P<body>(?:{gap}*+(?:(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]*+|[A-Za-z0-9+/=]{{16,}}+))*+"
        r"(?:(?:\r?\n|\\n)[A-Za-z0-9+/=]++(?=[\r\n\\]|\Z))?)"
        r"(?P<end>(?:[^-]|-(?!---)){0,8000}+-----? ?END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5})?"
    )
    if "PRIVATE KEY" in text:
        for match in _compiled(pem).finditer(text):
            if match["body"] or "\n" in (match["end"] or ""):
                yield Secret("private-key", *match.span())
    putty = r"Private-Lines: \d{1,3}\s{1,9}([A-Za-z0-9+/=]{16,}(?:\r?\n[A-Za-z0-9+/=]++(?![^\r\n]))*)"
    for match in _matches(text, text, "Private-Lines: ", putty):
        yield Secret("private-key", *match.span(1))


def _tokens(text: str, ascii_text: bytes) -> Iterator[Secret]:
    long_words = _long_words(text, ascii_text)
    if not long_words:
        return
    for prefix, form in _PREFIXES if "_" in long_words else _PLAIN_PREFIXES:
        if prefix not in long_words:
            continue
        # A token starts a word; an escaped line end or a percent code before it does not count as a letter.
        start = rf"(?a)(?:(?<![A-Za-z0-9])|(?<=\\[nt])|(?<=%[0-9A-F]{{2}})){re.escape(prefix)}"
        for match in _matches(text, text, prefix, start + form.rest):
            if values.is_generated(text[match.start() + len(prefix) : match.end()]):
                yield Secret(form.kind, *match.span(match.re.groups))
    for kind, infix, pattern in INFIX_FORMATS:
        if infix in long_words:
            yield from (Secret(kind, *match.span()) for match in _compiled(f"(?a){pattern}").finditer(text))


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


def _in_context(text: str, lower: str) -> Iterator[Secret]:
    for kind, literal, pattern in _IN_CONTEXT:
        if literal not in lower or (kind == "url-password" and "@" not in text):
            continue
        # Addresses are too common to visit one by one, and their patterns start with a literal that is quickly found.
        is_address = literal == "://"
        for match in (
            _compiled(pattern).finditer(text) if is_address else _matches(text, lower, literal, f"(?i){pattern}")
        ):
            value = match[1].rstrip(".") if kind == "auth-header" else match[1]
            may_be_prose = kind in ("auth-header", "cookie")
            if not values.is_placeholder(value) and (not may_be_prose or values.is_opaque(value)):
                yield Secret(kind, match.start(1), match.start(1) + len(value))


def _named(text: str, lower: str) -> Iterator[Secret]:
    """Values that a name such as `password` or `API_KEY` gives away."""
    searches = [(lower, word) for word in _NAME_WORDS if word in lower]
    if not text.isascii():
        searches += [(text, word) for word in _OTHER_SCRIPT_WORDS if word[-1] in text and word in text]
    for haystack, word in searches:
        covered = 0
        for match in _matches(text, haystack, word, _SEPARATOR, len(word)):
            if match.start() < covered:
                continue
            secret = _named_value(text, match)
            if secret:
                covered = secret.end
                yield secret


def _named_value(text: str, separator: re.Match[str]) -> Secret | None:
    name_end = separator.end("name_end")
    before = text[max(0, name_end - 64) : name_end]
    name = values.trailing_name(before)
    strength = values.name_strength(name, before)
    if strength is None:
        return None
    match = _compiled(_VALUE).match(text, separator.end())
    if not match or not match.lastgroup:
        return None
    start, value = match.start(match.lastgroup), match[match.lastgroup]
    quoted = match.lastgroup != "bare"
    sign = separator["sign"] or ""
    if not quoted:
        value = values.trim(value, in_markup=sign == ">")
    if separator["space"] and not name.startswith("--") and ("=" in value.rstrip("=") or "/" in value):
        return None  # The next setting, or a path.
    if sign.startswith(",") and values.name_strength(value, value):
        return None  # A list of names.
    starts_line = not before[: -len(name)].rpartition("\n")[2].strip(" \t-\"'*")
    ends_line = text[start + len(value) : start + len(value) + 1] in ("", "\n", "\r")
    is_setting = (
        sign in ("=", ">")
        or (quoted and not (separator["space"] and match.lastgroup == "code"))
        or (bool(sign) and starts_line and ends_line)
        or (bool(separator["space"]) and name.startswith("--") and ends_line)
    )
    is_stated = not separator["space"] or name.startswith("--") or name.isupper()
    if values.is_secret(value, name, strength, is_setting=is_setting, is_stated=is_stated, quoted=quoted):
        end = start + len(value)
        if len(value) > _JUDGED_CHARS // 2 and not quoted and (rest := _compiled(r"[\w+/=.~%-]+").match(text, end)):
            end += len(rest[0].rstrip("."))
        return Secret("password" if strength == "password" else "credential", start, end)
    return None
