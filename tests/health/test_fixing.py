import sys

import pytest

from tests.support.health import found
from tests.support.world import snapshot

FILES = {
    "Maps/MOC — Kafka.md": "# Kafka\n\n- [[Atom — Listed]]\n",
    "Atom — Listed.md": "Brokers.\n",
    "Atom — Kafka lag.md": "\ufeff---\r\nz: 1 # mine\r\n---\r\n"
    "See [[CLAUDE.md|the rules]], `[[CLAUDE.md]]`, [[Kafka]].\r\n",
    "Atom — No clue.md": "Nothing says where this belongs.\n",
}


def visible(vault):
    return {name: data for name, data in snapshot(vault).items() if not name.startswith(".")}


def test_a_report_and_a_dry_run_change_nothing(world):
    before = snapshot(world.make_vault(FILES))
    assert "--fix" in world.run("health").stdout
    assert "+See [[MOC — Kafka]]." in world.run("health", "--fix", "--dry-run").stdout
    assert snapshot(world.vault) == before


def test_fix_repairs_once_and_undo_takes_it_back(world):
    before = visible(world.make_vault(FILES))
    answer = world.json("health", "--fix")
    assert {each["check"] for each in answer["fixed"]} == {"phantom_link", "missing_hub", "no_moc", "no_links_section"}
    assert not any(each["fixable"] for each in answer["findings"])
    after = {name: data.decode() for name, data in visible(world.vault).items()}
    assert after == {
        "Maps/MOC — Kafka.md": "# Kafka\n\n- [[Atom — Listed]]\n- [[Atom — Kafka lag]]\n",
        "Maps/Kafka.md": "See [[MOC — Kafka]].\n",
        "Atom — Listed.md": "Brokers.\n\n## Links\n- [[MOC — Kafka]]\n",
        "Atom — Kafka lag.md": "\ufeff---\r\nz: 1 # mine\r\n---\r\n"
        "See the rules (`CLAUDE.md`), `[[CLAUDE.md]]`, [[Kafka]].\r\n\r\n## Links\r\n- [[MOC — Kafka]]\r\n",
        "Atom — No clue.md": FILES["Atom — No clue.md"],
    }
    assert world.json("health", "--fix")["fixed"] == []
    world.run("undo")
    assert visible(world.vault) == before


def test_a_repair_that_fails_does_not_stop_the_others(world):
    vault = world.make_vault({"A.md": "[[CLAUDE.md]]", "B.md": "[[AGENTS.md]]"})
    (vault / "A.md").chmod(0o444)
    assert "read-only" in world.run("health", "--fix").stderr
    assert visible(vault) == {"A.md": b"[[CLAUDE.md]]", "B.md": b"`AGENTS.md`"}


@pytest.mark.skipif(sys.platform == "win32", reason="Windows refuses such names")
def test_rename_takes_every_link_along(world):
    linking = (
        "---\nup: '[[Say {1}]]'\n---\n[[{0}]] [[dev/{0}#Part|it]] `[[C# tips]]` [[C]] ![[{2}|50]] [x](dev/{3}.md)\n"
    )
    canvas = '{{"nodes": [{{"file": "dev/{0}.md"}}, {{"text": "see [[{0}]]"}}]}}'
    before = visible(
        world.make_vault(
            {
                "dev/C# tips.md": "[[C# tips]]",
                'Say "hi".md': "",
                "a^b.png": b"\x89PNG",
                "A.md": linking.format("C# tips", '"hi"', "a^b.png", "C%23%20tips"),
                "Board.canvas": canvas.format("C# tips"),
                "Taken?.md": "one",
                "Taken.md": "two",
            }
        )
    )
    world.run("health", "--fix")
    assert visible(world.vault) == before
    world.run("health", "--fix", "--rename")
    assert visible(world.vault) == {
        "dev/C sharp tips.md": b"[[C sharp tips]]",
        "Say 'hi'.md": b"",
        "a b.png": b"\x89PNG",
        "A.md": linking.format("C sharp tips", "''hi''", "a b.png", "C%20sharp%20tips").encode(),
        "Board.canvas": canvas.format("C sharp tips").encode(),
        "Taken?.md": b"one",
        "Taken.md": b"two",
    }
    assert [each.target for each in found("unresolved")] == ["C"]
    world.run("undo")
    assert visible(world.vault) == before
