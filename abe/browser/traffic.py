"""Records the requests of one page."""

import asyncio
import base64
import re
from collections.abc import Callable
from contextlib import suppress

from abe.browser.channel import Channel, Message, clock, spawn
from abe.browser.recorder import Recorder
from abe.browser.rules import Rules
from abe.browser.scripts import BACKGROUND_MARK, KEPT_ALIVE_MARK, LATER_MARK, SCRIPT_NAME
from abe.browser.tab_clock import TabClock
from abe.evidence.observations import Exchange, Observation
from abe.model.endpoints import endpoint_name
from abe.model.made_up_values import without_words
from abe.model.messages import is_of_engine_io
from abe.model.operations import operation, operations
from abe.model.statements import Frame

_AWAITED_KINDS = ("document", "xhr", "fetch", "script", "stylesheet", "image")
_NEVER_ASKED_FOR = ("ping", "eventsource", "prefetch", "manifest", "cspviolationreport", "other", "preflight")
_IDEMPOTENCY_HEADER = re.compile(r"idempot|dedup|request-?(id|token)", re.IGNORECASE)
# Such a header tells the calls to one address apart, but changes with each build.
_CALL_HEADER = re.compile(r"(next|rsc)-action(-id)?|x-server-id", re.IGNORECASE)
_MOST_OPEN = 1000
_MOST_FRAMES = 30
MOST_EXCHANGES_PER_STEP = 600
# Chromium never reports the end of a body that the page does not read, and a stream has none.
_SILENT_BODY_MS = 700
_LONGEST_BODY_MS = 3000
_LATEST_WORD_MS = 3000
_HANDLING_MS = 60  # An answer is told to ABE before the page has acted on it.
_SCRIPT_START_MS = 200  # Nothing tells when a script that has come starts, or a worker acts on an answer.
_PREFETCH_MS = 1500
_SILENT_STREAM_MS = 2500
_LONGEST_STREAM_MS = 6000
# How long a step waits for a socket to open, for Socket.IO's polls before that, and for the answer to a message.
_SOCKET_WAITS_MS = {"websocket": 1000, "carrier": 500, "message": 2000}
_UNNUMBERED_MESSAGE_MS = 300


def body_of(request: Message) -> str:
    parts = (base64.b64decode(each.get("bytes", "")) for each in request.get("postDataEntries", ()))
    return str(request.get("postData") or b"".join(parts).decode(errors="replace"))


def shortened(body: str) -> str:
    return body if len(body) <= 4000 else f"{body[:3000]} {body[-1000:]}"


def is_marked(stack: Message | None, mark: str = BACKGROUND_MARK) -> bool:
    return any(frame["functionName"] == mark for frame in (stack or {}).get("callFrames", ()))


def _frames(stack: Message | None) -> tuple[Frame, ...]:
    frames: list[Frame] = []
    while stack and len(frames) < _MOST_FRAMES:
        frames += [
            Frame(each["url"], each["lineNumber"], each["columnNumber"], each["functionName"][:80])
            for each in stack["callFrames"]
            if each["url"] and each["url"] != SCRIPT_NAME
        ]
        stack = stack.get("parent")
    return tuple(frames[:_MOST_FRAMES])


def _is_prefetch(headers: Message) -> bool:
    return any(
        "prefetch" in name.lower() or (name.lower().endswith("purpose") and "prefetch" in value)
        for name, value in headers.items()
    )


