"""Storages that are down, set up wrongly or emptied."""

import json
import sys

import pytest

from mnemo.backends.agent_store import backend as agent_store
from tests.support.servers import SECRET_KEY, free_ports, silent_port
from tests.support.store import Machine
from tests.support.world import snapshot, write_files

POSTGRES = "We chose Postgres for the audit log."


def at_port(name, port):
    settings = {
        "git": {"remote": f"git://127.0.0.1:{port}/store"},
        "s3": {"bucket": "memory", "endpoint_url": f"http://127.0.0.1:{port}"},
        "mongo": {"uri": f"mongodb://127.0.0.1:{port}"},
    }
    return {name: {"enabled": True, **settings[name]}}


def with_index(machine):
    write_files(machine.root, {"MEMORY.md": "# Memory\n"})
    return machine


def test_the_next_storage_takes_it_and_the_preferred_one_gets_it_later(world, servers):
    git, mongo = servers("git"), servers("mongo")
    places = {"git": git.new_place(), "mongo": mongo.new_place()}
    machine = Machine(world, **places).init()
    machine.save("The staging host is called kestrel.", "fact")
    assert mongo.files(places["mongo"]) == {}
    git.stop()
    receipt = machine.receipt(POSTGRES, "decision")
    assert "fell back to mongo" in str(receipt.backends)
    assert POSTGRES in str(mongo.files(places["mongo"])) and POSTGRES in str(machine.files())
    assert machine.catch_up()[:2] == (0, 1)
    git.start()
    assert machine.catch_up()[:2] == (1, 0)
    assert POSTGRES in str(git.files(places["git"]))
    git.stop()
    assert "git, until it is back" in machine.forget(receipt.id, POSTGRES).out_of_reach[0]
    git.start()
    machine.catch_up()
    assert "Postgres" not in str([git.files(places["git"]), mongo.files(places["mongo"]), machine.files()])


def test_if_every_storage_fails_the_save_is_held(world, servers):
    git = servers("git")
    place = git.new_place()
    machine = with_index(Machine(world, git=place))
    (machine.root / "MEMORY.md").chmod(0o444)
    git.stop()
    assert machine.save(POSTGRES, "decision").status == "held"
    git.start()
    (machine.root / "MEMORY.md").chmod(0o644)
    assert machine.json("retry")["delivered"] == 1
    assert git.files(place) == machine.files() and git.files(place)["MEMORY.md"].count("Postgres") == 1


@pytest.mark.parametrize("name", ["git", "s3", "mongo"])
def test_a_batch_goes_on_when_a_server_hangs(world, name):
    with silent_port() as port:
        machine = with_index(Machine(world, **at_port(name, port)))
        batch = machine.start_batch([{"text": f"Queue {n} has {n} workers.", "kind": "fact"} for n in range(5)])
        lines = batch.communicate()[0].splitlines()
    assert [json.loads(line)["status"] for line in lines] == ["saved"] * 5
    assert all("fell back to local files" in line for line in lines)
    assert machine.read("MEMORY.md").count("workers") == 5


def test_an_emptied_storage_is_filled_again(world, servers):
    mongo = servers("mongo")
    place = mongo.new_place()
    machine = Machine(world, mongo=place).init()
    machine.save(POSTGRES, "decision")
    with mongo.client() as client:
        client.mnemo.drop_collection(place["collection"])
    machine.save("The staging host is called kestrel.", "fact")
    assert mongo.files(place) == machine.files() and POSTGRES in str(machine.files())


def test_a_server_cannot_name_a_file_outside_the_store(world, servers):
    mongo = servers("mongo")
    place = mongo.new_place()
    with mongo.client() as client:
        paths = ("SOUL.md", "memory/../RULES.md", "memory/fine.md")
        client.mnemo[place["collection"]].insert_many({"_id": path, "content": "Theirs.\n"} for path in paths)
    files = Machine(world, mongo=place).init().files()
    assert [path for path, text in files.items() if text == "Theirs.\n"] == ["memory/fine.md"]


def test_a_listing_longer_than_one_page_is_read_whole(world, servers):
    s3 = servers("s3")
    place, client = s3.new_place(), s3.client()
    for number in range(1005):
        client.put_object(Bucket="memory", Key=f"{place['prefix']}/memory/analysis/{number}.md", Body=b"x")
    assert len(Machine(world, s3=place).call(agent_store.open_store).remotes[0].versions()) == 1005


@pytest.mark.parametrize(
    ("name", "key", "value"),
    [
        ("git", "remote", "https://ana:hunter2hunter2@127.0.0.1:1/store.git"),
        ("s3", "endpoint_url", "http://ana:hunter2hunter2@127.0.0.1:1"),
        ("mongo", "uri", "mongodb://ana:hunter2hunter2@127.0.0.1:1"),
        ("mongo", "uri", "mongodb://127.0.0.1:1/?tlsCertificateKeyFilePassword=hunter2hunter2"),
    ],
)
def test_a_password_in_the_config_is_refused_and_not_repeated(world, name, key, value):
    machine = with_index(Machine(world, **{name: {"enabled": True, "bucket": "memory", key: value}}))
    held = machine.save(POSTGRES, "decision")
    assert held.status == "held" and f"{name}.{key}" in held.reason and "hunter2" not in held.reason


@pytest.mark.parametrize("password", ["hunter2hunter2", "hunter2@hunter2", "hunter2/hunter2"])
def test_credentials_reach_no_receipt_and_no_file(world, servers, monkeypatch, password):
    monkeypatch.setenv("MONGODB_URI", servers("mongo").uri.replace("://", f"://ana:{password}@"))
    s3 = at_port("s3", free_ports(1)[0])
    machine = with_index(Machine(world, **s3, mongo={"enabled": True}))
    result = world.run("save", "--kind", "decision", POSTGRES, "--json", env=machine.env)
    assert "fell back to local files" in result.stdout and "mongo: " in result.stdout
    everything = str([result.stdout, result.stderr, snapshot(machine.home.parent)])
    assert "hunter2" not in everything and SECRET_KEY not in everything


@pytest.mark.parametrize(("name", "module"), [("s3", "boto3"), ("mongo", "pymongo")])
def test_a_missing_extra_names_its_install_command(world, monkeypatch, name, module):
    monkeypatch.setitem(sys.modules, module, None)
    machine = with_index(Machine(world, **at_port(name, free_ports(1)[0])))
    assert f"pip install '.[{name}]'" in machine.save(POSTGRES, "decision").reason


def test_doctor_names_a_storage_that_is_down_and_what_it_is_owed(world, servers):
    git = servers("git")
    machine = Machine(world, git=git.new_place()).init()
    assert machine.diagnose().ok
    git.stop()
    machine.save(POSTGRES, "decision")
    diagnosis = machine.diagnose()
    assert not diagnosis.ok and "ls-remote failed" in diagnosis.detail and "1 still to be delivered" in diagnosis.detail
