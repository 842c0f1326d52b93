import pytest

from mnemo.markdown.lines import bullet_items, demote_headings, read_line, read_lines

NOTE = "---\ntags:\n- a\n---\n# T\n- ```\n  # code\n  ```\n<!--\n- off\n-->\n## End"


def test_an_item():
    line = read_line("  9)  [x] Ship it")
    assert (line.indent, line.marker, line.gap, line.next_marker) == ("  ", "9)", "  ", "10)")
    assert (line.content, line.task) == ("[x] Ship it", ("x", "Ship it"))


@pytest.mark.parametrize(
    ("text", "level", "title"), [("## C#", 2, "C#"), (" # A b ##  ", 1, "A b"), ("###", 3, ""), ("# #tag", 1, "#tag")]
)
def test_a_heading(text, level, title):
    assert (read_line(text).level, read_line(text).title) == (level, title)


@pytest.mark.parametrize("text", ["#tag", "####### seven", "    # code", "-O2", "**bold**", "1.5 s", "---", ""])
def test_neither(text):
    assert (read_line(text).marker, read_line(text).level) == ("", 0)


def test_frontmatter_is_skipped_and_code_and_comments_are_hidden():
    found = [line.hidden or line.marker or line.level for line in read_lines(NOTE)]
    assert found == [1, "-", "code", "code", "comment", "comment", "comment", 2]
    assert next(read_lines(NOTE, skip_frontmatter=False)).text == "---"


def test_holding_only_leaves_lines_out():
    assert list(read_lines(NOTE, holding="#")) == [line for line in read_lines(NOTE) if "#" in line.text]
    assert all(NOTE.split("\n")[line.number - 1] == NOTE[line.start : line.end - 1] for line in read_lines(NOTE))


def test_bullet_items_are_found_after_an_open_fence():
    assert list(bullet_items("```\n- a\n\n  - b\n\n+ c")) == [("a\n\n- b", (4, 15)), ("c", (16, 19))]


def test_demote_headings():
    assert demote_headings("# a\n### b\n```\n# c\n```\n###### d", 3) == "#### a\n##### b\n```\n# c\n```\n###### d"
