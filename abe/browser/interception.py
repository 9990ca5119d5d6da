"""Every request of a page passes here: it is stopped, withheld, faulted, answered from a recording, or let through.

Playwright's routes are not used because they do not see redirects.
"""

import asyncio
import base64
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from http.client import responses

from playwright.async_api import BrowserContext

from abe.browser.aiming import Aim
from abe.browser.answers import Answers, Awaited
from abe.browser.channel import Channel, Message, attempt, spawn
from abe.browser.conditions import set_conditions
from abe.browser.emptying import Emptier
from abe.browser.gating import Gating, Ruling, whole_body
from abe.browser.recorder import request_line
from abe.browser.rules import EXCLUDED, OTHER_ORIGIN, refusal
from abe.browser.tab_clock import TabClock
from abe.browser.tab_setup import TabSetup
from abe.browser.traffic import Traffic
from abe.evidence.observations import Exchange, Observation
from abe.evidence.roles import call_of, is_named_like_no_write
from abe.faults import kind_of
from abe.faults.kind import Effect
from abe.gate.gate import is_surely_a_write
from abe.gate.scene import Scene
from abe.model.faults import THROTTLES, Fault
from abe.model.messages import is_of_engine_io
from abe.model.recording import Answer, Playback
from abe.model.streams import first_half

# An icon or template may be named for the harm that its button does.
_PLAIN_FILE = re.compile(r"^[^?]*\.(html?|svg|m?js|css)(\?(v=)?[\w.]*)?$")
_NO_CONTENT = Answer(204, (), "")
_FROM_CODE = ("Document", "XHR", "Fetch", "Ping")


