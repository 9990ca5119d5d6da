"""once: one intent makes one write."""

from abe.evidence.evidence import Evidence
from abe.evidence.observations import Exchange
from abe.evidence.roles import carries
from abe.judge import causes, words
from abe.judge.answers import Answer, CannotTell, Holds, violated
from abe.judge.reading import Reading
from abe.model.anomalies import Finding, Symptom
from abe.model.steps import enters_data, repeats_last_step


def judge(reading: Reading) -> Answer:
    evidence = reading.evidence
    clicked_twice = repeats_last_step(evidence.faulted.journey) and len(evidence.faulted.observations) > 1
    if clicked_twice:
        firsts = [each for each in evidence.faulted.observations[-2].asked if each.injected == "delay"]
    else:
        firsts = [each for each in evidence.step.exchanges if each.taken]
    first = next((each for each in firsts if each.writes), None)
    if first is None:
        return CannotTell("the first click sent no write") if clicked_twice else None
    if clicked_twice and evidence.step.outcome != "done":
        return Holds(
            f"the control was {'disabled' if evidence.step.outcome == 'disabled' else 'gone'} at the second click"
        )
    second = next(
        (each for each in evidence.step.exchanges if each is not first and each.endpoint == first.endpoint), None
    )
    if evidence.is_withheld and not (second and (_has_one_key(evidence, first, second) or first.method != "POST")):
        sent = "the second click sent it again" if second else "the second click may be waiting for the first"
        return CannotTell(f"{sent}, and only the server could tell what comes of that")
    if second is None:
        return Holds("the second click did not send it again" if clicked_twice else "it did not send it again")
    return _of_a_repeat(reading, first, second, clicked_twice)


def _of_a_repeat(reading: Reading, first: Exchange, second: Exchange, clicked_twice: bool) -> Answer:
    evidence = reading.evidence
    typed = [value for value in evidence.typed if carries(first, value)]
    if not (evidence.is_withheld or ((first.succeeded or first.taken) and second.status)):
        return CannotTell("the request was sent again, and one of the two got no answer")
    if not (evidence.is_withheld or second.succeeded):
        return Holds("the server refused the second request", second)
    if second.url != first.url or not all(carries(second, value) for value in typed):
        return CannotTell("the second request was for something else")
    if _has_one_key(evidence, first, second):
        return Holds("both requests carry the same key, by which the server can tell a repeat", second)
    creates = _creates(evidence, first if clicked_twice else second, typed)
    if first.method == "DELETE" or (
        first.method != "POST" and first.status != 201 and not words.CREATES.search(first.endpoint)
    ):
        return Holds("the second request only sets the same record again", second)
    if not creates or evidence.is_withheld:
        return CannotTell("the request was sent twice, and ABE cannot tell whether that does harm")
    fresh, own = evidence.faulted.fresh, [value for value in typed if value in evidence.typed_only_here]
    copies = max((len(fresh.mentions(value)) for value in own), default=0) if fresh else 0
    if copies == 1:
        return CannotTell("the request was sent twice, but loaded afresh, the page shows it once")
    if clicked_twice:
        seen = f"with the first try still waiting, the app sent {first.endpoint} again and the server took both"
        why = "An impatient second click saves the same thing twice."
    else:
        seen = f"{reading.mishap}, the app sent it again by itself and the server took both"
        why = "A retry of what the server had already saved makes a second copy."
    seen += "; loaded afresh, the page shows it twice" if copies else ""
    symptom = Symptom(kind="duplicate", endpoint=first.endpoint)
    return violated(Finding("duplicate_submission", "high", causes.of_wait(first.endpoint), seen, why, symptom))


def _has_one_key(evidence: Evidence, first: Exchange, second: Exchange) -> bool:
    if first.idempotency_key and first.idempotency_key == second.idempotency_key:
        return True
    # An id that the healthy half sent too is that of another record. One that it did not, the page has made up.
    usual = " ".join(each.body for each in evidence.healthy_step.exchanges)
    made_up = any(each not in usual for each in words.RANDOM_ID.findall(first.body))
    return first.body == second.body and bool(made_up or words.KEY_OF_A_REQUEST.search(first.body))


def _creates(evidence: Evidence, write: Exchange, typed: list[str]) -> bool:
    """Whether it makes a record that the person means to make once. A counter is meant to count every click."""
    steps = evidence.faulted.observations
    since_load = steps[max((index for index, each in enumerate(steps) if each.loaded), default=0) :]
    entries = [each for each in since_load if enters_data(each.step) and each.step.action_type not in ("wait", "hover")]
    change = evidence.healthy_change
    new_rows = sum("row" in node.within for node in change.added) > sum("row" in node.within for node in change.removed)
    if write.status != 201 and not words.CREATES.search(write.endpoint):
        edits = bool(entries) and all(each.overwrote for each in entries) and not new_rows
        if edits or write.endpoint.endswith("*") or words.SETS.search(write.endpoint):
            return False
    used_up = any(node.is_control and node.role == "button" for node in change.removed)
    return bool(typed or entries or new_rows or used_up or evidence.healthy_step.loaded)
