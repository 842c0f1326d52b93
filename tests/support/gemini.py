"""The real Gemini CLI, run against a scripted model on loopback.

session = run_gemini(world, repo, [read_file(repo / "src/a.py")])
"""

import json

from tests.support.scripted_model import Call, Session, run_agent, scripted_model
from tests.support.tools import tool

_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "tools": {"useRipgrep": False},  # it would download one
}


def read_file(path):
    return Call("read_file", {"file_path": str(path)})


def run_gemini(world, cwd, steps=(), *, prompt="hi", args=(), env=None, code=0):
    """Run `gemini -p`. The model takes the steps in order, then says "Done". The user's own settings are kept."""
    path = world.home / ".gemini/settings.json"
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps((json.loads(path.read_text()) if path.exists() else {}) | _SETTINGS))
    with scripted_model(steps, _events) as api:
        environment = {
            "GEMINI_API_KEY": "made-up-key",
            "GOOGLE_GEMINI_BASE_URL": api.url,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_CLI_NO_RELAUNCH": "true",
            **(env or {}),
        }
        command = ["node", tool("gemini"), "-m", "gemini-2.5-flash", "-p", prompt, *args]
        result = run_agent(world, command, cwd, environment, code)
    return Session(api.requests, api.side_requests, result.stdout, result.stderr)


def _events(step, request):
    part = {"functionCall": {"name": step.name, "args": step.input}} if isinstance(step, Call) else {"text": step}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP", "index": 0}]}]
