import codecs
import json
from pathlib import Path

import pytest
import yaml

from mnemo.backends.base import Delivery
from mnemo.backends.memory_dir import backend as memory_dir
from mnemo.changes.executor import Change
from mnemo.config import Config
from mnemo.hosts import claude
from mnemo.hosts.claude import memory_index, topics
from mnemo.hosts.claude.memory_index import ARCHIVE_NAME
from mnemo.memory import Memory, Outcome, new_id
from mnemo.projects import find_project
from mnemo.workspace import Workspace
from tests.support.claude_code import run_claude
from tests.support.world import git, snapshot, write_files

TEXT = "We chose Postgres for the audit log because `jsonb_path_query` is fast."


@pytest.fixture
def folder(repo):
    return claude.memory_dir(find_project(repo))


def deliver(text=TEXT, title="Audit log in Postgres", *, cwd=None, dry_run=False, config=None, **fields):
    values = {"id": new_id(), "kind": "decision", "date": "2027-01-09", "source": "cli", "vault": "/v", **fields}
    memory = Memory(text=text, title=title, project=find_project(cwd), **values)
    delivery = Delivery(memory, Workspace(config=Config(config)), Change("save", title, "shop", dry_run=dry_run))
    delivery.note = f"/v/Atom — {title}.md"
    return memory_dir.deliver(delivery), delivery


def listing(count, hook="hook"):
    return "".join(f"- [Old {number}](old-{number}.md) — {hook}\n" for number in range(count))


def listed(path):
    return [row.file for row in memory_index.rows(path.read_text("utf-8"))]


def save(world, title):
    return world.json("save", f"{title}.", "--kind", "decision", "--title", title, "--on-duplicate", "create")


def test_a_first_save_makes_a_topic_file_and_a_table(folder):
    outcome, delivery = deliver()
    assert outcome == Outcome("memory_dir", "written", str(folder / "audit-log-in-postgres.md"))
    text = Path(outcome.path).read_text("utf-8")
    head = yaml.safe_load(text.split("---\n")[1])
    assert (head["name"], head["metadata"]["type"]) == ("audit-log-in-postgres", "project")
    assert head["description"] == f"Audit log in Postgres: {TEXT}"
    topic = topics.parse(text)
    assert (topic.id, topic.note, topic.body) == (delivery.memory.id, "Atom — Audit log in Postgres", TEXT)
    index = (folder / "MEMORY.md").read_text("utf-8")
    assert "| File | Read when… |\n|---|---|\n| [Audit log in Postgres](audit-log-in-postgres.md) | jsonb_path" in index


def test_two_texts_under_one_title_are_two_files_and_repeats_add_nothing(folder):
    paths = [deliver(text, "Deploy")[0].path for text in ("Blue first.", "Green last.")]
    before = snapshot(folder)
    assert len(set(paths)) == len(listed(folder / "MEMORY.md")) == 2
    repeats = [deliver(text, "Deploy")[0] for text in ("blue  first", "Green last.")]
    assert [(outcome.status, outcome.path) for outcome in repeats] == [("unchanged", path) for path in paths]
    assert snapshot(folder) == before


def test_a_file_of_the_hosts_is_never_overwritten(folder):
    theirs = "---\nname: deploy\nmetadata:\n  type: project\n  id: 7\n---\nTheirs.\n"
    write_files(folder, {"deploy.md": theirs})
    assert Path(deliver(title="Deploy")[0].path).name != "deploy.md"
    assert (folder / "deploy.md").read_text() == theirs
    assert topics.parse(theirs) == topics.Topic("deploy", None, "project", "Theirs.")


@pytest.mark.parametrize("title", ["../../x", "MEMORY", "Claude", "yes", "a | b [c] <!--", "缓存 😀", "🙂", "w " * 200])
def test_any_title_gives_a_file_in_the_folder_and_one_row(folder, title):
    path = Path(deliver("Redis: a --- b\n---\nc", title)[0].path)
    assert path.parent == folder
    assert path.name.lower() not in ("memory.md", "claude.md")
    assert listed(folder / "MEMORY.md") == [path.name]
    topic = topics.parse(path.read_text("utf-8"))
    assert (topic.name, topic.body) == (path.stem, "Redis: a --- b\n---\nc")


