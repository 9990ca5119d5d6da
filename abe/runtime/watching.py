"""Keeps looking at the screen while a step plays out, because toasts vanish and spinners come late."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from abe.browser.channel import attempt, clock, spawn
from abe.browser.tab import Tab
from abe.detect.no_feedback import PATIENCE_MS
from abe.model.faults import Fault
from abe.model.observations import Capture, Exchange, View
from abe.runtime.runtime import Runtime

_BETWEEN_LOOKS_MS = 200
_MOST_BETWEEN_LOOKS_MS = 800
_MOST_VIEWS = 400


class Watcher:
    def __init__(self, tab: Tab, runtime: Runtime, captures_wait: bool = False) -> None:
        self.during_wait: Capture | None = None
        self._tab, self._runtime, self._captures_wait = tab, runtime, captures_wait
        self._views: list[View] = []
        self._waiting: list[View] = []
        self._holding: asyncio.Future[None] | None = None
        self._previous = tab.current
        self._looked = 0.0

    @asynccontextmanager
    async def watching(self) -> AsyncIterator[None]:
        tab = self._tab
        self._previous = tab.current
        tab.interceptor.hold, tab.waiter.around_skip = self._hold, self.glance
        sampler = spawn(self._sample())
        try:
            yield
        finally:
            sampler.cancel()
            tab.interceptor.hold = tab.waiter.around_skip = None

    async def glance(self) -> View | None:
        return await self.look(in_passing=True)

    async def look(self, *, in_passing: bool = False) -> View | None:
        observation = self._tab.current
        if observation is self._previous:
            return None
        observation.views, observation.waiting = self._views, self._waiting
        view = await self._tab.look(in_passing=in_passing)
        if view is None or (observation.step.action_type == "navigate" and not observation.loaded):
            return None
        self._looked = clock()
        if len(self._views) >= _MOST_VIEWS:
            self._views.pop()
        self._views.append(view)
        return view

    async def capture(self, html: bool = True) -> Capture:
        return await self._runtime.capture(self._tab, not self._views or self._views[-1].painted, html)

    async def _sample(self) -> None:
        tab = self._tab
        while tab.usable:
            started = clock()
            if await self.glance() and self._captures_wait and self.during_wait is None:
                step = tab.current
                if tab.traffic.pending(step.started) and tab.time.now() - step.started > PATIENCE_MS - 400:
                    self.during_wait = await self.capture()
            # A heavy page, or a busy machine, is looked at less often. A look for another reason counts too.
            pause, looked = min(max(_BETWEEN_LOOKS_MS, 4 * (clock() - started)), _MOST_BETWEEN_LOOKS_MS), clock()
            while (left := max(looked, self._looked) + pause - clock()) > 0:
                await asyncio.sleep(left / 1000)

    async def _hold(self, exchange: Exchange, failure: Fault | None) -> None:
        """Keeps a request back until ABE has seen what the page shows while it waits."""
        relevant = failure is not None or not self._tab.interceptor.faults
        if relevant and not exchange.background and (exchange.is_data or exchange.is_lazy_script):
            self._holding = self._holding or spawn(self._see_waiting(failure is not None))
            await asyncio.wait([self._holding])

    async def _see_waiting(self, after_the_others: bool) -> None:
        tab, deadline = self._tab, clock() + 1500
        while after_the_others and clock() < deadline:
            if all(each.injected for each in tab.traffic.pending(tab.current.started)):
                break
            await tab.traffic.change(0.1)
        await attempt(tab.waiter.next_frame(), 0.5)
        # A synchronous request blocks the page, so this look may never be answered.
        if view := await attempt(tab.look(), 1.5):
            self._waiting.append(view)
