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


async def view(channel: Channel, time: TabClock, earlier: View | None = None) -> View | None:
    """`earlier` is the last view of this page, which is taken again if nothing has changed."""
    seen: Message | None = await channel.call("viewIfChanged" if earlier else "view")
    if seen is None:
        return earlier and replace(earlier, at=time.now())
    return View(
        at=time.now(),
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
