"""A scripted model on loopback. What a real agent sends to it is what a model would have seen."""

import json
import os
import subprocess
import threading
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

# Where the four APIs keep a request's text.
_TEXT_KEYS = (
    *("system", "instructions", "systemInstruction", "messages", "input", "contents"),
    *("text", "content", "parts", "functionResponse", "response", "output"),
)


class Call(NamedTuple):
    """A step in which the model uses a tool. A step that is a string is the model's reply."""

    name: str
    input: dict | str


@dataclass
class Session:
    requests: list  # the conversation's requests: number N was answered by step N
    side_requests: list  # those that offer no tools, such as for a title
    stdout: str
    stderr: str

    def seen(self, turn=-1):
        """All text in the system prompt and messages of one request, but for the arguments of the model's own calls."""
        return "\n".join(texts(self.requests[turn]))


def texts(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from texts(item)
    elif isinstance(value, dict) and value.get("type") not in ("tool_use", "custom_tool_call"):
        yield from texts([value.get(key) for key in _TEXT_KEYS])


def agent_environment(world, env):
    """The world's home, and nothing of this process's environment but what any program needs."""
    return {
        **{name: os.environ[name] for name in ("PATH", "LANG", "SYSTEMROOT", "TMPDIR") if name in os.environ},
        "HOME": str(world.home),
        "USERPROFILE": str(world.home),
        "CLAUDE_CONFIG_DIR": str(world.claude_dir),
        "MNEMO_HOME": str(world.mnemo_home),
        **env,
    }


def run_agent(world, command, cwd, env, code=0):
    result = subprocess.run(
        list(map(str, command)),
        cwd=cwd or world.home,
        env=agent_environment(world, env),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=180,
    )
    assert result.returncode == code, result.stdout + result.stderr
    return result


@contextmanager
def scripted_model(steps, events: Callable[[Call | str, dict], list]):
    """Takes the steps in order, then says "Done". `events` puts a step, for a request, in the words of one API.

    A step may be a function, which is called when its turn comes and returns the step.
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.steps, server.events, server.requests, server.side_requests = list(steps), events, [], []
        server.url = f"http://127.0.0.1:{server.server_port}"
        thread = threading.Thread(target=server.serve_forever, args=(0.02,))
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()


def new_id(prefix):
    return f"{prefix}_{os.urandom(8).hex()}"


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if "count_tokens" in self.path or "countTokens" in self.path:
            self._answer("application/json", json.dumps({"input_tokens": 1, "totalTokens": 1}))
            return
        turn = len(self.server.requests)
        scripted = bool(request.get("tools"))
        (self.server.requests if scripted else self.server.side_requests).append(request)
        step = self.server.steps[turn] if scripted and turn < len(self.server.steps) else "Done"
        events = self.server.events(step() if callable(step) else step, request)
        self._answer("text/event-stream", "".join(map(_server_sent, events)))

    def _answer(self, content_type, text):
        body = text.encode()
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def _server_sent(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"
