"""Running the command without paying for Python's start: in a process of its own, forked by `fork_server.py`."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path


class Forks:
    """Two servers take turns, so that one command and the next hash strings differently, as real ones do."""

    def __init__(self, environment):
        self._environment = environment
        self._servers = []
        self._seen = set()
        self._in_use = threading.Lock()

    def run(self, arguments, *, input, cwd, env, timeout):
        """As `subprocess.run` with captured output. None if this command has to be started for real."""
        if self._is_first_of_its_kind(arguments) or not self._in_use.acquire(blocking=False):  # races are real too
            return None
        try:
            server = self._servers.pop(0) if len(self._servers) == 2 else _Server(self._environment)
            try:
                result = server.run(arguments, input, cwd, env, timeout)
            except BaseException:
                server.stop()
                raise
            self._servers.append(server)
            return result
        finally:
            self._in_use.release()

    def _is_first_of_its_kind(self, arguments):
        """Each subcommand, and each of its flags, must show once that it starts and finds its imports by itself."""
        name = tuple(arguments[1 : 3 if arguments[1:2] in (["rules"], ["hook"]) else 2])
        kinds = {name, *((*name, word.partition("=")[0]) for word in arguments if word.startswith("--"))}
        is_first = not kinds <= self._seen
        self._seen |= kinds
        return is_first

    def stop(self):
        while self._servers:
            self._servers.pop().stop()


class _Server:
    def __init__(self, environment):
        self._channel, theirs = socket.socketpair()
        self._answers = self._channel.makefile("rb")
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", Path(__file__).with_name("fork_server.py"), str(theirs.fileno())],
                cwd=environment["HOME"],
                env=environment,
                pass_fds=[theirs.fileno()],
                # Python sets up its streams for what they are as it starts, and a command's will be pipes.
                **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE),
            )

    def run(self, arguments, given, cwd, environment, timeout):
        folder = os.open(cwd or ".", os.O_RDONLY)
        (its_input, our_input), (our_output, its_output), (our_errors, its_errors) = os.pipe(), os.pipe(), os.pipe()
        theirs = [its_input, its_output, its_errors, folder]
        os.umask(umask := os.umask(0o022))
        request = json.dumps({"arguments": arguments, "environment": environment, "umask": umask}, default=os.fspath)
        self._channel.settimeout(timeout)
        with ThreadPoolExecutor() as pool:
            pool.submit(_write, our_input, given)
            output, errors = pool.submit(_read, our_output), pool.submit(_read, our_errors)
            try:
                socket.send_fds(self._channel, [b"\n"], theirs)
            finally:
                for descriptor in theirs:
                    os.close(descriptor)
            self._channel.sendall(f"{request}\n".encode())
            child = self._answer()
            try:
                code = self._answer()
            except BaseException:
                os.kill(child, signal.SIGKILL)
                raise
        return subprocess.CompletedProcess(arguments, code, output.result(), errors.result())

    def _answer(self):
        line = self._answers.readline()
        assert line, "the fork server has ended"
        return int(line)

    def stop(self):
        self._answers.close()
        self._channel.close()
        sys.stderr.write(self._process.communicate()[1].decode())


def _write(descriptor, data):
    with suppress(BrokenPipeError), open(descriptor, "wb") as pipe:
        pipe.write(data or b"")


def _read(descriptor):
    with open(descriptor, "rb") as pipe:
        return pipe.read()
