"""Runs work side by side, because an experiment is mostly waiting."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Sequence
from itertools import groupby
from pathlib import Path
from typing import TypeVar

import psutil

from abe.chaos.plan import AT_ONCE, Experiment
from abe.config.settings import Settings
from abe.explore.workbench import core_count
from abe.model.endpoints import API_PREFIX

T = TypeVar("T")
_MEMORY_PER_WORKER = 300 * 2**20


def worker_count(settings: Settings) -> int:
    if settings.workers:
        return settings.workers
    memory = psutil.virtual_memory().available
    limit = Path("/sys/fs/cgroup/memory.max")  # a container's share
    if limit.exists() and (written := limit.read_text().strip()).isdigit():
        memory = min(memory, int(written))
    return 1 if settings.headed else max(1, min(core_count() * 3, 8, memory // _MEMORY_PER_WORKER - 2))


async def side_by_side(items: Iterable[T], work: Callable[[T], Awaitable[None]], workers: int) -> None:
    waiting = iter(items)

    async def worker() -> None:
        for item in waiting:
            await work(item)

    tasks = [asyncio.ensure_future(worker()) for _ in range(workers)]
    try:
        await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)


def _resource(endpoint: str) -> str:
    """`POST /api/v1/orders/*/pay` and `DELETE /api/v1/orders/*` touch the same data."""
    parts = endpoint.partition("#")[0].split("/")[1:]
    return next((part for part in parts if not API_PREFIX.fullmatch(part)), "")


async def run_in_rounds(
    experiments: Sequence[Experiment], work: Callable[[Experiment], Awaitable[None]], workers: int, resets: bool
) -> None:
    """Nothing reads while something writes, and writes to one resource take turns. With `reset`, all writes do."""

    async def in_turn(lane: list[Experiment]) -> None:
        for experiment in lane:
            await work(experiment)

    async def in_rounds(rest: Iterable[Experiment]) -> None:
        for (_, _, writes), group in groupby(rest, lambda each: (each.round, each.by_team, each.writes)):
            lanes: dict[object, list[Experiment]] = defaultdict(list)
            for number, experiment in enumerate(group):
                lanes[number if not writes else "" if resets else _resource(experiment.endpoint)].append(experiment)
            await side_by_side(lanes.values(), in_turn, workers)

    parts = [[each for each in experiments if (each.round == AT_ONCE) == at_once] for at_once in (True, False)]
    await side_by_side(parts, in_rounds, 1 if resets else min(workers, 2))
