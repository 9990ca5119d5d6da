"""Gives back the memory of a page that is no longer needed."""

from abe.browser.channel import Channel, attempt

COLLECTOR = "__abeCollectGarbage"  # The protocol's own call also drops compiled code, and costs half a load.
EMPTY_PAGE = "about:blank"
_HEAVY_BYTES = 24 * 2**20
_PATIENCE_SECONDS = 2


async def is_heavy(channel: Channel) -> bool:
    usage = await attempt(channel.session.send("Runtime.getHeapUsage"), _PATIENCE_SECONDS) or {}
    return bool(usage.get("usedSize", 0) + usage.get("embedderHeapUsedSize", 0) > _HEAVY_BYTES)


async def drop_page(channel: Channel) -> None:
    await channel.send("Page.navigate", url=EMPTY_PAGE)
    collecting = channel.session.send("Runtime.evaluate", {"expression": f"{COLLECTOR}()", "silent": True})
    await attempt(collecting, _PATIENCE_SECONDS)
