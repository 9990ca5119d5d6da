"""Words that every format shares."""

from collections import Counter
from collections.abc import Callable

from abe.model.anomalies import AnomalyType
from abe.model.report import Anomaly, Report
from abe.model.steps import Step
from abe.model.summary import Summary
from abe.report.escaping import shorten

TITLES: dict[AnomalyType, str] = {
    "page_hang": "The page freezes",
    "page_crash": "The tab crashes",
    "offline_handling_missing": "The page breaks when offline",
    "external_service_crash": "The page breaks when an endpoint is down",
    "http_error": "A request of the app fails",
    "js_exception": "An error goes uncaught",
    "duplicate_submission": "A second click saves twice",
    "false_success": "A failed save is confirmed",
    "retry_storm": "A failed request is repeated without pause",
    "stale_response": "A slow answer overwrites a newer one",
    "garbled_content": "The page shows garbled text",
    "stuck_loading": "A loader never goes away",
    "input_lost": "Typed text is lost after a failed save",
    "no_recovery": "The page does not recover with the network",
    "silent_failure": "An action fails without a word",
    "slow_network_no_feedback": "A long wait shows no sign of work",
    "console_error": "The app logs an error",
}
_LONGEST_VALUE = 120


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def home(anomaly_id: str) -> str:
    return f"reports/{anomaly_id}"


def replay_command(anomaly_id: str) -> str:
    return f"abe replay --report {home(anomaly_id)}/report.json"


def describe_step(step: Step, text: Callable[[str], str] = str, code: Callable[[str], str] = str) -> str:
    """An instruction to a person. `text` and `code` escape what came from the page."""
    selector = code(step.selector) if step.selector else "the page"
    target = f"“{text(shorten(step.label, 80))}” ({selector})" if step.label else selector
    if step.frame:
        target += f" in the frame {code(step.frame)}"
    value = code(shorten(step.value or "", _LONGEST_VALUE))
    if len(step.value or "") > _LONGEST_VALUE:
        value += f" ({len(step.value or '')} characters)"
    sentence = {
        "navigate": f"Navigate to {code(step.url or '')}",
        "click": f"Click {target}",
        "dblclick": f"Double-click {target}",
        "hover": f"Point at {target}",
        "fill": f"Type {value} into {target}" if step.value else f"Leave {target} empty",
        "select": f"Choose {value} in {target}",
        "check": f"Check {target}",
        "uncheck": f"Uncheck {target}",
        "press": f"Press {value} in {target}",
        "upload": f"Upload a small file named {value} to {target}",
        "scroll": f"Scroll to the end of {target}",
        "wait": f"Wait for {target}",
    }[step.action_type]
    if step.edited:
        sentence += " (an address edited by hand)"
    return sentence + (", without waiting for the previous step's request" if step.overlaps else "")


def coverage_line(summary: Summary) -> str:
    coverage = summary.coverage
    parts = [(coverage.screens, "screen"), (coverage.forms, "form"), (len(coverage.endpoints), "endpoint")]
    line = ", ".join(count(*part) for part in parts) + f" in {count(coverage.actions, 'action')}"
    if summary.experiments:
        outcomes = Counter(each.outcome for each in summary.experiments)
        line += (
            f"; {count(outcomes['handled'] + outcomes['failed'], 'fault')} tried, {outcomes['handled']} handled well"
        )
        line += f", {outcomes['not_tried']} not tried" if outcomes["not_tried"] else ""
    else:
        line += "; no network fault tried"
    skipped = coverage.journeys_skipped
    return line + (f"; {count(skipped, 'journey')} skipped, as the controls were gone." if skipped else ".")


def verdict_line(summary: Summary) -> str:
    if summary.problem:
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
    return [f"Before step {fault.from_step}, ABE {fault.describe()}." for fault in report.reproduction.faults]


def why_it_fails_nothing(anomaly: Anomaly) -> str | None:
    """Of a finding that is known or unconfirmed."""
    if anomaly.known == "accepted":
        return "Known: it was accepted" + (f" ({anomaly.known_reason})." if anomaly.known_reason else ".")
    if anomaly.known == "on_base":
        return "Known: it also shows on the base branch's app."
    return None if anomaly.confirmed else "Unconfirmed: it did not come back in a fresh browser context."
