"""One browser context with its page: does steps and records what happens."""

import asyncio
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager

from playwright.async_api import BrowserContext, Dialog, Page, Worker
from playwright.async_api import Error as PlaywrightError

from abe.browser import dialogs, evaluating, memory, screen_reading, user_input
from abe.browser.channel import Channel, Message, PageCrashed, PageGone, PageHung, attempt, clock, spawn
from abe.browser.interception import Interceptor
from abe.browser.page_errors import PageErrors
from abe.browser.recorder import LARGEST_BODY
from abe.browser.socket_headers import send_headers_to_sockets
from abe.browser.sockets import Sockets
from abe.browser.storage import Storage
from abe.browser.tab_clock import TabClock
from abe.browser.tab_setup import TabSetup
from abe.browser.traffic import Traffic
from abe.browser.user_input import Check, Manner, Objection, Patience, Shown
from abe.browser.waiting import Waiter
from abe.evidence.observations import Capture, Observation
from abe.evidence.screen import Screen
from abe.gate.scene import Scene
from abe.model.calls import Call
from abe.model.events import now_ms
from abe.model.steps import Step
from abe.model.survey import Control, Survey

_LONGEST_TRAIL = 60
_POINTER_LEAVES = {"type": "mouseMoved", "x": -1, "y": -1}


