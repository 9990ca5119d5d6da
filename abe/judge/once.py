"""once: one intent makes one write."""

from typing import NamedTuple

from abe.evidence.evidence import Evidence
from abe.evidence.observations import Exchange
from abe.evidence.roles import carries
from abe.evidence.screen import NOTHING, Screen
from abe.judge import causes, words
from abe.judge.answers import Answer, CannotTell, Holds, violated
from abe.judge.reading import Reading
from abe.model.anomalies import Cause, Finding, Symptom, SymptomKind
from abe.model.calls import MESSAGE
from abe.model.endpoints import page_family, route
from abe.model.recording import VOLATILE
from abe.model.steps import enters_data, repeats_last_step

_IMPATIENCE = "An impatient second click saves the same thing twice."


class _Story(NamedTuple):
    """How a write came to be sent twice."""

    seen: str
    why: str
    cause: Cause
    symptom: SymptomKind = "duplicate"


def judge(reading: Reading) -> Answer:
    evidence = reading.evidence
    clicked_twice = repeats_last_step(evidence.faulted.journey) and len(evidence.faulted.observations) > 1
    if clicked_twice:
        firsts = [each for each in evidence.faulted.observations[-2].asked if each.injected]
    else:
        firsts = [each for each in evidence.step.exchanges if each.taken]
    first = next((each for each in firsts if each.writes), None)
    if first is None:
        return CannotTell("the first click sent no write") if clicked_twice else _of_a_retry(reading)
    if first.transport == "form" and evidence.faulted.observations[-2].loaded:
        return CannotTell("the next page had come before the second click")
    if clicked_twice and evidence.step.outcome != "done":
        return Holds(
            f"the control was {'disabled' if evidence.step.outcome == 'disabled' else 'gone'} at the second click"
        )
    second = next(
        (each for each in evidence.step.exchanges if each is not first and each.endpoint == first.endpoint), None
    )
    if first.transport == "form" and second is None:
        return Holds("the second click did not post it again")
    if evidence.is_withheld and not (second and (_has_one_key(evidence, first, second) or not _may_create(first))):
        sent = "the second click sent it again" if second else "the second click may be waiting for the first"
        return CannotTell(f"{sent}, and only the server could tell what comes of that")
    if second is None:
        return Holds("the second click did not send it again" if clicked_twice else "it did not send it again")
    if first.transport == "form":
        return _of_two_posts(evidence, first, second)
    if clicked_twice:
        seen = f"with the first try still waiting, the app sent {first.endpoint} again"
        return _of_a_repeat(reading, first, second, _Story(seen, _IMPATIENCE, causes.of_wait(first.endpoint)))
    why = "A retry of what the server had already saved makes a second copy."
    story = _Story(f"{reading.mishap}, the app sent it again by itself", why, causes.of_wait(first.endpoint))
    return _of_a_repeat(reading, first, second, story)


def _of_a_retry(reading: Reading) -> Answer:
    """A write that has worked is not sent again because another has failed, nor twice once the network is back."""
    evidence, retried, failed = reading.evidence, reading.evidence.faulted.retried, reading.evidence.failed_write
    if not (failed or evidence.step.sockets_cut) or evidence.is_withheld:
        return None
    done = [each for each in (*evidence.step.writes, *(retried.writes if retried else ())) if each.succeeded]
    for first in done:
        alike = [each for each in done if _says(each, evidence.typed) == _says(first, evidence.typed)]
        usual = sum(each.endpoint == first.endpoint for each in evidence.healthy_step.writes)
        if not (len(alike) > 1 and sum(each.endpoint == first.endpoint for each in done) > usual > 0):
            continue
        if failed is None:
            seen = f"with its socket cut after the save, the app connected and sent {first.endpoint} again,"
            why = "Each new connection makes another copy."
            return _of_a_repeat(reading, first, alike[1], _Story(seen, why, causes.of_wait(first.endpoint)))
        if first in evidence.step.writes:
            seen = f"{reading.mishap}, the next try sent {first.endpoint} again although that had worked,"
            why = "The half of the save that had worked is done twice."
        elif evidence.was_sent_later:
            seen = f"{reading.mishap}, the app later sent it twice"
            why = "What was waiting for the network is saved twice."
        else:
            continue  # ABE has tried more than one way to do it again.
        return _of_a_repeat(reading, first, alike[1], _Story(seen, why, causes.of_failure(failed.endpoint), "redone"))
    return None


def _says(write: Exchange, typed: list[str]) -> tuple[str, object]:
    """The same for a request and its repeat."""
    return write.url, (
        write.endpoint,
        [value for value in typed if carries(write, value)] or VOLATILE.sub("", write.body),
    )


