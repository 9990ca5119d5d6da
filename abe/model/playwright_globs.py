"""Globs as Playwright reads them. There, stars reach into the query, and `/**/` may stand for no segment at all."""

import re
from contextlib import suppress
from urllib.parse import quote

from pydantic import AnyUrl

_ORIGIN = re.compile(r"([^/?#]+:)?//([^/?#]*)")
_PART = re.compile(r"\\.|(?<=/)\*{2,}/|\*+|\{(?:\\.|[^{}\\])*\}|.", re.DOTALL)
_CHOICE = re.compile(r"[{,]((?:\\.|[^,}\\])*)", re.DOTALL)
_USUAL_PORTS = {"http:": ":80", "ws:": ":80", "https:": ":443", "wss:": ":443"}


def playwright_expression(glob: str) -> str:
    """Playwright resolves a glob against its `baseURL`. Here, any address may be that base."""
    if glob.startswith("*"):
        return _translate(glob)
    glob = glob.replace("\\\\?", "?")
    if origin := _ORIGIN.match(glob):
        return _origin(origin[1] or "*:", origin[2]) + _path("/" + glob[origin.end() :].removeprefix("/"))
    if glob.startswith("/"):
        return "[a-z]+://[^/]+" + _path(glob)
    return "[^?#]*" + (_translate(glob) if glob.startswith("?") else _path("/" + glob))


def _origin(scheme: str, host: str) -> str:
    scheme, host = scheme.lower(), host.lower()
    if not host.isascii() and not re.search(r"[*{]", host):
        with suppress(ValueError):
            host = f"{AnyUrl(f'http://{host}').host}{''.join(host.partition(':')[1:])}"
    port = _USUAL_PORTS.get(scheme, ":80")
    return _translate(f"{scheme}//{host.removesuffix(port)}") + (f"(?:{port})?" if host.endswith(port) else "")


def _path(glob: str) -> str:
    path, mark, query = glob.partition("?")
    segments: list[str] = []
    for segment in path.split("/")[1:]:
        if segment == "..":
            del segments[-1:]
        elif segment != ".":
            segments.append(segment)
    ending = [""] if path.endswith(("/.", "/..")) else []
    return _translate("/" + "/".join(segments + ending) + mark + query)


def _translate(glob: str) -> str:
    return _PART.sub(_part, glob)


def _part(found: re.Match[str]) -> str:
    text = found[0]
    if text.startswith("*"):
        return "[^/]*" if text == "*" else "(?:.+/)?" if text.endswith("/") else ".*"
    if text.startswith("{") and len(text) > 1:
        return "(?:" + "|".join(map(_translate, _CHOICE.findall(text))) + ")"
    letter = text[-1]
    written = "\\" + letter if letter in r".*+?^$()[]{}|\\" else letter
    if letter in " \"'<>^`|" or not letter.isascii():
        return f"(?:{written}|{quote(letter, errors='replace')})"
    return written