class Tab:
    def __init__(self, context: BrowserContext, setup: TabSetup, hang_seconds: float) -> None:
        self.url = "about:blank"
        self.time = TabClock()
        self.current = self.previous = Observation(Step.navigate(self.url), clock())
        self.traffic = Traffic(setup.rules, self.time, lambda: self.current, setup.habits.long_polls)
        self.trail: list[Observation] = []  # the steps since ABE last opened an address
        self.is_of_the_team = self.logs_in = False
        self.interceptor = Interceptor(setup, self.traffic, self.time, lambda: self.current, self._scene)
        self.sockets = Sockets(setup, self.traffic, self.interceptor, lambda: self.current, self._scene)
        self.objects: Objection | None = None  # to an action, just before it
        self.waiter = Waiter(self, setup.habits.idle_timers)
        self._context, self._setup, self._hang_seconds = context, setup, hang_seconds
        self.errors = PageErrors(setup.rules.is_own, self.time, lambda: self.current, setup.habits.error_sites)
        self._viewer = screen_reading.Viewer(self.time)
        self._popups: list[Page] = []
        self._expected_popups = 0
        self._counts_calls: bool = False
        self._is_drawn: bool = True
        self._restoring: str | None = None

    async def open(self) -> None:
        page = await self._context.new_page()
        self._context.on("page", self._popups.append)
        self._context.on("dialog", self._answer)
        self._context.on("serviceworker", lambda _: setattr(self._setup.habits, "has_service_worker", True))
        await self._attach(page)

    @property
    def usable(self) -> bool:
        return not self.channel.ended

    def observe(self, step: Step) -> Observation:
        """What happens from now on belongs to this step."""
        self.previous = self.current
        self.current = Observation(step, self.time.now(), now_ms(), url_before=self.url, url=self.url)
        self.current.after_withholding = self.previous.is_cut_short and step.action_type != "navigate"
        return self.current

    def _scene(self) -> Scene:
        return Scene(tuple(self.trail), self.url, self.logs_in, self.is_of_the_team)

    def at_step(self, number: int) -> None:
        """Of the journey that is being recorded or played."""
        self.traffic.recorder.at_step(number)
        if self.interceptor.playback:
            self.interceptor.playback.at_step(number)

    async def until_shown(self, step: Step, find_ms: float) -> Shown:
        async with self.recording():
            return await user_input.until_shown(self._page, self.channel, step, self._patience(find_ms))
        return Shown(None)

    def _patience(self, most_ms: float) -> Patience:
        return Patience(most_ms, self._setup.habits.lateness)

    async def identify(self, step: Step, find_ms: float) -> Control | None:
        """The control that the step would use."""
        async with self.recording():
            return await user_input.identify(
                self._page, self.channel, step, self._patience(find_ms), self._setup.selectors
            )
        return None

    async def is_false(self, expression: str) -> bool:
        async with self.recording():
            return await evaluating.is_false(self.channel, expression)
        return False

    async def act(self, step: Step, find_ms: float, *, allowed: bool = False) -> Observation:
        """Starts a step's observation and does the step, without waiting for what follows."""
        await self._draw(not self.time.may_skip)
        observation = self.observe(step)
        observation.allowed = allowed
        self.trail = [*([] if step.action_type == "navigate" else self.trail[-_LONGEST_TRAIL:]), observation]
        async with self.recording():
            if step.action_type == "navigate":
                await self._navigate(step.url or "")
            else:
                check = self.objects if self.interceptor.guarding else None
                observation.outcome = await user_input.carry_out(
                    self._page,
                    self.channel,
                    observation,
                    self._patience(find_ms),
                    check and Check(self._setup.selectors, check),
                    Manner(
                        taps=bool(self._setup.device and self._setup.device.has_touch), names=not self.time.may_skip
                    ),
                )
        return observation

    async def look(self, *, in_passing: bool = False) -> Screen | None:
        """With a real clock the page is read anew, unless the look is only `in_passing`."""
        async with self.recording():
            if not self.traffic.navigating:
                return await self._viewer.look(self.channel, anew=not (in_passing or self.time.may_skip))
        return None

    async def survey(self) -> Survey | None:
        async with self.recording():
            return await screen_reading.survey(self.channel, self._setup.selectors)
        return None

    async def capture(
        self, secrets: screen_reading.SecretsBeside, painted: bool = True, html: bool = True, small: bool = False
    ) -> Capture:
        painted = painted and not self.current.crashed
        await self._draw(True)
        capture = await screen_reading.capture(self.channel, secrets, self._setup.size, painted, html, small)
        await self._draw(not self.time.may_skip)
        return capture

    async def _draw(self, whole: bool) -> None:
        """Pixels that nobody sees take a fifth of the processor. The page keeps its size, and notices nothing."""
        whole = whole or self._setup.is_watched or self._setup.device is not None  # A phone would zoom.
        if whole != self._is_drawn:
            self._is_drawn = whole
            width, height = self._setup.size if whole else (1, 1)
            await attempt(self.channel.session.send("Emulation.setVisibleSize", {"width": width, "height": height}), 1)

    async def send(self, call: Call, headers: Mapping[str, str]) -> None:
        """A request from the page, with its cookies. It passes the gate like any other."""
        await self.channel.call("send", call.sent_method, call.url, dict(headers), call.body, seconds=5)

    async def go_back(self) -> None:
        """With the browser's own button."""
        self.observe(Step(action_type="wait"))
        async with self.recording():
            history = await self.channel.send("Page.getNavigationHistory")
            if index := history["currentIndex"]:
                await self.channel.send("Page.navigateToHistoryEntry", entryId=history["entries"][index - 1]["id"])
                deadline = clock() + 3000
                while not self.current.loaded and clock() < deadline:
                    await self.traffic.change(0.05)

    async def cut_sockets(self, urls: Sequence[str]) -> None:
        async with self.recording():
            self.current.sockets_opened = 0
            self.current.sockets_cut = await self.channel.call("closeSockets", list(urls)) or 0

    async def install_service_worker(self, opening: Step) -> None:
        """Makes this a returning visitor's tab, whose requests the app's service worker may answer from its cache."""
        await self.interceptor.admit_service_worker(self._context)
        await self.act(opening, 0)
        await self.waiter.settle(10_000)
        async with self.recording():
            await self.channel.call("serviceWorkerReady", seconds=5)

    async def code_that_ran(self) -> list[tuple[str, int]]:
        """The script and offset of each function that was called since the last time. A top level has offset 0."""
        async with self.recording():
            if not self._counts_calls:
                self._counts_calls = True
                await self.channel.send("Profiler.enable")
                await self.channel.send("Profiler.startPreciseCoverage", callCount=True, detailed=False)
            scripts = (await self.channel.send("Profiler.takePreciseCoverage"))["result"]
            ranges = [(script["url"], each["ranges"][0]) for script in scripts for each in script["functions"]]
            return [(url, each["startOffset"]) for url, each in ranges if each["count"]]
        return []

    async def keep_callers(self) -> None:
        """Makes a request's stack go on past an `await`, which slows the page down."""
        async with self.recording():
            await self.channel.send("Runtime.setAsyncCallStackDepth", maxDepth=8)

    async def storage(self) -> Storage:
        state = await self.channel.bounded(self._context.storage_state(indexed_db=True))
        return Storage(dict(state), await self.channel.call("sessionItems") or {})

    async def stored_values(self) -> list[tuple[str, str, bool]]:
        """As `Storage.named_values`, without the databases. Quick, and safe in the middle of a step."""
        cookies = await self.channel.bounded(self._context.cookies())
        return Storage({"cookies": cookies, "origins": []}, await self.channel.call("storedItems") or {}).named_values()

    async def restore(self, storage: Storage, *, used: bool) -> bool:
        """Makes the next navigation start from `storage`. Cheaper than a new context, and the cache stays warm."""
        app_origin = self._setup.rules.origin
        self.traffic.call_names.clear()
        await self._stop_restoring()
        if used:
            # Or the next page would show a tooltip wherever the last click happened to be.
            await attempt(self.channel.session.send("Input.dispatchMouseEvent", _POINTER_LEAVES), 0.1)
            kinds = "cookies" if storage.has_databases(app_origin) else "cookies,indexeddb"
            await self.channel.send("Storage.clearDataForOrigin", origin=app_origin, storageTypes=kinds)
            if cookies := storage.state["cookies"]:
                await self.channel.bounded(self._context.add_cookies(cookies))
        if used or storage.session:
            source = storage.restoring_script(app_origin)
            self._restoring = (await self.channel.send("Page.addScriptToEvaluateOnNewDocument", source=source))[
                "identifier"
            ]
        return True

    async def park(self) -> bool:
        """Silences the page and lifts the faults. Returns whether the tab is fit for another journey."""
        if not self.usable or len(self._context.pages) > 1 or self.traffic.navigating:
            return False
        self.observe(Step(action_type="wait"))
        self.interceptor.is_shut = True
        await asyncio.gather(self.channel.call("silence"), self.interceptor.reset())
        await self.free_memory()
        return True

    async def free_memory(self) -> None:
        """Before a navigation. Left to itself, a tab keeps several large pages, which doubles its memory."""
        if not self.traffic.navigating and await memory.is_heavy(self.channel):
            self._setup.habits.has_heavy_pages = True
            self.observe(Step(action_type="wait"))
            self.interceptor.is_shut = True
            await memory.drop_page(self.channel)

    async def close(self) -> None:
        await self._release()
        await attempt(self._context.close(), 2)

    @asynccontextmanager
    async def recording(self) -> AsyncIterator[None]:
        """A frozen or dead page is something observed, not a failure of ABE."""
        try:
            yield
        except PageHung:
            self.current.hung = True
        except PageCrashed:
            self.current.crashed = True
        except PlaywrightError as error:
            if "closed" in error.message:
                self.channel.end(PageGone)
                raise PageGone from error
            self.current.outcome = "missing"
        finally:
            self.current.ended, self.current.url = self.time.now(), self.url
            self.current.sockets, self.current.socket_words = self.sockets.urls, self.sockets.words
            self.current.lacks_third_party = self.traffic.lacks_third_party

    async def _navigate(self, url: str) -> None:
        if "#" in url and url.partition("#")[0] == self.url.partition("#")[0]:
            await self.channel.call("forgetAddress")  # or only the hash would change
        answer = await self.channel.send("Page.navigate", url=url)
        if "errorText" in answer and not self.current.exchanges:
            self.current.outcome = "missing"
        if self._restoring:
            await self.channel.call("stringify")  # answered once the new document has begun
            await self._stop_restoring()

    async def _stop_restoring(self) -> None:
        if self._restoring:
            await self.channel.send("Page.removeScriptToEvaluateOnNewDocument", identifier=self._restoring)
            self._restoring = None

    async def _attach(self, page: Page) -> None:
        channel = Channel(
            await self._context.new_cdp_session(page), lambda: self.traffic.navigating, self._hang_seconds
        )
        self._page, self.channel, self.url = page, channel, page.url
        self._counts_calls, self._is_drawn = False, True  # These belong to the page.
        page.on("crash", lambda _: channel.end(PageCrashed))
        page.on("close", lambda _: channel.end(PageGone))
        page.on("filechooser", lambda _: None)  # listening is what keeps the picker shut
        self.traffic.main_frame = (await channel.send("Target.getTargetInfo"))["targetInfo"]["targetId"]
        self.traffic.listen(channel)
        self.errors.listen(channel)
        channel.on("Page.frameNavigated", self._navigated)
        channel.on("Page.navigatedWithinDocument", self._moved)
        channel.on("Network.webSocketCreated", self._count_socket)
        channel.on("Page.windowOpen", self._expect_popup)
        await asyncio.gather(
            channel.send("Page.enable"),
            channel.send("Runtime.enable"),
            channel.send(
                "Network.enable",
                maxTotalBufferSize=3 * LARGEST_BODY,
                maxResourceBufferSize=LARGEST_BODY,
                maxPostDataSize=65536,
            ),
            self.interceptor.open(channel),
            self.sockets.open(channel),
        )
        strangers = self._setup.strangers
        strangers.worker_script = strangers.worker_script or await channel.call("workerScript") or ""
        page.on("worker", self._enter_worker)
        if self._setup.rules.headers:
            await send_headers_to_sockets(page, channel, self._setup.rules)
        strangers.leave_to_tab(self.traffic.main_frame, channel)

    def _enter_worker(self, worker: Worker) -> None:
        spawn(worker.evaluate(self._setup.strangers.worker_script))

    def _count_socket(self, _: Message) -> None:
        self.current.sockets_opened += 1

    def _expect_popup(self, message: Message) -> None:
        self._expected_popups += self._setup.rules.may_visit(message["url"])

    async def adopt_popup(self) -> bool:
        """A person goes on in the window that opened."""
        deadline = clock() + 2000
        while self._expected_popups and not self._popups and clock() < deadline:
            await asyncio.sleep(0.02)
        popups, self._expected_popups = list(self._popups), 0
        self._popups.clear()
        adopted = next((page for page in popups if self._setup.rules.may_visit(page.url)), None)
        for page in [*popups, *self._context.pages[:-3]]:
            if page is not adopted and page is not self._page:
                spawn(page.close())
        if adopted:
            await self._release()
            await attempt(self.channel.session.detach(), 1)
            await self._attach(adopted)
            self.interceptor.is_shut = False
            self.current.loaded = True
        return adopted is not None

    async def _release(self) -> None:
        await self.interceptor.shut()
        self._setup.strangers.take_back(self.traffic.main_frame)

    def _navigated(self, message: Message) -> None:
        frame = message["frame"]
        if "parentId" not in frame:
            if not (self.interceptor.is_shut and frame["url"] == memory.EMPTY_PAGE):
                self.url = frame["url"] + frame.get("urlFragment", "")
                self.current.loaded, self.interceptor.is_shut = True, False
                self.current.after_withholding = False
            self.traffic.document_replaced(frame["loaderId"])
            self.sockets.document_replaced()
            self.errors.document_replaced()

    def _moved(self, message: Message) -> None:
        if message["frameId"] == self.traffic.main_frame:
            self.url = message["url"]

    async def _answer(self, dialog: Dialog) -> None:
        await dialogs.answer(dialog, self.current, self._setup.rules if self.interceptor.guarding else None)
        if len(self.current.dialogs) >= dialogs.MOST_DIALOGS:
            self.channel.end(PageGone)  # They may never end.
