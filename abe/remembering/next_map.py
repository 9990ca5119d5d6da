"""The map after a run. What the stored one has stays as it is, unless the run has shown it to be out of date."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from abe.evidence.roles import call_of
from abe.experiments.results import Account, Results
from abe.explore.app_map import AppMap
from abe.explore.explorer import Explorer
from abe.explore.memory import Entry
from abe.explore.placeholders import Placeholders
from abe.explore.sightings import Occasion, Sighting
from abe.faults import KINDS
from abe.model.endpoints import fold_names, name_under
from abe.model.forms import control_of
from abe.model.made_up_values import without_words
from abe.model.stand_ins import HIDDEN
from abe.model.steps import Journey
from abe.model.stored_map import MOST_WAYS, STATES, Sent, State, StoredMap, Way, id_of
from abe.remembering.portable_ways import PortableWays
from abe.remembering.screens import Screens
from abe.remembering.source_files import files_of_ways
from abe.runtime.runtime import Runtime
from abe.runtime.safety import deletes

_SHARE_FOR_REQUESTS = 0.8  # of the most ways that a map may have. The rest make records, or show findings.


class NextMap:
    def __init__(self, runtime: Runtime, app_map: AppMap, explorer: Explorer) -> None:
        self.left_out: set[str] = set()  # writes to which it can keep no way
        self._runtime, self._app_map, self._explorer, self._memory = runtime, app_map, explorer, app_map.memory
        self._stored = app_map.memory.stored or StoredMap(version=1, ways=[])
        self._portable, self._text = PortableWays(runtime, app_map), Placeholders(runtime).stored_text
        self._ways = {way.id: way.model_copy(deep=True) for way in self._stored.ways}
        self._states: dict[Entry, dict[str, State]] = defaultdict(dict)  # of this run

    def made(self, results: Results, findings: Iterable[Journey]) -> StoredMap:
        """`findings` are the journeys that show a bug on a healthy network."""
        self._drop_what_is_lost()
        accounts = results.by_occasion() if self._runtime.settings.network_chaos.sweeps else {}
        for occasion, sighting in self._app_map.sightings.best.items():
            if occasion.by != "page" and (sighting.exchange.role or occasion in accounts):
                self._add_request(occasion, sighting, accounts.get(occasion, {}))
        for way in filter(None, map(self._portable.of, findings)):
            self._ways.setdefault(way.id, way)
        screens = Screens(self._app_map, self._portable, self._ways)
        controls = screens.add_controls(self._explorer.agenda.left(), self._name)
        screens.drop_needless()
        ways = self._with_makers()
        unreached = {**self._explorer.unreached_controls, **{each: id_of(each) for each in self.left_out}}
        return StoredMap(
            version=1,
            ways=ways,
            unreached=dict(sorted((self._name(title), digest) for title, digest in unreached.items())),
            files=files_of_ways(self._app_map, ways, self._portable.files),
            controls=controls,
        )

    def _name(self, text: str) -> str:
        return self._text(without_words(text))

    def _drop_what_is_lost(self) -> None:
        """A way stays while the search for it is unfinished, or the next run would not know to look."""
        memory, journeys = self._memory, {each.name for each in self._runtime.settings.journeys}
        unsearched = {each.kind for each in self._explorer.agenda.left() if memory.controls.is_urgent(each)}
        given_up = [entry for entry, kinds in memory.missing.items() if not kinds & unsearched]
        for entry in (*given_up, *memory.healed):
            self._ways[entry.way].sends.pop(self._name(entry.endpoint), None)
        for way in list(self._ways.values()):
            is_broken = memory.endings.get(way.id) == "broken" and all(each.optional for each in way.sends.values())
            if is_broken or (way.journey is not None and way.journey not in map(self._name, journeys)):
                del self._ways[way.id]

    def _add_request(self, occasion: Occasion, best: Sighting, accounts: Mapping[str, Account]) -> None:
        tried = {name: each for name, each in accounts.items() if name in KINDS and each.state != "untried"}
        # A verdict holds for the way that it was given on, and the walk may have found a shorter one since.
        worth = Counter[Sighting]()
        for account in tried.values():
            worth[account.sighting] += {"failed": len(KINDS), "handled": 1}.get(account.state, 0)
        sighting = max(worth, key=worth.__getitem__) if worth.total() else best
        if not (way := self._way_of(occasion, sighting)):
            self.left_out.update([occasion.endpoint] if sighting.exchange.role == "write" else ())
            return
        name, earlier = self._name(occasion.endpoint), self._memory.sent(occasion, sighting)
        if name not in way.sends:
            way.sends[name] = self._sent(occasion, sighting, way)
            way.names = sorted({*way.names, *map(self._name, _names_in_use(sighting))})
        if way.steps and any(KINDS[each].takes_a_rival for each in accounts if each in KINDS):
            rival = self._app_map.rival_of(sighting)
            way.rival = (rival and self._portable.of_a_step(rival)) or way.rival
        now = self._states[Entry(way.id, name)]
        for fault, account in ((fault, each) for fault, each in accounts.items() if fault in KINDS):
            is_here = account.sighting.route.short == sighting.route.short
            now[fault] = min(now.get(fault, "handled"), account.state if is_here else "untried", key=STATES.index)
        before = {
            fault: state
            for fault, state in (earlier.states if earlier else {}).items()
            if fault in now or not self._is_planned(fault, occasion)
        }
        states = before | {fault: state for fault, state in now.items() if _replaces(state, before.get(fault))}
        way.sends[name] = way.sends[name].with_states(states)

    def _is_planned(self, fault: str, occasion: Occasion) -> bool:
        """Whether this run would have entered it, if it still applied."""
        chaos, kind = self._runtime.settings.network_chaos, KINDS.get(fault)
        if kind is None or kind.is_of_a_poll or occasion.by == "poll":
            return False
        return chaos.sweeps and kind.column in (chaos.faults or KINDS)

    def _way_of(self, occasion: Occasion, sighting: Sighting) -> Way | None:
        if sighting.team is not None:
            name = self._name(sighting.team)
            return self._ways.setdefault(id_of(f"journey {name}"), Way(id=id_of(f"journey {name}"), journey=name))
        entry = Entry(sighting.way or "", occasion.endpoint)
        if entry.way in self._ways and entry not in self._memory.healed:
            return self._ways[entry.way] if entry not in self._memory.missing else None
        route, proven = sighting.route, self._app_map.proven_ways.get(sighting.route)
        is_short_enough = sighting.healthy or not sighting.exchange.writes
        journey = route.short if sighting.healthy else proven or route.journeys(self._app_map.prelude)[0]
        way = self._portable.of_a_route(route, journey if proven or is_short_enough else route.trail)
        has_room = way and (way.id in self._ways or len(self._ways) < MOST_WAYS * _SHARE_FOR_REQUESTS)
        return self._ways.setdefault(way.id, way) if way and has_room else None

    def _sent(self, occasion: Occasion, sighting: Sighting, way: Way) -> Sent:
        exchange, own_name = sighting.exchange, fold_names(sighting.exchange.endpoint, sighting.route.names)
        is_asked_for = occasion.by not in ("poll", "fault", "file", "socket") and not exchange.background
        is_proven = sighting.healthy or sighting.route.is_direct or sighting.route in self._app_map.proven_ways
        # Where a way was lost and the walk has found the very same one, it works only in some state of the data.
        is_fickle = Entry(way.id, occasion.endpoint) in self._memory.healed
        is_sure = is_asked_for and sighting.is_sound and is_proven and not (is_fickle or sighting.odd)
        says_delete = call_of(exchange).deletes or any(deletes(control_of(each)) for each in way.steps[-2:])
        return Sent(
            write=exchange.role == "write",
            deletes=exchange.role == "write" and says_delete,
            optional=not is_sure or HIDDEN in self._name(occasion.endpoint),
            request=self._name(own_name) if own_name != occasion.endpoint else None,
        )

    def _with_makers(self) -> list[Way]:
        """In the order of their steps, which keeps the ways of a page together."""
        spare = {each.id: Way(id=each.id, steps=each.steps) for each in self._stored.ways} | self._portable.makers
        waiting = list(self._ways.values())
        while waiting:
            waiting += [
                self._ways.setdefault(each, spare[each]) for each in waiting.pop().makers if each not in self._ways
            ]
        for way in self._ways.values():
            way.sends = dict(sorted(way.sends.items()))
        return sorted(self._ways.values(), key=lambda way: (list(way.texts()), way.id))


def _replaces(now: State, before: State | None) -> bool:
    """The last verdict stays until there is another."""
    return now in ("handled", "failed") or before in (None, "untried")


def _names_in_use(sighting: Sighting) -> set[str]:
    parts = sighting.exchange.endpoint.partition("#")[0].split("/")
    return {*parts, *map(name_under, parts, parts[1:])} & sighting.route.names
