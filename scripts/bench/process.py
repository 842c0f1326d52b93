"""Running one whole process in a home of its own, for its time or its memory."""

import contextlib
import os
import shlex
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

Command = Sequence[str | Path]

PSS_FILE = next((name for name in ("smaps_rollup", "smaps") if Path("/proc/self", name).exists()), None)
READY_TIMEOUT = 1800


class BenchmarkError(Exception):
    pass


class Run(NamedTuple):
    seconds: float
    stdout: str
    peak_bytes: int | None
    processor_seconds: float = 0  # not known of a call to a running server


class Sandbox:
    """One tool's home, working directory and place for a vault, with a clean environment."""

    def __init__(self, base: Path, variables: dict[str, str]) -> None:
        self.home, self.work, self.vault = base / "home", base / "shop", base / "vault"
        self.work.mkdir(parents=True)
        self.environment = {
            **{name: os.environ[name] for name in ("PATH", "SYSTEMROOT", "TMPDIR", "TEMP") if name in os.environ},
            "HOME": str(self.home),
            "USERPROFILE": str(self.home),
            "MNEMO_HOME": str(self.home / ".mnemo"),
            "CLAUDE_CONFIG_DIR": str(self.home / ".claude"),
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
            "HF_HUB_OFFLINE": "1",
            **variables,
        }
        self.empty_home()

    def empty_home(self) -> None:
        if self.home.exists():
            shutil.rmtree(self.home)
        (self.home / ".claude").mkdir(parents=True)

    def run(self, command: Command, stdin: str = "", sample_memory: bool = False) -> Run:
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        start, used = time.perf_counter(), _used_by_children()
        with self._started(command, **pipes) as process, _sampled(process.pid, sample_memory) as samples:
            stdout, stderr = process.communicate(stdin.encode())
            seconds = time.perf_counter() - start
        if process.returncode:
            raise _failure(command, f"exited with {process.returncode}", stderr or stdout)
        return Run(
            seconds,
            stdout.decode(errors="replace"),
            max(samples, default=0) or None,
            _used_by_children() - used or seconds,
        )

    @contextlib.contextmanager
    def resident(self, command: Command, ready: str) -> Iterator[subprocess.Popen]:
        """Keep a process running, from the moment that it prints a line starting with `ready`."""
        with (
            tempfile.NamedTemporaryFile(dir=self.home.parent, delete=False) as log,
            self._started(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log) as process,
        ):
            deadline = time.monotonic() + READY_TIMEOUT
            while f"\n{ready}".encode() not in b"\n" + (output := Path(log.name).read_bytes()):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise _failure(command, "did not get ready", output)
                time.sleep(0.05)
            yield process

    @contextlib.contextmanager
    def _started(self, command: Command, **streams) -> Iterator[subprocess.Popen]:
        # A session of its own tells its descendants from every other process.
        with subprocess.Popen(command, cwd=self.work, env=self.environment, start_new_session=True, **streams) as child:
            try:
                yield child
            finally:
                if child.poll() is None:
                    if os.name == "posix":
                        os.killpg(child.pid, signal.SIGKILL)
                    else:
                        child.kill()
                    child.wait()


def _used_by_children() -> float:
    """The processor time of those that have ended. Windows does not tell."""
    times = os.times()
    return times.children_user + times.children_system


def tree_memory(leader: int) -> int:
    """Bytes that a process and its descendants hold now, shared pages split between their users. 0 if unknown."""
    kilobytes = 0
    for pid in filter(str.isdigit, os.listdir("/proc") if PSS_FILE else ()):
        with contextlib.suppress(OSError):  # it ended meanwhile
            if os.getsid(int(pid)) == leader:
                lines = Path("/proc", pid, PSS_FILE).read_bytes().splitlines()
                kilobytes += sum(int(line.split()[1]) for line in lines if line.startswith(b"Pss:"))
    return kilobytes * 1024


@contextlib.contextmanager
def _sampled(leader: int, wanted: bool) -> Iterator[list[int]]:
    samples: list[int] = []
    if not (wanted and PSS_FILE):
        yield samples
        return
    ended = threading.Event()

    def sample() -> None:
        start = time.monotonic()
        # Often enough for a short process, rarely enough not to slow a long one.
        while not ended.wait(min(0.1, 0.002 + (time.monotonic() - start) / 100)):
            samples.append(tree_memory(leader))

    thread = threading.Thread(target=sample)
    thread.start()
    try:
        yield samples
    finally:
        ended.set()
        thread.join()


def _failure(command: Command, what: str, output: bytes) -> BenchmarkError:
    last_words = " ".join(output.decode(errors="replace").split())[-300:]
    return BenchmarkError(f"`{shlex.join(map(str, command))}` {what}: {last_words}")
