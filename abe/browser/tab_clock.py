"""The time of one tab, in milliseconds. It runs ahead of the real time by what was skipped in its page."""

import asyncio
from contextlib import suppress

from abe.browser.channel import clock


class TabClock:
    def __init__(self) -> None:
        self.may_skip = False
        self._skipped = 0.0
        self._moved = asyncio.Event()

    def now(self) -> float:
        return clock() + self._skipped

    def skip(self, milliseconds: float) -> None:
        self._skipped += milliseconds
        self.wake()

    def wake(self) -> None:
        self._moved.set()
        self._moved = asyncio.Event()

    async def pause(self, until: float) -> None:
        """Ends early when the clock is moved or woken."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._moved.wait(), (until - self.now()) / 1000)
