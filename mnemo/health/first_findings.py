"""The few things that someone new to mnemo most needs to know of their repository."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path
from threading import Thread
from typing import NamedTuple

from mnemo.curate import split
from mnemo.errors import MnemoError
from mnemo.health.checks import agents_md, dead_references, diverged, instructions, start_up
from mnemo.health.findings import SEVERITIES, Finding
from mnemo.hosts.claude.loading import tokens
from mnemo.masking.secrets import mask
from mnemo.projects import Project

_SHOWN = 3
_SECONDS = 5
_FILES_TO_SPLIT = 3
_LEAST_SAVING, _LARGE_SAVING, _NOTABLE_COST = 100, 1000, 500  # in tokens
# What misleads an agent, or silently fails, comes before what only costs.
_ORDER = ("fault", "large saving", "dead reference", "diverged", "flaw", "saving", "import", "cost")


class FirstFinding(NamedTuple):
    check: str  # no two that are shown have the same
    message: str
    command: str
    use: str  # one of `_ORDER`

    def to_json(self) -> dict[str, str]:
        return {"check": self.check, "message": self.message, "command": self.command}


Probe = Callable[[Project], Iterable[FirstFinding]]


def first_findings(project: Project, *more: Probe) -> tuple[list[FirstFinding], bool]:
    """The most useful first, and whether every probe ended in time. One that fails or is late is left out."""
    checks: list[Probe] = [
        partial(_of_check, each.check_projects) for each in instructions.CHECKS if each is not start_up
    ]
    probes: dict[Probe, list[FirstFinding]] = {probe: [] for probe in (*checks, _always_on, *more)}

    def run(probe: Probe) -> None:
        with suppress(Exception):  # the command that each stands for would say what is wrong
            probes[probe].extend(probe(project))

    # Side by side, so that one that waits for git in a large repository does not hold up the others.
    threads = [Thread(target=run, args=(probe,), daemon=True) for probe in probes]
    for thread in threads:
        thread.start()
    for _ in range(2):  # once more if there is nothing to show yet, as on a busy machine
        deadline = time.monotonic() + _SECONDS
        for thread in threads:
            thread.join(max(deadline - time.monotonic(), 0))
        if any(probes.values()):
            break
    is_complete = not any(thread.is_alive() for thread in threads)
    best: dict[str, FirstFinding] = {}
    for finding in sorted(chain(*probes.values()), key=lambda each: _ORDER.index(each.use)):
        best.setdefault(finding.check, finding._replace(message=mask(finding.message)[0]))
    return list(best.values())[:_SHOWN], is_complete


def _of_check(check: Callable[[Iterable[Project]], Iterable[Finding]], project: Project) -> Iterator[FirstFinding]:
    found = [each for each in check([project]) if each.severity != "info" and each.path]
    found.sort(key=lambda each: (SEVERITIES.index(each.severity), -each.rank))
    own = [each for each in found if Path(each.path or "").is_relative_to(project.worktree)]
    if found and found[0].check == dead_references.NAME:
        yield _dead(own[0] if own else found[0], found, project)
    elif own and own[0].check == diverged.NAME:
        yield _diverged(own, project)
    elif own:
        worst = own[0]
        message = f"{_place(worst, project)}: {worst.message}{_and_more(own, 'fault')}"
        is_bad = worst.severity == "error"
        if is_bad or worst.check != agents_md.NAME:  # nearing a limit does no harm yet
            yield FirstFinding(worst.check, message, "mnemo rules check", "fault" if is_bad else "flaw")


def _dead(example: Finding, found: Sequence[Finding], project: Project) -> FirstFinding:
    message = f"{_place(example, project)}: {example.message}{_and_more(found, 'dead reference')}"
    return FirstFinding(example.check, message, f"mnemo health --check {example.check}", "dead reference")


def _diverged(found: Sequence[Finding], project: Project) -> FirstFinding:
    worst = found[0]
    copies = f"its near-copy {worst.target}" if len(worst.others) == 1 else f"its {len(worst.others)} near-copies"
    message = f"{_shown(worst.path, project)} and {copies} no longer say the same{_and_more(found, 'such file')}"
    return FirstFinding(worst.check, message, f"mnemo health --check {worst.check}", "diverged")


def _always_on(project: Project) -> Iterator[FirstFinding]:
    for missed in start_up.passed_over(project):
        yield FirstFinding("not_loaded", f"{_place(missed, project)}: {missed.message}", "mnemo rules check", "fault")
    costs = [cost for cost in start_up.costs(project) if cost.level == "project"]
    total = tokens(sum(cost.size for cost in costs))
    loads = f"Claude Code loads about {total:,} tokens of this repository's instructions in every session"
    if total >= _NOTABLE_COST:
        yield FirstFinding("always_on", loads, "mnemo rules check", "cost")
    proposals = []
    for cost in costs[:_FILES_TO_SPLIT]:
        with suppress(MnemoError):  # not every file can be split
            if (
                tokens(cost.size) > start_up.WORTH_SPLITTING
                and not (proposal := split.propose(project, cost.path)).obstacle
            ):
                proposals.append((proposal.tokens_saved, cost.path))
    saved, path = max(proposals, default=(0, project.worktree))
    if saved >= _LEAST_SAVING:
        message = f"{loads}; {saved:,} of them, in {_shown(path, project)}, could load only for the files they concern"
        command = start_up.split_command(path, project)
        yield FirstFinding("always_on", message, command, "large saving" if saved >= _LARGE_SAVING else "saving")


def _shown(path: str | Path | None, project: Project) -> str:
    place = Path(path or "")
    return place.relative_to(project.worktree).as_posix() if place.is_relative_to(project.worktree) else str(place)


def _place(finding: Finding, project: Project) -> str:
    return _shown(finding.path, project) + (f":{finding.line}" if finding.line else "")


def _and_more(found: Sequence[Finding], noun: str) -> str:
    more = len(found) - 1
    return f" (and {more:,} more {noun}{'s' * (more > 1)})" if more else ""
