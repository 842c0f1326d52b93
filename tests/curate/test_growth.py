"""Work that must not be done once for each memory. Calls are counted, since no test is timed."""

import random

import pytest

import mnemo
from mnemo.backends.agent_store import removing
from mnemo.backends.agent_store.layout import Item
from mnemo.backends.memory_dir import compacting
from mnemo.cascade import copies
from mnemo.compaction import verify
from mnemo.compaction.draft import Draft
from mnemo.compaction.result import Statement, compacted
from mnemo.config import load_config
from mnemo.curate.consolidate import Merger, find_groups
from mnemo.hosts.claude import memory_index, topics
from mnemo.markdown import frontmatter
from mnemo.memory import fingerprint, new_id
from mnemo.search import key_notes
from mnemo.search.embedder import Embedder
from mnemo.search.index import Index
from mnemo.search.note_vectors import NoteVectors
from mnemo.search.standing import standings
from mnemo.search.uses import count_uses
from mnemo.workspace import Workspace
from tests.support.model import sentence_model

THINGS = ("staging database", "search cluster", "billing queue", "image cache")


def calls_of(monkeypatch, owner, name):
    calls, function = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given, **named: calls.append(given) or function(*given, **named))
    return calls


def test_merging_many_groups_reads_the_other_copies_once(world, repo, monkeypatch):
    for thing, place in zip(THINGS, ("Dublin", "Oslo", "Lima", "Perth"), strict=True):
        for word in ("", "fully "):
            mnemo.save(f"The {thing} of {place} is {word}wiped by {place}Bot.", kind="decision", on_duplicate="create")
    mnemo.save("Invoices are numbered per legal entity.", kind="decision")
    workspace = Workspace()
    groups, merger = find_groups(workspace.index()), Merger(workspace)
    marks, comparisons = calls_of(monkeypatch, topics, "read_mark"), calls_of(monkeypatch, copies, "outdated_copies")
    merged = [merger.merge(group).id for group in groups]
    assert len(merged) == len(THINGS) and len(comparisons) <= 1
    assert sum(path.name.startswith("invoices") for (path,) in marks) == 1
    kept = [path for path in world.claude_dir.rglob("*.md") if not path.name.startswith(("MEMORY", "invoices"))]
    assert sorted(map(topics.read_id, kept)) == sorted(merged)

    searches = calls_of(monkeypatch, topics, "paths")
    mnemo.save("Refunds need a second approver.", kind="fact")
    assert not searches
    workspace.close()


def test_a_merge_reads_again_its_notes_but_not_their_list(world, repo, monkeypatch):
    for word in ("", "fully "):
        mnemo.save(f"The staging database is {word}reset every Sunday night.", kind="decision", on_duplicate="create")
    workspace, read, update = Workspace(), [], Index.update
    (group,) = find_groups(workspace.index())
    monkeypatch.setattr(Index, "update", lambda index, paths: read.extend(paths := [*paths]) or update(index, paths))
    merged = workspace.index().path_of(Merger(workspace).merge(group).id)
    assert sorted(read) == sorted([merged, *(note.path for note in group.notes)])
    assert find_groups(workspace.index()) == []
    workspace.close()


def test_a_save_in_the_store_parses_only_the_rows_that_it_changes(monkeypatch):
    rows = [Item(f"Row {at}\nof two lines", new_id()) for at in range(100)]
    before = "\n".join(row.render() for row in rows)
    changed = [rows[0]._replace(text="First"), *rows[1:50], rows[50]._replace(text="Row 50\nreworded"), *rows[51:]]
    after = "\n".join(row.render() for row in (*changed, Item("Last", new_id())))
    digests = calls_of(monkeypatch, removing, "fingerprint")
    assert removing.lines_written([(before, after)]) == sorted(map(fingerprint, ("First", "Row 50\nreworded", "Last")))
    assert len(digests) < 10


def test_a_merged_files_lines_are_looked_for_first_where_it_went(monkeypatch):
    files = {f"t{at}.md": f"Topic {at}.\n" for at in range(100)}
    index = "".join(f"- [Topic]({name})\n" for name in files)
    draft = Draft({**files, "MEMORY.md": index, "again.md": "Topic 7\n"})
    draft.fold_into("again.md", "t7.md")
    keys = calls_of(monkeypatch, verify, "_key")
    assert verify.verify(draft, ["MEMORY.md"], compacting.row_target) == 201 and len(keys) < 10


def test_other_projects_that_say_the_same_hide_no_contradiction(tmp_path):
    said = [Statement(f"{name}.md", "Session cookies expire after 14 days.", name) for name in "abcdef"]
    said.append(Statement("new.md", "Session cookies expire after 30 days.", "f"))
    pairs = compacted("agent_store", tmp_path, Draft({}), 0, said, (), False).pairs
    assert [(pair.relation, pair.paths) for pair in pairs] == [("conflict", ("f.md", "new.md"))]


