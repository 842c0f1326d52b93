from hypothesis import given
from hypothesis import strategies as st

from mnemo.hosts.claude import globs
from mnemo.hosts.claude.path_index import PathIndex

NAMES = st.sampled_from(["src", "Src2", "a.py", "a_b.PY", "ab", "[id]", "é", "x-y.ts", "test_a.py", "a b", "*"])
PATHS = st.lists(st.lists(NAMES, min_size=1, max_size=4).map("/".join), max_size=25)
PIECES = [
    "/",
    "/",
    "*",
    "**",
    "?",
    "[a-s]",
    "\\[id\\]",
    "{a,src}",
    "!",
    "src",
    "a",
    "b",
    ".py",
    "test_",
    "é",
    "2",
    "\\*",
]
GLOBS = st.lists(st.lists(st.sampled_from(PIECES), min_size=1, max_size=5).map("".join), min_size=1, max_size=3)


@given(PATHS, st.lists(GLOBS, max_size=10))
def test_it_finds_what_trying_every_path_finds(paths, scopes):
    index = PathIndex(paths)
    for scope in scopes:
        expected = [path for path in paths if globs.matches(scope, path)]
        assert (index.matching(scope), index.matches_any(scope)) == (expected, bool(expected))


def test_a_glob_is_tried_only_on_paths_that_have_its_words(monkeypatch):
    tried, matches = [], globs.matches
    monkeypatch.setattr(globs, "matches", lambda scope, path: tried.append(path) or matches(scope, path))
    index = PathIndex(f"packages/p{number % 100}/src/f{number}.ts" for number in range(5000))
    for number in range(100):
        assert index.matches_any([f"packages/p{number}/**/*.ts"])
        assert not index.matches_any([f"packages/p{number}/**/*.rs", f"**/gone{number}*", f"packages/q{number}/**"])
    assert len(tried) == 100
