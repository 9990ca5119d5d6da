"""The rule for a cell: failed if any property is violated, handled if all that apply hold, and otherwise unclear."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from abe import faults
from abe.evidence.evidence import Evidence
from abe.evidence.observations import Exchange, Observation
from abe.judge import honest, latest, leaving, once, recovers, responsive, standard, survives, words
from abe.judge.answers import Answer, CannotTell, Holds, Violated, violated
from abe.judge.reading import Reading
from abe.judge.step import failed_checks, frozen, one_per_cause
from abe.model.anomalies import ANOMALY_TYPES, SEVERITIES, Finding
from abe.model.steps import repeats_last_step
from abe.model.summary import Reason

PROPERTIES: dict[str, Callable[[Reading], Answer]] = {
    "honest": honest.judge,  # The first that has something to say gives the cell its note.
    "once": once.judge,
    "latest": latest.judge,
    "responsive": responsive.judge,
    "recovers": recovers.judge,
    "survives": survives.judge,
}


class Verdict(NamedTuple):
    note: str
    reason: Reason | None = None  # None where there is a verdict


UNFINISHED = Verdict("the page had not finished loading on a healthy network either", "unclear")
NOT_APPLICABLE = Verdict("a second tab does not show that save even with its socket up", "not_sent")


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    findings: list[Finding] = field(default_factory=list)  # the worst first
    answers: Mapping[str, Answer] = field(default_factory=dict)

    @property
    def outcome(self) -> str:
        return "failed" if self.findings else self.verdict.reason or "handled"


def healthy_trouble(healthy: Observation, endpoint: str) -> Verdict | None:
    """Why no fault on the endpoint could be judged by this healthy half."""
    if not any(each.endpoint == endpoint for each in healthy.exchanges):
        return Verdict("the step did not send the request again", "not_sent")
    return Verdict(why, "unclear") if (why := standard.refusal(healthy, endpoint)) else None


def judge(evidence: Evidence, endpoint: str | None = None) -> Judgement:
    """`endpoint` is that of the cell, where the fault may hit several."""
    if not evidence.faulted.observations:
        return Judgement(Verdict("the page closed or never loaded", "unreachable"))
    reading, step = Reading(evidence), evidence.step
    if repeats_last_step(evidence.faulted.journey) and step.step.overlaps and step.outcome != "done" and evidence.hit:
        return _by_the_rule(evidence, {"once": once.judge(reading)})
    is_warned = evidence.is_cut_off or (step.step.overlaps and reading.kind.column == "leave" and bool(evidence.hit))
    if step.outcome == "disabled" and is_warned and len(evidence.faulted.observations) == len(evidence.faulted.journey):
        return _by_the_rule(evidence, {"honest": Holds("the control was disabled meanwhile")})
    if not evidence.faulted.complete:
        return Judgement(Verdict("its control could not be used again", "unreachable"))
    if step.hung or step.crashed:
        is_usual = evidence.healthy_step.hung or evidence.healthy_step.crashed
        answer = CannotTell("the page freezes on a healthy network too") if is_usual else violated(*frozen(step))
        return _by_the_rule(evidence, {"survives": answer})
    if not evidence.was_hit:
        return Judgement(Verdict("the fault hit no request", "not_sent"))
    met = {each.endpoint for each in (*evidence.hit, *evidence.unsent)}
    if evidence.is_offline and endpoint and endpoint not in met:
        return Judgement(Verdict("offline, the step did not get as far as this request", "not_sent"))
    if step.guarded:
        if finding := recovers.logged_out(reading):
            return _by_the_rule(evidence, {"recovers": violated(finding)})
        return Judgement(Verdict(f"what the app did next {step.guarded[0]}", "unsafe"))
    if onlookers := evidence.faulted.onlookers:
        news = latest.of_missed_news(reading, onlookers)
        return _by_the_rule(evidence, {"latest": news}) if news else Judgement(NOT_APPLICABLE)
    if form := evidence.failed_form:  # What shows then is the gateway's page, which is not the app's to mend.
        return _by_the_rule(evidence, {"recovers": recovers.after_going_back(reading, form)})
    if reading.kind.column == "leave":
        return _by_the_rule(evidence, {"honest": leaving.judge(reading)})
    if why := _obstacle(evidence):
        return Judgement(Verdict(why, "unclear"))
    if any(each.top_level for each in evidence.hit) and step.step.overlaps:
        return _by_the_rule(evidence, {"once": once.judge(reading)})
    answers = {name: _fair_to_the_app(reading, answer(reading)) for name, answer in PROPERTIES.items()}
    return _by_the_rule(evidence, {**answers, "your checks": _own_checks(evidence)})


def _obstacle(evidence: Evidence) -> str | None:
    step = evidence.step
    document_failed = any(each.top_level and each.error for each in step.exchanges)
    if step.rate_limited or not step.after or step.after.is_browser_error or document_failed:
        return "the page that followed did not load"
    if not evidence.is_withheld and standard.is_unfinished(evidence):
        return UNFINISHED.note
    if step.held_back:
        return f"the app then sent {step.held_back[0]}, which ABE kept from the server" if not evidence.broken else None
    refusals = (standard.refusal(evidence.healthy_step, each.endpoint) for each in evidence.lacking)
    return next(filter(None, refusals), None)


def _fair_to_the_app(reading: Reading, answer: Answer) -> Answer:
    """A rare fault may accuse only of some things, and not as gravely. Harm that it may not report is no pass."""
    if not isinstance(answer, Violated):
        return answer
    kind = reading.kind
    if waiting := _still_awaited(reading.evidence):
        return CannotTell(f"the page may have been waiting for {waiting.endpoint}, which ABE withheld")
    if reading.lacks_the_app_itself:
        why = "No app can run without its own script, but its HTML could say so."
        return violated(*(replace(each, severity="low", why=why, mend="the start") for each in answer.findings))
    fair = [each for each in answer.findings if each.type in (kind.only_shows or ANOMALY_TYPES)]
    milder = (replace(each, severity=min(each.severity, kind.worst, key=SEVERITIES.index)) for each in fair)
    if not fair and all(each.severity == "low" for each in answer.findings):
        return Holds()
    return violated(*milder) or CannotTell(f"{answer.findings[0].seen}, which this fault does not report")


def _still_awaited(evidence: Evidence) -> Exchange | None:
    """A withheld write beside the failed request, or after it. Nobody waits for the report of an error."""
    usual = {each.endpoint for each in evidence.healthy_step.exchanges if each.withheld}
    new = [each for each in evidence.step.exchanges if each.withheld and each.own and each.endpoint not in usual]
    beside = evidence.step.withheld if evidence.broken else []
    return next((each for each in (*beside, *new) if not words.REPORTS_AN_ERROR.search(each.endpoint)), None)


def _own_checks(evidence: Evidence) -> Answer:
    """The team's rules hold whatever the fault."""
    if evidence.is_withheld and not (evidence.broken or evidence.unsent):
        return None  # The step has not ended.
    usual = {finding.cause for each in evidence.healthy.observations for finding in failed_checks(each)}
    done = faults.describe(evidence.faulted.faults[0])
    new = [each for each in failed_checks(evidence.step) if each.cause not in usual]
    return violated(*(replace(each, seen=f"{each.seen} after ABE {done}") for each in new))


def _by_the_rule(evidence: Evidence, answers: Mapping[str, Answer]) -> Judgement:
    found = [finding for each in answers.values() if isinstance(each, Violated) for finding in each.findings]
    if findings := one_per_cause(found):
        return Judgement(Verdict(findings[0].seen), findings, answers)
    doubt = next((each.reason for each in answers.values() if isinstance(each, CannotTell)), None)
    note = next((each.note for each in answers.values() if isinstance(each, Holds) and each.note), None)
    if doubt or not note:
        return Judgement(Verdict(doubt or "nothing showed whether the app had coped", "unclear"), [], answers)
    return Judgement(Verdict(note), [], answers)
