"""check_failed: one of the team's own rules is false."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from abe import faults
from abe.detect.pair import Pair
from abe.detect.phrases import quoted
from abe.model.anomalies import About, Cause, Finding, Symptom
from abe.model.observations import Observation

TYPES = {"check_failed": About("One of your own checks is false")}


def cause_of(name: str) -> Cause:
    return Cause("check", name)


def inspect(observation: Observation, typed: Collection[str]) -> Iterator[Finding]:
    for check in observation.failed_checks:
        yield Finding(
            "check_failed",
            check.severity,
            cause_of(check.name),
            f"the check {quoted([check.name], length=120)} was false",
            "The settings give this check that severity.",
            Symptom(kind="check", texts=[check.expression]),
        )


def under_fault(pair: Pair) -> Iterator[Finding]:
    """The team's rules hold whatever the fault, so what spares an app other reports does not apply."""
    usual = {finding.cause for each in pair.twin.observations for finding in inspect(each, ())}
    for finding in inspect(pair.step, ()):
        if finding.cause not in usual:
            yield replace(finding, seen=f"{finding.seen} after ABE {faults.describe(pair.trial.faults[0])}")
