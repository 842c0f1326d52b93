"""Tell a real credential from the placeholders, code and prose that stand in the same places."""

import re
from itertools import accumulate, pairwise
from typing import Literal

from mnemo.text.lexicon import word_set
from mnemo.text.words import is_han

# How much a name says about its value: a password may be any word, a credential is at least not prose,
# and after a weak name (`key`, `auth`) only a long random string counts.
Strength = Literal["password", "credential", "weak"]

_PASSWORD_ENDINGS = ("password", "passwd", "passphrase", "passcode", "passwort", "kennwort", "contraseña", "пароль")
_PASSWORD_WORDS = ("pass", "pwd", "pw", "requirepass", "storepass", "keypass", "sshpass", "密码", "口令")
_CREDENTIAL_ENDINGS = ("secret", "token", "credential", "credentials", "apikey", "токен", "密钥", "令牌", "clave")
_WEAK_WORDS = ("key", "auth", "authorization", "sig", "signature", "ключ")
_KEY_PURPOSES = word_set("""
access account admin api app application auth client encryption hmac jwt licence license master private role secret
service session shared signing subscription webhook write
""")
_NOT_SECRET_PURPOSES = word_set("""
cache cancellation continuation design foreign idempotency next object page partition primary public sort
""")
_NAME_SUFFIXES = word_set("""
b64 base base64 data dev live new old prod production staging string test value
""")
_STAND_INS = word_set("""
any bool boolean bytes disabled empty enabled encrypted env false hashed hidden int invalid masked missing nil no
none null off omitted on optional pass passwd password pw pwd redacted removed required same secretbytes secretstr str
string tbd text todo token true undefined unknown unset value varchar yes
argument fails flag flags option options prompts requires works
""")
_VOWELS = frozenset("aeiouy")
# Two letters that are rarely neighbours in English.
_ODD_PAIR = (
    r"(?=q[^u]|[^aeiodbn]j|[^aeio][xz]|x[^aeiptc]|[iuy][uyhw]|aa|ii|[jvz][^aeiou]"
    r"|(?![lmnrs][^hw]|[bcfgpt][lr]|[cgpstw]h|[cfhp]t|ck|dr|[st]w|[gw]n|.s|x[ptc]|(.)\1)[^aeiouy]{2})"
)
_SIGNS = frozenset("!@#$%^&*+=~?;|")
# A whole value that is a variable or a template's slot.
_VARIABLE = (
    r"\$[A-Z_][A-Z0-9_]*|\$(?:[a-z]+_)*[a-z]+\d?|\$env:\w+|(?:[$#]?\{\{?[\w.]+(?::?[-?=][\w-]*)?\}\}?[:/_-]?)+"
    r"|<[\w-]+>|%[A-Z_]\w{0,11}%|%[A-Z\d_]+%|%\(\w+\)s|\$\([\w.]+\)|\$\([a-z-]+|--[a-z-]{3,}(?:=.*)?"
)
# How a reference starts. A generated password may start so too, by chance.
_REFERENCE = (
    r"\$\{|\$\(|\$[A-Za-z_][A-Za-z_]*\d?(?![A-Za-z0-9!@#])|\$\d$|<|\{|#\{|%\w+%|%[sv(]|\[|\(|=|--"
    r"|function\(|!(?:Ref|Sub|vault)"
    r"|[A-Za-z_][\w.:]*[(\[](?:$|[\"')]|[A-Za-z_][\w.]*(?:$|[,()\[\]=])|\d+[)\]])"  # A call or a subscript.
    r"|[A-Za-z_]+(?:\??\.[A-Za-z_]+\d?)+!?$|(?:process\.env|env|secrets|var|settings|config)\.\w"
    r"|[A-Z]+\d?(?:_[A-Z]+\d?)+$|(?:~|\.{1,2})?/[a-z._-]+(?:/|$)|[A-Z]:\\"
    r"|(?i:(?:your|my|insert|replace|example|placeholder|dummy|fake)(?:[-_ ][a-z]+)+$)"
)
_LOCATION = r"[a-z]+://|arn:|(?:env|file|vault):"
_KEY_FILE = (
    r"(?:[\w.~/-]*/)?id_(?:rsa|dsa|ecdsa|ed25519)[\w.-]*|[\w.~/@-]+\.(?:pem|key|p8|p12|pfx|ppk|jks|gpg|asc|json|txt)"
)
# Words in one case or in camel case, then perhaps a number: `login`, `HTTPServer`, `Ed25519PrivateKey`.
_NAME_PART = (
    r"(?:[A-Z]?[a-z]++|[A-Z]++(?![a-z])|[A-Z]{2,4}(?=[A-Z][a-z]))*+(?:\d++(?:[A-Za-z]{1,2}|(?:[A-Z][a-z]++)++)?)?"
)
_DIGEST = r"(?:sha\d+[:-])?(?:[0-9a-f]{7,64}|[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12})"
_ALGORITHM = r"(?i:(?:argon|sha|md|aes|base|pbkdf|utf|[hre]s|rsa|ed|oauth|x)-?\d+[a-z]{0,2}(?:-\w+)*|1password|2fa)"


