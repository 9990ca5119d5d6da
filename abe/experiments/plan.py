"""Which experiments to run, and in which order."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from abe.config.settings import NetworkChaos, Shard
from abe.detect.pair import is_telemetry
from abe.explore.app_map import AppMap, Sighting
from abe.model.endpoints import endpoint_name, fold_names
from abe.model.faults import Fault
from abe.model.patterns import matches
from abe.model.steps import Journey, Step

SWEEP_DELAY_MS = 6500
TIMEOUT_MS = 3000
MOST_PAGES = 40
AT_ONCE = -1  # a round that runs beside the others


@dataclass(frozen=True)
class Experiment:
    endpoint: str
    name: str  # its column in the grid
    journeys: tuple[Journey, ...]  # ways to the step that is faulted, best first
    faults: tuple[Fault, ...]
    round: int = 0  # every endpoint has its turn in one round before the next begins
    follow_up: Step | None = None  # done while the faulted step still waits; None with `again` repeats that step
    again: bool = False
    written: frozenset[str] = frozenset()  # the endpoints that its journey writes to
    by_team: bool = False
    family: str = ""  # the endpoint with names of records folded, since shards may have met different ones

    @property
    def writes(self) -> bool:
        return bool(self.written)

    def on(self, journey: Journey) -> tuple[Journey, tuple[Fault, ...]]:
        faults = tuple(fault.model_copy(update={"from_step": len(journey)}) for fault in self.faults)
        extra = journey[-1] if self.again else self.follow_up
        return (*journey, extra.model_copy(update={"overlaps": True})) if extra else journey, faults

    def belongs_to(self, shard: Shard | None) -> bool:
        digest = hashlib.sha256(f"{self.family or self.endpoint}\n{self.name}".encode()).digest()
        return shard is None or int.from_bytes(digest[:4]) % shard.count == shard.index - 1


def _turn(experiment: Experiment) -> tuple[int, bool, bool, int]:
    # What waits longest starts first, and of those the races, which are few.
    order = ("second click", "overtaken", "delay", "offline")
    rank = order.index(experiment.name) if experiment.name in order else len(order)
    return experiment.round, not experiment.by_team, not experiment.writes, rank


class Planner:
    def __init__(self, chaos: NetworkChaos, app_map: AppMap, to_user: Callable[[str], str]) -> None:
        self.warnings: list[str] = []
        self._chaos, self._app_map, self._to_user = chaos, app_map, to_user
        self._slugs = app_map.slugs
        self._actions = self._one_of_each(app_map.by_action.values())
        self._loads = self._one_of_each(app_map.by_load.values())

    def plan(self) -> list[Experiment]:
        experiments = [*self._named(), *(self._sweep() if self._chaos.sweeps else ())]
        # The sweep may plan again, for a later round, what the settings have named.
        once: dict[Experiment, Experiment] = {}
        for experiment in sorted(experiments, key=_turn):
            once.setdefault(replace(experiment, round=0), experiment)
        return list(once.values())

    def _one_of_each(self, sightings: Iterable[Sighting]) -> list[Sighting]:
        chosen: dict[str, Sighting] = {}
        for sighting in sorted(sightings, key=lambda each: (each.cost, each.exchange.endpoint)):
            chosen.setdefault(fold_names(sighting.exchange.endpoint, self._slugs), sighting)
        return list(chosen.values())

    def _try(self, sighting: Sighting, *faults: Fault, round: int = 0, name: str = "") -> Experiment:
        journeys = sighting.route.journeys(self._app_map.prelude)
        own = [sighting.exchange.endpoint] if sighting.exchange.writes else []
        written = frozenset([*own, *filter(None, map(self._app_map.writing_steps.get, journeys[0]))])
        name = name or " + ".join(fault.name for fault in faults)
        endpoint = sighting.exchange.endpoint
        family = fold_names(endpoint, self._slugs)
        return Experiment(
            endpoint, name, journeys, faults, round, written=written, by_team=sighting.by_team, family=family
        )

    def _named(self) -> Iterator[Experiment]:
        chaos = self._chaos
        whole: list[Fault] = []
        if chaos.profile != "none":
            offline = chaos.profile == "offline"
            whole = [Fault(kind="offline") if offline else Fault(kind="throttle", profile=chaos.profile)]
            pages = [] if offline else self._one_of_each(self._app_map.loads.values())[:MOST_PAGES]
            pages = [
                page for page in pages if page.exchange.status == 200 and page.exchange.content_type == "text/html"
            ]
            asked = [each for each in self._actions if not each.exchange.background]
            # The first page goes first: it is what every visitor meets.
            yield from (self._try(page, *whole, round=1 if rank else AT_ONCE) for rank, page in enumerate(pages))
            yield from (self._try(each, *whole) for each in {each.route: each for each in reversed(asked)}.values())
        targeted = [Fault(kind="unavailable", pattern=pattern) for pattern in chaos.blocked_endpoints]
        targeted += [Fault(kind="delay", pattern=slow.pattern, delay_ms=slow.delay_ms) for slow in chaos.slow_endpoints]
        for fault in targeted:
            hit = self._hit_by(fault, [*self._actions, *self._loads])
            hit = hit or self._hit_by(fault, self._app_map.variants.values())[:5]
            if not hit and (hit := self._hit_by(fault, self._app_map.files.values())[:5]):
                fault = fault.model_copy(update={"assets": True})
            if not hit:
                seen = ", ".join(sorted(self._app_map.by_action.keys() | self._app_map.by_load.keys())[:25]) or "none"
                self.warnings.append(f"The pattern {fault.pattern} matched no request. Endpoints seen: {seen}.")
            for sighting in hit:
                yield self._try(sighting, fault)
                if fault.kind == "delay" and sighting in self._actions:
                    yield from self._races(sighting, fault)
                others = [
                    each for each in (*whole, *targeted) if each.pattern != fault.pattern and each.kind != "offline"
                ]
                if others:
                    yield self._try(sighting, fault, *others, round=2, name="together")

    def _hit_by(self, fault: Fault, sightings: Iterable[Sighting]) -> list[Sighting]:
        return [each for each in sightings if matches(fault.pattern or "", self._to_user(each.exchange.url))]

    def _sweep(self) -> Iterator[Experiment]:
        for sighting in sorted((*self._actions, *self._loads), key=lambda each: (not each.exchange.is_data, each.cost)):
            exchange = sighting.exchange
            endpoint = exchange.endpoint
            yield self._try(sighting, Fault(kind="unavailable", endpoint=endpoint, html_body=True))
            if exchange.background or is_telemetry(exchange):
                continue
            delay = Fault(kind="delay", endpoint=endpoint, delay_ms=SWEEP_DELAY_MS)
            if sighting in self._actions:
                yield from self._races(sighting, delay)
                yield self._try(sighting, Fault(kind="offline"), round=1)
            yield self._try(sighting, Fault(kind="drop", endpoint=endpoint), round=1)
            yield self._try(sighting, delay, round=1)
            yield self._try(sighting, Fault(kind="timeout", endpoint=endpoint, delay_ms=TIMEOUT_MS), round=2)
            yield self._try(sighting, Fault(kind="flaky", endpoint=endpoint), round=2)
        for sighting in self._app_map.files.values():
            script = sighting.exchange
            if script.kind == "script" and not script.own and script.succeeded:
                yield self._try(sighting, Fault(kind="drop", endpoint=script.endpoint, assets=True))
        for url, route in self._app_map.sockets.items():
            fault = Fault(kind="socket_close", endpoint=endpoint_name("WS", url))
            yield Experiment(fault.endpoint or "", fault.name, route.journeys(self._app_map.prelude), (fault,))

    def _races(self, sighting: Sighting, delay: Fault) -> Iterator[Experiment]:
        step, exchange = sighting.route.short[-1], sighting.exchange
        if exchange.background or not exchange.is_data:
            return
        if exchange.writes and step.action_type in ("click", "press"):
            yield replace(self._try(sighting, delay, round=1, name="second click"), again=True)
        newer = self._newer_question(sighting)
        if newer and not (exchange.writes and step.action_type in ("click", "press")):
            held = delay.model_copy(update={"first_only": True})
            yield replace(self._try(sighting, held, round=1, name="overtaken"), follow_up=newer)

    def _newer_question(self, sighting: Sighting) -> Step | None:
        step = sighting.route.short[-1]
        if step.action_type == "fill":
            # One letter finds more than a made-up phrase does, so the two answers differ.
            return step.model_copy(update={"value": "e" if step.value != "e" else "zq"})
        rivals = self._app_map.readers.get(sighting.signature, [])
        return next((each for each in rivals if each != step and each.action_type == step.action_type), None)
