"""Turns the calls of a Playwright trace into steps."""

import json
import re
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import Any
from urllib.parse import urljoin, urlsplit

from abe.imports.draft import CannotTake, Draft, State
from abe.imports.trace_file import Call, Context, read_contexts
from abe.model.endpoints import origin
from abe.model.errors import UsageError
from abe.model.steps import ActionType, Step

# ABE lets the page settle after each step. A test that waited longer than this was waiting for something more.
_LONG_WAIT_MS = 2000
_PLAIN: dict[str, ActionType] = {
    "click": "click",
    "tap": "click",
    "dblclick": "dblclick",
    "hover": "hover",
    "check": "check",
    "uncheck": "uncheck",
}
_TYPING = ("type", "keyboardType", "keyboardInsertText")
_SCRIPTS = ("evaluateExpression", "evaluateExpressionHandle", "addScriptTag")
_SCRIPTS_ON_A_CONTROL = ("evalOnSelector", "evalOnSelectorAll")  # They mostly only read, for an assertion.
_POSITIONS = {"position", "sourcePosition", "targetPosition"}
_BEYOND_ABE = re.compile(r"drop|mouse(Click|Down|Up)|touchscreen\w+|setContent|dispatchEvent|selectText")
_LEFT_OUT = {
    "setNetworkInterceptionPatterns": "mocked routes",
    "addInitScript": "scripts",
    "clockInstall": "fake clock",
    "clockSetFixedTime": "fake clock",
    "setExtraHTTPHeaders": "extra headers",
    "setOffline": "offline mode",
}
_TEXT = r'"(?:[^"\\]|\\.)*"|/(?:[^/\\]|\\.)+/'
_NAMED = re.compile(rf"(?:\[name=|internal:(?:label|text|has-text)=|internal:attr=\[\w+=|:has-text\(|^text=)({_TEXT})")


def read_trace(path: Path) -> list[Draft]:
    """A journey for each browser context that the test used."""
    try:
        contexts = read_contexts(path)
        in_browser = [each for each in contexts if any(call.owner == "Frame" for call in each.calls.values())]
        drafts = [_Reader(context, path).read() for context in in_browser]
        if any(_writes_directly(call) for context in contexts for call in context.calls.values()):
            for draft in drafts:
                draft.left_out.append("API requests")
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError):
        raise UsageError(
            f"{path} is damaged: its events are not those of a Playwright trace. Record it again."
        ) from None
    return drafts or [Draft(_name(contexts[0].title if contexts else "", path), path)]


def label_in(selector: str) -> str | None:
    """The last name that a person would know the control by."""
    names = _NAMED.findall(selector) or re.findall(r"^text=([^>]+)$", selector)
    if not names:
        return None
    name: str = names[-1]
    with suppress(ValueError):
        return str(json.loads(name))
    return re.sub(r"\\(.)|^/\^?|\$?/$", r"\1", name)


def _writes_directly(call: Call) -> bool:
    return call.owner == "APIRequestContext" and call.params.get("method", "GET").upper() not in ("GET", "HEAD")


def _name(title: str, path: Path) -> str:
    # Without the line, which changes whenever the file is edited.
    return re.sub(r":\d+(?= › )", "", title, count=1)[:200] or (path.parent.name if path.stem == "trace" else path.stem)


def _step(action: ActionType, selector: str, value: str | None = None) -> Step:
    *frames, inner = selector.split(" >> internal:control=enter-frame >> ")
    inner = re.sub(rf" >> internal:describe=({_TEXT})", "", inner)
    frame = " >>> ".join(frames) or None
    return Step(action_type=action, selector=inner, value=value, frame=frame, label=label_in(inner))


def _drag(card: Step, place: Step) -> Step:
    if card.frame != place.frame:
        raise CannotTake("a drag from one frame to another")
    return card.model_copy(update={"action_type": "drag", "to": place.selector, "to_label": place.label})


