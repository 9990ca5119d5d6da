"""A text that fits the `pattern` of a field."""

import re
from random import Random
from typing import Any

from rstr.xeger import Xeger

_LONGEST = 200
_MOST_WORK = 500_000  # in characters to choose from. The pattern is the page's, and may ask for millions.


class _Plainest(Random):
    """Chooses in place of chance: the commonest character, and as many as the field wants."""

    def __init__(self, wanted: int) -> None:
        super().__init__()
        self._wanted, self._left = wanted, _MOST_WORK

    def randint(self, a: int, b: int) -> int:
        times = 0 if b == 1 and not a else min(max(a, self._wanted), b)
        self._spend(times * _MOST_WORK // (2 * _LONGEST))
        return times

    def choice(self, seq: Any) -> Any:
        self._spend(len(seq))
        return next((each for each in "a1A" if each in seq), None) or (min(seq) if isinstance(seq[0], str) else seq[0])

    def _spend(self, work: int) -> None:
        self._left -= work
        if self._left < 0:
            raise OverflowError


def sample_matching(pattern: str, least: int = 0) -> str:
    """A best effort: the caller checks the result."""
    in_python = re.sub(r"\(\?<(?=\w)", "(?P<", re.sub(r"\\p\{\w+\}", r"\\w", pattern))
    try:
        return Xeger(_Plainest(min(max(least, 3), _LONGEST))).xeger(in_python)[:_LONGEST]
    except (re.error, RecursionError, OverflowError, LookupError):
        return ""
