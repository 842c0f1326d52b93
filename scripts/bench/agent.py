"""What an agent waits for: calls to a warm MCP server, and each hook process."""

import contextlib
import functools
import itertools
import json
import shutil
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from scripts.bench import vaults
from scripts.bench.process import BenchmarkError, Command, Run, Sandbox, tree_memory
from scripts.bench.scenarios import MNEMO, Bench, Row, commit_all
from scripts.measuring.running import read_lines

LAUNCHER = Path(__file__).resolve().parents[1] / "mnemo"
MEMORIES = LAUNCHER.with_name("measuring") / "hook_data" / "poetry.jsonl"


class Server(Sandbox):
    """A sandbox with `mnemo mcp` running in it. A command is a tool's name and its arguments as JSON.

    It speaks the wire format itself, so that no client library's time is counted.
    """

    def __init__(self, sandbox: Sandbox, cleanup: contextlib.ExitStack) -> None:
        vars(self).update(vars(sandbox))
        pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
        self._process = cleanup.enter_context(self._started([MNEMO, "mcp"], **pipes))
        self._numbers = itertools.count()
        client = {"name": "benchmark", "version": "1"}
        self._request("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        self._send(method="notifications/initialized")
        deadline = time.monotonic() + 120
        while not any((self.home / ".mnemo" / "index").glob("*.watched")):
            if self._process.poll() is not None or time.monotonic() > deadline:
                raise BenchmarkError("`mnemo mcp` did not start to watch the vault")
            time.sleep(0.05)

    def run(self, command: Command, stdin: str = "", sample_memory: bool = False) -> Run:
        name, arguments = map(str, command)
        start = time.perf_counter()
        result = self._request("tools/call", {"name": name, "arguments": json.loads(arguments)})
        seconds, text = time.perf_counter() - start, result["content"][0]["text"]
        if result.get("isError"):
            raise BenchmarkError(f"the tool `{name}` failed: {text}")
        return Run(seconds, text, tree_memory(self._process.pid) or None)

    def _send(self, **message: object) -> None:
        self._process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self._process.stdin.flush()

    def _request(self, method: str, parameters: dict) -> dict:
        self._send(id=next(self._numbers), method=method, params=parameters)
        return json.loads(self._process.stdout.readline())["result"]


def every_hook(model: Path | None) -> dict:
    """A config with the prompt hook on, and the sentence model if there is one."""
    return {"hooks": {"user_prompt_submit": True}} | ({"semantic": {"model": str(model.resolve())}} if model else {})


def mcp(bench: Bench) -> Iterator[Row]:
    sandbox = bench.mnemo_sandbox(**every_hook(bench.model))
    _add_memories_and_rules(sandbox)
    sandbox.run([MNEMO, "index", *(["--semantic"] if bench.model else [])])
    server = Server(sandbox, bench.cleanup)
    yield from server_rows(server, bench.queries, "hybrid" if bench.model else "keyword")
    yield from warm_hook_rows(server)


def _add_memories_and_rules(sandbox: Sandbox) -> None:
    """A year's worth of memories, and a file that has a note, a scoped rule and a guard."""
    (sandbox.work / "src").mkdir()
    (sandbox.work / "src/sign.py").write_text(
        "".join(f"def sign_part_{n}(data):\n    return data\n" for n in range(200))
    )
    commit_all(sandbox)
    memories = [each for each in read_lines(MEMORIES) if "memory" in each]
    save_memories(sandbox, [*memories, {"memory": "", "kind": "gotcha", "text": "sign_part_7() is not thread safe."}])
    sandbox.run([MNEMO, "save", "Never print a key", "--paths", "src/**", "--forbid", "print("])


def save_memories(sandbox: Sandbox, memories: list[dict]) -> dict[str, str]:
    """Returns, for each memory, the end of its id, by which a hook names it."""
    options = {"on_duplicate": "create", "on_conflict": "keep", "split": False}
    batch = "".join(json.dumps({"text": each["text"], "kind": each["kind"], **options}) + "\n" for each in memories)
    receipts = map(json.loads, sandbox.run([MNEMO, "save", "--batch", "-", "--json"], batch).stdout.splitlines())
    return {each["memory"]: receipt["id"][-8:] for each, receipt in zip(memories, receipts, strict=True)}


def warm_hook_rows(server: Server) -> Iterator[Row]:
    """Each run is a new conversation, so that what it shows is found, recorded and counted every time."""

    def row(name: str, expected: str, **fields: object) -> Row:
        def command(run: int) -> Command:
            event = {"hook_event_name": name.partition(",")[0], "session_id": f"{name} {run}", "cwd": str(server.work)}
            return ["hook", json.dumps(event | fields)]

        return Row(f"hook {name}, warm", server, command, lambda text: expected in text, watched=True)

    sign = {"file_path": str(server.work / "src/sign.py")}
    error = "Exit code 1\nInstalling dependencies from lock file\n\nThe lock file does not have a metadata entry.\n"
    yield row("PreToolUse, a command that passes", "{}", tool_name="Bash", tool_input={"command": "git status | head"})
    yield row(
        "PreToolUse, a refused write", "Never print", tool_name="Write", tool_input={**sign, "content": "print(1)"}
    )
    yield row("PostToolUse, no note", "{}", tool_name="Read", tool_input={"file_path": str(server.work / "LICENSE")})
    yield row("PostToolUse, a note", "thread safe", tool_name="Read", tool_input=sign)
    yield row("PostToolUseFailure, a note", "truncated lock", tool_name="Bash", error=error)
    yield row("UserPromptSubmit, a note", "httpretty", prompt="Which library do we use to mock HTTP?")


def server_rows(server: Server, queries: dict[str, str], mode: str) -> Iterator[Row]:
    def save(run: int) -> Command:
        return ["save", json.dumps({"text": vaults.decision(run), "on_duplicate": "create", "on_conflict": "keep"})]

    def saved(text: str) -> bool:
        written = {backend["name"] for backend in json.loads(text)["backends"] if backend["status"] == "written"}
        return written >= {"obsidian", "memory_dir"}

    def found(text: str) -> bool:
        return (answer := json.loads(text))["mode"] == mode and bool(answer["results"])

    # The server indexes and embeds a new note afterwards, which must not fall into the next row's time.
    yield Row("MCP save, warm", server, save, saved, after=functools.partial(time.sleep, 1), watched=True)
    for label, query in queries.items():
        recall = ["recall", json.dumps({"query": query, "limit": 10})]
        yield Row(f"MCP recall, warm, {mode}, {label}", server, recall, found, watched=True)


def hooks(bench: Bench) -> Iterator[Row]:
    """Each as a process, through the launcher, and with no server watching the vault."""
    sandbox = bench.mnemo_sandbox(**every_hook(None))
    _lend_environment(sandbox)
    for number in range(20):
        sandbox.run([MNEMO, "save", vaults.decision(number), "--on-duplicate", "create", "--on-conflict", "keep"])
    sandbox.run([MNEMO, "index"])
    drafts = sandbox.home / ".mnemo" / "decisions.jsonl"

    def row(event: str, check, before=None, **fields: str) -> Row:
        stdin = json.dumps({"session_id": "benchmark", "cwd": str(sandbox.work), "hook_event_name": event, **fields})
        return Row(f"hook {event}", sandbox, ["sh", LAUNCHER, "hook", event], check, stdin, before)

    yield row("SessionStart", lambda stdout: "We chose" in stdout, source="startup")
    # A note comes only once in a conversation.
    afresh = functools.partial(shutil.rmtree, sandbox.home / ".mnemo" / "conversations", ignore_errors=True)
    yield row("UserPromptSubmit", lambda stdout: "We chose" in stdout, afresh, prompt=vaults.decision(0))
    said = "I'll use Zod rather than Joi, since it infers types."
    yield row("Stop", lambda _: drafts.exists(), lambda: drafts.unlink(missing_ok=True), last_assistant_message=said)
    yield row("PreCompact", str.strip, trigger="auto")


def _lend_environment(sandbox: Sandbox) -> None:
    """The launcher finds this Python's environment in place of one that it would have to download."""
    ours, lent = Path(MNEMO).parent.parent, sandbox.home / ".mnemo" / "env"
    if not (ours / "pyvenv.cfg").exists():
        raise BenchmarkError("the hook rows need mnemo installed in a virtual environment")
    lent.mkdir()
    for name in ("pyvenv.cfg", "bin", "lib"):
        (lent / name).symlink_to(ours / name)
    (lent / "extras").touch()
    (lent / "pyproject.toml").write_bytes((LAUNCHER.parents[1] / "pyproject.toml").read_bytes())


GROUPS = {"mcp": mcp, "hooks": hooks}
