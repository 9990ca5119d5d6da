"""From suspicion to proof: confirms the baseline's findings, runs the experiments, and shrinks what they show."""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import replace

from abe.detect import causes
from abe.detect.judge import judge_fault
from abe.detect.pair import Pair
from abe.experiments.lab import Lab
from abe.experiments.plan import Experiment, Planner
from abe.experiments.schedule import run_in_rounds, side_by_side, worker_count
from abe.explore.app_map import AppMap, Suspicion
from abe.model.anomalies import Cause, Finding
from abe.model.events import ExperimentFinished, PhaseStarted
from abe.model.faults import Fault
from abe.model.observations import Trial
from abe.model.steps import Journey, without_impatience
from abe.model.summary import ExperimentResult
from abe.runtime.budget import Part
from abe.runtime.runtime import Runtime
from abe.triage.breaking_saves import blame_one_save, join_broken_by_saves, with_its_saves
from abe.triage.findings import Findings
from abe.triage.proof import Case, attempt_to_show, same_bug_as
from abe.triage.shrink import shrink

NO_TIME = "not reached in time"
_GONE = "its controls were gone"
_NO_HIT = "the fault hit no request"
_MOST_TWINS = 40


class Investigation:
    def __init__(self, runtime: Runtime, app_map: AppMap, findings: Findings) -> None:
        self.results: dict[Experiment, ExperimentResult] = {}
        self._runtime, self._app_map, self._findings = runtime, app_map, findings
        self._workers = worker_count(runtime.settings)
        self._chaos, self._confirm = Lab(runtime, "chaos"), Lab(runtime, "confirm")
        self._twins: dict[Journey, Trial] = {}
        self._misses: dict[tuple[Journey, str], str] = {}  # ways that no longer lead to their endpoint, and why
        self._turns: dict[object, asyncio.Lock] = {}
        self._unsettled = app_map.suspicions

    async def _within(self, part: Part, work: Awaitable[None]) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(work, max(self._runtime.budget.left(part), 0.001))

    async def confirm_baseline(self) -> None:
        join_broken_by_saves(self._app_map)
        for cause, suspicion in list(self._unsettled.items()):
            # An endpoint that fails on ordinary input fails on odd input for the same reason.
            plain = Cause("server error", suspicion.finding.symptom.endpoint or "")
            if cause.kind == "parameter" and plain in self._unsettled and not self._unsettled[plain].broken_by:
                del self._unsettled[cause]
        self._runtime.emit(PhaseStarted(phase="confirm", total=len(self._unsettled)))
        await self._within("confirm", self._confirm_unsettled())

    async def _confirm_unsettled(self) -> None:
        suspicions = sorted(self._unsettled.values(), key=lambda each: each.finding.rank)
        writing = [each for each in suspicions if self._writes(each)]
        await side_by_side([each for each in suspicions if each not in writing], self._confirm_one, self._workers)
        await side_by_side(writing, self._confirm_one, 1)

    def _writes(self, suspicion: Suspicion) -> bool:
        return any(step in self._app_map.writing_steps for step in suspicion.routes[0].trail)

    async def _confirm_one(self, suspicion: Suspicion) -> None:
        finding = suspicion.finding
        async with self._turn(self._findings.id_of(finding)):
            if self._findings.wants(finding):
                journeys = [each for route in suspicion.routes[:2] for each in route.journeys(self._app_map.prelude)]
                for journey in list(dict.fromkeys(journeys))[:4]:
                    shown = await attempt_to_show(
                        self._confirm, journey, (), lambda other: other.cause == finding.cause, self._writes(suspicion)
                    )
                    if shown.case:
                        self._findings.enter(with_its_saves(shown.case, suspicion))
                        break
                else:
                    self._findings.doubt(suspicion, "it did not come back in a fresh context")
        del self._unsettled[finding.cause]

    def close_unsettled(self) -> None:
        """For a run that ends before every suspicion has had its turn."""
        for suspicion in self._unsettled.values():
            self._findings.doubt(suspicion, "the run ended before it could be confirmed")
        self._unsettled.clear()

    def _turn(self, key: object) -> asyncio.Lock:
        return self._turns.setdefault(key, asyncio.Lock())

    async def experiment(self) -> None:
        runtime, settings = self._runtime, self._runtime.settings
        planner = Planner(settings.network_chaos, self._app_map, runtime.address.to_user)
        planned = planner.plan()
        experiments = [each for each in planned if each.belongs_to(settings.shard)]
        for warning in planner.warnings:
            runtime.warn(warning)
        for each in experiments:
            self.results[each] = ExperimentResult(
                endpoint=each.endpoint, fault=each.name, outcome="not_tried", note=NO_TIME
            )
        runtime.emit(PhaseStarted(phase="chaos", total=len(experiments)))
        await runtime.reset_data()
        await self._within("chaos", run_in_rounds(experiments, self._run, self._workers, settings.reset is not None))
        late = sum(result.note == NO_TIME for result in self.results.values())
        if not planned or (
            experiments and not late and all(each.outcome == "not_tried" for each in self.results.values())
        ):
            runtime.warn("The faults hit no request, so this run says nothing about a bad network.")
        elif late:
            runtime.warn(
                f"{late} of {len(experiments)} experiments were not reached in time. Raise maxSeconds, or shard."
            )

    async def _run(self, experiment: Experiment) -> None:
        result = self.results[experiment]
        note: str | None = _GONE
        # A reset may bring back what the baseline had used up.
        resets = self._runtime.settings.reset is not None
        for way in (each for each in experiment.journeys if resets or not self._app_map.is_dead_end(each)):
            if miss := self._misses.get((way, experiment.endpoint)):
                note = miss
                continue
            journey, faults = experiment.on(way)
            twin = await self._twin(without_impatience(journey), experiment.writes)
            if not twin.complete:
                continue
            if experiment.writes:
                await self._runtime.reset_data()
            trial = await self._chaos.faulted(journey, faults, twin)
            second_click_refused = experiment.again and len(trial.observations) == len(journey)
            findings = judge_fault(trial, twin, self._runtime.typed) if trial.complete else []
            if (trial.complete or second_click_refused) and _was_hit(Pair(trial, twin), findings):
                ids = [await self._prove(Case(finding, trial, twin)) for finding in findings]
                result.anomaly_ids = [each for each in ids if each]
                result.outcome, note = "failed" if result.anomaly_ids else "handled", None
                break
            note = _NO_HIT if trial.complete else note
            # An app may know that it is offline and send nothing, which says nothing of its other faults.
            if journey == way and not resets and not (trial.complete and Pair(trial, twin).offline):
                self._misses[way, experiment.endpoint] = _NO_HIT if trial.complete else _GONE
        self._app_map.journeys_skipped += note == _GONE
        result.note = note
        self._runtime.emit(ExperimentFinished(result=result))

    async def _twin(self, journey: Journey, writes: bool) -> Trial:
        """Shared among experiments. Confirmation runs its own, so data that has changed cannot raise an alarm."""
        async with self._turn(journey):
            if journey not in self._twins:
                if writes:
                    await self._runtime.reset_data()
                if len(self._twins) >= _MOST_TWINS:
                    del self._twins[next(iter(self._twins))]
                self._twins[journey] = await self._chaos.healthy(journey)
            return self._twins[journey]

    async def _prove(self, case: Case) -> str | None:
        """The id under which the finding is reported, if it comes back."""
        finding, book = await self._pin_down(case), self._findings
        async with self._turn(book.id_of(finding)):
            if book.wants(finding):
                trial = case.trial
                again = await attempt_to_show(
                    self._confirm, trial.journey, trial.faults, same_bug_as(finding), case.trial.writes
                )
                if again.case:
                    book.enter(replace(again.case, finding=replace(again.case.finding, cause=finding.cause)))
                else:
                    book.drop(finding, "it did not come back in a fresh context")
                    return None
            else:
                book.add_symptom(finding)
        return book.id_of(finding) if book.reports(finding) else None

    async def _pin_down(self, case: Case) -> Finding:
        """Where several requests failed at once, finds the one whose failure alone does harm."""
        finding, trial = case.finding, case.trial
        for endpoint in finding.suspects[:4]:
            suspect = replace(finding, cause=causes.of_failure(endpoint))
            if self._findings.reports(suspect):
                return suspect
        for endpoint in finding.suspects[:4]:
            alone = Fault(kind="drop", endpoint=endpoint, from_step=trial.faults[0].from_step)
            assert case.twin
            single = await self._confirm.faulted(trial.journey, [alone], case.twin)
            found = judge_fault(single, case.twin, self._runtime.typed) if single.complete else []
            if any(each.severity != "low" or finding.severity == "low" for each in found):
                return replace(finding, cause=causes.of_failure(endpoint))
        return finding

    async def shrink_all(self) -> None:
        confirmed = [case for case in self._findings.worst_first() if case.confirmed]
        cases = [case for case in confirmed if case.trial.complete and not case.saves]
        # Spoilt data shows its error whatever the steps, unless it can be restored.
        spoilt = [case for case in confirmed if case.saves and self._runtime.settings.reset]
        self._runtime.emit(PhaseStarted(phase="shrink", total=len(cases) + len(spoilt)))
        lab = Lab(self._runtime, "confirm", find_ms=800)

        async def shrink_one(case: Case) -> None:
            await shrink(lab, case, self._findings.enter)

        async def shrink_each() -> None:
            await self._confirm_unsettled()
            await side_by_side([case for case in cases if not case.trial.writes], shrink_one, self._workers)
            await side_by_side([case for case in cases if case.trial.writes], shrink_one, 1)
            for case in spoilt:
                await blame_one_save(lab, case, self._findings.enter)

        await self._within("shrink", shrink_each())


def _was_hit(pair: Pair, findings: list[Finding]) -> bool:
    trial = pair.trial
    if any(fault.kind == "throttle" for fault in trial.faults) or (pair.unsent and (pair.news or findings)):
        return True
    return any(step.sockets_cut or any(each.injected for each in step.exchanges) for step in trial.observations)
