"""Sweeps an app, and then does a sample of its `handled` experiments again, in the way that a bug is proved."""

import asyncio
import random
from collections import Counter
from pathlib import Path

from abe import session
from abe.config.settings import Settings
from abe.experiments.plan import Experiment, Planner
from abe.explore.sightings import Sighting
from abe.faults import KINDS
from abe.gather.trials import Trials
from abe.judge.cell import judge
from abe.run_summary import Parts, RunSummary
from abe.runtime.budget import Budget
from abe.runtime.runtime import open_runtime
from abe.triage.proof import attempt_to_show

AGREE = ("handled on the live app", "handled on the recording, since its step is spent")
GONE = "unreachable"
SIDE_BY_SIDE = 4  # Most of their time is real waiting.


def _handled(parts: Parts) -> list[tuple[Experiment, Sighting]]:
    planner = Planner(parts.runtime.settings, parts.app_map, parts.runtime.address.to_user)
    found = []
    for cell in parts.results.all():
        outcomes = parts.results._cells[cell.endpoint, cell.fault].items()
        occasion, outcome = min(outcomes, key=lambda each: each[1].rank)
        if cell.outcome == "handled" and (again := planner.experiment(KINDS[cell.fault], occasion, outcome.sighting)):
            found.append((again, outcome.sighting))
    return found


async def _again(parts: Parts, experiment: Experiment, sighting: Sighting) -> tuple[str, str]:
    """The outcome, and what was seen."""
    trials, app_map = Trials(parts.runtime, "confirm", proves=True), parts.app_map
    for way in (sighting.route.short,) if sighting.healthy else sighting.route.journeys(app_map.prelude):
        journey, faults = experiment.on(way)
        stored = sighting.healthy if not experiment.next_step or experiment.next_step == way[-1] else None
        attempt = await attempt_to_show(trials, journey, faults, lambda _: True, app_map.writes_on(way), stored)
        if attempt.case:
            return "failed", attempt.case.finding.seen
        if attempt.evidence:
            verdict = judge(attempt.evidence).verdict
            return verdict.reason or AGREE[attempt.was_spent], verdict.note
    return GONE, "the live app no longer offers its steps"


async def sweep_and_repeat(settings: Settings, out: Path, size: int) -> Counter[str]:
    """Prints each that does not agree. One whose controls are gone gives no second verdict, so another is drawn."""
    summary, turns, outcomes = RunSummary(settings, out, (), {}), asyncio.Semaphore(SIDE_BY_SIDE), Counter()

    async def draw(handled: list[tuple[Experiment, Sighting]]) -> None:
        outcome = GONE
        async with turns:
            while handled and outcome == GONE:
                experiment, sighting = handled.pop()
                outcome, seen = await _again(summary._parts, experiment, sighting)
                outcomes[outcome] += 1
                if outcome not in AGREE:
                    print(f"  {experiment.occasion.endpoint}, {experiment.name}: {outcome}; {seen}", flush=True)

    async with open_runtime(settings, Budget(settings.max_seconds), summary.redactor, summary.emit) as runtime:
        await session._pipeline(runtime, summary)
        handled = _handled(summary._parts)
        random.Random(1).shuffle(handled)
        await asyncio.gather(*(draw(handled) for _ in range(size)))
    summary.close(None)
    return outcomes
