"""Tells in which source files the functions are that a step has run."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from abe.model.statements import Frame
from abe.triage.source_maps import SourceMaps
from abe.triage.source_paths import served_path


class RunningCode:
    def __init__(self, maps: SourceMaps) -> None:
        self._maps = maps
        self._known: dict[tuple[str, int], str | None] = {}
        self._line_starts: dict[str, list[int]] = {}

    async def files_of(self, functions: Sequence[tuple[str, int]]) -> set[str]:
        # A script's top level runs with every load, and so tells nothing of the step.
        functions = [each for each in functions if each[1]]
        new = [each for each in functions if each not in self._known and each[0].startswith("http")]
        frames = [await self._frame(*each) for each in new]
        for function, place in zip(new, await self._maps.places(frames), strict=True):
            path = place.source.file if place.source else served_path(function[0])
            self._known[function] = path.lstrip("/") if place.own else None
        return set(filter(None, map(self._known.get, functions)))

    async def _frame(self, url: str, offset: int) -> Frame:
        if url not in self._line_starts:
            # Chromium counts in UTF-16.
            lines = (await self._maps.script(url)).split("\n")
            lengths = (len(line.encode("utf-16-le", "replace")) // 2 + 1 for line in lines)
            self._line_starts[url] = [0, *accumulate(lengths)]
        line = bisect_right(self._line_starts[url], offset) - 1
        return Frame(url, line, offset - self._line_starts[url][line])
