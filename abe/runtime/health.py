"""Watches that the app is fit to be tested. A run on an app that is not has tested nothing, and must not pass."""

import asyncio
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime

from abe.browser.address import Address
from abe.evidence.observations import Exchange, Observation
from abe.model.errors import CannotRun
from abe.runtime.budget import Budget

_SILENCE_SECONDS = 8
_ANSWER_SECONDS = 15
_LATELY_SECONDS = 1
LAST_ANSWER_SECONDS = 6
_MOST_REFUSALS = 4
_MOST_QUOTAS = 2
_LONGEST_WAIT_SECONDS = 60
_KEPT = "The reports written so far are kept."


class Health:
    def __init__(self, address: Address, budget: Budget) -> None:
        self.is_limited = False  # The app has asked ABE to slow down.
        self.pause_seconds = 0.0
        self._address, self._budget = address, budget
        self._heard = self._closed_until = time.monotonic()
        self._refusals = 0
        self._refused: dict[str, bool] = {}  # the endpoints, and whether each is a page's
        self._quotas: set[str] = set()  # endpoints with a limit of their own. Their experiments get no verdict.
        self._still_refused: Exchange | None = None  # Nothing of its sort has worked since.

    async def watch(self) -> None:
        """Runs beside everything else, and ends only by raising."""
        while True:
            await asyncio.sleep(1)
            if time.monotonic() - max(self._heard, self._closed_until) > _SILENCE_SECONDS:
                await self.must_answer()

    async def must_answer(self, seconds: float = _ANSWER_SECONDS) -> None:
        # A development server may only be restarting.
        for _ in range(6):
            try:
                if await self._address.alive(seconds):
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
        refused = [each for each in real if each.status == 429 and not each.background]
        if refused:
            self._still_refused = refused[0]
        elif live:
            self._note_answers([each for each in real if each.succeeded and (each.role or each.top_level)])
        if refused := [each for each in refused if each.endpoint not in self._quotas]:
            observation.rate_limited = True
            self._slow_down(refused)
        errors = [each for each in real if each.error and not each.aborted and "DISCONNECTED" not in each.error]
        if errors or any(each.status in (502, 503, 504) for each in real):
            await self.must_answer()

    def _note_answers(self, answered: list[Exchange]) -> None:
        for exchange in answered:
            self._heard = time.monotonic()
            if self._still_refused and exchange.top_level == self._still_refused.top_level:
                self._still_refused = None
            if exchange.endpoint in self._refused:
                self._refusals, self._refused = 0, {}

    def _slow_down(self, refused: list[Exchange]) -> None:
        now = time.monotonic()
        if now < self._closed_until:
            return  # another tab's word of the same refusal
        self._refusals += 1
        self._refused |= {each.endpoint: each.top_level and not each.writes for each in refused}
        wait = max(map(_seconds_asked_for, refused)) or self._refusals
        if self._refusals < _MOST_REFUSALS and wait < min(_LONGEST_WAIT_SECONDS, self._budget.left()):
            self.is_limited, self._closed_until = True, now + wait
            self.pause_seconds = min(self.pause_seconds * 2 or 0.1, 2)
            return
        self._quotas |= self._refused.keys()
        if any(self._refused.values()) or len(self._quotas) > _MOST_QUOTAS:
            raise _limited(refused[0])
        self._refusals, self._refused, self.is_limited = 0, {}, False

    async def check_at_end(self) -> None:
        if time.monotonic() - self._heard > _LATELY_SECONDS and not self.is_limited:
            await self.must_answer(LAST_ANSWER_SECONDS)
        # A form that may be sent only so often is the app's right, and may well be the last thing that was tried.
        if self._still_refused and not (self._still_refused.writes and self._still_refused.endpoint in self._quotas):
            raise _limited(self._still_refused)


def _limited(exchange: Exchange) -> CannotRun:
    return CannotRun(
        f"The app answers 429 (too many requests) to {exchange.endpoint}, and waiting has not helped. "
        f"Lift its rate limit for the test. {_KEPT}"
    )


def _seconds_asked_for(exchange: Exchange) -> float:
    with suppress(ValueError, OverflowError):
        asked = exchange.retry_after.strip()
        return int(asked) if asked.isdecimal() else max(parsedate_to_datetime(asked).timestamp() - time.time(), 0)
    return 0
