"""`index.html`: one page for a run. It needs no network and no server."""

import base64
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markupsafe import Markup

from abe.model.report import HttpEntry, Report
from abe.model.summary import ExperimentResult, Result
from abe.report import markdown, wording
from abe.report.templating import templates

_MOST_BARS = 25
_COPY_SCRIPT = """for (const button of document.querySelectorAll('[data-copy]')) button.onclick = async () => {
  const code = button.previousElementSibling;
  getSelection().selectAllChildren(code);
  const copied = await navigator.clipboard?.writeText(code.textContent).then(() => true, () => false);
  button.textContent = copied ? 'Copied' : 'Selected';
};
const reveal = () => document.getElementById(location.hash.slice(1))?.setAttribute('open', '');
addEventListener('hashchange', reveal);
reveal();"""
_OUTCOME_ORDER = ("failed", "handled", "not_tried")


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


def _grid(experiments: Sequence[ExperimentResult]) -> dict[str, dict[str, ExperimentResult]]:
    """Where a pair was tried from several screens, its worst outcome stands."""
    rows: dict[str, dict[str, ExperimentResult]] = {}
    for each in sorted(experiments, key=lambda each: (_OUTCOME_ORDER.index(each.outcome), each.endpoint)):
        rows.setdefault(each.endpoint, {}).setdefault(each.fault, each)
    return rows


def _as_html(report: Report) -> Markup:
    renderer = (
        MarkdownIt("commonmark", {"html": False, "breaks": True}).enable("table").disable(["link", "image", "autolink"])
    )
    tokens = renderer.parse(markdown.render(report))[3:]  # without its title
    for token in tokens:
        token.tag = "h4" if token.tag == "h2" else token.tag
    return Markup(renderer.renderer.render(tokens, renderer.options, {}))


def render(result: Result) -> str:
    summary = result.summary
    return (
        templates()
        .get_template("index.html")
        .render(
            summary=summary,
            new=[report for report in result.reports if not report.anomaly.known],
            known=[report for report in result.reports if report.anomaly.known],
            grid=_grid(summary.experiments),
            columns=list(dict.fromkeys(each.fault for each in summary.experiments)),
            script=Markup(_COPY_SCRIPT),
            script_hash=base64.b64encode(hashlib.sha256(_COPY_SCRIPT.encode()).digest()).decode(),
            wording=wording,
            timeline=_timeline,
            as_html=_as_html,
        )
    )
