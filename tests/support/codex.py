"""The real Codex, run against a scripted model on loopback.

session = run_codex(world, repo, [shell("cat src/a.py")])
"""

import json
import os

from tests.support.scripted_model import Call, Session, new_id, run_agent, scripted_model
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


def _run(world, api, args, cwd, env, code):
    (world.home / ".codex").mkdir(exist_ok=True)
    settings = [*_SETTINGS, f'model_providers.scripted.base_url="{api.url}/v1"']
    options = [word for setting in settings for word in ("-c", setting)]
    # No setting stops it from fetching its makers' list of plugins. As its proxy, the scripted model refuses that.
    environment = {"HTTPS_PROXY": api.url, "NO_PROXY": "127.0.0.1", **(env or {})}
    return run_agent(world, [tool("codex"), *options, *args], cwd, environment, code)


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
