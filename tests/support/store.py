"""A machine that keeps an agent store."""

import json
import os
import subprocess
from pathlib import Path
from unittest.mock import patch

import mnemo
from mnemo.backends.agent_store import backend as agent_store
from mnemo.backends.base import Target
from mnemo.changes.executor import Change
from mnemo.config import load_config
from mnemo.memory import Outcome, Receipt
from mnemo.workspace import Workspace
from tests.support.world import MNEMO, outcome, snapshot, write_files

OTHERS_OFF = {name: {"enabled": False} for name in ("memory_dir", "project_rules")}


class Machine:
    def __init__(self, world, name="first", *, vault=True, root=None, **storages):
        self.world = world
        self.root = root or world.base / name / "agent"
        self.home = world.base / name / "mnemo"
        self.env = {"MNEMO_HOME": str(self.home)}
        store = {"enabled": True, "root": str(self.root), **storages}
        cascade = {**OTHERS_OFF, "obsidian": {"enabled": vault}, "agent_store": store}
        write_files(self.home, {"config.json": json.dumps({"cascade": cascade})})

    def call(self, function, *arguments, **options):
        """A function that takes the config first."""
        with patch.dict(os.environ, self.env):
            return function(load_config(), *arguments, **options)

    def init(self):
        self.call(agent_store.create_tree)
        return self

    def catch_up(self):
        return self.call(agent_store.catch_up)

    def forget(self, memory_id, text):
        def erase(config):
            target = Target(Workspace(config=config), {memory_id} - {""}, {text} - {""}, set(), (), (), (), set())
            return agent_store.erase(target, None)

        return self.call(erase)

    def reverse(self, handle):
        change = Change("undo", "", "", journalled=False)
        return self.call(lambda config: agent_store.reverse({"handle": handle}, Workspace(config=config), change))

    def diagnose(self):
        return self.call(lambda config: agent_store.diagnose(Workspace(config=config)))

    def receipt(self, text, kind, **options):
        with patch.dict(os.environ, self.env):
            return mnemo.save(text, kind=kind, **options)

    def save(self, text, kind, **options):
        """The store's share of the receipt."""
        return outcome(self.receipt(text, kind, **options), "agent_store")

    def entry(self, text, kind, **options):
        return Path(self.save(text, kind, **options).path)

    def correct(self, receipt, text):
        made = self.json("contradict", receipt.id, text)
        return Receipt(status=made["status"], id=made["id"], backends=[Outcome(**each) for each in made["backends"]])

    def json(self, *arguments, **options):
        return self.world.json(*arguments, env=self.env, **options)

    def start_batch(self, lines):
        batch = self.home / "batch.jsonl"
        batch.write_text("".join(json.dumps(line) + "\n" for line in lines))
        command = [MNEMO, "save", "--batch", batch, "--json"]
        return subprocess.Popen(command, env={**os.environ, **self.env}, stdout=subprocess.PIPE, text=True)

    def read(self, path):
        return (self.root / path).read_text(encoding="utf-8")

    def files(self):
        return {path: data.decode() for path, data in snapshot(self.root).items() if not path.startswith(".git/")}
