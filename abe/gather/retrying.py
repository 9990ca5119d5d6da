"""Lifts the faults and does the action again, as a person would, but without a reload.

No write reaches the server meanwhile. The healthy step's own get their recorded answers, and any other is held back.
On the live app there are two exceptions: the half of a save that had worked, and what a socket sends by itself.
"""

from collections.abc import Sequence
from dataclasses import replace

from abe.browser.tab import Tab
from abe.evidence.evidence import Evidence
from abe.evidence.observations import Exchange, Observation, Retry
from abe.evidence.roles import adopt_roles
from abe.explore.caution import Caution
from abe.gather.lingering import let_it_catch_up, until_connected
from abe.model.calls import MESSAGE, Call
from abe.model.endpoints import route
from abe.model.events import Pass
from abe.model.messages import SEPARATOR, is_of_engine_io
from abe.model.steps import Step
from abe.model.survey import Control, Survey
from abe.runtime.login import log_in_here
from abe.runtime.runtime import Runtime

_RESEND_PATIENCE_MS = 5500
_BACK_OFF_PATIENCE_MS = 40_000  # for an app that was still trying
_COOL_DOWN_MS = 4000  # A control may rest for a moment after a failure.
_MESSAGE_PATIENCE_MS = 15_000
_MOST_OFFERS = 3


