"""What a test asserts, for each kind of `Symptom`. A kind with no plain assertion gets none."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field

from abe.model.anomalies import Symptom
from abe.model.endpoints import origin
from abe.model.report import Observed, Report
from abe.report.repro import faults
from abe.report.repro.lines import Line, Name, address_of, escape, line, pause
from abe.report.repro.steps import action, control, matches

SETTLE_MS = 1000
_PATIENCE_SECONDS = 5  # how long ABE lets a page go without a sign of work, or take to send something again
_LONGEST_TEXT = 200  # ABE keeps no more of one


@dataclass(frozen=True)
class Assertion:
    after: list[Line]
    before: list[Line] = field(default_factory=list)  # ahead of the fault and the last step
    last_step_may_fail: bool = False


class _Seen:
    """What ABE saw, and the conditions that several assertions share."""

    def __init__(self, report: Report, symptom: Symptom) -> None:
        self.symptom, self.type = symptom, report.anomaly.type
        self.journey, self.faults = report.reproduction.journey, report.reproduction.faults
        self.observed = report.reproduction.observed or Observed()
        self.home = origin(report.environment.target_url)
        held = max((faults.effect_of(each).hold_ms for each in self.faults), default=0)
        self.wait_ms = max(held, self.observed.settled_ms) + 2 * SETTLE_MS
        self.seconds = round(self.wait_ms / 1000) + _PATIENCE_SECONDS
        # What ABE has hidden is on screen all the same.
        self.texts = [text for text in symptom.texts if "[redacted" not in text]

    @property
    def usual(self) -> list[Line] | None:
        """Notes what tells of nothing: the screen before the fault, and what ABE saw come with the bug."""
        signs, last = self.observed.signs, self.journey[-1]
        if signs is None or any("[redacted" in sign or "${" in sign for sign in signs):
            return None
        signs = list(dict.fromkeys(re.sub(r"\d+", "0", sign) for sign in signs))
        on_a_socket = any(map(faults.is_on_a_socket, self.faults))
        is_load = last.action_type == "navigate" and not on_a_socket
        healthy = [action(last, self.home), pause(3 * SETTLE_MS)] if is_load else []
        return [*healthy, line("note_usual", signs=signs)]

    @property
    def count_requests(self) -> Line:
        endpoint = self.symptom.endpoint or ""
        return line("count_requests", address=address_of(endpoint), aimed=faults.is_request(endpoint, self.observed))


def assertion_for(report: Report) -> Assertion | None:
    symptom = report.reproduction.symptom
    # Playwright cannot end a connection halfway through an answer.
    if symptom is None or any(faults.effect_of(fault).cuts for fault in report.reproduction.faults):
        return None
    build = _BY_KIND.get(symptom.kind)
    return build(_Seen(report, symptom)) if build else None


def _expect(**fixes: Line) -> Line:
    """Any one of them will do. Their names are there for the reader."""
    return line("expect", names=[Name(name) for name in fixes], conditions=list(fixes.values()))


def _any(*conditions: Line) -> Line:
    return line("any_of", conditions=list(conditions))


def _not(condition: Line) -> Line:
    return line("is_not", condition=condition)


def _soon(condition: Line, seconds: int) -> Line:
    return line("soon", condition=condition, seconds=seconds)


def _mentions(text: str) -> Line:
    return line("is_visible", matches=line("by_text", scope=line("page"), text=text, exact=False))


def _shows(text: str, *, any_figures: bool = False) -> Line:
    if len(text) >= _LONGEST_TEXT or "${" in text:
        return _mentions(text)
    if any_figures and re.search(r"\d", text):
        found = line("by_expression", expression=re.sub(r"\d+", r"\\d+", escape(text)))
    else:
        found = matches(f"text={json.dumps(text, ensure_ascii=False)}")  # one run of text, and all of it
    return line("is_visible", matches=found)


def _frozen(_: _Seen) -> Assertion:
    return Assertion([line("expect_answer")], last_step_may_fail=True)


def _status(seen: _Seen) -> Assertion:
    endpoint = seen.symptom.endpoint or ""
    aimed = line("has_method", method=endpoint.partition(" ")[0])
    note = line("note_statuses", address=address_of(endpoint), aimed=aimed)
    return Assertion(
        [_expect(is_answered=_not(_soon(line("has_status", status=seen.symptom.status), seen.seconds)))], [note]
    )


def _error(seen: _Seen) -> Assertion:
    # Addresses and figures in a message change from run to run.
    steady = max(re.split(r"https?://\S+|\d+|\n.*|\[redacted\]|\$\{\w+\}", seen.symptom.texts[0], flags=re.S), key=len)
    came = line("has_error", text=steady.strip()[:80])
    return Assertion([_expect(has_no_such_error=_not(_soon(came, seen.seconds)))], [line(f"note_{seen.symptom.kind}")])


def _blank(seen: _Seen) -> Assertion:
    more = line("shows_more_texts", count=len(seen.symptom.texts))
    return Assertion([pause(seen.wait_ms), _expect(shows_something=_soon(more, _PATIENCE_SECONDS))])


def _text_shown(seen: _Seen) -> Assertion | None:
    if not seen.texts:
        return None
    text = max(seen.texts, key=len)
    shows = _shows(text, any_figures=seen.type != "stale_response")
    wrong = line("holds", text=text) if text in seen.observed.in_fields else shows
    return Assertion([pause(seen.wait_ms), _expect(is_not_shown=_not(wrong))])


def _duplicate(seen: _Seen) -> Assertion:
    twice = _soon(line("was_sent", times=2), seen.seconds)
    return Assertion(
        [_expect(is_sent_once=_not(twice), has_the_same_key=line("repeats_its_key"))], [seen.count_requests]
    )


def _storm(seen: _Seen) -> Assertion:
    burst = _soon(line("was_sent", times=seen.symptom.count), _PATIENCE_SECONDS)
    return Assertion([_expect(pauses_between_tries=_not(burst))], [seen.count_requests])


def _false_success(seen: _Seen) -> Assertion | None:
    last = seen.journey[-1]
    if seen.observed.moved:
        return _left_where_dropped(seen)
    if seen.texts and not seen.observed.lasts:
        thanks = _any(_shows(seen.texts[0], any_figures=True), line("was_alerted", text=seen.texts[0]))
        return Assertion([_expect(is_not_confirmed=_not(_soon(thanks, seen.seconds)))])
    if seen.texts:
        undone = _not(_shows(max(seen.texts, key=len)))
    elif seen.symptom.selector and seen.observed.ticked is not None:
        ticked = line("is_checked", control=control(seen.symptom.selector, last.frame))
        undone = _not(ticked) if seen.observed.ticked else ticked
    else:
        return _silent(seen)
    if (usual := seen.usual) is None:
        return Assertion([pause(seen.wait_ms), _expect(is_taken_back=undone)])
    told = _soon(line("has_news"), seen.seconds)
    return Assertion([_expect(tells_of_it=told, is_taken_back=undone, **_kept_for_later(seen))], usual)


def _left_where_dropped(seen: _Seen) -> Assertion:
    """A message alone is no fix, unless it stands on the card."""
    last, name = seen.journey[-1], next((text for text in seen.texts if len(text) < _LONGEST_TEXT), None)
    grip, place = control(last.selector or "", last.frame), control(last.to or "", last.frame)
    # The step's selector may go by the order of the cards.
    card = control(f"text={json.dumps(name, ensure_ascii=False)}", last.frame) if name else grip
    noted, at_home = line("note_card", card=card, place=place), line("is_at_home")
    if (usual := seen.usual) is None:
        return Assertion([pause(seen.wait_ms), _expect(is_taken_back=at_home)], [noted])
    # A card may change its words with its column. Those came with the bug, so they are no news.
    marked = line("is_marked", news=line("has_news"))
    return Assertion([pause(seen.wait_ms), _expect(is_taken_back=at_home, is_marked=marked)], [*usual, noted])


def _kept_for_later(seen: _Seen) -> dict[str, Line]:
    typed = [step.value for step in seen.journey if step.action_type == "fill" and len(step.value or "") >= 3]
    return {"is_kept_for_later": line("is_stored", text=typed[-1])} if typed and seen.observed.sends_typing else {}


def _silent(seen: _Seen) -> Assertion | None:
    if (usual := seen.usual) is None:
        return None
    fixes = [line("has_news")]
    if any(map(faults.is_on_a_socket, seen.faults)):
        reacts = _soon(_any(*fixes, line("has_reconnected")), 3 * _PATIENCE_SECONDS)
        return Assertion([_expect(tells_or_reconnects=reacts)], usual)
    if seen.texts and seen.symptom.kind == "silent" and seen.journey[-1].action_type == "navigate":
        fixes.append(_shows(max(seen.texts, key=len)))
    return Assertion([_expect(tells_of_it=_soon(_any(*fixes), seen.seconds))], usual)


def _gone(seen: _Seen) -> Assertion | None:
    """Which row goes depends on the data, so the test does not name it."""
    if (usual := seen.usual) is None:
        return None
    fixed = _expect(tells_of_it=_soon(line("has_news"), seen.seconds), is_back=line("lacks_nothing"))
    return Assertion([fixed], [line("note_screen"), *usual])


def _defaults(seen: _Seen) -> Assertion | None:
    if (usual := seen.usual) is None:
        return None
    can_submit = line("is_visible", matches=matches("form button:enabled, form [type=submit]:enabled"))
    return Assertion([_expect(tells_of_it=_soon(line("has_news"), seen.seconds), is_locked=_not(can_submit))], usual)


def _polling_stopped(seen: _Seen) -> Assertion:
    usual = seen.usual
    goes_on = _any(line("was_sent", times=1), *([line("has_news")] if usual else []))
    fixed = _expect(asks_again_or_tells=_soon(goes_on, 2 * _PATIENCE_SECONDS + seen.observed.hit_ms // 500))
    return Assertion([line("forget_requests"), fixed], [*(usual or []), seen.count_requests])


def _older_saved(seen: _Seen) -> Assertion:
    newer = seen.symptom.texts[-1][:100]
    kept = _soon(_any(line("holds", text=newer), _mentions(newer)), _PATIENCE_SECONDS)
    return Assertion([pause(seen.wait_ms), line("lift_faults"), line("reload"), _expect(has_the_newer_text=kept)])


def _loader(seen: _Seen) -> Assertion | None:
    selector = seen.symptom.selector or ""
    if seen.texts:
        stays = _shows(seen.texts[0], any_figures=True)
    elif re.search(r"[.\[]|^progress$", selector):
        stays = line("is_visible", matches=matches(selector))
    else:
        return None  # A bare tag is anywhere.
    return Assertion([pause(seen.wait_ms), _expect(loader_goes=_soon(_not(stays), 2 * _PATIENCE_SECONDS))])


def _input_lost(seen: _Seen) -> Assertion | None:
    if not seen.texts:
        return None
    last = seen.journey[-1]
    if last.overlaps:  # What took its place is the earlier text, and that may contain it.
        kept = line("has_value", control=control(last.selector or "", last.frame), value=last.value or "")
        return Assertion([pause(seen.wait_ms), _expect(keeps_the_newer_text=kept)])
    text = seen.texts[0][:100]
    elsewhere = {"is_in_the_page": _mentions(text), "is_stored": line("is_stored", text=text)}
    elsewhere = {} if seen.observed.typing_shows_anyway else elsewhere
    return Assertion([pause(seen.wait_ms), _expect(is_in_a_field=line("holds", text=text), **elsewhere)])


def _again(seen: _Seen) -> list[Line]:
    """The last step, with the typing that leads up to it."""
    start = len(seen.journey) - 1
    while start and seen.journey[start - 1].action_type == "fill":
        start -= 1
    return [line("attempt", statement=action(step, seen.home)) for step in seen.journey[start:]]


def _dead_control(seen: _Seen) -> Assertion:
    retry = [pause(seen.wait_ms), line("lift_faults"), line("forget_requests"), *_again(seen)]
    works = _soon(line("was_sent", times=1), _PATIENCE_SECONDS)
    fixed = _expect(is_sent_again=works, offers_a_way_on=line("offers_a_way_on"))
    return Assertion([*retry, fixed], [seen.count_requests, line("note_offers")])


def _stale_message(seen: _Seen) -> Assertion | None:
    if not seen.texts:
        return None
    goes = _soon(_not(_shows(seen.texts[0], any_figures=True)), 3 * _PATIENCE_SECONDS)
    return Assertion([pause(seen.wait_ms), line("lift_faults"), *_again(seen), _expect(message_goes=goes)])


def _skipped_page(seen: _Seen) -> Assertion:
    retry = [pause(seen.wait_ms), line("note_failed"), line("lift_faults"), line("forget_requests"), *_again(seen)]
    same = _soon(line("asks_the_same"), _PATIENCE_SECONDS)
    return Assertion([*retry, _expect(asks_for_the_same_page=same)], [seen.count_requests])


def _logged_out(seen: _Seen) -> Assertion:
    start = next(step for step in reversed(seen.journey) if step.action_type == "navigate" or step is seen.journey[0])
    back = [pause(seen.wait_ms), line("lift_faults"), action(start, seen.home)]
    asks = line("is_visible", matches=matches("input[type=password]"))
    return Assertion([*back, _expect(is_still_logged_in=_not(_soon(asks, _PATIENCE_SECONDS)))])


def _no_feedback(seen: _Seen) -> Assertion | None:
    if seen.observed.stays_empty:
        return Assertion([_expect(shows_something=_soon(line("has_painted"), _PATIENCE_SECONDS))])
    if (usual := seen.usual) is None:
        return None
    return Assertion([_expect(shows_a_sign_of_work=_soon(line("has_news"), _PATIENCE_SECONDS))], usual)


def _check(seen: _Seen) -> Assertion:
    holds = line("evaluates", expression=seen.symptom.texts[0])
    return Assertion([pause(seen.wait_ms), _expect(check_holds=holds)])


_BY_KIND: dict[str, Callable[[_Seen], Assertion | None]] = {
    "hang": _frozen,
    "crash": _frozen,
    "status": _status,
    "exception": _error,
    "console": _error,
    "blank": _blank,
    "text_shown": _text_shown,
    "duplicate": _duplicate,
    "false_success": _false_success,
    "storm": _storm,
    "loader": _loader,
    "input_lost": _input_lost,
    "dead_control": _dead_control,
    "logged_out": _logged_out,
    "silent": _silent,
    "no_feedback": _no_feedback,
    "gone": _gone,
    "defaults": _defaults,
    "stale_message": _stale_message,
    "skipped_page": _skipped_page,
    "polling_stopped": _polling_stopped,
    "older_saved": _older_saved,
    "check": _check,
}
