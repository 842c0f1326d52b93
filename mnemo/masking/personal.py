"""Personal data that can be told by its form."""

import re

# Not `git@host:path`, `scheme://user@host` or `icon@2x.png`.
_EMAIL = (
    r"(?<![\w.+%/:-])(?:mailto:)?(?!git@)[\w.+%-]{1,64}+@(?!\dx\.)(?:[\w-]{1,63}+\.){1,8}[^\W\d_]{2,24}+(?![\w-]|:\S)"
)
_PHONE = (
    r"(?<![\w.+/-])(?:\+[1-9](?:[ .()-]{0,2}\d){7,14}|\(\d{2,4}\) ?\d{3,4}[ .-]?\d{4}|\d{3}([.-])\d{3}\1\d{4}"
    r"|0[1-9]\d{1,3} \d{3,4} ?\d{3,4}|0[1-9](?:[ .]\d\d){4})(?![\w-]|\.\d)"
    r"|(?i:\b(?:phone|mobile|cell|tel|call|whatsapp|fax)\b)[^\d\n]{1,20}(?!\d{4}-\d\d-\d\d)\d(?:[ ()-]{0,2}\d){6,14}\b"
)


def personal_data_in(text: str) -> str | None:
    """What makes it personal, in words."""
    if "@" in text and re.search(_EMAIL, text):
        return "it has an e-mail address"
    return "it has a phone number" if sum(map(str.isdigit, text)) > 6 and re.search(_PHONE, text) else None
