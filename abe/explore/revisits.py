"""Pages that had little on them are opened again after a save, because that is how a cart gets its checkout."""

import re
from collections.abc import Callable

from abe.evidence.observations import Observation
from abe.explore.routes import Route
from abe.explore.tasks import Purpose, Task
from abe.model.survey import Control, Survey

_FEW_CONTROLS = 2
_MOST_FOR_A_SAVE = 3
_LONGEST_WAY = 15


def _words(address: str) -> set[str]:
    return set(re.findall(r"/([^\W\d]{3,})", address.rpartition("//")[2]))


class Revisits:
    def __init__(self, is_harmless: Callable[[Control], bool]) -> None:
        self._is_harmless = is_harmless
        self._bare_pages: set[str] = set()
        self._saves: set[str] = set()

    def after(self, observation: Observation, screen: Survey, route: Route, kind: str) -> list[Task]:
        write = next((each for each in observation.asked if each.writes and each.succeeded), None)
        if write is None:
            if observation.on_link and sum(not each.furniture for each in screen.controls) <= _FEW_CONTROLS:
                self._bare_pages.add(screen.url)
            return []
        if write.endpoint in self._saves:
            return []
        self._saves.add(write.endpoint)
        links = [each for each in screen.controls if each.kind == "link" and each.href != screen.url]
        links = [
            each
            for each in links
            if each.href in self._bare_pages and len(route.trail) <= _LONGEST_WAY and self._is_harmless(each)
        ]
        links.sort(key=lambda each: not _words(each.href) & _words(write.endpoint))
        whole_way = Route.exactly(route.trail)  # a short cut would leave out the save
        actions = {f"{each.href} after {write.endpoint}": each.step("click") for each in links[:_MOST_FOR_A_SAVE]}
        return [
            Task(action, Purpose.OTHER, step, kind=kind, alike=action, rank=min(rank, 1), is_link=True, route=whole_way)
            for rank, (action, step) in enumerate(actions.items())
        ]
