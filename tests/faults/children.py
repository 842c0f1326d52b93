"""mnemo's command in a forked child, where it can be killed, starved or stripped of its rights."""

import io
import itertools
import json
import os
import pkgutil
import signal
import sys
import tempfile
import traceback
from contextlib import suppress
from functools import cache
from importlib import import_module

import mnemo

_CHANGING_EVENTS = {"os.rename", "os.remove", "os.link", "os.mkdir", "os.rmdir", "os.chmod", "os.truncate"}


@cache
def import_everything():
    """Once, so that each child starts at once."""
    for module in pkgutil.walk_packages(mnemo.__path__, "mnemo."):
        if not module.name.startswith(("mnemo.__main__", "mnemo.server", "mnemo.cli.mcp", "mnemo.store.")):
            with suppress(ImportError):  # an extra that is not installed
                import_module(module.name)


class Child:
    """`prepare` runs in the child, just before the command. What it starts is in its process group."""

    def __init__(self, *arguments, lines=(), prepare=None):
        import_everything()
        self._output, self._errors = tempfile.TemporaryFile(), tempfile.TemporaryFile()  # noqa: SIM115
        self.code = None
        self.pid = os.fork()
        if self.pid == 0:
            self._become_command(arguments, lines, prepare)
        with suppress(OSError):
            os.setpgid(self.pid, self.pid)

    def _become_command(self, arguments, lines, prepare):
        from mnemo.cli.main import main

        code = 70
        try:
            os.setpgid(0, 0)
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(600)
            sys.argv = ["mnemo", *map(str, arguments)]
            sys.stdin = io.TextIOWrapper(io.BytesIO("".join(json.dumps(line) + "\n" for line in lines).encode()))
            sys.stdout, sys.stderr = (io.TextIOWrapper(file) for file in (self._output, self._errors))
            if prepare:
                prepare()
            main()
        except SystemExit as end:
            code = end.code
        except BaseException:
            traceback.print_exc()
        finally:
            with suppress(OSError):
                sys.stderr.flush()
                sys.stdout.flush()
            os._exit(code)

    def kill(self):
        with suppress(ProcessLookupError, PermissionError):  # it has ended already
            os.killpg(self.pid, signal.SIGKILL)

    def is_running(self):
        if self.code is None and (ended := os.waitpid(self.pid, os.WNOHANG))[0]:
            self.code = os.waitstatus_to_exitcode(ended[1])
        return self.code is None

    def wait(self):
        if self.code is None:
            self.code = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        with self._output, self._errors:
            self._output.seek(0)
            self._errors.seek(0)
            self.output, self.errors = self._output.read().decode(), self._errors.read().decode()
        return self

    @property
    def killed(self):
        return self.code == -signal.SIGKILL

    @property
    def receipts(self):
        return [json.loads(line) for line in self.output.split("\n")[:-1]]

    def problems(self, *codes):
        """Anything but one of these exit codes and a plain message."""
        said = self.output + self.errors
        is_plain = not any(sign in said for sign in ("Traceback", "unexpected", "a bug"))
        return [] if is_plain and self.code in codes else [f"exit {self.code}: {said[-600:]}"]


def run(*arguments, **options):
    return Child(*arguments, **options).wait()


def batch(saves, prepare=None, **options):
    return Child("save", "--batch", "-", lines=[save.line(**options) for save in saves], prepare=prepare)


def at_write(number, action):
    """For `prepare`: call `action` just before the child's nth change to the disk, or call of git.

    Python's audit events announce them, so mnemo needs no hook. A file that is opened for writing counts again once
    it is open, since opening may have made or emptied it.
    """

    def prepare():
        steps = itertools.count(1)

        def step():
            if next(steps) == number:
                action()

        def after_open(frame, event, _):
            if event == "c_return":
                sys.setprofile(None)
                step()

        def audit(event, details):
            if event == "open":
                path, _, flags = details
                if flags & (os.O_WRONLY | os.O_RDWR) and not isinstance(path, int) and ".lock" not in str(path):
                    step()
                    sys.setprofile(after_open)
            elif event in _CHANGING_EVENTS or event in ("subprocess.Popen", "sqlite3.connect"):
                step()

        def before(call):
            return lambda *arguments: (step(), call(*arguments))[1]

        os.fsync = before(os.fsync)
        sys.addaudithook(audit)

    return prepare


def die():
    os.killpg(0, signal.SIGKILL)
