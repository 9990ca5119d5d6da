"""What a test is described with, in no language."""

import re
from dataclasses import dataclass, field
from urllib.parse import quote


@dataclass(frozen=True)
class Line:
    """A statement or an expression. Each language's template has a macro of this name, which takes these values.

    A text among them becomes a string literal before the macro sees it, so nothing from a page can become code.
    """

    name: str
    values: dict[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Name:
    """Of a variable, in snake case. It comes from ABE's own code."""

    words: str


def line(name: str, /, **values: object) -> Line:
    return Line(name, values)


def settle(milliseconds: float) -> Line:
    """In the page's time, and until its requests have ended."""
    return line("settle", seconds=in_seconds(milliseconds))


def in_seconds(milliseconds: float) -> float:
    seconds = round(milliseconds / 1000, 1)
    return int(seconds) if seconds.is_integer() else seconds


def escape(text: str) -> str:
    """For a regular expression of either language."""
    return re.sub(r"[.*+?^${}()|\[\]\\]", r"\\\g<0>", text)


def address_of(endpoint: str) -> str:
    """A regular expression for the addresses of `METHOD /path#operation`."""
    path = endpoint.partition(" ")[2].partition("#")[0]
    path = re.sub(r"\$\{\w+\}|\[redacted\]", "*", path)
    path = re.sub(r"/([^/,]+),[^/]*$", r"/*\1*", path)  # a batch of calls, which come in any order
    parts = (escape(quote(part, safe="/%:@!$&'()+,;=[]~")) for part in path.split("*"))
    return "//[^/]+" + "[^/]*".join(parts) + r"(\?|$)"
