"""Splits real instruction files, and prints the cut, any lost line, and each move for a reader to judge.

    python -m scripts.measuring.measure_split [--text] CHECKOUT/CLAUDE.md ...

It works on a copy of each checkout. A move is right if the section concerns only those files, the globs load it when it
is needed, and they do not cover nearly the whole repository.
"""

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from mnemo import git
from mnemo.projects import find_project

_WIDE = "most of the code"  # how a move's reason owns up to such globs


def lost_lines(before: str, after: str) -> list[str]:
    """The lines that the files no longer have, apart from the targets of their links and imports."""

    def lines(text: str) -> Counter[str]:
        targets = r"(?<=\]\()[^)\s]*|(?<=\]: )\S*|(?<=@)\S*|(?<=src=.)[^\"']*|(?<=href=.)[^\"']*"
        return Counter(re.sub(targets, "", line) for line in text.splitlines() if line.strip())

    return list((lines(before) - lines(after)).elements())


def _mnemo(copy: Path, *arguments: str) -> dict:
    home = str(copy.parent / "home")
    environment = {"PATH": os.environ["PATH"], **dict.fromkeys(("HOME", "MNEMO_HOME", "CLAUDE_CONFIG_DIR"), home)}
    command = [sys.executable, "-m", "mnemo", *arguments, "--json"]
    done = subprocess.run(command, cwd=copy, env=environment, capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        raise SystemExit(done.stderr or done.stdout)
    return json.loads(done.stdout)


def _copy(top: Path, copy: Path) -> None:
    """Without the top `.gitignore`, so that a repository that ignores `.claude/` can be measured too."""
    for name in git.list_files(top):
        if name != ".gitignore" and ((top / name).is_file() or (top / name).is_symlink()):
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(top / name, copy / name, follow_symlinks=False)
    git.run(copy, "init", "-q")


def measure(path: Path, *, with_text: bool) -> tuple[float, float, int, int]:
    """The cut, the cut without the moves whose globs cover most of the code, the moves and the lost lines."""
    top = find_project(path.parent).worktree
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, top.name)
        _copy(top, copy)
        result = _mnemo(copy, "rules", "split", str(path.relative_to(top)), "--yes")
        original = (top / result["file"]).read_bytes()
        written = dict.fromkeys([result["file"], *(move["file"] for move in result["moves"])])
        after = "\n".join((copy / name).read_text("utf-8-sig", "replace") for name in written)
        lost = lost_lines(original.decode("utf-8-sig", "replace"), after)
        if result["moves"]:
            _mnemo(copy, "undo")
        is_restored = (copy / result["file"]).read_bytes() == original
    before = result["before_bytes"] or 1
    cut = 1 - result["after_bytes"] / before
    wide = sum(move["bytes_saved"] for move in result["moves"] if _WIDE in move["why"]) / before
    print(f"{path}: {before:,} to {result['after_bytes']:,} bytes, cut {cut:.0%}, {len(lost)} lines lost")
    print(*(f"  LOST {line}\n" for line in lost), "" if is_restored else "  UNDO DID NOT RESTORE IT\n", sep="", end="")
    lines = original.decode("utf-8-sig", "replace").split("\n")
    for move in result["moves"]:
        print(f"  {move['heading']} (lines {move['line']}-{move['last_line']}, {move['bytes_saved']:,} bytes)")
        print(f"    {', '.join(move['paths'])} ({move['files']:,} of {result['total_files']:,} files)")
        if with_text:
            print(*(f"    | {line}" for line in lines[move["line"] - 1 : move["last_line"]]), sep="\n")
    return cut, max(cut - wide, 0), len(result["moves"]), len(lost)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--text", action="store_true", help="print the text of each move")
    options = parser.parse_args()
    measured = [measure(path.parent.resolve() / path.name, with_text=options.text) for path in options.files]
    cuts, narrow, moves, lost = zip(*measured, strict=True)
    print(f"{len(cuts)} files, {sum(moves)} moves, {sum(lost)} lines lost")
    print(f"median cut {statistics.median(cuts):.0%}; {statistics.median(narrow):.0%} without globs for {_WIDE}")


if __name__ == "__main__":
    main()
