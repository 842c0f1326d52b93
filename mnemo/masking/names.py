"""Find the values that a name such as `password` or `API_KEY` gives away."""

import re
from collections.abc import Iterator

from mnemo.masking import values
from mnemo.masking.spans import Span, compiled

_SEPARATOR = (
    r"""(?:\\?["'`\]*]){0,3}+"""
    r"(?:(?P<sign>(?!\t=\S{12})[ \t]{0,20}+(?::=|(?<![A-Z])=>|=>(?=[\s\"'$])|=(?!==?[\s\"'`])"
    r"|:[ ]?str[ ]?=|[:：](?!:)|>(?=[^<\s]{1,200}+</))"
    r"(?:\*\*(?= ))?[ \t]{0,20}+(?:[|>][+-]?\r?\n[ ]{1,20}+(?=\S++(?![^\r\n])))?"
    r"""|(?<=[A-Z]["']), ?(?=["'][^"'\n]{1,200}+["']\)))"""  # define('X', 'y')
    r"|(?P<verb>(?: (?:for|of|on|to|für|de|del|para|от|для)(?: [\w@.-]{1,40}+){1,4}?)?"
    r"(?: (?:is|was|ist|lautet|es|это|[—–]|(?:(?:is|was) )?(?:set|changed|reset) to)(?: now| still)?:? |: )"
    r"| ?[是为][:：]? ?)"
    r"|(?P<space> to |[ \t]{1,40}+(?:\\\r?\n[ \t]{0,40}+)?)(?![^\W\d_]{1,15}+(?:[.,:;]\s| (?!-))))"
)
_QUOTED = (
    r"""(?:[bu](?=["']))?(?:\\"(?P<escaped>(?:[^"\\\n]|\\\\\\"|\\[^"\n]){1,4096}+)\\?"|"""
    r""""(?P<double>(?:[^"\\\n]|\\.){1,4096}+)"|'(?P<single>(?:[^'\n]|''(?=\w)){1,4096}+)'|`(?P<code>[^`\n]{1,4096}+)`)"""
)
_WORD = r"[^\s”»，。；、]"
_JUDGED_CHARS = 200  # Of an unquoted value; reading all of each rejected one would take quadratic time.
_SHORTEST_KEY = 20  # Below this a value was likely typed, and a comma after it is not part of it.
_LINE_STARTS = ("", "export", "ENV")
_SIGNS = frozenset("!@#$%^&*()[]{}<>?|~;")
_NAME_CHARS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_."
_NEXT_SETTINGS = r"(?=.([\w.-]++))(?:[&;,][A-Za-z][\w.-]{1,40}+=[\w.:/%+@${}\[\]-]*+={0,2})++[;,.\"'`)]*$"
_VALUE_END = r"""["'`]|\\n|[&;,](?=[A-Za-z][\w-]{0,30}=)|,(?=[A-Za-z]\w{1,30}:)"""
_ARGUMENT = r"(?=.*_)[a-z_]*(?:key|secret|token|pass)[a-z_]*"  # sign(signing_key=private_key_pem)
_LOGIN = r"(?i)\b(?:user(?:name)?|login|email)[\"']? ?[:=]"


def find_named(text: str, name_ends: list[int]) -> Iterator[Span]:
    """The secrets that follow a name. `name_ends` are the ends, in order, of the words that may name one."""
    has_name, covered = False, 0
    for end in name_ends:
        if end < covered:
            continue
        before = text[max(0, end - 64) : end]
        name = values.trailing_name(before)
        strength = values.name_strength(name, before)
        if strength is None:
            continue
        has_name = True
        if secret := _after_name(text, end, name, strength) or _in_record(text, end, name, strength):
            covered = secret[2]
            yield secret
    if has_name and ("|" in text or "│" in text):
        from mnemo.masking.records import find_in_tables

        yield from find_in_tables(text)


def _in_record(text: str, name_end: int, name: str, strength: values.Strength) -> Span | None:
    if text[name_end : name_end + 1] not in "\"'\\<,}\r\n" and not text.startswith(" value", name_end):
        return None
    label = text[max(0, name_end - 120) : name_end - len(name)].lower()
    if "name" not in label and "key" not in label and "<t" not in label:
        return None
    from mnemo.masking.records import find_in_pair

    return find_in_pair(text, name_end, name, strength)


def _after_name(text: str, name_end: int, name: str, strength: values.Strength) -> Span | None:
    separator = compiled(_SEPARATOR).match(text, name_end)
    if not separator:
        return None
    sign, space = separator["sign"] or "", separator["space"]
    lead = text[max(0, name_end - len(name) - 200) : name_end - len(name)]
    line = lead.rpartition("\n")[2]
    starts_line = line.strip(" \t-\"'*") in _LINE_STARTS
    start, value, form = _read_value(text, separator.end(), line + text[name_end : separator.end()], sign)
    if not value:
        return None
    if sign == "=" and value[0] == "=" and line[-1:] in (".", "("):
        return None  # A comparison.
    quoted, end = form != "bare", start + len(value)
    after = text[end : end + 2]
    ends_line = after[:1] in ("", "\n", "\r")
    is_argument = bool(space) and (name.startswith("--") or bool(re.search(r"(?i)config(?:ure)? set \S*$", line[-80:])))
    if space and not is_argument and _is_path_or_setting(value):
        return None
    if sign.startswith(",") and values.name_strength(value, value):
        return None  # A list of names.
    if name.lower() == "pass" and "=" not in sign and _is_test_result(name, value, lead):
        return None
    is_spaced_assignment = sign.startswith(" ") and "=" in sign and not quoted
    if is_spaced_assignment and name.islower() and name.endswith("token") and _is_identifier(value):
        return None  # A parser's variable.
    if sign == "=" and not quoted and name.islower() and after[:1] in (",", ")") and re.fullmatch(_ARGUMENT, value):
        return None
    is_setting = (
        sign in ("=", ">")
        or (quoted and not (space and form == "code"))
        or (bool(sign) and starts_line and ends_line)
        or (is_argument and (ends_line or after == " -"))
    )
    is_stated = not space or is_argument or name.isupper()
    if not values.is_secret(value, name, strength, is_setting=is_setting, is_stated=is_stated, quoted=quoted):
        return None
    if len(value) > _JUDGED_CHARS // 2 and not quoted:
        more = f"{_WORD}+" if _is_punctuated(value) and not after.startswith(("'", '"')) else r"[\w+/=.~%-]+"
        if rest := compiled(more).match(text, end):
            end += len(rest[0].rstrip("."))
    return values.kind_of(strength), start, end


