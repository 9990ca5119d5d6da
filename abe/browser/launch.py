"""Finds Chromium, starts it, and starts another if it dies."""

import asyncio
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil
from playwright.async_api import Browser, Playwright, async_playwright
from playwright.async_api import Error as PlaywrightError

from abe.browser import switches
from abe.browser.channel import attempt, spawn
from abe.browser.rules import Rules
from abe.browser.strangers import Strangers
from abe.model.errors import CannotRun

_HEADLESS_NAMES = ("chromium-headless-shell", "chrome-headless-shell")
_FULL_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_INSTALL = f"Install one with `{Path(sys.executable)} -m playwright install --with-deps chromium`"


def find_executable(configured: str | None, headed: bool = False) -> str | None:
    """None leaves the choice to Playwright, which has its own build."""
    if configured := configured or os.environ.get("ABE_BROWSER"):
        if found := shutil.which(Path(configured).expanduser()):
            return found
        raise CannotRun(f"There is no browser at {configured}. Correct browserPath or ABE_BROWSER. {_INSTALL}.")
    return _on_path(_FULL_NAMES if headed else _HEADLESS_NAMES + _FULL_NAMES)


def has_only_shell(executable: str | None) -> bool:
    return _is_shell(executable or find_executable(None)) and not _on_path(_FULL_NAMES)


def _on_path(names: Sequence[str]) -> str | None:
    return next(filter(None, map(shutil.which, names)), None)


def _is_shell(executable: str | None) -> bool:
    return "headless" in Path(executable or "").name


@contextmanager
def _driver_environment() -> Iterator[None]:
    """Playwright's driver takes its options from this process. Left alone, Node keeps 100 MB of garbage."""
    usual = os.environ.get("NODE_OPTIONS")
    os.environ["NODE_OPTIONS"] = "--max-semi-space-size=2"
    try:
        yield
    finally:
        os.environ.pop("NODE_OPTIONS", None)
        os.environ.update({"NODE_OPTIONS": usual} if usual else {})


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return bool(process.status() != psutil.STATUS_ZOMBIE)
    return False


class Chromium:
    def __init__(self, executable: str | None, headed: bool, arguments: Sequence[str], rules: Rules) -> None:
        self.version = ""
        self.node_version = ""
        self.strangers = Strangers(rules)
        self._executable, self._headed, self._arguments = executable, headed, arguments
        self._playwright: Playwright | None = None
        self._browser: Browser | None = None
        self._processes: list[psutil.Process] = []
        self._folders: list[Path] = []
        self._starting = asyncio.Lock()

    async def running(self) -> Browser:
        async with self._starting:
            if not all(map(_is_alive, self._processes[:1])):
                await self.close()
            if self._browser is None or not self._browser.is_connected():
                self._browser = await self._launch()
            return self._browser

    @property
    def devices(self) -> dict[str, Any]:
        """Playwright's, once it is running."""
        return self._playwright.devices if self._playwright else {}

    async def discard(self, browser: Browser) -> None:
        """Gives up a browser that no longer answers."""
        if browser is self._browser:
            await self.close()

    async def close(self) -> None:
        browser, playwright, self._browser, self._playwright = self._browser, self._playwright, None, None
        doomed, self._processes = self._processes, []
        for process in list(doomed):
            with suppress(psutil.Error):
                doomed += process.children(recursive=True)
        with suppress(Exception):  # Playwright raises a bare Exception once its driver has died.
            if browser:
                await attempt(browser.close(), 2)
            if playwright:
                await attempt(playwright.stop(), 1)
        for process in doomed:
            with suppress(psutil.Error):
                process.kill()
        while self._folders:
            shutil.rmtree(self._folders.pop(), ignore_errors=True)

    async def _launch(self) -> Browser:
        if self._playwright is None:
            await self._start_driver()
        try:
            browser = await self._start_browser()
        except PlaywrightError as error:
            if "Executable doesn't exist" in error.message:
                raise CannotRun(f"No Chromium was found. {_INSTALL}, or put `chromium` on PATH.") from None
            hint = "--headed needs a display" if self._headed else _INSTALL
            raise CannotRun(f"Chromium did not start ({error.message.splitlines()[0]}). {hint}.") from None
        self.version = browser.version
        await self.strangers.watch(await browser.new_browser_cdp_session())
        return browser

    async def _start_browser(self) -> Browser:
        assert self._playwright
        chromium, executable = self._playwright.chromium, self._executable
        arguments = [*switches.ALWAYS, *self._arguments]
        options: dict[str, Any] = {"headless": not self._headed, "env": switches.environment(), "timeout": 60_000}
        options |= {"handle_sigint": False, "handle_sigterm": False, "handle_sighup": False}
        needs_profile = switches.opens_https_only_name(arguments)
        if switches.has_secure_origins(arguments) and (_is_shell(executable) or not (executable or self._headed)):
            if needs_profile or os.name != "posix":  # Only full Chromium can. The channel is Playwright's own build.
                executable = _on_path(_FULL_NAMES)
                options["channel"] = None if executable else "chromium"
            else:
                arguments += switches.for_shell(arguments, self._new_folder())
        if not needs_profile:
            return await chromium.launch(executable_path=executable, args=arguments, **options)
        profile = self._new_folder()
        switches.write_profile(profile)
        first = await chromium.launch_persistent_context(profile, executable_path=executable, args=arguments, **options)
        assert first.browser  # Its other contexts inherit the profile's preferences.
        return first.browser

    def _new_folder(self) -> Path:
        self._folders.append(Path(tempfile.mkdtemp(prefix="abe-browser-")))
        return self._folders[-1]

    async def _start_driver(self) -> None:
        earlier = set(psutil.Process().children())
        try:
            with _driver_environment():
                self._playwright = await asyncio.shield(spawn(async_playwright().start()))
        finally:
            self._processes = [child for child in psutil.Process().children() if child not in earlier]
        with suppress(psutil.Error, OSError, IndexError):
            node = await asyncio.create_subprocess_exec(self._processes[0].exe(), "-v", stdout=asyncio.subprocess.PIPE)
            self.node_version = (await node.communicate())[0].decode().strip()
