import datetime
import json
import uuid

import pytest

import mnemo
from mnemo.vault.links import scan
from tests.support.world import git, note_of, outcome, properties_of, snapshot

DECISION = "The audit log lives in Postgres because we query its JSON"


def links_of(path):
    return [link.target for link in scan(path.read_text()).links]


def test_a_note_and_its_moc(world, repo):
    receipt = mnemo.save(f"{DECISION}.\n\nSee schema.sql.", kind="decision", tags=["audit-log"], date="9 Jan 2027")
    commit = git(repo, "rev-parse", "HEAD")
    note = note_of(receipt)
    assert note == world.vault / f"Atom — {DECISION}.md"
    assert list(properties_of(note).items()) == [
        ("type", "atom"),
        ("kind", "decision"),
        ("tags", ["atom", "audit-log"]),
        ("date", datetime.date(2027, 1, 9)),
        ("source", f"api, shop@{commit[:7]}"),
        ("id", receipt.id),
        ("project", "shop"),
        ("confidence", 0.7),
        ("repo", f"commit:{commit[:12]}"),
        ("commit", commit),
        ("files", ["db/schema.sql"]),
    ]
    assert uuid.UUID(receipt.id).version == 7
    body = f"\n# Atom — {DECISION}\n\n{DECISION}.\n\nSee schema.sql.\n\n## Links\n- [[MOC — shop]]\n- [[Postgres]]\n"
    assert note.read_text().endswith(f"---\n{body}")
    assert (world.vault / "MOC — shop.md").read_text().endswith(f"# MOC — shop\n\n- [[Atom — {DECISION}]]\n")


@pytest.mark.parametrize(
    ("kind", "prefix", "homes"),
    [
        ("fact", "Atom", {"obsidian"}),
        ("insight", "Molecule", {"obsidian"}),
        ("decision", "Atom", {"obsidian", "memory_dir"}),
        ("gotcha", "Atom", {"obsidian", "memory_dir"}),
        ("source", "Source", {"obsidian"}),
        ("preference", "Atom", {"obsidian", "memory_dir"}),
        ("person", "Atom", {"obsidian"}),
        ("pattern", "Molecule", {"obsidian"}),
    ],
)
def test_each_kind_lands_in_its_homes_and_no_other_byte_changes(world, repo, kind, prefix, homes):
    before = snapshot(world.make_vault({"Old.md": b"\xef\xbb\xbf---\r\nz: @x\r\n---\r\n[[Gone]]", "a.png": b"\x89PNG"}))
    receipt = mnemo.save(DECISION, kind=kind)
    assert {each.name for each in receipt.backends if each.status == "written"} == homes
    after = snapshot(world.vault)
    assert set(after) - set(before) == {f"{prefix} — {DECISION}.md", "MOC — shop.md"}
    assert before.items() <= after.items()


def test_the_folder_comes_from_the_config_or_else_from_obsidian(world):
    settings = json.dumps({"newFileLocation": "folder", "newFileFolderPath": "Inbox"})
    world.make_vault({".obsidian/app.json": settings}, taxonomy={"source": {"folder": "Reading/Web"}})
    assert note_of(mnemo.save("One two", kind="fact")).parent == world.vault / "Inbox"
    assert note_of(mnemo.save("Three four", kind="source")).parent == world.vault / "Reading/Web"


def test_another_taxonomy_and_renamed_properties(world):
    world.make_vault(
        taxonomy={"resource": {"prefix": "", "tag": "res", "folder": "3 Resources"}, "area": {"prefix": "Area - "}},
        taxonomy_roles={"fact": "resource", "moc": "area"},
        links_section="## See also",
        properties={"type": "note_type", "id": "uid"},
    )
    receipt = mnemo.save("Backups run at noon", kind="fact", moc="Ops")
    assert world.notes() == ["3 Resources/Backups run at noon.md", "Area - Ops.md"]
    properties = properties_of(note_of(receipt))
    assert (properties["note_type"], properties["uid"], properties["tags"][0]) == ("resource", receipt.id, "res")
    assert "## See also\n- [[Area - Ops]]" in note_of(receipt).read_text()
    assert mnemo.save("Backups run at noon", kind="fact").id == receipt.id


def test_the_best_moc_gains_a_line_in_its_own_style_and_a_hub_note(world, repo):
    moc = b"# Postgres\r\n\r\n* [[Vacuum]]\r\n\r\nProse stays.\r\n"
    world.make_vault({"Maps/MOC — Postgres.md": moc, "Maps/MOC — Cooking.md": "# Food\n"})
    note = note_of(mnemo.save(DECISION, kind="decision"))
    assert links_of(note)[0] == "MOC — Postgres"
    expected = moc.replace(b"]]\r\n", f"]]\r\n* [[Atom — {DECISION}]]\r\n".encode())
    assert (world.vault / "Maps/MOC — Postgres.md").read_bytes() == expected
    assert (world.vault / "Maps/Postgres.md").read_text() == "See [[MOC — Postgres]].\n"


def test_no_hub_note_when_the_short_name_exists_anywhere(world):
    world.make_vault({"MOC — Postgres.md": "", "Tools/postgres.md": "mine"})
    mnemo.save(DECISION, kind="fact")
    assert len(world.notes()) == 3


