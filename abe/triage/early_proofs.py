"""Starts the proofs that are mostly waiting while the walk goes on, so that a run does not end in waiting for them.

The walk may change the data between a proof's halves. So it counts only if it shows just what the recording showed, and
is otherwise done again after the walk.
"""

import asyncio
from functools import partial

from abe.experiments.queue import Queue, Tier
from abe.experiments.trials import Trials
from abe.model.anomalies import Finding
from abe.model.observations import Trial
from abe.runtime.runtime import Runtime
from abe.triage.identity import screen_signature
from abe.triage.proof import Attempt, Case, attempt_to_show, same_bug_as

_LONG_MS = 3000


def _only_looks(healthy: Trial) -> bool:
    """What a page saves by itself as it opens, it also saves each time that the walk opens it."""
    steps = [each for each in healthy.observations if each.step.action_type != "navigate"]
    return not any(exchange.writes for each in steps for exchange in each.asked)


class EarlyProofs:
    def __init__(self, runtime: Runtime, queue: Queue) -> None:
        self._runtime, self._queue = runtime, queue
        self._considered: set[object] = set()
        self._attempts: list[tuple[Case, asyncio.Future[Attempt]]] = []

    def consider(self, case: Case) -> None:
        """With `reset`, a proof is of fresh data, which there is not before the walk has ended."""
        finding, step = case.finding, case.trial.last
        if not self._queue.is_walking or self._runtime.settings.reset or finding.suspects:
            return
        bug = (screen_signature(case) or finding.cause, finding.rank)
        is_long = step.ended - step.started > _LONG_MS
        if case.twin and _only_looks(case.twin) and is_long and bug not in self._considered:
            self._considered.add(bug)
            self._queue.add((Tier.PROOF, finding.rank[0], True), partial(self._attempt, case))

    async def take(self, case: Case) -> Attempt | None:
        """The attempt that has proved the case, if there is one."""
        started = next((each for each in self._attempts if each[0] is case), None)
        if started is None:
            return None
        self._attempts = [each for each in self._attempts if each is not started]
        attempt = await started[1]
        return attempt if attempt.case else None

    async def _attempt(self, case: Case) -> None:
        def is_just_so(other: Finding) -> bool:
            return same_bug_as(case.finding)(other) and other.seen == case.finding.seen

        if self._queue.is_walking:
            trials = Trials(self._runtime, "confirm", proves=True)  # of its own, since no healthy half stays true
            showing = attempt_to_show(trials, case.trial.journey, case.trial.faults, is_just_so, False, case.twin)
            self._attempts.append((case, attempt := asyncio.ensure_future(showing)))
            await attempt
