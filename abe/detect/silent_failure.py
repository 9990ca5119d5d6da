"""silent_failure: something that the person asked for fails without a word."""

from collections.abc import Iterator

from abe.detect import causes
from abe.detect.false_success import is_kept_for_later
from abe.detect.phrases import quoted
from abe.detect.scene import Scene, weight
from abe.model.anomalies import Finding, Symptom

_WHY = "The person cannot tell that it failed, or why."


def detect(scene: Scene) -> Iterator[Finding]:
    if scene.told:
        return
    if scene.step.sockets_cut:
        yield from _closed_socket(scene)
    if not scene.failed or scene.is_incidental or scene.final.loaders != scene.expected.loaders:
        return
    if _write_came_to_nothing(scene) if scene.failed_write and not scene.is_load else _read_came_to_nothing(scene):
        lacking = f"{quoted(scene.missing, 1)} never came" if scene.missing else "nothing happened"
        symptom = Symptom(kind="silent", texts=scene.missing[:3], usual_texts=scene.usual_texts)
        yield scene.finding("silent_failure", "medium", f"{lacking} and no message said why", _WHY, symptom)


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
