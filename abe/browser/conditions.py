"""The state of the whole network, as one page sees it: offline, slow or as it is."""

from playwright.async_api import Error as PlaywrightError

from abe.browser.channel import Channel
from abe.model.faults import Throttle


async def set_conditions(channel: Channel, offline: bool, speed: Throttle | None) -> None:
    rates = {
        "latency": speed.latency_ms if speed else 0,
        "downloadThroughput": speed.download_bytes_per_second if speed else -1,
        "uploadThroughput": speed.upload_bytes_per_second if speed else -1,
    }
    try:
        rules = [{"urlPattern": "", **rates}] if offline or speed else []
        await channel.send("Network.emulateNetworkConditionsByRule", offline=offline, matchedNetworkConditions=rules)
        await channel.send("Network.overrideNetworkState", offline=offline, **rates)
    except PlaywrightError:  # a Chromium from before these two
        await channel.send("Network.emulateNetworkConditions", offline=offline, **rates)
