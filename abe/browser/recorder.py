"""Keeps the server's answers as they pass, without holding any of them up."""

import asyncio
import base64
import re
import sys
from collections.abc import Callable

from abe.browser.channel import Channel, Message, attempt, spawn
from abe.evidence.observations import Exchange
from abe.evidence.roles import shape_of
from abe.model.messages import without_numbers
from abe.model.recording import Answer, Entry, Recording
from abe.model.streams import has_end_mark

LARGEST_BODY = 8_000_000
_MOST_ENTRIES = 1500
OF_THE_WIRE = re.compile(r"content-(length|encoding)|transfer-encoding|connection", re.IGNORECASE)


def request_line(exchange: Exchange) -> str:
    return f"{exchange.method} {exchange.url} {exchange.body}"


class Recorder:
    def __init__(self, on_answer: Callable[[str], None]) -> None:
        self._on_answer = on_answer
        self.recording: Recording | None = None
        self.step = 0
        self._called: frozenset[str] = frozenset()
        self._open: dict[str, tuple[Exchange, Entry | None, Message]] = {}
        self._bodies: dict[str, Message] = {}  # that were read on their way to the page
        self._reading: set[asyncio.Future[None]] = set()

    def listen(self, channel: Channel) -> None:
        self._channel = channel

    def start(self, *, keeps: bool) -> None:
        self.recording = Recording() if keeps else None
        self._open.clear()
        self._bodies.clear()

    def at_step(self, number: int) -> None:
        self.step, self._called = number, frozenset()

    def sent(self, key: str, exchange: Exchange) -> None:
        if not (exchange.transport == "script" or (exchange.kind == "document" and exchange.own)):
            return
        if entry := self._enter(exchange.endpoint, request_line(exchange)):
            entry.is_a_page = exchange.kind == "document"
        if entry or exchange.method != "GET":
            self._open[key] = (exchange, entry, {})

    def message(self, endpoint: str, sent: str, *, writes: bool) -> Entry | None:
        if (entry := self._enter(endpoint, without_numbers(sent))) and self.recording:
            entry.sent, entry.answer = sent, Answer(200, (), "")
            self.recording.writes_over_a_socket |= writes
            self._called |= {endpoint} if writes else set()
        return entry

    def _enter(self, endpoint: str, request: str) -> Entry | None:
        if not self.recording or len(self.recording.entries) >= _MOST_ENTRIES:
            return None
        self.recording.entries.append(Entry(endpoint, request, self.step, self._called))
        return self.recording.entries[-1]

    def renamed(self, key: str) -> None:
        exchange, entry, _ = self._open.get(key, (None, None, None))
        if exchange and entry:
            entry.endpoint, entry.request = exchange.endpoint, request_line(exchange)

    def answered(self, key: str, response: Message, *, redirects: bool = False) -> None:
        if key not in self._open:
            return
        exchange, _, head = self._open[key]
        head.update(response)
        if exchange.method != "GET" and not exchange.background:
            self._called |= {exchange.endpoint}
        if redirects:
            self.keep(key, {"body": ""})

    def withheld(self, key: str) -> None:
        _, entry, _ = self._open.pop(key, (None, None, None))
        if entry:
            entry.withheld = True

    def has_read(self, key: str, body: Message) -> None:
        self._bodies[key] = body

    def ended(self, key: str) -> None:
        if key in self._open:
            reading = spawn(self._read(key))
            self._reading.add(reading)
            reading.add_done_callback(self._reading.discard)

    async def complete(self) -> None:
        """Also takes what has come of streams, and of answers that the page never read."""
        if self._reading:
            await asyncio.wait(self._reading, timeout=3)
        await asyncio.gather(*(self._read(key) for key, (_, _, head) in list(self._open.items()) if head))

    async def _read(self, key: str) -> None:
        body = self._bodies.pop(key, None)
        if not body and key in self._open and self._open[key][2] and not self._open[key][0].injected:
            send = self._channel.session.send
            body = await attempt(send("Network.getResponseBody", {"requestId": key}), 3)
            if not body and (part := await attempt(send("Network.streamResourceContent", {"requestId": key}), 3)):
                body = {"body": part["bufferedData"], "base64Encoded": True}
        self.keep(key, body)

    def keep(self, key: str, body: Message | None) -> None:
        if key not in self._open:
            return
        exchange, entry, head = self._open.pop(key)
        if not head or exchange.injected:
            return
        is_text = not (body or {}).get("base64Encoded")
        text = (body or {}).get("body", "")
        content = text.encode(errors="replace") if is_text else base64.b64decode(text)
        said = content[:200_000].decode(errors="replace")
        self._on_answer(said)
        exchange.has_end_mark = has_end_mark(exchange.content_type, said)
        if exchange.method != "GET" and body:
            exchange.answer_shape, exchange.answer_start = shape_of(said), said[:2000]
        if entry and (body or exchange.method != "GET" or head["status"] == 204):
            headers = tuple(
                (name, re.sub(r"(?i)charset=[^;]*", "charset=utf-8", value) if is_text else value)
                for name, values in head["headers"].items()
                if not OF_THE_WIRE.fullmatch(name)
                for value in values.split("\n")
            )
            # Most answers come again and again, and are kept once.
            kept = sys.intern(base64.b64encode(content).decode())
            entry.answer = Answer(200 if head["status"] == 304 else head["status"], headers, kept)
