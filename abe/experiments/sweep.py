"""Turns each request that the walk meets into experiments, gives each its turn, and keeps their results."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from abe.browser.channel import clock
from abe.evidence.evidence import Evidence
from abe.evidence.observations import Trial
from abe.experiments import order
from abe.experiments.attempting import Attempts, MustWait, Outcome, Ways
from abe.experiments.plan import Experiment, Planner
from abe.experiments.queue import Job, Priority, Queue, Tier
from abe.experiments.results import Results
from abe.experiments.scope import why_left_out
from abe.explore.app_map import AppMap
from abe.explore.routes import Route
from abe.explore.sightings import Occasion, Sighting
from abe.faults import KINDS
from abe.gather.trials import Trials
from abe.judge.cell import NOT_APPLICABLE, Judgement, Verdict
from abe.judge.words import REPORTS_AN_ERROR
from abe.model.anomalies import Finding
from abe.model.steps import Journey
from abe.model.stored_map import State
from abe.runtime.runtime import Runtime, core_count

_MOST_PAGES_FOR_POLLS = 12
_TRIES_AT_A_FIRST_VERDICT = 2  # for one occasion, before the rest take their turns
_LEAST_WALKING_SHARE = 0.4
_WALKING_SHARE_FOR_SAVES = 0.65
_SHORTEST_WALK_SECONDS = 10
_RESERVE_SHARE = 0.12  # of the run's time, for what the waiting experiments will find
# How long a job takes, in experiments. A proof is two trials, in fresh contexts and with a real clock. A first verdict
# brings further faults.
_COSTS = {Tier.PROOF: 4, Tier.FIRST_VERDICT: 2}

Prover = Callable[[Sequence[Finding], Evidence, Experiment, Sighting], None]


@dataclass
class _Lessons:
    """What the experiments on one occasion have shown so far."""

    judged: set[str] = field(default_factory=set)
    due: set[str] = field(default_factory=set)  # in this run
    ended: set[str] = field(default_factory=set)
    waiting: list[Experiment] = field(default_factory=list)
    first: tuple[Experiment, Job] | None = None  # the one that is to give it a verdict, until that has ended
    ways: Ways = field(default_factory=Ways)
    retried: bool = False
    has_failed: bool = False

    @property
    def wants_a_verdict(self) -> bool:
        return not self.judged and len(self.ended) < _TRIES_AT_A_FIRST_VERDICT


class Sweep:
    def __init__(self, runtime: Runtime, app_map: AppMap, queue: Queue, results: Results, prove: Prover) -> None:
        self._runtime, self._app_map, self._queue, self._results, self._prove = runtime, app_map, queue, results, prove
        self._planner = Planner(runtime.settings, app_map, runtime.address.to_user)
        self._trials = Trials(runtime, "chaos", proves=False, fills_cells=True)
        self._attempts = Attempts(self._trials, app_map)
        self._lessons: dict[Occasion, _Lessons] = {}
        self._occasions: dict[str, list[Occasion]] = defaultdict(list)  # by endpoint
        self._leaders: dict[str, Occasion] = {}  # by endpoint: the occasion that gives it its first verdict
        self._searched_for_polls: set[Journey] = set()
        self._seconds = [1.0]  # of the last experiments
        if runtime.settings.network_chaos.sweeps:
            app_map.sightings.on_kept = self._meet

    def needs_the_rest_of_the_time(self, has_saves_left: bool) -> bool:
        """Writes come first, so the walk may go on longer while it `has_saves_left` to reach."""
        budget, need = self._runtime.budget, self._need(order.is_worth_ending_the_walk)
        if not self._app_map.memory.explores_all:  # That walk comes to an end, and is about what has changed.
            need = self._need(order.is_worth_more_than_new_saves)
        elif has_saves_left:
            for_further_faults = min(need, budget.seconds * (1 - _WALKING_SHARE_FOR_SAVES))
            need = max(for_further_faults, self._need(order.is_worth_more_than_new_saves))
        return budget.left_for_testing() < need

    def has_time_to_spare(self) -> bool:
        """For more exploring, since testing what was found has been quicker than it seemed."""
        chaos = self._runtime.settings.network_chaos
        goes_first = (
            order.is_worth_ending_the_walk if self._app_map.memory.explores_all else order.gives_a_first_verdict
        )
        has_caught_up = not any(map(goes_first, self._queue.waiting))
        spare = self._runtime.budget.left_for_testing() - self._need(goes_first)
        return has_caught_up and spare > _SHORTEST_WALK_SECONDS and not (chaos.enabled and chaos.names_faults)

    def _need(self, counts: Callable[[Priority], bool]) -> float:
        """The seconds for the work that waits, and for what it will find."""
        budget, waiting = self._runtime.budget, list(filter(counts, self._queue.waiting))
        # The proofs of writes take turns, where all other work shares the cores.
        in_turn = sum(tier == Tier.PROOF and not reads for tier, _, reads in waiting) * _COSTS[Tier.PROOF]
        shared = sum(_COSTS.get(tier, 1) for tier, _, _ in waiting) - in_turn + len(self._app_map.suspicions) * 2
        need = (in_turn + shared / core_count()) * sum(self._seconds) / len(self._seconds)
        need += max(budget.seconds * _RESERVE_SHARE, 1.5 * self._queue.proof_reserve)
        chaos = self._runtime.settings.network_chaos
        need = budget.seconds if chaos.enabled and chaos.names_faults else need
        return min(need, budget.seconds * (1 - _LEAST_WALKING_SHARE))

    def add_named(self) -> None:
        for experiment in self._planner.named():
            sighting = self._sighting(experiment)
            if self._enter(experiment, sighting):
                priority = order.of_a_named_fault(
                    is_a_page=experiment.occasion.by == "page",
                    is_the_first=sighting.action <= 1,
                    is_combined=experiment.name == "together",
                    writes=sighting.exchange.writes,
                )
                self._queue.add(priority, partial(self._run, experiment))
        for warning in self._planner.warnings:
            self._runtime.warn(warning)

    def add_late(self) -> None:
        """The run may have had to widen, and a look-alike to overtake a step with may have come after the step."""
        if not self._runtime.settings.network_chaos.sweeps:
            return
        for socket in sorted(self._runtime.driver.setup.habits.unread_sockets):
            self._runtime.warn(
                f"ABE cannot read the messages of {socket}, which are no text. It takes all that a step sends for one "
                "write, and can judge little but what happens when the socket is down."
            )
        for occasion in list(self._app_map.sightings.best):
            self._meet(occasion)
            lessons, known = self._lessons.get(occasion), self._results.names_for(occasion)
            late = [each for each in self._planner.sweep(occasion) if each.name not in known]
            if lessons and late:
                lessons.waiting += [each for each in late if self._enter(each, self._sighting(each))]
                lessons.due.update(each.name for each in lessons.waiting)
                self._go_on(occasion)

    def _sighting(self, experiment: Experiment) -> Sighting:
        return experiment.sighting or self._app_map.sightings.best[experiment.occasion]

    def _enter(self, experiment: Experiment, sighting: Sighting) -> bool:
        """Whether it is this run's to try."""
        verdict = why_left_out(self._runtime.settings, self._app_map, experiment, sighting)
        self._results.enter(experiment, sighting, verdict)
        return verdict is None

    def _state_in_the_map(self, experiment: Experiment) -> State | None:
        sent = self._app_map.memory.sent(experiment.occasion, self._sighting(experiment))
        return sent.states.get(experiment.name) if sent else None

    def _meet(self, occasion: Occasion) -> None:
        sighting = self._app_map.sightings.best[occasion]
        if occasion not in self._lessons and (
            planned := [each for each in self._planner.sweep(occasion) if self._enter(each, sighting)]
        ):
            put_off = ("unclear", "handled", "failed") if self._app_map.memory.explores_all else ("unclear",)
            planned.sort(key=lambda each: self._state_in_the_map(each) in put_off)
            self._lessons[occasion] = _Lessons(due={each.name for each in planned}, waiting=planned)
            self._occasions[occasion.endpoint].append(occasion)
            self._go_on(occasion)
        self._choose_leader(occasion.endpoint)

    def _choose_leader(self, endpoint: str) -> None:
        """The occasion that led may have come to nothing, or have been met in the background."""
        occasions, best = self._occasions[endpoint], self._app_map.sightings.best
        hopeful = [each for each in occasions if self._lessons[each].first and self._lessons[each].wants_a_verdict]
        if hopeful and not any(self._lessons[each].judged for each in occasions):
            self._leaders[endpoint] = min(hopeful, key=lambda each: best[each].exchange.background)
            for experiment, job in filter(None, (self._lessons[each].first for each in hopeful)):
                self._queue.move(job, self._priority(experiment))

    def _priority(self, experiment: Experiment) -> Priority:
        occasion, sighting = experiment.occasion, self._sighting(experiment)
        lessons, leads = self._lessons[occasion], self._leaders.get(occasion.endpoint, occasion) == occasion
        memory = self._app_map.memory
        sent = memory.sent(occasion, sighting)
        is_judged = memory.explores_all and sent is not None and sent.is_judged
        priority = order.of_a_fault(
            KINDS[experiment.name],
            sighting,
            is_first=lessons.wants_a_verdict and not is_judged and (leads or occasion.by == "commit"),
            is_second_opinion=lessons.has_failed or not (leads or sighting.exchange.writes),
        )
        return order.given_the_map(priority, self._state_in_the_map(experiment), is_an_update=memory.explores_all)

    def _go_on(self, occasion: Occasion) -> None:
        """Until an occasion has a verdict, its experiments go one at a time: each may show that its way is broken."""
        lessons = self._lessons[occasion]
        for experiment in list(lessons.waiting):
            kind, sighting = KINDS[experiment.name], self._sighting(experiment)
            if lessons.first or (lessons.due - lessons.ended).intersection(kind.follows):
                continue
            lessons.waiting.remove(experiment)
            if kind.follows and lessons.judged >= set(kind.follows) and (why := kind.is_implied(lessons.retried)):
                self._results.settle(experiment, sighting, Verdict(why, "implied"))
                continue
            # The walk may yet find a better way to it.
            is_doubtful = sighting.odd or sighting.was_sent_back
            may_improve = is_doubtful or sighting.exchange.background or not sighting.exchange.succeeded
            after_walk = may_improve or self._attempts.writes_live(experiment, sighting)
            job = self._queue.add(self._priority(experiment), partial(self._run, experiment), after_walk=after_walk)
            lessons.first = (experiment, job) if lessons.wants_a_verdict else None

    async def _run(self, planned: Experiment) -> None:
        occasion, sighting, started = planned.occasion, self._sighting(planned), clock()
        lessons = self._lessons.setdefault(occasion, _Lessons())
        # The occasion may have a better journey by now.
        experiment = planned if planned.sighting else self._planner.experiment(KINDS[planned.name], occasion, sighting)
        if experiment is None:
            self._results.forget(planned)
        elif sighting.exchange.withheld and not planned.sighting and KINDS[planned.name].needs_an_answer:
            self._results.settle(planned, sighting, Verdict("it needs an answer, and ABE withheld the write", "unsafe"))
        elif lessons.ways.dead_end:
            self._learn(planned, sighting, Outcome(Judgement(lessons.ways.dead_end)))
        else:
            try:
                outcome = await self._attempts.attempt(experiment, sighting, lessons.ways, self._queue.is_walking)
            except MustWait:
                self._queue.add(self._priority(planned), partial(self._run, planned), after_walk=True)
                return
            self._seconds = [*self._seconds[-20:], (clock() - started) / 1000]
            self._learn(planned, sighting, outcome)
        lessons.ended.add(planned.name)
        if lessons.first and lessons.first[0] is planned:
            lessons.first = None
        self._go_on(occasion)
        self._choose_leader(occasion.endpoint)

    def _learn(self, planned: Experiment, sighting: Sighting, outcome: Outcome) -> None:
        verdict, findings, evidence = outcome.judgement.verdict, outcome.judgement.findings, outcome.evidence
        lessons = self._lessons[planned.occasion]
        if lessons.ways.dead_end and not planned.sighting:
            self._app_map.sightings.open_directly(planned.occasion)
        if evidence and evidence.faulted.observations:
            self._results.keep_grounds(planned, outcome.judgement, evidence)
            lessons.retried |= evidence.was_retried(sighting.exchange.endpoint)
            self._search_for_polls(planned.occasion, sighting, evidence.healthy)
        if evidence and not findings and planned.occasion.by != "fault":
            self._meet_what_it_brought(sighting, evidence)
        if evidence and findings:
            lessons.has_failed |= bool(evidence.broken) and findings[0].severity != "low"
            self._prove(findings, evidence, planned, sighting)
        elif verdict == NOT_APPLICABLE or (planned.next_step and verdict.reason == "unreachable" and lessons.judged):
            self._results.forget(planned)  # As when there was no look-alike to overtake it with after all.
        else:
            self._results.settle(planned, sighting, verdict)
        if not verdict.reason:
            lessons.judged.add(planned.name)

    def _meet_what_it_brought(self, sighting: Sighting, evidence: Evidence) -> None:
        """A request that only a fault brings, such as the renewal of a token, is faulted in its turn."""
        faults, sightings = evidence.faulted.faults, self._app_map.sightings
        if not (self._runtime.settings.network_chaos.sweeps and len(faults) == 1 and evidence.broken):
            return
        for exchange in evidence.brought:
            is_new = exchange.endpoint not in self._app_map.paths and not REPORTS_AN_ERROR.search(exchange.endpoint)
            is_a_file = exchange.method == "GET" and "." in exchange.endpoint.rpartition("/")[2]  # such as a source map
            if is_new and exchange.succeeded and not is_a_file:
                sightings.keep(
                    Occasion(exchange.endpoint, "fault"), replace(sighting, exchange=exchange, brought_by=faults)
                )

    def _search_for_polls(self, occasion: Occasion, sighting: Sighting, healthy: Trial) -> None:
        async def search() -> None:
            for exchange in await self._trials.polls(healthy):
                found = replace(sighting, exchange=exchange, healthy=healthy, route=Route.exactly(healthy.journey))
                self._app_map.sightings.keep(Occasion(exchange.endpoint, "poll"), found)

        chaos, searched = self._runtime.settings.network_chaos, self._searched_for_polls
        is_wanted = chaos.sweeps and any(KINDS[name].is_of_a_poll for name in chaos.faults or KINDS)
        is_new = healthy.journey not in searched and len(searched) < _MOST_PAGES_FOR_POLLS
        if is_wanted and occasion.by == "load" and is_new:
            searched.add(healthy.journey)
            self._queue.add(order.SEARCH_FOR_POLLS, search)
