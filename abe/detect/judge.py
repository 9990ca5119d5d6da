"""Runs the detectors, and keeps one finding for each cause."""

import dataclasses
from collections.abc import Callable, Collection, Iterable, Iterator

from abe.detect import (
    breakage,
    causes,
    duplicate_submission,
    false_success,
    freeze,
    garbled_content,
    http_error,
    input_lost,
    no_feedback,
    no_recovery,
    retry_storm,
    script_errors,
    silent_failure,
    stale_response,
    stuck_loading,
)
from abe.detect.pair import Pair
from abe.model.anomalies import Cause, Finding
from abe.model.observations import Observation, Trial

_LAZY_SCRIPTS = causes.of_failure("lazy scripts")
_ONLY_ONCE_IT_GAVE_UP = ("stuck_loading", "silent_failure", "no_recovery")
COMPARING: tuple[Callable[[Pair], Iterator[Finding]], ...] = (
    breakage.detect,
    duplicate_submission.detect,
    false_success.detect,
    retry_storm.detect,
    stale_response.detect,
    garbled_content.detect,
    stuck_loading.detect,
    input_lost.detect,
    no_recovery.detect,
    silent_failure.detect,
    no_feedback.detect,
)


def judge_step(observation: Observation, typed: Collection[str]) -> list[Finding]:
    """What needs no comparison. `typed` holds the values that ABE has put into the app."""
    if observation.guarded:
        return []  # The app was stopped halfway, so what followed is ABE's doing.
    return one_per_cause(
        [
            *freeze.detect(observation),
            *http_error.detect(observation, typed),
            *script_errors.exceptions(observation, typed),
            *script_errors.logged(observation, typed),
        ]
    )


def judge_fault(trial: Trial, twin: Trial, typed: Collection[str]) -> list[Finding]:
    """What the last step shows with its faults and not in `twin`, the same steps on a healthy network."""
    pair, step = Pair(trial, twin), trial.last
    usual = {finding.cause for each in twin.observations for finding in judge_step(each, typed)}
    facts = [finding for finding in judge_step(step, typed) if finding.cause not in usual]
    if step.hung or step.crashed:
        return facts
    if step.guarded:
        return list(no_recovery.detect(pair)) if trial.recovery and trial.recovery.logged_out else []
    document_failed = any(each.top_level and each.error for each in step.exchanges)
    if not step.after or step.after.browser_error or document_failed or not twin.last.after:
        return []
    # Once a request has failed, errors are symptoms of that, and `breakage` tells of them.
    any_failed = any(each.made_to_fail for done in trial.observations for each in done.exchanges)
    facts = [] if any_failed or pair.offline else [dataclasses.replace(each, hard_fact=False) for each in facts]
    findings = [*facts, *(finding for detect in COMPARING for finding in detect(pair))]
    if pair.broken and all(each.kind == "script" and not each.own for each in pair.broken):
        # A third party may be unreachable, as long as it does not take the page with it.
        findings = [
            each for each in findings if each.severity != "low" and (pair.missing or each.symptom.kind == "blank")
        ]
    if pair.is_still_trying:
        findings = [each for each in findings if each.type not in _ONLY_ONCE_IT_GAVE_UP]
    findings = one_per_cause(findings)
    if pair.broken and all(each.is_lazy_script for each in pair.broken):
        # The bundler's loader throws alike for every chunk, so where that is all, the chunks are one cause.
        findings = [
            dataclasses.replace(each, cause=_LAZY_SCRIPTS, suspects=()) if each.type == "js_exception" else each
            for each in findings
        ]
    return findings


def one_per_cause(findings: Iterable[Finding]) -> list[Finding]:
    kept: dict[Cause, Finding] = {}
    for finding in sorted(findings, key=lambda each: each.rank):
        first = kept.setdefault(finding.cause, finding)
        if finding.symptom.kind != first.symptom.kind and finding.seen not in first.also:
            kept[finding.cause] = dataclasses.replace(first, also=(*first.also, finding.seen))
    return list(kept.values())
