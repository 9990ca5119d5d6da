"""What the baseline pass learns about the app: which steps call which endpoints, and what went wrong on the way."""

import math
import random
import re
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from abe.config.settings import NamedJourney
from abe.evidence.observations import Capture, Observation
from abe.evidence.roles import call_of
from abe.explore.focus import Code, Focus
from abe.explore.graph import Graph
from abe.explore.kinds import Kinds
from abe.explore.memory import Memory
from abe.explore.novelty import Novelty
from abe.explore.record_names import RecordNames
from abe.explore.routes import Route
from abe.explore.sightings import MOST_SIGHTINGS, Occasion, Sighting, Sightings, socket_exchange
from abe.model.anomalies import Cause, Finding
from abe.model.endpoints import page_family
from abe.model.endpoints import route as route_of
from abe.model.made_up_values import plain, typed_in, without_words, words_in
from abe.model.steps import Journey, Step

MOST_SUSPICIONS = 200
_MOST_RENEWALS = 2
_MOST_STEPS_WITH_FILES = 10_000


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]{4,}", text.casefold())) - {"post", "none"}


def place_of(step: Step, opening: Step) -> tuple[str, Step | None]:
    """The same for all records of a page."""
    return without_words(page_family(opening.url or "")), None if step.action_type == "navigate" else plain(step)


@dataclass
class Suspicion:
    """A finding that has yet to be confirmed."""

    finding: Finding
    routes: list[Route]
    trail: Journey  # the steps that led to this observation
    observation: Observation
    capture: Capture
    action: int = 0  # the number of the action at which it first showed
    address_worked: int = 0  # the last action at which the very address that failed had answered well
    saves: tuple[tuple[int, Journey], ...] = ()  # the last writes before it
    broken_by: tuple[Journey, ...] = ()  # those of them that may have caused it


