"""page_hang and page_crash."""

from collections.abc import Collection, Iterator

from abe.detect import causes
from abe.model.anomalies import About, Finding, Symptom
from abe.model.observations import Observation

TYPES = {
    "page_hang": About(
        "The page freezes",
        "Look for a loop that never ends in this step's handler, or move long work to a worker.",
    ),
    "page_crash": About(
        "The tab crashes",
        "Look for memory that grows without bound in this step's handler.",
    ),
}


def inspect(observation: Observation, typed: Collection[str]) -> Iterator[Finding]:
    why = "The tab is lost, with whatever was unsaved in it."
    if observation.crashed:
        yield Finding(
            "page_crash", "critical", causes.of_freeze(observation), "the tab crashed", why, Symptom(kind="crash")
        )
    elif observation.hung:
        seen = "the page froze and stopped answering"
        yield Finding("page_hang", "critical", causes.of_freeze(observation), seen, why, Symptom(kind="hang"))
