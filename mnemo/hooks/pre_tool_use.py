"""PreToolUse: refuse what a guard forbids, and a first write that comes before its rules."""

from contextlib import suppress

from mnemo.errors import UnavailableError
from mnemo.hooks import guarding, rule_loads
from mnemo.hooks.call import WRITING_TOOLS, Call, Refusal
from mnemo.hooks.quoting import as_rule_text


def respond(call: Call) -> str | Refusal:
    tool, reasons = call.text("tool_name"), []
    if call.is_on("guards") and tool in ("Bash", *WRITING_TOOLS):
        reasons.append(guarding.refusal(call.project, tool, call.tool_input, call.cwd or call.project.cwd))
    if call.is_on("before_write") and tool in WRITING_TOOLS and call.file:
        with suppress(OSError, UnavailableError):  # a refusal that cannot be recorded might be repeated for ever
            reasons.append(rule_loads.unseen_rules(call, call.file, may_repeat=not any(reasons)))
    return Refusal(as_rule_text("\n\n".join(filter(None, reasons)))) if any(reasons) else ""