@dataclass
class AppMap:
    chance: random.Random  # for made-up words, by the seed
    focus: Focus | None = None
    memory: Memory = field(default_factory=Memory)
    code: Code | None = None  # if ABE notes which source files run
    files: dict[tuple[str, Step | None], set[str]] = field(default_factory=dict)  # by `place_of` a step
    proven_ways: dict[Route, Journey] = field(default_factory=dict)  # by which experiments have got to their request
    screens: set[str] = field(default_factory=set)
    graph: Graph = field(default_factory=Graph)
    kinds: Kinds = field(default_factory=Kinds)
    forms: set[str] = field(default_factory=set)
    paths: set[str] = field(default_factory=set)  # every endpoint of the app that was called, documents too
    writes: set[str] = field(default_factory=set)  # those of them that write
    links_followed: Counter[bool] = field(default_factory=Counter)  # by whether they loaded a whole page
    actions: int = 0
    retraced: int = 0  # of the actions, those on ways of the stored map
    journeys_skipped: int = 0
    stop_reason: str = ""
    first_trouble: str = ""  # why the first page gave nothing to explore
    wall: str = ""  # what stands before the first page, and what to do about it
    journey_ends: dict[int, str] = field(default_factory=dict)  # of the team's, by `id`: why it stopped, if it did
    prelude: Journey = ()
    sightings: Sightings = field(default_factory=Sightings)
    names: RecordNames = field(default_factory=RecordNames)
    readers: dict[str, list[Step]] = field(default_factory=dict)  # steps that only read, by their look-alikes
    always_refused: set[str] = field(default_factory=set)  # endpoints that answer 401 although the login holds
    dead_ends: set[Journey] = field(default_factory=set)  # their last step could not be done again
    writing_steps: set[Step] = field(default_factory=set)
    makers: dict[str, Journey] = field(default_factory=dict)  # the journey that saved each made-up word
    opened: set[str] = field(default_factory=set)  # the paths of all pages
    own_pages: dict[str, tuple[str, ...]] = field(default_factory=dict)  # the words of their records, by address
    worked: dict[str, int] = field(default_factory=dict)  # the last action at which a read, or its address, answered
    saves: deque[tuple[int, Journey]] = field(default_factory=lambda: deque(maxlen=8))
    suspicions: dict[Cause, Suspicion] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.novelty = Novelty(self.memory.controls.seen, self.kinds)

    def has_finished(self, journey: NamedJourney) -> bool:
        return self.journey_ends.get(id(journey)) == ""

    def is_dead_end(self, journey: Journey) -> bool:
        return any(journey[:length] in self.dead_ends for length in range(1, len(journey) + 1))

    def writes_on(self, journey: Journey) -> bool:
        return any(plain(step) in self.writing_steps for step in journey)

    def own_words_on(self, journey: Journey) -> set[str]:
        """Of the records of ABE's that it needs."""
        named = words_in(*(text for step in journey for text in (step.url, step.selector, step.label)))
        opened = (word for step in journey for word in self.own_pages.get(route_of(step.url or ""), ()) if step.url)
        return {*named, *opened} - set(typed_in(journey))

    def words_in_use(self) -> set[str]:
        """Of the records that experiments and proofs will come back to."""
        sightings = (each for each in self.sightings.best.values() if not call_of(each.exchange).deletes)
        routes = [*(each.route for each in sightings), *(each.routes[0] for each in self.suspicions.values())]
        return {word for each in routes for word in self.own_words_on(each.short)}

    def rival_of(self, sighting: Sighting) -> Step | None:
        """A look-alike of its step that asks for something else."""
        step, alike = sighting.route.short[-1], self.readers.get(sighting.signature, [])
        rivals = [each for each in alike if sighting.offered is None or each.selector in sighting.offered]
        rivals = [*filter(None, [self.memory.rivals.get(sighting.way or "")]), *rivals]
        return next((each for each in rivals if each != step and each.action_type == step.action_type), None)

    def saves_behind(self, journey: Journey) -> tuple[Journey, ...]:
        """The journeys that made the records which this one needs. On fresh data they have to come first."""
        needed = self.own_words_on(journey)
        return tuple(dict.fromkeys(save for word, save in self.makers.items() if word in needed))

    def saves_that_may_renew(self, journey: Journey, endpoint: str) -> list[Journey]:
        """The likeliest first: what made its records, or else a save that goes by the same word as its page."""
        if behind := self.saves_behind(journey):
            return [tuple(step for save in behind for step in save)]
        wanted = _words(f"{endpoint} {page_family(journey[0].url or '')}")
        writes = [
            each for each in self.sightings.best.values() if each.exchange.writes and not each.exchange.background
        ]
        others = [each for each in writes if each.exchange.method == "POST" and each.exchange.endpoint != endpoint]
        others.sort(key=lambda each: not wanted & _words(f"{each.exchange.endpoint} {each.route.short[-1].label}"))
        return list(dict.fromkeys(each.route.journeys(self.prelude)[0] for each in others))[:_MOST_RENEWALS]

    def _address_worked(self, finding: Finding, observation: Observation) -> int:
        failed = [each.url for each in observation.asked if each.endpoint == finding.symptom.endpoint and each.failed]
        return self.worked.get(failed[0], 0) if failed else 0

    def suspect_again(self, finding: Finding, route: Route, observation: Observation) -> None:
        """Keeps the shortest ways to it, but none that shows it only because a save has since broken the data."""
        known = self.suspicions[finding.cause]
        if known.address_worked or not self._address_worked(finding, observation):
            ranked = sorted({*known.routes, route}, key=lambda each: (each.length, len(each.trail), str(each)))
            known.routes = ranked[:3]

    def suspect(self, finding: Finding, route: Route, observation: Observation, capture: Capture) -> None:
        worked = self._address_worked(finding, observation)
        self.suspicions[finding.cause] = Suspicion(
            finding, [route], route.trail, observation, capture, self.actions, worked, tuple(self.saves)
        )

    def learn_files(self, observation: Observation, route: Route, files: set[str]) -> None:
        """A step that only leads to another page stands for opening that, too."""
        arrival = Step.navigate(observation.url)
        has_moved = observation.url != observation.url_before and not observation.writes
        for step, opening in [(observation.step, route.short[0]), *[(arrival, arrival)] * has_moved]:
            if (place := place_of(step, opening)) in self.files or len(self.files) < _MOST_STEPS_WITH_FILES:
                self.files.setdefault(place, set()).update(files)

    def _learn_health(self, observation: Observation, route: Route) -> None:
        for exchange in observation.asked:
            if exchange.succeeded and not exchange.writes and (exchange.role or exchange.top_level):
                names = (exchange.endpoint, exchange.url)
                self.worked |= {name: self.actions for name in names if name in self.worked or len(self.worked) < 3000}
        if observation.has_saved and not route.opens_generated_id:
            journey = route.journeys(self.prelude)[0]
            self.saves.append((self.actions, journey))
            self.makers |= dict.fromkeys(typed_in(journey) if len(self.makers) < MOST_SIGHTINGS else (), journey)

    def sighted(self, observation: Observation, whole: Sighting) -> Iterator[tuple[Occasion, Sighting]]:
        """Each request of a step. `whole` tells of the step."""
        if observation.guarded or observation.step.edited or observation.rate_limited:
            return
        route, documents = whole.route, [each for each in observation.exchanges if each.top_level]
        can_open = observation.url.startswith("http") and all(each.can_be_opened for each in documents)
        for exchange in observation.exchanges:
            occasion, sighting = (
                self.sightings.occasion(exchange, observation, route),
                replace(whole, exchange=exchange),
            )
            if occasion.by in ("page", "file", "load") and can_open and observation.step.action_type != "navigate":
                direct = Route((Step.navigate(observation.url),), route.trail, names=route.names)
                sighting = replace(sighting, route=direct, odd=False, healthy=None)
            elif occasion.by == "action" and can_open and observation.url != observation.url_before:
                sighting = replace(sighting, led_to=observation.url)
            is_no_call = occasion.by in ("page", "file")
            yield self.memory.place(occasion, replace(sighting, healthy=None) if is_no_call else sighting)
        for socket in map(socket_exchange, observation.sockets):
            yield self.memory.place(Occasion(socket.endpoint, "socket"), replace(whole, exchange=socket, healthy=None))

    def learn(self, observation: Observation, whole: Sighting) -> None:
        if observation.guarded or observation.step.edited or observation.rate_limited:
            return
        self._learn_health(observation, whole.route)
        if observation.on_link and route_of(observation.url) != route_of(observation.url_before):
            self.links_followed[observation.loaded] += 1
        if any(each.writes for each in observation.asked):
            self.writing_steps.add(plain(observation.step))
        for occasion, sighting in self.sighted(observation, whole):
            exchange = sighting.exchange
            if (exchange.role or (exchange.top_level and exchange.own)) and len(self.paths) < 5000:
                self.paths.add(exchange.endpoint if exchange.call else occasion.endpoint)
                self.writes.update([occasion.endpoint] if exchange.role == "write" else ())
            if occasion.by != "file" or len(self.sightings.best) < MOST_SIGHTINGS / 2:
                self.memory.learn(occasion, sighting, was_kept=self.sightings.keep(occasion, sighting))
        asked = [each for each in observation.asked if each.role or each.is_lazy_script]
        signature, odd = whole.signature, whole.odd
        # A read that does not wait for the step's write is asked for in its own right.
        written = min((each.ended or math.inf for each in asked if each.writes), default=math.inf)
        reads = not observation.loaded and not odd and any(not each.writes and each.started < written for each in asked)
        if reads and signature and len(self.readers) < MOST_SIGHTINGS:
            steps = self.readers.setdefault(signature, [])
            steps += [observation.step] if len(steps) < 12 and observation.step not in steps else []
