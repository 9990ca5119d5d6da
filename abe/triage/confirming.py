"""From suspicion to report: proves what the walk and the experiments have shown, and cuts it down."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from abe.evidence.evidence import Evidence
from abe.evidence.observations import Trial
from abe.experiments import order
from abe.experiments.plan import Experiment
from abe.experiments.queue import Priority, Queue
from abe.experiments.results import NOT_AGAIN, UNPROVED, Results
from abe.explore.app_map import AppMap, Suspicion
from abe.explore.sightings import Sighting
from abe.gather import protocol
from abe.gather.trials import Trials
from abe.judge import causes
from abe.judge.cell import Verdict, judge
from abe.model.anomalies import Cause, Finding
from abe.model.faults import Fault
from abe.report.wording import TITLES
from abe.runtime.runtime import Runtime
from abe.triage.breaking_saves import join_broken_by_saves, with_its_saves
from abe.triage.findings import Entry, Findings
from abe.triage.proof import Case, IsIt, attempt_after_saves, attempt_to_show, same_cause_as, show_without_fault
from abe.triage.shrink import shrink

_MOST_PROOFS = 2
_NOT_AGAIN = "it did not come back in a fresh context"


@dataclass(eq=False)
class _Suspect:
    """The findings of one experiment."""

    cases: list[Case]
    experiment: Experiment
    sighting: Sighting
    was_handled: bool  # by the map, so it would be blamed on the change


class Confirmer:
    def __init__(self, runtime: Runtime, app_map: AppMap, queue: Queue, results: Results, findings: Findings) -> None:
        self.unproved: str | None = None  # why the run is no pass, once it has closed
        self._runtime, self._app_map, self._queue, self._results = runtime, app_map, queue, results
        self._findings = findings
        self._proofs = Trials(runtime, "confirm", proves=True)
        self._quick = Trials(runtime, "confirm", proves=False, find_ms=800)
        self._suspects: list[_Suspect] = []
        self._waiting: dict[Entry, list[_Suspect]] = {}  # behind a proof of the same cause that is under way
        self._proofs_tried: dict[tuple[Entry, tuple[int, int]], int] = defaultdict(int)
        self._of_the_baseline: set[Cause] = set()  # that wait for their turn
        self._hurried: set[Entry] = set()
        self._regressed: set[Entry] = set()  # that were proved by a cell which the map has as handled
        self._to_shrink: set[Entry] = set()
        self._turns: dict[Entry, asyncio.Lock] = defaultdict(asyncio.Lock)

    def add_baseline(self) -> None:
        join_broken_by_saves(self._app_map)
        suspicions = self._app_map.suspicions
        for cause, suspicion in sorted(suspicions.items(), key=lambda each: each[1].finding.rank):
            # An endpoint that fails on ordinary input fails on odd input for the same reason.
            plain = Cause("server error", suspicion.finding.symptom.endpoint or "")
            if cause.kind == "parameter" and plain in suspicions and not suspicions[plain].broken_by:
                del suspicions[cause]
            elif cause not in self._of_the_baseline:
                self._of_the_baseline.add(cause)
                priority = order.of_a_proof(suspicion.finding, self._runtime.settings.fail_on, writes=False)
                self._queue.add(priority, partial(self._confirm, suspicion), after_walk=True)

    async def _confirm(self, suspicion: Suspicion) -> None:
        finding, seen = suspicion.finding, _as_first_seen(suspicion)
        entry = self._findings.entry_of(seen)
        async with self._turns[entry]:
            journeys = [each for route in suspicion.routes[:2] for each in route.journeys(self._app_map.prelude)]
            if restored := bool(suspicion.broken_by and self._runtime.settings.reset):
                # The data is whole again, so each save can be tried alone.
                journeys = [(*save, *journeys[0]) for save in reversed(suspicion.broken_by)]
            for tried, journey in enumerate(list(dict.fromkeys(journeys))[:4] if entry.wants(finding) else ()):
                writes = self._app_map.writes_on(journey)
                show = partial(show_without_fault, journey=journey, is_it=_has_cause(finding.cause), writes=writes)
                # Once a way has failed, the next ones for a small bug are tried in a warm tab first.
                if tried and finding.severity == "low" and not writes and not (await show(self._quick)).case:
                    continue
                shown = await show(self._proofs)
                if shown.case:
                    case = with_its_saves(replace(shown.case, names=seen.names), suspicion)
                    self._report(entry, replace(case, saves=()) if restored else case)
                    break
            else:
                self._findings.doubt(seen, _NOT_AGAIN)
            if entry.case and finding.mend:
                self._findings.join(entry, seen)
        self._app_map.suspicions.pop(finding.cause, None)
        self._of_the_baseline.discard(finding.cause)

    def suspect(
        self, findings: Sequence[Finding], evidence: Evidence, experiment: Experiment, sighting: Sighting
    ) -> None:
        cases = [
            Case(each, evidence.faulted, evidence, names=sighting.route.names, test=sighting.team) for each in findings
        ]
        sent_before = self._app_map.memory.sent(experiment.occasion, sighting)
        suspect = _Suspect(cases, experiment, sighting, bool(sent_before and experiment.name in sent_before.handled))
        self._suspects.append(suspect)
        self._results.settle(experiment, sighting, UNPROVED)
        self._enqueue(suspect)
        # Any other proof would change the data under the walk.
        sent = (each for step in evidence.healthy.observations for each in step.asked if each.writes)
        is_harmless = all(each.withheld and not self._runtime.settings.reset for each in sent)
        if self._queue.is_walking and is_harmless and self._findings.would_fail_the_build(cases[0]):
            self._queue.add(self._priority(suspect), partial(self._prove_at_once, cases[0]))

    def _priority(self, suspect: _Suspect) -> Priority:
        fail_on, is_owed = self._runtime.settings.fail_on, not self._app_map.memory.explores_all
        return order.of_a_proof(suspect.cases[0].finding, fail_on, suspect.sighting.exchange.writes, is_owed=is_owed)

    def _enqueue(self, suspect: _Suspect) -> None:
        self._queue.add(self._priority(suspect), partial(self._prove_all, suspect), after_walk=True)

    async def _prove_at_once(self, case: Case) -> None:
        """If the walk has moved the data meanwhile, this may fail. The proof after the walk then has its turn."""
        entry = self._findings.entry_of(case)
        if case.finding.suspects or entry in self._hurried or not self._queue.is_walking:
            return
        self._hurried.add(entry)
        async with self._turns[entry]:
            await self._prove(entry, case)
            self._proofs_tried[entry, case.finding.rank] = 0

    async def _prove_all(self, suspect: _Suspect) -> None:
        suspect.cases = [await self._pin_down(case) for case in suspect.cases]
        entries = [self._findings.entry_of(case) for case in suspect.cases]
        if busy := next((each for each in entries if each in self._waiting), None):
            self._waiting[busy].append(suspect)
            return
        self._waiting |= {entry: [] for entry in entries}
        shown = [
            entry
            for entry, case in zip(entries, suspect.cases, strict=True)
            if await self._prove_in_turn(entry, case, suspect)
        ]
        self._suspects.remove(suspect)
        verdict = (
            Verdict("an ignore rule drops what it showed", "ignored")
            if any(each.ignored for each in entries)
            else NOT_AGAIN
        )
        if shown:
            seen = suspect.cases[entries.index(shown[0])].finding.seen
            verdict = Verdict(f"{seen[:1].upper()}{seen[1:]}.")
        self._results.settle(
            suspect.experiment, suspect.sighting, verdict, [partial(getattr, each, "id") for each in shown]
        )
        for other in (each for entry in set(entries) for each in self._waiting.pop(entry)):
            self._enqueue(other)

    def _needs_its_own_proof(self, entry: Entry, suspect: _Suspect) -> bool:
        """An old bug with the same cause does not show that the change has broken something."""
        return suspect.was_handled and entry not in self._regressed and not entry.ignored

    async def _prove_in_turn(self, entry: Entry, case: Case, suspect: _Suspect) -> bool:
        async with self._turns[entry]:
            is_shown = await self._prove(entry, case, anew=self._needs_its_own_proof(entry, suspect))
            if is_shown and suspect.was_handled:
                self._regressed.add(entry)
            return is_shown

    async def _prove(self, entry: Entry, case: Case, *, anew: bool = False) -> bool:
        finding, trial = case.finding, case.trial
        is_wanted = entry.wants(finding) and self._proofs_tried[entry, finding.rank] < _MOST_PROOFS
        if is_wanted or (anew and entry.case):
            writes = bool(case.twin and case.twin.writes)
            again = await attempt_to_show(
                self._proofs, trial.journey, trial.faults, same_cause_as(finding), writes, case.twin
            )
            if again.was_spent and writes:
                saves = self._app_map.saves_that_may_renew(trial.journey, finding.cause.subject)
                again = await attempt_after_saves(self._proofs, case, saves) or again
            self._proofs_tried[entry, finding.rank] += 1
            if again.case is None:
                self._findings.drop(finding, _NOT_AGAIN)
                return False
            proved = replace(again.case.finding, cause=finding.cause, suspects=finding.suspects)
            if entry.wants(proved):
                self._report(entry, replace(case, finding=proved, trial=again.case.trial, evidence=again.case.evidence))
        if entry.case is None or finding.rank in entry.ignored:
            return False
        self._findings.join(entry, case)
        return True

    def _report(self, entry: Entry, case: Case) -> None:
        self._findings.enter(
            entry, case if case.saves else replace(case, saves=self._app_map.saves_behind(case.trial.journey))
        )
        if entry.case and entry not in self._to_shrink:
            self._to_shrink.add(entry)
            self._queue.add(order.SHRINKING, partial(self._shrink, entry), after_walk=True)

    async def _pin_down(self, case: Case) -> Case:
        """Where several requests failed at once, finds the one whose failure alone does harm."""
        finding, trial = case.finding, case.trial
        blamed = [
            replace(case, finding=replace(finding, cause=causes.of_failure(each), suspects=()))
            for each in finding.suspects[:4]
        ]
        for candidate in blamed:
            if self._findings.reports(candidate):
                return candidate
        for candidate in blamed:
            assert case.twin
            alone = Fault(kind="drop", endpoint=candidate.finding.cause.subject, from_step=trial.faults[0].from_step)
            found = judge(await protocol.on_recording(self._quick, case.twin.journey, [alone], case.twin)).findings
            if any(each.severity != "low" or finding.severity == "low" for each in found):
                return candidate
        return blamed[0] if blamed else case

    async def _shrink(self, entry: Entry) -> None:
        self._to_shrink.discard(entry)
        case = entry.case
        # Data that a save has broken shows its error whatever the steps.
        if case is None or not case.confirmed or not case.trial.complete or (case.saves and not case.trial.faults):
            return
        smaller = await shrink(self._quick, self._proofs, case)
        if smaller and entry.case and entry.case.finding.rank == case.finding.rank:
            self._findings.enter(entry, smaller)

    def close(self) -> None:
        """For a run that ends before every suspicion has had its turn."""
        left = [*map(_as_first_seen, self._app_map.suspicions.values()), *(each.cases[0] for each in self._suspects)]
        if grave := next((each.finding for each in left if self._findings.would_fail_the_build(each)), None):
            self.unproved = (
                f"The time ran out before ABE could prove what would fail the build: {grave.seen} "
                f"({grave.severity}). Raise maxSeconds."
            )
        for suspicion in self._app_map.suspicions.values():
            self._findings.doubt(_as_first_seen(suspicion), "the run ended before it could be confirmed")
        unproved = []
        for suspect in self._suspects:
            case = suspect.cases[0]
            entry = self._findings.entry_of(case)
            if entry.case is None and case.finding.symptom.kind in ("exception", "status") and case.trial.captures:
                self._findings.enter(entry, replace(case, confirmed=False))
            if entry.case and not (entry.case.confirmed and self._needs_its_own_proof(entry, suspect)):
                self._findings.join(entry, case)
                self._results.settle(
                    suspect.experiment, suspect.sighting, Verdict(case.finding.seen), [partial(getattr, entry, "id")]
                )
            else:
                unproved.append(f"{TITLES[case.finding.type].lower()}, at {suspect.sighting.exchange.endpoint}")
        if unproved := list(dict.fromkeys(unproved)):
            ended, advice = ("was stopped", "") if self._runtime.budget.was_stopped else ("ended", " Raise maxSeconds.")
            self._runtime.warn(
                f"The run {ended} before these could be proved, so they are not reported: {'; '.join(unproved[:8])}"
                f"{' and more' if unproved[8:] else ''}.{advice}"
            )
        self._app_map.suspicions.clear()
        self._suspects.clear()


def _has_cause(cause: Cause) -> IsIt:
    return lambda finding: finding.cause == cause


def _as_first_seen(suspicion: Suspicion) -> Case:
    trial = Trial(suspicion.trail, (), [suspicion.observation], captures={"end": suspicion.capture})
    return Case(suspicion.finding, trial, names=suspicion.routes[0].names)
