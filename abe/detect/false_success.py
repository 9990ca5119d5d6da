"""false_success: a failed write that looks like one that worked."""

from collections.abc import Iterator

from abe.detect.phrases import quoted
from abe.detect.scene import Scene, carries, fold
from abe.model.anomalies import Finding, Symptom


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
    if any(each.writes and each.succeeded and each.endpoint != write.endpoint for each in scene.step.asked):
        return  # That other write may be the one that is confirmed.
    confirmation = [text for text in scene.answer if fold(text) in scene.shown]
    if not confirmation and not scene.answer and any(carries(write, value) for value in scene.typed):
        # Shown before the answer and never taken back.
        confirmation = [text for text in scene.result if text in scene.final.words]
    confirmation += [
        text for text in scene.step.dialogs if text in scene.healthy.dialogs[-1:] and not text.endswith("?")
    ]
    if confirmation and len(confirmation) >= len(scene.missing):
        yield scene.finding(
            "false_success",
            "high",
            f"the page showed {quoted(confirmation)} as if it had worked",
            "The person believes that it is saved, and it is not.",
            Symptom(kind="false_success", texts=confirmation[:3], usual_texts=scene.usual_texts),
        )
