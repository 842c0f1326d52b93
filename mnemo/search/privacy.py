"""A note's name states its claim, so even a link to a private note would give it away."""

import json
from collections.abc import Container

from mnemo.search.index import Index
from mnemo.vault.links import replace_links, scan
from mnemo.vault.resolve import link_key

STAND_IN = "[private]"


def without_names(text: str, private_keys: Container[str]) -> str:
    return replace_links(text, lambda link: STAND_IN if link_key(link.target) in private_keys else None)


def without_private_names(index: Index, text: str) -> str:
    keys = [link_key(link.target) for link in scan(text).links]
    query = "SELECT key FROM files JOIN notes USING (row) WHERE private AND key IN (SELECT value FROM json_each(?))"
    private = {key for (key,) in index.rows(query, json.dumps(keys))} if keys else None
    return without_names(text, private) if private else text
