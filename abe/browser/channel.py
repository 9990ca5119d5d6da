"""Talks to one page over the DevTools protocol. No call waits without bound."""

import asyncio
import json
import re
import textwrap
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
_THROWN = "!"  # No JSON starts with it.
# A sandboxed document, or the browser's error page, is refused these.
_MAY_BE_REFUSED = ("sessionItems", "storedItems", "serviceWorkerReady", "forgetAddress")
# Without these a finding lacks a picture, and is no less true.
_ONLY_EVIDENCE = ("snapshot", "hideSecrets", "showSecrets")
_unfinished: set[asyncio.Future[Any]] = set()


class PageHung(Exception):
    """The page's main thread does not answer."""


class PageCrashed(Exception):
    """The renderer died."""


class PageGone(Exception):
    """The page or the browser was closed under ABE, or a document never came."""


class PageCodeFailed(PageGone):
    """ABE's own code threw in the page. That says nothing about the app, so the tab counts as lost."""

    def __init__(self, function: str, error: str, url: str) -> None:
        # Cut between words, since half a secret would not be found.
        self.what = f"{function}: {textwrap.shorten(error, 200, placeholder='…')}"
        super().__init__(f"ABE's own page code failed on {url} ({self.what}). That is a bug in ABE: please report it")


def page_call(function: str, arguments: str) -> str:
    """The body of an async function, whose result is for `Channel.read`. Some documents have no `__abe`."""
    call = f"window.__abe && __abe.stringify(await __abe.{function}({arguments}))"
    return f"{{ try {{ return {call} }} catch (error) {{ return `{_THROWN}${{location.href}}\\n${{error}}` }} }}"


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
        self.failures: list[PageCodeFailed] = []  # that the user has yet to be told of
        self._is_navigating = is_navigating
        self._end: asyncio.Future[type[Exception] | Exception] = asyncio.get_running_loop().create_future()

    def on(self, event: str, handler: Callable[[Message], Coroutine[Any, Any, None] | None]) -> None:
        def handle(message: Message) -> None:
            if work := handler(message):
                spawn(work)

        self.session.on(event, handle)

    def end(self, reason: type[Exception] | Exception) -> None:
        if not self._end.done():
            self._end.set_result(reason)

    @property
    def ended(self) -> bool:
        return self._end.done()

    def fail(self, function: str, error: str, url: str) -> None:
        """Gives the tab up, unless the function only gathers evidence."""
        self.failures.append(failure := PageCodeFailed(function, error, url))
        if function not in _ONLY_EVIDENCE:
            self.end(failure)
            raise failure

    def raise_if_failed(self) -> None:
        """For a failure that was met in the background, where nobody heard of it."""
        if self.ended and isinstance(failure := self._end.result(), PageCodeFailed):
            raise failure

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

    async def call(self, function: str, *arguments: object, seconds: float = 0, by_a_person: bool = False) -> Any:
        """Calls one of ABE's functions in the page. None if the document went away meanwhile."""
        expression = f"(async () => {page_call(function, json.dumps(arguments)[1:-1])})()"
        request = self.session.send(
            "Runtime.evaluate",
            {"expression": expression, "awaitPromise": True, "silent": True, "userGesture": by_a_person},
        )
        try:
            answer = await self.bounded(request, seconds)
        except PlaywrightError:
            return None
        if thrown := answer.get("exceptionDetails", {}).get("exception"):
            self.fail(function, str(thrown.get("description")), "a page")  # The error could not even be put into words.
            return None
        return self.read(function, answer["result"].get("value"))

    def read(self, function: str, text: object) -> Any:
        """What a `page_call` has returned."""
        if not isinstance(text, str):
            return None
        if text.startswith(_THROWN):
            url, _, error = text[1:].encode(errors="replace").decode().partition("\n")
            if not (function in _MAY_BE_REFUSED and error.startswith("SecurityError")):
                self.fail(function, error, url)
            return None
        # Cutting a string can leave half a surrogate pair, which no file could hold.
        return json.loads(_HALF_PAIR.sub(lambda found: found[1] or "?", text))
