"""page_hang and page_crash."""

from collections.abc import Iterator

from abe.detect import causes
from abe.model.anomalies import Finding, Symptom
from abe.model.observations import Observation


def detect(observation: Observation) -> Iterator[Finding]:
    why = "The tab is lost, with whatever was unsaved in it."
    if observation.crashed:
        yield Finding(
            "page_crash", "critical", causes.of_freeze(observation), "the tab crashed", why, Symptom(kind="crash")
        )
    elif observation.hung:
        seen = "the page froze and stopped answering"
        yield Finding("page_hang", "critical", causes.of_freeze(observation), seen, why, Symptom(kind="hang"))
