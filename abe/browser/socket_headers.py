"""Gives the login's headers to the app's WebSockets, whose handshakes no interception sees.

Chromium can only add a header to every request of a page. So each socket opens in its turn, with the headers set for
just that moment. Any other request of that moment passes the interceptor, which takes them off again.
"""

import asyncio
import re
from contextlib import suppress

from playwright.async_api import Page, WebSocketRoute

from abe.browser.channel import Channel, attempt
from abe.browser.rules import Rules
from abe.model.endpoints import origin

_HANDSHAKE_SECONDS = 3


async def send_headers_to_sockets(page: Page, channel: Channel, rules: Rules) -> None:
    turn, begun = asyncio.Lock(), asyncio.Event()
    channel.on("Network.webSocketCreated", lambda _: begun.set())

    async def connect(socket: WebSocketRoute) -> None:
        headers = rules.headers if origin(re.sub(r"^ws", "http", socket.url)) in rules.origins.named else {}
        async with turn:
            await attempt(channel.send("Network.setExtraHTTPHeaders", headers=headers), _HANDSHAKE_SECONDS)
            begun.clear()
            socket.connect_to_server()
            with suppress(TimeoutError):
                await asyncio.wait_for(begun.wait(), _HANDSHAKE_SECONDS)
            await attempt(channel.call("nextFrames"), _HANDSHAKE_SECONDS)
            await attempt(channel.send("Network.setExtraHTTPHeaders", headers={}), _HANDSHAKE_SECONDS)

    await page.route_web_socket(re.compile("."), connect)
