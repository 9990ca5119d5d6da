"""Which job gets a worker, and when."""

import asyncio
from functools import partial
from types import SimpleNamespace

import pytest

from abe.config.loading import settings_from
from abe.experiments.queue import Queue, Tier

FURTHER = (Tier.FURTHER, 1, True)


def open_queue(seconds_left=300, workers=2):
    runtime = SimpleNamespace(
        settings=settings_from({"url": "http://localhost", "workers": workers}),
        budget=SimpleNamespace(seconds=300, left_for_testing=lambda: seconds_left),
        health=SimpleNamespace(is_limited=False),
    )
    return Queue(runtime)


def queue_with(seconds_left=300):
    queue = open_queue(seconds_left)
    queue.end_walk()
    queue.close()
    return queue


@pytest.mark.parametrize(
    ("seconds_left", "expected"),
    [(10, ["proof begins", "proof ends"]), (60, ["proof begins", "trial", "proof ends"])],
    ids=["too late to prove what a trial finds", "time enough"],
)
def test_the_last_seconds_are_kept_for_proofs(seconds_left, expected):
    queue, done = queue_with(seconds_left), []

    async def proof():
        done.append("proof begins")
        await asyncio.sleep(0)
        done.append("proof ends")

    async def trial():
        done.append("trial")

    queue.add(FURTHER, trial)
    queue.add((Tier.PROOF, 0, True), proof)
    asyncio.run(queue.run())
    assert done == expected


@pytest.mark.parametrize(("has_time", "expected"), [(True, ["first", "walk", "rare"]), (False, ["first", "rare"])])
def test_the_walk_goes_on_once_the_urgent_work_has_left_it_time(has_time, expected):
    queue, done = open_queue(workers=1), []

    async def work(name):
        await asyncio.sleep(0)
        done.append(name)

    async def walk():
        queue.add((Tier.FIRST_VERDICT, 0, True), partial(work, "first"), after_walk=True)
        queue.add(FURTHER, partial(work, "rare"), after_walk=True)
        queue.end_walk()
        if await queue.give_way(lambda: has_time and "first" in done):
            await work("walk")
            queue.end_walk()
        queue.close()

    async def both():
        await asyncio.gather(queue.run(), walk())

    asyncio.run(both())
    assert done == expected
