"""What the baseline pass learns about the app: which steps call which endpoints, and what went wrong on the way."""

import math
from collections import Counter, deque
from dataclasses import dataclass, field

from abe.explore.routes import Route
from abe.model.anomalies import Cause, Finding
from abe.model.endpoints import page_family
from abe.model.observations import Capture, Exchange, Observation
from abe.model.screens import Screen
from abe.model.steps import Journey, Step

MOST_SIGHTINGS = 400
MOST_SUSPICIONS = 200
FEWEST_SLUGS = 5


@dataclass(frozen=True)
class Sighting:
    """An endpoint, with the best journey whose last step calls it."""

    exchange: Exchange
    route: Route
    signature: str
    by_team: bool
    odd: bool

    @property
    def cost(self) -> tuple[bool, bool, bool, bool, tuple[bool, int, int]]:
        exchange = self.exchange
        return not exchange.succeeded, exchange.background, self.odd, not self.by_team, self.route.length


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
    screens: set[int] = field(default_factory=set)
    forms: set[str] = field(default_factory=set)
    paths: set[str] = field(default_factory=set)  # every endpoint of the app that was called, documents too
    actions: int = 0
    journeys_skipped: int = 0
    stop_reason: str = ""
    first_trouble: str = ""  # why the first page gave nothing to explore
    prelude: Journey = ()
    loads: dict[str, Sighting] = field(default_factory=dict)  # pages, by family
    by_action: dict[str, Sighting] = field(default_factory=dict)
    by_load: dict[str, Sighting] = field(default_factory=dict)
    files: dict[str, Sighting] = field(default_factory=dict)  # what the parser loads
    sockets: dict[str, Route] = field(default_factory=dict)
    readers: dict[str, list[Step]] = field(default_factory=dict)  # steps that only read, by their look-alikes
    variants: dict[str, Sighting] = field(default_factory=dict)  # by address, for globs that name an id or a query
    dead_ends: set[Journey] = field(default_factory=set)  # their last step could not be done again
    writing_steps: dict[Step, str] = field(default_factory=dict)  # with the endpoint that each writes to
    siblings: dict[tuple[str, str], set[str]] = field(default_factory=dict)  # ends of links, by look and parent path
    labels: set[str] = field(default_factory=set)  # of look-alike controls, which may name records in a path
    worked: dict[str, int] = field(default_factory=dict)  # the last action at which a read, or its address, answered
    saves: deque[tuple[int, Journey]] = field(default_factory=lambda: deque(maxlen=8))
    suspicions: dict[Cause, Suspicion] = field(default_factory=dict)

    @property
    def slugs(self) -> set[str]:
        """Parts of paths that name one of many records, as `ana` does in `/users/ana`."""
        return self.labels.union(*(names for names in self.siblings.values() if len(names) >= FEWEST_SLUGS))

    def is_dead_end(self, journey: Journey) -> bool:
        return any(journey[:length] in self.dead_ends for length in range(1, len(journey) + 1))

    def learn_names(self, screen: Screen) -> None:
        named = [each for each in screen.controls if each.kind in ("link", "click") and not each.furniture]
        alike = Counter(each.signature for each in named)
        if len(self.labels) < MOST_SIGHTINGS * 5:
            self.labels.update(each.label for each in named if alike[each.signature] > 2 and " " not in each.label)
        for control in screen.controls:
            parent, _, name = page_family(control.href).rstrip("/").rpartition("/")
            if control.kind == "link" and parent and not control.furniture and len(self.siblings) < MOST_SIGHTINGS:
                names = self.siblings.setdefault((control.signature, parent), set())
                names.update([name] if len(names) < 200 else [])

    def _address_worked(self, finding: Finding, observation: Observation) -> int:
        failed = [each.url for each in observation.asked if each.endpoint == finding.symptom.endpoint and each.failed]
        return self.worked.get(failed[0], 0) if failed else 0

    def suspect_again(self, finding: Finding, route: Route, observation: Observation) -> None:
        """Keeps the shortest ways to it, but none that shows it only because the data has since been spoilt."""
        known = self.suspicions[finding.cause]
        if known.address_worked or not self._address_worked(finding, observation):
            ranked = sorted({*known.routes, route}, key=lambda each: (each.length, len(each.trail), str(each)))
            known.routes = ranked[:3]

    def suspect(self, finding: Finding, route: Route, observation: Observation, capture: Capture) -> None:
        worked = self._address_worked(finding, observation)
        self.suspicions[finding.cause] = Suspicion(
            finding, [route], route.trail, observation, capture, self.actions, worked, tuple(self.saves)
        )

    def _learn_health(self, observation: Observation, route: Route) -> None:
        for exchange in observation.asked:
            if exchange.succeeded and not exchange.writes and (exchange.is_data or exchange.top_level):
                names = (exchange.endpoint, exchange.url)
                self.worked |= {name: self.actions for name in names if name in self.worked or len(self.worked) < 3000}
        if any(each.writes and each.succeeded for each in observation.asked) and not route.opens_generated_id:
            self.saves.append((self.actions, route.journeys(self.prelude)[0]))

    def learn(self, observation: Observation, route: Route, signature: str, by_team: bool, odd: bool) -> None:
        if observation.guarded or observation.step.edited:
            return
        self._learn_health(observation, route)
        if write := next((each for each in observation.asked if each.writes), None):
            self.writing_steps[observation.step] = write.endpoint
        asked = [each for each in observation.asked if each.is_data or each.is_lazy_script]
        for exchange in observation.exchanges:
            if (exchange.is_data or (exchange.top_level and exchange.own)) and len(self.paths) < 5000:
                self.paths.add(exchange.endpoint)
            if exchange.top_level:
                book = self.loads
            elif exchange.is_data or exchange.is_lazy_script:
                book = self.by_load if observation.loaded and not exchange.writes else self.by_action
            else:
                book = self.files
            opens_directly = book is not self.by_action and observation.url.startswith("http")
            opens_directly = opens_directly and not any(
                each.top_level and each.writes for each in observation.exchanges
            )
            direct = Route((Step.navigate(observation.url),), route.trail) if opens_directly else route
            if observation.step.action_type == "navigate":
                direct = route
            sighting = Sighting(exchange, direct, signature, by_team, odd and not opens_directly)
            known = book.get(exchange.endpoint)
            if sighting.cost < known.cost if known else len(book) < MOST_SIGHTINGS:
                book[exchange.endpoint] = sighting
            if exchange.is_data and len(self.variants) < MOST_SIGHTINGS:
                self.variants.setdefault(exchange.url, sighting)
        for url in observation.sockets:
            self.sockets.setdefault(url.partition("?")[0], route)
        # A read that does not wait for the step's write is asked for in its own right.
        written = min((each.ended or math.inf for each in asked if each.writes), default=math.inf)
        reads = not observation.loaded and not odd and any(not each.writes and each.started < written for each in asked)
        if reads and signature and len(self.readers) < MOST_SIGHTINGS:
            steps = self.readers.setdefault(signature, [])
            steps += [observation.step] if len(steps) < 12 and observation.step not in steps else []
