import json
from contextlib import closing

import pytest

import mnemo
from mnemo.backends.base import Delivery
from mnemo.backends.claude_mem import backend as claude_mem
from mnemo.backends.claude_mem import worker as client
from mnemo.cascade.undo import undo
from mnemo.changes.executor import Change
from mnemo.config import Config
from mnemo.curate.move import move
from mnemo.errors import UnavailableError
from mnemo.memory import Memory, new_id
from mnemo.projects import find_project
from mnemo.workspace import Workspace
from tests.support.claude_mem import RealWorker, stand_in, use_worker

TEXT = "We chose Postgres for the audit log because we query its JSON, даже 日本語."


@pytest.fixture(autouse=True)
def no_worker_is_resting(monkeypatch):
    monkeypatch.setattr(client, "_resting_until", {})


@pytest.fixture
def worker(world, repo):
    with RealWorker(world.base / "worker", by_settings=True) as running:
        use_worker(world, running.url)
        yield running


def config_for(url):
    return Config({"cascade": {"claude_mem": {"enabled": True, "url": url}}})


def delivery_to(url, dry_run=False, **fields):
    values = {"id": new_id(), "kind": "fact", "date": "2027-01-09", "source": "cli", "vault": "/v", **fields}
    memory = Memory(text=TEXT, title="Audit log", project=find_project(), **values)
    return Delivery(memory, Workspace(config=config_for(url)), Change("save", "Audit log", "shop", dry_run=dry_run))


def save(world, *options):
    receipt = world.json("save", TEXT, "--kind", "decision", "--title", "Audit log", *options)
    return next(share for share in receipt["backends"] if share["name"] == "claude_mem")


def test_a_save_can_be_read_back_and_undone(world, worker):
    share = save(world)
    observation = worker.get(share["path"].removeprefix(worker.url)).json()
    version = worker.get("/api/version").json()["version"]
    assert (
        observation["narrative"] == f"{TEXT}\n\n[note: Atom — Audit log; vault: vault; claude_mem_version: {version}]"
    )
    assert (observation["project"], observation["title"]) == ("shop", "Audit log")
    origin = {"note": "Atom — Audit log", "vault": "vault", "claude_mem_version": version}
    assert json.loads(observation["metadata"]).items() >= origin.items()
    assert "Audit log" in worker.get("/api/search", query="Postgres", project="shop", format="json").text
    at_start = worker.get("/api/context/inject", project="shop").text
    assert ("shop" in at_start, "Audit log" in at_start) == (True, False)  # as the manual says
    (worker.home / ".claude-mem/worker.pid").unlink(missing_ok=True)
    assert client.discover({"CLAUDE_MEM_DATA_DIR": str(worker.home / ".claude-mem")}, 0) == worker.url
    assert save(world)["status"] == "unchanged"
    world.run("undo")
    assert worker.observations() == []


def test_a_save_made_while_it_was_down_arrives_once(world, worker):
    worker.stop()
    assert save(world)["status"] == "held"
    worker.start()
    for _ in range(2):
        world.run("retry", cwd=world.home)
    assert [(item["title"], item["project"]) for item in worker.observations()] == [("Audit log", "shop")]


def test_only_our_own_observation_is_claimed_or_taken_back(worker):
    first = delivery_to(worker.url)
    assert [claude_mem.deliver(first).status for _ in range(2)] == ["written", "written"]
    assert claude_mem.deliver(delivery_to(worker.url)).status == "unchanged"
    (observation,) = worker.observations()
    handle = {"url": worker.url, "id": observation["id"], "title": "Audit log"}
    claude_mem.reverse({"handle": {**handle, "title": "From a database that is gone"}}, first.place, first.change)
    assert len(worker.observations()) == 1
    for _ in range(2):
        claude_mem.reverse({"handle": handle}, first.place, first.change)
    assert worker.observations() == []
    assert claude_mem.diagnose(first.place).ok


def like_a_worker(handler):
    handler.reply({"version": f"1.{len(handler.server.requests)}", "id": 7})


def test_a_retry_sends_the_same_request_though_the_worker_was_upgraded():
    def lose_the_reply(handler):
        if handler.command == "GET":
            like_a_worker(handler)

    with stand_in(lose_the_reply) as server:
        delivery = delivery_to(server.url)
        posts_when_frozen = []
        delivery.on_freeze = lambda: posts_when_frozen.append([method for method, *_ in server.requests].count("POST"))
        with pytest.raises(UnavailableError):
            claude_mem.deliver(delivery)
        server.answer = like_a_worker
        claude_mem.deliver(delivery)
    first, second = (body for method, _, body in server.requests if method == "POST")
    assert first == second
    assert posts_when_frozen == [0]


@pytest.mark.parametrize(
    ("fields", "status", "sends"),
    [
        ({"dry_run": True}, "written", False),
        ({"existing_note": "A.md"}, "unchanged", False),
        ({"existing_note": "A.md", "also": ("claude_mem",)}, "written", True),
        ({"existing_note": "A.md", "amends": True}, "written", True),
    ],
)
def test_what_is_sent(fields, status, sends):
    with stand_in(like_a_worker) as server:
        assert claude_mem.deliver(delivery_to(server.url, **fields)).status == status
    assert bool(server.requests) == sends


def hang(handler):
    handler.server.closing.wait()


def drip(opening):
    def answer(handler):
        handler.wfile.write(opening)
        while not handler.server.closing.wait(0.05):
            handler.wfile.write(b" ")

    return answer


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (hang, "did not answer in"),
        (drip(b"HTTP/1.1 200 OK\r\nX-Slow: a"), "did not answer in"),
        (drip(b"HTTP/1.1 200 OK\r\n\r\n"), "did not answer in"),
        (lambda handler: handler.reply("<html>Hello</html>"), "does not answer like a claude-mem worker"),
        (lambda handler: handler.reply({"version": "1", "id": "../x"}), "does not answer like a claude-mem worker"),
        (lambda handler: handler.reply("<html>Oops</html>", 500), "HTTP 500;"),
        (lambda handler: handler.reply({"error": "Starting up"}, 503), r"HTTP 503 \(Starting up\)"),
    ],
)
def test_a_worker_that_misbehaves_holds_the_share(answer, cause):
    with stand_in(answer) as server, pytest.raises(UnavailableError, match=cause):
        claude_mem.deliver(delivery_to(server.url))


def test_a_batch_waits_for_a_hung_worker_once():
    with stand_in(hang) as server:
        for _ in range(3):
            with pytest.raises(UnavailableError):
                claude_mem.deliver(delivery_to(server.url))
        assert not claude_mem.diagnose(Workspace(config=config_for(server.url))).ok
    assert len(server.requests) == 1


def test_loopback_goes_past_a_proxy(monkeypatch):
    with stand_in(like_a_worker) as proxy, stand_in(like_a_worker) as server:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        claude_mem.deliver(delivery_to(server.url))
    assert server.requests
    assert not proxy.requests


def test_a_move_sends_it_anew_or_takes_it_out_and_undo_brings_it_back(world, worker):
    def kinds():
        found = (worker.get(f"/api/observation/{each['id']}").json() for each in worker.observations())
        return [json.loads(each["metadata"])["kind"] for each in found]

    memory, seen = mnemo.save(TEXT, kind="decision").id, []
    for kind in ("insight", "rule"):
        with closing(Workspace()) as workspace:
            move(workspace, memory, kind=kind)
        seen.append(kinds())
    for _ in range(3):
        with closing(Workspace()) as workspace:
            undo(workspace)
        seen.append(kinds())
    assert seen == [["insight"], [], ["insight"], ["decision"], []]
