"""false_success: a failed write that looks like one that worked."""

import re
from collections.abc import Iterator
from urllib.parse import unquote_plus

from abe.detect.phrases import quoted
from abe.detect.scene import Scene, carries, fold
from abe.model.anomalies import Finding, Symptom
from abe.model.observations import Exchange

_WHY = "The person believes that it is saved, and it is not."
_REMEMBERS_THE_VIEW = re.compile(
    r"pref|setting|state|seen|(?<!re)view|read|dismiss|collaps|expand|layout|event", re.IGNORECASE
)


def _is_the_point(scene: Scene, write: Exchange) -> bool:
    """Whether the step was for this write, which might otherwise only count the click or remember the view."""
    if any(carries(write, value) for value in scene.typed):
        return True
    step, recovery = scene.step.step, scene.trial.recovery
    if _REMEMBERS_THE_VIEW.search(write.endpoint) or len(scene.result) > 3:
        return False
    if step.action_type in ("check", "uncheck"):
        return "*" in write.endpoint or write.method in ("PUT", "PATCH")
    used_up = step.label in scene.before.words and step.label not in scene.final.words
    return used_up and ("*" in write.endpoint or "#" in write.endpoint or bool(recovery and not recovery.possible))


def _another_request_explains_it(scene: Scene, write: Exchange) -> bool:
    """The result may confirm another write, or be a read's, with the failed write only counting the visit."""
    others = [each for each in scene.step.asked if each.is_data and each.succeeded and each.endpoint != write.endpoint]
    for value in (each for each in scene.typed if carries(write, each)):
        if not any(carries(each, value) or value[:40] in unquote_plus(each.url) for each in others):
            return False  # What was typed has reached the server in no other way.
    return any(
        each.writes or each.started < (write.ended or write.started) or _REMEMBERS_THE_VIEW.search(write.endpoint)
        for each in others
    )


def is_kept_for_later(scene: Scene) -> bool:
    stored = scene.final.stored
    return scene.recovered_by_itself or (
        stored != scene.before.stored and any(value in stored for value in scene.typed)
    )


def detect(scene: Scene) -> Iterator[Finding]:
    write = scene.failed_write
    if not write or scene.told or scene.is_incidental or is_kept_for_later(scene):
        return
    if scene.step.step.action_type == "navigate" or scene.step.on_link:
        return
    if _another_request_explains_it(scene, write):
        return
    confirmation = [text for text in scene.answer if fold(text) in scene.shown]
    if not confirmation and not scene.answer and _is_the_point(scene, write):
        # Shown before the answer and never taken back.
        confirmation = [text for text in scene.result if text in scene.final.words]
        if not confirmation and scene.before.ticked != scene.final.ticked == scene.expected.ticked:
            symptom = Symptom(kind="false_success", selector=scene.step.step.selector, usual_texts=scene.usual_texts)
            yield scene.finding("false_success", "high", "the box kept its new state as if it was saved", _WHY, symptom)
    confirmation += [
        text for text in scene.step.dialogs if text in scene.healthy.dialogs[-1:] and not text.endswith("?")
    ]
    if confirmation and len(confirmation) >= len(scene.missing):
        yield scene.finding(
            "false_success",
            "high",
            f"the page showed {quoted(confirmation)} as if it had worked",
            _WHY,
            Symptom(kind="false_success", texts=confirmation[:3], usual_texts=scene.usual_texts),
        )
