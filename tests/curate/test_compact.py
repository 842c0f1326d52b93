import datetime
import os

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import mnemo
from mnemo.backends.agent_store import compacting as store
from mnemo.backends.agent_store import compacting_files
from mnemo.backends.memory_dir import compacting as folder
from mnemo.compaction import prose
from mnemo.compaction.draft import Draft, essence
from mnemo.compaction.verify import LostFactError, verify
from mnemo.curate.compact import compact
from mnemo.hosts import claude
from mnemo.hosts.claude import memory_index
from mnemo.projects import find_project
from mnemo.workspace import Workspace
from tests.support.world import snapshot, write_files

INDEX = """# Project memory

## Build
The build needs Node 20.

```sh
# not a heading
make all
```

## Ports
| Service | Port |
|---|---|
| api | 8080 |

## Topics
- [Cache](cache.md) — Redis
- [Cache again](cache-2.md) — eviction surprises
- [Old](old.md) — the first importer
- [Style](style.md) — tone
- [Cache](cache.md) — Redis
- `docs/api.md` is generated, so never edit it
"""


def topic(text, kind="project"):
    return f"---\nname: x\nmetadata:\n  type: {kind}\n---\n\n{text}\n"


@pytest.fixture
def memory(repo):
    files = {
        "MEMORY.md": INDEX,
        "cache.md": topic("The cache holds sessions for 30 minutes."),
        "cache-2.md": topic("Cache holds sessions for 30 minutes"),
        "ttl.md": topic("The cache holds sessions for 45 minutes."),
        "old.md": topic("The importer was written in Perl."),
        "style.md": topic("Keep replies short.", "feedback"),
    }
    path = write_files(claude.memory_dir(find_project()), files)
    for name in ("old.md", "style.md"):
        os.utime(path / name, (1e9, 1e9))
    return path


def listed(path):
    return [row.file for row in memory_index.rows(path.read_text(encoding="utf-8"))]


def test_every_step_on_a_memory_folder(world, memory):
    (result,) = world.json("compact")["backends"]
    notes = ["notes-build.md", "notes-ports.md", "notes-topics.md"]
    assert listed(memory / "MEMORY.md") == ["cache.md", "style.md", *notes, "ttl.md"]
    assert listed(memory / "MEMORY-archive-index.md") == ["old.md"]
    assert memory_index.prose((memory / "MEMORY.md").read_text(encoding="utf-8")) == []
    build, ports, rest = ((memory / name).read_text() for name in notes)
    assert build.endswith("## Build\nThe build needs Node 20.\n\n```sh\n# not a heading\nmake all\n```\n")
    assert ports.endswith("| Service | Port |\n|---|---|\n| api | 8080 |\n")
    assert "never edit it" in rest
    assert not (memory / "cache-2.md").exists()
    assert "eviction surprises" in (memory / "cache.md").read_text(encoding="utf-8")
    assert [pair["paths"] for pair in result["contradictions"]] == [["cache.md", "ttl.md"]]


def test_a_dry_run_and_a_second_run_change_nothing_and_undo_restores_all(world, memory):
    (memory / "MEMORY.md").write_bytes(b"\xef\xbb\xbf" + INDEX.replace("\n", "\r\n").encode())
    before = snapshot(memory)
    assert "-The build needs Node 20." in world.run("compact", "--dry-run").stdout
    assert snapshot(memory) == before
    world.run("compact")
    after = snapshot(memory)
    assert after["MEMORY.md"].count(b"\n") == after["MEMORY.md"].count(b"\r\n")
    assert world.json("compact")["id"] is None
    assert snapshot(memory) == after
    world.run("undo")
    assert snapshot(memory) == before


def test_an_index_past_the_cut_loads_whole_afterwards(world, repo):
    rows = "".join(f"- [T{n}](t{n}.md) — {'a long hook, ' * (30 if n == 249 else 1)}end\n" for n in range(250))
    files = {"MEMORY.md": "Some prose.\n" * 210 + rows, **{f"t{n}.md": f"Fact {n}\n" for n in range(250)}}
    memory = write_files(claude.memory_dir(find_project()), files)
    world.run("compact")
    assert memory_index.measure((memory / "MEMORY.md").read_text(encoding="utf-8")).cut_at is None
    assert len({*listed(memory / "MEMORY.md"), *listed(memory / "MEMORY-archive-index.md")}) == 251
    assert "a long hook, " * 30 in (memory / "t249.md").read_text(encoding="utf-8")
    assert world.json("compact")["id"] is None


