"""Checkouts to infer scopes in, and how a scope is scored against its author's."""

import argparse
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path

from mnemo.hosts.claude import globs
from scripts.measuring.real_text.items import Clone

INSTRUCTIONS = re.compile(
    r"(?:^|/)(?:\.claude/|\.cursor/|\.github/instructions/|(?:CLAUDE|AGENTS|GEMINI|copilot-instructions)\.md$|\.cursorrules$)"
)
WOULD_NOT_LOAD = 0.1  # a scope that covers less of the author's files


def parse_arguments(description: str, *, with_set: bool = True) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    if with_set:
        parser.add_argument("set", choices=("calibration", "unstudied"))
    parser.add_argument("clones", type=Path, help="the folder of clones, each named OWNER+NAME")
    parser.add_argument("checkouts", type=Path, help="a folder for checkouts without instruction files")
    return parser.parse_args()


def without_instructions(clone: Clone, folder: Path) -> Path:
    """A checkout in `folder`, made if it is not there, that lacks the files that would give the answer away."""
    top = folder / clone.folder.name
    if top.exists():
        return top
    git = ["git", "-C", str(top)]
    subprocess.run(["git", "clone", "-q", "--shared", "--no-checkout", str(clone.folder), str(top)], check=True)
    subprocess.run([*git, "reset", "-q", clone.commit], check=True)
    unwanted = "\0".join(filter(INSTRUCTIONS.search, clone.tracked_files()))
    subprocess.run([*git, "update-index", "--force-remove", "-z", "--stdin"], input=unwanted.encode(), check=True)
    subprocess.run([*git, "checkout-index", "-a", "-u", "-q"], stderr=subprocess.DEVNULL)  # large files may be absent
    return top


def matched(scope: Sequence[str], files: Sequence[str]) -> set[str]:
    """No scope counts as every file."""
    return set(globs.matching(scope, files) if scope else files)


def f1(ours: set[str], theirs: set[str]) -> float:
    return 2 * len(ours & theirs) / (len(ours) + len(theirs))


def would_not_load(ours: set[str], theirs: set[str]) -> bool:
    return len(ours & theirs) < WOULD_NOT_LOAD * len(theirs)
