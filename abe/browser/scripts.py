"""The code that runs inside pages. `make page` bundles it from abe/page."""

import json
from collections.abc import Sequence
from importlib.resources import files

SCRIPT_NAME = "abe-internal.js"
BACKGROUND_MARK = "__abeBackground"
LATER_MARK = "__abeLater"
KEPT_ALIVE_MARK = "__abeKeptAlive"


def page_script(excluded: Sequence[str] = ()) -> str:
    """`excluded` are regular expressions for the addresses of sockets that must not open."""
    bundle = (files("abe") / "page" / "bundle.js").read_text(encoding="utf-8")
    return f"{bundle}__abe.excludeSockets({json.dumps(excluded)});\n//# sourceURL={SCRIPT_NAME}\n"
