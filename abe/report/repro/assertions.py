"""What a test asserts of the property that each kind of `Symptom` violates.

A kind with no plain assertion gets none.
"""

import json
import re
from collections.abc import Callable
from dataclasses import replace

from abe.model.report import Report
from abe.report.repro import faults, going_on, repeats, telling
from abe.report.repro.conditions import (
    LONGEST_TEXT,
    PATIENCE_SECONDS,
    Assertion,
    all_of,
    any_of,
    expect,
    is_not,
    mentions,
    or_after,
    shows,
    soon,
)
from abe.report.repro.lines import address_of, in_seconds, line, settle
from abe.report.repro.seen import Seen
from abe.report.repro.steps import action, control, matches

_MENDED_BY_AN_OUTBOX = ("false_success", "silent", "gone", "input_lost")
_LEFT_WITHOUT_A_WORD = ("blank", "text_shown", "input_lost")  # once only the symptom is mended
_SEEN_WAITING_MS = 1500


def assertion_for(report: Report) -> Assertion | None:
    symptom = report.reproduction.symptom
    if symptom is None or not faults.can_be_acted_out(report.reproduction) or symptom.kind not in _BY_KIND:
        return None
    seen = Seen(report, symptom)
    assertion = _BY_KIND[symptom.kind](seen)
    if symptom.kind in _LEFT_WITHOUT_A_WORD:
        assertion = telling.with_a_message(seen, assertion)
    if not (assertion and seen.keeps_sockets_down):
        return assertion
    assertion = replace(assertion, last_step_may_fail=True)  # A page may disable its controls meanwhile.
    return _or_sent_later(seen, assertion) if symptom.kind in _MENDED_BY_AN_OUTBOX else assertion


def _or_sent_later(seen: Seen, assertion: Assertion) -> Assertion | None:
    """Socket.IO, for one, keeps a message until it has a connection again, and says nothing."""
    if "#" not in (seen.symptom.endpoint or ""):
        return None  # A heartbeat would pass for it.
    *steps, fixed = assertion.after
    fixed = or_after(fixed, [seen.lift_faults], is_sent_later=soon(line("was_sent", times=1), PATIENCE_SECONDS))
    return replace(assertion, after=[*steps, fixed], before=[*assertion.before, seen.count_requests])


def _frozen(_: Seen) -> Assertion:
    return Assertion([line("expect_answer")], last_step_may_fail=True, needs_real_time=True)


def _status(seen: Seen) -> Assertion:
    endpoint = seen.symptom.endpoint or ""
    aimed = line("has_method", method=endpoint.partition(" ")[0])
    note = line("note_statuses", address=address_of(endpoint), aimed=aimed)
    return Assertion(
        [expect(is_answered=is_not(soon(line("has_status", status=seen.symptom.status), seen.seconds)))], [note]
    )


def _error(seen: Seen) -> Assertion:
    # A page that tells of the failure may throw as well. One that says nothing is no better for not throwing.
    if seen.symptom.kind == "exception" and telling.is_owed(seen) and (assertion := _silent(seen)):
        return assertion
    # Addresses and figures in a message change from run to run.
    steady = max(re.split(r"https?://\S+|\d+|\n.*|\[redacted\]|\$\{\w+\}", seen.symptom.texts[0], flags=re.S), key=len)
    came = soon(line("has_error", text=steady.strip()[:80]), in_seconds(seen.wait_ms))
    return Assertion(
        [expect(has_no_such_error=is_not(came))], [line(f"note_{seen.symptom.kind}")], needs_real_time=True
    )


def _blank(seen: Seen) -> Assertion:
    more = line("shows_more_texts", count=len(seen.symptom.texts))
    return Assertion([settle(seen.wait_ms), expect(shows_something=soon(more, PATIENCE_SECONDS))])


def _text_shown(seen: Seen) -> Assertion | None:
    if not seen.texts:
        return None
    text = max(seen.texts, key=len)
    shown = shows(text, any_figures=seen.type != "stale_response")
    wrong = line("holds", text=text) if text in seen.observed.in_fields else shown
    return Assertion([settle(seen.wait_ms), expect(is_not_shown=is_not(wrong))])


def _storm(seen: Seen) -> Assertion | None:
    if seen.is_of_a_message:
        return None  # Only the messages that leave are counted.
    burst = soon(line("was_sent", times=seen.symptom.count), PATIENCE_SECONDS)
    return Assertion([expect(pauses_between_tries=is_not(burst))], [seen.count_requests])


