"""Hands out fresh tabs on the app."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from playwright.async_api import BrowserContext
from playwright.async_api import Error as PlaywrightError

from abe.browser.address import Address
from abe.browser.channel import PageCrashed, PageGone, PageHung, attempt
from abe.browser.launch import Chromium
from abe.browser.rules import Rules
from abe.browser.scripts import page_script
from abe.browser.storage import Storage
from abe.browser.tab import Habits, Tab, TabSetup
from abe.config.settings import Settings
from abe.model.errors import CannotRun

TabLost = (PageGone, PageHung, PageCrashed, PlaywrightError)
SUSPECT_HANG_SECONDS = 8
CERTAIN_HANG_SECONDS = 20


class Driver:
    def __init__(self, settings: Settings, address: Address, rules: Rules, executable: str | None) -> None:
        self.chromium = Chromium(executable, settings.headed, address.arguments, rules)
        self.storage = Storage()
        selectors = {
            "allow": settings.allow.selectors,
            "exclude": settings.exclude.selectors,
            "fields": list(settings.fields),
        }
        size = (settings.viewport.width, settings.viewport.height)
        self.setup = TabSetup(rules, Habits(), size, selectors, self.chromium.guarded_frames, address.to_user)

    @asynccontextmanager
    async def tab(self, hang_seconds: float = SUSPECT_HANG_SECONDS) -> AsyncIterator[Tab]:
        """A tab in a new context, logged in if `storage` holds a login."""
        for _ in range(3):
            browser = await self.chromium.running()
            if opened := await attempt(self._open(browser, hang_seconds), 30):
                break
            await self.chromium.discard(browser)
        else:
            raise CannotRun("Chromium starts but opens no page. Check that the machine has free memory and disk.")
        context, tab = opened
        try:
            yield tab
        finally:
            tab.release()
            await attempt(context.close(), 2)

    async def _open(self, browser: Any, hang_seconds: float) -> tuple[BrowserContext, Tab]:
        width, height = self.setup.size
        context = await browser.new_context(
            viewport={"width": width, "height": height},
            storage_state=self.storage.state,
            ignore_https_errors=True,
            accept_downloads=False,
            locale="en-US",
            permissions=["clipboard-read", "clipboard-write"],
        )
        await context.add_init_script(page_script())
        tab = Tab(context, self.setup, hang_seconds)
        await tab.open()
        await tab.restore(self.storage, used=False)
        return context, tab
