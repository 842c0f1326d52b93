"""A user's files, what was saved among them, and an audit that reads the disk without any of mnemo's code."""

import json
import os
import random
import re
import stat
import tempfile
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from tests.support.world import World, clean_environment, write_files

MOC = "MOC — Ledger.md"
TOKEN = re.compile(rb"zq\d{6}")
ACKNOWLEDGED = ("saved", "updated", "duplicate", "held")
# A killed writer's scratch file. The next write to that folder removes it.
SCRATCH = ".mnemo.tmp"
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aiou"]


class Save(NamedTuple):
    """Its text starts with a token that nothing else has, and ends with a full stop."""

    token: str
    text: str
    kind: str

    def line(self, **options):
        place = {"paths": ["src/**"], "rule_file": "team"} if self.kind == "rule" else {"moc": "Ledger"}
        return {"text": self.text, "kind": self.kind, "title": self.token, "tags": ["trial"], **place, **options}

    @property
    def arguments(self):
        place = ["--paths", "src/**", "--rule-file", "team"] if self.kind == "rule" else ["--moc", "Ledger"]
        return ["save", self.text, "--kind", self.kind, "--title", self.token, *place]

    @property
    def homes(self):
        """The places of each backend that must have it."""
        if self.kind == "rule":
            return {"project_rules": ("rule",)}
        return {"obsidian": ("note", "moc"), **({"memory_dir": ("topic", "row")} if self.kind != "fact" else {})}


