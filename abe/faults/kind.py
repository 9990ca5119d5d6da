"""What a kind of fault is made of."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass

from abe.evidence.observations import Exchange, Observation, Transport
from abe.model.anomalies import AnomalyType, Severity
from abe.model.faults import Fault
from abe.model.recording import Answer
from abe.model.steps import Journey, Step

SWEEP_DELAY_MS = 6500


@dataclass(frozen=True)
class Target:
    """A request, and what the baseline knows of the step that sends it."""

    exchange: Exchange
    step: Step
    on_load: bool = False
    carries_typing: bool = False
    polled: bool = False
    by_team: bool = False  # the step is from one of the team's journeys
    can_log_in: bool = False
    rival: Step | None = None  # a look-alike of the step that asks for something else
    healthy: Sequence[Observation] = ()  # the steps up to and with its own, if the walk has done just those

    @property
    def is_asked_for(self) -> bool:
        exchange = self.exchange
        return not exchange.background and bool(exchange.role or (exchange.is_lazy_script and exchange.own))

    @property
    def is_json(self) -> bool:
        return self.is_asked_for and "json" in self.exchange.content_type


@dataclass(frozen=True)
class Effect:
    """What becomes of one request. The browser and the generated tests both act on this."""

    hold_ms: int = 0
    reaches_server: bool = False
    answer: Answer | None = None  # in place of the server's
    drops: bool = False
    cuts: bool = False  # the connection ends halfway through the server's answer
    cleanly: bool = False  # and the page is told of no error
    stalls: bool = False  # The server has the form, and the page stays as it is while it waits for the next.

    @property
    def fails(self) -> bool:
        return self.drops or self.cuts or self.answer is not None


def answering(status: int, content_type: str, body: str, *headers: tuple[str, str]) -> Effect:
    listed = (("Content-Type", content_type), ("Cache-Control", "no-store"), *headers)
    return Effect(answer=Answer(status, listed, base64.b64encode(body.encode()).decode()))


def seconds(fault: Fault) -> str:
    return f"{(fault.delay_ms or 0) / 1000:g} s"


class Kind:
    name: str
    meaning = ""  # of its column, in a sentence for people
    form_of = ""  # the kind whose column it shares, in the grid and in the settings
    transports: tuple[Transport, ...] = ("script",)
    stored_as = ""  # `Fault.kind` in reports. A kind that only arranges another's fault has none
    order: tuple[float, float]  # among the faults of a write, and of a read. The likeliest to find a bug is 0
    only_shows: tuple[AnomalyType, ...] = ()  # where the rest would be unfair to the app
    worst: Severity = "critical"
    needs_the_server = False  # what it shows depends on what the server does with a write
    needs_an_answer = False  # so that it has nothing to show of a withheld write
    follows: tuple[str, ...] = ()  # kinds whose results may make it needless
    ends_login = False  # so that a login page is the right answer to it
    hits_once = False  # whatever `Fault.first_only` says
    lets_pass = 0  # this many requests go through before it hits
    most_endpoints = 0  # that a sweep tries it on, if not on all
    is_of_a_poll = False
    cuts_sockets = False  # for as long as it lasts
    takes_a_rival = False  # Its next step may be the target's `rival`.
    leaves = False  # A link is followed while the request waits.
    needs_an_onlooker = False  # It hits a second tab, and not that of the steps.

    @property
    def column(self) -> str:
        return self.form_of or self.name

    def fits(self, exchange: Exchange) -> bool:
        return exchange.transport in (*self.transports, None)

    def fault_for(self, target: Target) -> Fault | None:
        """None where a sweep has no use for it."""
        return None

    def is_implied(self, retried: bool) -> str | None:
        """Why it has nothing to teach, once all that it `follows` has a verdict."""
        return None if retried else "the app does not send a dropped request again by itself"

    def next_step(self, target: Target) -> Step | None:
        """Done while the faulted request is still waiting."""
        return None

    def arrange(self, way: Journey) -> tuple[Journey, int]:
        """The steps as it needs them, and the number of that at which it starts."""
        return way, len(way)

    def effect(self, fault: Fault, exchange: Exchange) -> Effect:
        return Effect(reaches_server=True)

    def describe(self, fault: Fault, requests: str) -> str:
        """Completes "ABE ..."."""
        raise NotImplementedError

    def mishap(self, endpoint: str) -> str:
        """Starts a finding's sentence."""
        return f"with {endpoint} failing"