def test_a_lost_index_is_rebuilt_in_order_from_few_parsed_lines(monkeypatch):
    files = {f"t{at:03}.md": f"---\nname: t{at}\n---\nTopic number {at} stands alone.\n" for at in range(300)}
    parsed, headers = calls_of(monkeypatch, memory_index, "cells"), calls_of(monkeypatch, frontmatter, "split")
    draft = compacting.compact(files, {}, (), "2000-01-01")
    assert len(parsed) < 30 * len(files) and len(headers) == len(files)
    assert [row.file for name in compacting.INDEXES for row in memory_index.rows(draft.files[name])] == list(files)


@pytest.mark.parametrize("seed", range(5))
def test_one_files_rows_are_found_as_a_full_reading_finds_them(seed):
    chance = random.Random(seed)
    odd = ["", "```", "<!--", "| File | When |\n|---|---|", "|---|---|", "  more", "# Head", "- [x](%661.md)", "prose"]
    rows = ["| [T](f{}.md) | x |", "- [T](f{}.md) — x", "- [T](f{}.md) a | b", "| [T](f{}.md) | --> |", "- [[f{}]]"]
    for _ in range(60):
        runs = ([chance.choice(odd), *[chance.choice(rows)] * chance.randrange(7)] for _ in range(8))
        text = "\n".join(line.format(chance.randrange(12)) for run in runs for line in run)
        for file in ("f1.md", "f7.md"):
            wanted = [row for row in memory_index.rows(text) if row.file == file]
            assert memory_index.find_row(text, file) == next(iter(wanted), None)
            assert memory_index.remove_row(text, file) == memory_index.without_rows(text, wanted)


def test_key_memories_come_in_the_order_of_a_full_ranking_and_few_are_read(world, monkeypatch):
    monkeypatch.setenv("MNEMO_TODAY", "2027-01-01")
    chance, notes = random.Random(0), {}
    extras = ["weight: 0.9", "weight: 0.2", "anchored: true", "ttl: 5", "ttl: 900", "reviewed: 2026-12-30", "x: y"]
    extras += ["weighed: 2026-12-01", "type: atom", "conflicts_with: [3.md]"]
    for at in range(200):
        lines = {each.partition(":")[0]: each for each in chance.sample(extras, 3)}.values()
        lines = [*lines, f"date: 2026-{chance.randint(1, 12):02}-01", "memory_type: semantic", "project: shop"]
        lines += [f"id: 01900000-0000-7000-8000-{at:012}"] * (at % 20 > 0)
        notes[f"{at}.md"] = "\n".join(["---", *lines, "---", f"Claim {at}"])
    world.make_vault(notes)
    workspace = Workspace(config=load_config())
    index = workspace.index()
    entries = index.entries()
    count_uses(index.root, chance.sample(entries, 60))
    full = standings(index, entries)
    entries.sort(key=lambda entry: (key_notes.importance(full[entry.row]), entry.id or "", entry.row), reverse=True)

    read = calls_of(monkeypatch, key_notes, "standings")
    ranked = key_notes.memories(index, "shop", None)
    first = next(ranked)
    assert sum(len(batch) for _, batch in read) < 50
    assert [entry.path for entry, _ in (first, *ranked)] == [entry.path for entry in entries]
    workspace.close()


def test_deep_groups_by_meaning_from_stored_embeddings_within_one_project(world, monkeypatch):
    texts = [
        "The feed is sorted newest first.",
        "The most recent posts appear at the top of the feed.",
        "Ferries leave at dawn.",
    ]
    head = "---\nmemory_type: semantic\nproject: {}\n---\n"
    notes = {f"{at}.md": head.format("shop") + text for at, text in enumerate(texts)}
    world.make_vault({**notes, "3.md": head.format("blog") + texts[0]}, semantic={"model": str(sentence_model())})
    world.run("index", "--semantic")
    embedded, workspace = calls_of(monkeypatch, Embedder, "texts"), Workspace()
    assert find_groups(workspace.index()) == []
    groups = find_groups(workspace.index(), deep=True)
    assert ([[note.path for note in group.notes] for group in groups], embedded) == ([["1.md", "0.md"]], [])
    vectors, rows = NoteVectors(workspace.index()), [workspace.index().entry(path).row for path in notes]
    assert set(vectors.alike_pairs(rows)) == {(0, 1)}
    assert vectors.between(rows[0], rows[2]) < 0.3 and vectors.between(rows[0], 10**6) is None
    workspace.close()
