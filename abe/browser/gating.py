"""Puts one tab's requests before the gate, and keeps those that it withholds from ever leaving."""

import asyncio
import base64
from collections.abc import Callable
from typing import NamedTuple

from abe.browser.channel import Channel, Message, attempt
from abe.browser.rules import Rules
from abe.evidence.observations import Exchange
from abe.gate.gate import Request
from abe.gate.scene import Scene
from abe.model.calls import Call
from abe.model.endpoints import endpoint_name


class Ruling(NamedTuple):
    request: Request
    is_write: bool
    reason: str | None  # to withhold it


def whole_body(request: Message) -> str:
    """Without its files."""
    parts = (base64.b64decode(each.get("bytes", "")) for each in request.get("postDataEntries", ()))
    return str(request.get("postData") or b"".join(parts).decode(errors="replace"))


def rule_on(rules: Rules, paused: Message, scene: Scene, exchange: Exchange | None = None) -> Ruling:
    sent = paused["request"]
    control = exchange.endpoint.partition("#")[2] if exchange and exchange.call else ""
    call = Call(sent["method"], sent["url"], whole_body(sent), control)
    endpoint = exchange.endpoint if exchange else endpoint_name(call.sent_method, call.url, call.body)
    background = bool(exchange and exchange.background)
    request = Request(call, endpoint, scene, sent["headers"], background, paused["resourceType"] == "Ping")
    is_write = rules.gate.is_write(request)
    return Ruling(request, is_write, rules.gate.withholds(request) if is_write else None)


class Gating:
    def __init__(self, rules: Rules, scene: Callable[[], Scene]) -> None:
        self._rules, self._scene = rules, scene
        self._paused: set[str] = set()

    def rule_on(self, paused: Message, exchange: Exchange | None) -> Ruling:
        ruling = rule_on(self._rules, paused, self._scene(), exchange)
        if exchange and exchange.method == "GET":
            exchange.writes = ruling.is_write
        return ruling

    def has_paused(self, paused: Message) -> None:
        self._paused.add(paused["requestId"])

    def has_ended(self, paused: Message) -> None:
        self._paused.discard(paused["requestId"])

    async def abort_all(self, channel: Channel) -> None:
        """Chromium sends a paused request on as soon as nobody intercepts it any more."""
        paused, self._paused = self._paused, set()
        aborts = ({"requestId": each, "errorReason": "Aborted"} for each in paused)
        await asyncio.gather(*(attempt(channel.session.send("Fetch.failRequest", each), 2) for each in aborts))