class Retrier:
    def __init__(self, runtime: Runtime, during: Pass, tab: Tab, so_far: Evidence, before: Survey | None) -> None:
        self._runtime, self._during, self._tab, self._so_far = runtime, during, tab, so_far
        self._is_harmless = Caution.of(runtime).is_harmless
        self._earlier = before.controls if before else []
        self._wanted = {each.endpoint for each in so_far.lacking}
        self._was_stopped = False
        self._writes: list[Exchange] = []

    async def retry(self, *, is_live: bool, login_has_ended: bool) -> Retry | None:
        """None where there is nothing to do again, or where a person would load the page anew."""
        so_far, step, tab = self._so_far, self._so_far.step, self._tab
        idle = tab.observe(Step(action_type="wait"))
        await tab.interceptor.apply(())
        if so_far.failed_form:
            await tab.go_back()
            await tab.waiter.settle(4000)
            return Retry("going back", screen=await tab.look() if tab.current.loaded else None)
        if so_far.asks_to_log_in:
            return await (self._log_in_again(is_live) if login_has_ended else self._open_the_page())
        if is_live and so_far.failed_write and so_far.failed_write.transport == "socket":
            tab.interceptor.plays_writes = False  # What its outbox sends, only the server can count.
        if so_far.is_offline:
            await tab.waiter.settle(3000)
        elif so_far.is_cut_off:
            await until_connected(tab)
        if is_live and so_far.failed_write:  # Only the server can tell what comes of sending a half again.
            tab.interceptor.lets_through = frozenset(each.endpoint for each in step.writes if each.succeeded)
        # Beside a socket, a read may be sent again only because another tab has saved something.
        may_poll = not step.sockets and any(node.is_marked_as_loader for node in so_far.extra)
        if so_far.failed_write or so_far.is_still_trying or may_poll:
            deadline = tab.time.now() + (_BACK_OFF_PATIENCE_MS if step.retry_to_come else _RESEND_PATIENCE_MS)
            while not self._sent(idle) and (left := deadline - tab.time.now()) > 0 and await tab.waiter.pass_time(left):
                pass
        if sent := self._sent(idle):
            await let_it_catch_up(tab, idle, so_far.healthy_step)
            return Retry("itself", sent, await tab.look(), writes=tuple(idle.writes))
        tab.interceptor.plays_writes = True
        has_saved = not so_far.failed_write and any(each.writes and each.succeeded for each in step.asked)
        has_moved = so_far.is_load or route(step.url) != route(step.url_before)
        if has_saved or has_moved or not so_far.failed or step.step.action_type == "hover":
            return None
        survey = await tab.survey()
        controls = [each for each in (survey.controls if survey else []) if not each.disabled]
        retry = await self._by_offer(controls) or await self._by_same_control(controls)
        if any(each.succeeded for each in retry.sent):
            await self._let_the_message_go()
        return replace(retry, screen=await tab.look(), was_stopped=self._was_stopped, writes=tuple(self._writes))

    async def _open_the_page(self) -> Retry:
        self._tab.interceptor.plays_reads = False  # A recording would answer as if the login still held.
        await self._do(Step.navigate(self._so_far.healthy_step.url))
        return Retry("opening the page", screen=await self._tab.look())

    async def _log_in_again(self, is_live: bool) -> Retry:
        """An app may keep the draft out of sight, and bring it back after the login."""
        tab, so_far = self._tab, self._so_far
        if is_live:
            # The team's own words are the same in every trial, so by now the server has them from the healthy half.
            tab.interceptor.plays_reads = not so_far.typed_only_here
            tab.interceptor.holds_back = lambda each: each.endpoint in self._wanted
            tab.interceptor.plays_writes = False
            if await log_in_here(self._runtime, tab) and tab.current.held_back:
                return Retry("itself")
            tab.interceptor.plays_writes, tab.interceptor.holds_back = True, None
            if route(tab.url) != route(so_far.step.url_before):
                await self._do(Step.navigate(so_far.step.url_before))
        return Retry("logging in", screen=await tab.look())

    async def _let_the_message_go(self) -> None:
        """One on a timer goes by itself."""
        tab, came = self._tab, {node.text for node in self._so_far.extra if node.is_text} - self._so_far.before.words
        deadline = tab.time.now() + _MESSAGE_PATIENCE_MS
        while (screen := await tab.look()) and came & screen.words:
            if (left := deadline - tab.time.now()) <= 0 or not await tab.waiter.pass_time(left, "all"):
                return

    def _sent(self, observation: Observation) -> tuple[Exchange, ...]:
        def endpoint_of(sent: Exchange) -> str:
            """Socket.IO empties its outbox as soon as it is back, which may be before it has a WebSocket again."""
            messages = sent.body.split(SEPARATOR) if sent.writes and is_of_engine_io(sent.url) else []
            names = (Call(MESSAGE, sent.url, each).endpoint_of_a_message for each in messages)
            return next((name for name in names if name in self._wanted), sent.endpoint)

        return tuple(each for each in observation.exchanges if endpoint_of(each) in self._wanted and not each.injected)

    async def _do(self, step: Step) -> Observation:
        observation = await self._runtime.perform(self._tab, step, 150, self._during, 4000)
        if self._tab.traffic.expected:
            await self._tab.waiter.until_deferred_write(4000)
        adopt_roles([observation], self._so_far.healthy)
        self._writes += observation.writes
        is_stopped = observation.held_back or observation.guarded or observation.is_cut_short
        self._was_stopped |= bool(is_stopped) or observation.outcome == "unsafe"
        return observation

    async def _by_offer(self, controls: Sequence[Control]) -> Retry | None:
        known = {(each.selector, each.label) for each in self._earlier}
        new = [each for each in controls if (each.selector, each.label) not in known and each.kind in ("click", "link")]
        # A close button has the shortest label, and takes the others away.
        for control in sorted(filter(self._is_harmless, new), key=lambda each: len(each.label) < 3)[:_MOST_OFFERS]:
            done = await self._do(control.step("click"))
            if self._sent(done) or done.loaded or done.url != done.url_before:
                return Retry("an offer", self._sent(done), moved=not self._sent(done))
        return None

    async def _by_same_control(self, controls: Sequence[Control]) -> Retry:
        journey, tab = self._so_far.faulted.journey, self._tab
        step = journey[-1]
        start = max(index for index, each in enumerate(journey) if each.action_type == "navigate") + 1
        own = next((each for each in self._earlier if each.selector == step.selector), None)
        others = [
            each for each in controls if own and each.signature == own.signature and each.selector != own.selector
        ]
        away = [] if self._so_far.failed_write else [each.step("click") for each in others if self._is_harmless(each)]
        # Again; from the top, for a menu or a form that has closed; once more, for a toggle; after another tab.
        for each in (step, *journey[start:], step, *away[:1], step):
            done = await self._do(each)
            if self._sent(done) or done.loaded:
                return Retry("the same control", self._sent(done), moved=done.loaded)
        deadline = tab.time.now() + _COOL_DOWN_MS
        while done.outcome == "disabled" and (left := deadline - tab.time.now()) > 0:
            if not await tab.waiter.pass_time(left):
                break
            done = await self._do(step)
        return Retry("the same control", self._sent(done), outcome=done.outcome)