@pytest.mark.parametrize("given", ["Infra", "moc — infra", "[[MOC — Infra]]", "Maps/MOC — Infra.md"])
def test_a_moc_by_any_of_its_names(world, given):
    world.make_vault({"Maps/MOC — Infra.md": "", "Infra.md": "See [[MOC — Infra]].\n"})
    assert links_of(note_of(mnemo.save("One two", kind="fact", moc=given))) == ["MOC — Infra"]
    assert links_of(world.vault / "Maps/MOC — Infra.md") == ["Atom — One two"]


def test_a_full_project_moc_goes_on_in_another(world, repo):
    world.make_vault({"MOC — shop.md": "- [[Old]]\n" * 14000})
    assert links_of(note_of(mnemo.save("One two", kind="fact"))) == ["MOC — shop (2)"]


def test_links_that_could_never_resolve_become_code(world):
    text = "See [[memory/db-notes]], [[CLAUDE.md|this]] and [r](.claude/rules/db.md), but [[Real]] and `[[AGENTS.md]]`"
    note = note_of(mnemo.save(text, kind="fact", title="T"))
    assert (
        "See `memory/db-notes`, `CLAUDE.md` and `.claude/rules/db.md`, but [[Real]] and `[[AGENTS.md]]`"
        in note.read_text()
    )
    assert mnemo.save(text, kind="fact").status == "duplicate"


def test_cites_and_a_links_block_are_used_as_given(world):
    block = "- [[MOC — General]]\n- [[B]] — explains the cause"
    note = note_of(mnemo.save("Redis is why", kind="insight", cites=["A", "[[B]]"], links_block=block, links=["C"]))
    assert list(properties_of(note).items())[4] == ("cites", ["[[A]]", "[[B]]"])
    assert note.read_text().endswith(f"## Links\n{block}\n- [[C]]\n")


@pytest.mark.parametrize("title", ["Redis: eviction", "yes", "2027-01-09", "@home", "[x]", "a#b.c/d", "字" * 200])
def test_any_title_gives_valid_yaml_and_a_portable_name(world, title):
    receipt = mnemo.save("Some text here", kind="decision", title=title, source=title)
    note = note_of(receipt)
    assert (receipt.title, properties_of(note)["source"]) == (title, title)
    assert note.stem == f"Atom — {title}" or properties_of(note)["aliases"] == [title]
    assert not set(note.stem) & set('#./\\:*?"<>|^[]')
    assert links_of(world.vault / "MOC — General.md") == [note.stem]


@pytest.mark.parametrize(
    "text",
    [
        "--- a --- b",
        "---\nplain words\n---\nmore",
        "one\n---\ntwo",
        "Run:\n```sh\nmake",
        "a\n\n## Links\n- b\n\n## History\n- 2020-01-01 founded: c\n\n## More\nd",
    ],
)
def test_text_stays_body_text(world, text):
    note = note_of(mnemo.save(text, kind="fact", title="T"))
    assert f"\n\n{text}\n" in note.read_text()
    assert links_of(note) == ["MOC — General"]
    assert mnemo.save(text, kind="fact").status == "duplicate"


def test_a_yaml_mapping_that_opens_the_text_gives_properties(world):
    text = "---\nTags: [DB]\ntitle: Given\nid: theirs\nauthor: A\nnested: {a: 1}\n---\nThe body"
    receipt = mnemo.save(text, kind="fact")
    properties = properties_of(note_of(receipt))
    assert (properties["tags"], properties["author"], properties["nested"]) == (["atom", "db"], "A", '{"a": 1}')
    assert (receipt.title, properties["id"]) == ("Given", receipt.id)


@pytest.mark.parametrize("tags", [['["db","ci"]'], ["db, ci"], ["#db", "#CI"]])
def test_tags_in_any_spelling(world, tags):
    assert properties_of(note_of(mnemo.save("x y", kind="fact", tags=[*tags, "Two Words"])))["tags"] == [
        "atom", "db", "ci", "two-words",
    ]  # fmt: skip


def test_tags_prefer_those_that_the_vault_uses(world):
    world.make_vault({"Old.md": "---\ntags: [audit-log]\n---\n"})
    assert "audit-log" in properties_of(note_of(mnemo.save(DECISION, kind="fact")))["tags"]


def test_one_title_never_overwrites_a_note_in_any_folder_or_case(world):
    world.make_vault({"Old/atom — deploy.md": "mine"})
    notes = [note_of(mnemo.save(f"Step {number} of it", kind="fact", title="Deploy")) for number in range(12)]
    assert len({note.stem.lower() for note in notes} - {"atom — deploy"}) == 12
    assert all(f"Step {number} of it" in note.read_text() for number, note in enumerate(notes))


def test_names_cannot_lead_out_of_the_vault(world, repo):
    world.make_vault()
    receipt = mnemo.save("x y", kind="fact", title="../../x", moc="/etc/x", project="../y", links=["../z"])
    assert outcome(receipt, "obsidian").status == "written"
    assert [name for name in snapshot(world.base) if name.endswith(".md") and not name.startswith("shop/")] == [
        f"Notes/{name}" for name in world.notes()
    ]
    assert all("/" not in name for name in world.notes())
