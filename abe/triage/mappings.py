"""Reads a source map, decoding no more of it than a look-up needs."""

import re
from bisect import bisect_right
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

_DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
_LONGEST_SEGMENT = 35  # five numbers of 32 bits
_BLOCK = re.compile(r"(?s:.{1,4096})[^,;]*")


class Original(NamedTuple):
    """A place in a source, counted from 0."""

    source: str
    line: int
    column: int
    ignored: bool  # The bundler lists the source as not the app's own.


class _State(NamedTuple):
    """Each segment is written as its distance from the one before."""

    line: int = 0
    column: int = 0
    source: int = 0
    source_line: int = 0
    source_column: int = 0


@lru_cache(maxsize=65536)
def _moves(segment: str) -> tuple[int, ...]:
    """Base64 VLQ: five bits a digit, lowest first, and the sign in the lowest bit. The last number is their count."""
    numbers, value, shift = [], 0, 0
    for letter in segment[:_LONGEST_SEGMENT]:
        digit = _DIGITS.index(letter)
        value, shift = value | (digit & 31) << shift, shift + 5
        if not digit & 32:
            numbers.append(-(value >> 1) if value & 1 else value >> 1)
            value = shift = 0
    return (*[*numbers, 0, 0, 0, 0][:4], len(numbers))


def _after(state: _State, block: str) -> _State:
    _, *moved, _ = map(sum, zip(*map(_moves, block.replace(";", ",").split(",")), strict=True))
    _, line_break, last_line = block.rpartition(";")
    column = sum(_moves(segment)[0] for segment in last_line.split(",")) + (0 if line_break else state.column)
    return _State(state.line + block.count(";"), column, *map(sum, zip(state[2:], moved, strict=True)))


class _PlainMap:
    def __init__(self, content: Mapping[str, Any]) -> None:
        root = (content.get("sourceRoot") or "").removesuffix("/") + "/" if content.get("sourceRoot") else ""
        self.sources: list[str] = [
            (name if "://" in name else root + name) if name else "" for name in content["sources"]
        ]
        self._ignored = set(content.get("ignoreList") or content.get("x_google_ignoreList") or ())
        self._blocks: list[str] = _BLOCK.findall(content["mappings"])
        self._states = [_State()]  # before each block, as far as look-ups have come

    def look_up(self, line: int, column: int) -> Original | None:
        states, blocks = self._states, self._blocks
        while len(states) < len(blocks) and states[-1][:2] <= (line, column):
            states.append(_after(states[-1], blocks[len(states) - 1]))
        last = bisect_right(states, (line, column), key=lambda state: state[:2]) - 1
        # The segment that covers the place may be the last of the block before.
        first = max(last - 1, 0)
        start, found = states[first], None
        at, source, source_line, source_column = start[1:]
        for number, segments in enumerate("".join(blocks[first : last + 1]).split(";"), start.line):
            for moves in map(_moves, filter(None, segments.split(","))):
                at += moves[0]
                source, source_line, source_column = source + moves[1], source_line + moves[2], source_column + moves[3]
                if number == line and at <= column:
                    found = (source, source_line, source_column) if moves[4] >= 4 else None
            at = 0
        if found is None or min(found) < 0 or not self.sources[found[0]]:
            return None
        return Original(self.sources[found[0]], found[1], found[2], found[0] in self._ignored)


class SourceMap:
    """A plain map, or an index of maps that each start somewhere in the script."""

    def __init__(self, content: Mapping[str, Any]) -> None:
        sections = content.get("sections", ())
        self._starts = [(each["offset"]["line"], each["offset"]["column"]) for each in sections] or [(0, 0)]
        self._parts: list[SourceMap | _PlainMap] = [SourceMap(each["map"]) for each in sections] or [_PlainMap(content)]
        self.sources: list[str] = [name for part in self._parts for name in part.sources]

    def look_up(self, line: int, column: int) -> Original | None:
        """Counted from 0."""
        index = bisect_right(self._starts, (line, column)) - 1
        if index < 0:
            return None
        first_line, first_column = self._starts[index]
        return self._parts[index].look_up(line - first_line, column - (first_column if line == first_line else 0))
