"""Trials that serve several experiments, and so are run once."""

import asyncio
from collections.abc import Sequence

from abe.detect.judge import judge_fault
from abe.detect.pair import Pair
from abe.detect.verdict import healthy_trouble
from abe.experiments.trials import Trials
from abe.explore.app_map import AppMap
from abe.explore.sightings import Sighting
from abe.model.faults import Fault
from abe.model.observations import Trial
from abe.model.steps import Journey

Halves = tuple[Trial, Trial]  # the faulted one, and the healthy one to compare it with


class SharedTrials:
    def __init__(self, trials: Trials, app_map: AppMap) -> None:
        self._trials, self._app_map = trials, app_map
        self._healthy: dict[Journey, asyncio.Future[Trial]] = {}
        self._faulted: dict[tuple[Journey, tuple[Fault, ...]], tuple[Trial, asyncio.Future[Halves]]] = {}
        self._harmless_sockets: set[Journey] = set()
        self._recorded_anew: dict[Journey, Trial] = {}

    def stored_half(self, sighting: Sighting) -> Trial | None:
        """The walk's own, unless a socket has shown that it is out of date."""
        stored, endpoint = sighting.healthy if sighting.exchange.succeeded else None, sighting.exchange.endpoint
        newer = stored and self._recorded_anew.get(stored.journey)
        return newer if newer and not healthy_trouble(newer.last, endpoint) else stored

    async def healthy_half(self, journey: Journey) -> Trial:
        """One that failed is run again for the next experiment."""
        if journey not in self._healthy:
            writes = self._app_map.writes_on(journey)
            done = self._trials.with_fresh_words(journey) if writes else journey
            self._healthy[journey] = asyncio.ensure_future(self._trials.healthy(done, writes=writes))
        healthy = await self._healthy[journey]
        if not healthy.complete or any(each.failed or each.status == 409 for each in healthy.last.asked if each.own):
            self._healthy.pop(journey, None)
        return healthy

    async def on_recording(self, journey: Journey, faults: Sequence[Fault], healthy: Trial) -> Halves:
        """A fault that names no endpoint, such as being offline, makes one trial for all the requests of a step."""
        asks_for_several = len({each.endpoint for each in healthy.last.asked}) > 1
        if any(each.endpoint or each.pattern for each in faults) or not asks_for_several:
            return await self._on_recording(journey, faults, healthy)
        key = (journey, tuple(faults))
        if key not in self._faulted or self._faulted[key][0] is not healthy:
            self._faulted[key] = (healthy, asyncio.ensure_future(self._on_recording(journey, faults, healthy)))
        return await self._faulted[key][1]

    async def _on_recording(self, journey: Journey, faults: Sequence[Fault], healthy: Trial) -> Halves:
        """A live socket may tell the page that its recorded data is old, which would pass for a word of the failure."""
        trial = await self._trials.on_recording(journey, faults, healthy)
        pair = Pair(trial, healthy)
        if healthy.writes or journey in self._harmless_sockets or not _may_be_the_sockets_doing(pair):
            return trial, healthy
        newer = await self._trials.healthy(healthy.journey, writes=False)
        if not newer.complete:
            return trial, healthy
        again = await self._trials.on_recording(journey, faults, newer)
        if again.complete and Pair(again, newer).news_of_the_fault == pair.news_of_the_fault:
            self._harmless_sockets.add(journey)
        self._recorded_anew[healthy.journey] = newer
        return again, newer


def _may_be_the_sockets_doing(pair: Pair) -> bool:
    has_heard_more = pair.trial.complete and pair.step.socket_words - pair.healthy.socket_words
    return bool(
        has_heard_more and pair.broken and pair.news_of_the_fault and not judge_fault(pair.trial, pair.twin, ())
    )
