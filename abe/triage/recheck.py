"""Runs a stored reproduction again: for `abe replay`, for known findings, and on the base branch's app."""

from typing import TypeVar

from abe.config.settings import NamedJourney
from abe.gather.trials import Trials
from abe.imports import ImportedJourney
from abe.judge.causes import of_check
from abe.model.anomalies import Symptom
from abe.model.endpoints import origin, without_origin
from abe.model.errors import UsageError
from abe.model.faults import Fault
from abe.model.made_up_values import plain
from abe.model.report import Reproduction
from abe.model.stand_ins import filled, lost_token, names_needed
from abe.model.steps import Journey, Step
from abe.redaction import named_secrets
from abe.runtime.runtime import Runtime
from abe.triage.fixes import Verdict, verdict_on
from abe.triage.identity import signature, signatures
from abe.triage.migration import Today, as_of_today
from abe.triage.proof import IsIt, attempt_to_show

__all__ = ["Verdict", "recheck"]

Part = TypeVar("Part", Step, Fault, Symptom)


async def recheck(runtime: Runtime, reproduction: Reproduction, may_be_low: bool = True) -> Verdict:
    checked = {signature(of_check(check.name)) for check in runtime.settings.checks}
    if reproduction.symptom and reproduction.symptom.kind == "check" and reproduction.signature not in checked:
        return Verdict("impossible", "the settings have no check of that name; give those that do with --config")
    if lacking := sorted(names_needed(reproduction) - named_secrets(runtime.settings).keys()):
        return Verdict("impossible", f"the settings have no ${{{lacking[0]}}}")
    lost, journey = lost_token(reproduction), _moved(reproduction.journey, runtime)
    symptom = reproduction.symptom and _with_secrets(reproduction.symptom, runtime)
    faults = [_with_secrets(fault, runtime) for fault in reproduction.faults]
    reproduction = reproduction.model_copy(update={"faults": faults, "symptom": symptom})
    for step in (step for each in runtime.settings.journeys if type(each) is NamedJourney for step in each.steps):
        runtime.trust(runtime.resolve(step))
    for imported in (each for each in runtime.settings.journeys if isinstance(each, ImportedJourney)):
        if all(_is_recorded(step, imported, runtime) for step in journey):
            runtime.steps_by_journey.setdefault(imported.name, set()).update(map(plain, journey))

    trials, guess = Trials(runtime, "confirm", proves=True, find_ms=5000), as_of_today(reproduction)
    attempt = await attempt_to_show(trials, journey, guess.faults, _is_it(reproduction, guess), True)
    healthy = attempt.evidence.healthy if attempt.evidence else attempt.trial
    today = as_of_today(reproduction, healthy)
    if not attempt.case and (today.faults != guess.faults or (today.is_renamed and today != guess)):
        is_it = _is_it(reproduction, today)
        attempt = await attempt_to_show(trials, attempt.trial.journey, today.faults, is_it, True, healthy)
    refusal = next(reversed(runtime.rules.refused.values()), "")
    verdict = verdict_on(attempt, reproduction, today, may_be_low, refusal)
    if lost and verdict.outcome != "showed":
        return Verdict("impossible", f"{lost}; run ABE again to see whether the bug is still there")
    return verdict._replace(today=today if healthy.complete else None)


def _is_recorded(step: Step, imported: ImportedJourney, runtime: Runtime) -> bool:
    """The run has fitted the step to the page, so it may have any of the recorded selectors."""
    if step.url:
        return step.url in (runtime.url(""), *(runtime.resolve(each).url for each in imported.steps))
    alike = (each for each in imported.steps if (each.value, each.to) == (step.value, step.to))
    return any(
        step.selector in (each.selector, *imported.other_selectors.get(each.selector or "", ())) for each in alike
    )


def _is_it(reproduction: Reproduction, today: Today) -> IsIt:
    """A cell has no signature: any bug fails it."""
    wanted = set(map(signature, today.causes)) or {reproduction.signature}
    return lambda finding: not reproduction.signature or bool(wanted & signatures(finding))


def _with_secrets(part: Part, runtime: Runtime) -> Part:
    """Fills in `${NAME}` from the local settings alone. A password such as "admin" is also hidden in paths."""
    secrets = named_secrets(runtime.settings)
    return part.model_copy(update={name: filled(value, secrets) for name, value in part if isinstance(value, str)})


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
