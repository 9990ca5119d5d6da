"""latest: the newest intent wins."""

from abe.evidence.difference import Noise, but_for_figures, exactly, likenesses
from abe.evidence.observations import Exchange, Onlookers
from abe.evidence.roles import carries
from abe.evidence.screen import NOTHING, Node, Screen
from abe.judge import causes
from abe.judge.answers import Answer, CannotTell, Holds, violated
from abe.judge.meaning import meaning_of
from abe.judge.phrases import quoted
from abe.judge.reading import Reading
from abe.model.anomalies import Cause, Finding, Symptom
from abe.model.endpoints import route
from abe.model.steps import repeats_last_step


def judge(reading: Reading) -> Answer:
    evidence, step = reading.evidence, reading.evidence.step
    if not step.step.overlaps or repeats_last_step(evidence.faulted.journey):
        return None
    slow = next((each for each in evidence.faulted.observations[-2].exchanges if each.injected == "delay"), None)
    if slow is None or not step.waiting:
        return CannotTell("the earlier request was not waiting when the next step came")
    if slow.writes:
        return _of_two_saves(reading, slow)
    return (None if step.loaded or not slow.succeeded else _overwritten(reading, slow)) or _newer_result(reading)


def _newer_result(reading: Reading) -> Answer:
    evidence = reading.evidence
    # What the newer step shows only once the older one has had its answer is not its own.
    own = likenesses(evidence.step.waiting[-1:])
    if gone := [node for node in evidence.lost if node.is_text and but_for_figures(node) in own]:
        return CannotTell(f"{quoted([gone[0].text])} went when the late answer came")
    if reading.loss.matters:
        return CannotTell(f"{reading.loss.named} never came")
    return Holds("the newer result stayed on screen")


def _overwritten(reading: Reading, slow: Exchange) -> Answer:
    evidence, step = reading.evidence, reading.evidence.step
    older, overtaken, newer = evidence.healthy_step.before or NOTHING, step.waiting[-1], evidence.expected
    older_only = older.words - newer.words - overtaken.words
    back = [
        node for node in evidence.extra if node.is_text and node.text in older_only and meaning_of(node) != "trouble"
    ]
    went = [node for node in evidence.lost if node.text in overtaken.words - older.words]
    in_other_words = [node for node in back if but_for_figures(node) not in likenesses([newer])]
    came_back = [node.text for node in in_other_words or (back if len(went) >= 2 else [])]
    same_question = any(each.endpoint == slow.endpoint for each in step.asked)
    # Two unrelated buttons may share one status line, and then the last word is as good as any.
    replaces_content = bool(went) and (len(came_back) > 1 or len(went) > 1 or step.on_link)
    mixes_pages = step.on_link and len(came_back) > 2
    went_back = route(evidence.final.url) == route(older.url) != route(newer.url)
    if not came_back:
        return None
    if not (same_question or replaces_content or mixes_pages or went_back):
        return CannotTell(f"the late answer brought {quoted(came_back, 1)}, which may do no harm")
    moves = route(evidence.healthy.observations[-2].url_before) != route(evidence.healthy_step.url_before)
    return violated(
        Finding(
            "stale_response",
            "medium",
            Cause("order", "navigation" if moves else slow.endpoint),
            f"the late answer to the earlier {slow.endpoint} put {quoted(came_back)} over the newer result",
            "The screen shows the answer to another question than the one last asked.",
            Symptom(kind="text_shown", endpoint=slow.endpoint, texts=came_back[:3]),
            mend="the router" if step.on_link and step.url != step.url_before else "",
        )
    )


def of_missed_news(reading: Reading, onlookers: Onlookers) -> Answer:
    trial, connected, watched = reading.evidence.faulted, onlookers.connected, onlookers.cut_off
    if not (connected.before and connected.after and watched.before and watched.after and trial.fresh):
        return CannotTell("a second tab did not show the page")

    def added(earlier: Screen, later: Screen) -> list[Node]:
        return [node for node in Noise().difference(earlier, later).added if node.shown or "checked" in node.state]

    live = added(connected.before, connected.after)
    keys, alike = {node.key for node in live}, set(map(exactly, live))
    news = [node for node in added(watched.before, trial.fresh) if node.key in keys or exactly(node) in alike]
    if not (news := [node for node in news if node.is_content]):
        return None
    came, lacks = added(watched.before, watched.after), added(watched.after, trial.fresh)
    missed = [node.shown or node.text for node in news if node in lacks and node.key not in {each.key for each in came}]
    if not missed:
        return Holds("a second tab caught up with what was saved while its socket was down")
    said = [
        node for node in came if node in added(trial.fresh, watched.after) and node.has_words and node.sight == "seen"
    ]
    if told := next((node for node in said if meaning_of(node) == "trouble"), None):
        return Holds(f"a second tab whose socket had been down said {quoted([told.text])}", told)
    if not watched.sockets:
        return CannotTell("a second tab whose socket had been down did not connect again")
    if came:
        return CannotTell(
            f"a second tab whose socket had been down showed {quoted([came[0].shown])}, and not all of the news"
        )
    missed.sort(key=lambda text: not any(value in text for value in reading.evidence.typed))
    socket = trial.faults[0].endpoint or ""
    return violated(
        Finding(
            "silent_failure",
            "medium",
            causes.of_failure(socket),
            f"a second tab whose {socket} was down meanwhile connected again, and never showed {quoted(missed, 1)}; "
            "loaded afresh, it does",
            "The page looks live again, and lacks what happened while it was not.",
            Symptom(kind="missed_news", endpoint=socket, texts=missed[:1]),
        )
    )


def _of_two_saves(reading: Reading, slow: Exchange) -> Answer:
    """Only the server can tell which of them it kept."""
    evidence, fresh = reading.evidence, reading.evidence.faulted.fresh
    older, newer = (step.value or "" for step in evidence.faulted.journey[-2:])
    if fresh and (kept := fresh.mentions(newer)):
        return Holds("loaded afresh, the page has the newer text", kept[0])
    if told := reading.told:
        return told
    took_the_newer = any(each.succeeded and carries(each, newer.strip()) for each in evidence.step.exchanges)
    if not (fresh and took_the_newer and fresh.mentions(older)) or reading.unknown:
        return CannotTell("loaded afresh, the page does not show which of the two saves the server kept")
    return violated(
        Finding(
            "stale_response",
            "high",
            Cause("order", slow.endpoint),
            f"the earlier {slow.endpoint} reached the server last, and nothing said so; "
            f"loaded afresh, the page shows {quoted([older])} in place of {quoted([newer])}",
            "The person believes that the latest text is saved, and it is not.",
            Symptom(kind="older_saved", endpoint=slow.endpoint, texts=[older, newer]),
        )
    )
