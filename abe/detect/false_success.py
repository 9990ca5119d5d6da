"""false_success: a failed write that looks like one that worked."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import unquote_plus

from abe.detect.pair import Pair, fold, mentions, taken_away
from abe.detect.phrases import quoted
from abe.model.anomalies import About, Finding, Symptom
from abe.model.made_up_values import words_in
from abe.model.observations import Exchange
from abe.model.roles import carries

TYPES = {
    "false_success": About(
        "A failed save looks as if it worked",
        "Check the answer's status and body. Confirm only once the server has; if the screen changed early, "
        "change it back and say so.",
    ),
}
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
    if write.method == "DELETE" or write.call:
        return True
    if step.action_type in ("check", "uncheck"):
        return "*" in write.endpoint or write.method in ("PUT", "PATCH")
    used_up = step.label in pair.before.words and step.label not in pair.final.words
    return "*" in write.endpoint or "#" in write.endpoint or (used_up and bool(recovery and not recovery.possible))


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
    stored, reloaded, write = pair.final.stored, pair.trial.reloaded, pair.failed_write
    sent = [value for value in pair.typed if write and carries(write, value) and words_in(value)]
    is_there_afresh = bool(reloaded and sent) and all(reloaded and mentions(reloaded, value) for value in sent)
    in_storage = stored != pair.before.stored and any(value in stored for value in pair.typed)
    return pair.recovered_by_itself or in_storage or is_there_afresh


def _afresh(pair: Pair, shown: Sequence[str] = (), gone: Sequence[str] = ()) -> str:
    """What the server says, as the end of the finding's sentence."""
    reloaded = pair.trial.reloaded
    if reloaded and gone and set(gone) <= reloaded.words:
        return "; loaded afresh, the page shows it again"
    # A toast is gone after any reload, and a closed form takes its text with it. Neither proves anything.
    lasting = [text for text in shown if any(value in text for value in pair.typed)]
    return "; loaded afresh, the page lacks it" if reloaded and lasting and not set(lasting) & reloaded.words else ""


def compare(pair: Pair) -> Iterator[Finding]:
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
        usual, lasting = set(map(fold, pair.result)), pair.final.words - pair.before.words
        confirmation = [text.text for text in pair.final.texts if text.text in lasting and fold(text.text) in usual]
        if not confirmation and pair.before.ticked != pair.final.ticked == pair.expected.ticked:
            symptom = Symptom(kind="false_success", selector=pair.step.step.selector, usual_texts=pair.usual_texts)
            yield pair.finding("false_success", "high", "the box kept its new state as if it was saved", _WHY, symptom)
            return
    went = taken_away(pair.before, pair.final)
    if not confirmation and not pair.missing and 0 < len(pair.gone) <= len(went) and _is_the_point(pair, write):
        # The row, and not the dialog that asked about it.
        first = sorted(went, key=lambda text: pair.trial.reloaded is None or text not in pair.trial.reloaded.words)[:1]
        seen = f"{quoted(first)} left the screen as if it had worked{_afresh(pair, gone=first)}"
        symptom = Symptom(kind="gone", texts=first, usual_texts=pair.usual_texts)
        yield pair.finding("false_success", "high", seen, _WHY, symptom)
    confirmation += [text for text in pair.step.dialogs if text in pair.healthy.dialogs[-1:] and not text.endswith("?")]
    if confirmation and len(confirmation) >= len(pair.missing):
        yield pair.finding(
            "false_success",
            "high",
            f"the page showed {quoted(confirmation)} as if it had worked{_afresh(pair, confirmation)}",
            _WHY,
            Symptom(kind="false_success", texts=confirmation[:3], usual_texts=pair.usual_texts),
        )
