"""Ways to get back to a screen."""

import re
from dataclasses import dataclass

from abe.evidence.observations import Observation
from abe.model.steps import Journey, Step, enters_data

LONGEST_TRAIL = 30


@dataclass(frozen=True)
class Route:
    """`short` opens the last address directly and leaves out detours, which may lose state that `trail` keeps."""

    short: Journey = ()
    trail: Journey = ()
    screens: tuple[str, ...] = ()  # the screen after each step of `short`
    names: frozenset[str] = frozenset()  # of records, as the screens on the way list them

    @staticmethod
    def exactly(journey: Journey, names: frozenset[str] = frozenset()) -> "Route":
        return Route(journey, journey, ("",) * len(journey), names)

    @property
    def is_direct(self) -> bool:
        """The tab has done just the steps of `short`."""
        return self.short == self.trail

    @property
    def length(self) -> tuple[bool, int, int]:
        """The plainer address is the better."""
        return self.opens_generated_id, len(self.short), len(self._opening)

    @property
    def opens_generated_id(self) -> bool:
        """Such an address may be gone on fresh data."""
        return bool(re.search(r"[0-9a-f]{12}", self._opening))

    @property
    def _opening(self) -> str:
        return (self.short[0].url or "") if self.short else ""

    def or_shorter(self, other: "Route") -> "Route":
        """A control that was there before a detour does not need the detour."""
        is_better = 0 < len(other.short) < len(self.short) and other.length < self.length
        return Route(other.short, self.trail, other.screens, self.names) if is_better else self

    def then(self, step: Step) -> "Route":
        if step.action_type == "navigate":
            return Route((step,), (step,), ("",))
        return Route((*self.short, step), (*self.trail, step), (*self.screens, ""), self.names)

    def arrived(self, observation: Observation, screen: str) -> "Route":
        """Shortens the route, given where its last step led."""
        document = observation.document
        moved = observation.url != observation.url_before or observation.loaded
        if moved and observation.url.startswith("http") and (not document or document.can_be_opened):
            if observation.step.action_type != "navigate":
                return Route((Step.navigate(observation.url),), self.trail, (screen,), self.names)
        elif screen in self.screens and not any(map(enters_data, self.short[self.screens.index(screen) :])):
            length = self.screens.index(screen) + 1
            return Route(self.short[:length], self.trail, self.screens[:length], self.names)
        return Route(self.short, self.trail, (*self.screens[:-1], screen), self.names)

    def journeys(self, prelude: Journey = ()) -> tuple[Journey, ...]:
        """To try in this order. `prelude` clears a wall, such as a cookie banner, that a new visitor meets."""
        needs_prelude = prelude and len(self.short) > 1 and prelude[0] in self.trail and prelude[0] not in self.short
        first = (self.short[0], *prelude, *self.short[1:]) if needs_prelude else self.short
        return tuple(dict.fromkeys([first, self.short, self.trail]))
