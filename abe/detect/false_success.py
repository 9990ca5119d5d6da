"""false_success: a failed write that looks like one that worked."""

import re
from collections.abc import Iterator
from urllib.parse import unquote_plus

from abe.detect.pair import Pair, carries, fold
from abe.detect.phrases import quoted
from abe.model.anomalies import Finding, Symptom
from abe.model.observations import Exchange

_WHY = "The person believes that it is saved, and it is not."
_REMEMBERS_THE_VIEW = re.compile(
    r"pref|setting|state|seen|(?<!re)view|read|dismiss|collaps|expand|layout|event", re.IGNORECASE
)


def _is_the_point(pair: Pair, write: Exchange) -> bool:
    """Whether the step was for this write, which might otherwise only count the click or remember the view."""
    if any(carries(write, value) for value in pair.typed):
        return True
    step, recovery = pair.step.step, pair.trial.recovery
    if _REMEMBERS_THE_VIEW.search(write.endpoint) or len(pair.result) > 3:
        return False
    if step.action_type in ("check", "uncheck"):
        return "*" in write.endpoint or write.method in ("PUT", "PATCH")
    used_up = step.label in pair.before.words and step.label not in pair.final.words
    return used_up and ("*" in write.endpoint or "#" in write.endpoint or bool(recovery and not recovery.possible))


def _another_request_explains_it(pair: Pair, write: Exchange) -> bool:
    """The result may confirm another write, or be a read's, with the failed write only counting the visit."""
    others = [each for each in pair.step.asked if each.is_data and each.succeeded and each.endpoint != write.endpoint]
    for value in (each for each in pair.typed if carries(write, each)):
        if not any(carries(each, value) or value[:40] in unquote_plus(each.url) for each in others):
            return False  # What was typed has reached the server in no other way.
    return any(
        each.writes or each.started < (write.ended or write.started) or _REMEMBERS_THE_VIEW.search(write.endpoint)
        for each in others
    )


def is_kept_for_later(pair: Pair) -> bool:
    stored = pair.final.stored
    return pair.recovered_by_itself or (stored != pair.before.stored and any(value in stored for value in pair.typed))


def detect(pair: Pair) -> Iterator[Finding]:
    write = pair.failed_write
    if not write or pair.told or pair.is_incidental or is_kept_for_later(pair):
        return
    if pair.step.step.action_type == "navigate" or pair.step.on_link:
        return
    if _another_request_explains_it(pair, write):
        return
    confirmation = [text for text in pair.answer if fold(text) in pair.shown]
    if not confirmation and not pair.answer and _is_the_point(pair, write):
        # Shown before the answer and never taken back.
        confirmation = [text for text in pair.result if text in pair.final.words]
        if not confirmation and pair.before.ticked != pair.final.ticked == pair.expected.ticked:
            symptom = Symptom(kind="false_success", selector=pair.step.step.selector, usual_texts=pair.usual_texts)
            yield pair.finding("false_success", "high", "the box kept its new state as if it was saved", _WHY, symptom)
    confirmation += [text for text in pair.step.dialogs if text in pair.healthy.dialogs[-1:] and not text.endswith("?")]
    if confirmation and len(confirmation) >= len(pair.missing):
        yield pair.finding(
            "false_success",
            "high",
            f"the page showed {quoted(confirmation)} as if it had worked",
            _WHY,
            Symptom(kind="false_success", texts=confirmation[:3], usual_texts=pair.usual_texts),
        )
