"""The verdict as Markdown, for the PR comment and the step summary."""

from collections.abc import Sequence

from abe.model.report import Anomaly, Report
from abe.model.summary import Result, Summary
from abe.report import markdown
from abe.report.escaping import inline, shorten
from abe.report.wording import TITLES, count, coverage_line, verdict_line

_LIMIT = 65_000
_ROOM_FOR_NOTES = 500  # the hidden marker, and the line that says what was left out
_MOST_ROWS = 60


def _size(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def render(result: Result, artifact_url: str | None) -> str:
    summary = result.summary
    known = [anomaly for anomaly in summary.anomalies if anomaly.known]
    head = [f"## ABE: {verdict_line(summary)}"]
    if summary.problem:
        head.append(inline(shorten(summary.problem, 1500)))
    head += [f"> **Warning**: {inline(shorten(warning, 500))}" for warning in summary.warnings[:8]]
    if summary.new:
        head.append(_table(summary.new, _LIMIT // 3))
    tail = _tail(summary, known, artifact_url)
    room = _LIMIT - _ROOM_FOR_NOTES - _size("\n\n".join([*head, *tail]))
    new = [report for report in result.reports if not report.anomaly.known]
    folded = []
    for report in new:
        text = _folded(report)
        room -= _size(text) + 2
        if room < 0:
            break
        folded.append(text)
    if left_out := len(new) - len(folded):
        folded.append(f"_Left out for length: the {count(left_out, 'least severe report')}. The artifact has all._")
    return "\n\n".join([*head, *folded, *tail]) + "\n"


def _tail(summary: Summary, known: Sequence[Anomaly], artifact_url: str | None) -> list[str]:
    tail = []
    if known:
        tail.append(_details(f"{count(len(known), 'known finding')}, failing nothing", _table(known, _LIMIT // 10)))
    if summary.fixed:
        ids = ", ".join(f"`{fixed.id}`" for fixed in summary.fixed[:50])
        tail.append(f"**Fixed**: {ids} did not show when the steps were tried again. Remove from `abe-known.yml`.")
    if summary.new:
        tail.append(
            "To accept a finding, unzip the artifact in your checkout, run `abe accept ID` (or `abe accept` for all) "
            "and commit `abe-known.yml`."
        )
    if summary.coverage.actions:
        tail.append(f"Covered: {coverage_line(summary)}")
    if artifact_url:
        tail.append(f"[Download the reports]({artifact_url}) and open `reports/index.html` for the screenshots.")
    return tail


def _table(anomalies: Sequence[Anomaly], room: int) -> str:
    rows = ["| Severity | Type | What happened | Id |", "| --- | --- | --- | --- |"]
    for anomaly in anomalies[:_MOST_ROWS]:
        severity = anomaly.severity + ("" if anomaly.confirmed else " (unconfirmed)")
        row = f"| {severity} | `{anomaly.type}` | {inline(shorten(anomaly.description, 300))} | `{anomaly.id}` |"
        room -= _size(row) + 1
        if room < 0:
            break
        rows.append(row)
    more = len(anomalies) - len(rows) + 2
    return "\n".join(rows) + (f"\n\n_And {more} more, in the artifact._" if more else "")


def _folded(report: Report) -> str:
    anomaly = report.anomaly
    return _details(f"{anomaly.severity}: {TITLES[anomaly.type]} ({anomaly.id})", markdown.render(report))


def _details(title: str, body: str) -> str:
    return f"<details><summary>{title}</summary>\n\n{body.strip()}\n\n</details>"
