"""Puts each message that a page or its workers send over a WebSocket before the gate. `page/sockets.ts` asks."""

import json
from collections.abc import Callable

from abe.browser.channel import Channel, Message, attempt
from abe.browser.rules import Rules
from abe.evidence.observations import Observation
from abe.gate.gate import Request
from abe.gate.scene import Scene
from abe.model.calls import MESSAGE, Call
from abe.model.endpoints import endpoint_name

_BINDING = "__abeAsk"


class SocketGating:
    def __init__(
        self, rules: Rules, scene: Callable[[], Scene], current: Callable[[], Observation], is_live: Callable[[], bool]
    ) -> None:
        self._rules, self._scene, self._current, self._is_live = rules, scene, current, is_live

    async def open(self, channel: Channel) -> None:
        async def answer(asked: Message) -> None:
            if asked["name"] == _BINDING:
                number, url, text = json.loads(asked["payload"])
                expression = f"__abe.answerMessage({int(number)}, {json.dumps(self._may_leave(str(url), str(text)))})"
                parameters = {"expression": expression, "contextId": asked["executionContextId"], "silent": True}
                await attempt(channel.session.send("Runtime.evaluate", parameters), 5)

        channel.on("Runtime.bindingCalled", answer)
        await channel.send("Runtime.addBinding", name=_BINDING)

    def _may_leave(self, url: str, text: str) -> bool:
        gate, call = self._rules.gate, Call(MESSAGE, f"http{url.removeprefix('ws')}", text)
        endpoint = endpoint_name(MESSAGE, url) + "".join(f"#{name}" for name in call.stated_names[:1])
        request = Request(call, endpoint, self._scene())
        if not gate.is_write(request):
            return True
        if reason := self._rules.refuses_request(MESSAGE, call.url, text) or gate.withholds(request):
            self._rules.note(endpoint, reason)
        if reason or not self._is_live():
            self._current().withheld_messages += 1
            return False
        gate.let_pass(request)
        return True
