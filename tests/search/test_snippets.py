from mnemo.masking.secrets import mask
from mnemo.search.snippets import passage, snippet

FILLER = "Nothing much is said in this paragraph.\n\n" * 200


def test_a_passage_gives_the_snippet_that_the_whole_text_would():
    text = f"%% zebra crossing %%\n\n{FILLER}A zebra stood at the crossing.\n\n{FILLER}"
    terms = ["zebra", "crossing"]
    assert len(passage(text, terms)) < len(text) / 4
    assert snippet(passage(text, terms), terms) == snippet(text, terms)


def test_a_private_key_is_not_parted_from_its_heading():
    key = "-----BEGIN RSA " + "PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\n\n" + f"{'QUJD' * 16}\n" * 40
    text = f"{FILLER}{key}-----END RSA PRIVATE KEY-----\nzebra\n\n{FILLER}"
    assert "QUJD" not in mask(passage(text, ["zebra"]))[0]


def test_the_word_itself_is_shown_before_one_that_starts_alike():
    assert "a container" in snippet(f"They contain it.\n\n{FILLER}It is a container.\n\n{FILLER}", ["container"])
