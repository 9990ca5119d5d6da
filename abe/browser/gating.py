"""Puts one tab's requests before the gate, and keeps those that it withholds from ever leaving."""

import asyncio
import base64
import re
from collections.abc import Callable
from typing import NamedTuple

from abe.browser.channel import Channel, Message, attempt
from abe.browser.rules import Rules
from abe.browser.traffic import body_of
from abe.evidence.observations import Exchange
from abe.gate.gate import Request
from abe.gate.scene import Scene
from abe.model.calls import MESSAGE, Call
from abe.model.endpoints import endpoint_name
from abe.model.messages import SEPARATOR, is_of_engine_io


class Ruling(NamedTuple):
    request: Request
    is_write: bool
    reason: str | None  # to withhold it


async def whole_body(channel: Channel, paused: Message) -> str:
    """With a Blob that is the whole of it, and without the files of a form."""
    if (body := body_of(paused["request"])) or not paused["request"].get("hasPostData") or "networkId" not in paused:
        return body
    if paused["resourceType"] == "Document":
        return body  # The page cannot be asked while the next is on its way.
    asked = await attempt(channel.session.send("Network.getRequestPostData", {"requestId": paused["networkId"]}), 2)
    text = asked["postData"] if asked else ""
    return base64.b64decode(text).decode(errors="replace") if asked and asked.get("base64Encoded") else str(text)


def _ruling(rules: Rules, request: Request) -> Ruling:
    is_write = rules.gate.is_write(request)
    return Ruling(request, is_write, rules.gate.withholds(request) if is_write else None)


def rule_on(rules: Rules, paused: Message, scene: Scene, exchange: Exchange | None = None) -> Ruling:
    sent, background = paused["request"], bool(exchange and exchange.background)
    if sent["method"] == "POST" and is_of_engine_io(sent["url"]):
        rulings = [
            rule_on_message(rules, sent["url"], each, scene, background) for each in body_of(sent).split(SEPARATOR)
        ]
        return max(rulings, key=lambda each: (bool(each.reason), each.is_write))
    control = exchange.endpoint.partition("#")[2] if exchange and exchange.call else ""
    call = Call(sent["method"], sent["url"], body_of(sent), control)
    endpoint = exchange.endpoint if exchange else endpoint_name(call.sent_method, call.url, call.body)
    return _ruling(rules, Request(call, endpoint, scene, sent["headers"], background, paused["resourceType"] == "Ping"))


def rule_on_message(rules: Rules, url: str, text: str, scene: Scene, background: bool) -> Ruling:
    call = Call(MESSAGE, re.sub(r"^ws", "http", url), text)
    return _ruling(rules, Request(call, call.endpoint_of_a_message, scene, background=background))


class Gating:
    def __init__(self, rules: Rules, scene: Callable[[], Scene]) -> None:
        self._rules, self._scene = rules, scene
        self._paused: set[str] = set()

    def rule_on(self, paused: Message, exchange: Exchange | None) -> Ruling:
        ruling = rule_on(self._rules, paused, self._scene(), exchange)
        if exchange and (
            exchange.method == "GET" or exchange.top_level or self._rules.gate.renews_the_login(ruling.request)
        ):
            exchange.writes = ruling.is_write
        return ruling

    def has_paused(self, paused: Message) -> None:
        self._paused.add(paused["requestId"])

    def is_paused(self, paused: Message) -> bool:
        return paused["requestId"] in self._paused

    def has_ended(self, paused: Message) -> None:
        self._paused.discard(paused["requestId"])

    async def abort_all(self, channel: Channel) -> None:
        """Chromium sends a paused request on as soon as nobody intercepts it any more."""
        paused, self._paused = self._paused, set()
        aborts = ({"requestId": each, "errorReason": "Aborted"} for each in paused)
        await asyncio.gather(*(attempt(channel.session.send("Fetch.failRequest", each), 2) for each in aborts))
