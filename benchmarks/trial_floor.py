"""The least that a trial can cost: bare Playwright in one tab, with failing requests and nothing judged."""

import time
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import urljoin

from playwright.sync_api import Error, Page, sync_playwright

from abe.browser.launch import find_executable
from benchmarks.apps import App
from benchmarks.floor import TWO_FRAMES

_SECONDS = 5
_ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


def floors(app: App, url: str) -> tuple[float, float]:
    """Steps a minute in a tab that stays loaded, and with the start page loaded before each."""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=find_executable(None), args=[_ONLY_LOOPBACK]).new_page()
        _log_in(page, url, app.settings.get("auth"))
        session = page.context.new_cdp_session(page)  # Playwright's own routes would turn the cache off.

        def fail(paused: dict) -> None:
            with suppress(Error):  # The next load may have begun.
                session.send("Fetch.fulfillRequest", {"requestId": paused["requestId"], "responseCode": 503})

        session.on("Fetch.requestPaused", fail)
        controls = page.locator(app.controls).filter(visible=True)

        def load() -> None:
            session.send("Fetch.disable")
            page.goto(url)
            controls.first.click(trial=True)
            session.send("Fetch.enable", {"patterns": [{"resourceType": "XHR"}, {"resourceType": "Fetch"}]})

        def step(number: int) -> None:
            controls.nth(number % max(controls.count(), 1)).click(force=True)
            page.evaluate(TWO_FRAMES)

        load()
        return _a_minute(step), _a_minute(lambda number: (load(), step(number)))


def _log_in(page: Page, url: str, auth: dict | None) -> None:
    if auth:
        page.goto(urljoin(url, auth.get("loginUrl", "")))
        password = page.locator("input[type=password]")
        password.fill(auth["password"])
        page.locator("input:not([type=password],[type=submit])").filter(visible=True).first.fill(auth["username"])
        password.press("Enter")
        password.wait_for(state="hidden")


def _a_minute(work: Callable[[int], object]) -> float:
    started, done = time.monotonic(), 0
    while time.monotonic() - started < _SECONDS:
        work(done)
        done += 1
    return done / (time.monotonic() - started) * 60
