"""`index.html`: one page for a run. It needs no network and no server."""

import base64
import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup, escape

from abe.faults import meaning_of, name_of
from abe.judge.about import PROPERTY_MEANINGS
from abe.model.endpoints import without_origin
from abe.model.report import HttpEntry, Report, Reproduction
from abe.model.summary import Result
from abe.report import by_hand, markdown, rendering, wording
from abe.report.escaping import printable
from abe.report.folder_names import RENDERED_REPORT, TEXT_FILES
from abe.report.grid import Cell, Grid, cell_title
from abe.report.pictures import strip_of, strip_of_a_cell
from abe.report.since_the_map import differences
from abe.report.templating import inlined, templates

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


def _steps(reproduction: Reproduction) -> list[Markup]:
    return list(map(Markup, by_hand.all_steps(reproduction, lambda text: str(escape(text)), _code)))


def _adds_to(sentence: str, description: str) -> bool:
    return sentence.casefold().rstrip(".") not in description.casefold()


def _pictured_faults(report: Report) -> list[str]:
    """Those of the report's own steps and pictures. A fault on the whole network has no endpoint."""
    return [cell_title(fault.endpoint or fault.pattern, name_of(fault)) for fault in report.reproduction.faults]


def _page(template: str, folder: Path, **values: object) -> str:
    """`folder` already holds the findings' own files."""
    script = inlined("copy.js", "grid.js", "index.js")
    page = (
        templates()
        .get_template(template)
        .render(
            style=inlined("base.css", "grid.css", "index.css"),
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            wording=wording,
            with_code=rendering.with_code,
            meaning_of=meaning_of,
            strip_of=lambda report: strip_of(report, folder / report.anomaly.id),
            files_of=lambda report: [name for name in TEXT_FILES if (folder / report.anomaly.id / name).is_file()],
            rendered_report=RENDERED_REPORT,
            text_of=markdown.render,
            errors_of=markdown.error_lines,
            timeline=_timeline,
            steps_of=_steps,
            preparation_of=lambda report: Markup(by_hand.preparation(report.reproduction, _code) or ""),
            adds_to=_adds_to,
            pictured_faults=_pictured_faults,
            **values,
        )
    )
    return printable(page)


def render_alone(report: Report, folder: Path) -> str:
    """One finding of a run that is still going on."""
    title = wording.TITLES[report.anomaly.type]
    return _page("finding_alone.html", folder, title=title, report=report, cells={}, failing=set())


def render(result: Result, folder: Path, login_screenshot: str | None) -> str:
    summary = result.summary
    grid = Grid(summary.experiments, summary.coverage.endpoints)
    cells: dict[str, list[Cell]] = {}
    for cell in grid.cells():
        for anomaly_id in cell.anomaly_ids:
            cells.setdefault(anomaly_id, []).append(cell)
    verdict = wording.verdict_line(summary)
    return _page(
        "index.html",
        folder,
        summary=summary,
        title=verdict,
        verdict_names_threshold=summary.fail_on in re.findall(r"\w+", verdict),
        failing={anomaly.id for anomaly in summary.failing},
        new=sorted(
            (each for each in result.reports if not each.anomaly.known), key=lambda each: not each.anomaly.confirmed
        ),
        known=[report for report in result.reports if report.anomaly.known],
        anomalies={anomaly.id: anomaly for anomaly in summary.anomalies},
        differences=differences(summary),
        left_alone=[f"{each.what}: it {each.reason}" for each in summary.coverage.skipped],
        login_screenshot=login_screenshot,
        grid=grid,
        cells=cells,
        evidence_of_cells=result.cells.values(),
        property_meanings=PROPERTY_MEANINGS,
        strip_of_a_cell=strip_of_a_cell,
        without_origin=without_origin,
    )
