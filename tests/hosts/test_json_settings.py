import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mnemo.hosts.json_settings import with_value

KEYS = st.sampled_from(["mcp", "mnemo", "a // b", '"', "/*"])
OBJECTS = st.recursive(st.dictionaries(KEYS, st.nothing()), lambda inner: st.dictionaries(KEYS, inner), max_leaves=6)


@given(OBJECTS, st.sampled_from([None, 2, "\t"]))
def test_only_that_value_changes(settings, indent):
    edited = with_value(json.dumps(settings, indent=indent), ("mcp", "mnemo"), {"args": ["a,]"]})
    assert json.loads(edited) == {**settings, "mcp": {**settings.get("mcp", {}), "mnemo": {"args": ["a,]"]}}}
    assert with_value(edited, ("mcp", "mnemo"), {"args": ["a,]"]}) == edited


def test_comments_closing_commas_and_indentation_stay():
    before, after = '// Mine {\n{\n\t"url": "http://a", /* } */\n\t"mcp": {', '\n\t\t"x": 1, // last\n\t},\n}\n'
    assert with_value(before + after, ("mcp", "mnemo"), True) == f'{before}\n\t\t"mnemo": true,{after}'


@pytest.mark.parametrize(("text", "cause"), [("[]", "it is not an"), ('{"mcp": 1}', "`mcp` is not"), ("{", "line 1")])
def test_what_is_in_the_way_is_named(text, cause):
    with pytest.raises(ValueError, match=cause):
        with_value(text, ("mcp", "mnemo"), 1)
