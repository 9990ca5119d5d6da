"""Hands out tabs on the app."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Any

from playwright.async_api import Error as PlaywrightError

from abe.browser.address import Address
from abe.browser.channel import PageCodeFailed, PageCrashed, PageGone, PageHung, attempt, spawn
from abe.browser.devices import device_called
from abe.browser.launch import Chromium
from abe.browser.rules import Rules
from abe.browser.scripts import page_script
from abe.browser.storage import Storage
from abe.browser.tab import Tab
from abe.browser.tab_setup import Habits, TabSetup
from abe.browser.user_input import Objection
from abe.config.settings import Settings
from abe.model.errors import CannotRun
from abe.model.made_up_values import WORD
from abe.model.patterns import glob_expression

TabLost = (PageGone, PageHung, PageCrashed, PlaywrightError)
SUSPECT_HANG_SECONDS = 8
CERTAIN_HANG_SECONDS = 20
_MOST_USES = 40
_MOST_IDLE = 1
_IDLE_SECONDS = 0.3


class Driver:
    def __init__(self, settings: Settings, address: Address, rules: Rules, executable: str | None) -> None:
        self.chromium = Chromium(executable, settings.headed, address.arguments, rules)
        self.storage = Storage()
        self._settings = settings
        self.guard_for: Callable[[Tab], Objection] | None = None
        self.on_failure: Callable[[PageCodeFailed], None] = lambda _: None
        self._spare: list[tuple[Tab, int]] = []
        selectors = {
            "allow": settings.allow.selectors,
            "exclude": settings.exclude.selectors,
            "fields": list(settings.fields),
            "own_words": WORD.pattern,
        }
        size = (settings.viewport.width, settings.viewport.height)
        self.setup = TabSetup(
            rules,
            Habits(),
            size,
            selectors,
            self.chromium.strangers,
            address.to_user,
            bool(settings.exclude.urls),
            settings.headed,
        )
        # The browser may know the app by another name than the settings do.
        globs = {*settings.exclude.urls, *map(address.to_browser, settings.exclude.urls)}
        self._page_script = page_script([glob_expression(each) for each in sorted(globs)])

    async def start(self) -> None:
        await self.chromium.running()
        if self._settings.device:
            device = device_called(self._settings.device, self.chromium.devices)
            size = self.setup.size if "viewport" in self._settings.model_fields_set else device.size
            self.setup = replace(self.setup, size=size, device=device)

    @asynccontextmanager
    async def tab(self, hang_seconds: float = SUSPECT_HANG_SECONDS) -> AsyncIterator[Tab]:
        """A tab in a new context, logged in if `storage` holds a login."""
        tab = await self._new_tab(hang_seconds)
        try:
            yield tab
        finally:
            self._tell_of_failures(tab)
            await tab.close()

    @asynccontextmanager
    async def warm_tab(self) -> AsyncIterator[Tab]:
        """A tab with the same storage, but whose caches may be warm, which halves the cost of loading a large app."""
        tab, uses = self._spare.pop() if self._spare else (None, 0)
        if tab and not await attempt(tab.restore(self.storage, used=True), 5):
            await tab.close()
            tab = None
        if tab is None:
            tab, uses = await self._new_tab(CERTAIN_HANG_SECONDS), 0
        kept = False
        try:
            yield tab
            # Databases cannot be put back as they were.
            may_keep = uses < _MOST_USES and not self.storage.has_databases(self.setup.rules.origin)
            kept = may_keep and bool(await attempt(tab.park(), 6))
        finally:
            self._tell_of_failures(tab)
            if kept:
                self._spare.append((tab, uses + 1))
                spawn(self._close_idle())
            else:
                await tab.close()

    def _tell_of_failures(self, tab: Tab) -> None:
        while tab.channel.failures:
            self.on_failure(tab.channel.failures.pop(0))

    async def _close_idle(self) -> None:
        """A tab of a large app holds some hundred megabytes."""
        await asyncio.sleep(_IDLE_SECONDS)
        while len(self._spare) > _MOST_IDLE:
            await self._spare.pop(0)[0].close()

    async def _new_tab(self, hang_seconds: float) -> Tab:
        for _ in range(3):
            browser = await self.chromium.running()
            if tab := await attempt(self._open(browser, hang_seconds), 30):
                return tab
            await self.chromium.discard(browser)
        raise CannotRun("Chromium starts but opens no page. Check that the machine has free memory and disk.")

    async def _open(self, browser: Any, hang_seconds: float) -> Tab:
        width, height = self.setup.size
        context = await browser.new_context(
            viewport={"width": width, "height": height},
            storage_state=self.storage.state,
            ignore_https_errors=True,
            accept_downloads=False,
            locale="en-US",
            permissions=["clipboard-read", "clipboard-write"],
            **(self.setup.device.options if self.setup.device else {}),
        )
        await context.add_init_script(self._page_script)
        tab = Tab(context, self.setup, hang_seconds)
        tab.objects = self.guard_for(tab) if self.guard_for else None
        await tab.open()
        await tab.restore(self.storage, used=False)
        return tab
