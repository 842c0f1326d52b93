"""PostToolUse: the rules and notes for a file that was read or written, and the notes about a command's error."""

import os
from collections.abc import Sequence

from mnemo.guards.shell import simple_commands
from mnemo.hooks import rule_giving, rule_loads
from mnemo.hooks.call import WRITING_TOOLS, Call, joined
from mnemo.hooks.command_files import READERS, opened_files, shown_files
from mnemo.hooks.reminding import remind
from mnemo.reminders.failures import holding_error
from mnemo.reminders.files import about_file

# What these print was written by someone, not reported by a program.
_QUOTERS = (*READERS, "grep", "rg", "find", "ls", "git", "gh", "echo", "printf", "awk", "diff", "mnemo", "cd", "wc")
_MAX_FILES = 3


def respond(call: Call) -> str:
    if any(use.tool == "Bash" for use in call.uses):
        return _after_command(call)
    files = call.files("Read", "Delete", *WRITING_TOOLS)
    rule_loads.after_opening(call, files)
    notes = _about_files(call, files)
    return joined(rule_giving.for_files(call, files, call.files("Read")), notes)


def _after_command(call: Call) -> str:
    commands = [words for words in simple_commands(call.command) if words]
    only_quotes = all(os.path.basename(words[0]) in _QUOTERS for words in commands)
    shown = shown_files(call) if only_quotes or call.host.READS_BY_SHELL else []
    files = opened_files(call) if call.host.READS_BY_SHELL else shown
    # In `pytest | tail`, the exit code is tail's.
    may_hide_failure = not only_quotes and len(commands) > 1 and any(mark in call.command for mark in "|;\n")
    notes = _about_error(call, may_hide_failure) or _about_files(call, files)
    return joined(rule_giving.for_files(call, files, shown), notes)


def _about_error(call: Call, may_hide_failure: bool) -> str:
    if not call.is_on("failures"):
        return ""
    output, has_failed = call.host.ran(call.fields)
    if not output.strip() or not (has_failed or may_hide_failure):
        return ""
    return remind(call, lambda pool: holding_error(pool, output, has_failed=has_failed))


def _about_files(call: Call, files: Sequence[str]) -> str:
    if not files or not call.is_on("files"):
        return ""
    return remind(call, lambda pool: [each for file in files[:_MAX_FILES] for each in about_file(pool, file)])
