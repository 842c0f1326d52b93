"""The real Claude Code, run against a scripted model on loopback. What it sends is what a model would have seen.

session = run_claude(world, repo, [read(repo / "src/a.py")])
assert "my rule" not in session.seen(0) and "my rule" in session.seen(1)
"""

import json
import re
from pathlib import Path

from tests.support.scripted_model import Call, Session, new_id, run_agent, scripted_model, texts
from tests.support.tools import tool

_QUIET = (
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
    "DISABLE_TELEMETRY",
    "DISABLE_AUTOUPDATER",
    "DISABLE_ERROR_REPORTING",
)


def read(path):
    return Call("Read", {"file_path": str(path)})


class ClaudeSession(Session):
    def tool_results(self):
        """The `tool_result` blocks of the last request, in order."""
        contents = (message["content"] for message in self.requests[-1]["messages"])
        blocks = (block for content in contents if isinstance(content, list) for block in content)
        return [block for block in blocks if block["type"] == "tool_result"]


def run_claude(world, cwd, steps=(), *, prompt="hi", args=(), env=None, allowed_tools=None, code=0):
    """Run `claude -p`. The model takes the steps in order, then says "Done". By default their tools are allowed."""
    if allowed_tools is None:
        allowed_tools = sorted({"Read", *(step.name for step in steps if isinstance(step, Call))})
    with scripted_model(steps, _events) as api:
        arguments = ["-p", prompt, *args, "--allowedTools", ",".join(allowed_tools)]
        result = _run(world, api, arguments, cwd, env, code)
    return ClaudeSession(api.requests, api.side_requests, result.stdout, result.stderr)


def plugin_command(world, *args):
    """`claude plugin …` needs no model, but calls the API as it starts, so it too gets the one on loopback."""
    with scripted_model([], _events) as api:
        return _run(world, api, ["plugin", *args], None, None, 0)


def _run(world, api, args, cwd, env, code):
    address = {"ANTHROPIC_API_KEY": "made-up-key", "ANTHROPIC_BASE_URL": api.url}
    environment = {**address, **dict.fromkeys(_QUIET, "1"), **(env or {})}
    return run_agent(world, [tool("claude"), *args], cwd, environment, code)


def _events(step, request):
    if isinstance(step, Call):
        block = {"type": "tool_use", "id": new_id("toolu"), "name": step.name, "input": {}}
        delta, stop_reason = {"type": "input_json_delta", "partial_json": json.dumps(step.input)}, "tool_use"
    else:
        block, delta, stop_reason = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}, "end_turn"
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": new_id("msg"), "type": "message", "role": "assistant", "model": request.get("model")}
    return [
        {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def sent_instructions(session):
    """The bytes of each instruction file in the first request, by path."""
    opening = r"Contents of (.+) \((?:project|user's private)[^\n]*\):\n\n"
    block = next((text for text in texts(session.requests[0]["messages"]) if re.search(opening, text)), "")
    pieces = re.split(opening, block.rpartition("</system-reminder>")[0])
    return {Path(path): len(text.strip().encode()) for path, text in zip(pieces[1::2], pieces[2::2], strict=True)}
