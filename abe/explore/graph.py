"""The app as a graph: screens are its nodes, and what a person can do on them its edges."""

import re
import zlib
from collections import defaultdict, deque
from dataclasses import replace

from abe.explore.routes import Route
from abe.model.endpoints import page_family
from abe.model.made_up_values import without_words
from abe.model.steps import Step
from abe.model.survey import Control, Survey

_MOST_SCREENS = 5000


def screen_key(screen: Survey) -> str:
    """The one rule for "the same screen": a clock, an id or one more row does not make a new one."""
    controls = {
        f"{each.kind} {each.signature} {each.disabled} {'' if each.in_row or each.href else name_of(each)}"
        for each in screen.controls
    }
    return f"{zlib.crc32(' | '.join([page_family(screen.url), *sorted(controls)]).encode()):08x}"


def name_of(control: Control) -> str:
    return re.sub(r"\d+", "", without_words(control.label))


def action_key(control: Control) -> str:
    """Its role, its name and its place in the template, which is the same in each row of a list of any length."""
    return f"{control.kind} {control.signature} {name_of(control) or without_words(control.hints)}"


class Graph:
    """Holds the steps that only move within a page. One that picks a record, or enters data, cannot be swapped."""

    def __init__(self) -> None:
        self._edges: dict[str, dict[str, tuple[Step, str]]] = defaultdict(dict)
        self._links: dict[Step, Step] = {}  # that lead to a page without loading it, by the step that opens it

    def link_page(self, link: Step, opening: Step) -> None:
        if len(self._links) < _MOST_SCREENS:
            self._links.setdefault(opening, link)

    def link_to(self, opening: Step) -> Step | None:
        return self._links.get(opening)

    def link(self, screen: str, action: str, step: Step, next_screen: str) -> None:
        if screen != next_screen and len(self._edges) < _MOST_SCREENS:
            self._edges[screen][action] = (step, next_screen)

    def shortest(self, route: Route) -> Route:
        """The same way, with the moves that follow its opening replaced by the fewest that lead to the same screen."""
        steps, screens, end = route.short, route.screens, 1
        while end < len(steps) and (steps[end], screens[end]) in self._edges.get(screens[end - 1], {}).values():
            end += 1
        path = self._path(screens[0], screens[end - 1]) if end > 2 else None
        if path is None or len(path) >= end - 1:
            return route
        return replace(
            route,
            short=(steps[0], *(step for step, _ in path), *steps[end:]),
            screens=(screens[0], *(screen for _, screen in path), *screens[end:]),
        )

    def _path(self, start: str, goal: str) -> tuple[tuple[Step, str], ...] | None:
        paths: dict[str, tuple[tuple[Step, str], ...]] = {start: ()}
        waiting = deque([start])
        while waiting and goal not in paths:
            screen = waiting.popleft()
            for step, following in self._edges.get(screen, {}).values():
                if following not in paths:
                    paths[following] = (*paths[screen], (step, following))
                    waiting.append(following)
        return paths.get(goal)