@pytest.mark.parametrize("addition", ["Now partitioned by month.", "Run:\n```\nvacuum\n```"])
def test_an_amendment_is_added_once_even_to_a_renamed_file(folder, addition):
    deliver("Another text took the name.")
    outcome, first = deliver()
    path = Path(outcome.path).rename(folder / "renamed.md")
    amendment = {"id": first.memory.id, "existing_note": "Atom.md", "amends": True, "date": "2027-02-01"}
    assert [deliver(addition, **amendment)[0].status for _ in range(2)] == ["written", "unchanged"]
    assert path.read_text("utf-8").split()[-len(addition.split()) - 2 :] == f"**Update 2027-02-01:** {addition}".split()


def test_an_amendment_with_no_file_makes_one(folder):
    amendment = {"id": new_id(), "existing_note": "Atom.md", "amends": True}
    assert [deliver(**amendment)[0].status for _ in range(2)] == ["written", "unchanged"]


@pytest.mark.parametrize("lost", ["MEMORY.md", "audit-log-in-postgres.md"])
def test_a_repeat_restores_only_what_is_missing(folder, lost):
    first = deliver()[1].memory
    before = snapshot(folder)
    (folder / lost).unlink()
    assert deliver(id=first.id, existing_note="Atom.md")[0].status == "written"
    assert snapshot(folder) == before


def test_a_repeat_leaves_an_archived_row_where_it_is(folder):
    deliver()
    write_files(folder, {"MEMORY.md": listing(200) + "\n" + (folder / "MEMORY.md").read_text("utf-8")})
    deliver("Other.", "Other")
    assert "audit-log-in-postgres.md" in listed(folder / ARCHIVE_NAME)
    assert deliver()[0].status == "unchanged"


def test_an_edit_by_hand_between_saves_survives(folder):
    deliver()
    edited = (folder / "MEMORY.md").read_text("utf-8").replace("Memory index", "Mine") + "\nA note of my own.  \n"
    write_files(folder, {"MEMORY.md": edited})
    deliver("Other.", "Other")
    assert memory_index.remove_row((folder / "MEMORY.md").read_text("utf-8"), "other.md") == edited


def test_a_linked_index_keeps_its_link_bom_and_line_ends(world, folder):
    original = codecs.BOM_UTF8 + listing(2).replace("\n", "\r\n").encode()
    real = write_files(world.base, {"index.md": original}) / "index.md"
    folder.mkdir(parents=True)
    (folder / "MEMORY.md").symlink_to(real)
    deliver()
    assert (folder / "MEMORY.md").is_symlink()
    assert real.read_bytes().startswith(original + b"- [Audit")
    assert real.read_bytes().endswith(b"\r\n")


def test_a_full_index_rolls_over_archive_first_and_leaves_slack(folder):
    write_files(folder, {"MEMORY.md": listing(200)})
    _, delivery = deliver()
    assert [step.path.name for step in delivery.change.steps][1:] == [ARCHIVE_NAME, "MEMORY.md"]
    assert ARCHIVE_NAME in delivery.warnings[0]
    rows = listed(folder / ARCHIVE_NAME) + listed(folder / "MEMORY.md")
    assert rows == [*(f"old-{number}.md" for number in range(200)), "audit-log-in-postgres.md"]
    assert [deliver(f"Text {number}", f"Title {number}")[1].warnings for number in range(5)] == [[]] * 5


def test_a_large_index_is_reported(folder):
    write_files(folder, {"MEMORY.md": listing(40)})
    assert "memory.indexWarnKB" in deliver(config={"memory": {"indexWarnKB": 1}})[1].warnings[0]


