"""Every request of a page passes here: unsafe ones are stopped, and faults are injected.

Playwright's routes are not used because they do not see redirects.
"""

import asyncio
import base64
import re
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

from playwright.async_api import BrowserContext

from abe.browser.channel import Channel, Message, spawn
from abe.browser.emptying import Emptier
from abe.browser.rules import EXCLUDED, OTHER_ORIGIN, Rules, refusal
from abe.browser.traffic import Traffic, body_of
from abe.model.endpoints import origin
from abe.model.faults import GATEWAY_503, PLAIN_503, THROTTLES, Fault
from abe.model.observations import Exchange
from abe.model.patterns import matches

# An icon or template may be named for the harm that its button does.
_PLAIN_FILE = re.compile(r"^[^?]*\.(html?|svg|m?js|css)(\?(v=)?[\w.]*)?$")


class Interceptor:
    def __init__(self, rules: Rules, traffic: Traffic, to_user: Callable[[str], str]) -> None:
        self.guarding = True
        self.on_refusal: Callable[[str], None] = lambda _: None
        self.hold: Callable[[Exchange, Fault | None], Awaitable[None]] | None = None
        self.faults: Sequence[Fault] = ()
        self.emptier: Emptier | None = None
        self._rules, self._traffic, self._to_user = rules, traffic, to_user
        self._worker_context: BrowserContext | None = None
        self._spent: set[Fault] = set()
        self._lifted = asyncio.Event()

    async def open(self, channel: Channel) -> None:
        self._channel = channel
        channel.on("Fetch.requestPaused", self._paused)
        await asyncio.gather(channel.send("Network.setBypassServiceWorker", bypass=True), self.apply(self.faults))

    async def apply(self, faults: Sequence[Fault]) -> None:
        had_conditions = any(fault.kind in ("offline", "throttle") for fault in self.faults)
        self.faults = faults
        kinds = ["Document", "XHR", "Fetch", "Ping", *(["Script"] if faults else [])]
        patterns = [{"resourceType": kind} for kind in kinds]
        if self._rules.headers or any(fault.assets for fault in faults):
            patterns = [{"urlPattern": "*"}]
        await self._channel.send("Fetch.enable", patterns=patterns)
        offline = any(fault.kind == "offline" for fault in faults)
        speed = next((THROTTLES[fault.profile] for fault in faults if fault.profile), None)
        self._traffic.throttled = speed is not None
        if self._worker_context:
            await self._cut_off_worker(self._worker_context, offline)
        if offline or speed or had_conditions:
            await self._channel.send(
                "Network.emulateNetworkConditions",
                offline=offline,
                latency=speed.latency_ms if speed else 0,
                downloadThroughput=speed.download_bytes_per_second if speed else -1,
                uploadThroughput=speed.upload_bytes_per_second if speed else -1,
            )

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
        self.end_delays()
        self._spent.clear()
        await self.apply(())

    def end_delays(self) -> None:
        self._lifted.set()
        self._lifted = asyncio.Event()

    async def _paused(self, paused: Message) -> None:
        send = self._channel.session.send
        if self.emptier and paused.keys() & {"responseStatusCode", "responseErrorReason"}:
            await self.emptier.answer(self._channel, paused)
            return
        if reason := self._refuses(paused):
            request = paused["request"]
            self._rules.note(f"{request['method']} {request['url'].partition('?')[0]}", reason)
            self.on_refusal(reason)
            if paused["resourceType"] == "Document":
                await send("Fetch.fulfillRequest", refusal(paused))
            else:
                await send("Fetch.failRequest", {"requestId": paused["requestId"], "errorReason": "Aborted"})
            return
        watched = (self.faults or self.hold) and paused["request"]["method"] != "OPTIONS" and "networkId" in paused
        exchange = await self._traffic.find(paused["networkId"]) if watched else None
        if not exchange or not await self._inject(paused, exchange):
            empties = bool(exchange and self.emptier and exchange.endpoint in self.emptier.endpoints)
            await send("Fetch.continueRequest", {**self._rules.release(paused), "interceptResponse": empties})

    def _refuses(self, paused: Message) -> str | None:
        request = paused["request"]
        if not self._rules.may_visit(request["url"]):
            leaves = paused["frameId"] == self._traffic.main_frame or request["method"] != "GET"
            if paused["resourceType"] == "Document":
                return OTHER_ORIGIN if leaves else None
        if not self.guarding or paused["resourceType"] not in ("Document", "XHR", "Fetch", "Ping"):
            return None
        reason = self._rules.refuses_request(request["method"], self._to_user(request["url"]), body_of(request))
        is_part = paused["resourceType"] != "Document" and request["method"] == "GET"
        return None if is_part and reason != EXCLUDED and _PLAIN_FILE.search(request["url"]) else reason

    def _hits(self, fault: Fault, exchange: Exchange) -> bool:
        if fault.kind == "offline":
            return True
        if fault in self._spent or exchange.top_level:
            return False
        if not (exchange.is_data or exchange.is_lazy_script or fault.assets):
            return False
        if fault.pattern:
            return matches(fault.pattern, self._to_user(exchange.url))
        return fault.endpoint == exchange.endpoint

    async def _inject(self, paused: Message, exchange: Exchange) -> bool:
        """Whether a fault has answered the request."""
        hitting = [fault for fault in self.faults if self._hits(fault, exchange)]
        self._spent.update(fault for fault in hitting if fault.first_only or fault.kind == "flaky")
        failure = next((fault for fault in hitting if fault.kind != "delay"), None)
        if hitting:
            exchange.injected = (failure or hitting[0]).kind
        if delay_ms := max((fault.delay_ms or 0 for fault in hitting), default=0):
            with suppress(TimeoutError):
                await asyncio.wait_for(self._lifted.wait(), delay_ms / 1000)
        if self.hold:
            await asyncio.wait([spawn(self.hold(exchange, failure))])
        if failure is None or failure.kind == "offline":
            return False
        send, request_id = self._channel.session.send, paused["requestId"]
        if failure.kind == "unavailable":
            await send("Fetch.fulfillRequest", {"requestId": request_id, **self._unavailable(paused, failure)})
        else:
            # Also after a time-out. "TimedOut" would fire an XHR's `timeout` event, which only its own timer does.
            await send("Fetch.failRequest", {"requestId": request_id, "errorReason": "ConnectionReset"})
        return True

    def _unavailable(self, paused: Message, fault: Fault) -> Message:
        # Without CORS headers a page would see a 503 from another origin as a dropped connection.
        asker = paused["request"]["headers"].get("Origin") or origin(self._rules.origin)
        headers = {
            "Content-Type": "text/html" if fault.html_body else "text/plain",
            "Cache-Control": "no-store",
            "Access-Control-Allow-Origin": asker,
            "Access-Control-Allow-Credentials": "true",
        }
        return {
            "responseCode": 503,
            "responseHeaders": [{"name": name, "value": value} for name, value in headers.items()],
            "body": base64.b64encode((GATEWAY_503 if fault.html_body else PLAIN_503).encode()).decode(),
        }
