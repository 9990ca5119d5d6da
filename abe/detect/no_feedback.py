"""slow_network_no_feedback: over 5 s of waiting with no sign of work."""

from collections import Counter
from collections.abc import Iterator

from abe.detect import causes
from abe.detect.pair import Pair, fold, folded, weight
from abe.model.anomalies import About, Cause, Finding, Severity, Symptom
from abe.model.observations import Loader, Observation, View

TYPES = {
    "slow_network_no_feedback": About(
        "A long wait shows no sign of work",
        "Show a spinner or a skeleton at once; for a first load, put it in the HTML itself.",
    ),
}
PATIENCE_MS = 5000
_DRAWING_MS = 250  # from an answer to the screen


def compare(pair: Pair) -> Iterator[Finding]:
    step = pair.step
    throttled = any(fault.profile for fault in pair.trial.faults)
    held = [each for each in step.asked if each.injected in ("delay", "timeout")]
    if not (throttled or held):
        return  # Any other wait is the machine's or the app's, not the network's.
    if step.step.overlaps or pair.is_incidental or pair.healthy.ended - pair.healthy.started > PATIENCE_MS * 3:
        return
    if pair.is_load and (seconds := _empty_seconds(step)) and not _empty_seconds(pair.healthy) and pair.expected.words:
        slowed = [each.endpoint for each in held]
        cause = causes.of_wait(min(slowed) if slowed else "first load")
        yield _finding(
            pair, cause, f"the page stayed empty for at least {int(seconds)} s, with no sign that it was loading"
        )
        return
    for exchange in step.asked if throttled else held:
        waited = (exchange.answered or exchange.ended or step.ended) - exchange.started
        if waited <= PATIENCE_MS or not (exchange.is_data or exchange.is_lazy_script):
            continue
        during = [view for view in step.views if exchange.started < view.at < exchange.started + waited - 50]
        early = [view for view in during if view.at <= exchange.started + PATIENCE_MS]
        if early and not shows_work(pair, early) and waits_for_it(pair, during[-1]):
            seen = f"nothing on screen showed that the app was working during the {waited / 1000:.0f} s"
            yield _finding(pair, causes.of_wait(exchange.endpoint), f"{seen} that {exchange.endpoint} took")
            return


def _empty_seconds(step: Observation) -> float:
    """For how long a new document showed nothing, if that was too long."""
    document = step.document
    views = [view for view in step.views if document and view.at > document.started]
    if not document or not views or not is_empty(views[0]):
        return 0
    shown = next((view for view in views if not is_empty(view)), None)
    last_empty = views[views.index(shown) - 1] if shown else views[-1]
    # Up to the document's first byte after a click, the old page and the browser's own spinner show.
    start = step.started if step.step.action_type == "navigate" else views[0].at
    return (last_empty.at - start) / 1000 if last_empty.at - start > PATIENCE_MS else 0


def is_empty(view: View) -> bool:
    return not view.painted or not (view.texts or view.loaders or view.pictures or view.controls)


def shows_work(pair: Pair, views: list[View]) -> bool:
    if not views or (is_empty(views[-1]) and pair.is_load):
        return False
    cleared = pair.step.step.action_type != "fill" and not pair.is_load and views[-1].values != pair.before.values
    own = _once_the_others_had_come(pair.step, views) or views
    return bool(pair.step.dialogs or cleared) or any(signs_of_work(pair, view) for view in reversed(own))


def _once_the_others_had_come(step: Observation, views: list[View]) -> list[View]:
    """A loader that went with another request's answer says nothing for the one that is delayed."""
    if not any(each.injected for each in step.asked):
        return views
    others = [(each.started, each.ended) for each in step.asked if each.is_data and not each.injected and each.ended]
    return [view for view in views if not any(started < view.at < ended + _DRAWING_MS for started, ended in others)]


def signs_of_work(pair: Pair, view: View) -> Counter[Loader | str]:
    """On a new page everything is new, so there a sign is what goes away once it has loaded."""
    still = [pair.expected, *pair.twin.replayed] if pair.is_load else [pair.before]
    shapes = set(map(fold, view.shapes)) - {fold(shape) for each in still for shape in each.shapes}
    words = folded([view]) - folded(still) - set(map(fold, pair.changing_texts))
    return Counter((*(each for each in view.loaders if each not in pair.before.loaders), *shapes, *words))


def waits_for_it(pair: Pair, view: View) -> bool:
    lacking = [text for text in pair.answer if text not in view.words and text not in pair.changing_texts]
    if pair.is_load:
        lacking = [text for text in lacking if text in pair.expected.content and fold(text) not in folded([view])]
        return weight(lacking) >= 10 and weight(lacking) * 2 > weight(pair.expected.content)
    stays = not pair.result and bool(pair.gone) and set(pair.gone) <= view.words
    return stays or weight(lacking) * 2 > weight(pair.result)


def _finding(pair: Pair, cause: Cause, seen: str) -> Finding:
    severity: Severity = "low" if pair.is_load else "medium"
    why = "People leave a page that seems dead." if pair.is_load else "The person thinks that nothing happened."
    symptom = Symptom(kind="no_feedback", endpoint=cause.subject if " /" in cause.subject else None)
    return Finding("slow_network_no_feedback", severity, cause, f"on a slow network, {seen}", why, symptom)
