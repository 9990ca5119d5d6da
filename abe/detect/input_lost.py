"""input_lost: what the person typed is gone after a failed save."""

from collections.abc import Iterator

from abe.detect.false_success import is_kept_for_later
from abe.detect.pair import Pair, carries
from abe.detect.phrases import quoted
from abe.model.anomalies import Finding, Symptom


def detect(pair: Pair) -> Iterator[Finding]:
    write = pair.failed_write
    if not write or is_kept_for_later(pair) or pair.before.asks_password:
        return
    sent = [value for value in pair.typed if value[:300] in pair.before.values and carries(write, value)]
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
