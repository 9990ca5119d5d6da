"""The code that runs inside pages. `make page` bundles it from abe/page."""

from functools import cache
from importlib.resources import files

SCRIPT_NAME = "abe-internal.js"
BACKGROUND_MARK = "__abeBackground"


@cache
def page_script() -> str:
    bundle = (files("abe") / "page" / "bundle.js").read_text(encoding="utf-8")
    return f"{bundle}//# sourceURL={SCRIPT_NAME}\n"
