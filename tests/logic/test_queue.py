"""Which job gets a worker, and when."""

import asyncio
from types import SimpleNamespace

import pytest

from abe.config.loading import settings_from
from abe.experiments.queue import Queue, Tier

FURTHER = (Tier.FURTHER, 1, True)


def queue_with(seconds_left=300):
    runtime = SimpleNamespace(
        settings=settings_from({"url": "http://localhost", "workers": 2}),
        budget=SimpleNamespace(seconds=300, left_for_testing=lambda: seconds_left),
        health=SimpleNamespace(is_limited=False),
    )
    queue = Queue(runtime)
    queue.end_walk()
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
