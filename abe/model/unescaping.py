"""A text with its escapes undone, whichever language wrote them, and the way back to places in the original."""

import html
import re
import sys
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import accumulate

_MOST_LAYERS = 4
_HEX = "[0-9a-fA-F]"
_BYTE = r"(?:%|\\x)"
_NEXT_BYTE = f"(?:{_BYTE}[89abAB]{_HEX})"
_UNIT = r"[%\\]u"
_UTF_8 = f"{_BYTE}(?:[cdCD]{_HEX}{_NEXT_BYTE}|[eE]{_HEX}{_NEXT_BYTE}{{2}}|[fF][0-4]{_NEXT_BYTE}{{3}})"
_UTF_16 = f"{_UNIT}[dD][89abAB]{_HEX}{{2}}{_UNIT}[dD][c-fC-F]{_HEX}{{2}}"
_HEX_NUMBER = (
    rf"{_BYTE}{_HEX}{{2}}|{_UNIT}{_HEX}{{4}}|\\U{_HEX}{{8}}|\\[ux]\{{{_HEX}{{1,6}}\}}|&#[xX]{_HEX}{{1,8}};"
    rf"|\\[1-7]{_HEX} "  # CSS
)
_BACKSLASH = rf"\\(?!%{_HEX}{{2}})[^uUx]"
# In a form's body, + is a space.
_SPACING = r"[\s+]{2,}|[^\S ]|\+"
_ESCAPE = re.compile(
    rf"(?=[%\\&+\s])({_UTF_8}|{_UTF_16}|{_HEX_NUMBER}|&#[0-9]{{1,8}};|&[a-zA-Z]\w{{1,30}};|{_BACKSLASH}|{_SPACING})"
)
_CONTROLS = {"a": "\a", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}


class Reading:
    """A text, or what is left of `escaped` when one layer of escapes is undone and its white space is folded."""

    def __init__(self, parts: list[str], escaped: "tuple[Reading, list[str]] | None" = None) -> None:
        self.text = "".join(parts)
        self._parts, self._escaped = parts, escaped

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        if self._escaped is None:
            return start, end
        return self._escaped[0].original_span(self._source_of(start)[0], self._source_of(end - 1)[1])

    @cached_property
    def _starts(self) -> tuple[list[int], list[int]]:
        written = self._escaped[1] if self._escaped else self._parts
        return list(accumulate(map(len, self._parts), initial=0)), list(accumulate(map(len, written), initial=0))

    def _source_of(self, index: int) -> tuple[int, int]:
        here, there = self._starts
        part = bisect_right(here, index) - 1
        if part % 2:
            return there[part], there[part + 1]
        start = there[part] + index - here[part]
        return start, start + 1


def readings(text: str) -> Iterator[Reading]:
    """The text itself, then with one more layer of escapes undone each time."""
    reading = Reading([text])
    yield reading
    for _ in range(_MOST_LAYERS):
        written = _ESCAPE.split(reading.text)
        parts = written.copy()
        parts[1::2] = map(_meaning, written[1::2])
        if parts == written:
            return
        reading = Reading(parts, (reading, written))
        yield reading


@lru_cache(maxsize=4096)
def _meaning(escape: str) -> str:
    if escape[0] not in "%\\&":
        return " "
    digits = "".join(re.findall(_HEX, escape))
    if re.fullmatch(_UTF_8, escape):
        return bytes.fromhex(digits).decode(errors="replace")
    if re.fullmatch(_UTF_16, escape):
        return bytes.fromhex(digits).decode("utf-16-be")
    if re.fullmatch(_HEX_NUMBER, escape):
        return chr(min(int(digits, 16), sys.maxunicode))
    if escape.startswith("&#"):
        return chr(min(int(digits), sys.maxunicode))
    return html.unescape(escape) if escape[0] == "&" else _CONTROLS.get(escape[1], escape[1])
