"""Compares the dead references that mnemo reports with labelled ones.

python -m scripts.measuring.measure_dead_references LABELS CHECKOUTS

LABELS has a line of JSON for each repository: `repo` (OWNER/NAME), and `dead_references`, each with `file`, `line` and
`missing`; with `files`, only those were labelled. CHECKOUTS has a folder OWNER+NAME for each, at the labelled commit.
"""

import argparse
import json
import os
import posixpath
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from mnemo.health.checks import dead_references
from mnemo.projects import find_project


class Reference(NamedTuple):
    file: str
    line: int
    missing: str

    def agrees_with(self, other: "Reference") -> bool:
        """One may have the whole path where the other has what the text wrote, or a script with its command."""
        ours, theirs = (posixpath.basename(each.missing.rstrip("/")).rpartition(" ")[2] for each in (self, other))
        return (self.file, self.line, ours) == (other.file, other.line, theirs)


def reported_in(checkout: Path) -> list[Reference]:
    project = find_project(checkout)
    return [
        Reference(Path(each.path or "").relative_to(project.worktree).as_posix(), each.line or 0, each.target or "")
        for each in dead_references.check_projects([project])
    ]


def measure(labels: Path, checkouts: Path) -> None:
    labelled = found = reported = confirmed = 0
    for row in map(json.loads, filter(str.strip, labels.read_text(encoding="utf-8").splitlines())):
        checkout = checkouts / row["repo"].replace("/", "+")
        if not (checkout / ".git").exists():
            raise SystemExit(f"{checkout} is not a checkout; clone {row['repo']} there")
        # A label may name a link, such as a CLAUDE.md that leads to AGENTS.md.
        files = ((each, (checkout / each["file"]).resolve()) for each in row["dead_references"])
        wanted = {
            Reference(file.relative_to(checkout.resolve()).as_posix(), each["line"], each["missing"])
            for each, file in files
        }
        got = [each for each in reported_in(checkout) if each.file in row.get("files", [each.file])]
        missed = sorted(label for label in wanted if not any(map(label.agrees_with, got)))
        unlabelled = [each for each in got if not any(map(each.agrees_with, wanted))]
        for what, references in (("missed", missed), ("unlabelled", unlabelled)):
            for each in references:
                print(f"{what:<10} {row['repo']} {each.file}:{each.line} {each.missing}")
        labelled, found = labelled + len(wanted), found + len(wanted) - len(missed)
        reported, confirmed = reported + len(got), confirmed + len(got) - len(unlabelled)
    print(f"found {found} of {labelled} labelled ({found / max(labelled, 1):.0%})")
    print(f"reported {reported}, of which {confirmed} labelled ({confirmed / max(reported, 1):.0%})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("labels", type=Path)
    parser.add_argument("checkouts", type=Path)
    arguments = parser.parse_args()
    with TemporaryDirectory() as home:  # so that nobody's memory folder is counted
        os.environ.update(HOME=home, MNEMO_HOME=f"{home}/.mnemo", CLAUDE_CONFIG_DIR=f"{home}/.claude")
        measure(arguments.labels, arguments.checkouts)


if __name__ == "__main__":
    main()
