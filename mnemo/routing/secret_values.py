"""Tell a real credential from the placeholders, code and prose that stand in the same places."""

import re
from itertools import pairwise
from typing import Literal

from mnemo.routing.lexicon import word_set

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
none null off omitted on optional pass passwd password pw pwd redacted removed required same secretstr str string
tbd text todo token true undefined unknown unset value varchar yes
""")
_REFERENCE = (
    r"\$\{|\$\(|\$[A-Za-z_][A-Za-z_]*\d?(?![A-Za-z0-9!@#])|\$[A-Z_][A-Z0-9_]*$|\$\d$|<|\{|#\{|%\w+%|%[s(]|\[|\(|!(?:Ref|Sub|vault)"
    r"|[A-Za-z_][\w.:]*[(\[](?:$|[\"')]|[A-Za-z_][\w.]*(?:$|[,()\[\]=])|\d+[)\]])"  # A call or a subscript.
    r"|[A-Za-z_]+(?:\??\.[A-Za-z_]+\d?)+!?$|(?:process\.env|env|secrets|var|settings|config)\.\w"
    r"|[A-Z]+\d?(?:_[A-Z]+\d?)+$|(?:~|\.{1,2})?/[a-z._-]+(?:/|$)|[A-Z]:\\|[a-z]+://|arn:|(?:env|file|vault):"
    r"|(?i:(?:your|my|insert|replace|example|placeholder|dummy|fake)(?:[-_ ][a-z]+)+$)"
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
    if before.endswith("--- PASS"):  # Go's test output.
        return None
    if last in _PASSWORD_WORDS:
        return "credential" if name.lower() == "pass" else "password"
    if purpose in _NOT_SECRET_PURPOSES:
        return None
    if last.endswith(_CREDENTIAL_ENDINGS):
        return "credential"
    if last.endswith("key") and (last[:-3] or purpose) in _KEY_PURPOSES:
        return "credential"
    return "weak" if last in _WEAK_WORDS else None


def trim(value: str, *, in_markup: bool) -> str:
    """An unquoted value without the punctuation, next parameter or closing tag that follows it."""
    value = value.partition("</")[0] if in_markup else re.split(r"[&;,](?=[A-Za-z][\w-]{0,30}=)|\\n", value)[0]
    value = value.rstrip(".,;:\\")
    while value.endswith((")", "]", "}")) and sum(map(value.count, ")]}")) > sum(map(value.count, "([{")):
        value = value[:-1].rstrip(".,;:")
    return value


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
        return bool(is_stated and not is_digest and _is_random(value))
    if not quoted and value.replace("_", "").isalpha() and name_strength(value, value) and not value.isalpha():
        return False  # password=db_password passes a variable.
    if any("\u3400" <= char <= "\u9fff" for char in value):
        return False
    if strength == "password":
        if is_setting:
            return value.count(" ") < 3 or "phrase" in name.lower() or "password" not in value.lower()
        return len(value) >= (4 if is_stated else 6) and _is_unlike_prose(value) and (is_stated or not value.isdigit())
    if " " in value or not value.isascii() or value.lower() == name.lower():
        return False
    if is_setting and len(value) >= 6 and (name.isupper() or name.lower().endswith(("_secret", "key"))):
        return True
    return len(value) >= (8 if is_stated else 16) and is_opaque(value)


def is_placeholder(value: str) -> bool:
    """Whether `value` stands for a secret, or says where one is kept."""
    lower = value.lower()
    if lower in _STAND_INS or "REDACTED" in value or value.endswith(("...", "…")) or "***" in value or "xxxx" in lower:
        return True
    if not lower.strip("x*•.-_|>=?#") or value.startswith("--"):
        return True
    if value[0] in "<{[(" and value[-1] not in ">}])" and len(value) > 7 and _is_random(value):
        return False
    return re.match(_REFERENCE, value) is not None


def is_generated(tail: str) -> bool:
    """Whether what follows a provider's prefix is a token, rather than a slug or a row of x's."""
    tail = tail[:200]
    if "xxxxxx" in tail.lower() or len(set(tail)) < 5:
        return False
    parts = tail.replace("_", "-").split("-")
    is_slug = all(len(part) <= 12 and _is_word_or_number(part) for part in parts)
    return not (is_slug and len(parts) > 2 and sum(map(str.isalpha, parts)) >= len(parts) / 2)


def is_opaque(value: str) -> bool:
    """Whether `value` is a machine's string, not a word or words joined by dashes."""
    if value.isdigit():
        return len(value) >= 16
    return _is_unlike_prose(value) or _is_random(value)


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
