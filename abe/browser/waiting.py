"""Waits for what a step has started, and moves the page's clock on in place of waiting where it may."""

import asyncio
import math
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Literal

from abe.browser.channel import clock
from abe.evidence.roles import carries, typed_values

if TYPE_CHECKING:
    from abe.browser.tab import Tab

_LONGEST_SKIP_MS = 1000
_SHORTEST_SKIP_MS = 400
_LONG_POLL_MS = 9000
_STARTING_MS = 5000
_MOST_DEFERRALS = 6
Timers = Literal["all", "of the step", "of the step, once"]


class Waiter:
    def __init__(self, tab: "Tab", idle_timers: set[str]) -> None:
        self.before_skip: Callable[[], Awaitable[object]] | None = None
        self._tab, self._traffic, self._time, self._idle_timers = tab, tab.traffic, tab.time, idle_timers
        self._waited_for: set[str] = set()

    async def pass_time(
        self,
        most_ms: float,
        timers: Timers = "all",
        *,
        even_if_still: bool = False,
        least_ms: float = _SHORTEST_SKIP_MS,
    ) -> bool:
        """Lets a little time go by. False if no timer, animation or answer could change the page within `most_ms`."""
        async with self._tab.recording():
            if self._traffic.is_busy:
                await self._traffic.change(0.06)
                await self._tab.channel.call("skip", 0, seconds=4)
                return True
            wait = await self._tab.channel.call("nextChangeAtRest", timers, seconds=4)
            if self._traffic.is_busy:
                return True
            if (wait is None or wait > most_ms) and not even_if_still:
                return False
            if self._time.may_skip:
                wait = max(_LONGEST_SKIP_MS if wait is None else wait + 1, least_ms)
                await self._skip(min(wait, _LONGEST_SKIP_MS if even_if_still else math.inf, max(most_ms, 1)))
            else:
                await asyncio.sleep(min(max(wait or 0, 150), 400) / 1000)
            return True
        return False

    async def until_next_request(self, most_ms: float) -> bool:
        """Moves the clock on, in ever longer strides, until the page asks for data by itself."""
        seen, stride, deadline = len(self._tab.current.exchanges), 500.0, self._time.now() + most_ms
        async with self._tab.recording():
            while self._time.now() < deadline and not any(each.role for each in self._tab.current.exchanges[seen:]):
                if (wait := await self._tab.channel.call("nextChangeAtRest", "all", seconds=4)) is None:
                    break
                await self._skip(max(wait + 1, stride := stride * 1.5))
                await self.until_answered()
            await self.until_answered()
        return any(each.role for each in self._tab.current.exchanges[seen:])

    async def until_deferred_write(self, limit_ms: float = 10_000) -> bool:
        """Moves the clock on for a write that comes after an Undo or with an autosave. Returns whether one came."""
        tab, step = self._tab, self._tab.current
        is_looking = step.step.action_type in ("navigate", "scroll", "hover", "wait") or step.on_link or step.loaded
        is_awaited = bool(self._traffic.expected - {each.endpoint for each in step.exchanges})
        if is_looking or step.outcome != "done" or not (is_awaited or (self._time.may_skip and not step.writes)):
            return False
        seen, screens, typed = (
            len(step.exchanges),
            len(step.screens),
            typed_values(tuple(each.step for each in tab.trail)),
        )
        async with tab.recording():
            for _ in range(_MOST_DEFERRALS if self._time.may_skip else 10 * _MOST_DEFERRALS):
                if (wait := await tab.channel.call("nextDeferred", step.step.action_type == "fill")) is None:
                    break
                await (self._skip(wait + 1) if self._time.may_skip else asyncio.sleep(min(wait + 1, 2000) / 1000))
                await self.settle(limit_ms)
                came = [each for each in step.exchanges[seen:] if each.writes and each.role]
                if meant := [each for each in came if not each.background or any(carries(each, it) for it in typed)]:
                    for exchange in meant:
                        exchange.deferred, exchange.background = True, False
                    await self.settle(limit_ms)
                    return True
        del step.screens[screens:]  # The step ended where it seemed to, and its toast has not gone yet.
        return False

    async def until_answered(self) -> None:
        deadline = clock() + _LONG_POLL_MS
        while self._traffic.is_busy and self._tab.usable and clock() < deadline:
            await self._traffic.change(0.05)
        await self.next_frame()

    async def _skip(self, milliseconds: float) -> None:
        if self.before_skip:
            await self.before_skip()
        if not self._traffic.is_busy:
            self._time.skip(milliseconds)
            await self._tab.channel.call("skip", milliseconds, seconds=4)

    async def next_frame(self) -> None:
        async with self._tab.recording():
            await self._tab.channel.call("nextFrames")

    async def settle(
        self,
        limit_ms: float,
        *,
        since: float | None = None,
        enough: Callable[[], bool] = lambda: False,
    ) -> bool:
        """Waits for what the step started, or until it has seen `enough`. Returns whether all of it ended."""
        since, started, now = since or self._tab.current.started, clock(), self._time.now

        deadline = now() + limit_ms
        async with self._tab.recording():
            while self._tab.usable and (now() < deadline or self._traffic.navigating) and not enough():
                if self._traffic.navigating:
                    await self._tab.channel.bounded(self._document())
                    deadline = max(deadline, now() + limit_ms / 2)
                elif (pending := self._traffic.pending(since)) and all(each.held for each in pending):
                    await self.pass_time(deadline - now(), even_if_still=True)
                elif pending or self._traffic.may_have_script_to_run:
                    await self._tab.channel.bounded(self._traffic.change(0.05))
                elif await self._is_quiet(deadline) and not (
                    self._traffic.pending(since) or await self._tab.adopt_popup()
                ):
                    if clock() - started < _STARTING_MS and await self._has_yet_to_start():
                        await self._traffic.change(0.05)
                        continue
                    await self._tab.errors.place(self._tab.channel)
                    return True
            if clock() - started > _LONG_POLL_MS and not self._tab.interceptor.faults:
                self._traffic.give_up_on(since)
            await self._tab.errors.place(self._tab.channel)
        return False

    async def _document(self) -> None:
        while self._traffic.navigating and self._tab.usable:
            await self._traffic.change(0.5)

    async def _has_yet_to_start(self) -> bool:
        """No timer or request shows that a script is still being compiled, or waits for a database."""
        is_healthy_load = self._tab.current.loaded and not any(each.injected for each in self._tab.current.exchanges)
        return is_healthy_load and bool(await self._tab.channel.call("hasYetToStart"))

    async def _is_quiet(self, deadline: float) -> bool:
        seen, idle = len(self._tab.current.exchanges), self._idle_timers
        # With a real clock, a step is watched to its end, whatever other steps have shown of its timers.
        passed_over = list(idle) if self._time.may_skip or self._tab.interceptor.faults else []
        limit = min(3200, deadline - self._time.now())
        holds_script = any(each.held and each.kind == "script" for each in self._tab.current.exchanges)
        state = await self._tab.channel.call("settle", passed_over, limit, self._time.may_skip, holds_script, seconds=4)
        if state is None:
            await asyncio.sleep(0.02)
            return False
        self._waited_for |= set(state["waited"])
        if state["skip"] and self._traffic.is_busy:
            await self._traffic.change(0.05)
        elif state["skip"]:
            await self._skip(min(state["skip"] + 1, _LONGEST_SKIP_MS if self.before_skip else math.inf))
        if state["quiet"] and len(idle) < 500:
            idle.update(self._waited_for - set(state["useful"]))
            self._waited_for.clear()
        return (
            state["quiet"]
            and not self._traffic.unplaced
            and all(each.background and each.kind != "prefetch" for each in self._tab.current.exchanges[seen:])
        )
