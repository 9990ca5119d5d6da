"""Carries out one step with the mouse or a finger, and the keyboard."""

import asyncio
import base64
from collections.abc import Callable
from typing import NamedTuple

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import FrameLocator, Page

from abe.browser.channel import Channel, Message, attempt, clock, page_call
from abe.browser.dragging import drag
from abe.browser.lateness import Lateness
from abe.evidence.observations import Observation, Outcome
from abe.model.made_up_files import made_up_file
from abe.model.steps import Step
from abe.model.survey import Control

_DISABLED_PATIENCE_MS = 700
_AIMS = 4
Objection = Callable[[Step, Control], Outcome | None]


class Check(NamedTuple):
    """What stands before an action."""

    policy: Message
    objects: Objection


class Manner(NamedTuple):
    taps: bool = False  # in place of clicks
    names: bool = False  # Whether to ask what the control is called. Only a report needs that.


class Shown(NamedTuple):
    box: tuple[int, int, int, int] | None
    is_missing: bool = False


class Patience(NamedTuple):
    most_ms: float
    lateness: Lateness  # learns from the wait


async def carry_out(
    page: Page, channel: Channel, observation: Observation, patience: Patience, check: Check | None, manner: Manner
) -> Outcome:
    step = observation.step
    if not step.selector:
        await channel.call("beginStep")
    for tries_left in range(_AIMS - 1, -1, -1) if step.selector else ():
        checks_aim = tries_left > 0 and step.action_type != "hover" and not step.frame
        ready = await _get_ready(page, channel, step, patience, check, checks_aim=checks_aim, names=manner.names)
        if ready["outcome"] != "done":
            outcome: Outcome = ready["outcome"]
            return outcome
        observation.overwrote, observation.on_link = bool(ready.get("overwrites")), bool(ready.get("link"))
        observation.beside_values = bool(ready.get("besideValues"))
        observation.into_password = bool(ready.get("password"))
        observation.name, observation.by_role = ready.get("name") or "", ready.get("byRole") or ""
        observation.needless = bool(ready.get("needless"))
        if ready.get("type"):
            if step.appends:
                await channel.bounded(page.keyboard.press("ControlOrMeta+End"))
            if step.value:
                await channel.send("Input.insertText", text=step.value)
            # Some fields listen to keys and not to input.
            await channel.bounded(page.keyboard.press("End" if step.value else "Delete"))
        if way := ready.get("way"):
            if dragged := await drag(page, channel, ready["point"], way, checks_aim):
                return dragged
            continue
        if point := ready.get("point"):
            clicks = {"hover": 0, "dblclick": 2}.get(step.action_type, 1)
            await (_tap(channel, point) if manner.taps and clicks == 1 else _use_mouse(channel, point, clicks))
        if not (point and checks_aim and await channel.call("missedAim")):
            if not manner.taps and (rest := ready.get("rest")):
                await attempt(channel.session.send("Input.dispatchMouseEvent", {"type": "mouseMoved", **rest}), 0.1)
            break
    if step.action_type == "press":
        await channel.bounded(page.keyboard.press(step.value or "Enter"))
    return "done"


async def until_shown(page: Page, channel: Channel, step: Step, patience: Patience) -> Shown:
    """Brings the control into view."""
    if step.action_type == "upload":
        return Shown(None)
    waiting = step.model_copy(update={"action_type": "wait"})
    ready = await _get_ready(page, channel, waiting, patience, None, shows=step.action_type != "scroll")
    return Shown(tuple(ready["box"]) if "box" in ready and not step.frame else None, ready["outcome"] == "missing")


async def identify(page: Page, channel: Channel, step: Step, patience: Patience, policy: Message) -> Control | None:
    found: list[Control] = []

    def stop(_: Step, control: Control) -> Outcome:
        found.append(control)
        return "unsafe"

    # The page tells of the control before it does anything with it, but not for a wait.
    asking = step if step.action_type in ("upload", "drag") else step.model_copy(update={"action_type": "hover"})
    await _get_ready(page, channel, asking, patience, Check(policy, stop))
    return found[0] if found else None


async def _get_ready(
    page: Page, channel: Channel, step: Step, patience: Patience, check: Check | None, **options: bool
) -> Message:
    if step.action_type == "drag" and step.to:
        # The page keeps the place for the drag. It is looked for like a control, so any selector will do.
        place = Step(action_type="wait", selector=step.to, frame=step.frame, label=step.to_label)
        if (found := await _get_ready(page, channel, place, patience, None, is_place=True))["outcome"] != "done":
            return found
    request = {**step.model_dump(), **options, "policy": check and check.policy}
    if step.action_type == "upload":
        request["value"] = step.value or "sample.txt"
        kind, content = made_up_file(request["value"])
        request["file"] = {"type": kind, "content": base64.b64encode(content).decode()}
    takes_the_focus = step.action_type == "fill"  # A page may then open a picker, which needs a person's action.
    started, questions, has_waited = clock(), 0, False
    while True:
        ready: Message = await channel.call("prepare", request, by_a_person=takes_the_focus) or {"outcome": "missing"}
        if ready["outcome"] == "foreign":
            ready = await _ask_playwright(page, channel, step, request)
        if ready["outcome"] == "ask" and check:
            ready["outcome"] = check.objects(step, Control.model_validate(ready["control"])) or "ask"
        if ready["outcome"] == "ask":
            request["approved"], questions = ready["words"], questions + 1
            if questions < _AIMS:
                continue
            ready["outcome"] = "missing"  # Its words keep changing.
        limit = min(patience.most_ms, _DISABLED_PATIENCE_MS) if ready["outcome"] == "disabled" else patience.most_ms
        if (came := ready["outcome"] in ("done", "unsafe")) or clock() - started >= limit:
            patience.lateness.learn(clock() - started if has_waited else 0, came)
            return ready
        has_waited = True
        await asyncio.sleep(0.04)


async def _ask_playwright(page: Page, channel: Channel, step: Step, request: Message) -> Message:
    """For selectors from the settings, which may use any of Playwright's engines."""
    scope: Page | FrameLocator = page
    for frame in step.frame.split(" >>> ") if step.frame else ():
        scope = scope.locator(frame).first.content_frame
    target = scope.locator(step.selector or "")
    target = (target if step.action_type == "upload" else target.filter(visible=True)).first
    try:
        prepare = f"async (element, step) => {page_call('prepareOn', 'element, step')}"
        answer = await channel.bounded(target.evaluate(prepare, request, timeout=500))
        ready: Message = channel.read("prepareOn", answer) or {"outcome": "missing"}
        if "point" in ready and step.frame and (box := await channel.bounded(target.bounding_box(timeout=500))):
            ready["point"] = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
    except PlaywrightError:
        return {"outcome": "missing"}
    return ready


async def _use_mouse(channel: Channel, point: Message, clicks: int) -> None:
    events: list[Message] = [{"type": "mouseMoved"}]
    for count in range(1, clicks + 1):
        events.append({"type": "mousePressed", "button": "left", "buttons": 1, "clickCount": count})
        events.append({"type": "mouseReleased", "button": "left", "clickCount": count})
    # Sent together: a lone move waits for the next frame.
    sent = [channel.session.send("Input.dispatchMouseEvent", {**event, **point}) for event in events]
    await channel.bounded(asyncio.gather(*sent))


async def _tap(channel: Channel, point: Message) -> None:
    await channel.send("Input.dispatchTouchEvent", type="touchStart", touchPoints=[point])
    await channel.send("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])
