"""Globs of addresses, as people write them in the settings."""

import re
from functools import lru_cache
from urllib.parse import unquote


@lru_cache(maxsize=512)
def glob_expression(glob: str) -> str:
    """A regular expression, valid in Python and JavaScript, for the whole addresses that the glob names.

    `*` stays within a path segment and `**` crosses them. The query is looked at only if the glob has a `?`.
    """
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


def matches(glob: str, url: str) -> bool:
    # Length is capped because globs with many stars backtrack, and addresses come from the page.
    return any(re.match(glob_expression(glob), form) for form in (url[:2000], unquote(url[:2000])))
