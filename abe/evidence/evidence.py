"""All that was gathered for one experiment, and the plain facts that follow from it."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from abe.evidence.difference import Difference, Noise, but_for_figures, likenesses, without
from abe.evidence.observations import Exchange, Observation, Trial
from abe.evidence.roles import carries, typed_values
from abe.evidence.screen import NOTHING, Node, Screen, distinct
from abe.model.faults import THROTTLES

_TIMERS_DIFFER_MS = 1500  # between two trials, in each of which the clock is moved on in strides
ANSWER_IS_TOLD_MS = 50  # ABE may hear of an answer a little later than the page does


class Appearance(NamedTuple):
    """A node, with the first screen that shows it best."""

    node: Node
    screen: Screen


@dataclass(frozen=True)
class Evidence:
    faulted: Trial
    healthy: Trial
    again: Observation | None = None  # the healthy step once more
    later: tuple[Screen, ...] = ()  # what that went on to show as time passed
    pending: Observation | None = None  # with the request held open
    empty: Screen | None = None  # with the reads answered with no rows

    # The two halves

    @property
    def step(self) -> Observation:
        return self.faulted.last

    @property
    def healthy_step(self) -> Observation:
        return self.healthy.last

    @property
    def before(self) -> Screen:
        return self.step.before or NOTHING

    @property
    def final(self) -> Screen:
        return self.step.after or NOTHING

    @property
    def expected(self) -> Screen:
        return self.healthy_step.after or NOTHING

    @property
    def expected_again(self) -> Screen | None:
        return self.again.after if self.again else None

    @property
    def is_load(self) -> bool:
        return self.step.loaded

    @property
    def is_offline(self) -> bool:
        return any(fault.kind == "offline" for fault in self.faulted.faults)

    @property
    def is_cut_off(self) -> bool:
        """Offline, or with its sockets down, a page can know of it before it sends anything."""
        return any(fault.kind in ("offline", "socket_down") for fault in self.faulted.faults)

    @cached_property
    def typed(self) -> list[str]:
        return typed_values(self.faulted.journey)

    @cached_property
    def typed_when_healthy(self) -> list[str]:
        return typed_values(self.healthy.journey)

    @property
    def typed_only_here(self) -> list[str]:
        """The server has any other word from the healthy half or an earlier step, whatever became of this one."""
        earlier = self.faulted.observations[: -2 if self.step.step.overlaps else -1]
        saves = [each for step in earlier for each in step.exchanges if each.writes and each.succeeded]
        own = [value for value in self.typed if value not in self.typed_when_healthy]
        return [value for value in own if not any(carries(each, value) for each in saves)]

    def is_of_the_healthy_half(self, node: Node) -> bool:
        """A proof finds the record as the healthy half left it. Those words are the old ones now."""
        is_new = any(value in node.shown for value in self.typed)
        return not is_new and any(value in node.shown for value in self.typed_when_healthy)

    # Requests

    @cached_property
    def hit(self) -> list[Exchange]:
        return [each for step in self.faulted.observations for each in step.exchanges if each.injected]

    @cached_property
    def broken(self) -> list[Exchange]:
        """Every request that ABE made fail."""
        return [each for each in self.step.exchanges if each.made_to_fail and each.injected != "delay"]

    @cached_property
    def failed(self) -> list[Exchange]:
        """Those that the person asked for, that work on a healthy network, and that no retry made good."""
        works = {each.endpoint for each in self.healthy_step.exchanges if each.is_healthy}
        asked = [each for each in self.broken if (each.role or each.kind == "script") and not each.background]
        return [each for each in asked if each.endpoint in works and not self.made_good(each)]

    def made_good(self, failed: Exchange) -> Exchange | None:
        """The app's own later try that worked. Another call of the endpoint, as for another record, is none."""
        for each in (each for each in self.step.exchanges if each.succeeded and each.started > failed.started):
            is_the_same = each.url == failed.url and (each.writes or each.body == failed.body)
            if is_the_same or (each.top_level and each.endpoint == failed.endpoint):  # by loading the whole page
                return each
        return None

    @cached_property
    def unsent(self) -> list[Exchange]:
        """Where the app knew that it was cut off and tried nothing: what the step needs first."""

        def is_cut(exchange: Exchange) -> bool:
            return bool(exchange.role) and (exchange.transport == "socket") != self.is_offline

        if not self.is_cut_off or any(is_cut(each) or each.top_level for each in self.step.asked):
            return []
        asked = [each for each in self.healthy_step.asked if is_cut(each) and each.is_healthy]
        first_answer = min((each.answered or math.inf for each in asked), default=math.inf)
        return [each for each in asked if each.started <= first_answer]

    @cached_property
    def lacking(self) -> list[Exchange]:
        """What the step had to do without. Where a write is among that, it is what the step was for."""
        lacking = self.failed or self.unsent
        return [each for each in lacking if each.writes][:1] or lacking

    @cached_property
    def brought(self) -> list[Exchange]:
        """What the page asked of the app only because of the fault."""
        usual = {each.endpoint for step in self.healthy.observations for each in step.exchanges}
        return [
            each for each in self.step.asked if each.own and each.transport == "script" and each.endpoint not in usual
        ]

    @property
    def second_failure(self) -> Exchange | None:
        """Where the fault is aimed at a request that only another fault brings."""
        aimed = self.faulted.faults[0].endpoint if len(self.faulted.faults) > 1 else None
        return next((each for each in self.brought if each.made_to_fail and each.endpoint == aimed), None)

    @property
    def failed_form(self) -> Exchange | None:
        return next((each for each in self.broken if each.transport == "form" and not self.is_offline), None)

    @property
    def failed_write(self) -> Exchange | None:
        return next((each for each in self.lacking if each.writes), None)

    @property
    def is_withheld(self) -> bool:
        """The fault hit a write whose success ABE has never seen: `healthy` ends with the request still pending."""
        writes = (each for each in (*self.hit, *self.unsent) if each.writes and not each.background)
        return bool(self.healthy_step.withheld) and any(writes)

    @property
    def was_slowed(self) -> bool:
        """Chromium is not taken at its word: some request must really have taken as long as the profile says."""
        latency = max((THROTTLES[each.profile].latency_ms for each in self.faulted.faults if each.profile), default=0)
        waits = [(each.answered or self.step.ended) - each.started for each in self.step.exchanges]
        return bool(latency) and max(waits, default=0) >= 0.9 * latency

    @property
    def was_hit(self) -> bool:
        return self.was_slowed or bool(self.unsent or self.step.sockets_cut or self.hit or self.faulted.onlookers)

    def was_retried(self, endpoint: str) -> bool:
        usual = sum(each.endpoint == endpoint for each in self.healthy_step.exchanges)
        return sum(each.endpoint == endpoint for each in self.broken) > usual

    @property
    def is_still_trying(self) -> bool:
        """Whether a retry was on its way when ABE last looked."""
        endpoints = {each.endpoint for each in self.failed}
        tries = [each for each in self.step.exchanges if each.endpoint in endpoints]
        return self.step.retry_to_come or any(
            each.started < self.final.at < (each.answered or each.ended or math.inf) for each in tries
        )

    @property
    def was_sent_later(self) -> bool:
        return bool(self.faulted.retried and self.faulted.retried.by == "itself")

    @property
    def asks_to_log_in(self) -> bool:
        return self.final.asks_password and not self.before.asks_password and not self.expected.asks_password

    # Screens

    def is_on_a_new_page(self, screen: Screen) -> bool:
        """A step that ends in a new document may do its waiting on the old one."""
        document = self.step.document
        return self.is_load and not (document and screen.at < document.started)

    @cached_property
    def noise(self) -> Noise:
        if not self.again:
            return Noise()
        first, second = self.healthy_step, self.again
        pairs = [(first.before, second.before), (first.after, second.after)]
        pairs += [(second.after, screen) for screen in distinct(self.later)]
        # A notice that a live socket has brought beside the recording, and what comes as time passes.
        at_rest = (second.after or NOTHING).texts
        unasked = [node for node in without(at_rest, self.expected.texts) if "alert" in node.looks]
        taken = {node.block for node in at_rest}
        unasked += [node for screen in distinct(self.later) for node in screen.texts if node.block not in taken]
        return Noise.between(((one, other) for one, other in pairs if one and other), (node.block for node in unasked))

    @cached_property
    def healthy_change(self) -> Difference:
        """What the step does to the screen on a healthy network, both times."""
        change = self.noise.difference(self.healthy_step.before or NOTHING, self.expected)
        return Difference(self._in_both_tries(list(change.added)), change.removed)

    @cached_property
    def change(self) -> Difference:
        return self.noise.difference(self.before, self.final)

    @cached_property
    def result(self) -> list[Node]:
        """What the step is to bring. A new document has to bring everything."""
        return (
            self._in_both_tries(self.noise.steady(self.expected.nodes))
            if self.is_load
            else [*self.healthy_change.added]
        )

    def _in_both_tries(self, nodes: list[Node]) -> list[Node]:
        if not self.expected_again:
            return nodes
        once_only = set(without(self.expected.nodes, self.expected_again.nodes, but_for_figures))
        return [node for node in nodes if node not in once_only]

    def lost_on(self, screen: Screen) -> list[Node]:
        """What the healthy screen has and this one lacks. The live app may hold other records than it did then."""
        due, had = set(self.result), likenesses([] if self.is_load else [self.before])
        stayed = set(self._in_both_tries([node for node in self.expected.nodes if but_for_figures(node) in had]))
        went = {but_for_figures(node) for node in self.noise.difference(self.before, screen).removed}
        lacks = self.noise.difference(self.expected, screen).removed
        return [node for node in lacks if node in due or (node in stayed and but_for_figures(node) in went)]

    @cached_property
    def lost(self) -> list[Node]:
        return self.lost_on(self.final)

    @cached_property
    def extra(self) -> list[Node]:
        """What the last screen has and no healthy one ends with."""
        at_rest = likenesses([*self.later, self.expected_again or NOTHING]) - likenesses([self.expected])
        added = self.noise.difference(self.expected, self.final).added
        return [node for node in added if but_for_figures(node) not in at_rest]

    @cached_property
    def pending_screens(self) -> list[Screen]:
        """While the request was open, and the page had not given up on it."""
        return screens_while_held(self.pending) if self.pending else []

    @cached_property
    def brought_by_time(self) -> set[Hashable]:
        """What comes late even while the request is open, as by a poll, and so is not the step's doing."""
        return likenesses(self.pending_screens) - likenesses(self._pending_until(_TIMERS_DIFFER_MS))

    @cached_property
    def news(self) -> list[Appearance]:
        """What came once the fault had hit, and is in no healthy screen, nor by then in a pending one."""
        healthy = [each for step in (self.healthy_step, self.again) if step for each in (*step.waiting, *step.screens)]
        # Cut off, the app can know before any request fails, so what it shows while it waits may be the news.
        earlier = [*([] if self.is_load else [self.before]), *([] if self.is_cut_off else self.step.waiting)]
        since = 0 if self.is_cut_off else min((each.started for each in self.broken), default=0)
        earlier += [screen for screen in self.step.screens if screen.at < since and self.broken]
        usual = likenesses([*healthy, *self.later, *earlier])
        found: dict[Hashable, Appearance] = {}
        for screen in distinct(each for each in self.step.screens if each.at >= since):
            by_then = likenesses(self._pending_until(screen.at - self.step.started))
            for node in screen.nodes:
                like = but_for_figures(node)
                is_better = like not in found or (node.sight == "seen" and found[like].node.sight != "seen")
                if like not in usual and like not in by_then and is_better:
                    found[like] = Appearance(node, screen)
        return list(found.values())

    def _pending_until(self, elapsed_ms: float) -> list[Screen]:
        until = self.pending.started + elapsed_ms + _TIMERS_DIFFER_MS if self.pending else 0
        return [screen for screen in self.pending_screens if screen.at <= until]

    @cached_property
    def of_the_empty_state(self) -> set[Hashable]:
        """What the app shows only when there is truly nothing."""
        return likenesses([self.empty]) - likenesses([self.expected]) if self.empty else set()


def screens_while_held(step: Observation) -> list[Screen]:
    ends = [each.answered or each.ended or math.inf for each in step.exchanges if each.injected]
    return [screen for screen in step.screens if screen.at < min(ends, default=math.inf) - ANSWER_IS_TOLD_MS]
