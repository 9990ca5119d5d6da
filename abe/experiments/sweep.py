"""Turns each request that the walk meets into experiments, runs them, and keeps their results."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Protocol

from abe.browser.channel import clock
from abe.detect.judge import judge_fault
from abe.detect.pair import Pair
from abe.detect.verdict import Verdict, healthy_trouble, verdict_on, was_hit, was_slowed
from abe.experiments.delays import SharedDelays
from abe.experiments.groups import Groups, Outcome, was_retried
from abe.experiments.plan import Experiment, Planner, belongs_to
from abe.experiments.queue import Job, Priority, Queue, Tier
from abe.experiments.results import NO_TIME, Results
from abe.experiments.sharing import SharedTrials
from abe.experiments.trials import Trials
from abe.explore.app_map import AppMap
from abe.explore.routes import Route
from abe.explore.sightings import Occasion, Sighting
from abe.faults import KINDS
from abe.model.anomalies import Finding
from abe.model.faults import Fault
from abe.model.observations import Trial
from abe.model.steps import Journey, without_impatience
from abe.runtime.runtime import Runtime, core_count

_UNJUDGED_BACKGROUND_ORDER = 1.5
_POLLS_ORDER = 3.5
_REPEAT_ORDER = 4.2
_BACKGROUND_ORDER = 6
_LAST_WORTH_THE_WALK: Priority = (Tier.FURTHER, 3, True)
_MOST_PAGES_FOR_POLLS = 12
_LEAST_WALKING_SHARE = 0.4
_TRIALS_PER_PROOF = 5  # in time: it is two, in fresh contexts and with a real clock


class Prover(Protocol):
    def __call__(self, findings: Sequence[Finding], pair: Pair, experiment: Experiment, sighting: Sighting) -> None: ...


@dataclass
class _Lessons:
    """What the experiments on one occasion have shown so far."""

    judged: set[str] = field(default_factory=set)
    ended: set[str] = field(default_factory=set)
    waiting: list[Experiment] = field(default_factory=list)
    job: Job | None = None  # of the experiment that was given a turn last, until it has ended
    retried: bool = False
    has_failed: bool = False
    broken_ways: set[Journey] = field(default_factory=set)  # for which a longer one has stood in
    dead_end: Verdict | None = None  # No way leads to the request any more.


def _first_turn(sighting: Sighting, lessons: _Lessons) -> Priority:
    later = sighting.team is None and not sighting.in_focus
    return Tier.FIRST_VERDICT, 2 * later + (not sighting.exchange.writes), bool(lessons.ended)


class Sweep:
    def __init__(self, runtime: Runtime, app_map: AppMap, queue: Queue, results: Results, prove: Prover) -> None:
        self._runtime, self._app_map, self._queue, self._results, self._prove = runtime, app_map, queue, results, prove
        self._planner = Planner(runtime.settings, app_map, runtime.address.to_user)
        self._trials = Trials(runtime, "chaos", proves=False)
        self._lessons: dict[Occasion, _Lessons] = {}
        self._occasions: dict[str, list[Occasion]] = defaultdict(list)  # by endpoint
        self._groups, self._delays = Groups(), SharedDelays()
        self._shared = SharedTrials(self._trials, app_map)
        self._searched_for_polls: set[Journey] = set()
        self._seconds = [1.0]  # of the last trials
        if runtime.settings.network_chaos.sweeps:
            app_map.sightings.on_kept = self._meet

    def needs_the_rest_of_the_time(self) -> bool:
        """For the proofs, and for the faults that find most bugs."""
        budget, tiers = self._runtime.budget, self._queue.waiting_up_to(_LAST_WORTH_THE_WALK)
        trials = sum({Tier.PROOF: _TRIALS_PER_PROOF, Tier.FIRST_VERDICT: 3}.get(tier, 1) for tier in tiers)
        trials += len(self._app_map.suspicions) * 2
        need = trials * sum(self._seconds) / len(self._seconds) / core_count() + budget.seconds * 0.12
        chaos = self._runtime.settings.network_chaos
        need = budget.seconds if chaos.enabled and chaos.names_faults else need
        return budget.left_for_testing() < min(need, budget.seconds * (1 - _LEAST_WALKING_SHARE))

    def add_named(self) -> None:
        for experiment in self._planner.named():
            sighting = self._sighting(experiment)
            if self._enter(experiment, sighting):
                is_first_page = experiment.occasion.by == "page" and sighting.action <= 1
                order = 0 if is_first_page else 1 + (experiment.name == "together") + (experiment.occasion.by == "page")
                self._queue.add((Tier.NAMED, order, not sighting.exchange.writes), partial(self._run, experiment))
        for warning in self._planner.warnings:
            self._runtime.warn(warning)

    def add_late(self) -> None:
        """The run may have had to widen, and a look-alike to overtake a step with may have come after the step."""
        if not self._runtime.settings.network_chaos.sweeps:
            return
        for occasion in list(self._app_map.sightings.best):
            self._meet(occasion)
            lessons, known = self._lessons.get(occasion), self._results.names_for(occasion)
            late = [each for each in self._planner.sweep(occasion) if each.name not in known]
            if lessons and late:
                lessons.waiting += [each for each in late if self._enter(each, self._sighting(each))]
                if lessons.ended:
                    self._go_on(occasion, lessons)

    def _sighting(self, experiment: Experiment) -> Sighting:
        return experiment.sighting or self._app_map.sightings.best[experiment.occasion]

    def _enter(self, experiment: Experiment, sighting: Sighting) -> bool:
        """Whether it is this run's to try."""
        focus, verdict = self._app_map.focus, None
        if not belongs_to(self._runtime.settings.shard, sighting):
            verdict = Verdict("another shard tries it", "other_shard")
        elif focus and focus.is_narrow and not sighting.in_focus:
            verdict = Verdict("no changed file runs in its step", "unchanged")
        self._results.enter(experiment, sighting, verdict)
        return verdict is None

    def _meet(self, occasion: Occasion) -> None:
        sighting = self._app_map.sightings.best[occasion]
        if occasion not in self._lessons and (
            planned := [each for each in self._planner.sweep(occasion) if self._enter(each, sighting)]
        ):
            self._lessons[occasion] = lessons = _Lessons(waiting=planned[1:])
            self._occasions[occasion.endpoint].append(occasion)
            self._schedule(planned[0], lessons)
        self._pass_on_first_turn(occasion.endpoint)

    def _pass_on_first_turn(self, endpoint: str) -> None:
        """The occasion that had it may have led nowhere, or have been met in the background."""
        own = [(self._app_map.sightings.best[each], self._lessons[each]) for each in self._occasions[endpoint]]
        if any(each.judged or (each.job and each.job.priority[0] == Tier.FIRST_VERDICT) for _, each in own):
            return
        for sighting, lessons in own:
            if lessons.job and not (lessons.ended or sighting.exchange.background):
                self._queue.move(lessons.job, _first_turn(sighting, lessons))
                return

    def _schedule(self, experiment: Experiment, lessons: _Lessons) -> None:
        sighting = self._sighting(experiment)
        exchange, later = sighting.exchange, sighting.team is None and not sighting.in_focus
        order = KINDS[experiment.name].order[not exchange.writes] - self._shares_its_trial(experiment, sighting)
        # An empty cell of the grid goes before another way to a read whose cell is filled.
        repeats = not exchange.writes and self._results.is_under_way(experiment)
        order += 2 * (later + lessons.has_failed) - 2 + _REPEAT_ORDER * repeats
        priority: Priority = (Tier.FURTHER, order, not exchange.writes)
        if exchange.background and experiment.occasion.by != "poll":
            is_first = not (exchange.writes or repeats or lessons.ended)
            priority = (Tier.FURTHER, _UNJUDGED_BACKGROUND_ORDER if is_first else _BACKGROUND_ORDER, later)
        elif not lessons.judged and len(lessons.ended) < 2:
            is_new = experiment.occasion.by == "commit" or not self._results.is_under_way(experiment)
            further = (Tier.FURTHER, 1 if exchange.writes or not later else _REPEAT_ORDER, True)
            priority = _first_turn(sighting, lessons) if is_new else further
        # The walk may yet find a better way to it.
        may_improve = sighting.odd or exchange.background or not exchange.succeeded
        lessons.job = self._queue.add(
            priority,
            partial(self._run, experiment),
            after_walk=may_improve or self._writes_live(experiment),
            shares=(sighting.action, experiment.name),
        )

    def _shares_its_trial(self, experiment: Experiment, sighting: Sighting) -> bool:
        """A fault that names no endpoint fills a cell for each read of its step, unless they follow a write."""
        if any(each.endpoint for each in experiment.faults):
            return False
        best = self._app_map.sightings.best.values()
        asked = [each.exchange for each in best if each.action == sighting.action and each.exchange.is_data]
        return len({each.endpoint for each in asked}) > 1 and not any(each.writes for each in asked)

    def _writes_live(self, experiment: Experiment) -> bool:
        sighting = self._sighting(experiment)
        needs_its_own_half = sighting.healthy is None or (experiment.next_step and experiment.faults[0].first_only)
        return bool(needs_its_own_half) and self._app_map.writes_on(sighting.route.short)

    async def _run(self, planned: Experiment) -> None:
        occasion, sighting = planned.occasion, self._sighting(planned)
        lessons = self._lessons.setdefault(occasion, _Lessons())
        if self._queue.is_walking and self._writes_live(planned):
            self._queue.add((Tier.FURTHER, 0, False), partial(self._run, planned), after_walk=True)
            return
        # The occasion may have a better journey by now.
        experiment = planned if planned.sighting else self._planner.experiment(KINDS[planned.name], occasion, sighting)
        started = clock()
        verdict = lessons.dead_end or (experiment and await self._try(experiment, planned, sighting, lessons))
        has_no_rival = planned.next_step and verdict and verdict.reason == "unreachable" and lessons.judged
        if experiment is None or has_no_rival:
            self._results.forget(planned)
        elif verdict:
            self._results.settle(planned, sighting, verdict)
        if self._queue.is_walking and not lessons.dead_end:
            self._seconds = [*self._seconds[-20:], (clock() - started) / 1000]
        lessons.ended.add(planned.name)
        lessons.judged |= set() if verdict and verdict.reason else {planned.name}
        lessons.job = None
        self._go_on(occasion, lessons)
        self._pass_on_first_turn(occasion.endpoint)

    def _go_on(self, occasion: Occasion, lessons: _Lessons) -> None:
        planned = self._results.names_for(occasion)
        for experiment in list(lessons.waiting):
            kind = KINDS[experiment.name]
            if any(name in planned and name not in lessons.ended for name in kind.follows):
                continue
            lessons.waiting.remove(experiment)
            if kind.follows and lessons.judged >= set(kind.follows) and (why := kind.is_implied(lessons.retried)):
                self._results.settle(experiment, self._sighting(experiment), Verdict(why, "implied"))
                continue
            self._schedule(experiment, lessons)
            if not lessons.judged and len(lessons.ended) < 2:
                return  # One more try at a first verdict, before the rest take their turns.

    async def _try(
        self, experiment: Experiment, planned: Experiment, sighting: Sighting, lessons: _Lessons
    ) -> Verdict | None:
        """None where there are findings, whose proof then decides."""
        verdict = Verdict("its controls were gone when ABE came back", "unreachable")
        stored = self._shared.stored_half(sighting)
        ways = [each for each in sighting.route.journeys(self._app_map.prelude) if each not in lessons.broken_ways]
        for number, way in enumerate([sighting.route.short] if stored else ways):
            journey, faults = experiment.on(way)
            plain = without_impatience(journey)
            if self._queue.is_walking and way != sighting.route.short and self._app_map.writes_on(way):
                self._queue.add((Tier.FIRST_VERDICT, 3, True), partial(self._run, planned), after_walk=True)
                return Verdict("its turn came too late", "no_time")
            healthy = stored if stored and plain == way else await self._shared.healthy_half(plain)
            if not healthy.complete and len(healthy.observations) > len(way):
                break  # The way is sound, and no other would bring the step that is to follow it.
            if not healthy.complete:
                continue
            is_about_it = experiment.occasion.by not in ("page", "socket", "poll") and not sighting.exchange.background
            if is_about_it and (
                trouble := healthy_trouble(healthy.observations[len(way) - 1], sighting.exchange.endpoint)
            ):
                verdict = trouble
                continue
            lessons.broken_ways.update(ways[:number])
            self._search_for_polls(experiment.occasion, sighting, healthy)
            journey = replace(experiment, next_step=healthy.journey[-1] if experiment.next_step else None).on(
                healthy.journey[: len(way)]
            )[0]
            return await self._judge(journey, faults, healthy, planned, lessons)
        if not experiment.next_step:
            lessons.dead_end = verdict
            self._app_map.journeys_skipped += verdict.reason == "unreachable"
            if not planned.sighting:
                self._app_map.sightings.open_directly(planned.occasion)
        return verdict

    async def _judge(
        self, journey: Journey, faults: Sequence[Fault], healthy: Trial, planned: Experiment, lessons: _Lessons
    ) -> Verdict | None:
        sighting = self._sighting(planned)
        is_offline_app = self._runtime.driver.setup.habits.has_service_worker and faults[0].kind == "offline"
        saves_twice = sighting.exchange.writes and planned.next_step and faults[0].first_only
        if saves_twice or any(each.profile for each in faults) or (is_offline_app and not healthy.writes):
            self._queue.stop_sharing()
            trial, healthy = await self._trials.live(journey, faults, healthy)
        elif outcome := await self._try_in_a_group(faults, healthy, planned):
            lessons.retried |= outcome[1]
            return outcome[0]
        else:
            if faults[0].endpoint:
                self._queue.stop_sharing()
            trial, healthy = await self._shared.on_recording(journey, faults, healthy)
            # Some pages do not run on a recording, as when they wait for a socket to speak of their own request.
            did_not_run = not trial.complete or not was_hit(Pair(trial, healthy))
            if did_not_run and healthy.last.sockets and not (healthy.writes and faults[0].kind == "delay"):
                if self._queue.is_walking and healthy.writes:
                    self._queue.add((Tier.FIRST_VERDICT, 3, True), partial(self._run, planned), after_walk=True)
                    return NO_TIME
                trial, healthy = await self._trials.live(journey, faults, healthy)
        if not trial.observations:
            return Verdict("the page closed or never loaded", "unreachable")
        pair = Pair(trial, healthy)
        findings = judge_fault(trial, healthy, self._runtime.typed) if trial.complete else []
        lessons.retried |= was_retried(pair, sighting.exchange.endpoint)
        if any(each.profile for each in faults) and trial.complete and pair.step.asked and not was_slowed(pair):
            self._runtime.warn(
                "This Chromium did not slow the network down, so the profile shows nothing. Try another."
            )
            return Verdict("the network was not slowed down", "not_sent")
        verdict = None if findings else verdict_on(pair)
        self._groups.learn(healthy, sighting.exchange, verdict)
        if verdict:
            return verdict
        lessons.has_failed |= bool(pair.broken) and findings[0].severity != "low"
        self._prove(findings, pair, planned, sighting)
        return None

    async def _try_in_a_group(self, faults: Sequence[Fault], healthy: Trial, planned: Experiment) -> Outcome | None:
        fault, endpoints = faults[0], {each.endpoint for each in healthy.last.asked}
        if planned.sighting or planned.next_step or not fault.endpoint or not KINDS[planned.name].may_be_grouped:
            return None
        occasions = {each: planned.occasion._replace(endpoint=each) for each in endpoints}
        waiting = {
            endpoint: fault.model_copy(update={"endpoint": endpoint})
            for endpoint, occasion in occasions.items()
            if occasion in self._lessons and planned.name not in self._lessons[occasion].ended
        }
        run = partial(self._trials.on_recording, healthy.journey, healthy=healthy)
        if fault.kind == "delay":
            verdict = await self._delays.verdict(healthy, fault.endpoint, waiting, run)
            return verdict and (verdict, False)
        return await self._groups.outcome(healthy, self._sighting(planned).exchange, fault, waiting, run)

    def _search_for_polls(self, occasion: Occasion, sighting: Sighting, healthy: Trial) -> None:
        async def search() -> None:
            for exchange in await self._trials.polls(healthy):
                found = replace(sighting, exchange=exchange, healthy=healthy, route=Route.exactly(healthy.journey))
                self._app_map.sightings.keep(Occasion(exchange.endpoint, "poll"), found)

        chaos, searched = self._runtime.settings.network_chaos, self._searched_for_polls
        is_wanted = chaos.sweeps and any(KINDS[name].lets_pass for name in chaos.faults or KINDS)
        if (
            is_wanted
            and occasion.by == "load"
            and healthy.journey not in searched
            and len(searched) < _MOST_PAGES_FOR_POLLS
        ):
            searched.add(healthy.journey)
            self._queue.add((Tier.FURTHER, _POLLS_ORDER, True), search)
