import json
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

import mnemo
from mnemo.projects import find_project
from mnemo.search.handshake import beacon
from mnemo.search.standing import standing_of
from mnemo.server.project_cache import ProjectCache
from mnemo.workspace import Workspace
from tests.support.mcp_client import connected
from tests.support.model import sentence_model
from tests.support.waiting import eventually
from tests.support.world import MNEMO, git, snapshot, write_files

KEEP = {"on_duplicate": "create", "on_conflict": "keep"}


def paths(agent, query):
    return [hit["path"] for hit in agent("recall", query=query)["results"]]


def test_it_watches_the_vault_sees_every_edit_and_follows_the_config(agent, world):
    assert paths(agent, "zebra") == []
    eventually(beacon(world.vault).exists)
    for number in range(10):
        write_files(world.vault, {f"Animals/{number}.md": "A zebra."})
        assert paths(agent, "zebra") == [f"Animals/{number}.md"]
        (world.vault / f"Animals/{number}.md").unlink()

    other = write_files(world.base / "Other", {"Zoo.md": "A zebra."})
    world.configure({"vault": str(other)})
    assert paths(agent, "zebra") == ["Zoo.md"]
    eventually(lambda: beacon(other).exists() and not beacon(world.vault).exists())


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_default_vault_is_made_by_the_first_save_and_no_sooner(world, repo, mode):
    with connected(mode=mode) as agent:
        assert paths(agent, "invoices") == [] and not world.vault.exists()
        agent("save", text="Invoices are numbered per legal entity.", kind="fact")
        eventually(beacon(world.vault).exists)
    assert not beacon(world.vault).exists()
    assert not [name for name in snapshot(world.vault) if name.startswith(".mnemo")]


@pytest.mark.parametrize("linked", [False, True])
def test_a_new_commit_branch_or_remote_shows_at_once(world, repo, linked):
    folder = world.base / "linked" if linked else repo
    if linked:
        git(repo, "worktree", "add", "-q", str(folder))
    cache = ProjectCache(folder / "src")
    for command in (
        "commit -q --allow-empty -m Two",
        "checkout -q -b feature/x",
        "pack-refs --all",
        "commit -q --allow-empty -m Three",
        "remote add origin git@example.com:acme/shop.git",
        "checkout -q --detach HEAD~1",
        "init -q src",
    ):
        assert cache.current() is cache.current()
        git(folder, *command.split())
        assert cache.current() == find_project(folder / "src")


def test_a_save_is_held_while_the_vault_is_away(world, repo):
    away = world.base / "Drive"
    with connected(MNEMO, "mcp", "--vault", away) as agent:
        assert "is missing" in agent.error("recall", query="invoices")
        assert agent("save", text="Invoices are numbered per legal entity.", kind="fact")["status"] == "held"
        assert not away.exists()
        away.mkdir()
        agent("save", text="The office closes at six.", kind="fact")
        assert paths(agent, "invoices")


def test_recall_by_meaning_covers_what_was_just_saved(world, repo):
    world.make_vault({"Soup.md": "Season the soup with thyme."}, semantic={"model": str(sentence_model())})
    with connected() as agent:
        saved = agent("save", text="The puppy needs a vaccination every spring.", kind="fact")
        found = agent("recall", query="when does the dog get its shots")
    assert found["mode"] == "hybrid" and found["results"][0]["id"] == saved["id"]


def test_uses_are_counted(world, repo):
    saved = mnemo.save("Invoices are numbered per legal entity.", kind="fact")
    with connected() as agent:
        agent("recall", query="invoices")
        agent("show", ref=saved.id)
    index = Workspace().index()
    assert standing_of(index, index.marked(f"id:{saved.id}")[0]).uses == 2
    index.close()


def test_eight_servers_saving_at_once_lose_nothing(world, repo):
    world.make_vault()
    texts = [f"We chose queue{number} for service{number} because of limit{number}." for number in range(80)]
    with ExitStack() as stack, ThreadPoolExecutor(16) as pool:
        agents = list(pool.map(lambda _: stack.enter_context(connected()), range(8)))

        def save(number):
            return agents[number % 8]("save", text=texts[number], kind="decision", title="Queue", **KEEP)

        receipts = list(pool.map(save, range(80)))
        for number, agent in enumerate(agents):
            assert agent("recall", query=f"queue{79 - number}")["results"][0]["id"] == receipts[79 - number]["id"]
    notes = {name: (world.vault / name).read_text() for name in world.notes() if name.startswith("Atom")}
    assert len(notes) == 80 and all(sum(f"\n{text}\n" in note for note in notes.values()) == 1 for text in texts)
    moc = (world.vault / "MOC — shop.md").read_text()
    assert all(moc.count(f"[[{name.removesuffix('.md')}]]") == 1 for name in notes)
    (memory,) = world.claude_dir.glob("projects/*/memory")
    topics = [name for name in snapshot(memory) if name != "MEMORY.md"]
    assert len(topics) == 80 and all(f"({name})" in (memory / "MEMORY.md").read_text() for name in topics)


@pytest.mark.parametrize("ending", [None, signal.SIGINT, signal.SIGTERM])
def test_it_finishes_accepted_saves_and_leaves_quietly(world, repo, ending):
    world.make_vault()
    client = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    saves = [{"text": f"Rack r{n} holds unit u{n}.", "kind": "fact", **KEEP} for n in range(5)]
    messages = [
        {"id": "start", "method": "initialize", "params": client},
        {"method": "notifications/initialized"},
        *(
            {"id": n, "method": "tools/call", "params": {"name": "save", "arguments": save}}
            for n, save in enumerate(saves)
        ),
    ]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([MNEMO, "mcp"], text=True, **pipes) as server:
        server.stdin.write("".join(json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in messages))
        server.stdin.flush()
        assert [json.loads(server.stdout.readline())["id"] for _ in range(2)] == ["start", 0]
        if ending:
            server.send_signal(ending)
        else:
            server.stdin.close()
        assert server.wait(60) == 0 and server.stderr.read() == ""
    assert len([name for name in world.notes() if "Rack" in name]) == 5
    assert not beacon(world.vault).exists()