class _Reader:
    def __init__(self, context: Context, path: Path) -> None:
        self._context = context
        self._base: str = context.options["baseURL"] or ""
        self._draft = Draft(_name(context.title, path) or path.name, path, home=origin(self._base))
        if place := re.match(r"(.*?):(\d{1,9}) › ", context.title):
            self._draft.place = (place[1], int(place[2]))
        self._focused, self._in_password = "*:focus", False
        # What the mouse was last put over, and what it was pressed on. Only `hover` names a control.
        self._under_mouse: Step | None = None
        self._held: Step | None = None

    def read(self) -> Draft:
        draft = self._draft
        draft.state = _state_of(self._context)
        # The test went on without a call that failed, or else ended there.
        for call in (each for each in self._context.calls.values() if not each.failed):
            if call.url_before:
                draft.pages[len(draft.steps)] = call.url_before
            try:
                self._take(call)
            except CannotTake as reason:
                draft.end(reason)
                break
        if self._held and not draft.ended_by:
            draft.end(CannotTake("mouseDown with no mouseUp"))
        return draft

    def _take(self, call: Call) -> None:
        draft, method, params = self._draft, call.method, call.params
        if _POSITIONS & params.keys():
            draft.left_out.append("positions within controls")
        if method in _SCRIPTS_ON_A_CONTROL or (method in _SCRIPTS and call.owner != "Frame"):
            draft.left_out.append("scripts")
        elif self._held:
            self._take_while_held(call, self._held)
        elif (
            method == "mouseDown" and draft.steps[-1:] == [self._under_mouse] and params.get("button", "left") == "left"
        ):
            self._held, self._under_mouse = draft.steps.pop(), None
        elif method == "mouseMove":
            self._under_mouse = None
        elif method == "dragAndDrop":
            if not params.get("trial"):
                draft.add(_drag(_step("drag", params["source"]), _step("drag", params["target"])))
        elif method in _LEFT_OUT or (method in _SCRIPTS and not draft.has_acted):
            draft.left_out.append(_LEFT_OUT.get(method, "scripts"))
        elif method == "storageState":
            draft.saves_state = True
        elif method == "goto":
            draft.open(urljoin(self._base, params["url"]))
        elif method in ("reload", "goBack", "goForward"):
            if not call.url_after:
                raise CannotTake(f"{method} from a trace without snapshots")
            draft.open(call.url_after)
        elif method in ("keyboardPress", "keyboardDown"):
            draft.key_down(params["key"])
            if method == "keyboardPress":
                draft.key_up(params["key"])
            self._focused, self._in_password = "*:focus", False
        elif method == "keyboardUp":
            draft.key_up(params["key"])
        elif method == "mouseWheel":
            draft.add(_step("scroll", "html"))
        elif call.owner == "ElementHandle":
            self._take_on_handle(call)
        elif method == "dispatchEvent" and params["type"] == "click":
            draft.add(_step("click", params["selector"]))
        elif method in _SCRIPTS or _BEYOND_ABE.fullmatch(method):
            raise CannotTake("evaluate" if method in _SCRIPTS else method)
        elif "selector" in params or method in _TYPING:
            self._take_on_control(call, params.get("selector") or self._focused)

    def _take_while_held(self, call: Call, card: Step) -> None:
        if call.method == "hover" and "selector" in call.params:
            self._under_mouse = _step("hover", call.params["selector"])
        elif call.method == "mouseMove":
            self._under_mouse = None
        elif call.method == "mouseUp":
            place, self._held, self._under_mouse = self._under_mouse, None, None
            if place is None or place == card:
                raise CannotTake("a drag to a position")
            self._draft.add(_drag(card, place))
        elif call.method in (*_PLAIN, "keyboardPress", "keyboardDown", "press", "goto"):
            raise CannotTake(f"{call.method} in the middle of a drag")

    def _take_on_handle(self, call: Call) -> None:
        steps = self._draft.steps
        if call.method == "setInputFiles" and steps and steps[-1].action_type == "click":  # through a file chooser
            steps[-1] = _step("upload", "input[type=file]", _file_name(call.params))
        elif call.method in (*_PLAIN, "fill", "type", "press", "selectOption", "setInputFiles", "dispatchEvent"):
            raise CannotTake(f"{call.method} on an element handle")

    def _take_on_control(self, call: Call, selector: str) -> None:
        draft, method, params = self._draft, call.method, call.params
        if method in (*_PLAIN, "fill", "type", "focus"):
            self._focused, self._in_password = selector, call.on_password
        if method in _PLAIN:
            if params.get("button", "left") != "left" or params.get("modifiers"):
                raise CannotTake(f"{method} with another button or a held key, on {label_in(selector) or selector}")
            if not params.get("trial"):
                draft.add(_step("dblclick" if params.get("clickCount") == 2 else _PLAIN[method], selector))
                self._under_mouse = draft.steps[-1] if method == "hover" else None
        elif method == "fill" or method in _TYPING:
            text = params["value" if method == "fill" else "text"]
            is_password = self._in_password or text in self._context.passwords
            draft.fill(_step("fill", selector, text), is_password=is_password, appends=method != "fill")
        elif method == "press":
            draft.add(_step("press", selector, params["key"]))
        elif method == "selectOption":
            options = params.get("options") or [{}]
            named = [options[0][key] for key in ("valueOrLabel", "value", "label") if key in options[0]]
            if len(options) > 1 or not named:
                raise CannotTake(f"selectOption by index or of several, in {label_in(selector) or selector}")
            draft.add(_step("select", selector, named[0]))
        elif method == "setInputFiles":
            draft.add(_step("upload", selector, _file_name(params)))
        elif call.took_ms > _LONG_WAIT_MS and _waits_to_see(call):
            draft.add(_step("wait", selector))


def _waits_to_see(call: Call) -> bool:
    if call.method == "expect":
        return call.params.get("expression") == "to.be.visible" and not call.params.get("isNot")
    return call.method == "waitForSelector" and call.params.get("state", "visible") == "visible"


def _file_name(params: dict[str, Any]) -> str:
    names = [each["name"] for each in params.get("payloads") or []] + (params.get("localPaths") or [])
    return PureWindowsPath(names[0]).name if names else "sample.txt"  # which splits at either kind of slash


def _state_of(context: Context) -> State | None:
    """Newer traces leave the stored state out, but the first request shows its cookies."""
    stored = context.options.get("storageState")
    stored = stored if isinstance(stored, dict) else {}
    cookies = [_cookie(each, each["domain"]) for each in stored.get("cookies") or []]
    if not cookies and context.first_request:
        request = context.first_request
        cookies = [_cookie(each, urlsplit(request["url"]).hostname or "") for each in request.get("cookies") or []]
    origins = [
        {"origin": origin(each["origin"]), "localStorage": [_pair(item) for item in each.get("localStorage") or []]}
        for each in stored.get("origins") or []
    ]
    return {"cookies": cookies, "origins": origins} if cookies or origins else None


def _pair(item: dict[str, Any]) -> dict[str, str]:
    return {"name": str(item["name"]), "value": str(item["value"])}


def _cookie(cookie: dict[str, Any], domain: str) -> dict[str, Any]:
    flags = {"httpOnly": bool(cookie.get("httpOnly")), "secure": bool(cookie.get("secure"))}
    return {**_pair(cookie), "domain": str(domain), "path": str(cookie.get("path") or "/"), **flags}
