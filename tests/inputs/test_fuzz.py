"""Seeded heaps of syntax through every parser. Growth in time is measured by scripts/measuring/measure_parsers.py."""

import random
import sqlite3
from contextlib import closing, suppress

import pytest

from mnemo.errors import MnemoError
from mnemo.markdown import frontmatter, yaml_read
from mnemo.masking.secrets import mask
from mnemo.search import terms
from mnemo.vault import names
from tests.support.parsers import PARSERS, PIECES


def heaps(count, pieces=PIECES, longest=25):
    rng = random.Random(0)
    return ["".join(rng.choices(pieces, k=rng.randint(1, longest))) for _ in range(count)]


@pytest.mark.parametrize("name", PARSERS)
def test_a_parser_answers_or_refuses_but_never_crashes(name):
    answered = 0
    for text in heaps(400):
        with suppress(MnemoError):
            PARSERS[name](text)
            answered += 1
    assert answered > 20


def test_any_text_reads_back_from_yaml_as_itself():
    for text in heaps(500):
        written = frontmatter.render({"one": text, "many": [text]})
        assert yaml_read.read_with_pyyaml(written[4:-4]) == {"one": text, "many": [text]}


def test_any_title_makes_a_portable_name():
    for text in heaps(500):
        assert names.name_problem(f"{names.safe_name(text)}.md") is None, text


def test_masking_twice_changes_nothing():
    for text in heaps(500):
        once = mask(text)[0]
        assert mask(once)[0] == once


def test_any_query_is_only_words_to_fts():
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE VIRTUAL TABLE t USING fts5(body, tokenize='{terms.TOKENIZER}')")
        database.execute("INSERT INTO t VALUES ('zebra')")
        for text in heaps(300, (*PIECES, " NOT ", " NEAR(", "body:", "^")):
            query = " OR ".join(map(terms.quoted, terms.query_terms(f"{text} zebra")))
            assert database.execute("SELECT body FROM t WHERE t MATCH ?", [query]).fetchall() == [("zebra",)]
