"""The requests that the baseline has seen, each with the best journey whose last step sends it."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple
from urllib.parse import parse_qsl, unquote_plus, urlsplit

from abe.evidence.observations import Exchange, Observation, Trial
from abe.evidence.roles import call_of, carries, typed_values
from abe.explore.routes import Route
from abe.model.endpoints import endpoint_name, fold_names, fold_path
from abe.model.endpoints import route as path_of
from abe.model.faults import Fault
from abe.model.forms import control_of, opens_a_task, seems_to_commit
from abe.model.made_up_values import without_words
from abe.model.steps import Step
from abe.runtime.safety import deletes

MOST_SIGHTINGS = 1500
# Some apps write at every click. That must not use up the turns of their Save.
_MOST_WRITES = {"commit": 4, "typing": 2, "write": 2}
_MOST_TRIGGERS = {**_MOST_WRITES, "action": 3}
# A request is "pinned" if it came by the stored map's way to it, and "incidental" if the map has another way to it.
Standing = Literal["pinned", "incidental", "free"]


class Occasion(NamedTuple):
    """One endpoint may be called by several pieces of the app's code, and each handles a failure in its own way."""

    endpoint: str
    by: Literal["page", "file", "load", "action", "commit", "typing", "write", "socket", "poll", "fault"]
    trigger: str = ""  # of a write, the control; of a read, the job that it does


@dataclass(frozen=True, eq=False)
class Sighting:
    exchange: Exchange
    route: Route
    signature: str = ""  # of the control's look-alikes
    team: str | None = None  # the name of the team's journey, if it comes from one
    odd: bool = False
    healthy: Trial | None = None  # the journey, where the walk itself did exactly that
    action: int = 0
    in_focus: bool = False  # Its step runs changed code.
    offered: frozenset[str] | None = None  # the selectors on screen after its step, if ABE looked
    led_to: str = ""  # the new address after its step, if that can be opened
    was_sent_back: bool = False  # Its form came back with a complaint, whatever the status.
    brought_by: tuple[Fault, ...] = ()  # where only a fault brings the request
    in_passing: bool = False  # Its step was only on the way to another.
    way: str | None = None  # of the stored map: the one that it came by, or stands in for
    standing: Standing = "free"

    @property
    def is_sound(self) -> bool:
        return self.exchange.is_healthy and not self.was_sent_back

    @property
    def cost(self) -> tuple[object, ...]:
        exchange, is_unrecorded = self.exchange, self.healthy is None
        # An odd value may be withheld where the server has refused the plain one.
        is_no_standard = self.was_sent_back or not (exchange.succeeded or (exchange.withheld and not self.odd))
        flaws = (is_no_standard, exchange.background, self.odd, exchange.writes and is_unrecorded)
        return *flaws, exchange.withheld, not self.in_focus, self.team is None, self.route.length, is_unrecorded

    @property
    def carries_typing(self) -> bool:
        return any(carries(self.exchange, value) for value in typed_values(self.route.short))


