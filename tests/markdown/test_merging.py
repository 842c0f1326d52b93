import pytest

from mnemo.markdown.merging import ConflictError, merge_with_frontmatter


def merge(*heads, prefer=None):
    notes = (f"---\n{head}\n---\n" for head in heads)
    return merge_with_frontmatter(*notes, lambda *_: "", prefer).removeprefix("---\n").removesuffix("\n---\n")


@pytest.mark.parametrize(
    ("base", "mine", "theirs", "merged"),
    [
        ("a: 1\nb: 1", "a: 2\nb: 1", "a: 1", "a: 2"),
        ("tags: [a, b]", "tags: [a, c]", "tags:\n  - a\n  - b\n  - d", "tags: [a, d, c]"),
        ("a: 1", "a: 2", "a: 1\ndue: 2026-01-02", "a: 2\ndue: 2026-01-02"),
        ('"a": 1\nb: 1', '"a": 1\nb: 2', "a: 3\nb: 1", "a: 3\nb: 2"),
        ("  a: 1\n  b: 1", "  a: 2\n  b: 1", "  a: 1\n  b: 2", "  a: 2\n  b: 2"),
        ("  a: 1\n  b: 1", "  a: 2\n  b: 1", "a: 1\nb: 2", "  a: 2\n  b: 2"),
        ("a: 1\nb: 1", "a: [2\nb: 1", "a: 1\nb: 2", "a: [2\nb: 2"),
    ],
)
def test_both_sides_changes_are_kept(base, mine, theirs, merged):
    assert merge(base, mine, theirs) == merged


@pytest.mark.parametrize("rest", ["", "\nbroken: ["])
def test_a_property_that_both_changed_is_a_conflict_unless_a_side_is_preferred(rest):
    heads = [f"a: {number}{rest}" for number in range(3)]
    assert [merge(*heads, prefer=side) for side in ("mine", "theirs")] == heads[1:]
    with pytest.raises(ConflictError):
        merge(*heads)
