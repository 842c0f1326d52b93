"""The real claude-mem worker, and stand-ins that misbehave, each on a loopback port that the test chose."""

import json
import os
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

from tests.support.tools import tool


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def use_worker(world, url, **config):
    world.configure({"cascade": {"claude_mem": {"enabled": True, "url": url}, **config}})


class RealWorker:
    """Keeps its port and its data across `stop` and `start`. As a context manager it is running."""

    def __init__(self, home, *, by_settings=False):
        """With `by_settings`, only its settings file gives the address."""
        self.home, self._by_settings = home, by_settings
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._process = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        command = [tool("bun"), tool("claude-mem-worker"), "--daemon"]
        environment = {
            **{name: os.environ[name] for name in ("SYSTEMROOT", "TMPDIR") if name in os.environ},
            "PATH": os.defpath,  # so that it finds no Claude Code of the user's
            "HOME": str(self.home),
            "USERPROFILE": str(self.home),
            "CLAUDE_CONFIG_DIR": str(self.home / ".claude"),
            "CLAUDE_MEM_DATA_DIR": str(self.home / ".claude-mem"),
            "CLAUDE_MEM_WORKER_PORT": str(self.port),
            "CLAUDE_MEM_CHROMA_ENABLED": "false",
            "DO_NOT_TRACK": "1",
        }
        (self.home / ".claude-mem").mkdir(parents=True, exist_ok=True)
        if self._by_settings:
            address = {"CLAUDE_MEM_WORKER_PORT": environment.pop("CLAUDE_MEM_WORKER_PORT")}
            settings = {"env": {**address, "CLAUDE_MEM_WORKER_HOST": "localhost"}, "note": "keeps the file nested"}
            (self.home / ".claude-mem/settings.json").write_text(json.dumps(settings))
        log = self.home / "worker.log"
        with log.open("ab") as output:
            self._process = subprocess.Popen(
                command, cwd=self.home, env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )
        deadline = time.monotonic() + 60
        while self._process.poll() is None and time.monotonic() < deadline:
            with suppress(httpx.TransportError):
                if self.get("/api/readiness").is_success:
                    return
            time.sleep(0.1)
        self.stop()
        raise AssertionError(f"the worker did not start:\n{log.read_text(errors='replace')}")

    def stop(self):
        process, self._process = self._process, None
        if process:
            process.terminate()
            try:
                process.wait(15)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()

    def get(self, path, **params):
        return httpx.get(self.url + path, params=params, trust_env=False, timeout=20)

    def observations(self):
        return self.get("/api/observations", limit=100).json()["items"]


@contextmanager
def stand_in(answer):
    """A server that calls `answer(handler)` for each request. It has `url`, `requests` and a `closing` event."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.answer, server.requests, server.closing = answer, [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        thread = threading.Thread(target=server.serve_forever, args=(0.02,))
        thread.start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
            thread.join()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append((self.command, self.path, json.loads(body) if body else None))
        with suppress(OSError):  # the client gave up
            self.server.answer(self)

    do_POST = do_DELETE = do_GET

    def reply(self, content, status=200):
        body = (content if isinstance(content, str) else json.dumps(content)).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
