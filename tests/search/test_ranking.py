from hypothesis import given
from hypothesis import strategies as st

from mnemo.search.ranking import Candidate, Match, Meaning, Origin, Search, rank
from mnemo.search.schema import Entry

SMALL, LARGE = Search(50, 50, tokens=16), Search(10_000, 50, tokens=16)
PARAPHRASE = Match(meaning=Meaning(0.45, 0.4))


def note(path, match, origin=Origin.THIS_PROJECT, role="note"):
    return Candidate(Entry("vault", role, path=path), match, origin)


def order(candidates, search=SMALL):
    return [each.candidate.entry.path for each in rank(candidates, search)]


def test_a_stray_word_yields_to_a_paraphrase_and_that_to_a_whole_identifier():
    stray, identifier = Match(0.5, 0.3, Meaning(0.2, 0.3)), Match(1.0, 1.0, Meaning(0.1, 0.5))
    assert order([note("a", stray), note("b", PARAPHRASE), note("c", identifier)]) == ["c", "b", "a"]


def test_of_equal_matches_this_projects_is_first_but_a_much_better_note_wins():
    equal = [note(origin.name, PARAPHRASE, origin) for origin in reversed(Origin)]
    exact = note("exact", Match(1.3, 1.0, Meaning(0.7, 0.8)), Origin.VAULT)
    for search in (SMALL, LARGE):
        assert order([*equal, exact], search) == [
            "exact",
            "THIS_PROJECT",
            "NO_PROJECT",
            "INSTRUCTIONS",
            "OTHER_PROJECT",
            "VAULT",
        ]


def test_among_many_notes_one_must_come_nearer_to_be_an_answer():
    def is_weak(origin, search):
        return rank([note("a", PARAPHRASE, origin)], search)[0].is_weak

    assert not is_weak(Origin.VAULT, SMALL) and not is_weak(Origin.THIS_PROJECT, LARGE)
    assert is_weak(Origin.VAULT, LARGE)


def test_a_long_list_with_every_word_answers_a_look_up_but_no_question():
    listing = [note("list", Match(0.1, 1.0, Meaning(0.25, 0.45, 200)), Origin.VAULT)]
    assert rank(listing, LARGE)[0].is_weak
    assert not rank(listing, LARGE._replace(is_a_look_up=True))[0].is_weak


def test_common_words_scattered_over_a_long_note_yield_to_a_paraphrase():
    page = note("page", Match(1.7, 1.0, Meaning(0.3, 0.5, 7)), Origin.VAULT)
    first, second = rank([page, note("memory", PARAPHRASE)], LARGE)
    assert (first.candidate.entry.path, first.is_weak, second.is_weak) == ("memory", False, True)


def test_one_instruction_file_does_not_fill_the_list():
    entries = [Entry("rule", "note", digest=str(n), path="AGENTS.md", row=n) for n in range(8)]
    passages = [Candidate(entry, Match(1.0, 1.0), Origin.INSTRUCTIONS) for entry in entries]
    assert order([*passages, note("memory", Match(0.6, 1.0))], Search()).index("memory") == 3


def test_a_memory_in_two_homes_comes_once_with_its_better_score():
    (only,) = rank([note("a", Match(0.4, 1.0)), note("a", Match(0.9, 1.0))], Search())
    assert only.score == 0.9


share = st.floats(0, 1)
matches = st.builds(Match, share, share, st.none() | st.builds(Meaning, share, share, st.integers(1, 200)))


@given(st.lists(st.tuples(matches, st.sampled_from(Origin)), max_size=8), st.randoms())
def test_the_order_does_not_depend_on_the_order_given(found, random):
    candidates = [note(str(number), *each) for number, each in enumerate(found)]
    assert rank(random.sample(candidates, len(candidates)), LARGE) == rank(candidates, LARGE)
