"""The stored map beside what this run meets: which request is which of the map's, and which have not come."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import Literal, NamedTuple

from abe.config.settings import Shard
from abe.explore.known_controls import KnownControls
from abe.explore.sharing import split
from abe.explore.sightings import Occasion, Sighting, Standing
from abe.model.choice import Choice
from abe.model.endpoints import fold_names
from abe.model.steps import Step
from abe.model.stored_map import Sent, StoredMap, Way

# A way is "refused" if a safety rule or the gate has stopped it, which says nothing about the app.
Ending = Literal["done", "broken", "refused"]


class Entry(NamedTuple):
    way: str
    endpoint: str


class Memory:
    def __init__(
        self,
        stored: StoredMap | None = None,
        *,
        explores_all: bool = True,
        shard: Shard | None = None,
        choice: Choice | None = None,
        as_live: Callable[[str], str] = str,
    ) -> None:
        """One that `explores_all` goes on from where the map ends. `as_live` puts a name's secrets back."""
        self.stored, self.explores_all = stored, explores_all or stored is None
        self.ways = {way.id: _with_live_names(way, as_live) for way in stored.ways} if stored else {}
        self.choice = choice or Choice()
        listed = [(endpoint, sent) for way in self.ways.values() for endpoint, sent in way.sends.items()]
        # An endpoint that the map lacks lies behind a new control, which may be on any page.
        self.has_all_chosen = bool(self.choice.globs) and not self.choice.unmet([name for name, _ in listed])
        self.controls = KnownControls(stored, explores_all=self.explores_all, explores_new=not self.has_all_chosen)
        self.controls.healing = lambda: self._healing
        self.endings: dict[str, Ending] = {}
        self.met: set[Entry] = set()  # by their own way
        self.missing: dict[Entry, set[str]] = {}  # with the kinds of record in which to look for each
        self.healed: set[Entry] = set()
        self.files: dict[str, set[str]] = defaultdict(set)  # by way, as they ran today
        self.rivals: dict[str, Step] = {}  # by way: those that are still on its last screen
        self._healing: set[str] = set()
        self._first_ways: dict[Occasion, str] = {}
        self._journeys = {way.journey: way.id for way in self.ways.values() if way.journey is not None}
        self._names = {name for way in self.ways.values() for name in way.names}
        self._endpoints = {name: endpoint for endpoint, sent in listed for name in (sent.request or endpoint, endpoint)}
        self._ways_to: dict[str, set[str]] = defaultdict(set)
        for way in self.ways.values():
            for endpoint in way.sends:
                self._ways_to[endpoint].add(way.id)
        self.shard = shard.index if shard else 1
        self._shards = split([each for each in self.ways.values() if each.steps], shard.count if shard else 1)

    def knows(self, endpoint: str) -> bool:
        return endpoint in self._endpoints

    def owns_way(self, way: Way) -> bool:
        """Whether it is this run's to look for new controls on it."""
        return self._shards[0].get(way.id) == self.shard and not self.has_all_chosen

    def owns(self, endpoint: str) -> bool | None:
        """Whether it is this run's, if the map tells."""
        shard = self._shards[1].get(endpoint)
        return None if shard is None else shard == self.shard and self.choice.has(endpoint)

    def sent(self, occasion: Occasion, sighting: Sighting) -> Sent | None:
        way = self.ways.get(sighting.way or "")
        return way.sends.get(occasion.endpoint) if way else None

    def place(self, occasion: Occasion, sighting: Sighting) -> tuple[Occasion, Sighting]:
        """Gives a request the name and the way that it has in the map. So each run faults it on the same steps."""
        if not self.ways or occasion.by == "page":
            return occasion, sighting
        way = self.ways.get(self._journeys.get(sighting.team or "", "") if sighting.team else sighting.way or "")
        if way and (name := self._name_on(way, occasion, sighting)):
            is_sound = way.sends[name].optional or sighting.is_sound
            standing: Standing = "pinned" if is_sound and not sighting.team else "free"
            # The ids of findings go by the names of records, of which today's screens may list others.
            route = replace(sighting.route, names=frozenset(way.names)) if way.steps else sighting.route
            occasion = occasion._replace(endpoint=name)
            # Two ways may turn out to do the same job, and each has its own verdicts to repeat.
            if standing == "pinned" and self._first_ways.setdefault(occasion, way.id) != way.id:
                occasion = occasion._replace(trigger=way.id)
            return occasion, replace(sighting, route=route, way=way.id, standing=standing)
        name = self._name_of(occasion, sighting)
        if entry := next((each for each in self.missing if self._is_for(each, name, sighting)), None):
            return occasion._replace(endpoint=entry.endpoint), replace(sighting, way=entry.way)
        is_incidental = sighting.in_passing or sighting.way or occasion.by in ("load", "file", "socket")
        is_incidental = is_incidental or (not sighting.exchange.writes and self._is_awaited(name))
        standing = "incidental" if name and is_incidental and not sighting.team else "free"
        return occasion._replace(endpoint=name or occasion.endpoint), replace(sighting, way=None, standing=standing)

    def learn(self, occasion: Occasion, sighting: Sighting, *, was_kept: bool) -> None:
        entry = Entry(sighting.way or "", occasion.endpoint)
        if sighting.standing == "pinned":
            self.met.add(entry)
        elif entry in self.missing and was_kept and sighting.is_sound:
            self.healed.add(entry)
            self._look_for({each: kinds for each, kinds in self.missing.items() if each != entry})

    def missed_by(self, way: Way) -> list[Entry]:
        due = (endpoint for endpoint, sent in way.sends.items() if not sent.optional and self.owns(endpoint))
        return [entry for endpoint in due if (entry := Entry(way.id, endpoint)) not in self.met]

    def writes_stopped(self) -> list[str]:
        """Of this shard's ways, those that were lost or that a rule has stopped."""
        stopped = [self.ways[way] for way, ending in self.endings.items() if ending == "refused" and way in self.ways]
        entries = [*self.missing, *(entry for way in stopped for entry in self.missed_by(way))]
        return [each.endpoint for each in entries if self.ways[each.way].sends[each.endpoint].write]

    def end(self, way: Way, ending: Ending, kinds: set[str]) -> None:
        """`kinds` are those of the screens on it. A read that has only stopped coming is not worth a search."""
        self.endings[way.id] = ending
        for entry in self.missed_by(way) if ending != "refused" else ():
            is_sought = ending == "broken" or way.sends[entry.endpoint].write
            self._look_for({**self.missing, entry: kinds if is_sought else set()})

    def _is_awaited(self, endpoint: str | None) -> bool:
        """A way to it has yet to be gone, whose place no other should take."""
        return self.explores_all and not self._ways_to.get(endpoint or "", set()) <= self.endings.keys()

    def _look_for(self, missing: dict[Entry, set[str]]) -> None:
        self.missing, self._healing = missing, set().union(*missing.values())

    def _name_on(self, way: Way, occasion: Occasion, sighting: Sighting) -> str | None:
        if (name := self._name_of(occasion, sighting)) in way.sends:
            return name
        # Its record may have another name today.
        alike = (each for each in way.sends if _fits(each, sighting.exchange.endpoint))
        return None if name else next(alike, None)

    def _name_of(self, occasion: Occasion, sighting: Sighting) -> str | None:
        own = sighting.exchange.endpoint
        names = (own, occasion.endpoint, fold_names(own, self._names))
        return next(filter(None, map(self._endpoints.get, names)), None)

    def _is_for(self, entry: Entry, name: str | None, sighting: Sighting) -> bool:
        exchange = sighting.exchange
        if name or not exchange.call:
            return name == entry.endpoint if name else _fits(entry.endpoint, exchange.endpoint)
        # An action of the server goes by the label of its button, until an update gives it the new one.
        return not self.explores_all and exchange.endpoint.partition("#")[0] == entry.endpoint.partition("#")[0]


def _fits(stored: str, endpoint: str) -> bool:
    parts, others = (each.replace("#", "/#").split("/") for each in (stored, endpoint))
    return len(parts) == len(others) and all(part in ("*", other) for part, other in zip(parts, others, strict=True))


def _with_live_names(way: Way, as_live: Callable[[str], str]) -> Way:
    sends = {
        as_live(endpoint): sent.model_copy(update={"request": sent.request and as_live(sent.request)})
        for endpoint, sent in way.sends.items()
    }
    return way.model_copy(update={"sends": sends, "names": list(map(as_live, way.names))})
