"""Words that every format shares."""

from collections import Counter
from collections.abc import Callable

from abe.faults import describe, kind_of
from abe.judge.about import ABOUT
from abe.model.report import Anomaly, Report
from abe.model.steps import Step
from abe.model.summary import NOT_ITS_PART, Summary, count
from abe.report.escaping import shorten

TITLES = {name: about.title for name, about in ABOUT.items()}
_LONGEST_VALUE = 120


def home(anomaly_id: str) -> str:
    return f"reports/{anomaly_id}"


def replay_command(anomaly_id: str) -> str:
    return f"abe replay --report {home(anomaly_id)}/report.json"


def describe_step(step: Step, text: Callable[[str], str] = str, code: Callable[[str], str] = str) -> str:
    """An instruction to a person. `text` and `code` escape what came from the page."""
    selector = code(step.selector) if step.selector else "the page"
    target = f"“{text(shorten(step.label, 80))}” ({selector})" if step.label else selector
    if step.to:
        target += (
            f" to “{text(shorten(step.to_label, 80))}” ({code(step.to)})" if step.to_label else f" to {code(step.to)}"
        )
    if step.frame:
        target += f" in the frame {code(step.frame)}"
    value = code(shorten(step.value or "", _LONGEST_VALUE))
    if len(step.value or "") > _LONGEST_VALUE:
        value += f" ({len(step.value or '')} characters)"
    typing = f"Type {value} {'at the end of' if step.appends else 'into'} {target}"
    sentence = {
        "navigate": f"Navigate to {code(step.url or '')}",
        "click": f"Click {target}",
        "dblclick": f"Double-click {target}",
        "hover": f"Point at {target}",
        "fill": typing if step.value else f"Leave {target} empty",
        "select": f"Choose {value} in {target}",
        "check": f"Check {target}",
        "uncheck": f"Uncheck {target}",
        "press": f"Press {value} in {target}",
        "upload": f"Upload a small file named {value} to {target}",
        "scroll": f"Scroll to the end of {target}",
        "drag": f"Drag {target}",
        "wait": f"Wait for {target}",
    }[step.action_type]
    if step.awaits:
        sentence += f", and wait for a request to {' and '.join(map(code, step.awaits.splitlines()))}"
    if step.edited:
        sentence += " (an address edited by hand)"
    return sentence + (", without waiting for the previous step's request" if step.overlaps else "")


def coverage_line(summary: Summary) -> str:
    coverage = summary.coverage
    parts = [(coverage.screens, "screen"), (coverage.forms, "form"), (len(coverage.endpoints), "endpoint")]
    line = ", ".join(count(*part) for part in parts) + f" in {count(coverage.actions, 'action')}"
    if summary.experiments:
        outcomes = Counter(each.outcome for each in summary.experiments if each.reason not in NOT_ITS_PART)
        line += (
            f"; {count(outcomes['handled'] + outcomes['failed'], 'fault')} tried, {outcomes['handled']} handled well"
        )
        line += f", {outcomes['not_tried']} not tried" if outcomes["not_tried"] else ""
    else:
        line += "; no network fault tried"
    skipped = coverage.journeys_skipped
    return line + (f"; {count(skipped, 'journey')} skipped, as the controls were gone." if skipped else ".")


def data_line(summary: Summary) -> str:
    effects = Counter(each.effect for each in summary.data_changes)
    done = [
        f"{effect} {count(effects[effect], 'record')}"
        for effect in ("created", "changed", "deleted")
        if effects[effect]
    ]
    return f"ABE {', '.join(done) or 'changed no data'} (writes: {summary.writes})."


def verdict_line(summary: Summary) -> str:
    if summary.was_stopped:
        return "The run was stopped, so there is no verdict."
    if summary.problem and summary.exit_code != 1:
        return "ABE could not finish, so there is no verdict."
    if summary.failing:
        return f"Failed: {count(len(summary.failing), 'new finding')} at or above {summary.fail_on}."
    known = len(summary.anomalies) - len(summary.new)
    notes = [f"{known} known"] * bool(known) + [count(len(summary.warnings), "warning")] * bool(summary.warnings)
    found = (
        f"{count(len(summary.new), 'new finding')}, none of which fails the build" if summary.new else "no new findings"
    )
    return f"Passed: {found}" + (f" ({', '.join(notes)})." if notes else ".")


def describe_faults(report: Report) -> list[str]:
    overlaps = any(step.overlaps for step in report.reproduction.steps)
    # Where one fault brings the request that another hits, it is the last in the list.
    return [
        f"{'' if kind_of(each).needs_an_onlooker else f'Before step {each.from_step}, '}ABE {describe(each, overlaps)}."
        for each in reversed(report.reproduction.faults)
    ]


def why_it_fails_nothing(anomaly: Anomaly) -> str | None:
    """Of a finding that is known or unconfirmed."""
    if anomaly.known == "accepted":
        return "Known: it was accepted" + (f" ({anomaly.known_reason})." if anomaly.known_reason else ".")
    if anomaly.known == "on_base":
        return "Known: it also shows on the base branch's app."
    return None if anomaly.confirmed else "Unconfirmed: it did not come back in a fresh browser context."
