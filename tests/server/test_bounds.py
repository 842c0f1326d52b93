from hypothesis import given
from hypothesis import strategies as st

from mnemo.server.bounds import MAX_CHARS, as_text, bounded

texts = st.builds(
    lambda text, times: text * times, st.sampled_from(["a ", '"', "\x01", "\ud800"]), st.integers(0, 9000)
)
values = st.recursive(
    texts | st.floats() | st.dates() | st.none(),
    lambda inner: (
        st.builds(lambda item, times: [item] * times, inner, st.integers(0, 4))
        | st.dictionaries(texts, inner, max_size=4)
    ),
    max_leaves=5,
)


@given(st.fixed_dictionaries({"status": st.just("saved"), "a": values, "b": values}))
def test_any_result_fits_and_keeps_its_fields(result):
    fitted = bounded(result)
    assert len(as_text(fitted).encode().decode()) <= MAX_CHARS
    assert fitted["status"] == "saved" and set(fitted) >= set(result)


def test_only_a_result_that_was_cut_says_so():
    assert bounded({"hits": ["a"] * 5}) == {"hits": ["a"] * 5}
    assert bounded({"hits": ["a"] * 500}) == {"hits": ["a"] * 100, "truncated": True}
