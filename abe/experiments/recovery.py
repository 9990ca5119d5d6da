"""Lifts the faults and tries the action again, as a person would, but without a reload."""

import asyncio
from collections.abc import Sequence

from abe.browser.channel import clock
from abe.browser.tab import Tab
from abe.detect.no_recovery import seems_logged_out
from abe.detect.pair import Pair, carries
from abe.explore.tasks import TaskMaker
from abe.model.endpoints import route
from abe.model.observations import Exchange, Observation, Recovery
from abe.model.screens import Control, Screen
from abe.model.steps import Step

_RESEND_PATIENCE_MS = 5500
_COOL_DOWN_MS = 4000


class Prober:
    def __init__(self, tab: Tab, pair: Pair, screen_before: Screen | None, maker: TaskMaker) -> None:
        self._tab, self._pair, self._maker = tab, pair, maker
        self._earlier = screen_before.controls if screen_before else []
        self._wanted = {each.endpoint for each in ([pair.failed_write] if pair.failed_write else pair.failed)}

    async def probe(self, may_resend: bool) -> Recovery:
        pair, tab = self._pair, self._tab
        idle = tab.observe(Step(action_type="wait"))
        await tab.interceptor.apply(())
        if seems_logged_out(pair):
            await tab.perform(Step.navigate(pair.healthy.url))
            view = await tab.look()
            return Recovery(possible=True, logged_out=bool(view and view.asks_password))
        await tab.settle(3000)
        deadline = clock() + (_RESEND_PATIENCE_MS if may_resend else 0)
        while not self._sent(idle) and clock() < deadline and await tab.may_change(deadline - clock()):
            await tab.traffic.change(0.25)
        if self._sent(idle):
            return Recovery(possible=True, by_itself=True)
        if pair.is_load or pair.is_incidental or route(pair.step.url) != route(pair.step.url_before):
            return Recovery(possible=True)
        screen = await tab.survey()
        controls = [each for each in (screen.controls if screen else []) if not each.disabled]
        return await self._by_offer(controls) or Recovery(possible=await self._by_same_control(controls))

    def _sent(self, observation: Observation) -> list[Exchange]:
        return [each for each in observation.exchanges if each.endpoint in self._wanted and not each.injected]

    async def _do(self, step: Step) -> Observation:
        return await self._tab.perform(step, find_ms=150, limit_ms=4000)

    async def _by_offer(self, controls: Sequence[Control]) -> Recovery | None:
        known = {(each.selector, each.label) for each in self._earlier}
        offered = [
            each for each in controls if (each.selector, each.label) not in known and each.kind in ("click", "link")
        ]
        # A close button has the shortest label, and takes the others away.
        for control in sorted(filter(self._maker.is_harmless, offered), key=lambda each: len(each.label) < 3)[:3]:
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
        away = (
            []
            if self._pair.failed_write
            else [each.step("click") for each in others if self._maker.is_harmless(each)][:1]
        )
        # Again; from the top, for a menu or a form that has closed; once more, for a toggle; after another tab.
        for steps in ([step], journey[start:], [step], [*away, step]):
            for each in steps:
                observation = await self._do(each)
                if self._sent(observation) or observation.loaded:
                    return True
        deadline = clock() + _COOL_DOWN_MS
        while observation.outcome == "disabled" and clock() < deadline and await self._tab.may_change(_COOL_DOWN_MS):
            await asyncio.sleep(0.2)
            if self._sent(observation := await self._do(step)):
                return True
        if observation.outcome == "missing":
            return any(each.kind == "link" for each in controls) or bool(controls and not self._pair.failed_write)
        view = await self._tab.look()
        has_result = bool(view and self._pair.missing and set(self._pair.missing) & view.words)
        return has_result or (observation.outcome == "done" and step.action_type not in ("click", "press"))
