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
    """What makes it personal, in words, with the text that does."""
    if "@" in text and (address := re.search(_EMAIL, text)):
        return f"it has an e-mail address (“{address[0]}”)"
    numbers = re.finditer(_PHONE, text) if sum(map(str.isdigit, text)) > 6 else ()
    return next((f"it has a phone number (“{each[0]}”)" for each in numbers if not _is_an_amount(each[0])), None)


def _is_an_amount(written: str) -> bool:
    """An integer type's limit, a round number, or one after `+1` that is too short or too long to dial."""
    digits = re.sub(r"\D", "", written)
    is_a_limit = any((int(digits) + step).bit_count() == 1 for step in (0, 1))
    return is_a_limit or bool(re.fullmatch(r"[1-9]\d?0+|9+", digits) or re.fullmatch(r"\+1(?!\d{10}$)\d+", written))
