"""Runs a journey in a fresh context, to see whether it shows one particular bug."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from abe.detect.judge import judge_fault, judge_step
from abe.experiments.lab import Lab
from abe.model.anomalies import Finding
from abe.model.faults import Fault
from abe.model.observations import Trial
from abe.model.steps import Journey, without_impatience


@dataclass(frozen=True)
class Case:
    """A finding with the trial whose last step shows it."""

    finding: Finding
    trial: Trial
    twin: Trial | None = None  # for a network finding: the same steps without the fault, and without the bug
    confirmed: bool = True
    saves: tuple[Journey, ...] = ()  # one of which spoilt the data before the trial; a replay needs them first

    @property
    def journey(self) -> Journey:
        return (*(step for save in self.saves for step in save), *self.trial.journey)


@dataclass(frozen=True)
class Attempt:
    case: Case | None
    trial: Trial  # the one that got furthest


async def attempt_to_show(
    lab: Lab, journey: Journey, faults: Sequence[Fault], is_it: Callable[[Finding], bool], resets: bool = False
) -> Attempt:
    runtime = lab.runtime
    if resets:
        await runtime.reset_data()
    twin = await lab.healthy(without_impatience(journey), evidence=True)
    if not faults:
        for number, observation in enumerate(twin.observations, 1):
            if finding := next(filter(is_it, judge_step(observation, runtime.typed)), None):
                if number < len(journey) and not (observation.hung or observation.crashed):
                    return await attempt_to_show(lab, journey[:number], (), is_it, resets)  # for its screenshot
                return Attempt(Case(finding, Trial(journey[:number], (), twin.observations, None, twin.capture)), twin)
        return Attempt(None, twin)
    if not twin.complete:
        return Attempt(None, twin)
    if resets:
        await runtime.reset_data()
    trial = await lab.faulted(journey, faults, twin)
    finding = next(filter(is_it, judge_fault(trial, twin, runtime.typed)), None) if trial.complete else None
    return Attempt(Case(finding, trial, twin) if finding else None, trial)


def same_bug_as(finding: Finding) -> Callable[[Finding], bool]:
    return lambda other: (
        other.type == finding.type and (other.cause == finding.cause or finding.cause.subject in other.suspects)
    )
