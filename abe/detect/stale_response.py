"""stale_response: a slow answer overwrites a newer one."""

from collections.abc import Iterator

from abe.detect.pair import Pair, fold, folded, mentions
from abe.detect.phrases import quoted
from abe.model.anomalies import About, Cause, Finding, Symptom
from abe.model.endpoints import route
from abe.model.observations import Exchange
from abe.model.roles import carries
from abe.model.steps import repeats_last_step

TYPES = {
    "stale_response": About(
        "A slow request overwrites a newer one",
        "Abort the older request, or drop an answer that is no longer the latest. Send saves one at a time.",
    ),
}


def compare(pair: Pair) -> Iterator[Finding]:
    step, older_screen = pair.step, pair.healthy.before
    if not step.step.overlaps or repeats_last_step(pair.trial.journey) or not step.waiting or not older_screen:
        return
    older = pair.trial.observations[-2]
    slow = next((each for each in older.exchanges if each.injected == "delay" and each.succeeded), None)
    if slow is None or step.loaded:
        return
    if slow.writes:
        yield from _older_saved(pair, slow)
    overtaken = step.waiting[-1]
    older_only = older_screen.words - pair.expected.words - overtaken.words
    newer = folded([pair.expected])
    came_back = [
        text.text
        for text in pair.final.texts
        if text.text in older_only and not text.alert and fold(text.text) not in newer
    ]
    went = (pair.expected.words & overtaken.words) - pair.final.words - older_screen.words
    if not came_back and len(went) >= 2:  # Answers may differ in their figures alone.
        came_back = [text.text for text in pair.final.texts if text.text in older_only and not text.alert]
    same_question = any(each.endpoint == slow.endpoint for each in step.asked)
    # Two unrelated buttons may share one status line, and then the last word is as good as any.
    replaces_content = bool(went) and (len(came_back) > 1 or len(went) > 1 or step.on_link)
    mixes_pages = step.on_link and len(came_back) > 2
    if came_back and (same_question or replaces_content or mixes_pages):
        moves = len({route(url) for url in (pair.twin.observations[-2].url_before, pair.healthy.url_before)}) > 1
        yield Finding(
            "stale_response",
            "medium",
            Cause("order", "navigation" if moves else slow.endpoint),
            f"the late answer to the earlier {slow.endpoint} put {quoted(came_back)} over the newer result",
            "The screen shows the answer to another question than the one last asked.",
            Symptom(kind="text_shown", endpoint=slow.endpoint, texts=came_back[:3]),
        )


def _older_saved(pair: Pair, slow: Exchange) -> Iterator[Finding]:
    """Only the server can tell which of two saves it kept."""
    older, newer = (step.value or "" for step in pair.trial.journey[-2:])
    reloaded = pair.trial.reloaded
    took_the_newer = any(each.succeeded and carries(each, newer.strip()) for each in pair.step.exchanges)
    if reloaded and took_the_newer and not pair.told and mentions(reloaded, older) and not mentions(reloaded, newer):
        yield Finding(
            "stale_response",
            "high",
            Cause("order", slow.endpoint),
            f"the earlier {slow.endpoint} reached the server last, and nothing said so; "
            f"loaded afresh, the page shows {quoted([older])} in place of {quoted([newer])}",
            "The person believes that the latest text is saved, and it is not.",
            Symptom(kind="older_saved", endpoint=slow.endpoint, texts=[older, newer]),
        )
