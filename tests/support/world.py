"""A user's machine in a temporary folder."""

import json
import os
import re
import select
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

CHECKOUT = Path(__file__).resolve().parents[2]
MNEMO = shutil.which("mnemo", path=Path(sys.executable).parent)
# Taken before any test cleans it, for the tests that must reach a package registry or the model hub.
OUTER_ENVIRONMENT = dict(os.environ)


def clean_environment(base):
    home = base / "home"
    return {
        **{name: OUTER_ENVIRONMENT[name] for name in ("SYSTEMROOT", "TMPDIR") if name in OUTER_ENVIRONMENT},
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), OUTER_ENVIRONMENT["PATH"]]),
        "HOME": str(home),
        "USERPROFILE": str(home),
        "MNEMO_HOME": str(home / ".mnemo"),
        "CLAUDE_CONFIG_DIR": str(home / ".claude"),
        "LANG": "C.UTF-8",
        "GIT_CONFIG_NOSYSTEM": "1",
        **{f"GIT_{role}_NAME": "Test" for role in ("AUTHOR", "COMMITTER")},
        **{f"GIT_{role}_EMAIL": "test@example.com" for role in ("AUTHOR", "COMMITTER")},
    }


def _may_matter_at_start(environment):
    """All variables but those that Python itself is known to ignore."""
    ignored = ("MNEMO_", "CLAUDE_", "AWS_", "PYTEST_")
    return {name: value for name, value in environment.items() if not name.startswith(ignored)}


def network_environment():
    """How this machine reaches package registries and the model hub: proxies, certificates and mirrors."""
    wanted = r"(?i)HF_HUB_(?!CACHE)\w+|HF_ENDPOINT|(PIP|UV|SSL)_\w+|\w+_CA_BUNDLE|\w+_PROXY"
    return {name: value for name, value in OUTER_ENVIRONMENT.items() if re.fullmatch(wanted, name)}


def write_files(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def snapshot(folder):
    """Every file below a folder, by relative path, but for the short-lived ones by which a watcher is asked."""
    files = (path for path in sorted(folder.rglob("*")) if path.is_file() and ".mnemo-sync-" not in path.name)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def git(folder, *args):
    return subprocess.run(["git", "-C", folder, *args], check=True, capture_output=True, text=True).stdout.strip()


class World:
    def __init__(self, base, forks=None):
        self.base = base
        self._forks, self._usual_start = forks, _may_matter_at_start(clean_environment(base))
        self.home = base / "home"
        self.mnemo_home = self.home / ".mnemo"
        self.claude_dir = self.home / ".claude"
        self.vault = self.mnemo_home / "vault"
        self.claude_dir.mkdir(parents=True)

    def configure(self, config):
        write_files(self.mnemo_home, {"config.json": json.dumps(config)})

    def make_vault(self, files=None, **config):
        """A vault of the user's own, named in the config."""
        self.vault = self.base / "Notes"
        self.vault.mkdir(exist_ok=True)
        self.configure({"vault": str(self.vault), **config})
        return write_files(self.vault, files or {})

    def make_repo(self, name, files):
        path = write_files(self.base / name, files)
        git(path, "init", "-q", "-b", "main")
        git(path, "add", "-A")
        git(path, "commit", "-q", "-m", "Start")
        return path

    def run(self, *args, stdin="", cwd=None, env=None, code=0, command=MNEMO):
        """Run the command in a process of its own, forked where that tests the same, and check its exit code."""
        arguments, result = [command, *map(str, args)], None
        options = {
            "input": stdin.encode() if isinstance(stdin, str) else stdin,
            "cwd": cwd,
            "env": {**os.environ, **(env or {})},
            "timeout": 300,
        }
        if self._forks and command == MNEMO and _may_matter_at_start(options["env"]) == self._usual_start:
            result = self._forks.run(arguments, **options)
        result = result or subprocess.run(arguments, capture_output=True, **options)
        result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
        assert "Traceback" not in result.stderr
        assert result.returncode == code, result.stdout + result.stderr
        return result

    def json(self, *args, **options):
        return json.loads(self.run(*args, "--json", **options).stdout)

    def notes(self):
        """The names of the vault's visible notes."""
        return sorted(name for name in snapshot(self.vault) if name.endswith(".md") and not name.startswith("."))

    def at_terminal(self, *args, answers):
        """Run the installed command on a terminal, typing each answer once its prompt has shown."""
        pty = pytest.importorskip("pty", reason="this system has no pseudo-terminals")
        ours, theirs = pty.openpty()
        with subprocess.Popen([MNEMO, *map(str, args)], stdin=theirs, stdout=theirs, stderr=theirs) as process:
            os.close(theirs)
            screen, seen, waiting = b"", 0, list(answers)
            try:
                while select.select([ours], [], [], 60)[0] and (chunk := os.read(ours, 4096)):
                    screen += chunk
                    if waiting and waiting[0][0].encode() in screen[seen:]:
                        seen = len(screen)
                        os.write(ours, f"{waiting.pop(0)[1]}\n".encode())
                process.kill()
            except OSError:  # how Linux says that the command has ended
                pass
            os.close(ours)
        assert not waiting, screen.decode()
        return screen.decode()


def outcome(receipt, name):
    return next(each for each in receipt.backends if each.name == name)


def note_of(receipt):
    return Path(outcome(receipt, "obsidian").path)


def properties_of(path):
    """As PyYAML reads them, independently of mnemo's own reader."""
    return yaml.safe_load(path.read_text(encoding="utf-8").split("\n---\n")[0].removeprefix("---\n"))
