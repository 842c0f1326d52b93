import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mnemo
from mnemo.health.spelling import Speller
from mnemo.hosts import claude
from mnemo.projects import find_project
from tests.support.health import faults, found
from tests.support.world import write_files

LINK_CHECKS = ("unresolved", "phantom_link", "missing_hub")


@pytest.mark.parametrize(
    "text",
    [
        "[[Ops/Node 20.1]] [[node 20.1]] [[Node 20.1.md#Setup|the set-up]] [[#Here]]",
        "![[a.png|100x50]] ![x](img/a.png) [n](Ops/Node%2020.1.md) [n](<./Ops/Node 20.1>)",
        "| a |\n|---|\n| [[Node 20.1\\|label]] |",
        "```sh\n[[ -d x ]]\n```\n`[[Gone]]` <!-- [[Gone]] -->",
        "[[CLAUDE.md]] [[memory/Palace]] [[Cafe\u0301]]",
        "[licence](LICENSE) [hidden](.github/ci.yml) [folder](Ops/)",
        "[[<% tp.date.now() %>]] [[{{date}}]]",
    ],
)
def test_a_link_that_works_raises_nothing(world, text):
    others = ("Ops/Node 20.1.md", "img/a.png", "CLAUDE.md", "memory/Palace.md", "Café.md", "LICENSE", ".github/ci.yml")
    world.make_vault({"A.md": text, **dict.fromkeys(others, "")})
    assert found(*LINK_CHECKS) == []


def test_ghost_links_are_hints_ranked_by_how_many_notes_want_them(world):
    world.make_vault({"A.md": "[[Rare]]\n[[Wanted]] [[Wanted]]", "B.md": "[[wanted|it]]"})
    wanted, rare = found("unresolved")
    assert (wanted.target, wanted.path, wanted.line, wanted.others) == ("Wanted", "A.md", 2, ("B.md",))
    assert (rare.target, wanted.severity, rare.severity) == ("Rare", "info", "info")


@pytest.mark.parametrize(
    ("link", "meant"),
    [
        ("Kuberentes", "Kubernetes"),
        ("k8s", "Kubernetes"),
        ("Old/Kubernetes", "Kubernetes"),
        ("Retry budget", "Atom — Retry budget"),
        ("Atom - Retry budget", "Atom — Retry budget"),
        ("retry-budgets", "Atom — Retry budget"),
        ("2027-01-10", None),
        ("Redux", None),
    ],
)
def test_the_likely_target_is_named(world, link, meant):
    others = dict.fromkeys(("Atom — Retry budget.md", "2027-01-09.md", "Redis.md"), "")
    world.make_vault({"A.md": f"[[{link}]]", "Kubernetes.md": "---\naliases: [K8s]\n---\n", **others})
    (finding,) = found("unresolved")
    assert finding.severity == ("warning" if meant else "info")
    assert (f"[[{meant}]]" in finding.fix) == bool(meant)


@given(st.text("abcdef", min_size=6, max_size=14), st.integers(0, 13), st.integers(0, 3))
def test_any_single_slip_is_recognised(name, at, kind):
    at %= len(name) - 1
    head, tail = name[:at], name[at:]
    typed = head + (tail[1:], "z" + tail, "z" + tail[1:], tail[1] + tail[0] + tail[2:])[kind]
    assert Speller([(name, "it")]).meant(typed) == "it"
    assert Speller([(name, "it")]).meant(f"{head}zz{tail}") is None


def test_a_missing_attachment_or_typed_note_is_a_warning(world):
    world.make_vault({"MOC — Ops.md": "- [[Atom — Deleted]]\n![[gone.png]]"})
    assert {(each.target, each.severity) for each in found("unresolved")} == {
        ("Atom — Deleted", "warning"),
        ("gone.png", "warning"),
    }


def test_links_to_memory_and_project_files_are_phantoms(world, repo):
    write_files(claude.memory_dir(find_project()), {"feedback_tests.md": "x", "redis.md": "x"})
    world.make_vault({"A.md": "[[CLAUDE.md]] [[src/api/orders.py]] [[feedback_tests]] [[Redis]] [[Claude]]"})
    assert [each.target for each in found("phantom_link")] == ["CLAUDE.md", "src/api/orders.py", "feedback_tests"]
    assert [each.target for each in found("unresolved")] == ["Redis", "Claude"]


def test_an_orphan_is_a_note_that_no_other_note_links_to(world):
    canvas = json.dumps({"nodes": [{"file": "On canvas.md"}]})
    world.make_vault(
        {
            "Self.md": '---\nup: "[[In property]]"\n---\n[[Self]]',
            "Board.canvas": canvas,
            **dict.fromkeys(("On canvas.md", "In property.md", "Meta — Session Handoff.md", "Atom — Alone.md"), ""),
        }
    )
    assert [(each.path, each.severity) for each in found("orphan")] == [
        ("Atom — Alone.md", "warning"),
        ("Self.md", "info"),
    ]


def test_a_moc_counts_in_either_direction_and_through_a_hub(world):
    world.make_vault(
        {
            "MOC — Ops.md": "- [[Atom — Listed]]",
            "Ops.md": "See [[MOC — Ops]].",
            "Atom — Listed.md": "x",
            "Atom — By hub.md": "y\n\n## Links\n- [[Ops]]",
            "Atom — Loose.md": "z\n\n## Links\n- [[Atom — Listed]]",
            "Plain.md": "no type, so no duty",
        }
    )
    assert [each.path for each in found("no_moc")] == ["Atom — Loose.md"]
    assert [each.path for each in found("no_links_section")] == ["Atom — Listed.md"]


def test_templates_and_ignored_folders_raise_nothing(world):
    bad = "---\ntype: atom\nx: @y\n---\n[[Gone]] [[CLAUDE.md]] #once"
    world.make_vault(
        {
            ".obsidian/templates.json": '{"folder": "T"}',
            ".obsidian/app.json": '{"userIgnoreFilters": ["Old/"]}',
            **dict.fromkeys(("T/a#b.md", "Old/c#d.md", "Old/e (conflicted copy).md", ".trash/f.md"), bad),
        }
    )
    assert world.json("health")["findings"] == []


def test_what_mnemo_saves_raises_no_warning(world, repo):
    world.make_vault({"Postgres.md": "---\naliases: [Redis]\n---\n", "Reading.md": "A plain list.\n"})
    texts = {
        "decision": "We chose Redis over Memcached in src/api/orders.py; see [[Postgress]] and [[CLAUDE.md]].",
        "gotcha": "[[src/billing/sign.py]] fails on an empty body, as ![[trace.png]] shows; password=Xk29fjs81kd",
        "insight": "Queues hide overload until [[Atom — Later]] explains Kafka.",
        "session": "Moved the billing job to Kafka.",
    }
    for kind, text in texts.items():
        mnemo.save(text, kind=kind)
    mnemo.save("Brokers keep a week of events.", kind="fact", moc="Kafka", title="C#: a [bad] name?")
    mnemo.save("Terraform state is kept in S3.", kind="fact", moc="Terraform", links=["Terraform"])
    mnemo.save("The handbook covers on-call.", kind="source", moc="Reading")
    assert "Terraform.md" in world.notes()
    assert faults() == []
    assert found("unresolved")
