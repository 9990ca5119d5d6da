"""no_recovery: the network is back and the action still cannot be done."""

from collections.abc import Iterator

from abe.detect.pair import Pair
from abe.model.anomalies import Finding, Symptom


def seems_logged_out(pair: Pair) -> bool:
    return pair.final.asks_password and not pair.before.asks_password and not pair.expected.asks_password


def detect(pair: Pair) -> Iterator[Finding]:
    recovery = pair.trial.recovery
    if not pair.broken or recovery is None:
        return
    if recovery.logged_out:
        seen = "the person was logged out, and stayed so once the network was back"
        why = "A passing network failure is taken for an ended login."
        yield pair.finding("no_recovery", "medium", seen, why, Symptom(kind="logged_out"))
    elif pair.failed and not recovery.possible:
        seen = "the action could not be done again even once the network was back"
        why = "The page offers no way to try again."
        yield pair.finding("no_recovery", "medium", seen, why, Symptom(kind="dead_control"))