def _of_two_posts(evidence: Evidence, first: Exchange, second: Exchange) -> Answer:
    """A server may know a form by a hidden field, so only what it shows afterwards counts."""
    if not (first.taken and second.status):
        return CannotTell("the form was posted twice, and one of the two got no answer")
    comes_back = first.location and not second.location and set(evidence.typed) & set(evidence.final.values)
    if not second.succeeded or comes_back:
        return Holds("the server refused the second post", second)
    fresh = evidence.faulted.fresh or NOTHING
    counts = [
        (len(evidence.final.mentions(value)), len(fresh.mentions(value)), len(evidence.expected.mentions(usual)))
        for value, usual in zip(evidence.typed, evidence.typed_when_healthy, strict=False)
        if value in evidence.typed_only_here and carries(first, value)
    ]
    one, other = route(first.location), route(second.location)
    if first.location and one != other and page_family(first.location) == page_family(second.location):
        proof = f"the first led to {one} and the second to {other}"
    elif any(landed > usual > 0 and afresh > 1 for landed, afresh, usual in counts):
        proof = "loaded afresh, the page shows it twice"
    elif any(afresh for _, afresh, _ in counts) and all(landed <= usual for landed, _, usual in counts):
        return Holds("the form was posted twice, and loaded afresh, the page shows it once", second)
    elif (
        first.location
        and one == other != route(evidence.healthy_step.url)
        and page_family(one) == page_family(evidence.healthy_step.url)
    ):
        return Holds(f"the form was posted twice, and both led to the one new record, {one}", second)
    else:
        return CannotTell("the form was posted twice, and ABE cannot tell whether that does harm")
    seen = f"with the next page still to come, the form sent {first.endpoint} again and the server took both"
    symptom = Symptom(kind="duplicate", endpoint=first.endpoint)
    cause = causes.of_wait(first.endpoint)
    # One script that disables the buttons of a submitted form serves every form of the app.
    return violated(
        Finding("duplicate_submission", "high", cause, f"{seen}; {proof}", _IMPATIENCE, symptom, mend="posted forms")
    )


def _may_create(write: Exchange) -> bool:
    return write.method in ("POST", MESSAGE)


def _of_a_repeat(reading: Reading, first: Exchange, second: Exchange, story: _Story) -> Answer:
    evidence = reading.evidence
    typed = [value for value in evidence.typed if carries(first, value)]
    if not (evidence.is_withheld or ((first.succeeded or first.taken) and second.status)):
        return CannotTell("the request was sent again, and one of the two got no answer")
    if not (evidence.is_withheld or second.succeeded):
        return Holds("the server refused the second request", second)
    if second.url != first.url or not all(carries(second, value) for value in typed):
        return CannotTell("the second request was for something else")
    if first.transport == "socket" and _lists_one_more(evidence):
        return _duplicate(first, story, is_shown_twice=True)
    if _has_one_key(evidence, first, second):
        return Holds("both requests carry the same key, by which the server can tell a repeat", second)
    creates = _creates(evidence, first if first.status else second, typed)
    if first.method == "DELETE" or (
        not _may_create(first) and first.status != 201 and not words.CREATES.search(first.endpoint)
    ):
        return Holds("the second request only sets the same record again", second)
    if not creates or evidence.is_withheld:
        return CannotTell("the request was sent twice, and ABE cannot tell whether that does harm")
    fresh, own = evidence.faulted.fresh, [value for value in typed if value in evidence.typed_only_here]
    copies = max((len(fresh.mentions(value)) for value in own), default=0) if fresh else 0
    if copies == 1 and first.transport == "socket":
        return Holds("it was sent twice, and loaded afresh, the page shows it once", second)
    if copies == 1:
        return CannotTell("the request was sent twice, but loaded afresh, the page shows it once")
    return _duplicate(first, story, is_shown_twice=bool(copies))


def _duplicate(write: Exchange, story: _Story, *, is_shown_twice: bool) -> Answer:
    seen = f"{story.seen} and the server took both" + "; loaded afresh, the page shows it twice" * is_shown_twice
    symptom = Symptom(kind=story.symptom, endpoint=write.endpoint)
    return violated(Finding("duplicate_submission", "high", story.cause, seen, story.why, symptom))


def _lists_one_more(evidence: Evidence) -> bool:
    """What looks like a key in a message need not be one to the server."""
    healthy, steps = evidence.healthy_step, evidence.faulted.observations
    before = steps[-2].before if evidence.step.step.overlaps else evidence.before

    def gained(earlier: Screen | None, later: Screen | None, typed: list[str]) -> int:
        if not (earlier and later):
            return 0
        counts = [[sum(node.is_text for node in each.mentions(value)) for each in (earlier, later)] for value in typed]
        return max((now - then for then, now in counts), default=0)

    usual = gained(healthy.before, healthy.after, evidence.typed_when_healthy)
    return gained(before, evidence.faulted.fresh, evidence.typed) > usual > 0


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
