"""What is left to try, and which of it comes next. The choice depends on the seed and never on the time."""

import dataclasses
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable

from abe.explore.routes import Route
from abe.explore.tasks import FAMILY_MEMBERS, Task
from abe.model.survey import Survey

MOST_WAITING = 1500


class Frontier:
    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._waiting: dict[tuple[str, str], tuple[Task, float]] = {}
        self._known: set[tuple[str, str]] = set()
        self._offered: Counter[str] = Counter()
        self._tried: Counter[str] = Counter()
        self._here: dict[tuple[str, str], Task] = {}
        self._revealed: set[tuple[str, str]] = set()
        self.new_kinds: set[str] = set()  # of tasks that no screen before the present one had
        self._layouts: set[int] = set()
        self._setbacks: dict[str, float] = defaultdict(float)  # by template

    def arrive(self, tasks: Iterable[Task], route: Route, same_page: bool, filtered: bool = False) -> None:
        """Takes in the tasks of the present screen. A `filtered` one shows only what a made-up search has left."""
        self.leave()
        for task in tasks:
            key = (task.kind, task.place)
            offer = dataclasses.replace(task, tier=task.tier + filtered).by(route)
            if key in self._waiting:
                waiting, luck = self._waiting[key]
                if (offer.tier, route.length) < (waiting.tier, waiting.route.length):
                    self._waiting[key] = (offer, luck)
            elif key not in self._known and self._offered[task.kind] < task.limit and not self._is_crowded(task):
                self._known.add(key)
                if not self._offered[task.kind]:
                    self.new_kinds.add(task.kind)
                self._offered[task.kind] += 1
                name = f"{self._seed} {task.kind} {self._offered[task.kind]}"
                self._waiting[key] = (offer, zlib.crc32(name.encode()) * 2654435761 % 2**32 / 2**32)
                if same_page:
                    self._revealed.add(key)
            if key in self._waiting and not task.from_start and offer.tier <= self._waiting[key][0].tier:
                self._here.setdefault(key, task)
        if len(self._waiting) > MOST_WAITING * 1.2:
            self._waiting = {key: self._waiting[key] for key in sorted(self._waiting, key=self._cost)[:MOST_WAITING]}

    def add(self, task: Task) -> None:
        """One that can start on the present screen, and brings its own route."""
        self._waiting[task.kind, task.place] = (task, 0)
        self._here[task.kind, task.place] = task

    def add_once(self, task: Task) -> None:
        """One that starts from its own route."""
        if (key := (task.kind, task.place)) not in self._known:
            self._known.add(key)
            self._waiting[key] = (task, 0)

    def followed(self, link: Task, screen: Survey) -> None:
        """Addresses can be endless, as with facets that stack up in the path. Layouts are not."""
        layout = hash(frozenset(each.signature for each in screen.controls))
        self._setbacks[link.template] += 0.15 * (layout in self._layouts)
        self._layouts.add(layout)

    def opened(self, opener: Task, *, was_done: bool) -> None:
        """Its words may have misled. One that has not saved anything should have brought a form, or a way to one."""
        brought = [task for task in self._here.values() if task.kind in self.new_kinds]
        if not (was_done and any(task.form or task.finishes or task.tier < 0 for task in brought)):
            self._setbacks[opener.template] += 0.75

    def leave(self) -> None:
        self._here, self._revealed, self.new_kinds = {}, set(), set()

    def take(self, is_narrow: bool = False) -> tuple[Task, bool] | None:
        """The next task, and whether it can start on the present screen."""
        while key := min(
            filter(self._leads_to_focus, self._waiting) if is_narrow else self._waiting, key=self._cost, default=None
        ):
            task = self._waiting.pop(key)[0]
            if not self._is_crowded(task):
                self._tried.update({task.kind, task.crowd, task.look, task.sort} - {""})
                here = self._here.get(key)
                if here is None:
                    return task, False
                if here.finishes:
                    self._drop_plain_clicks_on(here.button.selector if here.button else here.anchor)
                is_same = here.anchor == task.anchor and not task.finishes
                return dataclasses.replace(here, route=task.route, can_go_short=is_same), True
        return None

    def _drop_plain_clicks_on(self, selector: str | None) -> None:
        for key, task in self._here.items():
            if task.sort == "pointer" and task.anchor == selector:
                self._waiting.pop(key, None)

    def _leads_to_focus(self, key: tuple[str, str]) -> bool:
        """One link of each family finds the pages."""
        task = self._waiting[key][0]
        return not self._tried[task.kind] and (task.sort == "link" or (task.in_focus and not task.odd))

    def _is_crowded(self, task: Task) -> bool:
        return bool(task.crowd) and self._tried[task.crowd] >= task.crowd_limit

    def _cost(self, key: tuple[str, str]) -> float:
        task, luck = self._waiting[key]
        repeats = self._tried.get(task.kind, 0)
        leads_to_a_write = task.tier < 0
        cost = (
            task.tier
            - task.in_focus
            + luck * (0.1 if leads_to_a_write else 0.5)
            + repeats * 0.9
            + (3 if repeats >= FAMILY_MEMBERS else 0)
        )
        cost += self._tried.get(task.crowd, 0) * (0.9 if task.crowd_limit <= 6 else 0.25)
        cost += min(self._tried.get(task.look, 0) - repeats, 6) * 0.6 if task.look else 0
        cost += 0 if leads_to_a_write else self._tried.get(task.sort, 0) * 0.02
        cost += min(self._setbacks.get(task.template, 0), 2)
        if task.finishes and key in self._here:
            return task.tier - 2
        if key in self._revealed:
            return cost - 0.4  # A menu or a dialog is cheap now and dear later.
        return cost if key in self._here else cost + 0.5 + 0.05 * len(task.route.short)
