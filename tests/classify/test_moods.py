import pytest

from mnemo.classify.moods import clauses_of


@pytest.mark.parametrize(
    ("text", "moods"),
    [
        ("**Naming**: use nouns for tables", ["label", "order"]),
        ("Profiles are set in the workspace - do not override them (see `Cargo.toml`)", ["describes", "ban"]),
        ("When a column is renamed, keep the old one for a release", ["order"]),
        ("Cache entries are dropped at midnight", ["describes"]),
        ("Never retries. Always returns a list", ["describes", "describes"]),
        ("Added a flag; it was missing", ["did", "reports"]),
        ("No globals. Every handler must be pure", ["no", "must"]),
        ("", []),
    ],
)
def test_each_clause_has_a_mood(text, moods):
    assert [clause.mood for clause in clauses_of(text)] == moods


def test_a_chain_of_conditions_is_read_once():
    assert [clause.mood for clause in clauses_of("when x, " + "only if y, " * 60 + "stop it")] == ["order"]
