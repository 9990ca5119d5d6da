"""no_recovery: the network is back and the action still cannot be done."""

from collections.abc import Iterator

from abe.detect.pair import Pair
from abe.detect.phrases import quoted
from abe.model.anomalies import About, Finding, Symptom

TYPES = {
    "no_recovery": About(
        "The page does not recover with the network",
        "Restore the control and its state when the request fails, clear the message when a retry works, and "
        "end a login only on a 401.",
    ),
}


def seems_logged_out(pair: Pair) -> bool:
    return pair.final.asks_password and not pair.before.asks_password and not pair.expected.asks_password


def compare(pair: Pair) -> Iterator[Finding]:
    recovery = pair.trial.recovery
    if not pair.broken or recovery is None:
        return
    if recovery.logged_out:
        seen = "the person was logged out, and stayed so once the network was back"
        why = "A passing network failure is taken for an ended login."
        yield pair.finding("no_recovery", "medium", seen, why, Symptom(kind="logged_out"))
    elif pair.failed and recovery.asked_for:
        seen = f"the next try asked for {recovery.asked_for}, so what had failed was skipped"
        why = "Part of the list is missing, and nothing shows it."
        yield pair.finding("no_recovery", "medium", seen, why, Symptom(kind="skipped_page"))
    elif pair.failed and recovery.stale_message:
        seen = f"{quoted([recovery.stale_message])} stayed on screen although the next try had worked"
        why = "The person cannot tell whether it worked, and may do it a third time."
        yield pair.finding(
            "no_recovery", "low", seen, why, Symptom(kind="stale_message", texts=[recovery.stale_message])
        )
    elif pair.failed and not recovery.possible and not recovery.held_back:
        seen = "the action could not be done again even once the network was back"
        why = "The page offers no way to try again."
        yield pair.finding("no_recovery", "medium", seen, why, Symptom(kind="dead_control"))
