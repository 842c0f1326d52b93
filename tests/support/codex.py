"""The real Codex, run against a scripted model on loopback.

session = run_codex(world, repo, [shell("cat src/a.py")])
"""

import json
import os
import subprocess

from tests.support.scripted_model import Call, Session, agent_environment, new_id, run_agent, scripted_model
from tests.support.tools import tool

_SETTINGS = (
    'model="gpt-5.5"',
    'model_provider="scripted"',
    'model_providers.scripted.name="scripted"',
    'model_providers.scripted.wire_api="responses"',
    "analytics.enabled=false",
    "feedback.enabled=false",
    "check_for_update_on_startup=false",
)


def shell(command, **more):
    return Call("exec_command", {"cmd": command, "login": False, **more})


def patch(*lines):
    return Call("apply_patch", "\n".join(["*** Begin Patch", *lines, "*** End Patch"]))


def run_codex(world, cwd, steps=(), *, prompt="hi", args=(), env=None, code=0):
    """Run `codex exec`. The model takes the steps in order, then says "Done"."""
    with scripted_model(steps, _events) as api:
        arguments = ["exec", "--skip-git-repo-check", "--sandbox", "danger-full-access", *args, prompt]
        result = _run(world, api, arguments, cwd, env, code)
    return Session(api.requests, api.side_requests, result.stdout, result.stderr)


def codex_command(world, *args, cwd=None, env=None):
    """A command that needs no model, such as `plugin add`."""
    with scripted_model([], _events) as api:
        return _run(world, api, args, cwd, env, 0)


def codex_prompt(world, cwd):
    """What Codex would send first, which it can show without a model."""
    moved = {"CODEX_HOME": os.environ["CODEX_HOME"]} if "CODEX_HOME" in os.environ else {}
    return codex_command(world, "debug", "prompt-input", "hi", cwd=cwd, env=moved).stdout


def approve_hooks(world):
    """Approve the installed hooks, with the two requests that the start-up dialog makes. Returns them."""
    with scripted_model([], _events) as api:
        command, environment = _command(world, api, ["app-server"]), agent_environment(world, _proxy(api))
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, cwd=world.home, env=environment, text=True, **pipes) as server:

            def ask(method, **params):
                print(json.dumps({"id": method, "method": method, "params": params}), file=server.stdin, flush=True)
                return next(each for each in map(json.loads, server.stdout) if each.get("id") == method)["result"]

            ask("initialize", clientInfo={"name": "tests", "version": "1"})
            (listed,) = ask("hooks/list", cwds=[str(world.home)])["data"]
            assert not listed["warnings"] and not listed["errors"], listed
            state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in listed["hooks"]}
            ask("config/batchWrite", edits=[{"keyPath": "hooks.state", "value": state, "mergeStrategy": "upsert"}])
    return listed["hooks"]


def _run(world, api, args, cwd, env, code):
    return run_agent(world, _command(world, api, args), cwd, {**_proxy(api), **(env or {})}, code)


def _command(world, api, args):
    (world.home / ".codex").mkdir(exist_ok=True)
    settings = [*_SETTINGS, f'model_providers.scripted.base_url="{api.url}/v1"']
    return [tool("codex"), *(word for setting in settings for word in ("-c", setting)), *args]


def _proxy(api):
    """No setting stops it from fetching its makers' list of plugins. As its proxy, the scripted model refuses that."""
    return {"HTTPS_PROXY": api.url, "NO_PROXY": "127.0.0.1"}


def _events(step, request):
    if not isinstance(step, Call):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step}]}
    elif isinstance(step.input, str):
        item = {"type": "custom_tool_call", "call_id": new_id("call"), "name": step.name, "input": step.input}
    else:
        namespace, _, name = step.name.rpartition(".")
        item = {"type": "function_call", "call_id": new_id("call"), "name": name, "arguments": json.dumps(step.input)}
        item |= {"namespace": namespace} if namespace else {}
    response = {"id": new_id("resp")}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    ]
