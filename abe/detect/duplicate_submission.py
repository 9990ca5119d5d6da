"""duplicate_submission: a second click during a slow save, or a retry after a lost answer, and it is saved twice."""

import re
from collections.abc import Iterator

from abe.detect import causes
from abe.detect.pair import Pair, mentions
from abe.model.anomalies import About, Finding, Symptom
from abe.model.observations import Exchange
from abe.model.roles import carries
from abe.model.steps import repeats_last_step

TYPES = {
    "duplicate_submission": About(
        "One save is made twice",
        "Send an idempotency key that stays the same for a repeat, and disable the control until the request ends.",
    ),
}
_CREATES = re.compile(r"(?<![a-z])(add|create|new|append|insert)", re.IGNORECASE)
_REPEATABLE = re.compile(
    r"(?<![a-z])(search|query|filter|find|preview|validate|check(?!out)|calc|convert|render|format|log_?in|sign_?in"
    r"|token|update|edit|settings|preferences|profile)",
    re.IGNORECASE,
)
_KEY_IN_BODY = re.compile(r"idempot|nonce|(request|client|submission)\w{0,8}(id|key|token)", re.IGNORECASE)
_RANDOM_ID = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-[47][0-9a-f-]{21}", re.IGNORECASE)


def _adds_something(pair: Pair, write: Exchange) -> bool:
    """Setting a value twice does no harm, and a counter is meant to count every click."""
    if write.method == "DELETE":
        return False
    if write.status != 201 and not _CREATES.search(write.endpoint):
        fills = [each for each in pair.trial.observations if each.step.action_type == "fill"]
        edits = bool(fills) and all(each.overwrote for each in fills)
        if write.method != "POST" or edits or write.endpoint.endswith("*") or _REPEATABLE.search(write.endpoint):
            return False
    if any(carries(write, value) for value in pair.typed):
        return True
    label = pair.step.step.label
    offered = pair.healthy.before is not None and label in pair.healthy.before.words
    return offered and label not in pair.expected.words


def _repeats(pair: Pair, first: Exchange, second: Exchange) -> bool:
    if second is first or second.endpoint != first.endpoint or not second.succeeded or second.url != first.url:
        return False
    same_key = first.idempotency_key and first.idempotency_key == second.idempotency_key
    # An id that the healthy half sent too is that of another record. One that it did not, the page has made up.
    usual = " ".join(each.body for each in pair.healthy.exchanges)
    has_key = _KEY_IN_BODY.search(first.body) or any(each not in usual for each in _RANDOM_ID.findall(first.body))
    same_key = same_key or (first.body == second.body and bool(has_key))
    return not same_key and all(carries(second, value) for value in pair.typed if carries(first, value))


def compare(pair: Pair) -> Iterator[Finding]:
    clicked_twice = repeats_last_step(pair.trial.journey) and len(pair.trial.observations) > 1
    if clicked_twice:
        firsts = [each for each in pair.trial.observations[-2].asked if each.injected == "delay" and each.succeeded]
    else:
        firsts = [each for each in pair.step.exchanges if each.taken]
    for first in (each for each in firsts if each.writes):
        second = next((each for each in pair.step.exchanges if _repeats(pair, first, each)), None)
        if second is None or not _adds_something(pair, first if clicked_twice else second):
            continue
        if clicked_twice:
            seen = f"with the first try still waiting, the app sent {first.endpoint} again and the server took both"
            why = "An impatient second click saves the same thing twice."
        else:
            seen = f"{pair.mishap}, the app sent it again by itself and the server took both"
            why = "A retry of what the server had already saved makes a second copy."
        if pair.trial.reloaded and any(mentions(pair.trial.reloaded, value) > 1 for value in pair.typed):
            seen += "; loaded afresh, the page shows it twice"
        symptom = Symptom(kind="duplicate", endpoint=first.endpoint)
        yield Finding("duplicate_submission", "high", causes.of_wait(first.endpoint), seen, why, symptom)
        return
