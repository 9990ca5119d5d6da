"""Reads what a page shows."""

import base64
from collections.abc import Sequence

from pydantic import ValidationError

from abe.browser.channel import Channel, Message, attempt, clock
from abe.model.made_up_files import plain_png
from abe.model.observations import Capture, Loader, Text, View
from abe.model.screens import Screen

_CAPTURE_SECONDS = 4


async def view(channel: Channel) -> View | None:
    seen: Message | None = await channel.call("view")
    if seen is None:
        return None
    return View(
        at=clock(),
        url=seen["url"],
        texts=tuple(Text(*text) for text in seen["texts"]),
        loaders=tuple(Loader(*loader) for loader in seen["loaders"]),
        shapes=frozenset(seen["shapes"]),
        values=tuple(seen["values"]),
        controls=seen["controls"],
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


async def capture(channel: Channel, secrets: Sequence[str], size: tuple[int, int], painted: bool) -> Capture:
    """Works also on a frozen tab, once its script has been stopped."""
    if channel.ended:
        await attempt(channel.session.send("Runtime.terminateExecution"), 1)
        channel = Channel(channel.session, lambda: False, 1)
    page = await attempt(channel.call("snapshot"), _CAPTURE_SECONDS) or {}
    if secrets and page:
        await attempt(channel.call("hideSecrets", list(secrets)), _CAPTURE_SECONDS)
    shot = None
    if painted and (page or not secrets):
        shot = await attempt(channel.send("Page.captureScreenshot", optimizeForSpeed=False), _CAPTURE_SECONDS)
    screenshot = base64.b64decode(shot["data"]) if shot else plain_png(*size)
    return Capture(screenshot, page.get("html", ""), page.get("lcp_ms"), page.get("cls"))
