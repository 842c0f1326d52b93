"""The real Claude Code, run against a scripted model on loopback. What it sends is what a model would have seen.

session = run_claude(world, repo, [read(repo / "src/a.py")])
assert "my rule" not in session.seen(0) and "my rule" in session.seen(1)
"""

import json
import os
import re
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

from tests.support.tools import tool

_QUIET = (
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
    "DISABLE_TELEMETRY",
    "DISABLE_AUTOUPDATER",
    "DISABLE_ERROR_REPORTING",
)


class Call(NamedTuple):
    """A step in which the model uses a tool. A step that is a string is the model's reply."""

    name: str
    input: dict


def read(path):
    return Call("Read", {"file_path": str(path)})


class Session(NamedTuple):
    requests: list  # the conversation's requests: number N was answered by step N
    side_requests: list  # those that offer no tools, such as for a title
    stdout: str
    stderr: str

    def seen(self, turn=-1):
        """All text in the system prompt and messages of one request."""
        request = self.requests[turn]
        return "\n".join(_texts([request.get("system"), request["messages"]]))

    def tool_results(self):
        """The `tool_result` blocks of the last request, in order."""
        contents = (message["content"] for message in self.requests[-1]["messages"])
        blocks = (block for content in contents if isinstance(content, list) for block in content)
        return [block for block in blocks if block["type"] == "tool_result"]


def run_claude(world, cwd, steps=(), *, prompt="hi", args=(), env=None, allowed_tools=None, code=0):
    """Run `claude -p`. The model takes the steps in order, then says "Done". By default their tools are allowed."""
    if allowed_tools is None:
        allowed_tools = sorted({"Read", *(step.name for step in steps if isinstance(step, Call))})
    with _scripted_api(steps) as api:
        arguments = ["-p", prompt, *args, "--allowedTools", ",".join(allowed_tools)]
        result = _run(world, api, arguments, cwd, env, code)
    return Session(api.requests, api.side_requests, result.stdout, result.stderr)


def plugin_command(world, *args):
    """`claude plugin …` needs no model, but calls the API as it starts, so it too gets the one on loopback."""
    with _scripted_api([]) as api:
        return _run(world, api, ["plugin", *args], None, None, 0)


def _run(world, api, args, cwd, env, code):
    environment = {
        **{name: os.environ[name] for name in ("PATH", "LANG", "SYSTEMROOT", "TMPDIR") if name in os.environ},
        "HOME": str(world.home),
        "USERPROFILE": str(world.home),
        "CLAUDE_CONFIG_DIR": str(world.claude_dir),
        "MNEMO_HOME": str(world.mnemo_home),
        "ANTHROPIC_API_KEY": "made-up-key",
        "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{api.server_port}",
        **dict.fromkeys(_QUIET, "1"),
        **(env or {}),
    }
    result = subprocess.run(
        [tool("claude"), *map(str, args)],
        cwd=cwd or world.home,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=180,
    )
    assert result.returncode == code, result.stdout + result.stderr
    return result


@contextmanager
def _scripted_api(steps):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.steps, server.requests, server.side_requests = list(steps), [], []
        thread = threading.Thread(target=server.serve_forever, args=(0.02,))
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if "count_tokens" in self.path:
            self._answer("application/json", json.dumps({"input_tokens": 1}))
            return
        turn = len(self.server.requests)
        scripted = bool(request.get("tools"))
        (self.server.requests if scripted else self.server.side_requests).append(request)
        step = self.server.steps[turn] if scripted and turn < len(self.server.steps) else "Done"
        events = _events(step, turn, request.get("model"))
        self._answer("text/event-stream", "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events))

    def _answer(self, content_type, text):
        body = text.encode()
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def _events(step, turn, model):
    if isinstance(step, Call):
        block = {"type": "tool_use", "id": f"toolu_{os.urandom(8).hex()}", "name": step.name, "input": {}}
        delta, stop_reason = {"type": "input_json_delta", "partial_json": json.dumps(step.input)}, "tool_use"
    else:
        block, delta, stop_reason = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}, "end_turn"
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{turn}_{os.urandom(4).hex()}", "type": "message", "role": "assistant", "model": model}
    return [
        {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def _texts(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _texts([value.get("text"), value.get("content")])
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item)


def sent_instructions(session):
    """The bytes of each instruction file in the first request, by path."""
    opening = r"Contents of (.+) \((?:project|user's private)[^\n]*\):\n\n"
    block = next((text for text in _texts(session.requests[0]["messages"]) if re.search(opening, text)), "")
    pieces = re.split(opening, block.rpartition("</system-reminder>")[0])
    return {Path(path): len(text.strip().encode()) for path, text in zip(pieces[1::2], pieces[2::2], strict=True)}