def test_saved_memories_age_by_their_date_and_a_lost_index_is_rebuilt(world, repo):
    mnemo.save("We chose Perl for the importer.", kind="decision", title="Perl", date="2020-01-01")
    mnemo.save("We chose Postgres for the audit log.", kind="decision", title="Postgres")
    memory = claude.memory_dir(find_project())
    (memory / "MEMORY.md").unlink()
    world.run("compact")
    assert (listed(memory / "MEMORY.md"), listed(memory / "MEMORY-archive-index.md")) == (["postgres.md"], ["perl.md"])


def test_a_link_is_never_merged_with_its_target(world, memory):
    (memory / "a.md").symlink_to("ttl.md")
    world.run("compact")
    assert "45 minutes" in (memory / "a.md").read_text()


def test_it_refuses_when_a_step_would_lose_a_line(memory, monkeypatch):
    joined = prose._joined
    monkeypatch.setattr(prose, "_joined", lambda lines, taken: joined(lines, taken).replace("make all", "make"))
    before = snapshot(memory)
    change, (result,) = compact(Workspace())
    assert (change, result.status, snapshot(memory)) == (None, "failed", before)
    assert "“make all” of MEMORY.md" in result.reason


def test_a_file_that_nothing_leads_to_counts_as_lost():
    draft = Draft({"MEMORY.md": "- [a](a.md)\n", "a.md": "A fact\n"})
    assert verify(draft, ["MEMORY.md"], folder.row_target) == 2
    draft.files["MEMORY.md"] = ""
    with pytest.raises(LostFactError):
        verify(draft, ["MEMORY.md"], folder.row_target)


@pytest.mark.parametrize(
    ("one", "other"),
    [("Pass -v", "Pass -V"), ("Use plan A now", "Use plan now"), ("x calls y", "y calls x"), ("n > 1", "n < 1")],
)
def test_near_misses_are_not_the_same(one, other):
    assert essence(one) != essence(other)


BLOCKS = st.sampled_from(
    [
        *("", "", "# Title", "## Facts", "## Team", "### Deep", "## Pointers", "---", "<!-- aside -->"),
        *("Plain prose.", "More: [x](memory/x.md).", "- a fact", "- A fact.", "- b\n  continued", "1. first", "> q"),
        *("- " + "long words " * 35, "- " + "é" * 140, "* " + "filler " * 40, "```\n# code\n\n- [a](a.md)\n```"),
        *("| k | v |\n|---|---|\n| one | two |", "| File | When |\n|---|---|\n| [b](b.md) | bees |\n| no | file |"),
        *("- [a](a.md) — ants", "- [c](./c.md) — cats\n  and more", "- [gone](gone.md)", "- `b.md`: " + "wasps " * 40),
        *("- [Pick](memory/decisions/pick/README.md)", "- [Day](memory/daily/2020-01-02.md) was busy"),
    ]
)
INDEXES = st.lists(BLOCKS, max_size=14).map(lambda blocks: "\n".join(blocks) + "\n")


@settings(max_examples=150)
@given(INDEXES)
def test_any_memory_index_keeps_its_facts_and_settles_in_one_run(index):
    files = {"MEMORY.md": index, "a.md": "Same\n", "b.md": "Other\n", "c.md": "Same.\n"}
    modified = {"a.md": "2030", "b.md": "2001", "c.md": "2030"}
    draft = folder.compact(files, modified, (), "2020")
    verify(draft, ["MEMORY.md"], folder.row_target)
    untouched = {path: date for path, date in modified.items() if draft.files.get(path) == files[path]}
    assert folder.compact(draft.files, untouched, (), "2020").files == draft.files


@settings(max_examples=150)
@given(INDEXES)
@example("- [Day](memory/daily/2020-01-02.md) was busy\n" + "".join(f"- {c * 250}\n" for c in "abc"))
def test_any_store_index_keeps_its_facts_and_settles_in_one_run(index):
    def compacted(files):
        return store.compact(files, lambda text: len(text.encode()) + 900, datetime.date(2026, 1, 1), "2025-07-01")

    pick = "---\ntitle: Pick\ncreated: 2025-12-01\n---\nWe pick it.\n"
    files = {"memory/decisions/pick/README.md": pick, "memory/daily/2020-01-02.md": "# Busy\nx\n", "memory/x.md": "y"}
    draft = compacted({"MEMORY.md": index, **files})
    verify(draft, store.roots(draft.files), compacting_files.row_target)
    assert compacted(draft.files).files == draft.files
