"""A health report and its repairs, as text for a terminal."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from mnemo.cli.output import count, plain, say, short_path, styled
from mnemo.cli.results import note_link
from mnemo.health.findings import CHECKS, Finding
from mnemo.health.fixing import Fixes
from mnemo.health.report import Report

_SCREEN_LINES = 40
_MOST_PER_CHECK = 5
_FIXES_SHOWN = 20
_COLOURS = {"error": "red", "warning": "yellow", "info": "cyan"}


def report_lines(report: Report, *, everything: bool) -> list[str]:
    """As many of each check's worst findings as fit on a screen, and at least one."""
    if everything:
        return list(_lines(report, len(report.findings), len(report.findings)))
    for limit in range(_MOST_PER_CHECK, 0, -1):
        lines = list(_lines(report, limit, min(limit, 2)))
        if len(lines) <= _SCREEN_LINES:
            break
    return lines


def print_fixes(root: Path, fixes: Fixes, dry_run: bool, everything: bool) -> None:
    if not fixes.made:
        say("Nothing can be repaired safely.")
    elif dry_run:
        say(plain(fixes.diff))
        say(styled(f"Would make {count(len(fixes.made), 'repair')}.", bold=True))
    else:
        say(styled(f"Made {count(len(fixes.made), 'repair')}; `mnemo undo` takes that back.", bold=True))
        shown = fixes.made if everything else fixes.made[:_FIXES_SHOWN]
        for finding in shown:
            say(" ", _finding_line(root, finding))
        if len(shown) < len(fixes.made):
            say(f"  and {len(fixes.made) - len(shown):,} more")
    if not dry_run:
        say()


def _finding_line(root: Path, finding: Finding) -> str:
    message = plain(" ".join(finding.message.split("\n")))
    if not finding.path:
        return message
    place = short_path(finding.path) + (f":{finding.line}" if finding.line else "")
    return f"{note_link(root, finding.path, place)}: {message}"


def _lines(report: Report, limit: int, hint_limit: int) -> Iterator[str]:
    yield f"{styled(short_path(report.root), bold=True)}: {report.summary}"
    stats, hidden = report.stats, 0
    if report.notes:
        parts = [", ".join(f"{notes:,} {name}" for name, notes in stats.by_type.items()), count(stats.links, "link")]
        parts.append(f"{stats.by_month.get(report.date[:7], 0):,} new this month")
        parts += [f"most linked: {Path(path).stem} ({notes:,})" for path, notes in stats.most_linked[:1]]
        yield styled(" · ".join(parts), dim=True)
    yield ""
    for check, findings in report.by_check().items():
        worst = findings[0].severity
        label = styled(f"{'hint' if worst == 'info' else worst:<7}", fg=_COLOURS[worst])
        yield f"{label} {styled(CHECKS[check], bold=True)} ({len(findings):,}) {styled(check, dim=True)}"
        shown = findings[: hint_limit if worst == "info" else limit]
        hidden += len(findings) - len(shown)
        for fix, group in groupby(shown, lambda finding: finding.fix):
            yield from (f"  {_finding_line(report.root, finding)}" for finding in group)
            yield styled(f"    → {fix}", dim=True)
    if not report.findings:
        yield "Nothing needs attention."
    repairable = sum(not finding.repair.renames for finding in report.findings if finding.repair)
    hints = [f"{hidden:,} more: --check NAME or --all shows them."] if hidden else []
    hints += [f"`mnemo health --fix` can repair {repairable:,}; --dry-run shows how."] if repairable else []
    if hints:
        yield from ("", " ".join(hints))
