"""Faults several reads of one step in one trial.

A screen that does without all of them does without each. If it misses anything, the trial counts for nothing, and each
read gets its own.
"""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from abe.detect.judge import judge_fault
from abe.detect.pair import Pair
from abe.detect.verdict import Verdict, hit_requests, verdict_on
from abe.faults import kind_of
from abe.model.faults import Fault
from abe.model.observations import Exchange, Trial

Run = Callable[[Sequence[Fault]], Awaitable[Trial]]
Outcome = tuple[Verdict, bool]  # and whether the app sent the request again
_FEWEST_MEMBERS = 2


@dataclass
class _Group:
    """The reads of one step that lie in one folder."""

    was_missed: dict[str, bool] = field(default_factory=dict)  # by endpoint, once a trial has shown it
    may_guess: bool = True  # that those not yet tried are like those that were
    outcomes: dict[str, dict[str, Outcome]] = field(default_factory=dict)  # by kind of fault, then by endpoint
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)


def _folder(exchange: Exchange) -> str:
    return urlsplit(exchange.url).path[1:].partition("/")[0]


def was_retried(pair: Pair, endpoint: str) -> bool:
    usual = sum(each.endpoint == endpoint for each in pair.healthy.exchanges)
    return sum(each.endpoint == endpoint for each in pair.broken) > usual


class Groups:
    def __init__(self) -> None:
        self._groups: dict[tuple[object, ...], _Group] = defaultdict(_Group)

    def _of(self, healthy: Trial, exchange: Exchange) -> _Group:
        return self._groups[healthy.journey, healthy.last.started, _folder(exchange)]

    def learn(self, healthy: Trial, exchange: Exchange, verdict: Verdict | None) -> None:
        """From a trial of one read. None stands for a finding."""
        self._of(healthy, exchange).was_missed.setdefault(exchange.endpoint, not (verdict and verdict.was_not_missed))

    async def outcome(
        self, healthy: Trial, exchange: Exchange, fault: Fault, planned: Mapping[str, Fault], run: Run
    ) -> Outcome | None:
        """None where the read needs a trial of its own. `planned` has this fault for each endpoint that awaits it."""
        group, kind = self._of(healthy, exchange), kind_of(fault).name
        async with group.turn:
            if kind not in group.outcomes and not all(group.was_missed.values()):
                reads = [each for each in healthy.last.asked if each.is_data and not each.writes and each.succeeded]
                alike = {each.endpoint for each in reads if _folder(each) == _folder(exchange)} & planned.keys()
                guesses = group.may_guess and not any(group.was_missed.values())
                members = [each for each in sorted(alike) if not group.was_missed.get(each, not guesses)]
                if exchange.endpoint in members and len(members) >= _FEWEST_MEMBERS:
                    group.outcomes[kind] = _outcomes(await run([planned[each] for each in members]), healthy)
                    group.may_guess = bool(group.outcomes[kind])
                    group.was_missed |= dict.fromkeys(group.outcomes[kind], False)
        return group.outcomes.get(kind, {}).get(exchange.endpoint)


def _outcomes(trial: Trial, healthy: Trial) -> dict[str, Outcome]:
    if not trial.complete or judge_fault(trial, healthy, ()):
        return {}
    pair = Pair(trial, healthy)
    verdict, hit = verdict_on(pair), {each.endpoint for each in hit_requests(pair)}
    return {each: (verdict, was_retried(pair, each)) for each in hit} if verdict.was_not_missed else {}
