import json

import pytest

from mnemo.vault.canvas import read_canvas
from mnemo.vault.links import Link, replace_links, scan


@pytest.mark.parametrize(
    ("text", "targets"),
    [
        ("[[N]] [[N.md]] [[Dir/N|label]] [[N#H#Sub]] [[ N #^b]]", ["N", "N.md", "Dir/N", "N", "N"]),
        ("| [[N\\|label]] | ![[a.png|100x50]] |", ["N", "a.png"]),
        ("[[Ops/Node 20.1]] [[N|a [b]]] [[N|`x`]] [[[N]]]", ["Ops/Node 20.1", "N", "N", "N"]),
        ("%% [[N]] %% [[M]](aside)", ["N", "M"]),
        ('[a](My%20N.md#H) [b](<My N> "t") ![c [d]](a(1).png)', ["My N.md", "My N", "a(1).png"]),
        ("[![a](a.png)](N.md)", ["N.md", "a.png"]),
        ("[[#H]] [[]] [[a\nb]] \\[[N]] [a](#H) [a]() a](N) [a](b c)", []),
        ("[a](https://x.y/N.md) [a](mailto:a@b) [a](<zotero://x>) [a](//x.y) [[1]](https://x.y)", []),
        ("```\n[[ -d x ]]\n```\n`[[N]]` <!-- [[N]] -->\n\n    [a](N)", []),
        ('---\nup: "[[A]]"\nsee:\n  - \'[[It\'\'s]]\'\nb: ["[[B|b]]", "[c](C.md)"]\n---\n', ["A", "It's", "B", "C.md"]),
        ('---\na: [[A]]\n# b: "[[B]]"\nc: say "[[C]]"\n---\n', []),
        ('---\nbroken: @x\nup: "[[A]]"\n---\n[[B]]', ["A", "B"]),
    ],
)
def test_finds_links(text, targets):
    assert [link.target for link in scan(text).links] == targets


def test_links_know_where_they_are():
    assert scan("`a`\n![[ N#H|l]]\n\n[x](A%20B.md#H)").links == [
        Link("N", line=2, start=4, end=15, target_start=8, target_end=9, embed=True, wiki=True),
        Link("A B.md", line=4, start=17, end=32, target_start=21, target_end=29, embed=False, wiki=False),
    ]


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        ("#db, #CI/cd. #db **#bold** #缓存，#x #🌱 #y2027", ["db", "ci/cd", "bold", "缓存", "🌱", "y2027"]),
        ("# Heading\n#2027 a#b https://x.y/#c `#d` \\#e [[N #f]] [g](#h)", []),
        ('<b style="color: #fff">a < b #real</b>', ["real"]),
        ("<table>\n<tr><td>accent: #fff</td></tr>\n</table>\n\n#real", ["real"]),
        ("---\ntitle: a #b\n---\n#c", ["c"]),
    ],
)
def test_finds_tags(text, tags):
    assert scan(text).tags == tags


def test_replace_links_swaps_whole_links_outside_code():
    text = "![[A|a]] [[B]] `[[A]]` [![i](A)](A)"
    assert replace_links(text, lambda link: "X" if link.target == "A" else None) == "X [[B]] `[[A]]` X"


@pytest.mark.parametrize("unit", ["[", "[[a|", "](", "[a](b(", "` ``", "a <!--", "> ", "- ", "\\", " #", "- a\n\t"])
def test_long_runs_of_markup_hide_no_later_link(unit):
    assert scan(unit * 20_000 + "\n\n[[End]]").links[-1].target == "End"


def test_canvas_links():
    nodes = [{"type": "file", "file": "Dir/A.md"}, {"text": "[[B]] `[[C]]`"}, {"url": "https://x.y"}, 7]
    assert read_canvas(json.dumps({"nodes": nodes})).targets == ["Dir/A.md", "B"]
    assert not any(read_canvas(broken).targets for broken in ("{broken", "[]", '{"nodes": 1}'))


@pytest.mark.parametrize(
    ("text", "targets"),
    [
        ("$f[i](x)$ and $[[1,2]]$, 设$g[j](y)$为", []),
        ("$$\nA = [[1,2]] #b\n\n\\text{ #c } f[i](x)\n$$\n[[N]]", ["N"]),
        ("> $$\n> [[1,2]]\n> $$\n\nso $$[[3,4]]$$ holds", []),
        ("$5 and [[N]] for $6", ["N"]),
        ("5$ and [[N]] for 6$, or $5 ([[M]]) to US$6", ["N", "M"]),
        ("$HOME/[[N]]:$PATH and ${A}[[M]]${B}", ["N", "M"]),
        ("\\$a [[N]] b\\$ and `$` [[M]] x$", ["N", "M"]),
        ("it costs $$ at [[N]]\n\nand $$ at [[M]]", ["N", "M"]),
        ("$$\n[[N]]", ["N"]),
        ("[[Cost in $]] and $x$ and [[N|$y$]]", ["Cost in $", "N"]),
        ("[[$HOME]] or [[a$]], [[$]] and [[$]]", ["$HOME", "a$", "$", "$"]),
    ],
)
def test_mathematics_has_no_links_or_tags(text, targets):
    found = scan(text)
    assert ([link.target for link in found.links], found.tags) == (targets, [])
