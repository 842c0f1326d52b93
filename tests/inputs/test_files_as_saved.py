"""Files as people really keep them give the clean file's result, or a message that names the cause."""

import json
import os
import sys
import unicodedata
from pathlib import Path

import pytest

import mnemo
from mnemo.hosts import claude
from mnemo.projects import find_project
from tests.support.world import note_of, write_files

FORMS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "unmarked utf-16": lambda text: text.encode("utf-16-be"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "no final newline": lambda text: text.rstrip("\n").encode(),
}
needs_links = pytest.mark.skipif(sys.platform == "win32", reason="making symlinks needs a privilege")


def nfd(text):
    return unicodedata.normalize("NFD", text)


@pytest.mark.parametrize("form", FORMS)
def test_every_kind_of_file_in_one_form(world, repo, form):
    encode = FORMS[form]
    note = "---\nTags: [café]\nDATE: 9 Jan 2027\n---\nA zebra in the café\n"
    vault = world.make_vault({"Note.md": encode(note)})
    write_files(world.mnemo_home, {"config.json": encode(json.dumps({"Vault": str(vault)}, indent=1) + "\n")})
    topic = "---\nname: b\ndescription: The okapi café\nmetadata:\n  type: project\n---\nAn okapi\n"
    index = "# Memory\n\n- [Okapi](b.md) — giraffe\n"
    write_files(claude.memory_dir(find_project(repo)), {"b.md": encode(topic), "MEMORY.md": encode(index)})
    write_files(repo, {".claude/rules/a.md": encode('---\npaths:\n  - "db/**"\n---\n- Ask the tapir\n')})
    if "16" in form or "1252" in form:
        assert len(world.json("health", "--check", "encoding")["findings"]) >= 3
        world.run("health", "--check", "encoding", "--fix")

    queries = "".join(json.dumps({"Query": word}) + "\n" for word in ("zebra", "okapi", "giraffe", "tapir"))
    answers = world.run("recall", "--batch", "-", "--json", stdin=encode(queries)).stdout.splitlines()
    zebra, okapi, giraffe, tapir = (json.loads(line)["results"][0] for line in answers)
    assert (zebra["path"], zebra["date"], zebra["snippet"]) == ("Note.md", "2027-01-09", "A zebra in the café")
    assert okapi["title"] == "The okapi café"
    assert Path(giraffe["path"]).name == "b.md"
    assert tapir["title"] == "Ask the tapir"


def test_a_vault_from_macos(world):
    moc = nfd("MOC — Café.md")
    note = f"---\ntype: atom\n---\n{nfd('Crème brûlée needs a torch')}\n"
    vault = world.make_vault({moc: "- [[Crème]]\n", nfd("Atom — Crème.md"): note})
    assert mnemo.save("Crème brûlée needs a torch", kind="fact").status == "duplicate"
    mnemo.save("The espresso machine is descaled on Mondays", kind="fact", moc="Café")
    assert [name for name in world.notes() if "Caf" in name] == [moc]
    assert "espresso" in (vault / moc).read_text(encoding="utf-8")
    assert world.json("show", "Crème")["path"] == nfd("Atom — Crème.md")
    assert world.json("show", "Atom — Crème.md")["path"] == nfd("Atom — Crème.md")


def test_a_decomposed_prefix_and_folder_give_the_same_type_and_title():
    from mnemo.config import Config
    from mnemo.vault.note import parse_note

    config = Config({"taxonomy": {"idea": {"prefix": "Idée é-"}, "diary": {"folder": "Journée"}}})
    assert parse_note(nfd("Idée é-Plan.md"), "", config).title == "Plan"
    assert parse_note(nfd("Journée/Plan.md"), "", config).type == "diary"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_name_that_is_not_utf8_is_reported(world):
    world.make_vault({os.fsdecode(b"caf\xe9.md"): "Text\n", "Good.md": "A zebra\n"})
    findings = world.json("health")["findings"]
    assert [each["path"] for each in findings if "not UTF-8" in each["message"]] == ["caf?.md"]


@needs_links
def test_links_are_written_through_and_loops_passed_over(world, repo):
    vault = world.make_vault({"Good.md": "A zebra\n"})
    folder = claude.memory_dir(find_project(repo))
    real = write_files(world.base / "real", {"index.md": "# Memory\n", "moc.md": "- [[Good]]\n"})
    rules = repo / ".claude/rules"
    for place in (vault, folder, rules):
        place.mkdir(parents=True, exist_ok=True)
        (place / "loop.md").symlink_to("loop.md")
        (place / "again").symlink_to(".")
    (folder / "MEMORY.md").symlink_to(real / "index.md")
    (vault / "MOC — shop.md").symlink_to(real / "moc.md")

    receipt = mnemo.save("We chose Postgres for the audit log", kind="decision", moc="shop")
    assert note_of(receipt).is_file()
    assert all("Postgres" in (real / name).read_text(encoding="utf-8") for name in ("index.md", "moc.md"))
    assert mnemo.save("Always quote names", kind="rule", paths=["db/**"]).status == "saved"
    assert [hit["path"] for hit in world.json("recall", "zebra")["results"]] == ["Good.md"]
    assert world.json("health")["notes"] == 3


@needs_links
@pytest.mark.parametrize(
    ("name", "target", "cause"),
    [
        (".mnemo/config.json", "config.json", "symbolic links"),
        (".mnemo/config.json", "gone.json", "links to a file that is missing"),
        (".mnemo", ".mnemo", "symbolic links"),
    ],
)
def test_a_broken_link_in_the_set_up_is_named(world, name, target, cause):
    (world.home / name).parent.mkdir(exist_ok=True)
    (world.home / name).symlink_to(target)
    assert cause in world.run("recall", "zebra", code=2).stderr


@needs_links
def test_a_vault_or_index_that_is_a_loop_holds_its_share(world, repo):
    index = claude.memory_dir(find_project(repo)) / "MEMORY.md"
    index.parent.mkdir(parents=True)
    for loop in (index, world.base / "vault"):
        loop.symlink_to(loop.name)
    world.configure({"vault": str(world.base / "vault")})
    receipt = mnemo.save("We chose Postgres for the audit log", kind="decision")
    assert {each.name for each in receipt.backends if each.status == "held"} == {"obsidian", "memory_dir"}


def test_an_ambiguous_date_is_named(world):
    world.make_vault({"Either.md": "---\ndate: 01/02/2027\n---\n", "Clear.md": "---\ndate: 13/02/2027\n---\n"})
    (finding,) = (each for each in world.json("health")["findings"] if each["check"] == "bad_frontmatter")
    assert finding["path"] == "Either.md"
    assert "01/02/2027" in finding["message"]


@pytest.mark.parametrize("utf8_mode", ["", "0"])
def test_a_locale_that_is_not_utf8(world, utf8_mode):
    world.run("save", "--kind", "fact", "Кэш живёт в Redis", env={"LC_ALL": "C", "PYTHONUTF8": utf8_mode})
    assert "Atom — Кэш живёт в Redis.md" in world.notes()
