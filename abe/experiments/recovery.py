"""Lifts the faults and tries the action again, as a person would, but without a reload.

No write reaches the server meanwhile. The healthy step's own get their recorded answers, and any other is held back.
"""

import re
from collections.abc import Sequence
from urllib.parse import parse_qsl, urlsplit

from abe.browser.tab import Tab
from abe.detect.no_recovery import seems_logged_out
from abe.detect.pair import Pair, fold, folded, mentions
from abe.explore.tasks import TaskMaker
from abe.model.endpoints import route
from abe.model.events import Pass
from abe.model.made_up_values import words_in
from abe.model.observations import Exchange, Observation, Recovery
from abe.model.roles import carries
from abe.model.screens import Control, Screen
from abe.model.steps import Step, enters_data
from abe.runtime.login import log_in_here
from abe.runtime.runtime import Runtime

_RESEND_PATIENCE_MS = 5500
_COOL_DOWN_MS = 4000
_MESSAGE_PATIENCE_MS = 15_000
_PAGING = re.compile(r"page|offset|skip|start|from|^p$", re.IGNORECASE)


class Prober:
    def __init__(
        self, runtime: Runtime, during: Pass, tab: Tab, pair: Pair, screen_before: Screen | None, is_live: bool
    ) -> None:
        self._runtime, self._during, self._tab, self._pair, self._is_live = runtime, during, tab, pair, is_live
        self._is_harmless = TaskMaker.of(runtime).is_harmless
        self._earlier = screen_before.controls if screen_before else []
        self._wanted = {each.endpoint for each in ([pair.failed_write] if pair.failed_write else pair.failed)}
        self._held_back = False

    async def probe(self, may_resend: bool) -> Recovery:
        pair, tab = self._pair, self._tab
        idle = tab.observe(Step(action_type="wait"))
        await tab.interceptor.apply(())
        if seems_logged_out(pair):
            return await (self._log_in_again() if pair.kind.ends_login else self._look_at_login())
        if pair.offline:
            await tab.waiter.settle(3000)
        deadline = tab.time.now() + (_RESEND_PATIENCE_MS * (7 if pair.step.retry_to_come else 1) if may_resend else 0)
        while not self._sent(idle) and (left := deadline - tab.time.now()) > 0 and await tab.waiter.pass_time(left):
            pass
        if self._sent(idle):
            return Recovery(possible=True, by_itself=True)
        has_saved = not pair.failed_write and any(each.writes and each.succeeded for each in pair.step.asked)
        if has_saved or pair.is_load or pair.is_incidental or route(pair.step.url) != route(pair.step.url_before):
            return Recovery(possible=True)
        screen = await tab.survey()
        controls = [each for each in (screen.controls if screen else []) if not each.disabled]
        recovery = await self._by_offer(controls) or Recovery(possible=await self._by_same_control(controls))
        recovery.held_back = self._held_back
        if sent := [each for each in self._sent(tab.current) if each.succeeded]:
            recovery.asked_for = self._later_page(sent)
            recovery.stale_message = await self._stale_message()
        return recovery

    async def _look_at_login(self) -> Recovery:
        self._tab.interceptor.plays_reads = False  # A recording would answer as if the login still held.
        await self._do(Step.navigate(self._pair.healthy.url))
        view = await self._tab.look()
        return Recovery(possible=True, logged_out=bool(view and view.asks_password))

    async def _log_in_again(self) -> Recovery:
        """An app may keep the draft out of sight, and bring it back after the login."""
        tab, pair = self._tab, self._pair
        if self._is_live:
            # The team's own words are the same in every trial, so by now the server has them from the healthy half.
            tab.interceptor.plays_reads = not words_in(*pair.typed)
            tab.interceptor.holds_back = lambda each: each.endpoint in self._wanted
            tab.interceptor.plays_writes = False
            if await log_in_here(self._runtime, tab) and tab.current.held_back:
                return Recovery(possible=True, by_itself=True)
            tab.interceptor.plays_writes, tab.interceptor.holds_back = True, None
            if route(tab.url) != route(pair.step.url_before):
                await self._do(Step.navigate(pair.step.url_before))
        view = await tab.look()
        return Recovery(possible=True, kept_input=bool(view and any(mentions(view, each) for each in pair.typed)))

    def _later_page(self, sent: Sequence[Exchange]) -> str:
        failed = self._pair.failed[0]
        wanted = dict(parse_qsl(urlsplit(failed.url).query))
        if failed.writes or any(each.url == failed.url for each in sent):
            return ""
        for name, value in parse_qsl(urlsplit(sent[0].url).query):
            usual = wanted.get(name, "")
            if (
                _PAGING.search(name)
                and value.isdecimal()
                and usual.isdecimal()
                and int(value) > int(usual)
                and len(value) < 8
            ):
                return f"{name}={value} in place of {name}={usual}"
        return ""

    async def _stale_message(self) -> str:
        """One with a button of its own is the person's to close, and one on a timer goes by itself."""
        pair, tab = self._pair, self._tab
        messages = [text.text for text in pair.final.texts if text.alert and text.text in pair.news]
        deadline = tab.time.now() + _MESSAGE_PATIENCE_MS
        while messages and (view := await tab.look()):
            messages = [text for text in messages if text in view.words]
            has_worked = bool(pair.answer) and set(map(fold, pair.answer[:3])) <= folded([view])
            if not (messages and has_worked) or view.controls > pair.expected.controls:
                break
            if (left := deadline - tab.time.now()) <= 0 or not await tab.waiter.pass_time(left):
                return messages[0]
        return ""

    def _sent(self, observation: Observation) -> list[Exchange]:
        return [each for each in observation.exchanges if each.endpoint in self._wanted and not each.injected]

    async def _do(self, step: Step) -> Observation:
        observation = await self._runtime.perform(self._tab, step, 150, self._during, 4000)
        self._held_back |= bool(observation.held_back or observation.guarded) or observation.outcome == "unsafe"
        return observation

    async def _by_offer(self, controls: Sequence[Control]) -> Recovery | None:
        known = {(each.selector, each.label) for each in self._earlier}
        offered = [
            each for each in controls if (each.selector, each.label) not in known and each.kind in ("click", "link")
        ]
        # A close button has the shortest label, and takes the others away.
        for control in sorted(filter(self._is_harmless, offered), key=lambda each: len(each.label) < 3)[:3]:
            observation = await self._do(control.step("click"))
            sent = self._sent(observation)
            if sent or observation.loaded or observation.url != observation.url_before:
                kept = any(carries(each, value) for each in sent for value in self._pair.typed)
                return Recovery(possible=True, kept_input=kept)
        return None

    async def _by_same_control(self, controls: Sequence[Control]) -> bool:
        """True also where ABE cannot tell."""
        journey = self._pair.trial.journey
        step = journey[-1]
        start = max(index for index, each in enumerate(journey) if each.action_type == "navigate") + 1
        own = next((each for each in self._earlier if each.selector == step.selector), None)
        others = [
            each for each in controls if own and each.signature == own.signature and each.selector != own.selector
        ]
        away = [] if self._pair.failed_write else [each.step("click") for each in others if self._is_harmless(each)][:1]
        # Again; from the top, for a menu or a form that has closed; once more, for a toggle; after another tab.
        for steps in ([step], journey[start:], [step], [*away, step]):
            for each in steps:
                observation = await self._do(each)
                if self._sent(observation) or observation.loaded:
                    return True
        deadline = self._tab.time.now() + _COOL_DOWN_MS
        while observation.outcome == "disabled" and (left := deadline - self._tab.time.now()) > 0:
            if not await self._tab.waiter.pass_time(left):
                break
            if self._sent(observation := await self._do(step)):
                return True
        if observation.outcome == "missing":
            return any(each.kind == "link" for each in controls) or bool(controls and not self._pair.failed_write)
        view = await self._tab.look()
        has_result = bool(view and self._pair.missing and set(self._pair.missing) & view.words)
        return has_result or (observation.outcome == "done" and (enters_data(step) or step.action_type == "scroll"))
