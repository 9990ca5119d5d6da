"""Cuts a case to the fewest steps and the one fault that still show it."""

import json
from collections.abc import Iterator
from dataclasses import replace

from abe.evidence.roles import carries
from abe.gather.trials import Trials
from abe.model.faults import Fault
from abe.model.made_up_values import plain
from abe.model.steps import Journey, Step
from abe.triage.proof import Case, attempt_to_show, same_bug_as

Candidate = tuple[Journey, tuple[Fault, ...]]
_MOST_TRIES = 25
_MOST_WRITING_TRIES = 8


def smaller(case: Case) -> Iterator[Candidate]:
    """Boldest first. The faulted steps at the end always stay."""
    journey, faults, steps = case.trial.journey, case.trial.faults, case.trial.observations
    # A dead link is mended by changing its address, so its steps must not find it by that.
    last = journey[-1]
    if case.finding.symptom.status in (404, 410) and last.label and (last.selector or "").startswith("a[href"):
        by_text = last.model_copy(update={"selector": f"a:has-text({json.dumps(last.label, ensure_ascii=False)})"})
        yield (*journey[:-1], by_text), faults
    if len(faults) > 1:
        yield from ((journey, (fault,)) for fault in faults)
    kept = len(journey) - min((fault.from_step for fault in faults), default=len(journey)) + 1
    free = len(journey) - kept

    def with_steps(shorter: Journey) -> Candidate:
        return shorter, tuple(fault.model_copy(update={"from_step": len(shorter) - kept + 1}) for fault in faults)

    # For a dead link or a server error, the link that leads there is part of the story.
    if free and kept == 1 and steps[-1].on_link and steps[-1].loaded and case.finding.type != "http_error":
        yield with_steps((Step.navigate(steps[-1].url),))
    for index in range(min(free, len(steps) - 1), 1, -1):
        if steps[index].url_before != steps[index - 1].url_before and steps[index].url_before.startswith("http"):
            yield with_steps((Step.navigate(steps[index].url_before), *journey[index:]))
    if free and "?" in (opening := journey[0].url or ""):
        yield with_steps((Step.navigate(opening.partition("?")[0]), *journey[1:]))
    # Of a form that was filled in and sent several times, the last time is what counts.
    controls = [(step.action_type, step.url, step.selector, step.frame) for step in journey]
    last_uses = [
        step for index, step in enumerate(journey) if index >= free or controls[index] not in controls[index + 1 :]
    ]
    if len(last_uses) < len(journey) and last_uses[0] == journey[0]:
        yield with_steps(tuple(last_uses))
    writes = [each for step in steps[-kept:] for each in step.asked if each.writes and faults]
    sent = {step.value for step in journey if step.value and any(carries(each, step.value) for each in writes)}
    size = free - 1
    while size >= 1:
        for start in range(1, free - size + 1, size):
            # A report with its form filled in is easier to believe, and each try of it saves a record.
            if not any(step.value in sent for step in journey[start : start + size]):
                yield with_steps((*journey[:start], *journey[start + size :]))
        size //= 2


async def shrink(quick: Trials, proofs: Trials, case: Case) -> Case | None:
    """Searches with the shortcuts, and proves the smallest that it finds without them."""
    writes, is_it, smallest = (case.twin or case.trial).writes, same_bug_as(case.finding), case
    if (case.twin or case.trial).deletes:
        return None  # Each try would cost a record.
    tried: set[Candidate] = set()
    while len(tried) < (_MOST_WRITING_TRIES if writes else _MOST_TRIES):
        if not (candidate := next((each for each in smaller(smallest) if _plain(each) not in tried), None)):
            break
        tried.add(_plain(candidate))
        shown = (await attempt_to_show(quick, *candidate, is_it, writes)).case
        if shown and shown.finding.severity == case.finding.severity:
            smallest = shown
    if smallest is case:
        return None
    shown = (await attempt_to_show(proofs, smallest.trial.journey, smallest.trial.faults, is_it, writes)).case
    if shown is None or shown.finding.severity != case.finding.severity:
        return None
    return replace(
        case, finding=replace(shown.finding, cause=case.finding.cause), trial=shown.trial, evidence=shown.evidence
    )


def _plain(candidate: Candidate) -> Candidate:
    return tuple(map(plain, candidate[0])), candidate[1]
