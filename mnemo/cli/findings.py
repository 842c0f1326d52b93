"""A health report, for people."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from mnemo.cli.output import count, plain, short_path, styled
from mnemo.cli.results import note_link
from mnemo.health.findings import CHECKS, Finding
from mnemo.health.report import Report

_SCREEN_LINES = 40
_MOST_PER_CHECK = 5
_COLOURS = {"error": "red", "warning": "yellow", "info": "cyan"}


def report_lines(report: Report, *, everything: bool, decorated: bool = True) -> list[str]:
    """As many of each check's worst findings as fit on a screen, and at least one."""
    if everything:
        return list(_lines(report, len(report.findings), len(report.findings), decorated))
    for limit in range(_MOST_PER_CHECK, 0, -1):
        lines = list(_lines(report, limit, min(limit, 2), decorated))
        if len(lines) <= _SCREEN_LINES:
            break
    return lines


def finding_line(root: Path, finding: Finding, *, decorated: bool = True) -> str:
    message = plain(" ".join(finding.message.split("\n")))
    if not finding.path:
        return message
    place = short_path(finding.path).replace("\n", "\\n") + (f":{finding.line}" if finding.line else "")
    return f"{note_link(root, finding.path, place) if decorated else plain(place)}: {message}"


def _lines(report: Report, limit: int, hint_limit: int, decorated: bool) -> Iterator[str]:
    def style(text: str, **how: object) -> str:
        return styled(text, **how) if decorated else plain(text)

    yield f"{style(short_path(report.root), bold=True)}: {report.summary}"
    stats, hidden = report.stats, 0
    if report.notes:
        parts = [", ".join(f"{notes:,} {name}" for name, notes in stats.by_type.items()), count(stats.links, "link")]
        parts.append(f"{stats.by_month.get(report.date[:7], 0):,} new this month")
        parts += [f"most linked: {Path(path).stem} ({notes:,})" for path, notes in stats.most_linked[:1]]
        yield style(" · ".join(parts), dim=True)
    yield ""
    for check, findings in report.by_check().items():
        worst = findings[0].severity
        label = style(f"{'hint' if worst == 'info' else worst:<7}", fg=_COLOURS[worst])
        yield f"{label} {style(CHECKS.get(check, check), bold=True)} ({len(findings):,}) {style(check, dim=True)}"
        shown = findings[: hint_limit if worst == "info" else limit]
        hidden += len(findings) - len(shown)
        for fix, group in groupby(shown, lambda finding: finding.fix):
            yield from (f"  {finding_line(report.root, finding, decorated=decorated)}" for finding in group)
            yield style(f"    → {fix}", dim=True)
    if not report.findings:
        yield "Nothing needs attention."
    repairable = sum(not finding.repair.renames for finding in report.findings if finding.repair)
    hints = [f"{hidden:,} more: --check NAME or --all shows them."] if hidden else []
    hints += [f"`mnemo health --fix` can repair {repairable:,}; --dry-run shows how."] if repairable else []
    yield from ["", " ".join(hints)] if hints else []
