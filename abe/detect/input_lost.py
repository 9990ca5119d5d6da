"""input_lost: what the person typed is gone after a failed save."""

from collections.abc import Iterator

from abe.detect.false_success import is_kept_for_later
from abe.detect.phrases import quoted
from abe.detect.scene import Scene, carries
from abe.model.anomalies import Finding, Symptom


def detect(scene: Scene) -> Iterator[Finding]:
    write = scene.failed_write
    if not write or is_kept_for_later(scene) or scene.before.asks_password:
        return
    sent = [value for value in scene.typed if value[:300] in scene.before.values and carries(write, value)]
    still_there = " ".join([*scene.final.values, *(scene.final.words - scene.before.words)])
    recovery = scene.trial.recovery
    if sent and not any(value[:100] in still_there for value in sent) and not (recovery and recovery.kept_input):
        yield scene.finding(
            "input_lost",
            "medium",
            f"the typed text {quoted(sent)} was gone although it had not been saved",
            "The person has to type it all again.",
            Symptom(kind="input_lost", texts=sent[:3]),
        )
