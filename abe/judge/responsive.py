"""responsive: a wait shows, and then ends."""

from abe.evidence.difference import but_for_figures, without
from abe.evidence.evidence import ANSWER_IS_TOLD_MS, screens_while_held
from abe.evidence.observations import Exchange, Observation
from abe.evidence.screen import Node, Screen, distinct
from abe.judge import causes
from abe.judge.answers import Answer, CannotTell, Holds, Violated, violated
from abe.judge.dropped import is_yet_to_move
from abe.judge.loss import loss_on
from abe.judge.meaning import meaning_of
from abe.judge.phrases import quoted
from abe.judge.reading import Reading
from abe.judge.unsaved import unsaved_change
from abe.model.anomalies import Cause, Finding, Severity, Symptom
from abe.model.endpoints import page_family
from abe.model.faults import PATIENCE_MS


def judge(reading: Reading) -> Answer:
    evidence = reading.evidence
    if evidence.step.step.overlaps or evidence.step.sockets_cut:
        return None  # ABE ends such a wait as soon as the next step is done.
    shows = _shows(reading)
    ends = _ends_after_failure(reading) if evidence.broken or evidence.unsent else _ends_with_the_answer(reading)
    answers = [each for each in (shows, ends) if each]
    return next((each for sort in (Violated, CannotTell, Holds) for each in answers if isinstance(each, sort)), None)


# A wait shows


def _shows(reading: Reading) -> Answer:
    evidence, step = reading.evidence, reading.evidence.step
    throttled = any(fault.profile for fault in evidence.faulted.faults)
    held = [each for each in step.asked if each.injected in ("delay", "timeout")]
    if not (throttled or held):
        return None  # Any other wait is the machine's or the app's, not the network's.
    if evidence.is_load and (seconds := _empty_seconds(step)) and not _empty_seconds(evidence.healthy_step):
        cause = causes.of_wait(min(each.endpoint for each in held) if held else "first load")
        seen = f"the page stayed empty for at least {int(seconds)} s, with no sign that it was loading"
        return violated(_no_feedback(cause, seen, is_load=True, mend="the empty page"))
    awaited = [
        each for each in (step.asked if throttled else held) if each.role or each.is_lazy_script or each.injected
    ]
    long = next((each for each in awaited if _waited(each, step) > PATIENCE_MS), None)
    if not (request := long or (None if throttled else next(iter(awaited), None))):
        return Holds("the page came without a long blank wait")
    until = request.started + min(_waited(request, step) - ANSWER_IS_TOLD_MS, PATIENCE_MS)
    during = [screen for screen in step.screens if request.started < screen.at < until]
    return _during(reading, request, during[-1]) if during else CannotTell("ABE did not see the screen during the wait")


def _waited(exchange: Exchange, step: Observation) -> float:
    return (exchange.answered or exchange.ended or step.ended) - exchange.started


def _during(reading: Reading, request: Exchange, screen: Screen) -> Answer:
    """`screen` is from late in the wait. By then, the loaders of other requests have gone with their answers."""
    evidence = reading.evidence
    passing = _passing(reading, screen)
    if evidence.is_withheld:
        return _during_a_withheld_write(reading, screen)
    loss, signs = loss_on(evidence, screen), _signs_of_work(reading, screen, passing)
    if loss.is_harmless:
        signs = without(signs, evidence.expected.nodes)  # A button that rests once all is done is waiting for nothing.
    if signs:
        return Holds(f"it showed that it was working, with {_named(signs[0])}", signs[0])
    # A deletion brings nothing. The person waits for the row to go.
    went = [node for node in evidence.healthy_change.removed if node.is_text and not evidence.is_on_a_new_page(screen)]
    stays = len(went) - len(without(went, evidence.noise.difference(evidence.expected, screen).added)) > 0
    stays |= is_yet_to_move(evidence, screen)
    if loss.is_harmless and not stays:
        late = without(evidence.change.added, screen.nodes, but_for_figures) if request.writes else []
        if said := [node.text for node in late if node.has_words]:
            return CannotTell(f"{quoted(said, 1)} came only with the answer, and not on a healthy network")
        return Holds("the screen did not have to wait for it")
    if not (stays or request.writes) and _came_while_held(reading):
        return Holds("the screen did not have to wait for it")
    if said := [node.text for node in passing if node.has_words]:
        return CannotTell(f"ABE cannot tell whether {quoted(said, 1)} speaks of the wait")
    waited, is_awaited = _waited(request, evidence.step), loss.extent == "most" or (stays and request.writes)
    is_slow_anyway = evidence.healthy_step.ended - evidence.healthy_step.started > 3 * PATIENCE_MS
    if waited <= PATIENCE_MS:
        return Holds("the wait was too short to need a sign of work")
    if not is_awaited or reading.is_incidental or is_slow_anyway:
        return CannotTell(f"{loss.named} came late with no sign of work, which is too slight to call a bug")
    if any(meaning_of(node) == "work" for node in without(screen.nodes, evidence.expected.nodes, but_for_figures)):
        return CannotTell("a loader showed, but it had been there before the step")
    seen = f"nothing on screen showed that the app was working during the {waited / 1000:.0f} s"
    mend = causes.sender(request) if request.writes else ""
    cause, is_load = causes.of_wait(request.endpoint), evidence.is_on_a_new_page(screen)
    return violated(_no_feedback(cause, f"{seen} that {request.endpoint} took", is_load, mend))


def _came_while_held(reading: Reading) -> bool:
    """Then it was late because the machine was slow to draw it."""
    evidence = reading.evidence
    last = screens_while_held(evidence.step)[-1:] if any(each.injected == "delay" for each in evidence.hit) else []
    return any(loss_on(evidence, screen).is_harmless for screen in last)


