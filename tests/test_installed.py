"""mnemo as a stranger gets it: from a wheel or a git URL, outside the checkout, with and without each extra."""

import json
import os
import shutil
import socket
import subprocess
import sys

import pytest

from tests.support.model import sentence_model
from tests.support.plugin import export
from tests.support.world import CHECKOUT, clean_environment, network_environment

UV = [sys.executable, "-m", "uv", "--quiet"]
STORAGES = {
    "s3": {"enabled": True, "bucket": "memories", "endpoint_url": "http://127.0.0.1:{port}"},
    "mongo": {"enabled": True, "uri": "mongodb://127.0.0.1:{port}"},
}


def uv(*args, base):
    environment = {
        **network_environment(),
        **clean_environment(base),
        "UV_CACHE_DIR": str(CHECKOUT / ".tools/uv-cache"),
    }
    result = subprocess.run([*UV, *map(str, args)], env=environment, cwd=base, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def find_python(version):
    candidates = (CHECKOUT / f".tools/python{version}/env/bin/python", sys.executable, shutil.which(f"python{version}"))
    for candidate in filter(os.path.exists, filter(None, candidates)):
        if subprocess.run([candidate, "-V"], capture_output=True, text=True).stdout.startswith(f"Python {version}."):
            return candidate
    return pytest.skip(f"Python {version} is not installed; run scripts/install-test-tools python{version}")


@pytest.fixture(scope="session")
def sources(tmp_path_factory):
    base = tmp_path_factory.mktemp("sources")
    export(base / "clone")
    for args in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Release"]):
        subprocess.run(["git", *args], cwd=base / "clone", env=clean_environment(base), check=True)
    uv("build", "--wheel", "--out-dir", base, base / "clone", base=base)
    return {"wheel": next(base.glob("*.whl")).as_uri(), "git": f"git+{(base / 'clone').as_uri()}"}


@pytest.fixture
def environment(world, tmp_path_factory, monkeypatch):
    """A place for a new environment. All share their bytecode, or each would spend seconds on the same libraries.

    Python uses bytecode only for a source file that is there and matches it, so this hides nothing that is missing.
    """
    environment, bytecode = world.base / "venv", tmp_path_factory.getbasetemp() / "bytecode"
    mirror = bytecode / environment.relative_to(environment.anchor)
    mirror.parent.mkdir(parents=True)
    (bytecode / "shared").mkdir(exist_ok=True)
    mirror.symlink_to(bytecode / "shared")
    monkeypatch.setenv("PYTHONPYCACHEPREFIX", str(bytecode))
    return environment


@pytest.fixture
def closed_port():
    """Ours, and not listening."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield reserved.getsockname()[1]


def recall_over_mcp(command):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    call = {"name": "recall", "arguments": {"query": "zod"}}
    with subprocess.Popen(
        [command, "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1
    ) as server:
        for message in (
            {"id": 1, "method": "initialize", "params": hello},
            {"method": "notifications/initialized"},
            {"id": 2, "method": "tools/call", "params": call},
        ):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin)
            reply = json.loads(server.stdout.readline()) if "id" in message else None
    return reply["result"]["structuredContent"]


@pytest.mark.parametrize("extra", ["", "semantic", "s3", "mongo"])
@pytest.mark.parametrize("python", ["3.11", "3.13"])
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_works_and_names_the_extras_that_it_lacks(
    world, repo, sources, environment, closed_port, monkeypatch, source, python, extra
):
    uv("venv", "--python", find_python(python), environment, base=world.base)
    uv("pip", "install", "--python", environment, f"mnemo-cascade[{extra}] @ {sources[source]}", base=world.base)
    command = environment / "bin/mnemo"

    def run(*args, code=0):
        return world.run(*args, command=command, code=code)

    world.make_vault(semantic={"model": str(sentence_model())})
    assert run("save", "We chose Zod over Joi because it infers types.").stdout.startswith("Saved decision")
    answer = json.loads(run("recall", "zod", "--json").stdout)
    assert (answer["mode"], len(answer["results"])) == ("hybrid" if extra == "semantic" else "keyword", 1)
    assert "<html" in run("health", "--format", "html").stdout
    assert len(recall_over_mcp(command)["results"]) == 1
    if extra != "semantic":
        assert "pip install '.[semantic]'" in run("index", "--semantic", code=2).stderr

    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_EC2_METADATA_DISABLED"):
        monkeypatch.setenv(name, "true")
    run("init", "--agent-store", world.home)
    storages = json.loads(json.dumps(STORAGES).replace("{port}", str(closed_port)))
    world.make_vault(cascade={"agent_store": {"enabled": True, "root": str(world.home), **storages}})
    report = run("doctor", code=1).stdout
    assert {name for name in STORAGES if f"pip install '.[{name}]'" not in report} == {extra} & set(STORAGES)
