import codecs
import os
import stat

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mnemo.changes import disk, hunks, journal
from mnemo.changes.executor import Change
from mnemo.errors import MnemoError, UnavailableError
from mnemo.textfile import decode

lines = st.lists(st.sampled_from(["", "a", "b", "- c", "# d", "é"]), max_size=12)


def append(path, line="new"):
    Change("test", "", "").apply(lambda plan: plan.edit(path, lambda text: f"{text}{line}\n"))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"a\r\nb\r\n", b"a\r\nb\r\nnew\r\n"),
        (b"a\r\nb\nc\r\n", b"a\r\nb\nc\r\nnew\r\n"),
        (b"a\rb\r", b"a\rb\rnew\r"),
        (codecs.BOM_UTF8 + b"a\n", codecs.BOM_UTF8 + b"a\nnew\n"),
        (b"caf\xe9\n", b"caf\xe9\nnew\n"),
    ],
)
def test_an_edit_keeps_encoding_and_line_ends(tmp_path, before, after):
    path = tmp_path / "n.md"
    path.write_bytes(before)
    append(path)
    assert path.read_bytes() == after


@pytest.mark.parametrize("before", ["a\r\n".encode("utf-16"), "abc\n".encode("utf-16-be")])
def test_a_file_in_utf16_is_not_edited(tmp_path, before):
    path = tmp_path / "n.md"
    path.write_bytes(before)
    with pytest.raises(MnemoError, match="health --fix"):
        append(path)
    assert path.read_bytes() == before


@given(st.binary(max_size=40), st.sampled_from([b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE]))
def test_decoding_loses_no_byte(data, bom):
    decoded = decode(bom + data)
    assert decoded.encode(decoded.raw) == bom + data


def test_mode_and_symlink_stay(tmp_path):
    real, link = tmp_path / "real.md", tmp_path / "link.md"
    real.write_text("a\n")
    real.chmod(0o640)
    link.symlink_to(real)
    append(link)
    assert link.is_symlink()
    assert (real.read_text(), stat.S_IMODE(real.stat().st_mode)) == ("a\nnew\n", 0o640)
    assert sorted(os.listdir(tmp_path)) == ["link.md", "real.md"]


def test_a_read_only_file_is_not_replaced(tmp_path):
    path = tmp_path / "n.md"
    path.write_text("a\n")
    path.chmod(0o444)
    with pytest.raises(PermissionError):
        append(path)
    assert journal.entries()[0].steps == []


def test_an_editor_that_saves_after_the_plan_is_not_overwritten(tmp_path):
    path = tmp_path / "n.md"
    path.write_text("a\n")

    def planner(plan):
        plan.edit(path, lambda text: text + "ours\n")
        path.write_text("a\ntheirs\n")

    Change("test", "", "").apply(planner)
    assert path.read_text() == "a\ntheirs\nours\n"


def test_an_editor_that_saves_at_the_last_instant_is_not_overwritten(tmp_path, monkeypatch):
    if not disk._atomic_swap():
        pytest.skip("only Linux can exchange two files")
    path = tmp_path / "n.md"
    path.write_text("a\n")
    check = disk._expect

    def check_then_edit(*args):
        check(*args)
        monkeypatch.setattr(disk, "_expect", check)
        (tmp_path / "swap").write_text("a\ntheirs\n")
        os.replace(tmp_path / "swap", path)

    monkeypatch.setattr(disk, "_expect", check_then_edit)
    append(path)
    assert path.read_text() == "a\ntheirs\nnew\n"


def test_a_root_that_has_vanished_is_not_made_again(tmp_path):
    root = tmp_path / "gone"
    with pytest.raises(UnavailableError):
        Change("test", "", "").apply(lambda plan: plan.write(root / "a" / "n.md", "x"), root)
    assert not root.exists()


@given(lines, lines, st.booleans())
def test_reversing_a_diff_gives_the_old_text(old, new, large):
    padding = [f"line {number}" for number in range(600 * large)]
    before, after = ("".join(f"{line}\n" for line in each + padding + each) for each in (old, new))
    assert hunks.reverse(after, hunks.diff(before, after), untouched=True) == (before, [])


def test_a_torn_journal_line_costs_only_itself(world, tmp_path):
    append(tmp_path / "a.md")
    with open(world.mnemo_home / "journal/current.jsonl", "ab") as file:
        file.write(b'{"version":1,"id":"x","ev')
    append(tmp_path / "b.md")
    assert [len(entry.steps) for entry in journal.entries()] == [1, 1]


def test_the_journal_is_bounded(world, tmp_path, monkeypatch):
    monkeypatch.setattr(journal, "ROTATE_BYTES", 2000)
    for number in range(60):
        append(tmp_path / "a.md", number)
    assert sum(path.stat().st_size for path in (world.mnemo_home / "journal").iterdir()) < 6000
    assert journal.entries()[-1].steps[0]["hunks"][0][2] == ["59"]
