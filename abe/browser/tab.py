"""One browser context with its page: does steps, waits for what they start, and records what happens."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

from playwright.async_api import BrowserContext, Dialog, Page
from playwright.async_api import Error as PlaywrightError

from abe.browser import screen_reading, user_input
from abe.browser.channel import Channel, Message, PageCrashed, PageGone, PageHung, attempt, clock, spawn
from abe.browser.interception import Interceptor
from abe.browser.page_errors import PageErrors
from abe.browser.rules import Rules
from abe.browser.storage import Storage
from abe.browser.traffic import Traffic
from abe.model.events import now_ms
from abe.model.observations import Capture, Exchange, Observation, View
from abe.model.screens import Screen
from abe.model.steps import Step

MOST_EXCHANGES_PER_STEP = 600
_LONG_POLL_MS = 5000


@dataclass
class Habits:
    """What all tabs have learned of this app, such as what is not worth waiting for."""

    long_polls: set[str] = field(default_factory=set)
    idle_timers: set[str] = field(default_factory=set)
    has_service_worker: bool = False


@dataclass(frozen=True)
class TabSetup:
    rules: Rules
    habits: Habits
    size: tuple[int, int]
    selectors: Message  # those of the settings: allow, exclude and fields
    guarded_frames: set[str]
    to_user: Callable[[str], str]


class Tab:
    def __init__(self, context: BrowserContext, setup: TabSetup, hang_seconds: float) -> None:
        self.url = "about:blank"
        self.current = Observation(Step.navigate(self.url), clock())
        self.traffic = Traffic(setup.rules.origin, self._record, setup.habits.long_polls)
        self.interceptor = Interceptor(setup.rules, self.traffic, setup.to_user)
        self.interceptor.on_refusal = lambda reason: self.current.guarded.append(reason)
        self._context, self._setup, self._hang_seconds = context, setup, hang_seconds
        self._errors = PageErrors(setup.rules.origin, lambda: self.current)
        self._popups: list[Page] = []
        self._expected_popups = 0
        self._restoring: str | None = None

    async def open(self) -> None:
        page = await self._context.new_page()
        self._context.on("page", self._popups.append)
        self._context.on("dialog", self._answer)
        self._context.on("serviceworker", lambda _: setattr(self._setup.habits, "has_service_worker", True))
        await self._attach(page)

    @property
    def usable(self) -> bool:
        return not self._channel.ended

    async def perform(self, step: Step, *, find_ms: float = 3000, limit_ms: float = 10_000) -> Observation:
        observation = await self.act(step, find_ms)
        if observation.outcome == "done":
            await self.settle(limit_ms)
        return observation

    def observe(self, step: Step) -> Observation:
        """What happens from now on belongs to this step."""
        self.current = Observation(step, clock(), now_ms(), url_before=self.url, url=self.url)
        return self.current

    async def until_shown(self, step: Step, find_ms: float) -> None:
        async with self._recording():
            await user_input.until_shown(self._page, self._channel, step, find_ms)

    async def may_change(self, within_ms: float, *, only_by_step: bool = False) -> bool:
        """Whether a timer or an animation could still change the page."""
        async with self._recording():
            return await self._channel.call("mayChange", within_ms, only_by_step) is not False
        return False

    async def next_frame(self) -> None:
        async with self._recording():
            await self._channel.call("nextFrames")

    async def act(self, step: Step, find_ms: float) -> Observation:
        """Starts a step's observation and does the step, without waiting for what follows."""
        observation = self.observe(step)
        async with self._recording():
            if step.action_type == "navigate":
                await self._navigate(step.url or "")
            else:
                observation.outcome = await user_input.carry_out(self._page, self._channel, observation, find_ms)
        return observation

    async def settle(self, limit_ms: float, *, thorough: bool = False, since: float | None = None) -> bool:
        """Waits for what the step started. Returns whether all of it ended in time."""
        since, habits = since or self.current.started, self._setup.habits
        deadline = clock() + limit_ms
        async with self._recording():
            while self.usable and (clock() < deadline or self.traffic.navigating):
                if self.traffic.navigating:
                    await self._channel.bounded(self._document())
                    deadline = max(deadline, clock() + limit_ms / 2)
                elif self.traffic.pending(since):
                    await self._channel.bounded(self.traffic.change(0.1))
                    self._learn_long_polls(since)
                else:
                    seen = len(self.current.exchanges)
                    idle = [] if thorough else list(habits.idle_timers)
                    state = await self._channel.call("settle", idle, min(3200, deadline - clock()), seconds=4)
                    if state is None:
                        await asyncio.sleep(0.02)
                        continue
                    if len(habits.idle_timers) < 500:
                        habits.idle_timers.update(set(state["waited"]) - set(state["useful"]))
                    busy = any(not each.background for each in self.current.exchanges[seen:])
                    if (
                        state["quiet"]
                        and not busy
                        and not self.traffic.pending(since)
                        and not await self._adopt_popup()
                    ):
                        await self._errors.place(self._channel)
                        return True
            await self._errors.place(self._channel)
        return False

    async def look(self) -> View | None:
        async with self._recording():
            return None if self.traffic.navigating else await screen_reading.view(self._channel)
        return None

    async def survey(self) -> Screen | None:
        async with self._recording():
            return await screen_reading.survey(self._channel, self._setup.selectors)
        return None

    async def capture(self, secrets: Sequence[str], painted: bool = True) -> Capture:
        return await screen_reading.capture(
            self._channel, secrets, self._setup.size, painted and not self.current.crashed
        )

    async def cut_sockets(self, urls: Sequence[str]) -> None:
        async with self._recording():
            self.current.sockets_opened = 0
            self.current.sockets_cut = await self._channel.call("closeSockets", list(urls)) or 0

    async def install_service_worker(self, opening: Step) -> None:
        """Makes this a returning visitor's tab, whose requests the app's service worker may answer from its cache."""
        await self.interceptor.admit_service_worker(self._context)
        await self.perform(opening)
        async with self._recording():
            await self._channel.call("serviceWorkerReady", seconds=5)

    async def storage(self) -> Storage:
        state = await self._channel.bounded(self._context.storage_state(indexed_db=True))
        return Storage(dict(state), await self._channel.call("sessionItems") or {})

    async def stored_values(self) -> list[tuple[str, str, bool]]:
        """As `Storage.named_values`, without the databases. Quick, and safe in the middle of a step."""
        cookies = await self._channel.bounded(self._context.cookies())
        return Storage(
            {"cookies": cookies, "origins": []}, await self._channel.call("storedItems") or {}
        ).named_values()

    async def restore(self, storage: Storage, *, used: bool) -> bool:
        """Makes the next navigation start from `storage`. Cheaper than a new context, and the cache stays warm."""
        app_origin = self._setup.rules.origin
        if used:
            kinds = "cookies" if storage.has_databases(app_origin) else "cookies,indexeddb"
            await self._channel.send("Storage.clearDataForOrigin", origin=app_origin, storageTypes=kinds)
            if cookies := storage.state["cookies"]:
                await self._channel.bounded(self._context.add_cookies(cookies))
        if used or storage.session:
            source = storage.restoring_script(app_origin)
            self._restoring = (await self._channel.send("Page.addScriptToEvaluateOnNewDocument", source=source))[
                "identifier"
            ]
        return True

    async def park(self) -> bool:
        """Leaves the app and lifts the faults. Returns whether the tab is fit for another journey."""
        if not self.usable or len(self._context.pages) > 1:
            return False
        self.observe(Step.navigate("about:blank"))
        await self._channel.send("Page.navigate", url="about:blank")
        await self._channel.call("stringify")
        await self.interceptor.reset()
        return self.url == "about:blank"

    async def close(self) -> None:
        self._release()
        await attempt(self._context.close(), 2)

    @asynccontextmanager
    async def _recording(self) -> AsyncIterator[None]:
        """A frozen or dead page is something observed, not a failure of ABE."""
        try:
            yield
        except PageHung:
            self.current.hung = True
        except PageCrashed:
            self.current.crashed = True
        except PlaywrightError as error:
            if "closed" in error.message:
                self._channel.end(PageGone)
                raise PageGone from error
            self.current.outcome = "missing"
        finally:
            self.current.ended, self.current.url = clock(), self.url
            self.current.sockets = sorted(self.traffic.sockets)
            self.current.lacks_third_party = self.traffic.lacks_third_party

    async def _navigate(self, url: str) -> None:
        if "#" in url and url.partition("#")[0] == self.url.partition("#")[0]:
            await self._channel.call("forgetAddress")  # or only the hash would change
        answer = await self._channel.send("Page.navigate", url=url)
        if "errorText" in answer and not self.current.exchanges:
            self.current.outcome = "missing"
        if self._restoring:
            await self._channel.call("stringify")  # answered once the new document has begun
            await self._channel.send("Page.removeScriptToEvaluateOnNewDocument", identifier=self._restoring)
            self._restoring = None

    async def _document(self) -> None:
        while self.traffic.navigating and self.usable:
            await self.traffic.change(0.5)

    def _learn_long_polls(self, since: float) -> None:
        if self.interceptor.faults:
            return
        for exchange in self.traffic.pending(since):
            if not (exchange.top_level or exchange.writes) and clock() - exchange.started > _LONG_POLL_MS:
                self._setup.habits.long_polls.add(exchange.endpoint)

    async def _attach(self, page: Page) -> None:
        channel = Channel(
            await self._context.new_cdp_session(page), lambda: self.traffic.navigating, self._hang_seconds
        )
        self._page, self._channel, self.url = page, channel, page.url
        page.on("crash", lambda _: channel.end(PageCrashed))
        page.on("close", lambda _: channel.end(PageGone))
        page.on("filechooser", lambda _: None)  # listening is what keeps the picker shut
        self.traffic.main_frame = (await channel.send("Target.getTargetInfo"))["targetInfo"]["targetId"]
        self.traffic.listen(channel)
        self._errors.listen(channel)
        channel.on("Page.frameNavigated", self._navigated)
        channel.on("Page.navigatedWithinDocument", self._moved)
        channel.on("Network.webSocketCreated", self._count_socket)
        channel.on("Page.windowOpen", self._expect_popup)
        await asyncio.gather(
            channel.send("Page.enable"),
            channel.send("Runtime.enable"),
            channel.send("Network.enable", maxTotalBufferSize=1, maxResourceBufferSize=1, maxPostDataSize=65536),
            self.interceptor.open(channel),
        )
        self._setup.guarded_frames.add(self.traffic.main_frame)

    def _count_socket(self, _: Message) -> None:
        self.current.sockets_opened += 1

    def _expect_popup(self, message: Message) -> None:
        self._expected_popups += self._setup.rules.may_visit(message["url"])

    async def _adopt_popup(self) -> bool:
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
            self._release()
            await attempt(self._channel.session.detach(), 1)
            await self._attach(adopted)
            self.current.loaded = True
        return adopted is not None

    def _release(self) -> None:
        self._setup.guarded_frames.discard(self.traffic.main_frame)

    def _record(self, exchange: Exchange) -> None:
        if len(self.current.exchanges) < MOST_EXCHANGES_PER_STEP:
            self.current.exchanges.append(exchange)

    def _navigated(self, message: Message) -> None:
        frame = message["frame"]
        if "parentId" not in frame:
            self.url = frame["url"] + frame.get("urlFragment", "")
            self.current.loaded = True
            self.traffic.document_replaced(frame["loaderId"])
            self._errors.document_replaced()

    def _moved(self, message: Message) -> None:
        if message["frameId"] == self.traffic.main_frame:
            self.url = message["url"]

    async def _answer(self, dialog: Dialog) -> None:
        asks = dialog.type in ("confirm", "prompt") and self.interceptor.guarding
        reason = self._setup.rules.refuses_dialog(dialog.message) if asks else None
        if dialog.type != "beforeunload" and len(self.current.dialogs) < 20:
            self.current.dialogs.append(dialog.message[:300])
        if reason:
            self._setup.rules.note(f"the question “{dialog.message[:120]}”", reason)
            self.current.guarded.append(reason)
        if len(self.current.dialogs) >= 20:
            self._channel.end(PageGone)  # an endless run of dialogs
        with suppress(PlaywrightError):
            await (dialog.dismiss() if reason else dialog.accept(dialog.default_value or "Sample"))
