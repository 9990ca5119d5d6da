"""Runs a journey against the live app in a fresh context, to see whether it shows one particular bug."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from abe.evidence.evidence import Evidence
from abe.evidence.observations import Trial
from abe.faults import kind_of
from abe.gather import protocol
from abe.gather.trials import Trials
from abe.judge.cell import judge
from abe.judge.step import judge_step
from abe.model.anomalies import Finding
from abe.model.faults import Fault
from abe.model.steps import Journey, repeats_last_step, without_impatience

IsIt = Callable[[Finding], bool]


@dataclass(frozen=True)
class Case:
    """A finding with the trial whose last step shows it."""

    finding: Finding
    trial: Trial
    evidence: Evidence | None = None  # of a network finding
    confirmed: bool = True
    saves: tuple[Journey, ...] = ()  # what has to be done first on fresh data
    names: frozenset[str] = frozenset()  # of records, as the screens of its journey list them
    test: str | None = None  # the team's journey that it was found on

    @property
    def twin(self) -> Trial | None:
        """The same steps without the fault, and without the bug."""
        return self.evidence.healthy if self.evidence else None

    @property
    def journey(self) -> Journey:
        return (*(step for save in self.saves for step in save), *self.trial.journey)


@dataclass(frozen=True)
class Attempt:
    case: Case | None
    trial: Trial  # the one that got furthest
    evidence: Evidence | None = None  # if that had faults
    was_spent: bool = False  # The live app no longer offered the step.


async def show_without_fault(trials: Trials, journey: Journey, is_it: IsIt, writes: bool) -> Attempt:
    trial = await trials.healthy(
        trials.with_fresh_words(journey) if writes else journey, writes=writes, is_suspect=True
    )
    for number, observation in enumerate(trial.observations, 1):
        if finding := next(filter(is_it, judge_step(observation, trials.runtime.typed)), None):
            if number < len(journey) and not (observation.hung or observation.crashed):
                return await show_without_fault(trials, journey[:number], is_it, writes)  # for its screenshot
            shown = Trial(trial.journey[:number], (), trial.observations, captures=trial.captures)
            return Attempt(Case(finding, shown), trial)
    return Attempt(None, trial)


async def attempt_to_show(
    trials: Trials, journey: Journey, faults: Sequence[Fault], is_it: IsIt, writes: bool, stored: Trial | None = None
) -> Attempt:
    """`stored` is a healthy half of this very journey. One that writes is not done again without need."""
    if not faults:
        return await show_without_fault(trials, journey, is_it, writes)
    if stored and writes:
        attempt = await _against(trials, journey, faults, is_it, stored)
        if attempt.case or not attempt.trial.complete or stored.deletes or journey[-1].overlaps:
            return attempt
    fresh = trials.with_fresh_words(journey) if writes else journey
    healthy = await trials.healthy(without_impatience(fresh), writes=writes)
    if healthy.complete and (stored or _has_traffic(healthy, faults)):
        return await _against(trials, fresh, faults, is_it, healthy)
    return await _against(trials, journey, faults, is_it, stored) if stored and not writes else Attempt(None, healthy)


def _has_traffic(healthy: Trial, faults: Sequence[Fault]) -> bool:
    """Whether the faults have anything to hit."""
    first = min(each.from_step for each in faults)
    return any(step.exchanges or step.sockets for step in healthy.observations[max(first - 1, 0) :])


async def _against(trials: Trials, journey: Journey, faults: Sequence[Fault], is_it: IsIt, healthy: Trial) -> Attempt:
    trial = await trials.live(journey, faults, healthy)
    is_spent = len(trial.observations) < len(journey) or not Evidence(trial, healthy).was_hit
    is_spent = is_spent or (not trial.complete and not journey[-1].overlaps)
    needs_the_server = repeats_last_step(journey) or any(kind_of(fault).needs_the_server for fault in faults)
    if is_spent and not needs_the_server:
        # The step works once only, and the healthy half has used it up. Its recording still has the app as it was.
        trial = await trials.on_recording(journey, faults, healthy)
    evidence = await protocol.evidence_for(trials, trial, healthy)
    finding = next(filter(is_it, judge(evidence).findings), None)
    return Attempt(Case(finding, trial, evidence) if finding else None, trial, evidence, is_spent)


async def attempt_after_saves(trials: Trials, case: Case, saves: Iterable[Journey]) -> Attempt | None:
    """A step that has been used up may come back after another save, as a checkout does after "Add to cart"."""
    for save in saves:
        faults = [fault.model_copy(update={"from_step": fault.from_step + len(save)}) for fault in case.trial.faults]
        attempt = await attempt_to_show(trials, (*save, *case.trial.journey), faults, same_cause_as(case.finding), True)
        if attempt.trial.faults and not attempt.was_spent:
            return attempt
    return None


def same_cause_as(finding: Finding) -> IsIt:
    """The live app may show it in another way than its recording did."""
    return lambda other: other.cause == finding.cause or finding.cause.subject in other.suspects


def same_bug_as(finding: Finding) -> IsIt:
    return lambda other: other.type == finding.type and same_cause_as(finding)(other)