class Sightings:
    def __init__(self) -> None:
        self.best: dict[Occasion, Sighting] = {}
        self.variants: dict[str, Sighting] = {}  # by address, for globs that name an id or a query
        self.on_kept: Callable[[Occasion], None] = lambda _: None
        self.no_writes: set[str] = set()  # endpoints other than GET that only read, or run in the background
        self.hard_to_repeat: Counter[str] = Counter()  # writes that were held back, and did not come again
        self._triggers: Counter[tuple[str, str]] = Counter()
        self._first_met: dict[str, str] = {}
        self._in_the_grid: dict[str, str] = {}  # One name for each, though a later way to it may show no list.

    @property
    def endpoints(self) -> set[str]:
        return {each.endpoint for each in self.best}

    def occasion(self, exchange: Exchange, observation: Observation, route: Route) -> Occasion:
        # Records of one kind, and the calls of one action, go by the first that was met.
        folded = fold_names(exchange.endpoint, route.names)
        first = self._first_met.setdefault(
            exchange.call or _own_form(exchange, observation) or folded, exchange.endpoint
        )
        endpoint = self._in_the_grid.setdefault(first, folded)
        if exchange.top_level and not exchange.role:
            return Occasion(endpoint, "page")
        if not (exchange.role or exchange.is_lazy_script):
            return Occasion(endpoint, "file")
        step = observation.step
        if exchange.role != "write":
            return (
                Occasion(endpoint, "load") if observation.loaded else Occasion(endpoint, "action", _job(exchange, step))
            )
        control = control_of(step)
        if step.action_type == "click" and (seems_to_commit(control) or deletes(control)):
            # The same Save may make a record or change one.
            opener = next(
                (each for each in reversed(route.short[:-1]) if each.action_type in ("click", "dblclick")), step
            )
            return Occasion(endpoint, "commit", f"{_trigger(opener) if opens_a_task(opener) else ''} {_trigger(step)}")
        typing = any(carries(exchange, value) for value in typed_values(route.short))
        return Occasion(endpoint, "typing" if typing else "write", _trigger(step))

    def has_room_for(self, occasion: Occasion) -> bool:
        is_new = occasion not in self.best and self._triggers[occasion.endpoint, occasion.by] < _MOST_TRIGGERS.get(
            occasion.by, 1
        )
        return is_new and len(self.best) < MOST_SIGHTINGS

    def would_keep(self, occasion: Occasion, sighting: Sighting) -> bool:
        known = self.best.get(occasion)
        if sighting.standing == "incidental" or (known and known.standing == "pinned"):
            return False
        if sighting.standing == "pinned":
            return not (known and known.team is not None)
        if known:
            return sighting.cost < known.cost
        is_known_otherwise = any(self._triggers[occasion.endpoint, by] for by in _MOST_WRITES)
        return self.has_room_for(occasion) and not (sighting.odd and is_known_otherwise)

    def open_directly(self, occasion: Occasion) -> None:
        """A read whose step does not bring it back may still be sent by the page that the step led to."""
        sighting, on_load = self.best[occasion], Occasion(occasion.endpoint, "load")
        if sighting.led_to and on_load not in self.best:
            route = Route.exactly((Step.navigate(sighting.led_to),), sighting.route.names)
            self.keep(on_load, replace(sighting, route=route, healthy=None, led_to="", way=None, standing="free"))

    def keep(self, occasion: Occasion, sighting: Sighting) -> bool:
        exchange = sighting.exchange
        if exchange.role and len(self.variants) < MOST_SIGHTINGS:
            self.variants.setdefault(exchange.url, replace(sighting, healthy=None))
        if exchange.method != "GET" and exchange.is_healthy and (exchange.background or not exchange.writes):
            self.no_writes.add(exchange.endpoint)
        if is_kept := self.would_keep(occasion, sighting):
            self._triggers[occasion.endpoint, occasion.by] += occasion not in self.best
            self.best[occasion] = sighting
            self.on_kept(occasion)
        return is_kept


def _own_form(exchange: Exchange, observation: Observation) -> str:
    """A form that posts to its own page is the same on that page's siblings, whatever their records are called."""
    parent, _, name = path_of(exchange.url).rpartition("/")
    if (
        exchange.transport != "form"
        or not (parent and name)
        or path_of(exchange.url) != path_of(observation.url_before)
    ):
        return ""
    left_empty = re.findall(r"(?:^|&)([^&=\s]+)=(?=&|$)", exchange.body)
    keys = sorted({*(key for key, _ in call_of(exchange).top_fields), *map(unquote_plus, left_empty)})
    return f"{fold_path(parent)} {exchange.endpoint.partition('#')[2]} {_trigger(observation.step)} {keys}"


def _job(read: Exchange, step: Step) -> str:
    """One address may fill a dialog, and also serve the search in it."""
    if read.role != "read":
        return ""
    keys = sorted({re.sub(r"\d+", "", key) for key, _ in parse_qsl(urlsplit(read.url).query)})
    return "typing" if step.action_type == "fill" else " ".join(keys)


def _trigger(step: Step) -> str:
    if step.action_type in ("click", "dblclick"):
        return re.sub(r"\d+", "", without_words(step.label or step.selector or ""))
    return (
        "tick"
        if step.action_type in ("check", "uncheck")
        else f"{step.action_type} {step.value if step.action_type == 'press' else ''}"
    )


def socket_exchange(url: str) -> Exchange:
    return Exchange(url, "WS", "websocket", endpoint_name("WS", url), 0, status=101)
