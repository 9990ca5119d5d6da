"""What a trial with no finding has shown. "Handled" is a claim, and is made only on evidence."""

import re
from collections import Counter
from typing import NamedTuple

from abe.detect.no_feedback import is_empty, shows_work, signs_of_work, waits_for_it
from abe.detect.no_recovery import seems_logged_out
from abe.detect.pair import Pair, fold, folded
from abe.detect.phrases import quoted
from abe.detect.silent_failure import ADMITS_FAILURE, passes_for_empty
from abe.model.anomalies import Finding
from abe.model.faults import THROTTLES
from abe.model.observations import Exchange, Observation, View
from abe.model.steps import repeats_last_step
from abe.model.summary import Reason

_MOST_PLAIN_TEXTS = 4
_SIGN = re.compile(r"^!|^(svg|img|i)\.|aria-invalid|icon|error|warn")
_WHOLE = "the screen is as whole as the healthy one"
_WORKING = "it showed that it was working"
_NO_WAIT = "the screen did not have to wait for it"


class Verdict(NamedTuple):
    note: str
    reason: Reason | None = None  # None where it was handled

    @property
    def was_not_missed(self) -> bool:
        """The screen did just as well without the answer."""
        return self.note in (_WHOLE, _NO_WAIT)


def healthy_trouble(healthy: Observation, endpoint: str) -> Verdict | None:
    """Why the healthy half is no standard to judge by."""
    own = [each for each in healthy.exchanges if endpoint in (each.endpoint, each.first_name)]
    if not own:
        return Verdict("the step did not send the request again", "not_sent")
    if not any(each.succeeded for each in own):
        return Verdict(f"it fails on a healthy network too ({own[0].status or own[0].error or 'no answer'})", "unclear")
    return None


def hit_requests(pair: Pair) -> list[Exchange]:
    return [each for step in pair.trial.observations for each in step.exchanges if each.injected]


def was_slowed(pair: Pair) -> bool:
    """Chromium is not taken at its word: some request must really have taken as long as the profile says."""
    latency = max((THROTTLES[fault.profile].latency_ms for fault in pair.trial.faults if fault.profile), default=0)
    waits = [(each.answered or pair.step.ended) - each.started for each in pair.step.exchanges]
    return bool(latency) and max(waits, default=0) >= 0.9 * latency


def was_hit(pair: Pair) -> bool:
    return was_slowed(pair) or bool(pair.unsent or pair.step.sockets_cut or hit_requests(pair))


def verdict_on(pair: Pair) -> Verdict:
    step = pair.step
    if repeats_last_step(pair.trial.journey) and step.outcome != "done" and hit_requests(pair):
        return Verdict(
            f"the control was {'disabled' if step.outcome == 'disabled' else 'changed or gone'} at the second click"
        )
    if not pair.trial.complete:
        return Verdict("its control could not be used again", "unreachable")
    if not was_hit(pair):
        return Verdict("the fault hit no request", "not_sent")
    if step.guarded:
        return Verdict(f"what the app did next {step.guarded[0]}", "unsafe")
    if not step.after or step.after.browser_error or step.rate_limited:
        return Verdict("the page that followed did not load", "unclear")
    if step.sockets_cut:
        return Verdict("it connected again" if step.sockets_opened else _message(pair) or "it began to poll instead")
    evidence = _of_failure(pair) if pair.broken or pair.offline else _of_wait(pair)
    if evidence:
        return Verdict(evidence)
    if pair.is_still_trying:
        return Verdict("the app was still trying again when ABE stopped watching", "unclear")
    lacking = f"{quoted(pair.missing, 1, 50)} was missing" if pair.missing else "nothing showed whether it had worked"
    return Verdict(f"{lacking}, which is too little for a report", "unclear")


def verdicts_on_releases(pair: Pair) -> dict[str, Verdict]:
    """For those of several delayed endpoints whose own wait was seen to be handled.

    A sign of work is an endpoint's own if no other was waiting, or if it went with that endpoint's answer. One that
    stays to the end needed no answer at all.
    """
    verdicts = {}
    lasting = Counter() if pair.is_load else signs_of_work(pair, pair.expected)
    for endpoint, was_alone, before, after in pair.step.releases:
        if is_empty(before):
            continue
        signs = signs_of_work(pair, before)
        if signs and (was_alone or signs & lasting or signs - signs_of_work(pair, after)):
            verdicts[endpoint] = Verdict(_WORKING)
        elif not waits_for_it(pair, before) and _is_whole(pair):
            verdicts[endpoint] = Verdict(_NO_WAIT)
    return verdicts


