import json

import pytest

from mnemo.backends.claude_mem import worker
from mnemo.errors import MnemoError
from mnemo.projects import find_project
from tests.support.world import git, write_files

SETTINGS = {".claude-mem/settings.json": '\ufeff{"CLAUDE_MEM_WORKER_PORT": "4002"}'}
PORT, HOST = "CLAUDE_MEM_WORKER_PORT", "CLAUDE_MEM_WORKER_HOST"
MOVED = '{"env": {"CLAUDE_MEM_DATA_DIR": "~/moved"}}'
PID = {".claude-mem/worker.pid": '{"port": 4003}'}


@pytest.mark.parametrize(
    ("environment", "files", "uid", "port"),
    [
        ({"CLAUDE_MEM_WORKER_PORT": "4001"}, SETTINGS | PID, 0, 4001),
        ({"CLAUDE_MEM_WORKER_PORT": "80@example.com"}, SETTINGS | PID, 0, 4002),
        ({}, PID | {".claude-mem/settings.json": "[broken"}, 0, 4003),
        ({"CLAUDE_MEM_DATA_DIR": "~/moved"}, SETTINGS | {"moved/worker.pid": '{"port": 4004}'}, 0, 4004),
        ({"CLAUDE_MEM_WORKER_PORT": "99999"}, {}, 1042, 37742),
        ({}, {}, None, 37777),
        ({}, {".claude-mem/settings.json": json.dumps({PORT: "4005", "env": {PORT: "4006"}})}, 0, 4006),
        ({}, {".claude-mem/settings.json": MOVED, "moved/settings.json": json.dumps({PORT: 4007})}, 0, 4007),
    ],
)
def test_discovery(world, environment, files, uid, port):
    write_files(world.home, files)
    assert worker.discover(environment, uid) == f"http://127.0.0.1:{port}"


@pytest.mark.parametrize(
    ("host", "address"),
    [
        ("127.0.0.2", "127.0.0.2"),
        ("localhost", "127.0.0.1"),
        ("0.0.0.0", "127.0.0.1"),
        ("::", "[::1]"),
        ("[::1]", "[::1]"),
    ],
)
def test_the_workers_host(world, host, address):
    write_files(world.home, {".claude-mem/settings.json": json.dumps({HOST: "127.0.0.3"})})
    assert worker.discover({}, 0) == "http://127.0.0.3:37700"
    assert worker.discover({HOST: host}, 0) == f"http://{address}:37700"


def test_a_bad_host_names_its_key(world):
    with pytest.raises(MnemoError, match=HOST):
        worker.discover({HOST: "localhost/x"}, 0)


@pytest.mark.parametrize("given", ["http://localhost:4001/", " localhost:4001"])
def test_a_configured_address_is_tidied(given):
    assert worker.worker_url(given) == "http://localhost:4001"


@pytest.mark.parametrize("given", ["ftp://localhost", "http://", "http://localhost:port", "http://me:pw@localhost"])
def test_a_bad_address_names_its_key(given):
    with pytest.raises(MnemoError, match=r"cascade\.claude_mem\.url"):
        worker.worker_url(given)


@pytest.mark.parametrize(
    ("host", "expected"), [("localhost", True), ("127.0.0.2", True), ("[::1]", True), ("localhost.example", False)]
)
def test_loopback(host, expected):
    assert worker.is_loopback(f"http://{host}:1") == expected


def test_project_names(world, repo):
    git(repo, "worktree", "add", "-q", world.base / "fix")
    assert worker.project_name(find_project(repo / "src")) == "shop"
    assert worker.project_name(find_project(world.base / "fix")) == "shop/fix"
    for bare in ("proj/.bare", "other.git"):
        git(world.base, "clone", "-q", "--bare", repo, bare)
        git(world.base / bare, "worktree", "add", "-q", world.base / bare / "../trunk", "main")
        assert worker.project_name(find_project(world.base / bare / "../trunk")) == "trunk"