def trailing_name(before: str) -> str:
    """The identifier or flag that `before` ends with."""
    start = len(before)
    while start and (before[start - 1].isalnum() or before[start - 1] in "_-"):
        start -= 1
    return before[start:]


def name_strength(name: str, before: str) -> Strength | None:
    """What `name`, the end of `before`, says about the value that follows it."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", before[-48:])
    words = spaced.lower().replace("_", " ").replace("-", " ").replace(".", " ").split()
    while len(words) > 1 and (words[-1] in _NAME_SUFFIXES or words[-1].isdigit()):
        words.pop()
    if not name or not words:
        return None
    last = trailing_name(words[-1]).rstrip("0123456789")
    purpose = trailing_name(words[-2]) if len(words) > 1 else ""
    if last.endswith((*_PASSWORD_ENDINGS, "密码", "口令")):
        return "password"
    if last in _PASSWORD_WORDS:
        return "credential" if name.lower() == "pass" else "password"
    if purpose in _NOT_SECRET_PURPOSES:
        return None
    if last.endswith(_CREDENTIAL_ENDINGS):
        return "credential"
    if last.endswith("key") and (last[:-3] or purpose) in _KEY_PURPOSES:
        return "credential"
    return "weak" if last in _WEAK_WORDS else None


def kind_of(strength: Strength) -> str:
    return "password" if strength == "password" else "credential"


def is_secret(value: str, name: str, strength: Strength, *, is_setting: bool, is_stated: bool, quoted: bool) -> bool:
    """Whether `value` is a real credential.

    `is_setting`: it is written as in a config file. `is_stated`: a sign or a verb ties it to the name.
    """
    if strength == "weak" and not re.fullmatch(r"[\w+/%~-]{20,}={0,2}", value):
        return False
    if len(value) < 3 or is_placeholder(value) or re.fullmatch(_ALGORITHM, value):
        return False
    if strength == "weak":
        is_env_name = name.isupper() and "_" in name
        is_digest = re.fullmatch(_DIGEST, value) and not is_env_name
        return bool(is_stated and not is_digest and _is_random(value) and not is_name(value))
    if not quoted and (not name.isupper() or "(" in value or "[" in value) and is_code(value):
        return False
    if not quoted and "_" in value and value.replace("_", "").isalpha() and name_strength(value, value):
        return False  # password=db_password passes a variable.
    if value.istitle() and value.lower() in _PASSWORD_ENDINGS:
        return False  # A caption, translated.
    if any(map(is_han, value)):
        return False
    if strength == "password":
        if is_setting:
            return value.count(" ") < 3 or "phrase" in name.lower() or "password" not in value.lower()
        is_odd = _is_unlike_prose(value) or is_scrambled(value)
        return len(value) >= (4 if is_stated else 6) and is_odd and (is_stated or not value.isdigit())
    if " " in value or not value.isascii() or value.lower() == name.lower() or re.fullmatch(_KEY_FILE, value):
        return False
    if name.lower().endswith(("private_key", "privatekey", "private-key")) and is_name(value):
        return False  # Nobody makes up a private key, so this says which one.
    if is_setting and len(value) >= 6 and (name.isupper() or name.lower().endswith(("_secret", "key"))):
        return True
    return len(value) >= (8 if is_stated else 16) and is_opaque(value)


def is_placeholder(value: str) -> bool:
    """Whether `value` stands for a secret, or says where one is kept."""
    lower = value.lower()
    if lower in _STAND_INS or "REDACTED" in value or value.endswith(("...", "…")) or "xxxx" in lower:
        return True
    if not lower.strip("x*•.-_|>=?#") or re.match(_LOCATION, value):
        return True
    if "***" in value:  # Partly hidden, unless it is among other signs.
        return len(set(value) & _SIGNS) < 3
    if value[0] in "$#{<%-" and re.fullmatch(_VARIABLE, value):
        return True
    if not re.match(_REFERENCE, value):
        return False
    is_source = re.search(r"\[\^?(?:a-z|A-Z|0-9)|\\[wd]\+\)|^function\(", value) is not None
    return is_source or is_code(re.sub(r"^[$#]?\{(.*)\}$", r"\1", value)) or not is_scrambled(value)


def is_code(value: str) -> bool:
    """Whether `value` is a call, a subscript or a member's name, perhaps cut short at a space."""
    value = re.sub(r"""(?<=[(\[,=])[a-z]?(?:"[^"]*(?:"|$)|'[^']*(?:'|$))""", "s", value[:200])
    start = re.match(r"[*&!$@(\[]{0,2}([A-Za-z_]\w*+)(?=[(\[]|\??\.[A-Za-z_]|->|::|<[A-Z]\w*[>,]|\+\+$)", value)
    if not start or not is_name(start[1]) or re.search(r"[^\w.,:()\[\]<>=+*/&$?!-]|[)\]]\w|[+*/&$?=]{3}", value):
        return False
    # Signs that no expression puts side by side.
    if re.search(r"[\w)\]][$&]|[!?]\w|[*/+.,:-][*/&]\W", value) or not all(map(is_name, re.findall(r"\w+", value))):
        return False
    depths = list(accumulate((char in "([") - (char in ")]") for char in value))
    if min(depths) < 0:
        return False
    if re.match(r"(?:self|this|cls)\.", value) or (
        depths[-1] == 0 and re.search(r"[)\]](?:\.[a-z_]+)*$|^\*\w+\+\+$", value)
    ):
        return True
    if re.fullmatch(r"[A-Za-z]+[(\[]\d+", value):  # `Winter(2024` is a password, as `john.doe99` is.
        return False
    is_expression = re.search(r"[(\[<]|->|::|\..*_|_.*\.", value) is not None
    return is_expression and (value.islower() or not is_scrambled(value))


