"""Watches that the app is fit to be tested. A run on an app that is not has tested nothing, and must not pass."""

import asyncio
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime

from abe.browser.address import Address
from abe.model.errors import CannotRun
from abe.model.observations import Exchange, Observation
from abe.runtime.budget import Budget

_SILENCE_SECONDS = 8
_ANSWER_SECONDS = 15
_MOST_REFUSALS = 4
_LONGEST_WAIT_SECONDS = 60
_KEPT = "The reports written so far are kept."


class Health:
    def __init__(self, address: Address, budget: Budget) -> None:
        self.is_limited = False  # The app has asked ABE to slow down.
        self.pause_seconds = 0.0
        self._address, self._budget = address, budget
        self._heard = self._closed_until = time.monotonic()
        self._refusals = 0
        self._refused: set[str] = set()

    async def watch(self) -> None:
        """Runs beside everything else, and ends only by raising."""
        while True:
            await asyncio.sleep(1)
            if time.monotonic() - max(self._heard, self._closed_until) > _SILENCE_SECONDS:
                await self.must_answer()

    async def must_answer(self) -> None:
        # A development server may only be restarting.
        for _ in range(6):
            try:
                if await self._address.alive(_ANSWER_SECONDS):
                    self._heard = time.monotonic()
                    return
            except TimeoutError:
                break
            await asyncio.sleep(0.5)
        raise CannotRun(
            f"The app at {self._address.user_origin} stopped answering during the run. "
            f"Look at its own log for the cause. {_KEPT}"
        )

    async def before_step(self) -> None:
        if self.is_limited:
            await asyncio.sleep(max(self._closed_until - time.monotonic(), self.pause_seconds))

    async def after_step(self, observation: Observation, live: bool) -> None:
        real = [each for each in observation.exchanges if each.own and not each.injected]
        if refused := [each for each in real if each.status == 429 and not each.background]:
            observation.rate_limited = True
            self._slow_down(refused)
        elif live and any(each.succeeded and (each.is_data or each.top_level) for each in real):
            self._heard = time.monotonic()
            if any(each.succeeded and each.endpoint in self._refused for each in real):
                self._refusals, self._refused = 0, set()
        errors = [each for each in real if each.error and not each.aborted and "DISCONNECTED" not in each.error]
        if errors or any(each.status in (502, 503, 504) for each in real):
            await self.must_answer()

    def _slow_down(self, refused: list[Exchange]) -> None:
        now = time.monotonic()
        if now < self._closed_until:
            return  # another tab's word of the same refusal
        self._refusals += 1
        self._refused |= {each.endpoint for each in refused}
        if len(self._refused) == 1 and not refused[0].top_level and self._refusals >= _MOST_REFUSALS:
            return  # One endpoint has a quota of its own. Its experiments get no verdict.
        wait = max(map(_seconds_asked_for, refused)) or self._refusals
        if self._refusals > _MOST_REFUSALS or wait > min(_LONGEST_WAIT_SECONDS, self._budget.left()):
            raise CannotRun(
                f"The app answers 429 (too many requests) to {refused[0].endpoint}, and waiting does not help. "
                f"Lift its rate limit for the test. {_KEPT}"
            )
        self.is_limited, self._closed_until = True, now + wait
        self.pause_seconds = min(self.pause_seconds * 2 or 0.1, 2)

    def check_at_end(self) -> None:
        if self._refusals and (len(self._refused) > 1 or self._refusals < _MOST_REFUSALS):
            raise CannotRun(
                f"The app was still answering 429 (too many requests) to {min(self._refused)} when the run ended. "
                f"Lift its rate limit for the test. {_KEPT}"
            )


def _seconds_asked_for(exchange: Exchange) -> float:
    with suppress(ValueError, OverflowError):
        asked = exchange.retry_after.strip()
        return int(asked) if asked.isdecimal() else max(parsedate_to_datetime(asked).timestamp() - time.time(), 0)
    return 0
