import itertools

from mnemo.relations import pairing
from mnemo.relations.pairing import alike_pairs

FILLER = [f"The nightly export for tenant {number} is checked every morning." for number in range(400)]


def test_a_rewording_with_synonyms_is_paired_and_a_stranger_is_not():
    texts = ["Six developers make up the mobile team.", "Invoices are PDFs.", "The mobile team has six engineers."]
    assert alike_pairs(texts) == [(0, 2)]


def test_a_repeat_is_found_among_texts_of_one_template():
    texts = [*FILLER, FILLER[250].replace("every morning", "every morning, as agreed")]
    pairs = alike_pairs(texts)
    assert (250, 400) in pairs
    assert len(pairs) <= len(texts)


def test_a_repeat_is_found_though_all_its_words_are_common(monkeypatch):
    monkeypatch.setattr(pairing, "_MENTIONS", 20)
    slots = ["red green blue pink", "apple plum pear lime", "Oslo Lima Rome Bern", "crate barrel sack jar"]
    texts = ["A {} {} goes to {} in a {}.".format(*words) for words in itertools.product(*map(str.split, slots))]
    assert (200, len(texts)) in alike_pairs([*texts, texts[200].replace("A ", "The ")])


def test_a_claim_is_paired_with_a_long_text_that_holds_it():
    long = " ".join(f"Step{number}x follows gate{number}y." for number in range(40)) + " Backups are kept for 14 days."
    assert alike_pairs([long, "Backups are kept for 30 days."]) == [(0, 1)]


def test_the_comparisons_for_each_text_are_bounded(monkeypatch):
    compared, likeness = [], pairing._likeness
    monkeypatch.setattr(pairing, "_likeness", lambda *pair: compared.append(pair) or likeness(*pair))
    alike_pairs(FILLER)
    assert 0 < len(compared) <= 24 * len(FILLER)


def test_texts_without_words_are_in_no_pair():
    assert alike_pairs([]) == alike_pairs(["", "…", ""]) == []
