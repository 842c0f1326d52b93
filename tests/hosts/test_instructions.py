import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from mnemo.errors import MnemoError
from mnemo.hosts import instructions, marked

PIECES = ["word", " ", "\n", "\n\n", "```", "~~~", "`", "---", "- ", "1. ", "# ", "> ", "    ", "\t", "\\", "@a.txt"]
PIECES += ["<!--", "-->", "<pre>", "<!-- mnemo:saved:end -->", "**"]
texts = st.lists(st.sampled_from(PIECES), max_size=14).map("".join).filter(lambda text: "word" in text)


def test_items_are_top_level_entries_and_paragraphs():
    text = "# A\n\nIntro\nwraps\n\n* One\n  * inner\n\n  more\n* Two\n\n"
    text += "<!--\n- no\n-->\n## B\n---\n2) Three\n```\n- x\n```\n"
    assert [item[:5] for item in instructions.items(text)] == [
        ("Intro\nwraps", 3, 4, "", "A"),
        ("One\n* inner\n\nmore", 6, 9, "* ", "A"),
        ("Two", 10, 10, "* ", "A"),
        ("Three\n```\n- x\n```", 17, 20, "2) ", "B"),
    ]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "- New\n"),
        ("# T", "# T\n\n- New\n"),
        ("* a\n* b\n\n## Next\n", "* a\n* b\n* New\n\n## Next\n"),
        ("9. a", "9. a\n10. New\n"),
        ("- a\n\n- b\n", "- a\n\n- b\n\n- New\n"),
        ("A paragraph.\n", "A paragraph.\n\nNew\n"),
        ("```\nopen\n", "```\nopen\n```\n\nNew\n"),
    ],
)
def test_an_item_takes_the_style_of_the_one_before(before, after):
    last = next(reversed(instructions.items(before)), None)
    assert instructions.add_item(before, "New", after=last) == after


@pytest.mark.parametrize(
    ("text", "item"),
    [
        ("Pin @types/node", r"- Pin \@types/node"),
        ("Pin `@types/node`", "- Pin `@types/node`"),
        ("Run `npm i @types/node` first", r"- Run `npm i \@types/node` first"),
        ("Mail ops@example.com @ noon", "- Mail ops@example.com @ noon"),
        ("Do:\n```\n@cache\n<!-- x -->", "- Do:\n  ```\n  @cache\n  <!-- x -->\n  ```"),
        ("Keep\n<!-- x -->\nand <b>", "- Keep\n  \\<!-- x -->\n  and <b>"),
    ],
)
def test_only_what_the_host_would_act_on_is_escaped(text, item):
    assert instructions.render_item(text) == item


@settings(max_examples=400)
@example(r"word\\@a.txt", ())
@given(texts, st.sampled_from([(), ("*.py", "a/**")]))
def test_any_text_stays_one_item_that_imports_nothing(text, only_for):
    content = f"- First\n{instructions.render_item(text, only_for=only_for)}\n- Last\n"
    file = marked.with_section("# Mine\n", "saved", content)

    first, item, last = instructions.items(file)
    assert (first.text, last.text, item.only_for) == ("First", "Last", only_for)
    assert instructions.item_key(item.text) == instructions.item_key(text)
    assert instructions.imports(file) == []
    assert content in instructions.without_comments(file)
    assert file[slice(*marked.find_section(file, "saved"))] == content


def test_markers_in_a_code_block_are_only_text():
    example = f"```\n{marked.with_section('', 'saved', '')}```\n"
    assert marked.find_section(example, "saved") is None


def test_a_lone_marker_is_reported():
    with pytest.raises(MnemoError, match="line 2"):
        marked.find_section("# Mine\n<!-- mnemo:saved:begin -->\nMy own text\n", "saved")
