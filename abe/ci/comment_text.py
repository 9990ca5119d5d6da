"""The verdict as Markdown, for the PR comment and the step summary."""

from collections.abc import Sequence

from abe.model.report import Anomaly, Report
from abe.model.summary import Changes, Result, Summary, count, first_few
from abe.report import markdown
from abe.report.escaping import code, inline, shorten
from abe.report.since_the_map import differences
from abe.report.wording import TITLES, coverage_line, verdict_line

_LIMIT = 65_000
_ROOM_FOR_NOTES = 500  # the hidden marker, and the line that says what was left out
_MOST_ROWS = 60
_MOST_NAMES = 10
_LONGEST_NAME = 120


def _size(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def render(result: Result, artifact_url: str | None) -> str:
    summary = result.summary
    known = [anomaly for anomaly in summary.anomalies if anomaly.known]
    head = [f"## ABE: {_result_line(summary)}"]
    if problem := problem_of(summary):
        head.append(inline(shorten(problem, 1500)))
    head += [f"**{title}**: {_some(entries)}." for title, entries in differences(summary, _name)]
    if summary.experiments and summary.writes_left:
        head.append(_writes_left(summary))
    if summary.changes:
        head += _changes(summary.changes)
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


def problem_of(summary: Summary) -> str | None:
    """Why the run is no pass, whatever it found."""
    # Coverage is asked of the whole run, so a shard answers for it only if it failed by it.
    short = summary.coverage_problem if summary.exit_code or not summary.shard else None
    ended_badly = summary.exit_code > 1
    return summary.problem or short or (f"The run ended with exit code {summary.exit_code}." if ended_badly else None)


def _result_line(summary: Summary) -> str:
    problem = problem_of(summary)
    only_too_little = problem and problem == summary.coverage_problem
    verdict = verdict_line(summary.model_copy(update={"problem": None if only_too_little else problem}))
    if only_too_little and not summary.failing:
        verdict = "Too little was tested for a verdict."
    if not summary.experiments:
        return verdict if problem else f"{verdict} No network fault was tried."
    return f"{verdict} {inline(shorten(summary.result_line, 1000))}"


def _writes_left(summary: Summary) -> str:
    # The first experiment of an endpoint is the one that was most wanted.
    reasons = {each.endpoint: each.reason or "not tried" for each in reversed(summary.experiments)}
    left = [f"{_name(name)} ({reasons.get(name, 'not reached').replace('_', ' ')})" for name in summary.writes_left]
    return f"**Writes without a verdict**: {_some(left)}."


def _changes(changes: Changes) -> list[str]:
    groups = {"Changed and exercised": changes.exercised, "Changed, but not seen to run": changes.not_exercised}
    lines = [f"**{title}**: {_some([_name(file) for file in files])}." for title, files in groups.items() if files]
    if changes.full_sweep_reason:
        lines.append(f"**Full sweep**: {inline(shorten(changes.full_sweep_reason, 500))}")
    return lines


def _name(text: str) -> str:
    return code(shorten(text, _LONGEST_NAME), in_table=False)


def _some(names: Sequence[str]) -> str:
    return first_few(names, _MOST_NAMES)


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
        what = inline(shorten(anomaly.description, 300))
        if source := anomaly.source:
            what += " " + code(f"{shorten(source.file, 2 * _LONGEST_NAME)}:{source.line}")
        row = f"| {severity} | `{anomaly.type}` | {what} | `{anomaly.id}` |"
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
