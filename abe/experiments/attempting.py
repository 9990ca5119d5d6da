"""Carries out one experiment: finds a way to its request, gathers the evidence, and has it judged."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from abe.evidence.evidence import Evidence
from abe.evidence.observations import Trial
from abe.experiments.plan import Experiment
from abe.explore.app_map import AppMap
from abe.explore.sightings import Sighting
from abe.faults import kind_of
from abe.gather import protocol
from abe.gather.trials import Trials
from abe.judge.cell import UNFINISHED, Judgement, Verdict, healthy_trouble, judge
from abe.model.faults import Fault
from abe.model.steps import Journey, without_impatience


class MustWait(Exception):
    """The experiment would change the app's data, which has to wait until the walk has ended."""


class Outcome(NamedTuple):
    judgement: Judgement
    evidence: Evidence | None = None


@dataclass
class Ways:
    """What is known of the ways to one request."""

    broken: set[Journey] = field(default_factory=set)  # for which a longer one has stood in
    dead_end: Verdict | None = None  # No way leads to it any more.
    unfinished: Trial | None = None  # the walk's healthy half, if that has turned out to have ended too early


def _is_sent_twice(evidence: Evidence) -> bool:
    """A form or a message has no header for a key, so only the server can tell what comes of its repeat."""
    trial = evidence.faulted
    steps = trial.observations[-2 if trial.journey[-1].overlaps else -1 :]
    sent = [
        *(each for step in steps for each in step.writes),
        *(trial.retried.writes if evidence.was_sent_later and trial.retried else ()),
    ]
    came = Counter(each.endpoint for each in sent if each.transport != "script" and (each.succeeded or each.taken))
    usual = Counter(each.endpoint for each in evidence.healthy_step.writes)
    return not evidence.is_withheld and any(count > usual[endpoint] > 0 for endpoint, count in came.items())


class Attempts:
    def __init__(self, trials: Trials, app_map: AppMap) -> None:
        self._trials, self._app_map = trials, app_map
        self._healthy: dict[Journey, asyncio.Future[Trial]] = {}

    def writes_live(self, experiment: Experiment, sighting: Sighting) -> bool:
        needs_its_own_half = sighting.healthy is None or (experiment.next_step and experiment.faults[0].first_only)
        return bool(needs_its_own_half or kind_of(experiment.faults[0]).needs_an_onlooker) and self._app_map.writes_on(
            sighting.route.short
        )

    async def attempt(self, experiment: Experiment, sighting: Sighting, ways: Ways, is_walking: bool) -> Outcome:
        verdict = Verdict("its controls were gone when ABE came back", "unreachable")
        stored = sighting.healthy if sighting.exchange.is_healthy and sighting.healthy is not ways.unfinished else None
        left = [each for each in sighting.route.journeys(self._app_map.prelude) if each not in ways.broken]
        for number, way in enumerate([sighting.route.short] if stored else left):
            is_a_detour = way != sighting.route.short and self._app_map.writes_on(way)
            if is_walking and (is_a_detour or self.writes_live(experiment, sighting)):
                raise MustWait
            journey, faults = experiment.on(way)
            plain = without_impatience(journey)
            healthy = stored if stored and plain == way else await self._healthy_half(plain)
            if not healthy.complete and len(healthy.observations) > len(way):
                break  # The way is sound, and no other would bring the step that is to follow it.
            if not healthy.complete:
                continue
            is_sent_by_it = experiment.occasion.by not in ("page", "socket", "poll", "fault")
            is_about_it = is_sent_by_it and not sighting.exchange.background
            if is_about_it and (
                trouble := healthy_trouble(healthy.observations[len(way) - 1], sighting.exchange.endpoint)
            ):
                verdict = trouble
                continue
            ways.broken.update(left[:number])
            self._app_map.proven_ways[sighting.route] = way
            # With the words that the healthy half typed, for which its recording has the answers.
            as_recorded = replace(experiment, next_step=healthy.journey[-1] if experiment.next_step else None)
            evidence = await self._gather(
                as_recorded.on(healthy.journey[: len(way)])[0], faults, healthy, sighting, is_walking
            )
            judgement = self._judge(evidence, experiment, sighting)
            if judgement.verdict == UNFINISHED and healthy is stored and not healthy.writes:
                ways.unfinished = stored
                return await self.attempt(experiment, sighting, ways, is_walking)
            return Outcome(judgement, evidence)
        if not experiment.next_step:
            ways.dead_end = verdict
            self._app_map.journeys_skipped += verdict.reason == "unreachable"
        return Outcome(Judgement(verdict))

    async def _healthy_half(self, journey: Journey) -> Trial:
        """One that failed is run again for the next experiment."""
        if journey not in self._healthy:
            writes = self._app_map.writes_on(journey)
            done = self._trials.with_fresh_words(journey) if writes else journey
            self._healthy[journey] = asyncio.ensure_future(self._trials.healthy(done, writes=writes))
        healthy = await self._healthy[journey]
        if not healthy.complete or any(each.failed or each.status == 409 for each in healthy.last.asked if each.own):
            self._healthy.pop(journey, None)
        return healthy

    async def _gather(
        self, journey: Journey, faults: Sequence[Fault], healthy: Trial, sighting: Sighting, is_walking: bool
    ) -> Evidence:
        trials, fault = self._trials, faults[0]
        is_offline_app = trials.runtime.driver.setup.habits.has_service_worker and fault.kind == "offline"
        saves_twice = sighting.exchange.writes and fault.kind == "delay" and journey[-1].overlaps and fault.first_only
        is_live = saves_twice or kind_of(fault).needs_an_onlooker or any(each.profile for each in faults)
        if is_live or (is_offline_app and not healthy.writes):
            return await protocol.live(trials, journey, faults, healthy)
        evidence = await protocol.on_recording(trials, journey, faults, healthy)
        # Some pages do not run on a recording, as when they wait for a socket to speak of their own request.
        has_run = evidence.faulted.complete and evidence.was_hit
        # Nor can anyone log in on a recording, to see whether the draft is still there.
        needs_a_login = has_run and kind_of(fault).ends_login and evidence.asks_to_log_in and healthy.writes
        needs_the_server = needs_a_login or (has_run and _is_sent_twice(evidence))
        if not needs_the_server and (has_run or not healthy.last.sockets or (healthy.writes and fault.kind == "delay")):
            return evidence
        if is_walking and healthy.writes:
            raise MustWait
        return await protocol.live(trials, journey, faults, healthy)

    def _judge(self, evidence: Evidence, experiment: Experiment, sighting: Sighting) -> Judgement:
        if not evidence.faulted.complete:
            return judge(evidence)
        if any(each.profile for each in experiment.faults) and evidence.step.asked and not evidence.was_slowed:
            self._trials.runtime.warn(
                "This Chromium did not slow the network down, so the profile shows nothing. Try another."
            )
            return Judgement(Verdict("the network was not slowed down", "not_sent"))
        if sighting.brought_by and not any(each.endpoint == sighting.exchange.endpoint for each in evidence.hit):
            return Judgement(Verdict("the first fault did not bring the request again", "not_sent"))
        return judge(evidence, sighting.exchange.endpoint if experiment.occasion.by != "page" else None)
