"""How many trials run at once.

A trial that only waits leaves room for another. Once the processors are full, one more costs memory and gains nothing.
"""

import time
from contextlib import suppress
from pathlib import Path

import psutil

from abe.config.settings import Settings
from abe.runtime.runtime import core_count

_MEMORY_PER_WORKER = 300 * 2**20
_MOST_WORKERS = 8
_MEASURING_SECONDS = 0.5
_HAS_ROOM_BELOW = 0.75  # of the processors' time
_FULL_ABOVE = 0.92
_OWN_SHARE = 0.5  # With less, it is other programs that fill them, and giving way would only starve the run.


def _most_workers(settings: Settings) -> int:
    memory = psutil.virtual_memory().available
    limit = Path("/sys/fs/cgroup/memory.max")  # a container's share
    if limit.exists() and (written := limit.read_text().strip()).isdigit():
        memory = min(memory, int(written))
    by_machine = min(core_count() * 2 + 1, _MOST_WORKERS, memory // _MEMORY_PER_WORKER - 2)
    return settings.workers or (1 if settings.headed else max(1, by_machine))


def change_for(busy: float, own: float) -> int:
    """Both are shares of the processors' time: that of all programs, and that of ABE with its browser."""
    return 1 if busy < _HAS_ROOM_BELOW or own < _OWN_SHARE else -1 if busy > _FULL_ABOVE else 0


class Workers:
    def __init__(self, settings: Settings) -> None:
        self._most = _most_workers(settings)
        self._wanted = self._fewest = self._most if settings.workers else min(core_count(), self._most)
        self._measured_at = 0.0
        self._seconds: dict[int, float] = {}  # of processor time, by process

    def beside_the_walk(self, may_grow: bool) -> int:
        return min(self.wanted() if may_grow else core_count(), self._most) - 1

    def wanted(self) -> int:
        if self._fewest < self._most and (passed := time.monotonic() - self._measured_at) > _MEASURING_SECONDS:
            earlier, busy = self._seconds, psutil.cpu_percent() / 100
            self._measured_at, self._seconds = time.monotonic(), _processor_seconds()
            own = sum(seconds - earlier.get(process, 0) for process, seconds in self._seconds.items())
            change = change_for(busy, own / passed / core_count()) if earlier else 0
            self._wanted = min(max(self._wanted + change, self._fewest), self._most)
        return self._wanted


def _processor_seconds() -> dict[int, float]:
    seconds, own = {}, psutil.Process()
    for process in (own, *own.children(recursive=True)):
        with suppress(psutil.Error):
            seconds[process.pid] = sum(process.cpu_times()[:2])
    return seconds
