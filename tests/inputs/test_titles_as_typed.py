"""A claim reads as it was typed wherever it is shown. Only its file's name is escaped."""

import json

import pytest

import mnemo
from mnemo.hosts import claude
from mnemo.projects import find_project
from mnemo.vault.links import scan
from tests.support.world import note_of, properties_of

CLAIMS = [
    "Uploads fail ~1/10 on I/O errors, see #42",
    "Uploads need x != 0.5 and n < 3",
    "Uploads: `a || b` is not `a ?? b` in C#",
    "Uploads use Api::current() for a Vec<u8> since v2.1",
]


@pytest.mark.parametrize("is_given", [False, True])
@pytest.mark.parametrize("claim", CLAIMS)
def test_every_reader_sees_the_claim(world, repo, claim, is_given):
    world.make_vault()
    saving = ("Uploads changed last week.", "--title", claim) if is_given else (claim,)
    assert world.json("save", *saving, "--kind", "gotcha")["title"] == claim
    (note,) = world.vault.glob("Atom*")
    assert f"\n# Atom — {claim}\n" in note.read_text("utf-8")
    files = {path.name: path.read_text("utf-8") for path in claude.memory_dir(find_project(repo)).iterdir()}
    assert claim in files.pop("MEMORY.md").replace(r"\|", "|")
    assert claim in files.popitem()[1]
    assert world.json("recall", "uploads")["results"][0]["title"] == claim
    assert claim in world.run("hook", "SessionStart", stdin=json.dumps({"cwd": str(repo)})).stdout
    for ref in (claim, claim.replace("`", ""), note.name, note.stem.removeprefix("Atom — ")):
        assert world.json("show", ref)["path"] == note.name
    assert [each for each in world.json("health")["findings"] if each["severity"] != "info"] == []
    world.run("forget", claim, "--yes")
    assert not note.exists()


@pytest.mark.parametrize("title", ["See [[Nowhere]] and [a](b.md)", "Tell #ops", "50%% off <!-- x", "`[[a]]` is #1"])
def test_a_heading_adds_no_link_tag_or_comment(world, title):
    receipt = mnemo.save("Some words here", kind="fact", title=title)
    found = scan(note_of(receipt).read_text("utf-8"))
    assert ([link.target for link in found.links], found.tags) == (["MOC — General"], [])
    assert world.json("show", receipt.id)["title"] == title


def test_a_namesake_keeps_its_title_and_its_number_is_no_version(world):
    receipts = [mnemo.save(text, kind="fact", title="Use Vue") for text in ("For the shop.", "Admin pages too.")]
    assert note_of(receipts[1]).name == "Atom — Use Vue (2).md"
    assert world.json("show", "Use Vue (2)")["title"] == "Use Vue"


def test_a_name_that_a_person_gave_is_the_title(world):
    world.make_vault({"a∕b.md": "---\ntype: atom\nmemory_type: semantic\naliases: [a/b]\n---\n# a/b\n"})
    receipt = mnemo.save(CLAIMS[0], kind="fact")
    note_of(receipt).rename(world.vault / "Atom — Flaky uploads.md")
    assert [world.json("show", ref)["title"] for ref in (receipt.id, "a∕b.md")] == ["Flaky uploads", "a∕b"]


def test_a_link_given_by_title_reaches_the_note(world):
    first = note_of(mnemo.save(CLAIMS[0], kind="fact"))
    second = note_of(mnemo.save("Disks wear out", kind="insight", links=[CLAIMS[0]], cites=[CLAIMS[0]]))
    assert f"- [[{first.stem}]]" in second.read_text("utf-8")
    assert properties_of(second)["cites"] == [f"[[{first.stem}]]"]


def test_a_note_with_an_escaped_heading_shows_its_alias(world):
    name = "Atom — Retries fail 1-10 on I-O errors"
    header = "---\ntype: atom\nkind: fact\nid: 01a2abad-8204-70a2-800f-61704dde916a\n"
    header += 'aliases: ["Retries fail 1/10 on I/O errors"]\n---'
    world.make_vault({f"{name}.md": f"{header}\n# {name}\n\nRetries fail 1/10 on I/O errors\n"})
    assert world.json("recall", "retries")["results"][0]["title"] == "Retries fail 1/10 on I/O errors"
