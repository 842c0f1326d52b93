import json
import os
import sys

import pytest

import mnemo
from mnemo.health import leaks
from tests.support.health import found, report
from tests.support.world import write_files

TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hJ3kL6"
PROSE = "The deploy job needs two approvals before it runs."


def curated(number, text=PROSE, extra=""):
    return f"---\ntype: atom\nkind: fact\nid: {note_id(number)}\n{extra}---\n{text}\n"


def note_id(number):
    return f"01a1f0c2-0000-7000-8000-{number:012}"


def test_frontmatter_that_does_not_parse_is_given_with_its_line(world):
    world.make_vault({"A.md": "---\r\nok: 1\r\nby: @me\r\n---\r\n", "T.md": "---\nday: {{date}} x\n---\n"})
    assert [(each.path, each.line, each.severity) for each in found("bad_frontmatter")] == [
        ("A.md", 3, "error"),
        ("T.md", 2, "info"),
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_bad_names(world):
    names = ("C# tips.md", "Why?.md", "CON.md", "a#b/x.md", "Todo.md", "todo.md", "Node 20.1.md", "Console.md")
    world.make_vault(dict.fromkeys(names, ""))
    assert {each.path: each.severity for each in found("bad_name")} == {
        **dict.fromkeys(("C# tips.md", "todo.md"), "error"),
        **dict.fromkeys(("Why?.md", "CON.md", "a#b"), "warning"),
    }


def test_a_sync_conflict_copy_is_reported_once(world):
    copy = "Plan (Conflicted copy laptop 202701090800).md"
    world.make_vault({"Plan.md": PROSE, copy: PROSE})
    assert [(each.check, each.target) for each in report().findings if each.path == copy] == [
        ("sync_conflict", "Plan.md")
    ]


def test_duplicates_are_notes_that_say_the_same(world):
    world.make_vault(
        {
            "A.md": PROSE,
            "A copy.md": PROSE.encode("utf-8-sig"),
            **{f"{film}.md": f"---\ndirector: {film}\n---\nWrite your review of it here.\n" for film in "XY"},
            **dict.fromkeys(("Day 1.md", "Day 2.md"), "## Notes\n\n![[Daily.base]]\n"),
            "One.md": curated(1, "First."),
            "Two.md": curated(1, "Second."),
        }
    )
    assert [(each.path, each.target) for each in found("duplicate")] == [("Two.md", "One.md"), ("A copy.md", "A.md")]


def test_oversized_notes(world):
    world.make_vault({"Huge.md": "x " * 3_000_000, "Large.md": "x " * 200_000, "Fine.md": "x " * 60_000})
    assert [(each.path, each.severity) for each in found("oversize")] == [("Huge.md", "warning"), ("Large.md", "info")]


def test_age_counts_from_the_later_of_date_and_review(world, monkeypatch):
    monkeypatch.setenv("MNEMO_TODAY", "2027-03-02")
    headers = {
        "At limit": "type: atom\ndate: 2027-01-01",
        "Past limit": "type: atom\ndate: 2026-12-31",
        "Reviewed": "type: atom\ndate: 2020-01-01\nreviewed: 2027-02-01",
        "Molecule": "type: molecule\ndate: 2026-12-31",
        "Short ttl": "ttl: 7\ndate: 2027-01-01",
        "Untyped": "date: 2001-01-01",
    }
    world.make_vault({f"{name}.md": f"---\n{header}\n---\n" for name, header in headers.items()})
    assert [each.path for each in found("stale")] == ["Short ttl.md", "Past limit.md"]


def test_a_replaced_note_is_not_stale_duplicate_or_in_conflict(world):
    old = "date: 2020-01-01\n"
    world.make_vault(
        {
            "Old.md": curated(1, extra=f"{old}superseded_by: {note_id(3)}\nconflicts_with: [{note_id(3)}]\n"),
            "Merged.md": curated(2, extra=old),
            "New.md": curated(3, extra=f"parents: [{note_id(2)}]\nconflicts_with: [{note_id(1)}]\n"),
        }
    )
    assert found("stale", "duplicate", "conflict") == []


def test_an_open_conflict_is_listed_once(world):
    world.make_vault({f"{n}.md": curated(n, f"Port {n}.", f"conflicts_with: [{note_id(3 - n)}]\n") for n in (1, 2)})
    (conflict,) = found("conflict")
    assert (conflict.path, conflict.target, "mnemo resolve" in conflict.fix) == ("1.md", "2.md", True)


def test_topics_and_stats(world):
    notes = {f"N{n}.md": f"---\ndate: 2027-0{1 + n % 2}-01\n---\n#postgres #queues [[MOC — Queue]]" for n in range(5)}
    world.make_vault({**notes, "MOC — Queue.md": "---\ndate: 2026-12-01\n---\n#moc #postgers"})
    assert [each.target for each in found("topic_gap")] == ["postgres"]
    assert [(each.target, "#postgres" in each.fix) for each in found("rare_tag")] == [("postgers", True)]
    result = report()
    assert result.stats == (
        {"untyped": 5, "moc": 1},
        {"2026-12": 1, "2027-01": 3, "2027-02": 2},
        [("MOC — Queue.md", 5)],
        5,
    )
    nodes, edges = result.network()
    assert {nodes[to].path for _, to in edges} == {"MOC — Queue.md"}


def test_a_missing_vault_and_its_held_save_are_reported(world):
    world.configure({"vault": str(world.base / "Unmounted")})
    mnemo.save("Invoices go out on the third.", kind="fact")
    assert [(each.check, each.severity) for each in found("vault", "outbox")] == [
        ("vault", "error"),
        ("outbox", "error"),
    ]
    assert "Invoices" in found("outbox")[0].message
    assert "Invoices" not in found("outbox", for_agent=True)[0].message


@pytest.mark.parametrize(
    "options", [["--all"], ["--json"], ["--format", "markdown"], ["--format", "html"], ["--fix", "--dry-run"]]
)
def test_a_secret_is_never_printed(world, options):
    world.make_vault(
        {
            "A.md": f"[[CLAUDE.md]]\nUse {TOKEN} for CI. [[{TOKEN}]] #{TOKEN}\npassword: Xk29fjs81kd\n[[Xk29fjs81kd]]",
            f"key {TOKEN}.md": "[[Gone]]",
            "Xk29fjs81kd.md": f"[[key {TOKEN}]]",
        }
    )
    printed = world.run("health", *options).stdout.lower()
    assert "redacted" in printed
    assert TOKEN.lower()[8:] not in printed
    assert "xk29fjs81kd" not in printed
    assert {(each.path, each.line) for each in found("secret")} >= {
        ("A.md", 2),
        ("A.md", 3),
        ("key [REDACTED].md", None),
    }


def test_only_changed_notes_are_scanned_again(world, monkeypatch):
    vault = world.make_vault({"Clean.md": "x", "Edited.md": "y", "Leaky.md": TOKEN})
    for note in vault.iterdir():
        os.utime(note, (1e9, 1e9))
    assert [each.path for each in found("secret")] == ["Leaky.md"]
    write_files(vault, {"Edited.md": TOKEN, "Leaky.md": "revoked"})
    read, read_text = [], leaks.read_text
    monkeypatch.setattr(leaks, "read_text", lambda path: read.append(os.path.basename(path)) or read_text(path))
    assert [each.path for each in found("secret")] == ["Edited.md"]
    assert read == ["Edited.md", "Leaky.md"]


def test_an_agent_learns_nothing_of_private_notes(world):
    private = "---\nprivate: true\naliases: [Zed]\n---\n"
    world.make_vault(
        {
            "Hush diagnosis.md": f"{private}{PROSE} ",
            "Copy.md": PROSE,
            "Hush/Atom — Hush log.md": f"[[Hush ghost]] [[Open]] #hush {TOKEN}",
            "Hush/hush#scan.png": "",
            "Open.md": "[[Zed]] [[Hush diagnosis]] [[Nowhere]]",
        },
        recall={"exclude": ["Hush/"]},
    )
    assert "Hush ghost" in json.dumps(report().to_json())
    result = report(for_agent=True)
    assert "hush" not in json.dumps([result.to_json(), result.network().nodes]).lower()
    assert "Zed" not in json.dumps(result.to_json())  # an alias is a name too
    assert (result.notes, result.network().edges) == (2, [])
    assert [(each.check, each.path) for each in result.findings] == [("unresolved", "Open.md"), ("orphan", "Copy.md")]
