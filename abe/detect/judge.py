"""Runs the detectors, and keeps one finding for each cause."""

import dataclasses
import importlib
import pkgutil
from collections.abc import Collection, Iterable

from abe import detect
from abe.detect import causes, check_failed, no_recovery
from abe.detect.pair import Pair
from abe.model.anomalies import ANOMALY_TYPES, SEVERITIES, About, AnomalyType, Cause, Finding
from abe.model.observations import Observation, Trial
from abe.model.roles import adopt_roles

_FILES = [each.name for each in pkgutil.iter_modules(detect.__path__) if each.name not in ("judge", "verdict")]
_DETECTORS = [each for name in _FILES if hasattr(each := importlib.import_module(f"abe.detect.{name}"), "TYPES")]
ABOUT: dict[AnomalyType, About] = {
    name: each.TYPES[name] for name in ANOMALY_TYPES for each in _DETECTORS if name in each.TYPES
}
_LAZY_SCRIPTS = causes.of_failure("lazy scripts")
_ONLY_ONCE_IT_GAVE_UP = ("stuck_loading", "silent_failure", "no_recovery")


def judge_step(observation: Observation, typed: Collection[str]) -> list[Finding]:
    """What needs no comparison. `typed` holds the values that ABE has put into the app."""
    if observation.guarded or observation.rate_limited:
        return []  # The app was stopped halfway, so what followed is ABE's doing.
    inspecting = [each.inspect for each in _DETECTORS if hasattr(each, "inspect")]
    return one_per_cause((finding for inspect in inspecting for finding in inspect(observation, typed)), [observation])


def judge_fault(trial: Trial, twin: Trial, typed: Collection[str]) -> list[Finding]:
    """What the last step shows with its faults and not in `twin`, the same steps on a healthy network."""
    adopt_roles(trial.observations, twin)
    pair, step = Pair(trial, twin), trial.last
    usual = {finding.cause for each in twin.observations for finding in judge_step(each, typed)}
    facts = [finding for finding in judge_step(step, typed) if finding.cause not in usual]
    if step.hung or step.crashed:
        return facts
    if step.guarded:
        return list(no_recovery.compare(pair)) if trial.recovery and trial.recovery.logged_out else []
    document_failed = any(each.top_level and each.error for each in step.exchanges)
    if step.rate_limited or not step.after or step.after.browser_error or document_failed or not twin.last.after:
        return []
    # Once a request has failed, errors are symptoms of that, and `breakage` tells of them.
    any_failed = any(each.made_to_fail for done in trial.observations for each in done.exchanges)
    facts = [] if any_failed or pair.offline else [dataclasses.replace(each, hard_fact=False) for each in facts]
    comparing = [each.compare for each in _DETECTORS if hasattr(each, "compare")]
    findings = [*facts, *(finding for compare in comparing for finding in compare(pair))]
    findings = [_no_worse_than(each, pair) for each in findings if each.type in (pair.kind.only_shows or ANOMALY_TYPES)]
    if pair.broken and all(each.kind == "script" and not each.own for each in pair.broken):
        # A third party may be unreachable, as long as it does not take the page with it.
        findings = [
            each for each in findings if each.severity != "low" and (pair.missing or each.symptom.kind == "blank")
        ]
    if pair.is_still_trying:
        findings = [each for each in findings if each.type not in _ONLY_ONCE_IT_GAVE_UP]
    findings = one_per_cause([*check_failed.under_fault(pair), *findings], [*trial.observations, twin.last])
    if pair.broken and all(each.is_lazy_script for each in pair.broken):
        # The bundler's loader throws alike for every chunk, so where that is all, the chunks are one cause.
        findings = [
            dataclasses.replace(each, cause=_LAZY_SCRIPTS, suspects=()) if each.type == "js_exception" else each
            for each in findings
        ]
    return findings


def _no_worse_than(finding: Finding, pair: Pair) -> Finding:
    return dataclasses.replace(finding, severity=min(finding.severity, pair.kind.worst, key=SEVERITIES.index))


def one_per_cause(findings: Iterable[Finding], steps: Iterable[Observation]) -> list[Finding]:
    kept: dict[Cause, Finding] = {}
    for finding in sorted(findings, key=lambda each: each.rank):
        first = kept.setdefault(finding.cause, finding)
        if finding.symptom.kind != first.symptom.kind and finding.seen not in first.also:
            kept[finding.cause] = dataclasses.replace(first, also=(*first.also, finding.seen))
    exchanges = (each for step in steps for each in step.exchanges if kept and each.first_name != each.endpoint)
    first_names = tuple({each.endpoint: each.first_name for each in exchanges if each.first_name}.items())
    return [dataclasses.replace(each, first_names=first_names) for each in kept.values()]
