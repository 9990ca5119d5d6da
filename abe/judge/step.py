"""What one step shows by itself, with nothing to compare it with."""

import dataclasses
from collections.abc import Collection, Iterable, Iterator

from abe.evidence.observations import Observation
from abe.judge import causes, http_errors, script_errors
from abe.judge.phrases import quoted
from abe.model.anomalies import Cause, Finding, Symptom


def judge_step(observation: Observation, typed: Collection[str]) -> list[Finding]:
    """`typed` holds the values that ABE has put into the app."""
    if observation.guarded or observation.rate_limited or observation.is_cut_short:
        return []  # The app was stopped halfway, so what followed is ABE's doing.
    found = [
        *frozen(observation),
        *http_errors.inspect(observation, typed),
        *script_errors.inspect(observation, typed),
        *failed_checks(observation),
    ]
    return one_per_cause(found)


def frozen(observation: Observation) -> Iterator[Finding]:
    why = "The tab is lost, with whatever was unsaved in it."
    if observation.crashed:
        yield Finding(
            "page_crash", "critical", causes.of_freeze(observation), "the tab crashed", why, Symptom(kind="crash")
        )
    elif observation.hung:
        seen = "the page froze and stopped answering"
        yield Finding("page_hang", "critical", causes.of_freeze(observation), seen, why, Symptom(kind="hang"))


def failed_checks(observation: Observation) -> Iterator[Finding]:
    for check in observation.failed_checks:
        yield Finding(
            "check_failed",
            check.severity,
            causes.of_check(check.name),
            f"the check {quoted([check.name], length=120)} was false",
            "The settings give this check that severity.",
            Symptom(kind="check", texts=[check.expression]),
        )


def one_per_cause(findings: Iterable[Finding]) -> list[Finding]:
    kept: dict[Cause, Finding] = {}
    for finding in sorted(findings, key=lambda each: each.rank):
        first = kept.setdefault(finding.cause, finding)
        if finding.symptom.kind != first.symptom.kind and finding.seen not in first.also:
            kept[finding.cause] = dataclasses.replace(first, also=(*first.also, finding.seen))
    return list(kept.values())
