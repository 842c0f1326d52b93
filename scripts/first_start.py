"""Sets up the launcher's environment without keeping a host waiting. Standard library only.

    first_start.py FOLDER EXTRAS            start the set-up, detached, and return
    first_start.py FOLDER EXTRAS mcp […]    also serve MCP

A host gives a server seconds to answer, and pip may need a minute. So when set-up is slow, this answers in the
server's place, with one tool that waits for it. It then starts the real server, relays to it, and tells the host of
the new tools.
"""

import json
import os
import queue
import runpy
import shlex
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
LAUNCHER = CHECKOUT / "scripts" / "mnemo"
FINISH = {
    "name": "finish_setup",
    "description": "Wait until mnemo has installed itself. Its other tools appear then.",
    "inputSchema": {"type": "object", "properties": {}},
    "annotations": {"readOnlyHint": True},
}
HOOK = "hook"  # the tool that the plugin's hooks call, which must never wait
_PROTOCOLS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
_writing = threading.Lock()


def start_set_up(folder: Path, extras: str, log: Path) -> subprocess.Popen:
    """In a session of its own, so that it goes on when the host ends its child processes."""
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    command = [sys.executable, "-I", CHECKOUT / "scripts" / "environment.py", folder, extras]
    with open(os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "ab") as output:
        return subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True)


def patience() -> float:
    """How long to wait before standing in. Claude Code starts a conversation without a server that takes over 2 s,
    and takes up new tools later. Other clients may not, so they get half of Codex's start-up timeout."""
    return 1 if "CLAUDE_PROJECT_DIR" in os.environ else 5


def send(**message: object) -> None:
    write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")


def write(line: bytes) -> None:
    with _writing, suppress(BrokenPipeError):
        while line:
            line = line[os.write(1, line) :]


def read_lines(events: queue.SimpleQueue) -> None:
    # Not sys.stdin: Python aborts at exit if a thread is still reading that.
    with open(os.dup(0), "rb") as stdin:
        for line in stdin:
            events.put(line)
    events.put(b"")


def stand_in(set_up: subprocess.Popen, server: list[str], remedy: str) -> None:
    events: queue.SimpleQueue[bytes | int] = queue.SimpleQueue()  # the client's lines, and the set-up's exit code
    _start(read_lines, events)
    _start(lambda: events.put(set_up.wait()))
    handshake, waiting, failed = [], [], False
    while (event := events.get()) != b"":
        if event == 0:
            return relay(server, handshake, waiting, events)
        if isinstance(event, int):
            failed = True
            print(remedy, file=sys.stderr, flush=True)
        elif request := _parsed(event):
            if request["method"] in ("initialize", "notifications/initialized"):
                handshake.append(event)
            if "id" in request and request["params"].get("name") == HOOK:
                send(id=request["id"], result={"content": [{"type": "text", "text": "{}"}]})
            elif "id" in request and request["method"] == "tools/call":
                waiting.append(request)
            elif "id" in request:
                send(id=request["id"], **_reply(request, remedy if failed else None))
        while failed and waiting:
            send(id=waiting.pop(0)["id"], result={"content": [{"type": "text", "text": remedy}], "isError": True})
    return None


def relay(server: list[str], handshake: list[bytes], waiting: list[dict], events: queue.SimpleQueue) -> None:
    child = subprocess.Popen(server, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    relisted = threading.Event()

    def say_ready(request_id: object) -> None:
        # Not before the host has taken in the new tools, or the model's next call would find none.
        relisted.wait(5)
        time.sleep(0.5)
        send(id=request_id, result={"content": [{"type": "text", "text": "mnemo's tools are ready."}]})

    def forward(line: bytes) -> None:
        request = _parsed(line)
        if request and "id" in request and request["params"].get("name") == FINISH["name"]:
            _start(say_ready, request["id"])
            return
        with suppress(OSError):
            child.stdin.write(line)
            child.stdin.flush()

    def forward_the_rest() -> None:
        for request in waiting:
            forward(json.dumps(request).encode() + b"\n")
        for line in iter(events.get, b""):
            forward(line)
        child.stdin.close()

    if handshake:
        forward(handshake[0])
        child.stdout.readline()  # the client has had its answer to that
        forward(b"".join(handshake[1:]))
        send(method="notifications/tools/list_changed")
    _start(forward_the_rest)
    for line in child.stdout:
        write(line)
        if b'"inputSchema"' in line:
            relisted.set()
    child.wait()


def _start(work: Callable, *arguments: object) -> None:
    threading.Thread(target=work, args=arguments, daemon=True).start()


def _parsed(line: bytes) -> dict | None:
    with suppress(ValueError):
        message = json.loads(line)
        if isinstance(message, dict) and "method" in message:
            return {**message, "params": message["params"] if isinstance(message.get("params"), dict) else {}}
    return None


def _reply(request: dict, remedy: str | None) -> dict:
    if request["method"] == "initialize":
        asked = request["params"].get("protocolVersion")
        instructions = runpy.run_path(str(CHECKOUT / "mnemo" / "server" / "instructions.py"))["INSTRUCTIONS"]
        installing = f"mnemo is installing itself: while its only tool is `{FINISH['name']}`, call that first."
        result = {
            "protocolVersion": asked if asked in _PROTOCOLS else _PROTOCOLS[-1],
            # Codex names the project only to a server that asks in its handshake.
            "capabilities": {"tools": {"listChanged": True}, "experimental": {"codex/sandbox-state-meta": {}}},
            "serverInfo": {"name": "mnemo", "version": "setting-up"},
            "instructions": remedy or f"{instructions}\n\n{installing}",
        }
        return {"result": result}
    if request["method"] in ("tools/list", "ping"):
        return {"result": {"tools": [FINISH]} if request["method"] == "tools/list" else {}}
    return {"error": {"code": -32601, "message": "Method not found"}}


def main() -> None:
    folder, extras, *arguments = sys.argv[1:]
    log = Path(f"{folder}.log")
    set_up = start_set_up(Path(folder), extras, log)
    if not arguments:
        return
    server = ["sh", str(LAUNCHER), *arguments]
    with suppress(subprocess.TimeoutExpired):
        if set_up.wait(patience()) == 0:
            if os.name == "nt":  # where exec would end this process, and the host would take that for a crash
                sys.exit(subprocess.call(server))
            os.execvp(server[0], server)
    command = shlex.join([str(LAUNCHER), "doctor"])
    remedy = f"mnemo could not install itself ({log} says why). Run `{command}` in a terminal, then restart the agent."
    stand_in(set_up, server, remedy)


if __name__ == "__main__":
    try:
        main()
    except OSError as error:
        sys.exit(f"mnemo: set-up failed ({error}); check MNEMO_HOME, its permissions and the free space")
    except KeyboardInterrupt:
        sys.exit(130)
