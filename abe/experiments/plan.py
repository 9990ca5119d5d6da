"""Which experiments a request calls for."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from abe.config.settings import Settings, Shard
from abe.explore.app_map import AppMap
from abe.explore.sightings import Occasion, Sighting
from abe.faults import KINDS, kind_of, name_of
from abe.faults.kind import Kind, Target
from abe.model.endpoints import fold_names
from abe.model.faults import Fault
from abe.model.patterns import matches
from abe.model.steps import Journey, Step

MOST_PAGES = 40
_MOST_VARIANTS = 5
# What a development server adds to a page is not there for its users.
_DEVELOPMENT_TOOL = re.compile(
    r"(?<![a-z])(hmr|hot-update|livereload|devtools|react-refresh)(?![a-z])|/@vite/|/__nextjs"
)
_ASKED = ("commit", "typing", "write", "action")


@dataclass(frozen=True)
class Experiment:
    occasion: Occasion
    name: str  # of its kind, or of its column in the grid
    faults: tuple[Fault, ...]
    next_step: Step | None = None  # done while the faulted step still waits
    sighting: Sighting | None = None  # where it needs another than the occasion's best

    @property
    def is_named(self) -> bool:
        """By the settings."""
        return self.sighting is not None and self.occasion.by != "fault"

    @property
    def column(self) -> str:
        return KINDS[self.name].column if self.name in KINDS else self.name

    def on(self, way: Journey) -> tuple[Journey, tuple[Fault, ...]]:
        steps, start = kind_of(self.faults[0]).arrange(way)
        faults = tuple(fault.model_copy(update={"from_step": start}) for fault in self.faults)
        return (*steps, self.next_step.model_copy(update={"overlaps": True})) if self.next_step else steps, faults


def belongs_to(shard: Shard | None, sighting: Sighting) -> bool:
    """All faults of an endpoint share a healthy half, and so a shard. Shards may have met different records."""
    digest = hashlib.sha256(fold_names(sighting.exchange.endpoint, sighting.route.names).encode()).digest()
    return shard is None or int.from_bytes(digest[:4]) % shard.count == shard.index - 1


class Planner:
    def __init__(self, settings: Settings, app_map: AppMap, to_user: Callable[[str], str]) -> None:
        self.warnings: list[str] = []
        self._chaos, self._app_map, self._to_user = settings.network_chaos, app_map, to_user
        self._endpoints: dict[str, set[str]] = defaultdict(set)  # by kind, where that is tried on only a few
        for endpoint, sent in (each for way in app_map.memory.ways.values() for each in way.sends.items()):
            for name in sent.states:
                self._endpoints[name].add(endpoint)
        self._has_login = settings.auth is not None

    def sweep(self, occasion: Occasion) -> list[Experiment]:
        """The likeliest to find a bug first."""
        sighting = self._app_map.sightings.best[occasion]
        exchange = sighting.exchange
        if occasion.by == "page" or (occasion.by == "file" and (exchange.own or not exchange.succeeded)):
            return []
        if _DEVELOPMENT_TOOL.search(exchange.endpoint):
            return []
        if occasion.by == "fault":
            fault = Fault(kind="unavailable", endpoint=exchange.endpoint)
            return [Experiment(occasion, name_of(fault), (fault, *sighting.brought_by), sighting=sighting)]
        wanted = [kind for kind in KINDS.values() if kind.column in (self._chaos.faults or KINDS)]
        wanted.sort(key=lambda kind: kind.order[not exchange.writes])
        return list(filter(None, (self.experiment(kind, occasion, sighting) for kind in wanted)))

    def experiment(self, kind: Kind, occasion: Occasion, sighting: Sighting) -> Experiment | None:
        step = sighting.route.short[-1]
        target = Target(
            sighting.exchange,
            step,
            on_load=occasion.by in ("load", "file", "poll"),
            carries_typing=sighting.carries_typing,
            polled=occasion.by == "poll",
            by_team=sighting.team is not None,
            can_log_in=self._has_login,
            rival=self._app_map.rival_of(sighting),
            healthy=sighting.healthy.observations if sighting.healthy else (),
        )
        fault = kind.fault_for(target) if target.polled == kind.is_of_a_poll and kind.fits(sighting.exchange) else None
        if fault and kind.most_endpoints and occasion.endpoint not in (tried := self._endpoints[kind.name]):
            if len(tried) >= kind.most_endpoints:
                return None
            tried.add(occasion.endpoint)
        return Experiment(occasion, kind.name, (fault,), kind.next_step(target)) if fault else None

    def named(self) -> Iterator[Experiment]:
        """What the settings ask for, once the walk has ended."""
        chaos, whole = self._chaos, []
        if chaos.profile != "none":
            offline = chaos.profile == "offline"
            whole = [Fault(kind="offline") if offline else Fault(kind="throttle", profile=chaos.profile)]
            pages = [
                (occasion, each)
                for occasion, each in ([] if offline else self._of("page"))
                if each.exchange.status == 200 and each.exchange.content_type == "text/html"
            ]
            asked = {
                each.route.short: (occasion, each)
                for occasion, each in reversed(self._of(*_ASKED))
                if not each.exchange.background and kind_of(whole[0]).fits(each.exchange)
            }
            yield from (_named(*each, *whole) for each in (*pages[:MOST_PAGES], *reversed(asked.values())))
        targeted = [Fault(kind="unavailable", pattern=pattern) for pattern in chaos.blocked_endpoints]
        targeted += [Fault(kind="delay", pattern=slow.pattern, delay_ms=slow.delay_ms) for slow in chaos.slow_endpoints]
        for fault in targeted:
            others = [each for each in (*whole, *targeted) if each.pattern != fault.pattern and each.kind != "offline"]
            yield from self._aimed(fault, others)

    def _aimed(self, fault: Fault, others: list[Fault]) -> Iterator[Experiment]:
        sightings = self._app_map.sightings
        variants = [(Occasion(each.exchange.endpoint, "action", url), each) for url, each in sightings.variants.items()]
        hit = self._hit_by(fault, self._of(*_ASKED, "load")) or self._hit_by(fault, variants)[:_MOST_VARIANTS]
        if not hit and (hit := self._hit_by(fault, self._of("file"))[:_MOST_VARIANTS]):
            fault = fault.model_copy(update={"assets": True})
        if not hit:
            seen = ", ".join(sorted({each.endpoint for each, _ in self._of(*_ASKED, "load")})[:25]) or "none"
            self.warnings.append(f"The pattern {fault.pattern} matched no request. Endpoints seen: {seen}.")
        for occasion, sighting in hit:
            yield _named(occasion, sighting, fault)
            for race in (kind for kind in KINDS.values() if fault.kind == "delay" and not kind.stored_as):
                if planned := self.experiment(race, occasion, sighting):
                    held = fault.model_copy(update={"first_only": planned.faults[0].first_only})
                    yield Experiment(occasion, race.name, (held,), planned.next_step, sighting)
            if others:
                yield Experiment(occasion, "together", (fault, *others), sighting=sighting)

    def _of(self, *kinds: str) -> list[tuple[Occasion, Sighting]]:
        return [each for each in self._app_map.sightings.best.items() if each[0].by in kinds]

    def _hit_by(self, fault: Fault, seen: Iterable[tuple[Occasion, Sighting]]) -> list[tuple[Occasion, Sighting]]:
        fitting = (each for each in seen if kind_of(fault).fits(each[1].exchange))
        return [each for each in fitting if matches(fault.pattern or "", self._to_user(each[1].exchange.url))]


def _named(occasion: Occasion, sighting: Sighting, fault: Fault) -> Experiment:
    return Experiment(occasion, name_of(fault), (fault,), sighting=sighting)
