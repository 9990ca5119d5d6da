"""Reads what a page shows."""

import base64
from collections.abc import Sequence
from dataclasses import replace

from pydantic import ValidationError

from abe.browser.channel import Channel, Message, attempt
from abe.browser.tab_clock import TabClock
from abe.model.made_up_files import plain_png
from abe.model.observations import Capture, Loader, Text, View
from abe.model.screens import Screen

_CAPTURE_SECONDS = 4


class Viewer:
    """Takes the views of one tab, and reads the page anew only if it may have changed."""

    def __init__(self, time: TabClock) -> None:
        self._time = time
        self._last = ("", View(at=0))

    async def view(self, channel: Channel, *, anew: bool) -> View | None:
        name, earlier = self._last
        seen: Message | None = await channel.call("viewIfChanged", None if anew else name)
        if seen is None:
            return None
        if seen["name"] == name:
            return replace(earlier, at=self._time.now())
        view = _as_view(seen, self._time.now())
        if view.texts == earlier.texts:
            view = replace(view, texts=earlier.texts)  # one copy in memory
        self._last = (seen["name"], view)
        return view


def _as_view(seen: Message, at: float) -> View:
    return View(
        at=at,
        can_submit=seen["can_submit"],
        url=seen["url"],
        texts=tuple(Text(*text) for text in seen["texts"]),
        loaders=tuple(Loader(*loader) for loader in seen["loaders"]),
        shapes=frozenset(seen["shapes"]),
        values=tuple(seen["values"]),
        controls=seen["controls"],
        fields=seen["fields"],
        ticked=seen["ticked"],
        pictures=seen["pictures"],
        asks_password=seen["asks_password"],
        painted=seen["painted"],
        browser_error=seen["url"].startswith("chrome-error:"),
        stored=seen["stored"],
    )


async def survey(channel: Channel, policy: Message) -> Screen | None:
    try:
        return Screen.model_validate(await channel.call("survey", policy))
    except ValidationError:
        return None


async def capture(
    channel: Channel, secrets: Sequence[str], size: tuple[int, int], painted: bool, html: bool
) -> Capture:
    """Works also on a frozen tab, once its script has been stopped."""
    if channel.ended:
        await attempt(channel.session.send("Runtime.terminateExecution"), 1)
        channel = Channel(channel.session, lambda: False, 1)
    page = (html and await attempt(channel.call("snapshot"), _CAPTURE_SECONDS)) or {}
    is_safe = not secrets or await attempt(channel.call("hideSecrets", list(secrets)), _CAPTURE_SECONDS) is not None
    shot = None
    if painted and is_safe:
        shot = await attempt(channel.send("Page.captureScreenshot", optimizeForSpeed=not html), _CAPTURE_SECONDS)
    if secrets:
        await attempt(channel.call("showSecrets"), _CAPTURE_SECONDS)
    screenshot = base64.b64decode(shot["data"]) if shot else plain_png(*size)
    return Capture(screenshot, page.get("html", ""), page.get("lcp_ms"), page.get("cls"))
