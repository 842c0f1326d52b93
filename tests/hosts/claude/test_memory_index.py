import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from mnemo.hosts.claude import memory_index, rollover
from mnemo.hosts.claude.index_rows import RowContent, cells, width

NEW = RowContent("new.md", "Use UTC", ["cron", "TZ"], "2027-01-09", "project")


def files(text):
    return [row.file for row in memory_index.rows(text)]


def listing(count, name="old", hook="hook"):
    return "".join(f"- [{name} {number}]({name}-{number:03}.md) — {hook}\n" for number in range(count))


def own_age(file):
    return file if file.startswith("own") else None


@pytest.mark.parametrize(
    ("index", "row"),
    [
        ("- [A](a.md) — hook\n", "- [Use UTC](new.md) — cron, TZ"),
        ("* **[A](a.md)**: hook\n", "* [Use UTC](new.md): cron, TZ"),
        ("9. `a.md` - hook\n", "10. `new.md` - Use UTC; cron, TZ"),
        ("- [[a]] — hook\n", "- [[new]] — Use UTC; cron, TZ"),
        ("- a.md: hook\n  goes on\n", "- new.md: Use UTC; cron, TZ"),
        ("- [A](a.md)\n  - [B](b.md)\n", "- [Use UTC](new.md) — cron, TZ"),
        (memory_index.SKELETON, "| [Use UTC](new.md) | cron, TZ |"),
        ("| File | Read when |\n|-|-|\n| `a.md` | x |\n", "| `new.md` | Use UTC; cron, TZ |"),
        (
            "| Topic | File | Updated | Notes |\n|:-|-|-|-|\n| A | [a.md](a.md) | 2020 | x |\n",
            "| Use UTC | [new.md](new.md) | 2027-01-09 | cron, TZ |",
        ),
        ("| File |\n|-|\n", "| [Use UTC](new.md) — cron, TZ |"),
        ("| Port | Use |\n|-|-|\n| 80 | web |\n", "\n- [Use UTC](new.md) — cron, TZ"),
    ],
)
def test_a_new_row_takes_the_files_style(index, row):
    assert memory_index.add_row(index, NEW) == f"{index}{row}\n"
    assert files(f"{index}{row}\n")[-1] == "new.md"


@pytest.mark.parametrize("title", ["`a || b` is not `a ?? b`", "a[0] < `b[i]` in Vec<u8>", r"Avoid C:\Temp, see #4"])
def test_a_row_shows_its_title_as_typed(title):
    assert f"- [{title}](new.md)" in memory_index.add_row("- [A](a.md)\n", NEW._replace(title=title))
    assert f"[{title}]" in memory_index.add_row("", NEW._replace(title=title)).replace(r"\|", "|")


def test_a_title_that_opens_with_a_file_is_not_taken_for_the_rows_file():
    index = "| Topic | File | Notes |\n|-|-|-|\n| A | `a.md` | x |\n"
    assert files(memory_index.add_row(index, NEW._replace(title="`README.md` is generated"))) == ["a.md", "new.md"]


def test_a_row_goes_under_the_heading_for_its_type():
    index = "## Project\n- [A](a.md)\n\n## Reference\n- [B](b.md)"
    assert files(memory_index.add_row(index, NEW)) == ["a.md", "new.md", "b.md"]
    assert files(memory_index.add_row(index, NEW._replace(type="user"))) == ["a.md", "b.md", "new.md"]


@pytest.mark.parametrize("opening", ["```", "<!--"])
def test_a_row_stays_out_of_a_block_left_open(opening):
    assert files(memory_index.add_row(f"# T\n{opening}\nx\n", NEW)) == ["new.md"]


def test_rows_and_prose_are_told_apart():
    index = f"""---
see: "[X](x.md)"
---
# Memory
{rollover.ARCHIVE_LINK}
- Deploys: [see [v2]](./ops/my%20deploy.md#top)
- [B](<b c.md>) — hook
- Always read `README.md` first
- [Docs](https://example.com/a.md) and [page](a.mdx)
<!-- - [Hidden](hidden.md) -->
```
- [Code](code.md)
```
"""
    assert files(index) == ["ops/my deploy.md", "b c.md"]
    assert [number for number, _ in memory_index.prose(index)] == [8, 9, 11, 12, 13]