def is_name(value: str) -> bool:
    """Whether `value` is words and numbers, joined as in an identifier or a path."""
    parts = re.split(r"[_./:~\[\]-]+", value[:200])
    if not all(re.fullmatch(_NAME_PART, part) for part in parts):
        return False
    # Random letters are camel case too, but with short humps that cannot be pronounced.
    humps = re.findall(r"[A-Z][a-z]{0,2}(?=[A-Z])", re.sub(r"[A-Z]{3,}", "-", value[:200]))
    long_parts = (part for part in parts if len(part) > 9 and not re.fullmatch(r"\d+|[a-z]{,15}", part))
    return len(humps) < 3 and all(_word_share(part) >= 0.4 for part in long_parts)


def is_scrambled(value: str) -> bool:
    """Whether `value` came from a generator, which may draw on punctuation too."""
    value = value[:200]
    if len(value) < 8 or " " in value or not value.isascii() or sum(map(str.isalnum, value)) < len(value) * 0.3:
        return False
    if len(value) < 16 and value.islower() and not any(map(str.isdigit, value)) and len(set(value) & _SIGNS) < 2:
        return False
    if is_name(value):
        return False
    is_base64 = re.fullmatch(r"[A-Za-z0-9+/]{20,}=*", value) is not None
    # The more kinds of sign, the more words it takes to pass for something written.
    return is_base64 or _word_share(value) < 0.5 + 0.1 * max(0, len(set(value) & _SIGNS) - 2)


def is_word(text: str) -> bool:
    """Whether `text` can be pronounced: a long word may have one pair of letters that cannot, as a compound has."""
    lower = text.lower()
    has_vowel = not _VOWELS.isdisjoint(lower)
    return has_vowel and len(text) > 2 and len(re.findall(_ODD_PAIR, lower)) <= len(text) // 7


def _word_share(value: str) -> float:
    runs = re.findall(r"[A-Z]?[a-z]{2,}|[A-Z]{3,}(?![a-z])", value)
    # Three letters make a word by chance too often to count in full.
    return sum(len(run) - (len(run) == 3) for run in runs if is_word(run)) / len(value)


def is_generated(tail: str) -> bool:
    """Whether what follows a provider's prefix is a token, rather than a slug or a row of x's."""
    tail = tail[:200]
    if "xxxxxx" in tail.lower() or len(set(tail)) < 5:
        return False
    parts = tail.replace("_", "-").split("-")
    is_slug = all(len(part) <= 12 and _is_word_or_number(part) for part in parts)
    return not (is_slug and len(parts) > 2 and sum(map(str.isalpha, parts)) >= len(parts) / 2)


def is_opaque(value: str) -> bool:
    """Whether `value` looks generated, and is not a word or words joined by dashes."""
    if value.isdigit():
        return len(value) >= 16
    return _is_unlike_prose(value) or _is_random(value) or is_scrambled(value)


def _is_word_or_number(part: str) -> bool:
    return len(part) <= 3 or part.isdigit() or (part.isalpha() and (part.islower() or part.isupper() or part.istitle()))


def _is_unlike_prose(value: str) -> bool:
    core = value.strip("*_").rstrip("!?")
    if core.isdigit():
        return len(core) >= 5
    if re.fullmatch(r"[\d.,+-]+-?(?:[a-z]{1,2}|[a-z]*(?:bit|byte|char|character|digit|day|hour|minute)s?)?", core):
        return False  # A size, a date or a duration.
    has_letter = any(map(str.isalpha, core))
    return (has_letter and any(char.isdigit() or char in "!@#$%^&*+" for char in core)) or _is_random(core)


def _is_random(value: str) -> bool:
    """Whether letters of either case and digits alternate more than they do in names."""
    classes = [char.islower() + 2 * char.isdigit() for char in value[:200] if char.isalnum()]
    changes = sum(a != b and (a, b) != (0, 1) for a, b in pairwise(classes))
    return len(classes) >= 12 and changes >= len(classes) * 0.19 and is_generated(value)
