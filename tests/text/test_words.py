import pytest

from mnemo.text.stemming import overlap, stem_prefix, stem_set
from mnemo.text.words import has_humps, split_cjk, split_humps, stop_word_counts, without_contractions


def test_identifiers_split_at_their_humps():
    assert split_humps("getHTTPPort, s3Bucket, URLs and E2E") == "get HTTP Port, s3 Bucket, URLs and E2E"


@pytest.mark.parametrize("word", ["getUser", "OrderService", "IDisposable", "s3Bucket"])
def test_words_with_humps(word):
    assert has_humps(word)


@pytest.mark.parametrize("word", ["order", "Order", "URL", "URLs", "E2E", "v2025", "Jean-Luc", "缓存", ""])
def test_words_without_humps(word):
    assert not has_humps(word)


def test_chinese_comes_in_pairs():
    assert split_cjk("Redis数据库", with_singles=False) == ["redis", "数据", "据库"]
    assert split_cjk("缓存", with_singles=True) == ["缓存", "缓", "存"]


def test_contractions_go_and_quotes_stay():
    assert without_contractions("we’ll read `Plan`'s 'd' flag") == "we read `Plan` 'd' flag"


def test_stop_words_show_the_language():
    assert stop_word_counts(["The", "und", "der", "pero", "cache"]) == (1, 2, 1)


def test_forms_of_a_word_share_a_stem():
    assert overlap(stem_set("Testing the миграции"), stem_set("миграция tests")) == 1
    assert overlap(stem_set("the"), stem_set("")) == 0
    assert stem_prefix("Policies") == "polici"
    assert stem_prefix("policy") == "polic"
