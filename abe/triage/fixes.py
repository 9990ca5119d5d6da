"""What a new try of a finding's steps says of it. A bug that is merely not seen is not fixed."""

from typing import Literal, NamedTuple

from abe import faults
from abe.evidence.evidence import Evidence
from abe.evidence.observations import Observation
from abe.judge.answers import CannotTell, Violated
from abe.judge.cell import PROPERTIES, judge
from abe.model.anomalies import Finding, Symptom, SymptomKind
from abe.model.report import Reproduction
from abe.model.steps import Journey, without_impatience
from abe.triage.migration import Today
from abe.triage.proof import Attempt

_WITHHELD = "ABE withheld a write of these steps. On data that may change, give --writes all"
_SYMPTOMS: dict[str, tuple[SymptomKind, ...]] = {  # by the property that they violate
    "survives": ("hang", "crash", "status", "exception", "console", "blank", "text_shown"),
    "honest": ("false_success", "silent", "gone", "defaults", "polling_stopped", "dropped", "sent_early"),
    "once": ("duplicate", "redone"),
    "latest": ("older_saved", "text_shown", "missed_news"),
    "responsive": ("loader", "no_feedback"),
    "recovers": (
        "storm",
        "input_lost",
        "dead_control",
        "logged_out",
        "stale_message",
        "skipped_page",
        "lost_going_back",
    ),
    "your checks": ("check",),
}


class Verdict(NamedTuple):
    outcome: Literal["showed", "did_not_show", "impossible"]  # The last is for all that is neither bug nor fix.
    detail: str
    finding: Finding | None = None  # what showed
    today: Today | None = None  # once the steps have been taken on a healthy network


def verdict_on(attempt: Attempt, reproduction: Reproduction, today: Today, may_be_low: bool, refusal: str) -> Verdict:
    """Unless the bug `may_be_low`, something low of the same cause that breaks another property is not the bug.

    `refusal` is why the safety rules last left a control alone.
    """
    symptom, evidence = reproduction.symptom, attempt.evidence
    if attempt.case:
        finding = attempt.case.finding
        if evidence and finding.severity == "low" and not may_be_low and _doubt(evidence, symptom) is None:
            return Verdict("did_not_show", f"but something minor is left: {finding.seen}")
        is_other = symptom is not None and symptom.kind != finding.symptom.kind
        return Verdict("showed", f"in another form ({finding.severity}): " * is_other + finding.seen, finding)
    if not attempt.trial.complete:
        return _of_unfinished_steps(attempt, reproduction.journey, refusal)
    if not today.faults:
        doubt = _obstacle(attempt.trial.last, symptom)
        return Verdict("impossible", doubt) if doubt else Verdict("did_not_show", "all steps were carried out")
    if evidence is None or not _was_hit(evidence, today):
        done = faults.describe(today.faults[0])
        return Verdict(
            "impossible", f"the fault hit nothing (ABE {done}). If the request has changed, run ABE again to test it"
        )
    if doubt := _doubt(evidence, symptom):
        return Verdict("impossible", f"the fault hit, but {doubt}" + f". {_WITHHELD}" * evidence.is_withheld)
    coped = "the fault hit, and the app coped" if reproduction.signature else judge(evidence).verdict.note
    return Verdict("did_not_show", coped)


def _was_hit(evidence: Evidence, today: Today) -> bool:
    """A glob may go on hitting other requests when the one in question has moved."""
    blamed = {cause.subject for cause in today.causes if cause.kind in ("failure", "wait", "order")}
    if blamed and all(fault.pattern for fault in today.faults):
        return any(each.endpoint in blamed for each in evidence.hit)
    return evidence.was_hit


def _doubt(evidence: Evidence, symptom: Symptom | None) -> str | None:
    """Why the property that was violated is not seen to hold. A bug in another one does not stand in the way."""
    judgement = judge(evidence)
    if not judgement.findings:
        return judgement.verdict.note if judgement.verdict.reason else None
    if unclear := next((each for each in judgement.answers.values() if isinstance(each, CannotTell)), None):
        return unclear.reason
    own = [judgement.answers.get(name) for name, kinds in _SYMPTOMS.items() if not symptom or symptom.kind in kinds]
    others = [finding for each in own if isinstance(each, Violated) for finding in each.findings]
    # A page that froze, for one, is judged by that alone.
    was_judged = PROPERTIES.keys() <= judgement.answers.keys()
    if was_judged and not others:
        return None
    return f"another bug stood in the way: {(others or judgement.findings)[0].seen}"


def _obstacle(step: Observation, symptom: Symptom | None) -> str | None:
    """Why a step with no fault could not have shown the bug."""
    if step.guarded:
        return f"what the app did next {step.guarded[0]}"
    if step.is_cut_short:
        return _WITHHELD
    if step.rate_limited:
        return "the app answered 429"
    if step.hung or step.crashed:
        return "the page froze or crashed"
    document = step.document
    # Refusing a request is one way to mend a server error.
    least_wrong = 500 if symptom and symptom.kind == "status" else 400
    if document and (document.failed or document.status >= least_wrong):
        return f"the page did not load: {document.endpoint} answered {document.status or 'nothing'}"
    return None


def _of_unfinished_steps(attempt: Attempt, journey: Journey, refusal: str) -> Verdict:
    trial, evidence = attempt.trial, attempt.evidence
    if not trial.observations:
        return Verdict("impossible", "the page closed or never loaded")
    last, number = trial.last, len(trial.observations)
    # An earlier control that is disabled on a healthy network only keeps ABE from the bug.
    is_its_own = evidence is not None or number >= len(without_impatience(journey))
    if last.outcome == "disabled" and is_its_own:
        return Verdict("did_not_show", f"the control of step {number} is now disabled")
    if last.outcome == "missing" and last.step.overlaps and evidence and evidence.hit:
        return Verdict("did_not_show", f"the control of step {number} is now gone while the request waits")
    if last.outcome == "disabled":
        return Verdict("impossible", f"the control of step {number} is disabled, so the later steps were not taken")
    if last.outcome == "unsafe":
        return Verdict("impossible", f"the control of step {number} {refusal}")
    if last.outcome == "done":
        return Verdict("impossible", f"the page froze or closed at step {number}")
    wanted = " or no ".join(filter(None, (last.step.selector or last.step.url, last.step.to)))
    return Verdict("impossible", f"step {number} found no {wanted} to use")
