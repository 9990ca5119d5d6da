"""silent_failure: something that the person asked for fails without a word."""

import re
from collections.abc import Iterator

from abe.detect import causes
from abe.detect.false_success import is_kept_for_later
from abe.detect.phrases import quoted
from abe.detect.scene import Scene, fold, folded, weight
from abe.model.anomalies import Finding, Symptom

_WHY = "The person cannot tell that it failed, or why."
# Only a hint, which can spare a report and never causes one.
_ADMITS_FAILURE = re.compile(r"error|fail|could ?n|unable|unavailable|wrong|again|retry|offline|problem", re.IGNORECASE)


def detect(scene: Scene) -> Iterator[Finding]:
    if _passes_for_empty(scene):
        seen = f"the page showed {quoted(scene.news, 1)}, just as it does when there is truly nothing"
        symptom = Symptom(kind="silent", texts=scene.missing[:3], usual_texts=scene.usual_texts)
        yield scene.finding("silent_failure", "medium", seen, "The person takes the failure for an answer.", symptom)
    if scene.told:
        return
    if scene.step.sockets_cut:
        yield from _closed_socket(scene)
    if not scene.failed or scene.is_incidental or scene.final.loaders != scene.expected.loaders:
        return
    if _write_came_to_nothing(scene) if scene.failed_write and not scene.is_load else _read_came_to_nothing(scene):
        lacking = f"{quoted([max(scene.missing[:12], key=len)])} never came" if scene.missing else "nothing happened"
        symptom = Symptom(kind="silent", texts=scene.missing[:3], usual_texts=scene.usual_texts)
        yield scene.finding("silent_failure", "medium", f"{lacking} and no message said why", _WHY, symptom)


def may_pass_for_empty(scene: Scene) -> bool:
    """Whether it is worth finding out what the app shows for empty lists."""
    if not scene.failed or not scene.news or scene.failed_write or scene.is_incidental or scene.step.dialogs:
        return False
    is_message = any(text.alert and text.text in scene.news for view in scene.step.views for text in view.texts)
    reads_json = any(
        "json" in each.content_type for each in scene.healthy.asked if each.endpoint in scene.failed_endpoints
    )
    return (
        reads_json
        and not is_message
        and not any(map(_ADMITS_FAILURE.search, scene.news))
        and _read_came_to_nothing(scene)
    )


def _passes_for_empty(scene: Scene) -> bool:
    empty = scene.twin.empty_states.get(scene.failed_endpoints)
    if not empty or not may_pass_for_empty(scene):
        return False
    return set(map(fold, scene.news)) <= folded([empty]) and scene.marks <= set(map(fold, empty.shapes))


def _write_came_to_nothing(scene: Scene) -> bool:
    if is_kept_for_later(scene) or any(each.writes and each.succeeded for each in scene.step.asked):
        return False
    waiting = scene.healthy.waiting[0].words if scene.healthy.waiting else frozenset()
    should_have_gone = (scene.before.words & waiting & scene.final.words) - scene.expected.words
    stays = [text for text in should_have_gone if not any(character.isdigit() for character in text)]
    return weight(scene.missing) * 2 > weight(scene.result) or (bool(stays) and not scene.result)


def _read_came_to_nothing(scene: Scene) -> bool:
    """Only when most of what was asked for is missing: a badge or a side panel may fail quietly."""
    if any(each.writes and each.succeeded for each in scene.step.asked) and not scene.is_load:
        return False
    if not scene.is_load:
        return weight(scene.missing) * 2 > weight(scene.result)
    content = scene.expected.content
    lost = weight(text for text in scene.missing if text in content)
    return lost >= 10 and lost * 2 > weight(content)


def _closed_socket(scene: Scene) -> Iterator[Finding]:
    step = scene.step
    usual = {each.endpoint for each in scene.healthy.exchanges if each.background}
    last_usual = step.views[0].at if step.views else step.started
    polls_instead = any(each.started > last_usual and each.endpoint not in usual for each in step.exchanges)
    if not step.sockets_opened and not polls_instead:
        endpoint = next(fault.endpoint or "" for fault in scene.trial.faults if fault.kind == "socket_close")
        seen = f"with the connection {endpoint} cut, the page neither reconnected nor said that it is no longer live"
        symptom = Symptom(kind="silent", endpoint=endpoint, usual_texts=scene.usual_texts)
        yield Finding("silent_failure", "medium", causes.of_failure(endpoint), seen, _WHY, symptom)
