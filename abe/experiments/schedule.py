"""Runs work side by side, because an experiment is mostly waiting."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import TypeVar

import psutil

from abe.config.settings import Settings
from abe.experiments.plan import AT_ONCE, Experiment
from abe.model.endpoints import API_PREFIX
from abe.runtime.runtime import core_count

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


def resources(endpoints: Collection[str]) -> dict[str, str]:
    """The data that each endpoint touches: `POST /api/v1/orders/*/pay` and `DELETE /api/v1/orders/*` the same."""
    paths = {
        endpoint: [
            part for part in endpoint.partition("#")[0].split("/")[1:] if part and not API_PREFIX.fullmatch(part)
        ]
        for endpoint in endpoints
    }
    # Where the whole app lies under `/admin`, that names no data.
    while len({tuple(path[:1]) for path in paths.values()}) == 1 and sum(len(path) > 2 for path in paths.values()) > 2:
        if any("*" in path[:2] for path in paths.values()):
            break
        paths = {endpoint: path[1:] for endpoint, path in paths.items()}
    return {endpoint: "".join(path[:1]) for endpoint, path in paths.items()}


def lanes(experiments: Sequence[Experiment], resource_of: Mapping[str, str]) -> list[list[Experiment]]:
    """Those that write to the same data share a lane, and keep their order."""
    groups: list[tuple[set[str], list[int]]] = []
    for number, experiment in enumerate(experiments):
        touched, members = {resource_of[endpoint] for endpoint in experiment.written}, [number]
        for group in [each for each in groups if each[0] & touched]:
            groups.remove(group)
            touched, members = touched | group[0], members + group[1]
        groups.append((touched, members))
    return [[experiments[number] for number in lane] for lane in sorted(sorted(members) for _, members in groups)]


async def run_in_rounds(
    experiments: Sequence[Experiment], work: Callable[[Experiment], Awaitable[None]], workers: int, resets: bool
) -> None:
    """Nothing reads while something writes, and writes to one resource take turns. With `reset`, all writes do."""
    written = {endpoint for each in experiments for endpoint in each.written}
    resource_of = dict.fromkeys(written, "") if resets else resources(written)

    async def in_turn(lane: list[Experiment]) -> None:
        for experiment in lane:
            await work(experiment)

    async def in_rounds(rest: Iterable[Experiment]) -> None:
        # Reads start in order, but need not wait for the last of an earlier round.
        for _, group in groupby(rest, lambda each: each.writes and (each.round, each.by_team)):
            await side_by_side(lanes(list(group), resource_of), in_turn, workers)

    parts = [[each for each in experiments if (each.round == AT_ONCE) == at_once] for at_once in (True, False)]
    await side_by_side(parts, in_rounds, 1 if resets else min(workers, 2))
