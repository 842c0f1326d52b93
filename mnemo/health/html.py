"""The report as one HTML page that needs no other file and no network."""

import base64
import hashlib
import os
from collections import Counter
from importlib.resources import files
from pathlib import Path, PurePath
from typing import Any

from jinja2 import Environment, StrictUndefined

from mnemo.health.findings import CHECKS, Finding
from mnemo.health.report import Report
from mnemo.vault.names import obsidian_url
from mnemo.vault.note import stem

_MONTHS_SHOWN = 36
_TYPE_COLOURS = 6  # in page.css; the rarer types share one more


def render_html(report: Report) -> str:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters.update(number="{:,}".format, stem=stem)
    script = _asset("graph.js") + _asset("page.js")
    types = [name for name in report.stats.by_type if name != "untyped"][:_TYPE_COLOURS]
    page = environment.from_string(_asset("page.html.j2")).render(
        report=report,
        checks={name: Counter(each.severity for each in found) for name, found in report.by_check().items()},
        headings=CHECKS,
        most_findings=max(map(len, report.by_check().values()), default=1),
        fixable=sum(finding.repair is not None for finding in report.findings),
        months=_months(report),
        colours={name: f"type-{number}" for number, name in enumerate(types)},
        uri=lambda path: obsidian_url(report.root / path),
        data=_data(report, types),
        style=_asset("page.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return page.encode("utf-8", "replace").decode()  # a file's name may not be Unicode


def _asset(name: str) -> str:
    return (files("mnemo.health") / "page" / name).read_text(encoding="utf-8")


def _months(report: Report) -> list[tuple[str, int]]:
    """The last months that have notes, with the empty ones between them. Notes dated in the future are left out."""
    known = [month for month in report.stats.by_month if month and month <= report.date[:7]]
    if not known:
        return []
    first, last = (int(month[:4]) * 12 + int(month[5:7]) - 1 for month in (min(known), max(known)))
    start = max(min(first, last - 11), last - _MONTHS_SHOWN + 1)
    names = (f"{number // 12:04}-{number % 12 + 1:02}" for number in range(start, last + 1))
    return [(name, report.stats.by_month.get(name, 0)) for name in names]


def _data(report: Report, types: list[str]) -> dict[str, Any]:
    """What the page's scripts read, as rows without field names: page.js names the fields."""
    nodes, edges = report.network()
    return {
        "uri": obsidian_url(report.root / "x").removesuffix("x"),
        "findings": [_finding_row(finding) for finding in report.findings],
        "nodes": [
            (node.path, node.title, types.index(node.type) if node.type in types else -1, node.linked_from)
            for node in nodes
        ],
        "edges": [end for edge in edges for end in edge],
    }


def _finding_row(finding: Finding) -> tuple[object, ...]:
    path = finding.path or ""
    in_vault = bool(path) and not os.path.isabs(path)
    if PurePath(path).is_relative_to(Path.home()):
        path = os.path.join("~", PurePath(path).relative_to(Path.home()))
    details = (finding.line, finding.target, finding.message, finding.fix, bool(finding.repair), finding.others)
    return (finding.check, finding.severity, path, in_vault, *details)
