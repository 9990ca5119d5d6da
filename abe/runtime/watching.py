"""Keeps looking at the screen while a step plays out, because toasts vanish and spinners come late."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

from abe.browser.channel import attempt, clock, spawn
from abe.browser.tab import Tab
from abe.evidence.observations import Capture, Exchange
from abe.evidence.screen import Screen
from abe.model.faults import PATIENCE_MS, Fault
from abe.runtime.runtime import Runtime

_BETWEEN_LOOKS_MS = 200
_MOST_BETWEEN_LOOKS_MS = 800
_MOST_SCREENS = 400
_LATE_IN_A_WAIT_MS = PATIENCE_MS - 1000


def _notices_on(screen: Screen) -> set[str]:
    return {node.text for node in screen.texts if node.sight == "seen" and node.looks & {"alert", "error", "red"}}


class Watcher:
    def __init__(self, tab: Tab, runtime: Runtime, captures_wait: bool = False, small: bool = False) -> None:
        """Its pictures are `small`, unless they come with the page's HTML."""
        self.during_wait: Capture | None = None
        self.of_a_notice: Capture | None = None
        self.pictured: Screen | None = None  # Once this is set, the first notice that it lacks gets a picture.
        self._small = small
        self._tab, self._runtime, self._captures_wait = tab, runtime, captures_wait
        self._screens: list[Screen] = []
        self._waiting: list[Screen] = []
        self._holding: asyncio.Future[None] | None = None
        self._rereading: asyncio.Future[None] | None = None
        self._previous = tab.current
        self._looked = 0.0

    @asynccontextmanager
    async def watching(self) -> AsyncIterator[None]:
        tab = self._tab
        self._previous = tab.current
        tab.interceptor.hold, tab.waiter.before_skip = self._hold, self.glance
        sampler = spawn(self._sample())
        try:
            yield
        finally:
            sampler.cancel()
            tab.interceptor.hold = tab.waiter.before_skip = None

    async def glance(self) -> Screen | None:
        tab, screen = self._tab, await self.look(in_passing=True)
        is_late = tab.time.now() - tab.current.started > _LATE_IN_A_WAIT_MS
        if screen and self._captures_wait and is_late and tab.traffic.pending(tab.current.started):
            self._captures_wait = False
            self.during_wait = await self.capture(html=not self._small)
        elif screen and self.pictured and _notices_on(screen) - _notices_on(self.pictured):
            self.pictured = None
            self.of_a_notice = await self.capture(html=False)
        return screen

    async def look(self, *, in_passing: bool = False) -> Screen | None:
        observation = self._tab.current
        if observation is self._previous:
            return None
        observation.screens, observation.waiting = self._screens, self._waiting
        screen = await self._tab.look(in_passing=in_passing)
        if screen is None or (observation.step.action_type == "navigate" and not observation.loaded):
            return None
        self._looked = clock()
        if len(self._screens) >= _MOST_SCREENS:
            self._screens.pop()
        self._screens.append(screen)
        return screen

    async def capture(self, html: bool = True) -> Capture:
        screen = self._screens[-1] if self._screens else None
        capture = await self._runtime.capture(self._tab, not screen or screen.painted, html, self._small and not html)
        return replace(capture, screen=screen)

    async def _sample(self) -> None:
        tab = self._tab
        while tab.usable:
            started = clock()
            await self.glance()
            # A heavy page, or a busy machine, is looked at less often. A look for another reason counts too.
            pause, looked = min(max(_BETWEEN_LOOKS_MS, 4 * (clock() - started)), _MOST_BETWEEN_LOOKS_MS), clock()
            while (left := max(looked, self._looked) + pause - clock()) > 0:
                await asyncio.sleep(left / 1000)

    async def _hold(self, exchange: Exchange, failure: Fault | None) -> None:
        """Keeps a request back until ABE has seen what the page shows while it waits."""
        relevant = failure is not None or not self._tab.interceptor.faults
        if exchange.top_level:
            return  # No page can be asked anything while the next is on its way.
        if relevant and not exchange.background and (exchange.role or exchange.is_lazy_script):
            self._holding = self._holding or spawn(self._see_waiting(failure is not None))
            await asyncio.wait([self._holding])
        elif exchange.role and any(each.writes and each.made_to_fail for each in self._tab.current.exchanges):
            # Whether the page takes a change back by itself shows only before it has read the record again.
            self._rereading = self._rereading or spawn(self._see_before_a_read())
            await asyncio.wait([self._rereading])

    async def _see_before_a_read(self) -> None:
        await attempt(self._tab.waiter.next_frame(), 0.5)
        await attempt(self.look(), 1.5)

    async def _see_waiting(self, after_the_others: bool) -> None:
        tab, deadline = self._tab, clock() + 1500
        while after_the_others and clock() < deadline:
            if all(each.injected for each in tab.traffic.pending(tab.current.started)):
                break
            await tab.traffic.change(0.1)
        await attempt(tab.waiter.next_frame(), 0.5)
        # A synchronous request blocks the page, so this look may never be answered.
        if screen := await attempt(tab.look(), 1.5):
            self._waiting.append(screen)
