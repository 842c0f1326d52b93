"""Making a report's safe repairs, as one change that `mnemo undo` takes back."""

from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from mnemo.changes.plan import Plan, Write, unified_diff
from mnemo.errors import MnemoError, describe
from mnemo.health.findings import Finding, Repair
from mnemo.health.leaks import Censor
from mnemo.health.report import Report
from mnemo.workspace import Workspace


class Fixes(NamedTuple):
    made: list[Finding]
    failed: list[tuple[Finding, str]]  # each with the reason
    diff: str  # of a dry run
    change_id: str | None  # None if nothing was written

    def then(self, later: "Fixes") -> "Fixes":
        """With a second round, which has tried again whatever failed in this one."""
        return Fixes([*self.made, *later.made], later.failed, "", later.change_id or self.change_id)

    def to_json(self) -> dict[str, Any]:
        return {
            "fixed": [finding.to_json() for finding in self.made],
            "not_fixed": [{**finding.to_json(), "reason": reason} for finding, reason in self.failed],
            "diff": self.diff or None,
            "change_id": self.change_id,
        }


def fix(workspace: Workspace, report: Report, *, rename: bool = False, dry_run: bool = False) -> Fixes:
    return _fix(workspace, report.findings, report.root, report.censor, rename=rename, dry_run=dry_run)


def fix_instructions(workspace: Workspace, findings: list[Finding], *, dry_run: bool) -> Fixes:
    """For the findings of `rules check`, which need no vault."""
    return _fix(workspace, findings, workspace.project.worktree, Censor(), rename=False, dry_run=dry_run)


def _fix(
    workspace: Workspace, findings: list[Finding], root: Path, censor: Censor, *, rename: bool, dry_run: bool
) -> Fixes:
    """A repair that cannot be made in full is left out, and the rest go on."""
    chosen, failed = [], []
    for finding in findings:
        if finding.repair and (rename or not finding.repair.renames):
            try:
                if finding.repair.change or _would_change(finding.repair, root):
                    chosen.append(finding)
            except (MnemoError, OSError) as error:
                failed.append((finding, censor(describe(error))))
    # Renames come last, so that they also reach the links that other repairs add.
    repairs = sorted((finding.repair for finding in chosen if finding.repair), key=lambda repair: repair.renames)
    summary = f"{len(chosen):,} repair{'' if len(chosen) == 1 else 's'}"
    change = workspace.change("fix", summary, dry_run=dry_run)
    for finding in list(chosen):
        try:
            if finding.repair and finding.repair.change:
                finding.repair.change(change)
        except (MnemoError, OSError) as error:
            chosen.remove(finding)
            failed.append((finding, censor(describe(error))))
    # A conversion is a step of its own, so that undo can take back later edits and then the encoding.
    for converts, in_vault in product((True, False), repeat=2):
        if group := [repair for repair in repairs if (repair.converts, repair.in_vault) == (converts, in_vault)]:
            change.apply(partial(_plan_all, group), root if in_vault else None)
    lines = unified_diff(change.steps).split("\n") if dry_run else []
    diff = "\n".join(line[:1] + censor(line[1:]) for line in lines)
    return Fixes(chosen, failed, diff, change.id if change.is_journalled else None)


def _would_change(repair: Repair, root: Path) -> bool:
    trial = Plan(root if repair.in_vault else None)
    repair.plan(trial)
    for step in trial.steps:
        if isinstance(step, Write) and step.found is not None and not step.path.stat().st_mode & 0o222:
            raise MnemoError(f"{step.path} is read-only; allow writing to it")
    return bool(trial.steps)


def _plan_all(repairs: list[Repair], plan: Plan) -> None:
    for repair in repairs:
        repair.plan(plan)
