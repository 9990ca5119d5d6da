"""Records the requests of one page."""

import asyncio
import re
from collections.abc import Callable
from contextlib import suppress

from abe.browser.channel import Channel, Message, clock
from abe.browser.scripts import BACKGROUND_MARK
from abe.model.endpoints import endpoint_name, operation, origin
from abe.model.observations import Exchange

_AWAITED_KINDS = ("document", "xhr", "fetch", "script", "stylesheet", "image")
_NEVER_ASKED_FOR = ("ping", "eventsource", "prefetch", "manifest", "cspviolationreport", "other", "preflight")
_IDEMPOTENCY_HEADER = re.compile(r"idempot|dedup|request-?(id|token)", re.IGNORECASE)
_MOST_OPEN = 1000
# Chromium never reports the end of a body that the page does not read, and a stream has none.
_SILENT_BODY_MS = 700
_LONGEST_BODY_MS = 3000


def body_of(request: Message) -> str:
    return str(request.get("postData", ""))


def is_background(stack: Message | None) -> bool:
    return any(frame["functionName"] == BACKGROUND_MARK for frame in (stack or {}).get("callFrames", ()))


class Traffic:
    def __init__(self, app_origin: str, record: Callable[[Exchange], None], long_polls: set[str]) -> None:
        self.main_frame = ""
        self.throttled = False
        self.offline = False  # set only where requests go to a service worker, past the interceptor
        self.lacks_third_party = False
        self.sockets: set[str] = set()
        self._silent_sockets: dict[str, str] = {}
        self._origin = app_origin
        self._record = record
        self._long_polls = long_polls
        self._open: dict[str, Exchange] = {}
        self._heard: dict[str, tuple[float, float]] = {}
        self._loaders: dict[str, str] = {}
        self._changed = asyncio.Event()

    def listen(self, channel: Channel) -> None:
        channel.on("Network.requestWillBeSent", self._sent)
        channel.on("Network.responseReceived", self._answered)
        channel.on("Network.dataReceived", self._received)
        channel.on("Network.loadingFinished", lambda message: self._close(message["requestId"]))
        channel.on("Network.loadingFailed", self._failed)
        channel.on("Network.webSocketCreated", self._socket_opened)
        channel.on("Network.webSocketFrameReceived", self._socket_spoke)

    @property
    def navigating(self) -> bool:
        return any(each.top_level and not each.status for each in self._open.values())

    def pending(self, since: float) -> list[Exchange]:
        """What the step that began at `since` still waits for."""
        return [each for key, each in self._open.items() if each.started >= since and self._awaits(key, each)]

    async def change(self, seconds: float) -> None:
        self._changed.clear()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._changed.wait(), seconds)

    async def find(self, request_id: str) -> Exchange | None:
        """The page's word of a request can come after the network's."""
        deadline = clock() + 500
        while request_id not in self._open and clock() < deadline:
            await self.change(0.05)
        return self._open.get(request_id)

    def document_replaced(self, loader: str) -> None:
        self.sockets.clear()
        self._silent_sockets.clear()
        self.lacks_third_party = False
        for key in [key for key in self._open if self._loaders[key] != loader]:
            self._open[key].aborted = not self._open[key].status
            self._close(key)

    def _awaits(self, key: str, exchange: Exchange) -> bool:
        now = clock()
        if exchange.background or exchange.kind not in _AWAITED_KINDS:
            return False
        if exchange.kind == "image" or not (exchange.own or exchange.is_data or exchange.injected):
            adorns = exchange.kind in ("image", "document") and not exchange.top_level
            return now - exchange.started < (500 if adorns else 2000) or self.throttled
        if key not in self._heard:
            return exchange.injected is not None or exchange.endpoint not in self._long_polls
        first, last = self._heard[key]
        if not exchange.is_data:
            return self.throttled or now - last < _LONGEST_BODY_MS
        if exchange.status >= 400 or "event-stream" in exchange.content_type:
            return now - last < 100
        return now - last < _SILENT_BODY_MS * (4 if self.throttled else 1) and (
            self.throttled or now - first < _LONGEST_BODY_MS
        )

    def _sent(self, message: Message) -> None:
        key, request = message["requestId"], message["request"]
        earlier = self._open.get(key)
        if earlier and "redirectResponse" in message:
            earlier.status = message["redirectResponse"]["status"]
            self._close(key)
        url, method, body = request["url"][:4000], request["method"], body_of(request)
        if not url.startswith("http") or method == "OPTIONS":
            return
        if len(self._open) >= _MOST_OPEN:
            self._close(next(iter(self._open)))
        kind, stack = message.get("type", "other").lower(), message["initiator"].get("stack")
        if kind == "script" and not message.get("loaderId"):
            kind = "worker"  # Its answer is told to the worker, so here it never ends.
        writes = operation(url, body)[1]
        keys = [value for name, value in request["headers"].items() if _IDEMPOTENCY_HEADER.search(name)]
        exchange = Exchange(
            url=url,
            method=method,
            kind=kind,
            endpoint=endpoint_name(method, url, body),
            started=clock(),
            own=origin(url) == self._origin,
            body=body[:4000],
            writes=method not in ("GET", "HEAD") if writes is None else writes,
            idempotency_key=" ".join(keys),
            background=kind in _NEVER_ASKED_FOR or (is_background(stack) and kind != "document"),
            by_parser=not stack or message["initiator"]["type"] == "parser",
            top_level=kind == "document" and message.get("frameId") == self.main_frame,
        )
        if self.offline and (exchange.is_data or kind == "script"):
            exchange.injected = "offline"
        self._open[key], self._loaders[key] = exchange, message.get("loaderId", "")
        self._record(exchange)
        self._changed.set()

    def _answered(self, message: Message) -> None:
        if exchange := self._open.get(message["requestId"]):
            exchange.status, exchange.content_type = message["response"]["status"], message["response"]["mimeType"]
            exchange.ended = clock()
            self._heard[message["requestId"]] = (clock(), clock())
            self._changed.set()

    def _received(self, message: Message) -> None:
        if heard := self._heard.get(message["requestId"]):
            self._heard[message["requestId"]] = (heard[0], clock())

    def _failed(self, message: Message) -> None:
        if exchange := self._open.get(message["requestId"]):
            exchange.aborted = bool(message.get("canceled")) or message["errorText"] == "net::ERR_ABORTED"
            if not (exchange.aborted and exchange.status):
                exchange.error = message["errorText"] or "blocked"
            self.lacks_third_party |= exchange.kind == "script" and not (exchange.own or exchange.injected)
            self._close(message["requestId"])

    def _socket_opened(self, message: Message) -> None:
        if len(self.sockets) + len(self._silent_sockets) < 50:
            self._silent_sockets[message["requestId"]] = message["url"]

    def _socket_spoke(self, message: Message) -> None:
        if url := self._silent_sockets.pop(message["requestId"], None):
            self.sockets.add(url)

    def _close(self, key: str) -> None:
        self._heard.pop(key, None)
        self._loaders.pop(key, None)
        if exchange := self._open.pop(key, None):
            exchange.ended = clock()
            self._changed.set()