def _false_success(seen: Seen) -> Assertion | None:
    last = seen.journey[-1]
    if seen.observed.moved:
        return _left_where_dropped(seen)
    if seen.observed.is_deferred and not seen.observed.lasts:
        return _silent(seen)  # Its thanks may have come and gone before the write.
    if seen.texts and not seen.observed.lasts:
        thanks = any_of(shows(seen.texts[0], any_figures=True), line("was_alerted", text=seen.texts[0]))
        unconfirmed = Assertion([expect(is_not_confirmed=is_not(soon(thanks, seen.seconds)))])
        return telling.with_a_message(seen, unconfirmed)
    if seen.texts:
        return _left_on_screen(seen, max(seen.texts, key=len))
    if not (seen.symptom.selector and seen.observed.ticked is not None):
        if seen.sent_text and telling.is_owed(seen):  # An emptied form says "saved" too.
            return telling.with_a_message(seen, _kept(seen, seen.sent_text))
        return _silent(seen)
    ticked = line("is_checked", control=control(seen.symptom.selector, last.frame))
    undone = is_not(ticked) if seen.observed.ticked else ticked
    return Assertion([expect(is_taken_back=soon(undone, seen.seconds))])


def _left_on_screen(seen: Seen, text: str) -> Assertion:
    """What shows early and then goes tells of the failure by going. What never shows tells nothing."""
    gone, noted = is_not(shows(text)), telling.note_notices(seen)
    if noted is None:
        return Assertion([settle(seen.wait_ms), expect(is_taken_back=gone)])
    early = line("note_early", condition=soon(shows(text), _SEEN_WAITING_MS / 3000))
    after = [early, telling.told(seen, all_of(line("was_shown_early"), gone))]
    if not seen.keeps_sockets_down:
        fixes = {
            "is_marked": line("is_marked_in_its_row", text=text[:100]),
            "is_stored": line("is_stored", text=text[:100]),
        }
        after += [settle(seen.wait_ms), expect(is_not_shown_as_saved=gone, **fixes)]
    return Assertion(after, noted, holds_ms=_SEEN_WAITING_MS)


def _left_where_dropped(seen: Seen) -> Assertion:
    """A message alone is no fix, unless it stands on the card."""
    last, name = seen.journey[-1], next((text for text in seen.texts if len(text) < LONGEST_TEXT), None)
    grip, place = control(last.selector or "", last.frame), control(last.to or "", last.frame)
    # The step's selector may go by the order of the cards.
    card = control(f"text={json.dumps(name, ensure_ascii=False)}", last.frame) if name else grip
    noted, at_home = line("note_card", card=card, place=place), line("is_at_home")
    if (usual := seen.usual) is None:
        return Assertion([settle(seen.wait_ms), expect(is_taken_back=at_home)], [noted])
    # A card may change its words with its column. Those came with the bug, so they are no news.
    marked = line("is_marked", news=line("has_news"))
    return Assertion([settle(seen.wait_ms), expect(is_taken_back=at_home, is_marked=marked)], [*usual, noted])


def _silent(seen: Seen) -> Assertion | None:
    if (noted := telling.note_notices(seen)) is None:
        return None
    if any(map(faults.closes_a_socket, seen.faults)):
        return Assertion([telling.told(seen, line("has_reconnected"), seconds=3 * PATIENCE_SECONDS)], noted)
    return Assertion([telling.told(seen)], noted)


def _gone(seen: Seen) -> Assertion | None:
    """Which row goes depends on the data, so the test does not name it."""
    if (noted := telling.note_notices(seen)) is None:
        return None
    return Assertion([telling.told(seen, is_back=line("lacks_nothing"))], [line("note_screen"), *noted])


