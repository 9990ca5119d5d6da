"""Globs of addresses, as people write them in the settings."""

import re
from functools import lru_cache
from urllib.parse import unquote

from abe.model.playwright_globs import playwright_expression

# Globs with many stars backtrack, and addresses come from the page.
_LONGEST_COMPARED = 2000
_LONGEST_REQUEST = 8192  # that common servers take


def matches(glob: str, url: str) -> bool:
    """For faults and `exclude`: whether the glob names the address, as ABE or as Playwright reads it."""
    return matches_narrowly(glob, url) or bool(re.match(glob_expression(glob), url[:_LONGEST_REQUEST]))


def matches_narrowly(glob: str, url: str) -> bool:
    """For `allow` and `ignore`, where one address too many lifts a safety rule or hides a bug."""
    url = url[:_LONGEST_COMPARED]
    return any(re.match(_narrow_expression(glob), form) for form in (url, unquote(url)))


@lru_cache(maxsize=512)
def glob_expression(glob: str) -> str:
    """A regular expression, valid in Python and JavaScript, for the whole addresses that `matches` takes."""
    return f"{_narrow_expression(glob)}|^{playwright_expression(glob.strip())}(?:#.*)?$"


@lru_cache(maxsize=512)
def _narrow_expression(glob: str) -> str:
    """`*` stays within a path segment and `**` crosses them. The query is looked at only if the glob has a `?`."""
    address, mark, query = glob.strip().partition("?")
    first_segment = address.split("/")[0]
    if "://" in address or address.startswith("**"):
        start = ""
    elif address.startswith("/"):
        start = "[a-z]+://[^/]+"
    elif "/" in address and re.search(r"[.:]", first_segment):
        start = "[a-z]+://"
    else:
        start = "[^?#]*/"
    body = _translate(address.rstrip("/") or "/", "[^?#]*", "[^/?#]*") + "/?"
    end = r"\?" + _translate(query, ".*", ".*") if mark else r"(?:\?.*)?"
    return f"^{start}{body}{end}(?:#.*)?$"


def _translate(glob: str, anything: str, segment: str) -> str:
    def part(match: re.Match[str]) -> str:
        text = match[0]
        if text.startswith("*"):
            return segment if text == "*" else anything
        if match[1]:
            return "(?:" + "|".join(_translate(choice, anything, segment) for choice in match[1].split(",")) + ")"
        return "\\" + text

    return re.sub(r"\*+|\{([^{}]*,[^{}]*)\}|[.+?^$()\[\]{}|\\]", part, glob)
