"""The plugin searches by meaning once there is a model, however it came.

Only one test has pip fetch the packages. The others get them from a `uv` that points to the tests' own.
"""

import json
import os
import shutil
import subprocess
import sysconfig
import venv

import pytest

import mnemo
from tests.support.claude_code import Call, plugin_command, run_claude
from tests.support.mcp_client import connected
from tests.support.model import sentence_model
from tests.support.plugin import NO_REGISTRY, PREFIX, WAIT, launcher_variables, result_of, slow_set_up
from tests.support.waiting import eventually
from tests.support.world import network_environment, write_files

NOTE, QUESTION = "The car is parked behind the bakery.", "where is my automobile"
SITE = sysconfig.get_path("purelib", "venv", {"base": "."})


@pytest.fixture
def environment(world, shared_environment):
    """A launcher's environment that may be added to: it borrows the shared one's packages."""
    own = world.mnemo_home / "env"
    venv.create(own, symlinks=True)
    write_files(own / SITE, {"shared.pth": str(shared_environment / SITE)})
    for name in ("made", "extras", "installed"):
        shutil.copy(shared_environment / name, own)
    for stamp in shared_environment.glob("pyproject*.toml"):
        shutil.copy(stamp, own)
    mnemo.save(NOTE, kind="fact")
    return own


@pytest.fixture
def offline(world, environment):
    return {**launcher_variables(world.base), **NO_REGISTRY}


@pytest.fixture
def online(world, environment):
    script = (
        f"#!/bin/sh\n'{shutil.which('ln')}' -s '{sysconfig.get_path('purelib')}'/* '{environment / SITE}' || true\n"
    )
    folder = write_files(world.base / "with uv", {"uv": script})
    (folder / "uv").chmod(0o755)
    variables = launcher_variables(world.base)
    return {**variables, "PATH": os.pathsep.join([str(folder), variables["PATH"]])}


def fetch_model(world):
    """As `mnemo index --semantic` of another installation leaves it."""
    (world.mnemo_home / "models").mkdir()
    (world.mnemo_home / "models/Xenova--all-MiniLM-L6-v2").symlink_to(sentence_model())


def launch(plugin, variables, *arguments, code=0):
    command = [plugin / "scripts/mnemo", *arguments]
    result = subprocess.run(command, env={**os.environ, **variables}, input="{}", capture_output=True, text=True)
    assert result.returncode == code, result.stderr
    return result


def has_packages(environment):
    return "semantic" in (environment / "extras").read_text()


def assert_by_meaning(answer):
    assert (answer["mode"], len(answer["results"])) == ("hybrid", 1) and not answer.get("warnings")


def test_a_model_fetched_beforehand_is_used_and_nothing_else_waits_for_its_packages(world, plugin, environment, online):
    fetch_model(world)
    assert "in the plugin only by word so far" in world.json("doctor")["search"]
    with slow_set_up(world) as finish, connected(plugin / "scripts/mnemo", "mcp", env=online) as agent:
        eventually((world.mnemo_home / "env.log").exists)  # the installer has started, unasked
        assert agent("list")["results"] and launch(plugin, online, "hook", "PreCompact").stdout
        finish()
        eventually(lambda: has_packages(environment))
        assert_by_meaning(agent("recall", query=QUESTION))
    assert world.json("doctor")["search"] == "by word and by meaning"


def test_nothing_is_installed_until_the_config_names_a_model(world, plugin, environment, online):
    with connected(plugin / "scripts/mnemo", "mcp", env=online) as agent:
        answer = agent("recall", query="bakery")
        assert answer["mode"] == "keyword" and not answer.get("warnings")
        assert "MNEMO_EXTRAS" not in launch(plugin, online, "doctor").stdout
        assert not (world.mnemo_home / "env.log").exists()

        world.configure({"semantic": {"model": str(sentence_model())}})
        agent.raw("hook", hook_event_name="UserPromptSubmit", prompt="hello")
        eventually(lambda: has_packages(environment))
        assert_by_meaning(agent("recall", query=QUESTION))


def test_a_search_at_the_command_line_waits_for_the_packages(world, plugin, online):
    fetch_model(world)
    assert_by_meaning(json.loads(launch(plugin, online, "recall", QUESTION, "--json").stdout))


def test_packages_that_cannot_be_had_leave_keywords_and_one_warning(world, plugin, environment, offline, online):
    fetch_model(world)
    with connected(plugin / "scripts/mnemo", "mcp", env=offline) as agent:
        eventually((environment / "failed").exists)
        first, second = agent("recall", query="bakery"), agent("recall", query="bakery")
        assert (first["mode"], len(first["results"])) == ("keyword", 1) and not second.get("warnings")
        (warning,) = first["warnings"]
        assert "could not be installed" in warning and f"'{plugin}/scripts/mnemo' index --semantic" in warning
        assert "No matching distribution" in (world.mnemo_home / "env.log").read_text()

        assert "could not be installed" in world.json("doctor")["search"]
        assert "could not be installed" in json.loads(launch(plugin, online, "doctor", "--json").stdout)["search"]
        (line,) = launch(plugin, online, "recall", "bakery").stderr.splitlines()
        assert "could not be installed" in line

        launch(plugin, online, "index", "--semantic")
        assert_by_meaning(agent("recall", query=QUESTION))
    assert not (environment / "failed").exists()


def test_a_second_installer_that_is_stopped_leaves_the_first_ones_records(plugin, environment, online):
    def records():
        return [path.read_bytes() for path in (environment / "extras", *environment.glob("pyproject*.toml"))]

    launch(plugin, {**online, "MNEMO_EXTRAS": "semantic"}, "--version")
    before = records()
    installer = [environment / "bin/python", plugin / "scripts/environment.py", environment, "semantic"]
    on_a_full_disk = subprocess.run(["sh", "-c", 'ulimit -f 0; exec "$@"', "sh", *installer], capture_output=True)
    assert b"free space" in on_a_full_disk.stderr
    assert records() == before and has_packages(environment)


def test_doctor_does_not_take_a_damaged_model_for_a_working_one(world):
    folder = write_files(world.base / "model", {"tokenizer.json": "{}", "model.onnx": ""})
    world.configure({"semantic": {"model": str(folder)}})
    assert world.json("doctor")["search"].startswith("by word; cannot load the model")


def test_the_setup_skill_fetches_the_model_and_the_same_conversation_uses_it(world, repo, plugin, environment):
    sentence_model()  # skips where the hub is out of reach
    plugin_command(world, "marketplace", "add", plugin)
    plugin_command(world, "install", "mnemo@mnemo-cascade")
    launcher = f'sh "{plugin}/scripts/mnemo"'
    steps = [
        Call("Bash", {"command": f"{launcher} doctor --json"}),
        Call("Bash", {"command": f"{launcher} index --semantic", "timeout": 600_000}),
        Call(f"{PREFIX}recall", {"query": QUESTION}),
        Call("Bash", {"command": f"{launcher} forget car --yes"}),
    ]
    variables = {**network_environment(), **WAIT}
    session = run_claude(world, repo, steps, prompt="/mnemo:setup", allowed_tools=[f"{PREFIX}recall"], env=variables)

    assert launcher in session.seen(0) and "23 MB" in session.seen(0)
    doctor, fetching, answer, other = session.tool_results()
    assert json.loads(doctor["content"])["model"] == {"name": "Xenova/all-MiniLM-L6-v2", "fetched": False}
    assert "searchable by meaning" in fetching["content"]
    assert_by_meaning(result_of(answer))
    assert other["is_error"] and "approval" in other["content"]
