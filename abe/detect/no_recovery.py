"""no_recovery: the network is back and the action still cannot be done."""

from collections.abc import Iterator

from abe.detect.scene import Scene
from abe.model.anomalies import Finding, Symptom


def seems_logged_out(scene: Scene) -> bool:
    return scene.final.asks_password and not scene.before.asks_password and not scene.expected.asks_password


def detect(scene: Scene) -> Iterator[Finding]:
    recovery = scene.trial.recovery
    if not scene.broken or recovery is None:
        return
    if recovery.logged_out:
        seen = "the person was logged out, and stayed so once the network was back"
        why = "A passing network failure is taken for an ended login."
        yield scene.finding("no_recovery", "medium", seen, why, Symptom(kind="logged_out"))
    elif scene.failed and not recovery.possible:
        seen = "the action could not be done again even once the network was back"
        why = "The page offers no way to try again."
        yield scene.finding("no_recovery", "medium", seen, why, Symptom(kind="dead_control"))
