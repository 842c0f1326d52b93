import random
import re

import pytest
from markdown_it import MarkdownIt

from mnemo.markdown.code import code_spans, fenced_blocks

PREFIXES = ["", "", "", "", " ", "  ", "   ", "    ", "\t", "> ", ">", "- ", "* ", "+ ", "1. ", "2) ", "-   ", "-\t"]
LINES = [
    *["", "", "", "W", "W", "W", "W W", "# W", "## `W` W", "---", "===", "* * *", "-"],
    *["```", "```", "````", "``` W", "~~~", "~~~~", "~~~ W `", "``` W ``` W"],
    *["`W` W", "W ` W", "W `` W ` W", "W \\` W", "`W\\` W", "W \\\\`W`"],
]
HTML_LINES = ["<!-- W -->", "<!-- W", "W -->", "W <!-- W -->", "W <!-- W", "W `<!--` W", "<pre>", "W</pre>"]


def random_document(rng, lines):
    numbers = iter(range(1000))
    chosen = (
        "".join(rng.choices(PREFIXES, k=rng.choice([0, 1, 1, 2, 3]))) + rng.choice(lines)
        for _ in range(rng.randint(1, 8))
    )
    return re.sub("W", lambda _: f"w{next(numbers)}", "\n".join(chosen))


def words_in_code(text):
    return {word for start, end in code_spans(text) for word in re.findall(r"w\d+", text[start:end])}


def words_in_code_by_markdown_it(parser, text):
    code = []
    for token in parser.parse(text):
        if token.type in ("fence", "code_block", "html_block"):
            code += [token.info, token.content]
        code += [child.content for child in token.children or [] if child.type in ("code_inline", "html_inline")]
    return set(re.findall(r"w\d+", " ".join(code)))


def is_comparable(parser, text):
    """markdown-it-py departs from CommonMark on tabs in quotes, indented `>`, and indented lazy lines."""
    if re.search(r">.*\t|(?:    |\t) *>", text):
        return False
    tokens, lines = parser.parse(text), text.expandtabs(4).split("\n")
    paragraph_ends = {token.map[1] for token in tokens if token.type == "paragraph_open"}
    code_starts = {token.map[0] for token in tokens if token.type == "code_block"}
    return not any(lines[line].lstrip(">").startswith("    ") for line in paragraph_ends & code_starts)


@pytest.mark.parametrize("lines", [LINES, LINES + HTML_LINES], ids=["code", "comments"])
def test_agrees_with_markdown_it_about_what_is_code(lines):
    rng, parser = random.Random(1), MarkdownIt("commonmark")
    documents = [text for _ in range(2000) if is_comparable(parser, text := random_document(rng, lines))]
    assert len(documents) > 1500
    for text in documents:
        assert words_in_code(text) == words_in_code_by_markdown_it(parser, text), text


def test_spans_are_sorted_and_apart():
    rng = random.Random(2)
    for _ in range(2000):
        text = random_document(rng, LINES + HTML_LINES)
        edges = [0, *(edge for span in code_spans(text) for edge in span), len(text)]
        assert edges == sorted(edges), text


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("a `b` c", ["`b`"]),
        ("```sh\nx\n```\ny", ["```sh\nx\n```"]),
        ("````\n```\nx\n```\n````", ["````\n```\nx\n```\n````"]),
        ("> ```\n> x\nafter", ["```\n> x"]),
        ("- a\n\t- b\n\t\t- c", []),
        ("text\n\n    x\n", ["    x"]),
        ("`a\n\nb`", []),
        ("| ` | x |\n| ` | y |", []),
        ("<!-- a\n\nb --> c `d`", ["<!-- a\n\nb -->", "`d`"]),
        ("<STYLE>\n\na { color: #fff }\n</STYLE>", ["<STYLE>\n\na { color: #fff }\n</STYLE>"]),
    ],
)
def test_finds_code(text, code):
    assert [text[start:end] for start, end in code_spans(text)] == code


@pytest.mark.parametrize(
    ("text", "closer"), [("~~~~\nx", "~~~~"), ("<!-- x\n", "-->"), ("```\nx\n```", ""), ("- ```\n  x", "")]
)
def test_says_what_closes_a_block_left_open(text, closer):
    assert fenced_blocks(text).closer == closer
