"""Looks at the answers that ABE needs before the page has them: those to writes, and those that a worker gets."""

import base64
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import urljoin

from abe.browser.channel import Channel, Message, attempt
from abe.browser.rules import refusal
from abe.browser.traffic import Traffic
from abe.evidence.observations import Exchange
from abe.faults.kind import Effect
from abe.gate.gate import Gate, Request


class Awaited(NamedTuple):
    key: str
    exchange: Exchange
    request: Request
    effect: Effect
    of_worker: bool


class Answers:
    def __init__(self, gate: Gate, traffic: Traffic) -> None:
        self.awaited: dict[str, Awaited] = {}  # by the id of the paused request
        self._gate, self._traffic = gate, traffic

    async def take(self, channel: Channel, paused: Message) -> None:
        send, request = channel.session.send, {"requestId": paused["requestId"]}
        if (awaited := self.awaited.pop(paused["requestId"], None)) is None:
            await send("Fetch.continueRequest", request)
            return
        key, exchange, status = awaited.key, awaited.exchange, paused.get("responseStatusCode", 0)
        headers = tuple((each["name"], each["value"]) for each in paused.get("responseHeaders", ()))
        named = {name.lower(): value for name, value in headers}
        # Any other answer may be a stream, which the page has to get as it comes.
        kinds = ("/json", "+json", *(["/html"] if exchange.kind == "document" or exchange.method == "GET" else []))
        is_whole = any(each in named.get("content-type", "") for each in kinds) and not 300 <= status < 400
        body = await attempt(send("Fetch.getResponseBody", request), 5) if is_whole else None
        if status:
            self._gate.answered(awaited.request, status, named, _text_of(body))
        if awaited.effect.stalls:
            exchange.taken = 0 < status < 400
            exchange.location = urljoin(exchange.url, named["location"]) if "location" in named else ""
            await send(
                "Fetch.fulfillRequest", {**refusal(paused), "responseHeaders": [], "body": ""}
            )  # or a redirect stays
            return
        if awaited.effect.drops or (awaited.of_worker and not status):
            exchange.taken = 0 < status < 400
            self._traffic.failed(key, {"errorText": "net::ERR_CONNECTION_RESET"})
            await send("Fetch.failRequest", {**request, "errorReason": "ConnectionReset"})
            return
        # A page that reloads once it has saved takes the answer with it, before the recorder could read it.
        if body and not awaited.of_worker:
            self._traffic.recorder.has_read(key, body)
        await send("Fetch.continueRequest", request)
        if awaited.of_worker:
            self.tell_of_worker(key, status, headers, body["body"] if body and body["base64Encoded"] else None)

    def tell_of_worker(self, key: str, status: int, headers: Sequence[tuple[str, str]], body: str | None) -> None:
        kind = next((value.partition(";")[0] for name, value in headers if name.lower() == "content-type"), "")
        self._traffic.answered(key, {"status": status, "mimeType": kind, "headers": dict(headers)})
        self._traffic.recorder.keep(key, None if body is None else {"body": body, "base64Encoded": True})
        self._traffic.close(key)


def _text_of(body: Message | None) -> str:
    if body is None:
        return ""
    return base64.b64decode(body["body"]).decode(errors="replace") if body["base64Encoded"] else str(body["body"])
