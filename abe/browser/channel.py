"""Talks to one page over the DevTools protocol. No call waits without bound."""

import asyncio
import json
import re
import time
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, TypeVar

from playwright.async_api import CDPSession
from playwright.async_api import Error as PlaywrightError

Message = dict[str, Any]
T = TypeVar("T")
LONGEST_LOAD_SECONDS = 60
_HALF_PAIR = re.compile(r"(\\\\)|\\ud[89a-f][0-9a-f]{2}")
_CLOSED = re.compile(r"Connection closed|has been closed|the handler is closed")
_unfinished: set[asyncio.Future[Any]] = set()


class PageHung(Exception):
    """The page's main thread does not answer."""


class PageCrashed(Exception):
    """The renderer died."""


class PageGone(Exception):
    """The page or the browser was closed under ABE, or a document never came."""


def clock() -> float:
    return time.monotonic() * 1000


def spawn(work: Awaitable[T]) -> asyncio.Future[T]:
    """Runs work that may never be awaited, and whose failure then means only that the page has gone."""

    def forget(task: asyncio.Future[T]) -> None:
        _unfinished.discard(task)
        if not task.cancelled():
            task.exception()

    task = asyncio.ensure_future(work)
    _unfinished.add(task)
    task.add_done_callback(forget)
    return task


async def attempt(work: Awaitable[T], seconds: float) -> T | None:
    """The result of work that is allowed to fail or to take too long."""
    try:
        return await asyncio.wait_for(asyncio.shield(spawn(work)), seconds)
    except (PlaywrightError, TimeoutError, PageHung, PageCrashed, PageGone):
        return None
    except Exception as error:  # Playwright raises a bare one once its driver has died.
        if _CLOSED.search(str(error)):
            return None
        raise


class Channel:
    def __init__(self, session: CDPSession, is_navigating: Callable[[], bool], hang_seconds: float) -> None:
        self.session = session
        self.hang_seconds = hang_seconds
        self._is_navigating = is_navigating
        self._end: asyncio.Future[type[Exception]] = asyncio.get_running_loop().create_future()

    def on(self, event: str, handler: Callable[[Message], Coroutine[Any, Any, None] | None]) -> None:
        def handle(message: Message) -> None:
            if work := handler(message):
                spawn(work)

        self.session.on(event, handle)

    def end(self, reason: type[Exception]) -> None:
        if not self._end.done():
            self._end.set_result(reason)

    @property
    def ended(self) -> bool:
        return self._end.done()

    async def bounded(self, work: Awaitable[T], extra_seconds: float = 0) -> T:
        task = spawn(work)
        silent = loading = 0.0
        while not task.done() and not self.ended:
            waited: list[asyncio.Future[Any]] = [task, self._end]
            await asyncio.wait(waited, timeout=0.5, return_when=asyncio.FIRST_COMPLETED)
            # Chromium holds calls back while a document is on its way. Counting turns, not seconds, forgives a stall
            # of the whole machine.
            silent, loading = (0, loading + 0.5) if self._is_navigating() else (silent + 0.5, loading)
            if not task.done() and silent > self.hang_seconds + extra_seconds:
                self.end(PageHung)
            if not task.done() and loading > LONGEST_LOAD_SECONDS:
                self.end(PageGone)
        if task.done() and task.exception() and "crashed" in str(task.exception()):
            self.end(PageCrashed)
        if task.done() and task.exception() and _CLOSED.search(str(task.exception())):
            self.end(PageGone)
        if self.ended:
            raise self._end.result()
        return task.result()

    async def send(self, method: str, **parameters: object) -> Message:
        return await self.bounded(self.session.send(method, parameters))

    async def call(self, function: str, *arguments: object, seconds: float = 0) -> Any:
        """Calls one of ABE's functions in the page. None if the document went away meanwhile."""
        expression = f"(async () => {{ return __abe.stringify(await __abe.{function}(...{json.dumps(arguments)})) }})()"
        request = self.session.send(
            "Runtime.evaluate", {"expression": expression, "awaitPromise": True, "silent": True}
        )
        try:
            answer = await self.bounded(request, seconds)
        except PlaywrightError:
            return None
        text = answer["result"].get("value")
        if "exceptionDetails" in answer or not isinstance(text, str):
            return None
        # Cutting a string can leave half a surrogate pair, which no file could hold.
        return json.loads(_HALF_PAIR.sub(lambda found: found[1] or "?", text))