def test_projects_of_one_name_are_apart_and_a_worktree_shares(world):
    first, second = (world.make_repo(name, {"a": name}) for name in ("a/api", "b/api"))
    git(first, "worktree", "add", "-q", world.base / "fix")
    paths = [deliver(cwd=cwd)[0].path for cwd in (first, second, world.base / "fix")]
    assert paths[0] == paths[2] != paths[1]


@pytest.mark.parametrize(
    ("fields", "place"), [({"user_level": True}, ".claude/memory"), ({"runtime": "codex"}, ".codex/memories/mnemo")]
)
def test_folders_that_no_host_loads_say_so(world, fields, place):
    outcome, delivery = deliver(**fields)
    assert Path(outcome.path).parent == world.home / place
    assert "does not load" in delivery.warnings[0]


def test_what_is_skipped_or_only_planned_writes_nothing(world):
    assert deliver(dry_run=True)[0].status == "written"
    settings = write_files(world.claude_dir, {"settings.json": json.dumps({"autoMemoryEnabled": False})})
    assert "autoMemoryEnabled is false" in deliver()[0].reason
    (settings / "settings.json").unlink()
    world.claude_dir.rmdir()
    assert "not set up" in deliver()[0].reason
    assert list(world.home.iterdir()) == []


@pytest.mark.parametrize(
    ("count", "ok", "detail"), [(0, True, "no MEMORY.md"), (9, True, "9 of 200"), (205, False, "201")]
)
def test_diagnosis(folder, count, ok, detail):
    write_files(folder, {"MEMORY.md": listing(count)} if count else {})
    diagnosis = memory_dir.diagnose(Workspace())
    assert (diagnosis.ok, diagnosis.path) == (ok, str(folder))
    assert detail in diagnosis.detail


@pytest.mark.parametrize(
    "index",
    [listing(200), listing(120, "long " * 36), listing(300), "# Notes\n\n" + "A line of prose.\n" * 250],
    ids=["full by lines", "full by characters", "past the cut", "prose"],
)
def test_the_real_host_loads_the_newest_row(world, repo, folder, index):
    write_files(folder, {"MEMORY.md": index})
    save(world, "Invoices are signed with Ed25519")
    row = memory_index.find_row((folder / "MEMORY.md").read_text("utf-8"), "invoices-are-signed-with-ed25519.md")
    # The host quotes the start of the first line that it cuts, so only a whole line counts.
    assert row.text in [line.removeprefix("> ") for line in run_claude(world, repo).seen().splitlines()]
    assert set(index.splitlines()) <= set(b"".join(snapshot(folder).values()).decode().splitlines())


@pytest.mark.parametrize("files", [{}, {"MEMORY.md": listing(3).rstrip()}, {"MEMORY.md": listing(200)}])
def test_undo_restores_every_byte(world, folder, files):
    before = snapshot(write_files(folder, files))
    save(world, "Invoices are signed with Ed25519")
    assert snapshot(folder) != before
    world.run("undo")
    assert snapshot(folder) == before


def test_undo_finds_a_row_that_was_archived_since(world, folder):
    write_files(folder, {"MEMORY.md": listing(199)})
    first = save(world, "Use UTC")
    save(world, "Sign invoices")
    assert "use-utc.md" in listed(folder / ARCHIVE_NAME)
    world.run("undo", first["id"])
    rows = listed(folder / ARCHIVE_NAME) + listed(folder / "MEMORY.md")
    assert rows == [*(f"old-{number}.md" for number in range(199)), "sign-invoices.md"]


def test_undoing_a_rollover_leaves_later_rows_loading(world, folder):
    write_files(folder, {"MEMORY.md": listing(200)})
    first = save(world, "Use UTC")
    save(world, "Sign invoices")
    world.run("undo", first["id"])
    assert memory_index.measure((folder / "MEMORY.md").read_text("utf-8")).cut_at is None
    assert listed(folder / "MEMORY.md")[-1] == "sign-invoices.md"
    assert len(listed(folder / ARCHIVE_NAME) + listed(folder / "MEMORY.md")) == 201
