"""Markdown that is not UTF-8 is never corrupted, and `--fix` converts it whole."""

import json

import pytest

import mnemo
from mnemo.changes import journal
from mnemo.hosts.claude import memory_dir
from mnemo.projects import find_project
from tests.support.world import outcome, snapshot, write_files

WIDE = ["utf-16", "utf-16-le", "utf-16-be", "utf-32"]


@pytest.fixture
def files(world, repo):
    world.make_vault()
    return {
        world.vault / "MOC — shop.md": "# Café\r\n\r\nA zebra’s crème, 5 €\r\n",
        memory_dir(find_project(repo)) / "MEMORY.md": "# Café\r\n\r\n- Ask Zoë\r\n",
        repo / ".claude/rules/python.md": '---\npaths:\n  - "*.py"\n---\n- Say “naïve”\n',
    }


def write(files, encoding):
    for path, text in files.items():
        write_files(path.parent, {path.name: text.encode(encoding)})


@pytest.mark.parametrize("encoding", [*WIDE, "cp1252"])
def test_it_is_named_converted_whole_and_undone(world, files, encoding):
    write(files, encoding)
    findings = world.json("health", "--check", "encoding")["findings"]
    assert {world.vault / each["path"] for each in findings if each["fixable"]} == set(files)
    world.run("health", "--check", "encoding", "--fix")
    assert {path: path.read_bytes().decode() for path in files} == files
    assert world.json("recall", "zebra crème")["results"][0]["path"] == "MOC — shop.md"
    assert world.json("health", "--check", "encoding")["findings"] == []
    world.run("undo")
    assert {path: path.read_bytes() for path in files} == {path: text.encode(encoding) for path, text in files.items()}


@pytest.mark.parametrize("encoding", WIDE)
def test_a_save_waits_for_a_wide_file_to_be_converted(world, files, encoding):
    write(files, encoding)
    receipt = mnemo.save("We chose Postgres for the audit log", kind="decision")
    mnemo.save("Keep functions short", kind="rule", paths=["*.py"])
    assert all(path.read_bytes() == text.encode(encoding) for path, text in files.items())
    assert all("health --fix" in outcome(receipt, name).reason for name in ("obsidian", "memory_dir"))
    world.run("health", "--fix")
    world.run("retry")
    assert all("Postgres" in path.read_text() for path in list(files)[:2])


def test_a_stray_byte_stays_and_the_new_line_is_utf8(world, repo):
    before = "# Café\n\n- [[Crème]]\n- caf".encode() + b"\xe9\n"
    moc = world.make_vault({"MOC — shop.md": before}) / "MOC — shop.md"
    mnemo.save("Zoë keeps the keys", kind="fact")
    assert moc.read_bytes() == before + "- [[Atom — Zoë keeps the keys]]\n".encode()
    world.run("health", "--check", "encoding", "--fix")
    assert moc.read_bytes().decode() == "# Café\n\n- [[Crème]]\n- café\n- [[Atom — Zoë keeps the keys]]\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Кэш живёт в Redis", "cp1251"),
        ("Příliš žluťoučký kůň", "cp1250"),
        ("Dziękuję, ładny dzień", "cp1250"),
        ("Bugün hava çok güzel, ağaçlar yeşil", "cp1254"),
        ("テスト、データ", "shift_jis"),
    ],
)
def test_another_code_page_is_named_and_left(world, text, encoding):
    before = snapshot(world.make_vault({"Note.md": text.encode(encoding)}))
    [finding] = world.json("health", "--check", "encoding", "--fix")["findings"]
    assert (finding["fixable"], snapshot(world.vault)) == (False, before)


@pytest.mark.parametrize("is_converted", [False, True])
@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_a_step_that_wrote_in_the_files_own_encoding_still_undoes(world, repo, encoding, is_converted):
    """The first release did so. Its journal has the text alone, as this one's does."""
    before = "# Café\n\n- [[Crème]]\n"
    moc = world.make_vault({"MOC — shop.md": before}) / "MOC — shop.md"
    receipt = mnemo.save("Zoë keeps the keys", kind="fact")
    assert "utf" not in json.dumps(journal.entries()[-1].steps).replace("utf-8", "")
    moc.write_bytes(moc.read_text().encode(encoding))
    if is_converted:
        world.run("health", "--check", "encoding", "--fix")
    world.run("undo", receipt.id)
    assert moc.read_bytes() == before.encode("utf-8" if is_converted else encoding)
