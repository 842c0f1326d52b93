import json

import pytest

from mnemo.vault.links import scan


def test_an_empty_machine_is_healthy(world):
    assert "Nothing needs attention" in world.run("health", "--strict").stdout
    assert not world.vault.exists()


def test_text_is_one_screen_with_the_worst_first(world):
    notes = {f"Atom — N{n}.md": f"[[Ghost {n}]] #tag{n} [[CLAUDE.md]]" for n in range(60)}
    world.make_vault({**notes, "Bad.md": "---\na: @b\n---\n[[\x1b]]"})
    lines = world.run("health").stdout.splitlines()
    assert len(lines) <= 40
    assert "61 notes, 1 error" in lines[0]
    assert lines[4].startswith("  Bad.md:2: ")
    in_full = world.run("health", "--check", "unresolved").stdout
    assert in_full.count("has no note yet") == 61
    assert "\x1b" not in in_full


def test_strict_fails_on_errors_only(world):
    vault = world.make_vault({"A.md": "![[gone.png]]"})
    world.run("health", "--strict")
    (vault / "B.md").write_text("---\na: @b\n---\n")
    first = world.json("health", "--strict", code=1)["findings"][0]
    assert {"check", "severity", "path", "line", "target", "message", "fix"} <= set(first)
    assert (first["check"], first["path"]) == ("bad_frontmatter", "B.md")
    world.run("health", "--strict", "--check", "orphan", "--vault", world.base / "Unmounted", code=1)


def test_a_markdown_report_adds_no_link_or_tag_to_the_vault(world):
    vault = world.make_vault({"A.md": "[[Ghost]] [[a`b]] ![[x.png]] [[Linkd note]] #once", "Linked note.md": "[[A]]"})
    (vault / "x [[A]] #tag `.md").write_text("")
    for _ in range(2):
        world.run("health", "--output", vault / "Health.md")
    text = (vault / "Health.md").read_text(encoding="utf-8")
    assert "`[[Ghost]]`" in text
    assert scan(text) == ([], [])


def test_output_takes_its_format_from_the_name_and_spares_notes(world):
    vault = world.make_vault({"A.md": "mine"})
    world.run("health", "--output", "r.json")
    assert json.loads((world.home / "r.json").read_text(encoding="utf-8"))["notes"] == 1
    world.run("health", "--output", "r.html")
    assert (world.home / "r.html").read_text(encoding="utf-8").lower().startswith("<!doctype html")
    assert "not an earlier report" in world.run("health", "--output", vault / "A.md", code=2).stderr
    assert (vault / "A.md").read_text() == "mine"


@pytest.mark.parametrize(
    "options",
    [["--rename"], ["--dry-run"], ["--check", "nope"], ["--output", "no/such.md"], ["--json", "--format=html"]],
)
def test_bad_usage_gets_one_line(world, options):
    assert world.run("health", *options, code=2).stderr.count("\n") == 1
