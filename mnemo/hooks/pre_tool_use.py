"""PreToolUse: refuse what a guard forbids, and a first write that comes before its rules."""

from contextlib import suppress
from itertools import islice

from mnemo.errors import UnavailableError
from mnemo.hooks import guarding, rule_loads
from mnemo.hooks.call import WRITING_TOOLS, Call, Refusal, joined
from mnemo.hooks.quoting import as_rule_text

_MAX_REFUSALS = 3  # for the files of one patch


def respond(call: Call) -> str | Refusal:
    reasons: list[str | None] = []
    if call.is_on("guards"):
        guarded = (use for use in call.uses if use.tool in ("Bash", *WRITING_TOOLS))
        refusals = (guarding.refusal(call.project, *use, call.cwd or call.project.cwd) for use in guarded)
        reasons += islice(filter(None, refusals), _MAX_REFUSALS)
    if call.is_on("before_write") and (files := call.files(*WRITING_TOOLS)):
        with suppress(OSError, UnavailableError):  # a refusal that cannot be recorded might be repeated for ever
            reasons.append(rule_loads.unseen_rules(call, files, may_repeat=not reasons))
    return Refusal(as_rule_text(joined(*reasons))) if any(reasons) else ""
