"""Delays several reads of one step in one trial. A read whose own wait does not show there gets a trial of its own."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from abe.detect.judge import judge_fault
from abe.detect.pair import Pair
from abe.detect.verdict import Verdict, verdicts_on_releases
from abe.experiments.groups import Run
from abe.model.faults import Fault
from abe.model.observations import Trial

_LONGEST_HOLD_MS = 30_000
_MOST_MEMBERS = 16
_MOST_ROUNDS = 2


@dataclass
class _Step:
    verdicts: dict[str, Verdict] = field(default_factory=dict)  # by endpoint
    rounds: Counter[str] = field(default_factory=Counter)
    seen_alone: set[str] = field(default_factory=set)  # Another round would show no more of these.
    went_wrong: bool = False
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)


class SharedDelays:
    def __init__(self) -> None:
        self._steps: dict[tuple[object, ...], _Step] = defaultdict(_Step)

    async def verdict(self, healthy: Trial, endpoint: str, planned: Mapping[str, Fault], run: Run) -> Verdict | None:
        """None where the read needs a trial of its own. `planned` has the delay for each endpoint that awaits it."""
        step = self._steps[healthy.journey, healthy.last.started]
        async with step.turn:
            asked = healthy.last.asked
            reads = [each.endpoint for each in asked if not each.writes and each.succeeded and each.endpoint in planned]
            unsettled = [each for each in dict.fromkeys(reads) if each not in (*step.verdicts, *step.seen_alone)]
            others = [each for each in unsettled if each != endpoint and step.rounds[each] < _MOST_ROUNDS]
            if endpoint in unsettled and others and not step.went_wrong:
                members = [endpoint, *others][:_MOST_MEMBERS]
                step.rounds.update(members)
                trial = await run([planned[each].model_copy(update={"delay_ms": _LONGEST_HOLD_MS}) for each in members])
                step.went_wrong = not _went_well(trial, healthy)
                if not step.went_wrong:
                    step.verdicts |= verdicts_on_releases(Pair(trial, healthy))
                    step.seen_alone |= {each.endpoint for each in trial.last.releases if each.was_alone}
        return step.verdicts.get(endpoint)


def _went_well(trial: Trial, healthy: Trial) -> bool:
    """The waits add up, so one with no sign of work says nothing against the others."""
    if not trial.complete or trial.last.guarded or trial.last.rate_limited or not trial.last.after:
        return False
    was_given_up = any(each.injected and not each.succeeded for each in trial.last.exchanges)
    return not was_given_up and all(each.type == "slow_network_no_feedback" for each in judge_fault(trial, healthy, ()))
