"""Reads what a page shows."""

import asyncio
import base64
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from pydantic import ValidationError

from abe.browser.channel import Channel, Message, attempt
from abe.browser.tab_clock import TabClock
from abe.evidence.observations import Capture
from abe.evidence.screen import NOTHING, Node, Screen
from abe.model.made_up_files import plain_png
from abe.model.small_pictures import small_picture
from abe.model.survey import Survey

SecretsBeside = Callable[[str], Sequence[str]]  # what to paint over, given the page's HTML
_CAPTURE_SECONDS = 4
_MOST_SHARED_NODES = 20_000  # Most screens of an app have most of their nodes in common.


class Viewer:
    """Looks at one tab, and reads the page anew only if it may have changed."""

    def __init__(self, time: TabClock) -> None:
        self._time = time
        self._last = ("", NOTHING)

    async def look(self, channel: Channel, *, anew: bool) -> Screen | None:
        name, earlier = self._last
        seen: Message | None = await channel.call("screenIfChanged", None if anew else name)
        if seen is None:
            return None
        if seen["name"] == name:
            return replace(earlier, at=self._time.now())
        nodes, kinds = tuple(_node(*each) for each in seen["nodes"]), frozenset(seen["kinds"])
        screen = Screen(
            at=self._time.now(),
            url=seen["url"],
            # What has not changed is kept once, and judged once.
            nodes=earlier.nodes if nodes == earlier.nodes else nodes,
            kinds=earlier.kinds if kinds == earlier.kinds else kinds,
            asks_password=seen["asks_password"],
            painted=seen["painted"],
            stored=seen["stored"],
        )
        self._last = (seen["name"], screen)
        return screen


@lru_cache(maxsize=1000)
def _set_of(joined: str) -> frozenset[Any]:
    return frozenset(filter(None, joined.split(",")))


@lru_cache(maxsize=_MOST_SHARED_NODES)
def _node(*parts: Any) -> Node:
    key, role, text, value, parent, block, state, within, looks, left, top, width, height, *rest = parts
    sets = (_set_of(state), _set_of(within), _set_of(looks))
    return Node(key, role, text, value, parent, block, *sets, (left, top, width, height), *rest)


async def survey(channel: Channel, policy: Message) -> Survey | None:
    seen: Message | None = await channel.call("survey", policy)
    if seen is None:
        return None
    try:
        return Survey.model_validate(seen)
    except ValidationError as error:
        channel.fail("survey", str(error), seen.get("url", ""))
        return None


async def capture(
    channel: Channel, secrets_beside: SecretsBeside, size: tuple[int, int], painted: bool, html: bool, small: bool
) -> Capture:
    """Works also on a frozen tab, once its script has been stopped."""
    if channel.ended:
        await attempt(channel.session.send("Runtime.terminateExecution"), 1)
        channel = Channel(channel.session, lambda: False, 1)
    page = (html and await attempt(channel.call("snapshot"), _CAPTURE_SECONDS)) or {}
    secrets = secrets_beside(page.get("html", ""))
    is_safe = not secrets or await attempt(channel.call("hideSecrets", list(secrets)), _CAPTURE_SECONDS) is not None
    shot = None
    if painted and is_safe:
        options: Message = {"format": "jpeg", "quality": 85} if small else {"optimizeForSpeed": not html}
        shot = await attempt(channel.send("Page.captureScreenshot", **options), _CAPTURE_SECONDS)
    if secrets:
        await attempt(channel.call("showSecrets"), _CAPTURE_SECONDS)
    screenshot = base64.b64decode(shot["data"]) if shot else plain_png(*size)
    if small:
        return Capture(await asyncio.to_thread(small_picture, screenshot) if shot else b"", is_small=True)
    return Capture(screenshot, page.get("html", ""), page.get("lcp_ms"), page.get("cls"))
