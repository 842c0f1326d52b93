import pytest

import mnemo
from mnemo.health.checks import memory_folder
from mnemo.hosts import claude
from mnemo.projects import find_project
from tests.support.agent_checks import found_by, repair
from tests.support.claude_code import run_claude
from tests.support.rules import marks_in
from tests.support.world import write_files


@pytest.fixture
def folder(repo):
    return claude.memory_dir(find_project())


def fill(folder, count):
    index = "".join(f"- [MARK-{n}]({n}.md) — hook\n" for n in range(1, count + 1))
    write_files(folder, {"MEMORY.md": index, **{f"{n}.md": "Text" for n in range(1, count + 1)}})


def test_what_mnemo_saved_raises_nothing(folder):
    assert found_by(memory_folder) == []
    mnemo.save("The cache lies after a deploy", kind="gotcha")
    assert (folder / "MEMORY.md").exists()
    assert found_by(memory_folder) == []


@pytest.mark.parametrize(("rows", "expected"), [(99, []), (120, ["info"]), (200, ["warning"]), (201, ["error"])])
def test_nearness_to_the_cut(folder, rows, expected):
    fill(folder, rows)
    assert [finding.severity for finding in found_by(memory_folder)] == expected


def test_rows_past_the_cut_load_after_the_repair_and_none_is_lost(world, repo, folder):
    fill(folder, 210)
    (finding,) = found_by(memory_folder)
    assert "10 rows, from 201.md on" in finding.message
    # The host's own warning quotes the first line that it dropped.
    assert marks_in(run_claude(world, repo).seen()) - {finding.line} == set(range(1, finding.line))
    repair([finding])
    loaded, archived = marks_in(run_claude(world, repo).seen()), (folder / "MEMORY-archive-index.md").read_text()
    assert 210 in loaded
    assert loaded | marks_in(archived) == set(range(1, 211))


def test_prose_is_counted_and_not_quoted(folder):
    write_files(folder, {"MEMORY.md": "# Index\n\n" + "Something to know. " * 20 + "\n"})
    (finding,) = found_by(memory_folder)
    assert (finding.severity, finding.line, "Something" in finding.message) == ("warning", 3, False)


def test_rows_and_files_are_brought_to_agree(world, folder, monkeypatch):
    world.make_vault({"Atom — Locks.md": "Text"})
    sound = "- [Kept](kept.md) — a\n- [Readme](README.md) — the project's\n- [[Atom — Locks]] — the vault's\n"
    topic = "---\nname: clock\ndescription: Clocks drift on the build hosts\n---\nUse NTP.\n"
    files = {"kept.md": "See [more](more.md)", "more.md": "", "old/moved.md": "", "clock.md": topic}
    write_files(folder, {"MEMORY.md": f"{sound}- [Gone](gone.md) — b\n- [Moved](moved.md) — c\n", **files})
    mnemo.save("The shop opens at nine", kind="fact")
    monkeypatch.chdir(world.home)  # as from cron

    found = found_by(memory_folder)
    assert [(each.target, each.line) for each in found] == [("gone.md", 4), ("moved.md", 5), ("clock.md", None)]
    repair(found)

    index = (folder / "MEMORY.md").read_text()
    assert index.startswith(f"{sound}- [Moved](old/moved.md) — c\n- [Clocks drift on the build hosts](clock.md)")
    assert (index.count("\n"), found_by(memory_folder)) == (5, [])


def test_a_row_may_spell_its_file_in_another_case_where_the_disk_allows(folder):
    write_files(folder, {"MEMORY.md": "- [Cache](Cache.md) — hook\n", "cache.md": "Text"})
    if not (folder / "Cache.md").exists():
        assert found_by(memory_folder)
        (folder / "Cache.md").hardlink_to(folder / "cache.md")
    assert found_by(memory_folder) == []


def test_an_index_that_cannot_be_read_is_a_finding(folder):
    (folder / "MEMORY.md").mkdir(parents=True)
    assert [finding.severity for finding in found_by(memory_folder)] == ["error"]
