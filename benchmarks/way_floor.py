"""The least that judging can cost: bare Playwright goes each way once, with its requests failing, and reads nothing."""

import asyncio
import time
from contextlib import suppress
from urllib.parse import urljoin

from playwright.async_api import BrowserContext, Error, Page, async_playwright

from abe.browser.launch import find_executable
from abe.model.made_up_values import without_words
from abe.runtime.runtime import core_count
from benchmarks.floor import TWO_FRAMES

_PATIENCE_MS = 4000
_FAILING = [{"resourceType": "XHR"}, {"resourceType": "Fetch"}]
Way = list[dict]


def ways_in(events: list[dict]) -> list[Way]:
    """Those that a run with a map has gone before its first pause, with that run's own words and ids."""
    ways: list[Way] = []
    for event in events:
        if event.get("phase") == "chaos":
            break
        if event.get("pass") == "baseline":
            ways += [[]] if event["type"] == "navigate" else []
            ways[-1].append(event)
    # A record is made again for each way that deletes one.
    names = [without_words(str([(each["url"], each.get("selector")) for each in way])) for way in ways]
    return list(dict(zip(names, ways, strict=True)).values())


async def floor(ways: list[Way], url: str, auth: dict | None) -> tuple[float, int]:
    """The seconds, and the ways that could be gone. One that is used up counts as the mean of the others."""
    waiting, seconds = list(ways), []

    async def work(context: BrowserContext) -> None:
        page = await context.new_page()
        while waiting:
            started = time.monotonic()
            with suppress(Error):
                await _go(page, waiting.pop())
                seconds.append(time.monotonic() - started)

    async with async_playwright() as playwright:
        started = time.monotonic()
        browser = await playwright.chromium.launch(executable_path=find_executable(None))
        context = await browser.new_context()
        context.set_default_timeout(_PATIENCE_MS)
        if auth:
            await _log_in(await context.new_page(), url, auth)
        start = time.monotonic() - started
        await asyncio.gather(*(work(context) for _ in range(core_count())))
    return start + sum(seconds) / len(seconds) * len(ways) / core_count(), len(seconds)


async def _go(page: Page, way: Way) -> None:
    session = await page.context.new_cdp_session(page)  # Playwright's own routes would turn the cache off.

    async def fail(paused: dict) -> None:
        with suppress(Error):  # The next load may have begun.
            await session.send("Fetch.fulfillRequest", {"requestId": paused["requestId"], "responseCode": 503})

    session.on("Fetch.requestPaused", fail)
    try:
        for step in way:
            if step is way[-1]:
                if step.get("selector"):
                    await page.locator(step["selector"]).filter(visible=True).first.wait_for()
                posts = [{"resourceType": "Document"}] * (step["type"] != "navigate")
                await session.send("Fetch.enable", {"patterns": _FAILING + posts})
            await _do(page, step)
        await page.evaluate(TWO_FRAMES)
    finally:
        await session.detach()


async def _do(page: Page, step: dict) -> None:
    if step["type"] == "navigate":
        await page.goto("about:blank")  # or only the hash might change
        await page.goto(step["url"])
        return
    control = page.locator(step.get("selector") or "body").filter(visible=True).first
    if step["type"] in ("fill", "press", "select"):
        await getattr(control, step["type"].replace("select", "select_option"))(step.get("value") or "")
    else:
        await getattr(control, step["type"] if step["type"] in ("dblclick", "hover") else "click")()


async def _log_in(page: Page, url: str, auth: dict) -> None:
    await page.goto(urljoin(url, auth.get("loginUrl", "")))
    password = page.locator("input[type=password]")
    await password.fill(auth["password"])
    await page.locator("input:not([type=password],[type=submit])").filter(visible=True).first.fill(auth["username"])
    await password.press("Enter")
    await password.wait_for(state="hidden")
    await page.close()
