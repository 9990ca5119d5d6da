"""Guards the requests that no tab sees: those of a new window and its frames, a shared worker and a service worker."""

import base64

from playwright.async_api import CDPSession

from abe.browser.channel import Channel, Message, attempt, spawn
from abe.browser.gating import rule_on
from abe.browser.recorder import OF_THE_WIRE
from abe.browser.rules import OTHER_ORIGIN, Rules, refusal
from abe.gate.scene import Scene

_TARGETS = ("page", "shared_worker", "service_worker")
# A page that is closing may still send a beacon.
_ALWAYS = ("Document", "Ping")


class Strangers:
    def __init__(self, rules: Rules) -> None:
        self.worker_script = ""
        self._rules = rules
        self._targets: dict[str, str] = {}  # the type of each, by id
        self._guarded: dict[str, set[str]] = {}  # the frames whose requests a tab sees, by its main frame
        self._worker_scripts: set[str] = set()
        self._sees_data = False

    async def watch(self, session: CDPSession) -> None:
        self._session, self._sees_data = session, False
        session.on("Fetch.requestPaused", lambda paused: spawn(self._paused(paused)) and None)
        session.on("Target.targetCreated", lambda created: spawn(self._created(created["targetInfo"])) and None)
        await self._intercept(*_ALWAYS)
        await session.send(
            "Target.setDiscoverTargets", {"discover": True, "filter": [{"type": each} for each in _TARGETS]}
        )

    def leave_to_tab(self, main_frame: str, channel: Channel) -> None:
        """A request passes its tab before it comes here, so its frame is known by then."""
        frames = self._guarded[main_frame] = {main_frame}
        channel.on("Fetch.requestPaused", lambda paused: frames.add(paused["frameId"]))

    def take_back(self, main_frame: str) -> None:
        self._guarded.pop(main_frame, None)

    async def _intercept(self, *kinds: str) -> None:
        patterns = [*({"resourceType": kind} for kind in kinds), {"resourceType": "Other", "requestStage": "Response"}]
        await self._session.send("Fetch.enable", {"patterns": patterns})

    async def _see_data(self) -> None:
        """Only an app that has a stranger pays for a second look at each request."""
        if not self._sees_data:
            self._sees_data = True
            await self._intercept(*_ALWAYS, "XHR", "Fetch")

    async def _created(self, target: Message) -> None:
        self._targets[target["targetId"]] = target["type"]
        if target["type"] != "page":
            self._worker_scripts.add(target["url"])
            await self._see_data()

    async def _enter_worker(self, paused: Message) -> None:
        """Adds the gate for sockets to its script. To attach to such a worker as it ends would crash the page."""
        request, body = {"requestId": paused["requestId"]}, None
        if paused["request"]["url"] in self._worker_scripts and paused.get("responseStatusCode") == 200:
            body = await attempt(self._session.send("Fetch.getResponseBody", request), 10)
        if not (body and body["base64Encoded"]):
            await self._session.send("Fetch.continueRequest", request)
            return
        script = base64.b64encode(base64.b64decode(body["body"]) + f"\n;{self.worker_script}".encode()).decode()
        headers = [each for each in paused["responseHeaders"] if not OF_THE_WIRE.fullmatch(each["name"])]
        answer = {"responseCode": 200, "responseHeaders": headers, "body": script}
        await self._session.send("Fetch.fulfillRequest", request | answer)

    async def _paused(self, paused: Message) -> None:
        if paused["resourceType"] == "Other":
            await self._enter_worker(paused)
            return
        request, frame = paused["request"], paused["frameId"]
        reason = None
        if not any(frame in frames for frames in self._guarded.values()):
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
        is_embedded = paused["frameId"] not in self._targets and request["method"] == "GET"
        if paused["resourceType"] == "Document" and not (is_embedded or self._rules.may_visit(request["url"])):
            return OTHER_ORIGIN
        reason = self._rules.refuses_request(request["method"], request["url"], ruling.request.call.body)
        if ruling.is_write and not (reason or ruling.reason):
            self._rules.gate.let_pass(ruling.request)
        return reason or ruling.reason