class Traffic:
    def __init__(self, rules: Rules, time: TabClock, current: Callable[[], Observation], long_polls: set[str]) -> None:
        self.main_frame = ""
        self.throttled = False
        self.offline = False  # set only where requests go to a service worker, past the interceptor
        self.lacks_third_party = False
        self.expected: set[str] = set()  # the writes of the healthy step, even if a repeating timer sends them
        self.unplaced = 0  # requests that the network has told of, and the page not yet
        self.recorder = Recorder(rules.eavesdropper.learn_answer)
        self.call_names: dict[str, str] = {}
        self._rules, self._time, self._current, self._long_polls = rules, time, current, long_polls
        self._open: dict[str, Exchange] = {}
        # These two are on the real clock, which the server goes by.
        self._sent_at: dict[str, float] = {}
        self._heard: dict[str, tuple[float, float]] = {}
        self._last_answer = 0.0  # to a faulted request
        self._last_script = 0.0
        self._of_workers: set[str] = set()
        self._loaders: dict[str, str] = {}
        self._changed = asyncio.Event()

    def listen(self, channel: Channel) -> None:
        self._channel = channel
        self.recorder.listen(channel)
        channel.on("Network.requestWillBeSent", self._sent)
        channel.on("Network.responseReceived", lambda message: self.answered(message["requestId"], message["response"]))
        channel.on("Network.responseReceivedExtraInfo", self._note_cookies)
        channel.on("Network.dataReceived", self._received)
        channel.on("Network.loadingFinished", lambda message: self.close(message["requestId"]))
        channel.on("Network.loadingFailed", lambda message: self.failed(message["requestId"], message))

    @property
    def now(self) -> float:
        return self._time.now()

    @property
    def navigating(self) -> bool:
        return any(each.top_level and not each.status for each in self._open.values())

    def pending(self, since: float) -> list[Exchange]:
        """What the step that began at `since` still waits for."""
        return [each for key, each in self._open.items() if each.started >= since and self._awaits(key, each)]

    @property
    def is_busy(self) -> bool:
        """Whether an answer is really on its way. The page's clock is not moved on meanwhile."""
        return clock() - self._last_answer < _HANDLING_MS or any(
            self._awaits(key, each) or (each.role and not each.status and clock() - self._sent_at[key] < 1000)
            for key, each in self._open.items()
            if not (each.held or each.withheld)
        )

    @property
    def may_have_script_to_run(self) -> bool:
        return clock() - self._last_script < _SCRIPT_START_MS

    def released(self, key: str) -> None:
        self._sent_at[key] = clock()

    def await_greeting(self, key: str) -> None:
        """A socket that has opened may or may not get one."""
        if exchange := self._open.get(key):
            exchange.expects_answer, self._sent_at[key] = False, clock()

    def withheld(self, key: str) -> None:
        if exchange := self._open.get(key):
            exchange.withheld = True
            self.recorder.withheld(key)
            self._changed.set()

    def forget(self, key: str) -> None:
        self.leave_out(self._open.get(key))
        self.close(key)

    def leave_out(self, exchange: Exchange | None) -> None:
        step = self._current()
        step.exchanges = [each for each in step.exchanges if each is not exchange]

    def give_up_on(self, since: float) -> None:
        """What has not come by the end of a whole step is a long poll, and no later step waits for it."""
        self._long_polls.update(
            each.endpoint for each in self.pending(since) if each.role and each.method == "GET" and not each.injected
        )

    async def change(self, seconds: float) -> None:
        self._changed.clear()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._changed.wait(), seconds)

    async def find(self, paused: Message) -> tuple[str, Exchange | None]:
        """The page's word of a request can come after the network's. Of a worker's request it never does."""
        key, deadline = str(paused.get("networkId", paused["requestId"])), clock() + _LATEST_WORD_MS
        if key not in self._open and "networkId" in paused:
            # Once the page has answered this, it has told all that it had to tell.
            asked = spawn(self._channel.session.send("Runtime.getIsolateId"))
            asked.add_done_callback(lambda _: self._changed.set())
            self.unplaced += 1
            while key not in self._open and not asked.done() and clock() < deadline:
                await self.change(0.05)
            self.unplaced -= 1
        return key, self._open.get(key)

    def adopt(self, key: str, paused: Message) -> Exchange | None:
        """A worker's request, whose end the interceptor then has to report."""
        self._sent({"requestId": key, "request": paused["request"], "type": paused["resourceType"], "initiator": {}})
        self._of_workers.add(key)
        return self._open.get(key)

    def document_replaced(self, loader: str) -> None:
        self.lacks_third_party = False
        for key in [key for key in self._open if self._loaders[key] != loader]:
            self._open[key].aborted = not (self._open[key].status or self._open[key].kept_alive)
            self.close(key)

    def _awaits(self, key: str, exchange: Exchange) -> bool:
        now, is_stream = clock(), "event-stream" in exchange.content_type
        if exchange.withheld and exchange.role and not exchange.top_level:
            return False
        if most_ms := _SOCKET_WAITS_MS.get(exchange.kind):
            is_due = now - self._sent_at[key] < (most_ms if exchange.expects_answer else _UNNUMBERED_MESSAGE_MS)
            return not exchange.background and (is_due or exchange.held)
        if exchange.kind == "eventsource" or (is_stream and not exchange.background):
            first, last = self._heard.get(key, (self._sent_at[key],) * 2)
            if now - last >= _SILENT_STREAM_MS or now - first >= _LONGEST_STREAM_MS:
                self._long_polls.add(exchange.endpoint)
            return not self._current().loaded and exchange.endpoint not in self._long_polls
        if exchange.kind == "prefetch":  # A person is slower than it, and what a click shows depends on it.
            return not exchange.status and now - self._sent_at[key] < _PREFETCH_MS
        if exchange.background or exchange.kind not in _AWAITED_KINDS:
            return False
        if exchange.kind == "image" or not (exchange.own or exchange.role or exchange.injected):
            adorns = exchange.kind in ("image", "document") and not exchange.top_level
            return now - self._sent_at[key] < (500 if adorns else 2000) or self.throttled
        if key not in self._heard:
            return exchange.injected is not None or exchange.endpoint not in self._long_polls
        first, last = self._heard[key]
        if exchange.transport != "script":
            return self.throttled or now - last < _LONGEST_BODY_MS
        if exchange.status >= 400 or exchange.refused:
            return now - last < 50
        return now - last < _SILENT_BODY_MS * (4 if self.throttled else 1) and (
            self.throttled or now - first < _LONGEST_BODY_MS
        )

    def _sent(self, message: Message) -> None:
        key, request = message["requestId"], message["request"]
        earlier = self._open.get(key)
        if earlier and "redirectResponse" in message:
            earlier.status, earlier.location = message["redirectResponse"]["status"], request["url"]
            self.recorder.answered(key, message["redirectResponse"], redirects=True)
            self.close(key)
        elif earlier:
            return  # taken for a worker's, as the page was too busy to tell of it in time
        if not request["url"].startswith("http") or request["method"] == "OPTIONS":
            return
        self._rules.eavesdropper.learn_request(request["url"], request["headers"], body_of(request))
        self.begin(key, self._exchange_of(message), message.get("loaderId", ""))

    def begin(self, key: str, exchange: Exchange, loader: str = "") -> None:
        if len(self._open) >= _MOST_OPEN:
            self.close(next(iter(self._open)))
        step = self._current()
        # A retry comes from a timer, and is still what the person asked for.
        is_a_retry = any(
            each.made_to_fail and (each.url, each.kind) == (exchange.url, exchange.kind) for each in step.asked
        )
        is_a_retry &= exchange.transport != "socket"
        if is_a_retry or (exchange.role and exchange.endpoint in self.expected):
            exchange.background = False
        if self.offline and (exchange.transport == "script" or exchange.kind == "script"):
            exchange.injected = "offline"
        self._open[key], self._loaders[key], self._sent_at[key] = exchange, loader, clock()
        is_of_the_last_page = step.step.action_type == "navigate" and not (step.loaded or exchange.top_level)
        # Of what goes over a socket, all is waited for, and only the writes are tested.
        is_only_awaited = exchange.kind in _SOCKET_WAITS_MS and not exchange.writes
        if len(step.exchanges) < MOST_EXCHANGES_PER_STEP and not (is_of_the_last_page or is_only_awaited):
            step.exchanges.append(exchange)
            self.recorder.sent(key, exchange)
        self._changed.set()

    def learn_body(self, key: str, exchange: Exchange, body: str) -> None:
        """The page's word of a request lacks a large body, and one with a file in it."""
        self._rules.eavesdropper.learn_request(exchange.url, {}, body)
        url, declared = exchange.url, operation(exchange.url, body).writes
        control = exchange.endpoint.partition("#")[2] * bool(exchange.call)
        exchange.body, exchange.writes = shortened(body), exchange.writes if declared is None else declared
        exchange.endpoint = endpoint_name(exchange.method, url, body, control)
        exchange.operations = tuple(operations(url, body, exchange.method))
        self.recorder.renamed(key)

    def _exchange_of(self, message: Message) -> Exchange:
        request, headers = message["request"], message["request"]["headers"]
        url, method, body = request["url"][:4000], request["method"], body_of(request)
        kind, stack = message.get("type", "other").lower(), message["initiator"].get("stack")
        if kind == "script" and not message.get("loaderId"):
            kind = "worker"  # Its answer is told to the worker, so here it never ends.
        elif kind != "document" and _is_prefetch(headers):
            kind = "prefetch"
        elif is_of_engine_io(url) and method == "GET":
            kind = "carrier"
        frames = _frames(stack) if kind in ("xhr", "fetch", "script") else ()
        if kind in ("xhr", "fetch"):
            self._rules.origins.learn(url, headers, frames)
        elif kind == "script" and not frames:
            self._rules.origins.learn_script(url)
        call = next((value for name, value in headers.items() if _CALL_HEADER.fullmatch(name)), "")
        label = " ".join(re.sub(r"[\W\d]+", " ", without_words(self._current().step.label or "")).split())[:40]
        control = self.call_names.setdefault(call, label or "action") if call else ""
        declared = operation(url, body).writes
        writes = method not in ("GET", "HEAD") if declared is None else declared
        is_deferred = writes and is_marked(stack, LATER_MARK)
        return Exchange(
            url=url,
            method=method,
            kind=kind,
            endpoint=endpoint_name(method, url, body, control),
            call=call,
            started=self._time.now(),
            own=self._rules.origins.owns(url),
            body=shortened(body),
            writes=writes,
            idempotency_key=" ".join(value for name, value in headers.items() if _IDEMPOTENCY_HEADER.search(name)),
            background=kind in _NEVER_ASKED_FOR or (is_marked(stack) and kind != "document" and not is_deferred),
            deferred=is_deferred,
            kept_alive=is_marked(stack, KEPT_ALIVE_MARK),
            by_parser=not stack or message["initiator"]["type"] == "parser",
            top_level=kind == "document" and message.get("frameId") == self.main_frame,
            stack=frames,
            operations=tuple(operations(url, body, method)),
            accepts=" ".join(value for name, value in headers.items() if name.lower().endswith("accept")),
        )

    def answered(self, key: str, response: Message) -> None:
        if exchange := self._open.get(key):
            exchange.status, exchange.content_type = response["status"], response["mimeType"]
            exchange.ended = exchange.answered = self._time.now()
            headers = {name.lower(): each for name, each in response["headers"].items()}
            exchange.retry_after = headers.get("retry-after", "") if exchange.status == 429 else ""
            exchange.no_store = exchange.top_level and "no-store" in headers.get("cache-control", "")
            self._heard[key] = (clock(), clock())
            self._note_answer(exchange)
            self.recorder.answered(key, response)
            self._changed.set()

    def _note_answer(self, exchange: Exchange) -> None:
        if exchange.injected or exchange.transport == "socket":
            self._last_answer = clock()

    def _note_cookies(self, message: Message) -> None:
        for name, value in message["headers"].items():
            if name.lower() == "set-cookie":
                self._rules.eavesdropper.learn_set_cookie(value)

    def _received(self, message: Message) -> None:
        if heard := self._heard.get(message["requestId"]):
            self._heard[message["requestId"]] = (heard[0], clock())

    def failed(self, key: str, message: Message) -> None:
        if exchange := self._open.get(key):
            exchange.aborted = bool(message.get("canceled")) or message["errorText"] == "net::ERR_ABORTED"
            if not (exchange.aborted and exchange.status):
                exchange.error = message["errorText"] or "blocked"
            self._note_answer(exchange)
            self.lacks_third_party |= exchange.kind == "script" and not (exchange.own or exchange.injected)
            self.close(key)

    def close(self, key: str) -> None:
        self._heard.pop(key, None)
        self._loaders.pop(key, None)
        self._sent_at.pop(key, None)
        if exchange := self._open.pop(key, None):
            is_unread = exchange.answered and exchange.status >= 400
            exchange.ended = exchange.answered if is_unread else self._time.now()
            if key in self._of_workers or (exchange.is_lazy_script and exchange.succeeded and not exchange.background):
                self._last_script = clock()
            self._of_workers.discard(key)
            self.recorder.ended(key)
            self._changed.set()
