"""The files that a shell command shows, searches or writes."""

import glob
import os
from collections.abc import Iterator
from itertools import islice

from mnemo.guards import shell
from mnemo.hooks.call import Call

READERS = ("cat", "head", "tail", "sed", "nl", "bat", "less")

_SEARCHERS = ("grep", "egrep", "fgrep", "rg", "awk", "jq")  # their first operand is a pattern or a program
_OTHERS = ("more", "tac", "cut", "diff", "tee", "perl")
_GIT_READERS = ("show", "diff", "blame")
_NAMES_ONLY = ("--files", "-l", "--files-with-matches", "--stat", "--name-only", "--name-status")
_WITH_VALUE = ("-A", "-B", "-C", "-m", "-g", "--glob", "--include", "--exclude", "-t", "--type")
_MAX_ARGUMENTS = 20
_MAX_RUNS = 50
_MAX_MATCHES = 50  # of one pattern


def shown_files(call: Call) -> list[str]:
    """Those that it prints, from the top of the checkout."""
    runs = (run for run in _runs(call) if shell.program_name(run.words[0]) in READERS)
    return _existing(call, ((run, name) for run in runs for name in run.words[1:][:_MAX_ARGUMENTS]))


def opened_files(call: Call) -> list[str]:
    """Also those that it searches, compares or writes. To run, list or commit a file is not to open it."""
    return _existing(call, ((run, name) for run in _runs(call) for name in (*_operands(run.words), *run.redirected)))


def _runs(call: Call) -> list[shell.Run]:
    return shell.runs(call.command)[:_MAX_RUNS]


def _operands(words: list[str]) -> list[str]:
    program, arguments = shell.program_name(words[0]), words[1:][:_MAX_ARGUMENTS]
    if program in (*READERS, *_OTHERS):
        return arguments
    if set(arguments) & set(_NAMES_ONLY):
        return []
    pairs = zip(["", *arguments], arguments, strict=False)
    operands = [word for before, word in pairs if not word.startswith("-") and before not in _WITH_VALUE]
    if program == "git" and operands and operands[0] in _GIT_READERS:
        return [word.rpartition(":")[2] for word in operands[1:]]
    return operands[1:] if program in _SEARCHERS else []


def _existing(call: Call, named: Iterator[tuple[shell.Run, str]]) -> list[str]:
    found = (call.in_project(path) for run, name in named for path in _paths(call, run, name))
    return list(dict.fromkeys(file for file in found if file and os.path.isfile(call.project.worktree / file)))


def _paths(call: Call, run: shell.Run, name: str) -> list[str]:
    """A pattern is expanded only in a path's last part, which is one listing."""
    start = os.path.join(call.cwd or call.project.cwd, "" if call.host.KEEPS_CD else os.path.expanduser(run.folder))
    folder, last = os.path.split(path := os.path.join(start, os.path.expanduser(name)))
    if call.host.READS_BY_SHELL and "*" in last and not os.path.lexists(path):
        return list(islice(glob.iglob(os.path.join(glob.escape(folder), last)), _MAX_MATCHES))
    return [path]