def may_rest_on_chance(pair: Pair, findings: list[Finding]) -> bool:
    """Whether the verdict hangs on plain text, which the page might have changed without any fault."""
    if findings:
        return findings[0].type == "silent_failure" and _has_other_words_in_place(pair)
    if not pair.broken:
        return bool(pair.missing)
    return bool(pair.news or pair.missing) and not (_clear_message(pair) or pair.step.guarded)


def _has_other_words_in_place(pair: Pair) -> bool:
    places, usual = (
        {text.place for text in pair.expected.texts if text.text in pair.missing},
        folded(pair.healthy.views),
    )
    return any(text.place in places and fold(text.text) not in usual for text in pair.final.texts)


def _with_words(texts: list[str]) -> list[str]:
    return [text for text in texts if re.search(r"[^\W\d]{2}", text)]


def _clear_message(pair: Pair) -> list[str]:
    news = _with_words(pair.news_of_the_fault)
    alerts = [text.text for view in pair.step.views for text in view.texts if text.alert and text.text in news]
    return [*pair.step.dialogs[:1], *dict.fromkeys(alerts)] or list(filter(ADMITS_FAILURE.search, news))


def _message(pair: Pair) -> str | None:
    """New text need not be a message: it may be an empty state, or what is left when a translation fails."""
    news, said = _with_words(pair.news_of_the_fault), _clear_message(pair)
    is_steady = all(pair.steady_words(view) == pair.steady_words(pair.expected) for view in pair.twin.replayed)
    if not said and is_steady and len(news) <= _MOST_PLAIN_TEXTS and not passes_for_empty(pair):
        # What comes and goes with a loader tells of progress.
        at_rest = [view for view in pair.step.views if len(view.loaders) <= len(pair.expected.loaders)]
        news = [text for text in news if any(text in view.words for view in (pair.final, *at_rest))]
        said = [text for text in news if pair.failed_write or " " in text or not text.isascii()]
    if said and pair.news:
        return f"it said {quoted([' '.join(said[:4])], length=120)}"
    signs = [mark for mark in pair.marks if _SIGN.search(mark) and (pair.failed_write or mark.startswith("!"))]
    return "it marked the failure on screen" if signs else None


def _is_whole(pair: Pair) -> bool:
    final, expected = pair.final, pair.expected
    has_it_all = not pair.missing and len(final.values) >= len(expected.values) and final.pictures >= expected.pictures
    is_a_standard = bool(expected.texts or expected.pictures or expected.controls)
    return is_a_standard and has_it_all and len(final.loaders) <= len(expected.loaders)


def _of_failure(pair: Pair) -> str | None:
    if pair.recovered_by_itself:
        return "it sent the request again by itself once the network was back"
    if pair.is_still_trying or (seems_logged_out(pair) and not pair.kind.ends_login):
        return None
    if message := _message(pair):
        return message
    if any(each.taken for each in pair.broken):
        return "its retry made no second copy" if not pair.failed else None
    if pair.failed_write or any(each.writes for each in pair.unsent):
        return "it took the change back" if _was_rolled_back(pair) else None
    if not _is_whole(pair):
        return None
    tried_again = any(
        each.succeeded and each.endpoint == pair.broken[0].endpoint for each in pair.step.exchanges if pair.broken
    )
    return "it tried again, and the screen is whole" if tried_again else _WHOLE


def _was_rolled_back(pair: Pair) -> bool:
    def state(view: View) -> tuple[set[str], int]:
        return set(view.content), view.ticked

    early = pair.step.waiting[:1]
    was_shown = any(view.ticked == pair.expected.ticked and folded([view]) == folded([pair.expected]) for view in early)
    return was_shown and state(early[0]) != state(pair.before) == state(pair.final)


def _of_wait(pair: Pair) -> str | None:
    step = pair.step
    if repeats_last_step(pair.trial.journey):
        sent = {each.endpoint for each in pair.trial.observations[-2].asked if each.writes}
        again = any(each.endpoint in sent for each in step.asked)
        return "the second request is one that is safe to repeat" if again else "the second click sent nothing"
    if step.step.overlaps:
        # What the newer step shows only after the older one's answer is not its own.
        newer = {fold(text) for text in pair.result if text in pair.expected.words} & folded(step.waiting[-1:])
        return "the newer result stayed on screen" if newer <= folded([pair.final]) else None
    held = [each for each in step.asked if each.injected]
    until = max((each.answered or each.ended or step.ended for each in held), default=step.ended)
    during = [view for view in step.views if view.at < until - 50]
    if shows_work(pair, during):
        return _WORKING
    if not held:
        return "the page came without a long blank wait" if _is_whole(pair) else None
    is_there = during and not waits_for_it(pair, during[-1])
    return _NO_WAIT if is_there and _is_whole(pair) else None
