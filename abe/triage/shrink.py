"""Cuts a case to the fewest steps and the one fault that still show it."""

import json
from collections.abc import Callable, Iterator
from dataclasses import replace

from abe.experiments.lab import Lab
from abe.model.faults import Fault
from abe.model.steps import Journey, Step
from abe.triage.proof import Case, attempt_to_show, same_bug_as

Candidate = tuple[Journey, tuple[Fault, ...]]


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
    size = free - 1
    while size >= 1:
        for start in range(1, free - size + 1, size):
            yield with_steps((*journey[:start], *journey[start + size :]))
        size //= 2


async def shrink(lab: Lab, case: Case, on_progress: Callable[[Case], None]) -> None:
    tried: set[Candidate] = set()
    is_it = same_bug_as(case.finding)
    while candidate := next((each for each in smaller(case) if each not in tried), None):
        tried.add(candidate)
        shown = (await attempt_to_show(lab, *candidate, is_it, resets=case.trial.writes)).case
        if shown and shown.finding.severity == case.finding.severity:
            case = replace(shown, finding=replace(shown.finding, cause=case.finding.cause))
            on_progress(case)
