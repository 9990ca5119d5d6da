"""How much a trace may hold. A small zip can unpack to what takes minutes and gigabytes to read."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from abe.model.errors import UsageError

_MEGABYTE = 2**20


class Limit(NamedTuple):
    most: int
    of_what: str
    unit: int = 1

    @property
    def amount(self) -> int:
        return self.most * self.unit


FILE_BYTES = Limit(1024, "MB", _MEGABYTE)
UNPACKED_BYTES = Limit(200, "MB of unpacked events", _MEGABYTE)  # Pictures and the page's files are never read.
EVENT_BYTES = Limit(32, "MB in one event", _MEGABYTE)
CALL_BYTES = Limit(10, "MB of selectors, typed text and stored state", _MEGABYTE)
CONTEXTS = Limit(200, "browser contexts")
LINES = Limit(500_000, "lines")
CALLS = Limit(20_000, "calls")
VALUES = Limit(20_000_000, "values")
EVENT_VALUES = Limit(1_000_000, "values in one event")


class Allowance:
    """What one trace has used of each limit."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._used: Counter[Limit] = Counter()

    def check(self, limit: Limit, amount: int) -> None:
        if amount > limit.amount:
            raise UsageError(
                f"{self._path} is too big: it has over {limit.most:,} {limit.of_what}. Record a shorter test."
            )

    def use(self, limit: Limit, amount: int = 1) -> None:
        self._used[limit] += amount
        self.check(limit, self._used[limit])


def values_in(json: bytes) -> int:
    """At most this many, told without parsing: a comma or a bracket comes before each."""
    return json.count(b",") + json.count(b"[") + json.count(b"{")
