"""The last step of every result: no secret, nothing that JSON cannot carry, and no more than an agent can take in."""

import json
import math
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from mnemo.masking.secrets import mask
from mnemo.search.schema import UNTRUSTED
from mnemo.search.untrusted import without_tags

MAX_CHARS = 24_000
PAGE_CHARS = 10_000

# Tried in turn, as (characters of a text, items of a list or keys of a nested object), until the result fits.
_LIMITS = ((PAGE_CHARS, 100), (PAGE_CHARS, 40), (PAGE_CHARS, 20), (2000, 20), (1000, 10), (300, 5), (100, 1))
_WORD_CHARS = 20
_FEWEST_KEYS = 40  # more than any of mnemo's own records has, so only a note's properties lose keys


def bounded(result: Mapping[str, Any]) -> dict[str, Any]:
    """Mask a result and cut it to size. If anything had to be cut, `truncated` says so."""
    whole = _safe(result)
    for chars, items in _LIMITS:
        cut: dict[str, Any] = _cut(whole, chars, items)
        if cut != whole:
            cut["truncated"] = True
        if len(as_text(cut)) <= MAX_CHARS:
            return cut
    return {key: {} if isinstance(value, dict) else value for key, value in cut.items()}


def as_text(result: Mapping[str, Any]) -> str:
    return json.dumps(result, ensure_ascii=False, separators=(",", ":"))


def safe_text(text: str) -> str:
    # A file name that is not UTF-8 holds lone surrogates, which would break the transport.
    return mask(text.encode("utf-8", "replace").decode())[0]


_safe_word = lru_cache(1024)(safe_text)  # kinds, layers and dates recur in every result


def _safe(value: Any, is_untrusted: bool = False) -> Any:
    if value is None or isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    if isinstance(value, Mapping):
        is_untrusted = is_untrusted or value.get(UNTRUSTED) is True
        return {str(key).encode("utf-8", "replace").decode(): _safe(item, is_untrusted) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_safe(item, is_untrusted) for item in value]
    text = without_tags(str(value)) if is_untrusted else str(value)
    return _safe_word(text) if len(text) <= _WORD_CHARS else safe_text(text)


def _cut(value: Any, chars: int, items: int) -> Any:
    if isinstance(value, str):
        return value if len(value) <= chars else f"{value[: chars - 1]}…"
    if isinstance(value, list):
        return [_cut(item, chars, items) for item in value[:items]]
    if isinstance(value, dict):
        kept = list(value.items())[: max(items, _FEWEST_KEYS)]
        return {key[:100]: _cut(item, chars, items) for key, item in kept}
    return value
