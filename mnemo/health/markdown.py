"""The report as a note. It adds no link and no tag to the vault that it is saved in."""

import os
import re
from itertools import groupby

from mnemo.health.findings import CHECKS, Finding
from mnemo.health.report import Report
from mnemo.vault.names import obsidian_url

TITLE = "# Vault health"

_ROWS = 100
_MONTHS = 12
_CALLOUTS = {"error": "failure", "warning": "warning", "info": "info"}


def render_markdown(report: Report) -> str:
    lines = [TITLE, "", f"{report.date}: {report.summary}."]
    for check, findings in report.by_check().items():
        lines += ["", f"## {CHECKS[check]} ({len(findings):,})"]
        for (severity, fix), group in groupby(findings[:_ROWS], lambda finding: (finding.severity, finding.fix)):
            lines += ["", f"> [!{_CALLOUTS[severity]}] {_text(fix[:1].upper() + fix[1:])}"]
            lines += [f"> - {_row(report, finding)}" for finding in group]
        if len(findings) > _ROWS:
            lines += ["", f"And {len(findings) - _ROWS:,} more: `mnemo health --check {check}`"]
    stats = report.stats
    tables = {
        ("Notes by type", "Type", "Notes"): [(_text(name), notes) for name, notes in stats.by_type.items()],
        ("Growth", "Month", "New notes"): list(stats.by_month.items())[-_MONTHS:],
        ("Most linked", "Note", "Linked from"): [(_note(report, path), notes) for path, notes in stats.most_linked],
    }
    for (title, left, right), rows in tables.items():
        if rows:
            lines += ["", f"## {title}", "", f"| {left} | {right} |", "|---|--:|"]
            lines += [f"| {label} | {number:,} |" for label, number in rows]
    return "\n".join(lines) + "\n"


def _row(report: Report, finding: Finding) -> str:
    place = [_note(report, finding.path)] if finding.path else []
    place += [f"line {finding.line}"] if finding.line else []
    return f"{', '.join(place)}{': ' if place else ''}{_text(finding.message)}"


def _note(report: Report, path: str) -> str:
    return _escaped(path) if os.path.isabs(path) else f"[{_escaped(path)}]({obsidian_url(report.root / path)})"


def _text(text: str) -> str:
    """Inline code stays as it is, a link becomes code, and all else is escaped."""
    parts = re.split(r"`([^`]+)`(?!`)|(\[\[[^\[\]`]+\]\])(?!`|\[\[)", " ".join(text.split()))
    return "".join(f"`{part}`" if number % 3 else _escaped(part) for number, part in enumerate(parts) if part)


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>#|$%~=^&]", r"\\\g<0>", " ".join(text.split("\n")))
