"""The controls of the next map, and the ways to their screens, where a later run sees what is new beside them."""

from collections.abc import Callable, Iterable

from abe.explore.app_map import AppMap
from abe.explore.kinds import EVERYWHERE
from abe.explore.known_controls import digest_of
from abe.explore.tasks import Purpose, Task
from abe.model.steps import Journey, enters_data
from abe.model.stored_map import MOST_WAYS, Controls, Way
from abe.remembering.portable_ways import PortableWays

_SHARE_FOR_SCREENS = 0.6  # of the most ways that a map may have


def _listed(digests: Iterable[str]) -> str:
    return " ".join(sorted(digests))


def _starts_of(way: Way) -> list[Journey]:
    """Those after which a run looks for new controls."""
    first_entry = next((number for number, step in enumerate(way.steps) if enters_data(step)), len(way.steps))
    return [tuple(way.steps[:length]) for length in (*range(1, first_entry + 1), len(way.steps))]


class Screens:
    def __init__(self, app_map: AppMap, portable: PortableWays, ways: dict[str, Way]) -> None:
        """It adds to `ways`."""
        self._app_map, self._portable, self._ways = app_map, portable, ways
        self._starts = {start: way for way in ways.values() for start in _starts_of(way)}

    def add_controls(self, left: Iterable[Task], name_of: Callable[[str], str]) -> dict[str, Controls]:
        """`left` are the tasks that have had no turn. Returns the controls that stand on no way, by kind."""
        memory, known = self._app_map.memory, self._app_map.memory.controls
        stored = memory.stored.controls if memory.stored else {}
        untried = known.unfinished.union(digest_of(each.control) for each in left) - known.taken
        by_kind = {kind: (set(each.tried.split()), set(each.seen.split())) for kind, each in stored.items()}
        by_kind.setdefault(EVERYWHERE, (set(), set()))[1].update(self._app_map.novelty.marks)
        for way in self._ways.values():
            way.untried = _listed(set(way.untried.split()) - known.taken)
        # The longest ways go first, since they pass the screens of shorter ones.
        for digest, task in sorted(known.met.items(), key=lambda each: (-len(each[1].route.short), each[0])):
            if digest in known.tried or (digest in known.seen and digest not in known.taken):
                continue
            screen = self._way_to(task) if digest not in known.seen else None
            if screen and digest in untried:
                screen.untried = _listed({*screen.untried.split(), digest})
            else:
                tried, seen = by_kind.setdefault(name_of(task.kind), (set(), set()))
                (seen if digest in untried else tried).add(digest)
        return {
            kind: Controls(
                distance=stored[kind].distance if kind in stored else min(self._app_map.kinds.distance_of(kind), 100),
                tried=_listed(tried),
                seen=_listed(seen - known.taken),
            )
            for kind, (tried, seen) in sorted(by_kind.items())
        }

    def drop_needless(self) -> None:
        """Those that only lead to a screen which a longer way passes."""
        passed = {start for way in self._ways.values() for start in _starts_of(way) if len(start) < len(way.steps)}
        for way in list(self._ways.values()):
            if tuple(way.steps) in passed and not (way.sends or way.untried):
                del self._ways[way.id]

    def _way_to(self, task: Task) -> Way | None:
        route, is_full = task.route, len(self._ways) >= MOST_WAYS * _SHARE_FOR_SCREENS
        if is_full or not route.short or task.purpose == Purpose.LAST:
            return None
        is_half_filled = enters_data(route.short[-1]) and not task.saves
        way = None if is_half_filled else self._portable.of_a_route(route, route.journeys(self._app_map.prelude)[0])
        if way and tuple(way.steps) not in self._starts:
            way = self._ways.setdefault(way.id, way)
            self._starts |= dict.fromkeys(_starts_of(way), way)
        return self._starts.get(tuple(way.steps)) if way else None
