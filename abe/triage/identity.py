"""The id of a bug. Users store ids, so this recipe never changes. Names of endpoints may: see `migration`."""

import hashlib
import json
from collections.abc import Collection
from dataclasses import dataclass

from abe.evidence.evidence import screens_while_held
from abe.evidence.screen import without_figures
from abe.judge import causes
from abe.model.anomalies import Cause, Finding
from abe.model.endpoints import fold_names, page_family
from abe.model.made_up_values import without_words
from abe.triage.proof import Case

_OF_AN_ENDPOINT = ("server error", "parameter", "failure", "wait", "order", "leaving", "freeze")


def signature(cause: Cause) -> str:
    """Of the cause exactly as one journey shows it, which is all that a replay can know."""
    return hashlib.sha256(f"{cause.kind}\n{cause.subject}".encode(errors="replace")).hexdigest()[:16]


def signatures(finding: Finding) -> set[str]:
    possible = (finding.cause, *map(causes.of_failure, finding.suspects))
    return set(map(signature, possible))


def anomaly_id(cause: Cause, record_names: Collection[str] = ()) -> str:
    """`record_names` are parts of paths that name data, so that `/users/ana` and `/users/bo` fail as one."""
    if cause.kind in _OF_AN_ENDPOINT:
        cause = Cause(cause.kind, fold_names(cause.subject, record_names))
    return f"anom_{signature(cause)[:8]}"


def mend_signature(case: Case) -> str:
    """The same for findings that one change would mend: that of one statement, one handler or one screen."""
    finding = case.finding
    about = [finding.symptom.kind, *([finding.mend] if finding.mend else _broken_screen(case))]
    return hashlib.sha256(json.dumps(about).encode()).hexdigest()[:16] if about[1:] else ""


def _broken_screen(case: Case) -> list[str]:
    """Whichever of a step's reads has failed. Each write has a handler of its own."""
    finding, evidence = case.finding, case.evidence
    if evidence is None or finding.cause.kind not in ("failure", "wait") or any(each.writes for each in evidence.hit):
        return []
    kind, step = finding.symptom.kind, case.trial.journey[-1]
    if kind == "blank" and evidence.is_load:
        return [page_family(step.url or evidence.step.url)]
    blamed = [each for each in evidence.healthy_step.exchanges if each.endpoint == finding.cause.subject]
    if kind in ("silent", "no_feedback", "blank", "exception") and any(
        each.is_lazy_script and each.own for each in blamed
    ):
        return ["lazy scripts"]  # One handler in the app's router would speak for them all.
    left = (
        next(iter(screens_while_held(evidence.step)[-1:]), evidence.final) if kind == "no_feedback" else evidence.final
    )
    texts = sorted({without_words(without_figures(node.text)) for node in evidence.noise.steady(left.texts)})
    page, has_moved = (
        page_family(evidence.healthy_step.url),
        evidence.healthy_step.url != evidence.healthy_step.url_before,
    )
    # A page that says nothing of its reads needs one state for failing, or for waiting, whichever of them it is.
    return [page, "" if has_moved else step.label or "", *([] if kind in ("silent", "no_feedback") else texts)]


@dataclass(frozen=True)
class Identity:
    id: str  # from the finding's own journey alone
    same: frozenset[str]  # ids that this run takes for the same cause
    mend: str
    call: str  # One action of the server may be named for several controls.


def identify(case: Case, all_names: Collection[str]) -> Identity:
    cause = case.finding.cause
    calls = (each.call for step in case.trial.observations for each in step.exchanges if each.endpoint == cause.subject)
    # Without the names that only a request has shown, it has the id that an earlier release gave it.
    listed = [name for name in case.names if "/" not in name]
    return Identity(
        anomaly_id(cause, case.names),
        frozenset(anomaly_id(cause, names) for names in (case.names, all_names, listed)),
        mend_signature(case),
        next((f"{cause.kind} {call}" for call in calls if call), ""),
    )
