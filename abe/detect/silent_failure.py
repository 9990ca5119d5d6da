"""silent_failure: something that the person asked for fails without a word."""

import re
from collections.abc import Iterator

from abe.detect import causes
from abe.detect.false_success import is_kept_for_later
from abe.detect.pair import Pair, fold, folded, weight
from abe.detect.phrases import quoted
from abe.model.anomalies import About, Finding, Symptom

TYPES = {
    "silent_failure": About(
        "An action fails without a word",
        "Give a failure a state of its own, apart from empty: say that it failed, and let the person try again.",
    ),
}
_WHY = "The person cannot tell that it failed, or why."
# Only a hint, which can spare a report and never causes one.
ADMITS_FAILURE = re.compile(r"error|fail|could ?n|unable|unavailable|wrong|again|retry|offline|problem", re.IGNORECASE)


def compare(pair: Pair) -> Iterator[Finding]:
    if passes_for_empty(pair) and _read_came_to_nothing(pair):
        seen = f"the page showed {quoted(pair.news, 1)}, just as it does when there is truly nothing"
        symptom = Symptom(kind="silent", texts=pair.missing[:3], usual_texts=pair.usual_texts)
        yield pair.finding("silent_failure", "medium", seen, "The person takes the failure for an answer.", symptom)
    if pair.told:
        return
    if pair.step.sockets_cut:
        yield from _closed_socket(pair)
    yield from _stopped_polling(pair)
    if not pair.failed or pair.is_incidental or pair.final.loaders != pair.expected.loaders:
        return
    if pair.was_cut and pair.missing:
        symptom = Symptom(kind="silent", texts=pair.missing[:3], usual_texts=pair.usual_texts)
        seen = "half of the answer was shown as if it were whole, and no message said otherwise"
        yield pair.finding("silent_failure", "medium", seen, "The person takes a part for the whole.", symptom)
        return
    if lost := _values_not_loaded(pair):
        seen = f"the form was offered for saving without its stored {quoted(lost)}, and no message said so"
        why = "Saving it would overwrite the real values."
        yield pair.finding("silent_failure", "medium", seen, why, Symptom(kind="defaults", texts=lost[:3]))
        return
    if _write_came_to_nothing(pair) if pair.failed_write and not pair.is_load else _read_came_to_nothing(pair):
        lacking = f"{quoted([max(pair.missing[:12], key=len)])} never came" if pair.missing else "nothing happened"
        symptom = Symptom(kind="silent", texts=pair.missing[:3], usual_texts=pair.usual_texts)
        yield pair.finding("silent_failure", "medium", f"{lacking} and no message said why", _WHY, symptom)


def may_pass_for_empty(pair: Pair) -> bool:
    """Whether it is worth finding out what the app shows for empty lists."""
    if not pair.failed or not pair.news_of_the_fault or pair.failed_write or pair.is_incidental or pair.step.dialogs:
        return False
    if len(pair.final.loaders) > len(pair.expected.loaders):
        return False
    is_message = any(text.alert and text.text in pair.news for view in pair.step.views for text in view.texts)
    reads_json = any(
        "json" in each.content_type for each in pair.healthy.asked if each.endpoint in pair.failed_endpoints
    )
    return reads_json and not is_message and not any(map(ADMITS_FAILURE.search, pair.news))


def passes_for_empty(pair: Pair) -> bool:
    empty = pair.twin.empty_states.get(pair.failed_key)
    if not empty or not may_pass_for_empty(pair):
        return False
    return set(map(fold, pair.news)) <= folded([empty]) and pair.marks <= set(map(fold, empty.shapes))


def _write_came_to_nothing(pair: Pair) -> bool:
    if is_kept_for_later(pair) or any(each.writes and each.succeeded for each in pair.step.asked):
        return False
    waiting = pair.healthy.waiting[0].words if pair.healthy.waiting else frozenset()
    should_have_gone = (pair.before.words & waiting & pair.final.words) - pair.expected.words
    stays = [text for text in should_have_gone if not any(character.isdigit() for character in text)]
    return weight(pair.missing) * 2 > weight(pair.result) or (bool(stays) and not pair.result)


def _read_came_to_nothing(pair: Pair) -> bool:
    """Only when most of what was asked for is missing: a badge or a side panel may fail quietly."""
    if any(each.writes and each.succeeded for each in pair.step.asked) and not pair.is_load:
        return False
    if not pair.is_load:
        return weight(pair.missing) * 2 > weight(pair.result)
    content = pair.expected.content
    lost = weight(text for text in pair.missing if text in content)
    return lost >= 10 and lost * 2 > weight(content)


def _values_not_loaded(pair: Pair) -> list[str]:
    final, expected = pair.final, pair.expected
    if pair.failed_write or not final.can_submit or len(final.values) != len(expected.values):
        return []
    early = {value for view in (*pair.healthy.waiting[:1], pair.before) for value in view.values}
    return [each for each in expected.values if each and each not in early and each not in final.values]


def _stopped_polling(pair: Pair) -> Iterator[Finding]:
    failed = pair.broken[0] if pair.broken and pair.kind.lets_pass else None
    if failed and not any(
        each.endpoint == failed.endpoint and each.started > failed.started for each in pair.step.exchanges
    ):
        fills_the_page = any(each.endpoint == failed.endpoint for each in pair.healthy.asked) and bool(pair.answer)
        yield pair.finding(
            "silent_failure",
            "medium" if fills_the_page else "low",
            "the page never asked again, and did not say that it is no longer up to date",
            "Old data stays on screen as if it were live.",
            Symptom(kind="polling_stopped", endpoint=failed.endpoint, usual_texts=pair.usual_texts),
        )


def _closed_socket(pair: Pair) -> Iterator[Finding]:
    step = pair.step
    usual = {each.endpoint for each in pair.healthy.exchanges if each.background}
    last_usual = step.views[0].at if step.views else step.started
    polls_instead = any(each.started > last_usual and each.endpoint not in usual for each in step.exchanges)
    if not step.sockets_opened and not polls_instead:
        endpoint = next(fault.endpoint or "" for fault in pair.trial.faults if fault.kind == "socket_close")
        seen = f"with the connection {endpoint} cut, the page neither reconnected nor said that it is no longer live"
        symptom = Symptom(kind="silent", endpoint=endpoint, usual_texts=pair.usual_texts)
        yield Finding("silent_failure", "medium", causes.of_failure(endpoint), seen, _WHY, symptom)
