"""A fingerprint of a JavaScript statement that survives renaming and minifying.

Minifiers change variables, spacing and file names, but keep property names and strings. Anomaly ids are made from
this: a change here changes ids that users have stored.
"""

import re
from itertools import islice
from typing import NamedTuple

_KEPT = re.compile(r"""\.\s*([A-Za-z_$][\w$]{2,})|"([^"\n]{1,60})"|'([^'\n]{1,60})'|`([^`\n$]{1,60})`""")
_COMMENT = re.compile(r"(?<![:\\'\"])//[^\n]*|/\*.*?\*/", re.DOTALL)
_REACH = 240


class Frame(NamedTuple):
    """A place in a script, counted from 0."""

    url: str
    line: int
    column: int
    function: str = ""


def _tokens(code: str) -> list[str]:
    return [re.sub(r"\d+", "0", "".join(groups)) for groups in _KEPT.findall(code)]


def _around(source: str, position: int) -> tuple[str, ...]:
    while position > 0 and re.match(r"[\w$]", source[position - 1 : position]):
        position -= 1
    if source[position - 1 : position] == ".":
        position -= 1
    before = _COMMENT.sub("", source[max(0, position - _REACH) : position])
    after = _COMMENT.sub("", source[position : position + _REACH])
    # A minifier joins statements with commas, so those end a statement too.
    return (*_tokens(re.split(r"[;{},]", before)[-1])[-2:], "^", *_tokens(re.split(r"[;{},]", after)[0])[:2])


def fingerprint(source: str, line: int, column: int) -> str:
    """For the statement at a position counted from 0. Equal statements are told apart by their order."""
    lines = source.split("\n", line)
    position = len(source) - len(lines[-1]) + column
    tokens = _around(source, position)
    word = re.match(r"\.?[\w$]{3,}", source[position : position + 60])
    if len(tokens) == 1:
        return ""
    earlier = islice(re.finditer(re.escape(word[0]), source[:position]), 3000) if word else ()
    order = sum(_around(source, found.start()) == tokens for found in earlier)
    return " ".join(tokens) + (f" #{order + 1}" if order else "")
