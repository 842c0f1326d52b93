"""The real Copilot CLI, run against a scripted model on loopback.

session = run_copilot(world, repo, [view(repo / "src/a.py")])
"""

import json

from tests.support.scripted_model import Call, Session, new_id, run_agent, scripted_model
from tests.support.tools import tool


def view(path):
    return Call("view", {"path": str(path)})


def bash(command):
    return Call("bash", {"command": command, "description": "Run it"})


def run_copilot(world, cwd, steps=(), *, prompt="hi", args=(), env=None, code=0):
    """Run `copilot -p`. The model takes the steps in order, then says "Done"."""
    with scripted_model(steps, _events) as api:
        result = _run(world, api, ["-p", prompt, "--allow-all-tools", *args], cwd, env, code)
    return Session(api.requests, api.side_requests, result.stdout, result.stderr)


def copilot_command(world, *args, cwd=None):
    """A command that needs no model, such as `plugin install`."""
    with scripted_model([], _events) as api:
        return _run(world, api, args, cwd, None, 0)


def _run(world, api, args, cwd, env, code):
    program = tool("copilot")
    environment = {
        "COPILOT_OFFLINE": "true",  # no login and no telemetry
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_PROVIDER_BASE_URL": f"{api.url}/v1",
        "COPILOT_MODEL": "scripted",
        # The program unpacks itself, which is too slow and too large to do in every home.
        "COPILOT_CACHE_HOME": str(program.parents[3] / "cache"),
        **(env or {}),
    }
    return run_agent(world, [program, *args], cwd, environment, code)


def _events(step, request):
    if isinstance(step, Call):
        function = {"name": step.name, "arguments": json.dumps(step.input)}
        call = {"index": 0, "id": new_id("call"), "type": "function", "function": function}
        delta, reason = {"tool_calls": [call]}, "tool_calls"
    else:
        delta, reason = {"content": step}, "stop"
    chunk = {"id": new_id("chat"), "object": "chat.completion.chunk", "created": 1, "model": request.get("model")}
    return [
        {**chunk, "choices": [{"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": None}]},
        {**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": reason}]},
        "[DONE]",
    ]
