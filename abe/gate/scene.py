"""What ABE was doing in a tab when a request came."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from abe.evidence.observations import Observation
from abe.model.endpoints import route

_LOOKING = ("scroll", "hover", "wait")
_SHORTEST_TYPED = 3  # Anything shorter is in most requests by chance.


@dataclass(frozen=True)
class Scene:
    trail: Sequence[Observation] = ()  # since ABE last opened an address. Empty for what no tab has sent
    url: str = ""
    logs_in: bool = False
    is_of_the_team: bool = False  # All of the trail is from one of the team's journeys.

    def _has_moved(self, step: Observation) -> bool:
        return step.loaded or route(self.url if step is self.trail[-1] else step.url) != route(step.url_before)

    @property
    def is_allowed(self) -> bool:
        return bool(self.trail) and self.trail[-1].allowed

    @property
    def is_untouched(self) -> bool:
        """Since its document came, ABE has only looked at the page and followed its links."""
        for step in reversed(self.trail):
            if step.loaded:
                return True
            if step.step.action_type not in _LOOKING and not (step.on_link and self._has_moved(step)):
                return False
        return False

    @property
    def follows_a_link(self) -> bool:
        return bool(self.trail) and self.trail[-1].on_link and self._has_moved(self.trail[-1])

    @cached_property
    def on_this_page(self) -> Sequence[Observation]:
        """A save may move on before it is sent, so the present step always counts."""
        moves = [number for number, step in enumerate(self.trail[:-1], 1) if self._has_moved(step)]
        return self.trail[max(moves, default=0) :]

    @cached_property
    def entries(self) -> list[Observation]:
        return [each for each in self.on_this_page if each.step.action_type in ("fill", "upload")]

    @cached_property
    def typed(self) -> list[str]:
        values = (each.step.value or "" for each in self.trail if each.step.action_type in ("fill", "upload"))
        return [value.strip() for value in values if len(value.strip()) >= _SHORTEST_TYPED]

    @property
    def overwrote(self) -> bool:
        """Whether a field held something before ABE first typed into it."""
        return any({each.step.selector: each.overwrote for each in reversed(self.entries)}.values())

    @property
    def form_was_blank(self) -> bool:
        return bool(self.entries) and not (self.overwrote or self.entries[0].beside_values)

    @property
    def is_typing(self) -> bool:
        return bool(self.trail) and self.trail[-1].step.action_type == "fill"

    @cached_property
    def pressed(self) -> list[Observation]:
        """The control that sent it, and first the one whose question that has answered."""
        clicks = [each for each in self.trail if each.step.action_type in ("click", "dblclick")]
        if not clicks or clicks[-1] is not self.trail[-1]:
            return []
        return clicks[-2:] if clicks[-1].in_dialog else clicks[-1:]

    @property
    def label(self) -> str:
        return (self.pressed[-1].step.label or "") if self.pressed else ""

    @property
    def opener(self) -> str:
        """The address of the form's page, and the label of the click before the typing began."""
        first = next((number for number, each in enumerate(self.trail) if each in self.entries[:1]), 0)
        before = self.trail[first - 1].step if first else None
        return f"{self.page_of_the_form} {(before.label or '') if before and before.action_type == 'click' else ''}"

    @property
    def page_of_the_form(self) -> str:
        """The end of its address."""
        return route(self.entries[0].url_before).rstrip("/").rpartition("/")[2] if self.entries else ""
