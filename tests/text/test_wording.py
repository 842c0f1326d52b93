import pytest

from mnemo.search.tagging import suggest_tags
from mnemo.text.entities import entities
from mnemo.text.triggers import triggers

FINDING = "Redis drops idle connections after five minutes."


@pytest.mark.parametrize(
    "ending",
    [
        "Signed-off-by: Ulrike Dashiell <ulrike@example.com>\nReviewed-by: Tobiah Osei <t.osei@example.com>",
        "Co-Authored-By: Claude <noreply@example.com>\nChange-Id: I0a1b2c3d\nRefs: SHOP-1234",
        "🤖 Generated with [Claude Code](https://example.com)",
        "(cherry picked from commit 0a1b2c3d4e)",
        "SPDX-License-Identifier: GPL-2.0-only",
        "Copyright (c) 2026 Zorblat Holdings\nand the Kafka contributors",
        "Licensed under the Apache License, Version 2.0; see LICENSE.txt\nfrom the Zorblat Foundation.",
        'THE SOFTWARE IS PROVIDED "AS IS", WITHOUT WARRANTY OF ANY KIND, EXPRESS OR\nIMPLIED.',
        "```c\n// Copyright 2026 Zorblat\n// See NoticeError for more.\n```",
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_nothing_comes_from_trailers_and_licence_notices(ending, line_end):
    text = f"{FINDING}\n\n{ending}".replace("\n", line_end)
    assert (suggest_tags(text, None), entities(text), triggers(text, "")) == (["redis"], ["Redis"], ["Redis"])


@pytest.mark.parametrize(
    "text",
    [
        f"Copyright 2026 Zorblat\n\n{FINDING}",
        f"{FINDING} Copyright 2026 Zorblat Holdings.",
        f"{FINDING} Signed-off-by: Ulrike Dashiell",
        "Fixes: Redis drops idle connections.\nThat is all.",
        "We pay for the Redis seats, and the licence ends soon.",
        "**Redis** drops idle connections.",
        "## Why Redis drops them\n\nThey idle.",
    ],
)
def test_the_texts_own_words_stay(text):
    assert entities(text) == ["Redis"]
