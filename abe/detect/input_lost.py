"""input_lost: what the person typed is gone after a failed save, or once a slow answer has come."""

from collections.abc import Iterator

from abe.detect.false_success import is_kept_for_later
from abe.detect.pair import Pair
from abe.detect.phrases import quoted
from abe.model.anomalies import About, Cause, Finding, Symptom
from abe.model.observations import View
from abe.model.roles import carries

TYPES = {
    "input_lost": About(
        "Typed text is lost",
        "Clear the form only once the save has succeeded, and keep a draft across a login.",
    ),
}


def compare(pair: Pair) -> Iterator[Finding]:
    yield from _overwritten(pair)
    write = pair.failed_write
    if not write or is_kept_for_later(pair) or pair.before.asks_password:
        return
    sent = [value for value in pair.typed if _is_in_a_field(value, pair.before) and carries(write, value)]
    still_there = " ".join([*pair.final.values, *(pair.final.words - pair.before.words)])
    recovery = pair.trial.recovery
    if sent and not any(value[:100] in still_there for value in sent) and not (recovery and recovery.kept_input):
        yield pair.finding(
            "input_lost",
            "medium",
            f"the typed text {quoted(sent)} was gone although it had not been saved",
            "The person has to type it all again.",
            Symptom(kind="input_lost", texts=sent[:3]),
        )


def _is_in_a_field(value: str, view: View) -> bool:
    return any(each.startswith(value[:300]) or each.endswith(value) for each in view.values)


def _overwritten(pair: Pair) -> Iterator[Finding]:
    step, value = pair.step, pair.step.step.value or ""
    if not (step.step.overlaps and step.step.action_type == "fill" and step.waiting) or step.loaded:
        return
    slow = next((each for each in pair.trial.observations[-2].asked if each.injected == "delay"), None)
    if slow and value in step.waiting[-1].values and value in pair.expected.values and value not in pair.final.values:
        yield Finding(
            "input_lost",
            "medium",
            Cause("order", slow.endpoint),
            f"the late answer to the earlier {slow.endpoint} wiped out {quoted([value])}, which was typed meanwhile",
            "On a slow network the field undoes the person's typing.",
            Symptom(kind="input_lost", endpoint=slow.endpoint, texts=[value]),
        )
