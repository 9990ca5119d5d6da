"""Drags with the mouse as a hand does, since each way of dragging waits for another of its signs."""

from playwright.async_api import Page

from abe.browser.channel import Channel, Message, attempt
from abe.evidence.observations import Outcome

_LIFT_PIXELS = (8, 20)  # A sensor lifts the card once the mouse has gone some way, and follows it from the next move.


async def drag(page: Page, channel: Channel, start: Message, way: Message, checks_aim: bool) -> Outcome | None:
    """None if the press has missed the card. Playwright's mouse is the one that carries the browser's own drags."""

    async def move(offset: Message, share: float = 1) -> None:
        await channel.bounded(page.mouse.move(start["x"] + offset["x"] * share, start["y"] + offset["y"] * share))

    await move(way, 0)
    is_over_the_place = False
    try:
        await channel.bounded(page.mouse.down())
        await channel.call("holdDrag")
        if checks_aim and await channel.call("isOffAim"):
            return None
        for pixels in _LIFT_PIXELS:
            await move(way, min(pixels / max(abs(way["x"]), abs(way["y"]), 1), 1))
        await channel.call("holdDrag")
        aimed = await channel.call("aimDrag")
        if aimed == "gone":
            return "missing"
        way = aimed or way
        # The browser tells a place of the drag on one move, and asks whether it takes it on the next.
        for share in (0.5, 0.97, 1):
            await move(way, share)
        await channel.call("holdDrag")
        await move(way)
        is_over_the_place = True
        return "done"
    finally:
        if is_over_the_place:
            await channel.call("endDrag")
            await channel.bounded(page.mouse.up())
        else:
            await attempt(_give_up(page, channel, start), 2)


async def _give_up(page: Page, channel: Channel, start: Message) -> None:
    """Where the card came from, so that a page that ignores Escape drops it nowhere else."""
    await page.mouse.move(start["x"], start["y"])
    if not await channel.call("isOffAim"):
        await page.keyboard.press("Escape")
    await page.mouse.up()
    await channel.call("missedAim")
    await channel.call("endDrag")
