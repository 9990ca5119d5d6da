"""The Jinja environment of the reports and the form. HTML templates escape everything by default."""

from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape
from markupsafe import Markup


@cache
def templates() -> Environment:
    return Environment(
        loader=PackageLoader("abe.report"),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )


def inlined(*names: str) -> Markup:
    """Styles or scripts, for a page that needs no other file."""
    return Markup("\n".join((files("abe.report") / "templates" / name).read_text(encoding="utf-8") for name in names))
