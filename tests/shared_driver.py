"""One Playwright driver for the runs of a test process, since starting one takes a third of a small run's work.

Each run still has a browser of its own. Tests that start `abe` as a command cover the driver's start and end.
"""

import asyncio
import atexit
from functools import cache
from types import SimpleNamespace
from unittest.mock import AsyncMock, patch

from playwright.async_api import async_playwright

from abe.browser import launch


@cache
def _started():
    loop = asyncio.new_event_loop()
    playwright = loop.run_until_complete(async_playwright().start())
    atexit.register(lambda: loop.run_until_complete(playwright.stop()))
    lent = SimpleNamespace(chromium=playwright.chromium, devices=playwright.devices, stop=AsyncMock())
    return loop, SimpleNamespace(start=AsyncMock(return_value=lent))


def run(work):
    """As `asyncio.run`."""
    loop, starter = _started()
    of_the_driver = asyncio.all_tasks(loop)
    try:
        with patch.object(launch, "async_playwright", lambda: starter):
            return loop.run_until_complete(work)
    finally:
        left = asyncio.all_tasks(loop) - of_the_driver
        for task in left:
            task.cancel()
        if left:
            loop.run_until_complete(asyncio.wait(left, timeout=5))
