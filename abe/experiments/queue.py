"""One queue for all the work of a run but the walk, the most valuable first."""

import asyncio
import heapq
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import count

from abe.experiments.workers import Workers
from abe.runtime.runtime import Runtime

_PROOF_RESERVE_SECONDS = 15  # for the last experiment to end, and for its proof
_MOST_PROOF_RESERVE_SHARE = 0.25
_LONG_QUEUE = 8


class Tier(IntEnum):
    PROOF = 0
    NAMED = 1  # by the settings
    FIRST_VERDICT = 2
    FURTHER = 3


Priority = tuple[Tier, float, bool]  # Lower goes first.


@dataclass(order=True)
class Job:
    priority: Priority
    number: int
    work: Callable[[], Awaitable[None]] = field(compare=False)
    after_walk: bool = field(default=False, compare=False)


class Queue:
    def __init__(self, runtime: Runtime) -> None:
        self.is_walking = True
        self._is_open = True  # The walk may go on.
        self._walk_has_time: Callable[[], bool] | None = None  # while it waits to go on
        self._runtime, self._workers = runtime, Workers(runtime.settings)
        self._ready: list[Job] = []
        self._after_walk: list[Job] = []
        self._running: dict[asyncio.Future[None], Job] = {}
        self._numbers = count()
        self._changed = asyncio.Event()

    def add(self, priority: Priority, work: Callable[[], Awaitable[None]], *, after_walk: bool = False) -> Job:
        """Whatever changes the app's data, or needs it to hold still, comes `after_walk`."""
        job = Job(priority, next(self._numbers), work, after_walk)
        heapq.heappush(self._after_walk if after_walk and self.is_walking else self._ready, job)
        self._changed.set()
        return job

    def move(self, job: Job, priority: Priority) -> None:
        job.priority = priority
        heapq.heapify(self._ready)
        heapq.heapify(self._after_walk)

    @property
    def waiting(self) -> list[Priority]:
        return [job.priority for job in (*self._ready, *self._after_walk)]

    def end_walk(self) -> None:
        self.is_walking = False
        self._ready, self._after_walk = sorted(self._ready + self._after_walk), []
        self._changed.set()

    async def give_way(self, has_time: Callable[[], bool]) -> bool:
        """Waits until there is time to walk on, and nothing runs. False if the work has ended with no such time."""
        self._walk_has_time = has_time
        while self._running or (self._is_due() and not has_time()):
            await asyncio.sleep(0.1)
        self._walk_has_time = None
        if has_time():
            self.is_walking, jobs = True, sorted(self._ready)
            self._ready = [each for each in jobs if not each.after_walk]
            self._after_walk = [each for each in jobs if each.after_walk]
        return self.is_walking

    def close(self) -> None:
        """The walk has ended for good."""
        self._is_open = False
        self._changed.set()

    async def run(self) -> None:
        """Until it is closed and nothing is left, or the time is up."""
        try:
            while (self._is_open or self._running or self._is_due()) and self._runtime.budget.left_for_testing() > 0:
                while self._is_due() and self._has_room():
                    job = heapq.heappop(self._ready)
                    task = asyncio.ensure_future(job.work())
                    task.add_done_callback(lambda _: self._changed.set())
                    self._running[task] = job
                self._changed.clear()
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._changed.wait(), 0.25)
                for done in [each for each in self._running if each.done()]:
                    del self._running[done]
                    done.result()
        finally:
            for running in self._running:
                running.cancel()
            if self._running:
                await asyncio.wait(self._running, timeout=3)

    def _has_room(self) -> bool:
        if self._walk_has_time and self._walk_has_time():
            return False
        if self._runtime.health.is_limited:
            return not self._running and not self.is_walking
        if not self.is_walking:
            return len(self._running) < self._workers.wanted()
        # A further tab costs memory, and a short queue is worked off before the walk ends without one.
        may_grow = len(self._ready) > _LONG_QUEUE and not self._runtime.driver.setup.habits.has_heavy_pages
        return len(self._running) < self._workers.beside_the_walk(may_grow)

    @property
    def proof_reserve(self) -> float:
        """The last seconds are kept for proofs, or what the last experiments find would be lost."""
        return min(self._runtime.budget.seconds * _MOST_PROOF_RESERVE_SHARE, _PROOF_RESERVE_SECONDS)

    def _is_due(self) -> bool:
        has_time = self._runtime.budget.left_for_testing() > self.proof_reserve
        return bool(self._ready) and (self._ready[0].priority[0] == Tier.PROOF or has_time)
