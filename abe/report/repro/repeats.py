"""Assertions on a write that is made twice. The fix may be in the page, or on the server."""

from dataclasses import replace

from abe.report.repro import faults
from abe.report.repro.conditions import PATIENCE_SECONDS, SETTLE_MS, Assertion, expect, is_not, or_after, soon, unless
from abe.report.repro.lines import Line, address_of, line, settle
from abe.report.repro.seen import Seen


def duplicate(seen: Seen) -> Assertion | None:
    # A client may take its time to connect again.
    seconds = seen.seconds + 2 * PATIENCE_SECONDS * seen.is_of_a_message
    is_sent_once = is_not(soon(line("was_sent", times=2), seconds))
    if seen.observed.is_a_form and (family := seen.observed.record_page):
        another = line("is_on_another_page", address=address_of(f"GET {family}"))
        fixed = or_after(expect(is_sent_once=is_sent_once), [settle(seen.wait_ms)], makes_one_page=is_not(another))
        return Assertion([fixed], [seen.count_requests])
    if seen.observed.is_a_form or seen.is_of_a_message:
        assertion = _saved_once(seen, [], is_sent_once, [seen.count_requests])
        return assertion and replace(assertion, counts_the_last_step=True)
    fixed = expect(is_sent_once=is_sent_once, has_the_same_key=line("repeats_its_key", among=2))
    return Assertion([fixed], [seen.count_requests])


def redone(seen: Seen) -> Assertion | None:
    failed = seen.faults[0].endpoint
    before = [seen.count_requests if seen.is_of_a_message else line("count_successes", **seen.aim())]
    if failed == seen.symptom.endpoint and (seen.is_of_a_message or seen.observed.usual_writes == 1):
        is_retried = line("was_sent", times=seen.observed.usual_writes)
    elif faults.is_of_a_socket(failed):
        return None
    else:
        before.append(line("note_retry", **seen.aim(failed)))
        is_retried = line("was_retried")
    # Only the first that works is done: a further try would rightly make a second record.
    tries = [[line("take_offer")], [seen.attempt(seen.journey[-1])], seen.again, [line("cannot_tell_now")]]
    retry = [settle(seen.wait_ms), line("forget_retry")] if len(before) > 1 else [settle(seen.wait_ms)]
    retry += [seen.lift_faults, *(unless(soon(is_retried, PATIENCE_SECONDS), *each) for each in tries)]
    once = is_not(soon(line("was_sent", times=seen.observed.usual_writes + 1), PATIENCE_SECONDS))
    return _saved_once(seen, retry, once, before)


def _saved_once(seen: Seen, steps: list[Line], is_sent_once: Line, before: list[Line]) -> Assertion | None:
    """A form's token or a record's id looks like a key, so what the server has kept counts where a page shows it."""
    observed, copies = seen.observed, seen.observed.copies
    if seen.is_of_a_message and "#" not in (seen.symptom.endpoint or ""):
        return None  # Heartbeats would count as repeats.
    afresh = seen.copies_afresh(copies.text) if copies and copies.count > 1 else None
    if copies and afresh:
        once = line("has_grown", copies=afresh, most=copies.count // 2)
        fixed = or_after(expect(is_sent_once=is_sent_once), [settle(seen.wait_ms + SETTLE_MS)], is_saved_once=once)
        return Assertion([*steps, fixed], before, first=[line("note_copies", copies=afresh)])
    if observed.is_a_form or observed.repeats_an_id:
        return None
    key = line(
        "message_repeats_its_key" if seen.is_of_a_message else "repeats_its_key", among=observed.usual_writes + 1
    )
    return Assertion([*steps, expect(is_sent_once=is_sent_once, has_the_same_key=key)], before)