def _polling_stopped(seen: Seen) -> Assertion:
    noted = telling.note_notices(seen)
    goes_on = any_of(line("was_sent", times=1), *([telling.is_told(seen)] if noted else []))
    fixed = expect(asks_again_or_tells=soon(goes_on, 2 * PATIENCE_SECONDS + seen.observed.hit_ms // 500))
    return Assertion([line("forget_requests"), fixed], [*(noted or []), seen.count_requests])


def _older_saved(seen: Seen) -> Assertion:
    newer = seen.symptom.texts[-1][:100]
    kept = soon(any_of(line("holds", text=newer), mentions(newer)), PATIENCE_SECONDS)
    return Assertion([settle(seen.wait_ms), seen.lift_faults, line("reload"), expect(has_the_newer_text=kept)])


def _loader(seen: Seen) -> Assertion | None:
    selector = seen.symptom.selector or ""
    if seen.texts:
        stays = shows(seen.texts[0], any_figures=True)
    elif re.search(r"[.\[]|^progress$", selector):
        stays = line("is_visible", matches=matches(selector))
    else:  # A bare tag is anywhere.
        return _silent(seen) if seen.severity != "low" else None
    goes = Assertion([settle(seen.wait_ms), expect(loader_goes=soon(is_not(stays), 2 * PATIENCE_SECONDS))])
    return telling.with_a_message(seen, goes)


def _input_lost(seen: Seen) -> Assertion | None:
    if not seen.texts:
        return None
    last = seen.journey[-1]
    if last.overlaps:  # What took its place is the earlier text, and that may contain it.
        kept = line("has_value", control=control(last.selector or "", last.frame), value=last.value or "")
        return Assertion([settle(seen.wait_ms), expect(keeps_the_newer_text=kept)])
    return _kept(seen, seen.texts[0])


def _kept(seen: Seen, typed: str) -> Assertion:
    text = typed[:100]
    elsewhere = {"is_in_the_page": mentions(text), "is_stored": line("is_stored", text=text)}
    elsewhere = {} if seen.observed.typing_shows_anyway else elsewhere
    return Assertion([settle(seen.wait_ms), expect(is_in_a_field=line("holds", text=text), **elsewhere)])


def _dead_control(seen: Seen) -> Assertion:
    retry = [settle(seen.wait_ms), seen.lift_faults, line("forget_requests"), *seen.again]
    works = soon(line("was_sent", times=1), PATIENCE_SECONDS)
    fixed = expect(is_sent_again=works, offers_a_way_on=line("offers_a_way_on"))
    return Assertion([*retry, fixed], [seen.count_requests, line("note_offers")])


def _stale_message(seen: Seen) -> Assertion | None:
    if not seen.texts:
        return None
    goes = soon(is_not(shows(seen.texts[0], any_figures=True)), 3 * PATIENCE_SECONDS)
    return Assertion([settle(seen.wait_ms), seen.lift_faults, *seen.again, expect(message_goes=goes)])


def _skipped_page(seen: Seen) -> Assertion:
    retry = [settle(seen.wait_ms), line("note_failed"), seen.lift_faults, line("forget_requests"), *seen.again]
    same = soon(line("asks_the_same"), PATIENCE_SECONDS)
    return Assertion([*retry, expect(asks_for_the_same_page=same)], [seen.count_requests])


def _logged_out(seen: Seen) -> Assertion:
    start = next(step for step in reversed(seen.journey) if step.action_type == "navigate" or step is seen.journey[0])
    back = [settle(seen.wait_ms), seen.lift_faults, action(start, seen.home)]
    asks = line("is_visible", matches=matches("input[type=password]"))
    return Assertion([*back, expect(is_still_logged_in=is_not(soon(asks, PATIENCE_SECONDS)))])


def _no_feedback(seen: Seen) -> Assertion | None:
    if seen.observed.stays_empty:
        return Assertion([expect(shows_something=soon(line("has_painted"), PATIENCE_SECONDS))])
    if (usual := seen.usual) is None:
        return None
    return Assertion([expect(shows_a_sign_of_work=soon(line("has_news"), PATIENCE_SECONDS))], usual)


def _check(seen: Seen) -> Assertion:
    holds = line("evaluates", expression=seen.symptom.texts[0])
    return Assertion([settle(seen.wait_ms), expect(check_holds=holds)])


_BY_KIND: dict[str, Callable[[Seen], Assertion | None]] = {
    "hang": _frozen,
    "crash": _frozen,
    "status": _status,
    "exception": _error,
    "console": _error,
    "blank": _blank,
    "text_shown": _text_shown,
    "duplicate": repeats.duplicate,
    "redone": repeats.redone,
    "false_success": _false_success,
    "storm": _storm,
    "loader": _loader,
    "input_lost": _input_lost,
    "dead_control": _dead_control,
    "logged_out": _logged_out,
    "silent": _silent,
    "no_feedback": _no_feedback,
    "gone": _gone,
    "defaults": _silent,
    "stale_message": _stale_message,
    "skipped_page": _skipped_page,
    "polling_stopped": _polling_stopped,
    "older_saved": _older_saved,
    "lost_going_back": going_on.lost_going_back,
    "dropped": going_on.dropped,
    "sent_early": going_on.sent_early,
    "missed_news": going_on.missed_news,
    "check": _check,
}
