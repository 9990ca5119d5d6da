"""Which job gets a worker, and when."""

import asyncio
from types import SimpleNamespace

import pytest

from abe.config.loading import settings_from
from abe.experiments.queue import Queue, Tier

FURTHER = (Tier.FURTHER, 1, True)


def queue_with(seconds_left=300, is_last=True):
    runtime = SimpleNamespace(
        settings=settings_from({"url": "http://localhost", "workers": 2}),
        budget=SimpleNamespace(seconds=300, left_for_testing=lambda: seconds_left),
        health=SimpleNamespace(is_limited=False),
    )
    queue = Queue(runtime, is_last)
    queue.end_walk()
    return queue


@pytest.mark.parametrize(
    ("seconds_left", "is_last", "expected"),
    [
        (15, True, ["proof begins", "proof ends", "trial"]),
        (15, False, ["proof begins", "proof ends"]),
        (3, True, ["proof begins", "proof ends"]),
        (60, False, ["proof begins", "trial", "proof ends"]),
    ],
    ids=["what proofs leave over", "known findings come next", "too late to end", "time enough"],
)
def test_the_last_seconds_go_to_proofs_first(seconds_left, is_last, expected):
    queue, done = queue_with(seconds_left, is_last), []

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
