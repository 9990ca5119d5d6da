"""Gathers the evidence that the experiments on one step share, and freezes it together with a faulted trial.

The second healthy try, the pending request and the empty answer are there to explain differences. So each is gathered
unless the faulted screens leave it nothing to explain, and once for all the experiments that need it.
"""

import asyncio
from collections.abc import Awaitable, Callable, Hashable, Sequence
from dataclasses import replace
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

from abe.evidence.evidence import Evidence, screens_while_held
from abe.evidence.observations import Observation, Trial
from abe.evidence.screen import Screen
from abe.faults import kind_of
from abe.faults.kind import SWEEP_DELAY_MS
from abe.gather.saving import keep
from abe.gather.trials import Trials
from abe.model.faults import PATIENCE_MS, Fault
from abe.model.steps import Journey

T = TypeVar("T")
_LONG_HOLD_MS = 35_000  # as long as a failed request is watched
_shared: WeakKeyDictionary[Trial, dict[Hashable, asyncio.Future[Any]]] = WeakKeyDictionary()  # by healthy half


async def _once(healthy: Trial, key: Hashable, work: Callable[[], Awaitable[T]]) -> T:
    known = _shared.setdefault(healthy, {})
    if key not in known or known[key].cancelled():
        known[key] = asyncio.ensure_future(work())
    return cast(T, await known[key])


async def on_recording(trials: Trials, journey: Journey, faults: Sequence[Fault], healthy: Trial) -> Evidence:
    """One trial offline serves all the requests of its step, and a delay is also its request's pending evidence."""
    if journey == healthy.journey and not trials.proves and all(each.kind in ("offline", "delay") for each in faults):
        return await evidence_for(trials, await _shared_trial(trials, tuple(faults), healthy), healthy)
    return await evidence_for(trials, await trials.on_recording(journey, faults, healthy), healthy)


async def live(trials: Trials, journey: Journey, faults: Sequence[Fault], healthy: Trial) -> Evidence:
    return await evidence_for(trials, await trials.live(journey, faults, healthy), healthy)


async def _shared_trial(trials: Trials, faults: tuple[Fault, ...], healthy: Trial) -> Trial:
    return await _once(healthy, faults, lambda: trials.quick.on_recording(healthy.journey, faults, healthy))


async def evidence_for(trials: Trials, faulted: Trial, healthy: Trial) -> Evidence:
    evidence = Evidence(faulted, healthy)
    if faulted.complete and faulted.last.after and healthy.recording and evidence.was_hit and _is_compared(evidence):
        if _differs(evidence) or trials.keeps_in:  # What is kept needs the healthy picture.
            again, later = await _again(trials, evidence)
            # In time a page may give up on a withheld write, with the very message that it has for a failure.
            evidence = replace(evidence, again=again, later=() if evidence.is_withheld else later)
        evidence = replace(evidence, pending=await _pending(trials, evidence))
        evidence = replace(evidence, empty=await _empty(trials, evidence))
    if trials.keeps_in and faulted.observations:
        await asyncio.to_thread(keep, trials.keeps_in, evidence, trials.runtime.redactor)
    return evidence


def _is_compared(evidence: Evidence) -> bool:
    """Some faults are judged by what became of a request, or by another page than the step's."""
    is_of_a_form = any(each.top_level for each in evidence.hit) and not evidence.is_offline
    return not (is_of_a_form or evidence.faulted.onlookers or kind_of(evidence.faulted.faults[0]).leaves)


def _differs(evidence: Evidence) -> bool:
    """A healthy screen with a loader may not have been at its end, which only a second try can tell."""
    may_be_unfinished = any(node.is_marked_as_loader for node in evidence.healthy_change.added)
    return bool(evidence.lost or evidence.extra or evidence.news or evidence.failed_write or may_be_unfinished)


async def _again(trials: Trials, evidence: Evidence) -> tuple[Observation | None, tuple[Screen, ...]]:
    """A socket is live even beside a recording. What it has said since the last such try must not pass for news."""
    healthy, heard = evidence.healthy, evidence.step.socket_words - evidence.healthy_step.socket_words
    again, later = await _once(healthy, "again", lambda: trials.left_alone(healthy))
    if again and heard - again.socket_words and evidence.news:
        _shared[healthy].pop("again", None)
        return await _once(healthy, "again", lambda: trials.left_alone(healthy))
    return again, later


async def _pending(trials: Trials, evidence: Evidence) -> Observation | None:
    step, request = evidence.step, next(iter(evidence.lacking or evidence.broken), None)
    news = [screen.at for node, screen in evidence.news if node.block not in evidence.noise.blocks]
    if request is None or request.by_parser or step.step.overlaps or not (news or evidence.failed_write):
        return None
    hold_ms = _LONG_HOLD_MS if max(news, default=0) - request.started > PATIENCE_MS else SWEEP_DELAY_MS
    held = Fault(kind="delay", endpoint=request.endpoint, delay_ms=hold_ms, from_step=len(evidence.healthy.journey))
    trial = await _shared_trial(trials, (held,), evidence.healthy)
    return trial.last if trial.complete and any(each.injected for each in trial.last.exchanges) else None


async def _empty(trials: Trials, evidence: Evidence) -> Screen | None:
    healthy, step = evidence.healthy, evidence.step
    reads = frozenset(each.endpoint for each in evidence.broken or evidence.hit if each.role and not each.writes)
    if evidence.broken:
        unexplained = [*evidence.extra, *(node for node, _ in evidence.news if node.block not in evidence.noise.blocks)]
    else:
        waiting = screens_while_held(step)[-1:]
        unexplained = [node for each in waiting for node in evidence.noise.difference(evidence.expected, each).added]
        unexplained = [node for node in unexplained if node.text not in evidence.before.words]
    # An empty state stands where the rows would. A toast does not.
    is_in_place = any(
        node.is_text and not ("alert" in node.looks and "floating" in node.within) for node in unexplained
    )
    if not reads or step.step.overlaps or not is_in_place:
        return None
    return await _once(healthy, reads, lambda: trials.with_no_rows(healthy, reads))
