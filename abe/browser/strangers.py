"""Guards the requests that no tab sees: those of a new window, a shared worker and a service worker."""

import json

from playwright.async_api import CDPSession

from abe.browser.channel import Message, attempt, spawn
from abe.browser.gating import rule_on
from abe.browser.rules import OTHER_ORIGIN, Rules, refusal
from abe.gate.scene import Scene

_TARGETS = ("page", "shared_worker", "service_worker")
# A page that is closing may still send a beacon.
_ALWAYS = ("Document", "Ping")


class Strangers:
    def __init__(self, rules: Rules) -> None:
        self.guarded_frames: set[str] = set()  # whose tab sees their requests
        self.worker_script = ""
        self._rules = rules
        self._targets: dict[str, str] = {}  # the type of each, by id
        self._sees_data = False

    async def watch(self, session: CDPSession) -> None:
        self._session, self._sees_data = session, False
        session.on("Fetch.requestPaused", lambda paused: spawn(self._paused(paused)) and None)
        session.on("Target.targetCreated", lambda created: spawn(self._created(created["targetInfo"])) and None)
        session.on("Target.receivedMessageFromTarget", lambda heard: spawn(self._heard(heard)) and None)
        await self._intercept(*_ALWAYS)
        await session.send(
            "Target.setDiscoverTargets", {"discover": True, "filter": [{"type": each} for each in _TARGETS]}
        )

    async def _intercept(self, *kinds: str) -> None:
        await self._session.send("Fetch.enable", {"patterns": [{"resourceType": kind} for kind in kinds]})

    async def _see_data(self) -> None:
        """Only an app that has a stranger pays for a second look at each request."""
        if not self._sees_data:
            self._sees_data = True
            await self._intercept(*_ALWAYS, "XHR", "Fetch")

    async def _created(self, target: Message) -> None:
        self._targets[target["targetId"]] = target["type"]
        if target["type"] != "page":
            await self._see_data()
            attached = await self._session.send("Target.attachToTarget", {"targetId": target["targetId"]})
            await self._tell(attached["sessionId"], "Runtime.enable")

    async def _heard(self, heard: Message) -> None:
        """A script that is run in a worker before it has a context takes the page down."""
        if json.loads(heard["message"]).get("method") == "Runtime.executionContextCreated":
            await self._tell(heard["sessionId"], "Runtime.evaluate", expression=self.worker_script)

    async def _tell(self, worker: str, method: str, **parameters: object) -> None:
        message = json.dumps({"id": 1, "method": method, "params": parameters})
        await self._session.send("Target.sendMessageToTarget", {"sessionId": worker, "message": message})

    async def _paused(self, paused: Message) -> None:
        request, frame = paused["request"], paused["frameId"]
        reason = None
        if frame in self._targets and frame not in self.guarded_frames:
            if paused["resourceType"] == "Document":
                await self._see_data()
            reason = self._refuses(paused)
        if not reason:
            await self._session.send("Fetch.continueRequest", self._rules.release(paused))
            return
        self._rules.note(f"{request['method']} {request['url'].partition('?')[0]}", reason)
        if paused["resourceType"] in _ALWAYS:
            await self._session.send("Fetch.fulfillRequest", refusal(paused))
        else:
            abort = {"requestId": paused["requestId"], "errorReason": "Aborted"}
            await attempt(self._session.send("Fetch.failRequest", abort), 5)

    def _refuses(self, paused: Message) -> str | None:
        request, ruling = paused["request"], rule_on(self._rules, paused, Scene())
        if paused["resourceType"] == "Document" and not self._rules.may_visit(request["url"]):
            return OTHER_ORIGIN
        reason = self._rules.refuses_request(request["method"], request["url"], ruling.request.call.body)
        if ruling.is_write and not (reason or ruling.reason):
            self._rules.gate.let_pass(ruling.request)
        return reason or ruling.reason
