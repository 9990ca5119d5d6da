"""The code that runs inside pages."""

from functools import cache
from importlib.resources import files

SCRIPT_NAME = "abe-internal.js"
BACKGROUND_MARK = "__abeBackground"
_PARTS = (
    "clock",
    "watch",
    "streams",
    "sockets",
    "elements",
    "selectors",
    "acting",
    "controls",
    "icons",
    "records",
    "view",
    "snapshot",
)
_OFFERED = """beginStep, silence, forgetAddress, nextWork, nextChange, moveClock, skip, settle, prepare, prepareOn,
    missedAim, listControls, survey, view, viewIfChanged, hasYetToStart, cutNext, snapshot, closeSockets,
    serviceWorkerReady, hideSecrets, showSecrets, stringify: native.stringify,
    nextFrames: () => nextFrame().then(nextFrame), sessionItems: () => ({ ...sessionStorage }),
    storedItems: () => ({ ...localStorage, ...sessionStorage })"""


@cache
def page_script() -> str:
    folder = files("abe.browser") / "js"
    body = "\n".join((folder / f"{name}.js").read_text(encoding="utf-8") for name in _PARTS)
    offer = f"Object.defineProperty(window, '__abe', {{ value: {{ {_OFFERED} }} }});"
    return f"(() => {{ if (window.__abe) return;\n{body}\n{offer}\n}})();\n//# sourceURL={SCRIPT_NAME}\n"