def test_the_archives_preface_is_no_memory():
    assert memory_index.prose(f"{rollover.ARCHIVE_SKELETON}\nA line of my own.\n") == [(5, "A line of my own.")]


def test_replacing_and_removing_touch_one_row():
    index = "1. [A](a.md) — x\n   more\n2. [B](b.md) — y\n"
    assert memory_index.replace_row(index, "a.md", NEW) == "1. [Use UTC](new.md) — cron, TZ\n2. [B](b.md) — y\n"
    assert memory_index.remove_row(index, "a.md") == "2. [B](b.md) — y\n"
    assert memory_index.replace_row(index, "c.md", NEW) == memory_index.remove_row(index, "c.md") == index


WORDS = st.lists(st.sampled_from([*"|[]()`\\<>{}\n\r *_😀я", "<!--", "a.md", "](x.md)", "word " * 9]), max_size=40).map(
    "".join
)


@given(WORDS, st.lists(WORDS, max_size=6), st.sampled_from([memory_index.SKELETON, "- [A](a.md) — x\n"]))
def test_any_words_make_one_short_row_that_links_its_file(title, triggers, index):
    added = memory_index.add_row(index, RowContent("new.md", title, triggers))
    (row,) = added.removeprefix(index).splitlines()
    assert width(row) <= 200
    assert files(added)[-1] == "new.md"
    assert 'href="new.md"' in MarkdownIt().enable("table").render(added)
    assert row.startswith("-") or len(cells(row)) == 2


def test_nothing_moves_while_the_index_fits():
    fitted = rollover.add(listing(199), NEW, own_age)
    assert not fitted.moved
    assert memory_index.measure(fitted.text).lines == 200


def test_own_rows_move_first_and_the_newer_half_stays():
    fitted = rollover.add(listing(190) + listing(10, "own"), NEW, own_age)
    assert [row.file for row in fitted.moved] == [f"own-{number:03}.md" for number in range(5)]
    assert fitted.text.startswith(rollover.ARCHIVE_LINK)


def test_the_archive_keeps_each_row_under_its_own_heading():
    table = "| File | When |\n|-|-|\n| `t.md` | x |\n"
    moved = memory_index.rows(f"- [A](a.md)\n  more\n\n{table}| `u.md` | y |\n")
    archive = rollover.archive(rollover.archive("# Old\n", moved[:2]), moved)
    assert archive == f"# Old\n\n- [A](a.md)\n  more\n\n{table}| `u.md` | y |\n"


BLOCKS = st.sampled_from(
    [
        listing(1, "a"),
        listing(90, "b"),
        listing(230, "c"),
        listing(70, "d", "long " * 60),
        "## Project\n",
        "A line of prose.\n" * 120,
        "x" * 26_000 + "\n",
        "<!-- note\n\n-->\n",
        "| File | When |\n|-|-|\n" + "".join(f"| `t{number}.md` | x |\n" for number in range(110)),
    ]
)


@settings(max_examples=40)
@given(st.lists(BLOCKS, unique=True, max_size=4).map("\n".join))
def test_in_any_index_the_newest_row_loads_and_nothing_is_lost(index):
    expected, prose = set(files(index)), [line for _, line in memory_index.prose(index)]
    archive = rollover.ARCHIVE_SKELETON
    for number in range(25):
        file = f"own-{number:03}.md"
        index, moved = rollover.add(index, NEW._replace(file=file), own_age)
        archive = rollover.archive(archive, moved)
        expected.add(file)
        assert memory_index.measure(index, crlf=True).loads(memory_index.find_row(index, file).line)
    assert sorted(files(index) + files(archive)) == sorted(expected)
    assert [line for _, line in memory_index.prose(index)] == prose
    assert index.count(rollover.ARCHIVE_LINK) == bool(files(archive))