def _is_identifier(value: str) -> bool:
    return value.isidentifier() and values.is_name(value)


def _is_path_or_setting(value: str) -> bool:
    if re.match(r"[a-z]{3,}(?:[A-Z][a-z]+)*=", value):
        return True
    if "/" not in value and "=" not in value.rstrip("="):
        return False
    return not values.is_scrambled(value) or ("." in value and not _is_punctuated(value))


def _is_test_result(name: str, value: str, lead: str) -> bool:
    """Whether what follows `PASS` names a test. After a user's name it is the password."""
    if re.search(_LOGIN, lead[-64:]) or (name.islower() and "test" not in value.lower()):
        return False
    is_words = value.isalpha() or re.search(r"[_./:-]|[a-z][A-Z]", value) is not None
    return lead.endswith("--- ") or value.lower().startswith("test_") or (is_words and values.is_name(value))


def _read_value(text: str, start: int, line: str, sign: str) -> tuple[int, str, str]:
    """Where the value at `start` begins, the value, and how it is quoted. `line` is what stands before it."""
    word = compiled(f"{_WORD}{{0,{_JUDGED_CHARS}}}").match(text, start)
    assert word
    value = word[0]
    if not any(quote in value[:2] for quote in "\"'`“«"):
        return start, _trim(value, line, sign), "bare"
    if _is_open(value[0], line) and re.match(r".(?:$|[+,.;:)\]}%])", value) and not values.is_scrambled(value[1:-1]):
        return start, "", "bare"  # "password=" + password
    quoted = compiled(_QUOTED).match(text, start)
    if quoted and quoted.lastgroup:
        glued = text[quoted.end() : word.end()]
        if not (sign == "=" and _is_punctuated(glued) and values.is_scrambled(glued) and glued[0] not in ",;&"):
            return quoted.start(quoted.lastgroup), quoted[quoted.lastgroup], quoted.lastgroup
    opening = value[0] in "\"'“«"
    return start + opening, _trim(value[opening:], line, sign), "bare"


def _trim(word: str, line: str, sign: str) -> str:
    """An unquoted value without the quote, punctuation, next parameter or closing tag that follows it."""
    if sign == ">":
        return word.partition("</")[0]
    for quote in "\"'`":
        if quote in word and _is_open(quote, line):
            word = word.partition(quote)[0].partition("\\n")[0].rstrip("\\")
    if "\\n" in line:
        word = word.partition("\\n")[0]
    prefix = line.removesuffix(sign).rstrip("\"'").rstrip(_NAME_CHARS)
    # In a query or a connection string, the sign before the name also ends the value.
    delimiter = {"?": "&", "&": "&", ";": ";", ",": ","}.get(prefix.rstrip()[-1:])
    if delimiter and sign == "=":
        word = re.split(rf"{delimiter}(?=[A-Za-z][\w .-]{{0,30}}(?:=|$))", word)[0]
    elif "=" in word and (following := re.search(_NEXT_SETTINGS, word)):
        head = word[: following.start()]
        # Inside a generated value, `&a=b` turns up by chance.
        is_word = any(
            len(part) > 3 and values.is_word(part) for part in re.split("[_.-]", following[1]) if part.isalpha()
        )
        if is_word or len(word) < _SHORTEST_KEY or not (_is_punctuated(head) and values.is_scrambled(word)):
            word = head
    is_in_code = prefix.endswith(("{", "(", ",", ")", "}")) or re.match(r"\(?[rf]{1,2}[\"']|function\(|\(\)=>", word)
    is_punctuated = _is_punctuated(word.rstrip(".,;:")) or re.search(r"[\"'`].|\\[^n]", word)
    is_whole = is_punctuated and not is_in_code and values.is_scrambled(word) and not values.is_code(word)
    if is_whole and len(word) >= _SHORTEST_KEY and sign.strip() in ("=", ":") and prefix.strip(" \t-") in _LINE_STARTS:
        return word  # Alone on its line, it has no sentence or bracket to end.
    value = (word if is_whole else re.split(_VALUE_END, word)[0]).rstrip(".,;:\\")
    while value.endswith((")", "]", "}")) and sum(map(value.count, ")]}")) > sum(map(value.count, "([{")):
        if is_whole and not any(bracket in line for bracket in "([{"):
            break
        value = value[:-1].rstrip(".,;:")
    return value


def _is_open(quote: str, line: str) -> bool:
    return quote in "\"'`" and line.count(quote) % 2 == 1


def _is_punctuated(value: str) -> bool:
    return not _SIGNS.isdisjoint(value)
