"""`index.html`: one page for a run. It needs no network and no server."""

import base64
import hashlib
import re
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from markupsafe import Markup, escape

from abe.faults import name_of
from abe.model.report import HttpEntry, Report
from abe.model.summary import Result, shares
from abe.report import by_hand, markdown, wording
from abe.report.escaping import printable
from abe.report.folder_names import TEXT_FILES
from abe.report.grid import Cell, Grid, cell_title
from abe.report.pictures import strip_of
from abe.report.since_the_map import differences
from abe.report.templating import templates

_MOST_BARS = 25


@dataclass(frozen=True)
class Bar:
    entry: HttpEntry
    left: float
    width: float


def _timeline(log: list[HttpEntry]) -> list[Bar]:
    shown = markdown.most_telling(log, _MOST_BARS)
    start = min((entry.start_ms for entry in shown), default=0)
    span = max((entry.start_ms + entry.duration_ms - start for entry in shown), default=0) or 1
    return [
        Bar(each, round(99 * (each.start_ms - start) / span, 1), round(99 * each.duration_ms / span, 1))
        for each in shown
    ]


def _code(text: str) -> str:
    return f"<code>{escape(text)}</code>"


def _steps(report: Report) -> list[Markup]:
    return list(map(Markup, by_hand.all_steps(report.reproduction, lambda text: str(escape(text)), _code)))


def _adds_to(sentence: str, description: str) -> bool:
    return sentence.casefold().rstrip(".") not in description.casefold()


def _pictured_faults(report: Report) -> list[str]:
    """Those of the report's own steps and pictures. A fault on the whole network has no endpoint."""
    return [cell_title(fault.endpoint or fault.pattern, name_of(fault)) for fault in report.reproduction.faults]


def _inlined(*names: str) -> Markup:
    return Markup("\n".join((files("abe.report") / "templates" / name).read_text(encoding="utf-8") for name in names))


def render(result: Result, folder: Path, login_screenshot: str | None) -> str:
    """`folder` already holds the findings' own files."""
    summary = result.summary
    grid = Grid(summary.experiments, summary.coverage.endpoints)
    writes, reads = shares(summary.experiments)
    cells: dict[str, list[Cell]] = {}
    for cell in grid.cells():
        for anomaly_id in cell.anomaly_ids:
            cells.setdefault(anomaly_id, []).append(cell)
    verdict, script = wording.verdict_line(summary), _inlined("copy.js", "grid.js", "index.js")
    page = (
        templates()
        .get_template("index.html")
        .render(
            summary=summary,
            verdict=verdict,
            verdict_names_threshold=summary.fail_on in re.findall(r"\w+", verdict),
            new=[report for report in result.reports if not report.anomaly.known],
            known=[report for report in result.reports if report.anomaly.known],
            anomalies={anomaly.id: anomaly for anomaly in summary.anomalies},
            differences=differences(summary),
            left_alone=[f"{each.what}: it {each.reason}" for each in summary.coverage.skipped],
            login_screenshot=login_screenshot,
            writes=writes,
            reads=reads,
            grid=grid,
            cells=cells,
            style=_inlined("base.css", "grid.css", "index.css"),
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            wording=wording,
            strip_of=lambda report: strip_of(report, folder / report.anomaly.id),
            files_of=lambda report: [name for name in TEXT_FILES if (folder / report.anomaly.id / name).is_file()],
            errors_of=markdown.error_lines,
            timeline=_timeline,
            steps_of=_steps,
            preparation_of=lambda report: Markup(by_hand.preparation(report.reproduction, _code) or ""),
            adds_to=_adds_to,
            pictured_faults=_pictured_faults,
        )
    )
    return printable(page)
