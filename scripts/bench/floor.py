"""The least that a Python command can cost on a vault. Run as `floor.py stat|parse VAULT`; prints the notes seen."""

import os
import sqlite3  # noqa: F401
import sys

import click  # noqa: F401
import yaml


def notes(folder):
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.startswith("."):
                continue
            if entry.is_dir():
                yield from notes(entry.path)
            elif entry.name.endswith(".md"):
                yield entry


def parse(entry):
    with open(entry.path, "rb") as file:
        text = file.read().decode("utf-8-sig", "replace")
    if text.startswith("---") and (end := text.find("\n---", 3)) > 0:
        try:
            return yaml.load(text[3:end], yaml.CSafeLoader)
        except (yaml.YAMLError, ValueError):
            pass
    return None


if __name__ == "__main__":
    visit = {"stat": os.DirEntry.stat, "parse": parse}[sys.argv[1]]
    print(sum(1 for _ in map(visit, notes(sys.argv[2]))))
