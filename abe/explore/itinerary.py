"""Which ways of the stored map a run goes, and in which order.

A plain run first goes the ways to the writes, and one way to each read, so that faults can start at once. The others
take their turns in the agenda, beside the new controls that they may lead to. An update is there to get further, so
only its writes go first.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from abe.browser.driver import TabLost
from abe.explore.app_map import AppMap
from abe.explore.known_controls import digest_of
from abe.explore.retracing import Retracer
from abe.explore.tasks import Doubt, Purpose, Task
from abe.explore.walker import TryAgain, Walker
from abe.model.stored_map import Way

_MOST_PAGES_OF_A_SEARCH = 3


class Visit(NamedTuple):
    way: Way
    is_last_try: bool = False


class Itinerary:
    def __init__(self, app_map: AppMap, retracer: Retracer, *, changes_stored_data: bool) -> None:
        self._changes_stored_data = changes_stored_data
        memory = self._memory = app_map.memory
        self._kinds, self._focus, self._retracer = app_map.kinds, app_map.focus, retracer
        self._files: dict[str, list[str]] = defaultdict(list)  # by way
        for file, listed in memory.stored.files.items() if memory.stored else ():
            for way in listed.split():
                self._files[way].append(file)
        ways = [each for each in memory.ways.values() if each.steps]
        self._touched = {each.id for each in ways if self._may_have_changed(each)}
        owned = {each.id for each in ways if any(map(memory.owns, each.sends))}
        first = {each.id for each in ways if each.id in owned and (each.writes or each.id in self._touched)}
        first |= set() if memory.explores_all else self._one_for_each_read([each for each in ways if each.id in owned])
        first |= {each.id for each in ways if each.id in owned and self._reads_what_will_change(each)}
        self._first = {each.id: Visit(each) for each in sorted(ways, key=self._order) if each.id in first}
        self._later = [each for each in ways if each.id not in first and (each.id in owned or memory.owns_way(each))]
        self._searched: set[str] = set()  # pages

    @property
    def due(self) -> list[Way]:
        """Those that go first, and have yet to be gone."""
        return [each.way for each in self._first.values() if self._is_due(each.way)]

    @property
    def not_gone(self) -> list[Way]:
        """Of all that were to be gone."""
        later = (each for each in self._later if each.id not in self._memory.endings and each.id not in self._first)
        return [*self.due, *filter(self._is_due, later)]

    @property
    def next(self) -> Visit | None:
        return next((each for each in self._first.values() if self._is_due(each.way)), None)

    def tasks(self) -> Iterator[Task]:
        for way in self._later:
            has_work = way.untried or any(each.untried for each in way.sends.values())
            # A plain run knows all its old requests before it explores. An update puts off what has nothing left.
            rank = int(not has_work) if self._memory.explores_all else -bool(way.sends)
            yield Task(
                f"way {way.id}",
                Purpose.FIND,
                kind=self._kind_of(way),
                alike=way.id,
                rank=rank,
                doubt=Doubt.NONE,
                in_focus=way.id in self._touched,
                way=way.id,
            )

    async def go(self, walker: Walker, visit: Visit) -> None:
        way, has_ended = visit.way, False
        try:
            with suppress(TryAgain):
                has_ended = await self._retracer.retrace(walker, way, is_last_try=visit.is_last_try)
        except TabLost:
            self._first.pop(way.id, None)
            self._memory.end(way, "refused", set())  # A page that freezes is a finding, and no lost way.
            raise
        self._first.pop(way.id, None)
        if not (has_ended or visit.is_last_try):
            self._first[way.id] = Visit(way, is_last_try=True)
        elif not has_ended:
            self._memory.end(way, "refused", set())
        elif any(entry.way == way.id and kinds for entry, kinds in self._memory.missing.items()):
            self._look_around(way)

    def _one_for_each_read(self, ways: list[Way]) -> set[str]:
        """The shortest on which it has had a verdict, and all on which it has failed."""
        best: dict[str, tuple[bool, bool, int, str]] = {}
        for way in ways:
            for endpoint, sent in ((name, each) for name, each in way.sends.items() if self._memory.owns(name)):
                rank = (not sent.is_judged, not way.writes, len(way.steps), way.id)
                best[endpoint] = min(rank, best.get(endpoint, rank))
        failing = (way.id for way in ways if any(each.failed for each in way.sends.values()))
        return {*failing, *(each[-1] for each in best.values())}

    def _look_around(self, lost: Way) -> None:
        """Its page may have gone with its record, so the search starts from other pages of its kind too."""
        ways = (each for each in self._memory.ways.values() if each.steps and "{{" not in each.opening)
        near = {each.opening: each.steps[0] for each in ways if self._kind_of(each) == self._kind_of(lost)}
        plainest = sorted(near.keys() - self._searched, key=lambda each: (len(each), each))
        for opening in plainest[:_MOST_PAGES_OF_A_SEARCH]:
            page = Way(id=digest_of(("page", opening)), steps=[near[opening]])
            self._first[page.id] = Visit(page, is_last_try=True)
            self._searched.add(opening)

    def _kind_of(self, way: Way) -> str:
        return self._kinds.of(self._retracer.address_of(way))

    def _is_due(self, way: Way) -> bool:
        is_narrow = self._focus and self._focus.is_narrow
        return way.id in self._touched or way.id not in self._memory.ways or not is_narrow

    def _may_have_changed(self, way: Way) -> bool:
        files = self._files.get(way.id)
        return self._focus is not None and (not files or self._focus.concerns(files))

    def _reads_what_will_change(self, way: Way) -> bool:
        """Where writes reach the app's own records, a way to one of them may not work afterwards."""
        return self._changes_stored_data and not (way.writes or way.makers)

    def _order(self, way: Way) -> tuple[bool, int, int, bool]:
        """A record is made before it is needed."""
        turn = 0 if self._reads_what_will_change(way) else 1 if way.writes else 2
        return way.id not in self._touched, turn, len(way.makers), way.deletes