class Interceptor:
    def __init__(
        self,
        setup: TabSetup,
        traffic: Traffic,
        time: TabClock,
        current: Callable[[], Observation],
        scene: Callable[[], Scene],
    ) -> None:
        self.guarding = True
        self.hold: Callable[[Exchange, Fault | None], Awaitable[None]] | None = None
        self.holds_back: Callable[[Exchange], bool] | None = None
        self.playback: Playback | None = None
        self.plays_reads = False
        self.plays_writes = False  # Then none reaches the server.
        self.lets_through: frozenset[str] = frozenset()  # these endpoints, even then
        self.is_shut = False  # to the page of an earlier journey, until a new one has come
        self.emptier: Emptier | None = None
        self._rules, self._to_user, self._has_excluded = setup.rules, setup.to_user, setup.has_excluded_addresses
        self._traffic, self._time, self._current, self._scene = traffic, time, current, scene
        self._aim, self._gating = Aim((), self._to_user), Gating(self._rules, scene)
        self._worker_context: BrowserContext | None = None
        self._patterns: list[Message] = []
        self._delays_ended = False
        self._answers = Answers(self._rules.gate, traffic)

    @property
    def faults(self) -> Sequence[Fault]:
        return self._aim.faults

    @property
    def keeps_sockets_down(self) -> bool:
        return any(kind_of(fault).cuts_sockets for fault in self.faults)

    async def open(self, channel: Channel) -> None:
        self._channel, self._patterns = channel, []
        channel.on("Fetch.requestPaused", self._paused)
        await asyncio.gather(channel.send("Network.setBypassServiceWorker", bypass=True), self.apply(self.faults))

    async def apply(self, faults: Sequence[Fault]) -> None:
        had_conditions = any(fault.kind in ("offline", "throttle") for fault in self.faults)
        were_down = self.keeps_sockets_down
        self._aim, self._delays_ended = Aim(faults, self._to_user), not faults
        if self.keeps_sockets_down != were_down:
            await self._channel.call("keepSocketsDown", not were_down, seconds=1)
        kinds = [*_FROM_CODE, *(["Script"] if self._aim.may_hit_scripts else [])]
        patterns = [{"resourceType": kind} for kind in kinds]
        if self._rules.headers or self._has_excluded or any(fault.assets for fault in faults):
            patterns = [{"urlPattern": "*"}]
        if patterns != self._patterns:
            self._patterns = patterns
            await self._channel.send("Fetch.enable", patterns=patterns)
        offline = any(fault.kind == "offline" for fault in faults)
        speed = next((THROTTLES[fault.profile] for fault in faults if fault.profile), None)
        self._traffic.throttled = speed is not None
        if self._worker_context:
            await self._cut_off_worker(self._worker_context, offline)
        if offline or speed or had_conditions:
            await set_conditions(self._channel, offline, speed)

    async def admit_service_worker(self, context: BrowserContext) -> None:
        """Until the faults are lifted. What the worker answers does not pass this interceptor."""
        self._worker_context = context
        await self._channel.send("Network.setBypassServiceWorker", bypass=False)

    async def _cut_off_worker(self, context: BrowserContext, offline: bool) -> None:
        if not offline:
            await self._channel.send("Network.setBypassServiceWorker", bypass=True)
        self._traffic.offline = offline
        await self._channel.bounded(context.set_offline(offline))

    async def reset(self) -> None:
        await self._gating.abort_all(self._channel)
        self.end_delays()
        self.playback = self.emptier = self.holds_back = None
        self.plays_reads = self.plays_writes = False
        self.lets_through, self._traffic.expected = frozenset(), set()
        self._answers.awaited.clear()
        await self.apply(())

    async def shut(self) -> None:
        """Before ABE lets go of the page."""
        self.is_shut = True
        await self._gating.abort_all(self._channel)

    def end_delays(self) -> None:
        self._delays_ended = True
        self._time.wake()

    async def _paused(self, paused: Message) -> None:
        request = paused["request"]
        if paused.keys() & {"responseStatusCode", "responseErrorReason"}:
            await self._answers.take(self._channel, paused)
            return
        self._gating.has_paused(paused)
        request["postData"] = await whole_body(self._channel, paused)
        if self.is_shut and (paused["resourceType"] in ("XHR", "Fetch", "Ping") or request["method"] != "GET"):
            await self._stop(paused)
        elif reason := self._refuses(paused):
            self._rules.note(f"{request['method']} {request['url'].partition('?')[0]}", reason)
            await self._refuse(paused, reason)
        elif self.keeps_sockets_down and is_of_engine_io(request["url"]):
            await self._send("Fetch.failRequest", {"requestId": paused["requestId"], "errorReason": "ConnectionReset"})
        elif request["method"] == "OPTIONS" or paused["resourceType"] not in self._watched_kinds:
            await self._send("Fetch.continueRequest", self._rules.release(paused))
        else:
            key, exchange = await self._traffic.find(paused)
            of_worker = exchange is None and paused["resourceType"] in ("XHR", "Fetch")
            if exchange := self._traffic.adopt(key, paused) if of_worker else exchange:
                await self._handle(paused, key, exchange, of_worker)
            elif (ruling := self._gating.rule_on(paused, None)).reason:
                await self._withhold(paused, ruling)
            else:
                await self._let_pass(paused, ruling, watches=False)

    @property
    def _watched_kinds(self) -> tuple[str, ...]:
        files = ("Script", "Stylesheet", "Image", "Font", "Media") if self.faults else ()
        return (*_FROM_CODE, *files)

    def _refuses(self, paused: Message) -> str | None:
        request = paused["request"]
        if paused["resourceType"] == "Document" and not (self._rules.may_visit(request["url"]) or self._embeds(paused)):
            return OTHER_ORIGIN
        if paused["resourceType"] not in _FROM_CODE:
            return EXCLUDED if self._rules.excludes(request["url"]) and not self._scene().logs_in else None
        if not self.guarding:
            return None
        reason = self._rules.refuses_request(request["method"], request["url"], request["postData"])
        is_part = paused["resourceType"] != "Document" and request["method"] == "GET"
        return None if is_part and reason != EXCLUDED and _PLAIN_FILE.search(request["url"]) else reason

    def _embeds(self, paused: Message) -> bool:
        """A frame of another origin. The page around it can be tested without it."""
        request, is_framed = paused["request"], paused["frameId"] != self._traffic.main_frame
        is_a_frame = paused["resourceType"] == "Document" and is_framed and request["method"] == "GET"
        return is_a_frame and not self._rules.may_visit(request["url"])

    async def _refuse(self, paused: Message, reason: str) -> None:
        kind = paused["resourceType"]
        if reason == EXCLUDED and kind in ("XHR", "Fetch"):
            key, exchange = await self._traffic.find(paused)
            if self._scene().is_untouched or (exchange and exchange.background):
                # Nobody asked for it. Left waiting, it brings no error, and the rest of the page can be tested.
                self._traffic.forget(key)
                return
        if kind in ("Document", "XHR", "Fetch") and not self._embeds(paused):
            self._current().guarded.append(reason)
        self._traffic.lacks_third_party |= kind == "Script"
        await self._stop(paused)

    async def _handle(self, paused: Message, key: str, exchange: Exchange, of_worker: bool) -> None:
        if paused["request"]["postData"] and not exchange.body:
            self._traffic.learn_body(key, exchange, paused["request"]["postData"])
        ruling = self._gating.rule_on(paused, exchange)
        if is_of_engine_io(exchange.url) and not ruling.is_write:
            self._traffic.leave_out(exchange)
            await self._let_pass(paused, ruling, watches=False)
            return
        held_back = bool(self.holds_back and self.holds_back(exchange))
        effect = Effect() if held_back else await self.wait_for_faults(key, exchange)
        if exchange.aborted or not self._gating.is_paused(paused):  # The page or ABE ended it while it was held.
            await self._stop(paused)
            return
        answer, error = effect.answer, "ConnectionReset" if effect.drops else ""
        is_withheld = effect.reaches_server and self._was_withheld(exchange)
        if effect.reaches_server and not is_withheld:
            answer, held_back = await self._from_recording(exchange, effect.cuts)
            exchange.taken = effect.drops and answer is not None
            is_withheld = bool(ruling.reason) and answer is None and not held_back
        elif exchange.injected == "offline":
            error = "InternetDisconnected"
        if is_withheld:
            exchange.may_be_a_read = not is_surely_a_write(ruling.request)
            self._traffic.withheld(key)
            await self._withhold(paused, ruling)
            return
        if held_back:
            self._current().held_back.append(exchange.endpoint)
            await self._stop(paused)
        elif effect.reaches_server and answer is None:
            if watches := of_worker or effect.drops or ruling.is_write or exchange.method != "GET":
                self._answers.awaited[paused["requestId"]] = Awaited(key, exchange, ruling.request, effect, of_worker)
            await self._let_pass(paused, ruling, watches=watches)
            return
        elif error or answer is None:
            await self._send("Fetch.failRequest", {"requestId": paused["requestId"], "errorReason": error})
        elif effect.stalls:
            exchange.taken = True
            await self._stop(paused)
        else:
            exchange.refused = effect.fails
            await self._fulfil(paused, await self._cut(exchange, answer, effect) if effect.cuts else answer)
        if of_worker and answer and not error:
            self._answers.tell_of_worker(key, answer.status, answer.headers, answer.body)
        elif of_worker:
            self._traffic.failed(key, {"errorText": "net::ERR_ABORTED" if held_back else "net::ERR_FAILED"})

    def _was_withheld(self, exchange: Exchange) -> bool:
        is_a_page = exchange.kind == "document"
        return bool(self.playback and self.playback.was_withheld(exchange.endpoint, is_a_page=is_a_page))

    async def _let_pass(self, paused: Message, ruling: Ruling, *, watches: bool) -> None:
        if ruling.is_write:
            self._rules.gate.let_pass(ruling.request)
        await self._send("Fetch.continueRequest", {**self._rules.release(paused), "interceptResponse": watches})

    async def _withhold(self, paused: Message, ruling: Ruling) -> None:
        """A script's request is left waiting. Any answer would be a made-up success or failure."""
        if ruling.reason:
            self._rules.note(ruling.request.endpoint, ruling.reason)
        if paused["resourceType"] in ("Document", "Ping"):
            await self._send("Fetch.fulfillRequest", refusal(paused))
        elif self.is_shut:
            await self._stop(paused)

    async def wait_for_faults(self, key: str, exchange: Exchange) -> Effect:
        """Holds the request for as long as the faults say, and returns what then becomes of it."""
        effects = [(fault, kind_of(fault).effect(fault, exchange)) for fault in self._aim.hitting(exchange)]
        failure, effect = next((each for each in effects if each[1].fails), (None, Effect(reaches_server=True)))
        effect = next((each for _, each in effects if each.stalls), effect)
        if effects:
            exchange.injected = (failure or effects[0][0]).kind
        until = self._time.now() + max((each.hold_ms for _, each in effects), default=0)
        exchange.held = True
        while self._time.now() < until and not self._delays_ended:
            await self._time.pause(until)
        exchange.held = False
        self._traffic.released(key)
        if self.hold:
            await asyncio.wait([spawn(self.hold(exchange, failure))])
        return effect

    async def _from_recording(self, exchange: Exchange, needs_it: bool) -> tuple[Answer | None, bool]:
        """Its answer, if it is to get the recorded one, and else whether it must be kept from the server."""
        playback = self.playback
        reads = not exchange.writes or is_named_like_no_write(exchange, only_reads=True)
        reads = reads or bool(playback and exchange.endpoint in playback.recording.reads)
        if (
            not (needs_it or (self.plays_reads if reads else self.plays_writes))
            or exchange.endpoint in self.lets_through
        ):
            return None, False
        line, is_a_page = request_line(exchange), exchange.kind == "document"
        entry = playback.entry(exchange.endpoint, line, reads=reads, is_a_page=is_a_page) if playback else None
        answer = entry.answer if entry else None
        if answer and self.emptier and exchange.endpoint in self.emptier.endpoints:
            answer = await self.emptier.answer(self._channel, answer)
        if answer or reads or not self.plays_writes or call_of(exchange).logs_in:
            return answer, False
        return (_NO_CONTENT, False) if exchange.kind == "ping" or is_named_like_no_write(exchange) else (None, True)

    async def _cut(self, exchange: Exchange, answer: Answer, effect: Effect) -> Answer:
        body = base64.b64decode(answer.body)
        if not effect.cleanly:
            await attempt(self._channel.call("cutNext", exchange.url), 1)
        half = first_half(body.decode(errors="replace")).encode() if effect.cleanly else body[: len(body) // 2]
        return replace(answer, body=base64.b64encode(half).decode())

    async def _fulfil(self, paused: Message, answer: Answer) -> None:
        headers = answer.headers
        if not any(name.lower() == "access-control-allow-origin" for name, _ in headers):
            # Without these a page would see an answer from another origin as a dropped connection.
            asker = paused["request"]["headers"].get("Origin") or self._rules.origin
            headers += (("Access-Control-Allow-Origin", asker), ("Access-Control-Allow-Credentials", "true"))
        listed = [{"name": name, "value": value} for name, value in headers]
        await self._send(
            "Fetch.fulfillRequest",
            {
                "requestId": paused["requestId"],
                "responseCode": answer.status,
                "responsePhrase": responses.get(answer.status, "Unknown"),
                "responseHeaders": listed,
                "body": answer.body,
            },
        )

    async def _stop(self, paused: Message) -> None:
        if paused["resourceType"] == "Document":
            await self._send("Fetch.fulfillRequest", refusal(paused))
        else:
            await self._send("Fetch.failRequest", {"requestId": paused["requestId"], "errorReason": "Aborted"})

    async def _send(self, method: str, parameters: Message) -> None:
        self._gating.has_ended(parameters)
        await self._channel.session.send(method, parameters)
