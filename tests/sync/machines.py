"""Machines that share a vault through one remote."""

import re
import sys

import pytest

from tests.support.world import git, snapshot, write_files

MOC, HANDOFF = "MOC — shop.md", "Meta — Session Handoff.md"
needs_hooks = pytest.mark.skipif(sys.platform == "win32", reason="uses shell hooks and process groups")


class Machine:
    def __init__(self, world, name, remote, *, branch="main", subfolder=""):
        self.world, self.top = world, world.base / name
        self.vault = self.top / subfolder
        self.vault.mkdir(parents=True)
        self.env = {"MNEMO_HOME": str(world.base / f"{name}-home"), "MNEMO_VAULT": str(self.vault)}
        git(self.top, "init", "-q", "-b", branch)
        git(self.top, "remote", "add", "origin", str(remote))

    def sync(self, *args, code=0):
        return self.world.json("sync", *args, env=self.env, code=code)

    def save(self, text, *options):
        return self.world.json("save", text, "--kind", "fact", "--project", "shop", *options, env=self.env)

    def write(self, files):
        write_files(self.vault, files)

    def read(self, name):
        return (self.vault / name).read_text(encoding="utf-8")

    def files(self):
        return {name: data for name, data in snapshot(self.vault).items() if not name.startswith(".git/")}

    def hook(self, name, script):
        write_files(self.top / ".git/hooks", {name: f"#!/bin/sh\n{script}\n"})
        (self.top / ".git/hooks" / name).chmod(0o755)


def settle(one, other):
    for machine in (one, other, one):
        machine.sync()
    assert one.files() == other.files()
    assert git(one.top, "status", "--porcelain") == git(other.top, "status", "--porcelain") == ""


def share(pair, files):
    pair[0].write(files)
    settle(*pair)


def listed(moc):
    return re.findall(r"^- \[\[(.+)\]\]$", moc, re.MULTILINE)
