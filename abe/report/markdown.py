"""`report.md`: a title and six sections. Tools rely on the headings, so there are never more."""

from collections.abc import Iterator
from functools import partial

from abe.model.report import HttpEntry, Report
from abe.report import by_hand, escaping, wording
from abe.report.escaping import fenced, inline, shorten

_MOST_REQUESTS = 15
_MOST_ERRORS = 10
_code = partial(escaping.code, in_table=False)


def render(report: Report) -> str:
    anomaly = report.anomaly
    reason = anomaly.severity_reason or wording.TITLES[anomaly.type] + "."
    sections = {
        "Summary": inline(anomaly.description),
        "Severity": f"{anomaly.severity} — {inline(reason)}",
        "Reproduction Steps": "\n" + "\n\n".join(_reproduction(report)),
        "Observed Behavior": "\n\n".join(_observed(report)),
        "Evidence": "\n".join(_evidence(report)),
        "Raw Errors": fenced("\n".join(error_lines(report)) or "(none)"),
    }
    title = f"# Bug Report — {anomaly.type} — {inline(report.generated_at[:10])}"
    return "\n\n".join([title, *(f"## {heading}\n{body}" for heading, body in sections.items())]) + "\n"


def _reproduction(report: Report) -> Iterator[str]:
    reproduction = report.reproduction
    if first := by_hand.preparation(reproduction, _code):
        yield f"**First**: {first}"
    yield "\n".join(
        f"{number}. {step}" for number, step in enumerate(by_hand.all_steps(reproduction, inline, _code), 1)
    )
    if reproduction.test:
        yield f"**From your test**: {inline(reproduction.test)}"
    if reproduction.needs_login:
        yield "**Login**: these steps start logged in."
    if faults := wording.describe_faults(report):
        yield f"**Network fault**: {inline(' '.join(faults))}"
    yield f"**Seed used**: `{reproduction.seed}`\n**Replay command**: `{wording.replay_command(report.anomaly.id)}`"


def _observed(report: Report) -> Iterator[str]:
    anomaly = report.anomaly
    observed = inline(anomaly.observed or anomaly.description)
    if anomaly.expected:
        yield f"**On a healthy network**: {inline(anomaly.expected)}"
        yield f"**With the fault**: {observed}"
    else:
        yield observed
    if len(anomaly.endpoints) > 1:
        yield "**Shows with a fault on any of**:\n" + "\n".join(f"- {_code(each)}" for each in anomaly.endpoints)
    if anomaly.other_symptoms:
        yield "**Also seen**:\n" + "\n".join(f"- {inline(symptom)}" for symptom in anomaly.other_symptoms)
    if anomaly.remedy:
        yield f"**Usual remedy**: {escaping.inline_with_code(anomaly.remedy)}"
    if excuse := wording.why_it_fails_nothing(anomaly):
        yield f"{inline(excuse)} It fails no build."


def _evidence(report: Report) -> Iterator[str]:
    evidence, home = report.evidence, wording.home(report.anomaly.id)
    yield f"- Screenshot: {_code(f'{home}/{evidence.screenshot}')}"
    further = {
        "before the last step": evidence.before_screenshot,
        "on a healthy network": evidence.healthy_screenshot,
        "after a reload": evidence.reloaded_screenshot,
    }
    yield from (f"- Screenshot {when}: {_code(f'{home}/{name}')}" for when, name in further.items() if name)
    yield f"- DOM Snapshot: {_code(f'{home}/{evidence.dom_snapshot}')}"
    if source := report.anomaly.source or evidence.source:
        yield f"- Source: {_code(f'{source.file}:{source.line}:{source.column}')}"
    if evidence.lcp_ms is not None:
        yield f"- Largest contentful paint (LCP): {evidence.lcp_ms} ms"
    if evidence.cls is not None:
        yield f"- Cumulative layout shift (CLS): {evidence.cls:.3g}"
    if not evidence.http_log:
        yield "- HTTP Log: no requests"
        return
    shown = most_telling(evidence.http_log, _MOST_REQUESTS)
    hidden = len(evidence.http_log) - len(shown)
    yield "- HTTP Log:" + (f" ({hidden} more in `report.json`)" if hidden else "")
    yield "\n| Method | URL | Status | Duration | Note |\n| --- | --- | --- | --- | --- |"
    yield from map(_request_row, shown)


def most_telling(log: list[HttpEntry], limit: int) -> list[HttpEntry]:
    """Failed and faulted requests before others, later ones before earlier ones; in their own order."""
    ranked = sorted(range(len(log)), key=lambda at: (bool(log[at].injected) or not 0 < log[at].status < 400, at))
    return [log[at] for at in sorted(ranked[-limit:])]


def _request_row(entry: HttpEntry) -> str:
    note = f"injected by ABE: {entry.injected}" if entry.injected else entry.error or ""
    cells = (
        inline(entry.method),
        escaping.code(shorten(entry.url, 200)),
        entry.status or "no answer",
        f"{entry.duration_ms} ms",
        inline(shorten(note, 100)),
    )
    return "| " + " | ".join(map(str, cells)) + " |"


def error_lines(report: Report) -> list[str]:
    evidence = report.evidence
    failed = [
        f"{entry.method} {shorten(entry.url, 300)} → {entry.status or entry.error}"
        for entry in evidence.http_log
        if not entry.injected and (entry.status >= 400 or (entry.error and not entry.status))
    ]
    errors = list(dict.fromkeys([*evidence.js_exceptions, *evidence.console_errors, *failed]))
    lines = [shorten(error, 2000) for error in errors[:_MOST_ERRORS]]
    if len(errors) > _MOST_ERRORS:
        lines.append(f"({len(errors) - _MOST_ERRORS} more in report.json)")
    return lines
