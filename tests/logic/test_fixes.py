"""When a bug that did not show counts as fixed, on saved evidence."""

from dataclasses import replace

import pytest

from abe.evidence.observations import Exchange, Observation, Trial
from abe.judge.causes import of_failure
from abe.judge.cell import judge
from abe.model.anomalies import Symptom
from abe.model.faults import Fault
from abe.model.report import RecordedStep, Reproduction
from abe.model.steps import Step
from abe.triage.fixes import verdict_on
from abe.triage.migration import Today
from abe.triage.proof import Attempt, Case
from tests.apps.catalogue import ON_A_BAD_NETWORK
from tests.logic.saved import end_with, saved, text

OPEN, CLICK = Step.navigate("http://app/"), Step(action_type="click", selector="button")


def verdict(attempt, symptom, may_be_low=True, today=None):
    steps = [RecordedStep(step=number, **step.model_dump()) for number, step in enumerate(attempt.trial.journey, 1)]
    reproduction = Reproduction(seed=1, steps=steps, symptom=symptom)
    return verdict_on(attempt, reproduction, today or Today(attempt.trial.faults), may_be_low, "")


def unshown(evidence):
    return Attempt(None, evidence.faulted, replace(evidence))


@pytest.mark.parametrize("name", ON_A_BAD_NETWORK)
def test_a_twin_is_fixed_and_the_bug_under_another_id_is_not(name):
    symptom = judge(saved(name, "bug")).findings[0].symptom
    outcomes = [verdict(unshown(saved(name, half)), symptom).outcome for half in ("twin", "bug")]
    assert outcomes == ["did_not_show", "impossible"]


def test_an_unclear_screen_is_no_fix():
    evidence = end_with(saved("list_of_files_stays_empty", "bug"), text("The archive is in the basement"))
    outcome, detail, *_ = verdict(unshown(evidence), Symptom(kind="silent"))
    assert (outcome, "The archive" in detail) == ("impossible", True)


def test_a_bug_of_another_cause_and_property_does_not_hide_a_fix():
    assert verdict(unshown(saved("retries_without_pause", "bug")), Symptom(kind="blank")).outcome == "did_not_show"


@pytest.mark.parametrize(
    ("left", "was", "outcome"),
    [
        ("save_fails_silently", "exception", "showed"),
        ("tick_goes_only_with_the_next_read", "false_success", "showed"),  # low, and still not honest
        ("message_outlives_the_retry", "silent", "did_not_show"),  # low, and honest now
    ],
)
def test_a_lesser_bug_of_the_same_cause(left, was, outcome):
    evidence = saved(left, "bug")
    finding = judge(evidence).findings[0]
    attempt = Attempt(Case(finding, evidence.faulted, evidence), evidence.faulted, evidence)
    answer = verdict(attempt, Symptom(kind=was), may_be_low=False)
    assert (answer.outcome, finding.seen in answer.detail) == (outcome, True)


def test_a_glob_must_hit_the_request_that_was_blamed():
    evidence, faults = saved("save_fails_silently", "twin"), (Fault(kind="unavailable", pattern="**/api/**"),)
    outcomes = [
        verdict(unshown(evidence), Symptom(kind="silent"), today=Today(faults, cause, frozenset([cause]))).outcome
        for cause in map(of_failure, (evidence.hit[0].endpoint, "POST /api/moved"))
    ]
    assert outcomes == ["did_not_show", "impossible"]


def answering(status):
    return [Exchange("http://app/", "GET", "document", "GET /", 0, top_level=True, status=status)]


@pytest.mark.parametrize(
    ("symptom", "step", "outcome"),
    [
        ("exception", {"exchanges": answering(200)}, "did_not_show"),
        ("exception", {"exchanges": answering(404)}, "impossible"),
        ("status", {"exchanges": answering(400)}, "did_not_show"),
        ("status", {"exchanges": answering(502)}, "impossible"),
        ("exception", {"guarded": ["logs out"]}, "impossible"),
        ("exception", {"rate_limited": True}, "impossible"),
        ("exception", {"hung": True}, "impossible"),
    ],
)
def test_with_no_fault_the_step_must_have_had_its_chance(symptom, step, outcome):
    trial = Trial((OPEN,), observations=[Observation(OPEN, 0, **step)])
    assert verdict(Attempt(None, trial), Symptom(kind=symptom)).outcome == outcome


@pytest.mark.parametrize(("later", "outcome"), [((), "did_not_show"), ((CLICK,), "impossible")])
def test_only_its_own_control_mends_it_by_being_disabled(later, outcome):
    steps = [Observation(OPEN, 0), Observation(CLICK, 0, outcome="disabled")]
    assert verdict(Attempt(None, Trial((OPEN, CLICK, *later), observations=steps)), None).outcome == outcome