def _during_a_withheld_write(reading: Reading, screen: Screen) -> Answer:
    """Its success might show nothing either, so a still screen is no proof that the person waits."""
    if signs := _signs_of_work(reading, screen, []):
        return Holds(f"it showed that it was working, with {_named(signs[0])}", signs[0])
    if unsaved_change(reading.evidence, screen):
        return Holds("the screen did not have to wait for it")
    return CannotTell("nothing showed that it was working, but ABE has not seen what the answer would bring")


def _passing(reading: Reading, screen: Screen) -> list[Node]:
    """What came with the wait and went with it, and is not what the app shows when there is nothing."""
    evidence = reading.evidence
    nodes = list(evidence.noise.difference(evidence.expected, screen).added)
    for other in (
        evidence.expected,
        *([] if evidence.is_on_a_new_page(screen) else [evidence.before]),
        *filter(None, [evidence.empty]),
    ):
        rest = without(screen.nodes, other.nodes, but_for_figures)
        nodes = [node for node in nodes if node in rest]
    return [node for node in nodes if node.sight != "scrolled away"]


def _signs_of_work(reading: Reading, screen: Screen, passing: list[Node]) -> list[Node]:
    evidence = reading.evidence
    changed = [] if evidence.is_on_a_new_page(screen) else evidence.noise.difference(evidence.before, screen).changed
    disabled = [new for old, new in changed if "disabled" in new.state - old.state and new.sight == "seen"]
    # A skeleton or a bar needs no name: it is drawn for the wait, and for nothing else.
    drawn = [node for node in passing if node.role in ("shape", "img") and node.key not in evidence.before.by_key]
    drawn = [node for node in drawn if node.key not in evidence.expected.by_key and "control" not in node.within]
    is_plain = not any(node.has_words for node in passing)
    return [
        *sorted(reading.work_on(screen), key=lambda node: not node.is_text),
        *disabled,
        *(drawn if is_plain else []),
    ]


def _named(sign: Node) -> str:
    if sign.is_text:
        return quoted([sign.text])
    if meaning_of(sign) == "work":
        return "a loader"
    return "a disabled control" if "disabled" in sign.state else "a placeholder"


def _empty_seconds(step: Observation) -> float:
    """For how long a new document showed nothing, if that was too long."""
    document = step.document
    screens = [screen for screen in step.screens if document and screen.at > document.started]
    if not screens or not screens[0].is_empty:
        return 0
    shown = next((index for index, screen in enumerate(screens) if not screen.is_empty), len(screens))
    # Up to the document's first byte after a click, the old page and the browser's own spinner show.
    waited = screens[shown - 1].at - (step.started if step.step.action_type == "navigate" else screens[0].at)
    return waited / 1000 if waited > PATIENCE_MS else 0


def _no_feedback(cause: Cause, seen: str, is_load: bool, mend: str = "") -> Finding:
    severity: Severity = "low" if is_load else "medium"
    why = "People leave a page that seems dead." if is_load else "The person thinks that nothing happened."
    symptom = Symptom(kind="no_feedback", endpoint=cause.subject if " /" in cause.subject else None)
    return Finding("slow_network_no_feedback", severity, cause, f"on a slow network, {seen}", why, symptom, mend=mend)


# And then it ends


def _ends_with_the_answer(reading: Reading) -> Answer:
    evidence = reading.evidence
    if evidence.is_cut_off or evidence.is_withheld:
        return None
    if any(each.aborted for each in evidence.hit) and (told := reading.told):
        return Holds(f"it gave up waiting, and {told.note}", told.shown_by)
    if reading.work_on(evidence.final):
        return CannotTell("it still seemed to be at work once the answer had come")
    if not reading.loss.is_harmless:
        return CannotTell(f"{reading.loss.named} was missing once the answer had come")
    return Holds()


def _ends_after_failure(reading: Reading) -> Answer:
    evidence = reading.evidence
    stuck = sorted(reading.work_on(evidence.final), key=lambda node: not node.is_text)
    if not stuck or reading.has_caught_up:
        return Holds()
    if evidence.is_still_trying or not evidence.failed:
        return None if reading.told else CannotTell("it still seemed to be at work when ABE stopped watching")
    texts = [node.text for node in stuck if node.is_text][:1]
    is_told = any(node.text in evidence.final.words for node in reading.messages)
    marked = sorted((node for node in stuck if node.selector), key=lambda node: node.sight != "seen")
    loader, step = (marked or stuck)[0], evidence.step
    control = step.step.label if step.url == step.url_before else None
    place = f"{page_family(step.url)} {control or ''} {_which(reading, loader)}"
    return violated(
        reading.finding(
            "stuck_loading",
            "low" if is_told else "medium",
            f"{f'the loader {quoted(texts)}' if texts else 'a loader'} stayed on screen although the request had ended",
            "A message tells of the failure, but the loader contradicts it."
            if is_told
            else "The person waits for nothing.",
            Symptom(kind="loader", selector=loader.selector or None, texts=texts),
            mend="" if evidence.failed_write else place,
        )
    )


def _which(reading: Reading, loader: Node) -> str:
    """What is drawn around a page's one loader only tells how far the app had come. Namesakes go by their place."""
    steps = (reading.evidence.step, reading.evidence.healthy_step)
    screens = distinct(screen for step in steps for screen in (*step.waiting, *step.screens))
    has_namesakes = any(sum(node.selector == loader.selector for node in each.nodes) > 1 for each in screens)
    return str(loader.key) if has_namesakes else loader.selector
