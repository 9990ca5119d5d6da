"""Every message of a page's WebSockets passes here, as its requests pass the interceptor. `page/sockets.ts` tells."""

import json
import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count

from abe.browser.channel import Channel, Message, attempt
from abe.browser.gating import Ruling, rule_on_message
from abe.browser.interception import Interceptor
from abe.browser.tab_setup import TabSetup
from abe.browser.traffic import Traffic, shortened
from abe.evidence.observations import Exchange, Observation
from abe.evidence.roles import shape_of
from abe.gate.gate import is_surely_a_write
from abe.gate.scene import Scene
from abe.model import messages
from abe.model.calls import MESSAGE
from abe.model.conversation import Conversation
from abe.model.endpoints import endpoint_name

_BINDING = "__abeAsk"
_TIME = re.compile(r"\b1\d{9,12}\b|\d\d:\d\d[\d:.]*")  # Each heartbeat has another.
_MOST_SOCKETS = 50
_MOST_WORDS = 2000
_MOST_UNANSWERED = 200
_SHORTEST_RANDOM_NUMBER = 8  # A longer one is no counter, so a server can tell a repeat by it.
_keys = count()


@dataclass
class _Sent:
    key: str
    number: str
    exchange: Exchange
    ruling: Ruling


@dataclass
class _Socket:
    url: str
    conversation: Conversation
    is_open: bool = False
    unanswered: list[_Sent] = field(default_factory=list)


