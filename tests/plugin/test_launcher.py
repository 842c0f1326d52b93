import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from mnemo import __version__
from tests.support.mcp_client import connected
from tests.support.plugin import NO_REGISTRY, export, launcher_variables, slow_set_up, update
from tests.support.waiting import eventually
from tests.support.world import snapshot, write_files

VERSION = f"mnemo {__version__}\n"


@pytest.fixture
def launch(world, plugin):
    variables = launcher_variables(world.base)

    def launch(*arguments, launcher=plugin / "scripts/mnemo", cwd=None, code=0, **more):
        environment = {**os.environ, **variables, **more}
        options = {"input": "{}", "capture_output": True, "text": True, "timeout": 600}
        result = subprocess.run([launcher, *arguments], env=environment, cwd=cwd, **options)
        assert result.returncode == code and "Traceback" not in result.stderr, result.stderr
        return result

    return launch


def test_the_environment_made_by_pip_outlives_updates_and_serves_two_versions(world, set_up, plugin, launch):
    assert "uv =" not in (world.mnemo_home / "env/pyvenv.cfg").read_text()
    newer = export(world.base / "newer")
    update(newer)
    first = launch("--version", launcher=newer / "scripts/mnemo", **NO_REGISTRY)
    assert (first.stdout, first.stderr) == (VERSION, "")
    with slow_set_up(world):  # neither goes near the set-up again
        assert launch("--version").stdout == launch("--version", launcher=newer / "scripts/mnemo").stdout == VERSION


def test_two_first_runs_at_once_with_uv_and_then_a_new_dependency(world, shared_environment, plugin, launch):
    pip = [shared_environment / "bin/python", "-m", "pip", "install", "-q", "--target", world.base / "uv", "uv"]
    subprocess.run(pip, env={**os.environ, **launcher_variables(world.base)}, check=True)
    (world.base / "programs/uv").symlink_to(world.base / "uv/bin/uv")

    def save(text):
        return launch("save", text, "--kind", "fact", "--json")

    with ThreadPoolExecutor() as pool:
        results = list(pool.map(save, ["Invoices are numbered per entity.", "The office closes at six."]))
    assert [json.loads(result.stdout)["status"] for result in results] == ["saved", "saved"]
    assert sum("setting up" in result.stderr for result in results) == 1
    assert "uv =" in (world.mnemo_home / "env/pyvenv.cfg").read_text()

    (world.base / "programs/uv").unlink()
    pyproject = plugin / "pyproject.toml"
    pyproject.write_text(pyproject.read_text().replace("\ndependencies = [", '\ndependencies = ["iniconfig",'))
    assert launch("--version").stdout == VERSION
    subprocess.run([world.mnemo_home / "env/bin/python", "-c", "import iniconfig"], check=True)


def test_it_runs_from_anywhere_and_no_project_can_shadow_it(world, set_up, plugin, launch):
    project = write_files(world.base / "project", {"mnemo/__init__.py": "1/0", "click.py": "1/0"})
    (project / "link").symlink_to(os.path.relpath(plugin / "scripts/mnemo", project))
    assert launch("--version", launcher="./link", cwd=project, PYTHONPATH=str(project)).stdout == VERSION
    assert launch("mnemo", "--version", launcher="sh", cwd=plugin / "scripts").stdout == VERSION
    (world.base / "programs/cmp").unlink()
    assert launch("--version", MNEMO_HOME="~/.mnemo").stdout == VERSION
    assert "no extra “bogus”" in launch("--version", MNEMO_EXTRAS="bogus", code=1).stderr


def test_a_hook_never_waits_for_the_set_up_but_starts_it(world, repo, set_up, plugin, launch):
    update(plugin)
    wanted, before = (plugin / "pyproject.toml").read_bytes(), snapshot(repo)
    with slow_set_up(world):
        for event in ("SessionStart", "UserPromptSubmit", "Stop", "PreCompact"):
            result = launch("hook", event)
            assert result.stdout == result.stderr == ""
    eventually(lambda: any(stamp.read_bytes() == wanted for stamp in (world.mnemo_home / "env").glob("*.toml")))
    assert launch("hook", "PreCompact").stdout and snapshot(repo) == before


def test_without_python_a_hook_is_silent_and_a_command_says_what_to_do(world, launch):
    (world.base / "programs/python3").unlink()
    assert launch("hook", "SessionStart").stderr == ""
    assert "MNEMO_PYTHON" in launch("mcp", code=2).stderr
    assert "MNEMO_PYTHON" in launch("doctor", code=2).stderr


def test_after_a_quick_set_up_the_real_server_answers(world, set_up, plugin):
    update(plugin)
    with connected(plugin / "scripts/mnemo", "mcp") as agent:
        assert "save" in agent.tools()


def test_during_a_slow_set_up_a_stand_in_answers_and_then_hands_over(world, repo, set_up, plugin):
    update(plugin)
    heard = []

    async def listen(message):
        heard.append(message.method)

    server = connected(plugin / "scripts/mnemo", "mcp", env={"CLAUDE_PROJECT_DIR": str(repo)}, message_handler=listen)
    with slow_set_up(world) as finish, server as agent:
        assert list(agent.tools()) == ["finish_setup"] and "needs_choice" in agent.client.instructions
        waiting = agent.portal.start_task_soon(agent.client.call_tool, "finish_setup", {})
        agent.tools()  # answered after that call has arrived
        finish()
        eventually(lambda: heard == ["notifications/tools/list_changed"])
        assert "finish_setup" not in agent.tools()
        assert "ready" in waiting.result().content[0].text
        assert agent("save", text="Invoices are numbered per entity. " * 1800, kind="fact")["status"] == "saved"


def test_when_the_set_up_fails_the_stand_in_says_what_to_run(world, plugin):
    variables = {**launcher_variables(world.base), **NO_REGISTRY, "CLAUDE_PROJECT_DIR": str(world.home)}
    with connected(plugin / "scripts/mnemo", "mcp", env=variables) as agent:
        assert f"'{plugin}/scripts/mnemo' doctor" in agent.error("finish_setup")
    assert "No matching distribution" in (world.mnemo_home / "env.log").read_text()
