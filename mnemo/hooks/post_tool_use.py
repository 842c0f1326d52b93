"""PostToolUse: the notes about a file that was read or written, or about an error that a pipe let pass for success."""

import os
from collections.abc import Iterator

from mnemo.guards.shell import simple_commands
from mnemo.hooks import rule_loads
from mnemo.hooks.call import WRITING_TOOLS, Call
from mnemo.hooks.reminding import remind
from mnemo.reminders.failures import holding_error
from mnemo.reminders.files import about_file

_READERS = ("cat", "head", "tail", "sed", "nl", "bat", "less")
# What these print was written by someone, not reported by a program.
_QUOTERS = (*_READERS, "grep", "rg", "find", "ls", "git", "gh", "echo", "printf", "awk", "diff", "mnemo", "cd", "wc")
_MAX_FILES = 3


def respond(call: Call) -> str:
    tool = call.text("tool_name")
    if tool == "Bash":
        return _after_command(call)
    if tool not in ("Read", *WRITING_TOOLS) or not (file := call.file):
        return ""
    rule_loads.after_opening(call, file)
    return remind(call, lambda pool: about_file(pool, file)) if call.is_on("files") else ""


def _after_command(call: Call) -> str:
    commands = [words for words in simple_commands(call.command) if words]
    if any(os.path.basename(words[0]) not in _QUOTERS for words in commands):
        # In `pytest | tail`, the exit code is tail's.
        output = call.mapping("tool_response").get("stdout")
        may_hide_failure = len(commands) > 1 and any(mark in call.command for mark in "|;\n")
        if may_hide_failure and isinstance(output, str) and output and call.is_on("failures"):
            return remind(call, lambda pool: holding_error(pool, output, has_failed=False))
    elif call.is_on("files") and (files := list(_files_read(call, commands))[:_MAX_FILES]):
        return remind(call, lambda pool: [each for file in files for each in about_file(pool, file)])
    return ""


def _files_read(call: Call, commands: list[list[str]]) -> Iterator[str]:
    """The host's `cwd` is where the command ended, so a `cd` in it is already counted."""
    for program, *arguments in commands:
        for argument in arguments[:20] if os.path.basename(program) in _READERS else ():
            if (file := call.in_project(argument)) and os.path.isfile(call.project.worktree / file):
                yield file