class Sockets:
    def __init__(
        self,
        setup: TabSetup,
        traffic: Traffic,
        interceptor: Interceptor,
        current: Callable[[], Observation],
        scene: Callable[[], Scene],
    ) -> None:
        self.words: frozenset[int] = frozenset()  # what the servers have said, as digests
        self._rules, self._unread = setup.rules, setup.habits.unread_sockets
        self._traffic, self._interceptor, self._current, self._scene = traffic, interceptor, current, scene
        self._all: dict[str, _Socket] = {}

    @property
    def urls(self) -> list[str]:
        return sorted({each.url for each in self._all.values() if each.is_open})

    def document_replaced(self) -> None:
        self._all, self.words = {}, frozenset()

    async def open(self, channel: Channel) -> None:
        async def answer(asked: Message) -> None:
            if asked["name"] == _BINDING:
                number, told = json.loads(asked["payload"].encode(errors="replace"))
                verdict = await self._take(told)
                if number:
                    expression = f"__abe.answerSocket({int(number)}, {json.dumps(verdict)})"
                    parameters = {"expression": expression, "contextId": asked["executionContextId"], "silent": True}
                    await attempt(channel.session.send("Runtime.evaluate", parameters), 5)

        channel.on("Runtime.bindingCalled", answer)
        await channel.send("Runtime.addBinding", name=_BINDING)

    async def _take(self, told: Message) -> Message:
        """Whether a frame `passes`, what the page is to hear in answer (`says`), and whether ABE `cuts` the socket."""
        name, url, event = str(told["socket"]), str(told["url"]), told["event"]
        text = str(told.get("text", "")).encode(errors="replace").decode()
        socket = self._all.get(name) or _Socket(url, Conversation(endpoint_name(MESSAGE, url)))
        if len(self._all) < _MOST_SOCKETS and event != "closed":
            self._all[name] = socket
        if event == "sends":
            return await self._sends(socket, text, told)
        if event == "hears":
            self._traffic.close(name)
            return self._hears(socket, text, is_binary=bool(told.get("isBinary")))
        if event == "made":
            self._traffic.begin(
                name, Exchange(url, MESSAGE, "websocket", socket.conversation.endpoint, self._traffic.now)
            )
            return {"passes": not self._replays(socket)}
        socket.is_open = event == "opened"
        if socket.is_open:
            self._traffic.await_greeting(name)
        else:
            self._traffic.close(name)
            self._all.pop(name, None)
            for sent in socket.unanswered:
                self._traffic.close(sent.key)
            return {}
        recorded = self._converse(socket, socket.conversation.endpoint, "", writes=False)
        return {"says": recorded or [], "cuts": self._interceptor.keeps_sockets_down}

    def _replays(self, socket: _Socket) -> bool:
        """Where the steps write over a socket, the live server's answers would show what the healthy half did."""
        playback = self._interceptor.playback if self._interceptor.plays_reads else None
        is_plain = socket.conversation.endpoint not in self._unread and not messages.is_of_engine_io(socket.url)
        return bool(playback and is_plain and playback.recording.writes_over_a_socket)

    def _converse(self, socket: _Socket, endpoint: str, text: str, *, writes: bool) -> list[str] | None:
        """Records a message, or returns the frames that it got when it was recorded."""
        interceptor, conversation = self._interceptor, socket.conversation
        conversation.note(self._traffic.recorder.message(endpoint, text, writes=writes), text, writes=writes)
        plays = interceptor.plays_writes if writes else self._replays(socket)
        return conversation.replay(interceptor.playback if plays else None, endpoint, text, writes=writes)

    async def _sends(self, socket: _Socket, text: str, told: Message) -> Message:
        if messages.CONTROL_FRAME.fullmatch(text) and not told.get("isBinary"):
            return {"passes": True}
        ruling = rule_on_message(self._rules, socket.url, text, self._scene(), told.get("cause") == "background")
        endpoint, number, body = ruling.request.endpoint, messages.number_of(text), messages.without_numbers(text)
        exchange = Exchange(socket.url, MESSAGE, "message", endpoint, self._traffic.now, body=shortened(body))
        exchange.own, exchange.writes = self._rules.is_own(ruling.request.call.url), ruling.is_write
        exchange.background, exchange.deferred = ruling.request.background, told.get("cause") == "later"
        exchange.idempotency_key = number if len(number) >= _SHORTEST_RANDOM_NUMBER else ""
        exchange.expects_answer = bool(number)
        sent = _Sent(f"message {next(_keys)}", number, exchange, ruling)
        self._traffic.begin(sent.key, exchange)
        if told.get("isBinary") and ruling.is_write:
            self._unread.add(socket.conversation.endpoint)
        if ruling.is_write:
            return await self._writes(socket, sent, text, is_open=bool(told.get("isOpen")))
        return {
            "passes": True,
            "says": self._leaves(socket, sent, self._converse(socket, endpoint, text, writes=False)),
        }

    async def _writes(self, socket: _Socket, sent: _Sent, text: str, *, is_open: bool) -> Message:
        interceptor, exchange, ruling = self._interceptor, sent.exchange, sent.ruling
        if interceptor.guarding and (reason := self._rules.refuses_request(MESSAGE, ruling.request.call.url, text)):
            self._rules.note(exchange.endpoint, reason)
            self._current().guarded.append(reason)
            return self._stop(sent)
        if interceptor.is_shut or (interceptor.holds_back and interceptor.holds_back(exchange)):
            return self._stop(sent, is_held_back=True)
        effect = await interceptor.wait_for_faults(sent.key, exchange)
        if not (is_open and effect.reaches_server):
            self._traffic.failed(sent.key, {"errorText": "net::ERR_CONNECTION_CLOSED"})
            return {}
        was_withheld = bool(interceptor.playback and interceptor.playback.was_withheld(exchange.endpoint))
        if was_withheld or (ruling.reason and not interceptor.plays_writes):
            self._withhold(sent, text)
            return {}
        recorded = self._converse(socket, exchange.endpoint, text, writes=True)
        if interceptor.is_shut or (interceptor.plays_writes and recorded is None):
            return self._stop(sent, is_held_back=True)
        if recorded is None:
            self._rules.gate.let_pass(ruling.request)
        if effect.drops:
            exchange.taken = True
            self._traffic.failed(sent.key, {"errorText": "net::ERR_CONNECTION_RESET"})
            return {"passes": recorded is None, "cuts": True}
        return {"passes": recorded is None, "says": self._leaves(socket, sent, recorded)}

    def _withhold(self, sent: _Sent, text: str) -> None:
        if sent.ruling.reason:
            self._rules.note(sent.exchange.endpoint, sent.ruling.reason)
        sent.exchange.may_be_a_read = not is_surely_a_write(sent.ruling.request)
        self._traffic.withheld(sent.key)
        if entry := self._traffic.recorder.message(sent.exchange.endpoint, text, writes=True):
            entry.withheld = True

    def _stop(self, sent: _Sent, *, is_held_back: bool = False) -> Message:
        if is_held_back and not sent.exchange.background:
            self._current().held_back.append(sent.exchange.endpoint)
        self._traffic.failed(sent.key, {"errorText": "net::ERR_ABORTED"})
        return {}

    def _leaves(self, socket: _Socket, sent: _Sent, recorded: list[str] | None) -> list[str]:
        """Many a message gets no answer, so it counts as done unless one says otherwise."""
        sent.exchange.status = 200
        socket.unanswered = [*socket.unanswered[-_MOST_UNANSWERED:], sent]
        for frame in recorded or ():
            self._find_answer(socket, frame)
        return recorded or []

    def _hears(self, socket: _Socket, text: str, *, is_binary: bool) -> Message:
        if messages.CONTROL_FRAME.fullmatch(text) and not (is_binary or messages.number_of(text)):
            return {"passes": True}
        if is_binary:
            socket.conversation.spoil()
        if self._replays(socket) and not (is_binary or socket.conversation.is_due_live(text)):
            return {}
        socket.conversation.hear(text, self._traffic.recorder.step)
        self._find_answer(socket, text)
        self._current().heard_news |= any(each.writes for each in self._current().exchanges)
        if len(self.words) < _MOST_WORDS:
            self.words |= {zlib.crc32(each.encode()) for each in re.findall(r"\w+", _TIME.sub("", text[:4000]))}
        return {"passes": True}

    def _find_answer(self, socket: _Socket, frame: str) -> None:
        """By its number. A message that has none takes whatever comes next."""
        number = messages.number_of(frame)
        pairs = [each for each in socket.unanswered if each.number and each.number == number]
        echoes = [each for each in socket.unanswered if each.exchange.idempotency_key and each.number in frame]
        for sent in pairs or echoes or [each for each in socket.unanswered if not each.number]:
            socket.unanswered.remove(sent)
            if sent.exchange.writes:
                payload = messages.payload_of(frame)
                sent.exchange.answer_shape, sent.exchange.answer_start = shape_of(payload), payload[:2000]
                self._rules.gate.answered(sent.ruling.request, 200, {}, payload)
            self._traffic.answered(sent.key, {"status": 200, "mimeType": "", "headers": {}})
            self._traffic.close(sent.key)
