"""Runs a stored reproduction again: for `abe replay`, for known findings, and on the base branch's app."""

import re
from typing import Literal, NamedTuple, TypeVar

from abe.config.settings import NamedJourney
from abe.gather.trials import Trials
from abe.judge.causes import of_check
from abe.model.anomalies import Finding
from abe.model.endpoints import origin, without_origin
from abe.model.errors import UsageError
from abe.model.faults import Fault
from abe.model.report import Reproduction
from abe.model.steps import Journey, Step
from abe.redaction import named_secrets
from abe.runtime.runtime import Runtime
from abe.triage.identity import signature, signatures
from abe.triage.proof import attempt_to_show

Part = TypeVar("Part", Step, Fault)


class Verdict(NamedTuple):
    outcome: Literal["showed", "did_not_show", "impossible"]
    detail: str


async def recheck(runtime: Runtime, reproduction: Reproduction, may_be_low: bool = True) -> Verdict:
    checked = {signature(of_check(check.name)) for check in runtime.settings.checks}
    if reproduction.symptom and reproduction.symptom.kind == "check" and reproduction.signature not in checked:
        return Verdict("impossible", "the settings have no check of that name; give those that do with --config")
    journey = _moved(reproduction.journey, runtime)
    faults = [_with_secrets(fault, runtime) for fault in reproduction.faults]
    for step in (step for each in runtime.settings.journeys if type(each) is NamedJourney for step in each.steps):
        runtime.trust(runtime.resolve(step))

    def is_it(finding: Finding) -> bool:
        return reproduction.signature in signatures(finding) and (may_be_low or finding.severity != "low")

    attempt = await attempt_to_show(Trials(runtime, "confirm", proves=True, find_ms=5000), journey, faults, is_it, True)
    if attempt.case:
        return Verdict("showed", attempt.case.finding.seen)
    trial = attempt.trial
    if trial.complete:
        return Verdict("did_not_show", "all steps were carried out")
    if not trial.observations:
        return Verdict("impossible", "the page closed or never loaded")
    last, number = trial.last, len(trial.observations)
    if last.outcome == "disabled" or last.step.overlaps:
        return Verdict("did_not_show", f"the control of step {number} is now {last.outcome}")
    if last.outcome == "unsafe":
        return Verdict("impossible", f"the control of step {number} {list(runtime.rules.refused.values())[-1]}")
    if last.outcome == "done":
        return Verdict("impossible", f"the page froze or closed at step {number}")
    return Verdict("impossible", f"step {number} found no {last.step.selector or last.step.url} to use")


def _with_secrets(part: Part, runtime: Runtime) -> Part:
    """Fills in `${NAME}` from the local settings alone. A password such as "admin" is also hidden in paths."""
    secrets = named_secrets(runtime.settings)
    texts = {name: value for name, value in part if isinstance(value, str)}
    filled = {
        name: re.sub(r"\$\{(\w+)\}", lambda found: secrets.get(found[1], found[0]), text)
        for name, text in texts.items()
    }
    return part.model_copy(update=filled)


def _moved(journey: Journey, runtime: Runtime) -> Journey:
    """The steps on this run's app."""
    home = origin(journey[0].url or "")
    if journey[0].action_type != "navigate":
        raise UsageError("The report's first step opens no page. Use a report that ABE wrote.")

    def move(step: Step) -> Step:
        if step.url and origin(step.url) == home:
            step = step.model_copy(update={"url": runtime.address.origin + without_origin(step.url)})
        if step.action_type == "navigate" and not runtime.rules.may_visit(step.url or ""):
            raise UsageError(f"The report leads to another origin, {origin(step.url or '')}. Add it to allow.origins.")
        return _with_secrets(step, runtime)

    return tuple(map(move, journey))
