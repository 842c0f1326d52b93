import pytest

from mnemo import aging


@pytest.mark.parametrize(
    ("memory_type", "age", "validations", "expected"),
    [
        ("preference", 29, 0, 0.6),
        ("preference", 30, 0, 0.5),
        ("preference", 90, 0, 0.4),
        ("decision", 180, 0, 0.65),
        ("context", 14, 0, 0.5),
        ("observation", 7, 0, 0.45),
        ("observation", 30, 0, 0.3),
        ("learning", 900, 3, 0.75),
        ("semantic", 900, 3, 0.8),
    ],
)
def test_confidence_by_type_and_age(memory_type, age, validations, expected):
    assert aging.confidence(aging.MEMORY_TYPES[memory_type].confidence, memory_type, age, validations) == expected


def test_layers_start_at_their_bounds():
    assert [aging.layer(weight) for weight in (0.7, 0.69, 0.3, 0.29)] == ["active", "dormant", "dormant", "deep"]


@pytest.mark.parametrize(
    ("new", "old", "new_wins"),
    [
        ((0, 0.7), (0, 0.8), True),
        ((0, 0.3), (5, 0.9), False),
        ((0, 0.5), (900, 0.9), True),
        ((40, 0.8), (0, 0.8), False),
    ],
)
def test_the_newer_prevails_unless_clearly_less_confident(new, old, new_wins):
    assert aging.prevails(aging.Claim(*new), aging.Claim(*old))[0] is new_wins
