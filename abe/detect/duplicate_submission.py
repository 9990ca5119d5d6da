"""duplicate_submission: a second click during a slow save, and it is saved twice."""

import re
from collections.abc import Iterator

from abe.detect import causes
from abe.detect.pair import Pair, carries, is_telemetry
from abe.model.anomalies import Finding, Symptom
from abe.model.observations import Exchange
from abe.model.steps import repeats_last_step

_CREATES = re.compile(r"(?<![a-z])(add|create|new|append|insert)", re.IGNORECASE)
_REPEATABLE = re.compile(
    r"(?<![a-z])(search|query|filter|find|preview|validate|check(?!out)|calc|convert|render|format|log_?in|sign_?in"
    r"|token|update|edit|settings|preferences|profile)",
    re.IGNORECASE,
)
_KEY_IN_BODY = re.compile(
    r"idempot|nonce|[0-9a-f]{8}-[0-9a-f]{4}-4|(request|client|submission)\w{0,8}(id|key|token)", re.I
)


def _adds_something(pair: Pair, write: Exchange) -> bool:
    """Setting a value twice does no harm, and a counter is meant to count every click."""
    if write.method == "DELETE" or is_telemetry(write):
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


def detect(pair: Pair) -> Iterator[Finding]:
    steps = pair.trial.observations
    if len(steps) < 2 or not repeats_last_step(pair.trial.journey):
        return
    for first in (each for each in steps[-2].asked if each.writes and each.injected == "delay" and each.succeeded):
        for second in pair.step.asked:
            if second.endpoint != first.endpoint or not second.succeeded or second.url != first.url:
                continue
            same_key = first.idempotency_key and first.idempotency_key == second.idempotency_key
            same_key = same_key or (first.body == second.body and bool(_KEY_IN_BODY.search(first.body)))
            same_content = all(carries(second, value) for value in pair.typed if carries(first, value))
            if same_content and not same_key and _adds_something(pair, first):
                yield Finding(
                    "duplicate_submission",
                    "high",
                    causes.of_wait(first.endpoint),
                    f"with the first try still waiting, the app sent {first.endpoint} again and the server took both",
                    "An impatient second click saves the same thing twice.",
                    Symptom(kind="duplicate", endpoint=first.endpoint),
                )
                return