class Scene(World):
    """Takes over this process's environment and working directory."""

    def __init__(self, base, seed=0):
        super().__init__(base)
        os.environ.clear()
        os.environ.update(clean_environment(base))
        self.random = random.Random(seed)
        self.acknowledged = []
        self._count = 0
        self.repo = self.make_repo("shop", {"src/app.py": "first\n"})
        os.chdir(self.repo)
        self.make_vault()
        self.memory = self.claude_dir / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(self.repo)) / "memory"
        self.moc, self.index = self.vault / MOC, self.memory / "MEMORY.md"
        self.rules = self.repo / ".claude/rules/team.md"
        self.shared = (self.moc, self.index, self.rules)
        self.written = {}
        self.write(self.moc, "\ufeff---\r\ntype:   moc # mine\r\n---\r\n# Ledger \r\n\r\n- [[Café]]\r\n")
        # With a word in Windows-1251, which `health --fix` does not convert.
        self.write(self.vault / "Café.md", b"Caf\xe9 \xea\xe0\xf4\xe5 opens at nine.\t\n\n\nNo final newline")
        self.write(self.index, "# My memory\n\nKeep this  line.\n\n- [Mine](mine.md) — by hand\n")
        self.write(self.memory / "mine.md", "---\nname: mine\ndescription: by hand\n---\n\nTea at four.\n")
        self.write(self.rules, "---\npaths:\n  - 'src/**'  # ours\n---\n\n# Team\n\n- Keep functions short.\n")

    def write(self, path, content):
        """As the user."""
        write_files(path.parent, {path.name: content})
        self.written[path] = path.read_bytes()

    def enable(self, **backends):
        cascade = {name: {"enabled": True, **settings} for name, settings in backends.items()}
        self.configure({"vault": str(self.vault), "cascade": cascade})

    def new_save(self, kind=None, words=4):
        self._count += 1
        token = f"zq{self._count:06}"
        made_up = ("".join(self.random.choices(_SYLLABLES, k=4)) for _ in range(words))
        return Save(token, f"{token} {' '.join(made_up)}.", kind or self.random.choice(("fact", "gotcha", "rule")))

    def heard(self, saves, receipts):
        """Only a save that got its receipt is owed anything."""
        answers = zip(saves, receipts, strict=False)
        self.acknowledged += [save for save, receipt in answers if receipt["status"] in ACKNOWLEDGED]

    def held(self):
        """The backends that the outbox still owes each token."""
        parcels = (json.loads(path.read_bytes()) for path in self.mnemo_home.glob("outbox/*.json"))
        return {parcel["memory"]["text"].split()[0]: parcel["pending"] for parcel in parcels}

    def audit(self, *, settled=False, overwritten=()):
        """What is wrong, a line for each. `settled`: nothing may be held. `overwritten`: (token, place) pairs."""
        found, problems = self.places()
        held = self.held()
        repeated = (pair for pair, times in found.items() if times > 1 and pair not in overwritten)
        problems += [f"twice: {token} in {place}" for token, place in repeated]
        for save in self.acknowledged:
            owed = [places for name, places in save.homes.items() if name not in held.get(save.token, ())]
            missing = [(save.token, place) for places in owed for place in places if not found[save.token, place]]
            problems += [f"lost: {token} from {place}" for token, place in missing if (token, place) not in overwritten]
        problems += [f"still held: {token}" for token in held if settled]
        return problems + self.changed_bytes() + self.exposed()

    def places(self):
        """How often each token is in each place, and which of mnemo's files are not whole."""
        found, problems = Counter(), []
        for path in files_in(self.vault, self.memory, self.rules.parent):
            data = path.read_bytes()
            if path.suffix != ".md":
                problems += [f"stray: {path}"] * (path.name != SCRATCH and path not in self.written)
            elif place := self._list_kind(path):
                for line in filter(TOKEN.search, data.splitlines(keepends=True)):
                    found[TOKEN.search(line)[0].decode(), place] += 1
                    problems += [f"half written: {path}"] * (not _LINES[place].fullmatch(line))
            elif path not in self.written:
                place = "topic" if path.parent == self.memory else "note"
                found.update((token.decode(), place) for token in re.findall(rb"(?m)^(zq\d{6}) .*\.$", data))
                problems += [f"half written: {path}"] * (not _FILES[place].fullmatch(data))
        return found, problems

    def changed_bytes(self):
        """A shared file may gain lines, and MEMORY.md's rows may move to its archive. Other files stay as they are."""
        problems = []
        archive = _read(self.memory / "MEMORY-archive-index.md").splitlines(keepends=True)
        for path, original in self.written.items():
            if path in self.shared:
                remaining = iter(_read(path).splitlines(keepends=True))
                lines = (line for line in original.splitlines(keepends=True) if not (line.strip() and line in archive))
                intact = all(line in remaining for line in lines)
            else:
                intact = _read(path) == original
            problems += [f"user's bytes changed: {path}"] * (not intact)
        return problems

    def exposed(self):
        private = [path for name in ("journal", "outbox") for path in self.mnemo_home.glob(f"{name}/*")]
        private += {path.parent for path in private}
        return [f"others can read: {path}" for path in private if stat.S_IMODE(path.stat().st_mode) & 0o077]

    def _list_kind(self, path):
        if path.parent == self.rules.parent:
            return "rule"
        return "moc" if path.name.startswith("MOC") else "row" if path.name.startswith("MEMORY") else None


_LINES = {
    "moc": re.compile(rb"- \[\[[^\]]+\]\]\r?\n"),
    "row": re.compile(rb"(- \[[\w ]+\]\(\w+\.md\).*|\| \[[\w ]+\]\(\w+\.md\) \|.*\|)\n"),
    "rule": re.compile(rb"- zq\d{6} .*\.\n"),
}
_FILES = {
    "note": re.compile(rb"(?s)---\n.*\n---\n\n# .*\.\n\n## .*\]\]\n"),
    "topic": re.compile(rb"(?s)---\n.*\n---\n\nzq\d{6} .*\.\n"),
}


def files_in(*folders):
    """Without hidden folders, such as the trash and git's."""
    for folder in folders:
        for parent, children, names in os.walk(folder):
            children[:] = [child for child in children if not child.startswith(".")]
            yield from (Path(parent, name) for name in names)


def _read(path):
    return path.read_bytes() if path.exists() else b""


@contextmanager
def temporary_scene(seed):
    """In memory where the system offers that: a killed process loses nothing that a disk would have kept."""
    environment, directory = dict(os.environ), os.getcwd()
    with tempfile.TemporaryDirectory(dir="/dev/shm" if os.access("/dev/shm", os.W_OK) else None) as folder:
        try:
            yield Scene(Path(folder).resolve() / "world", seed)
        finally:
            os.chdir(directory)
            os.environ.clear()
            os.environ.update(environment)
