"""The id of a bug. Users store ids, so this recipe never changes."""

import hashlib
import json
from collections.abc import Collection
from dataclasses import dataclass

from abe.detect import causes
from abe.detect.pair import Pair, fold, folded
from abe.model.anomalies import Cause, Finding
from abe.model.endpoints import fold_names, page_family
from abe.model.made_up_values import without_words
from abe.model.observations import Loader
from abe.triage.proof import Case

_OF_AN_ENDPOINT = ("server error", "parameter", "failure", "wait", "order", "freeze")


def signature(cause: Cause) -> str:
    """Of the cause exactly as one journey shows it, which is all that a replay can know."""
    return hashlib.sha256(f"{cause.kind}\n{cause.subject}".encode()).hexdigest()[:16]


def _first_named(cause: Cause, finding: Finding) -> Cause:
    endpoint, mark, parameter = cause.subject.partition("?")
    return Cause(cause.kind, dict(finding.first_names).get(endpoint, endpoint) + mark + parameter)


def signatures(finding: Finding) -> set[str]:
    possible = (finding.cause, *map(causes.of_failure, finding.suspects))
    return {signature(each) for cause in possible for each in (cause, _first_named(cause, finding))}


def anomaly_id(cause: Cause, record_names: Collection[str] = ()) -> str:
    """`record_names` are parts of paths that name data, so that `/users/ana` and `/users/bo` fail as one."""
    if cause.kind in _OF_AN_ENDPOINT:
        cause = Cause(cause.kind, fold_names(cause.subject, record_names))
    return f"anom_{signature(cause)[:8]}"


def screen_signature(case: Case) -> str:
    """The same where one step ends in the same broken screen, whichever of its reads has failed."""
    finding = case.finding
    if case.twin is None or finding.cause.kind not in ("failure", "wait") or case.trial.last.after is None:
        return ""
    pair = Pair(case.trial, case.twin)
    if any(each.writes and each.injected for step in case.trial.observations for each in step.exchanges):
        return ""
    step, symptom = case.trial.journey[-1], finding.symptom
    waits = symptom.kind == "no_feedback"
    # A loader may tell how far the app had come, and that is no other bug.
    passing = {fold(text) for text in pair.final.words for loader in pair.final.loaders if text[:40] in loader.text}
    passing |= set(map(fold, symptom.texts)) if symptom.kind == "loader" else set()
    passing |= folded(case.twin.replayed) - folded([pair.expected])  # what a live socket has added
    left = pair.waiting_view if waits else pair.final
    words = sorted(map(without_words, folded([left]) - passing))
    if folded([left]) == folded([pair.expected]) and not waits:
        # Nothing shows, so only the code can tell one bug from another.
        words = [error.site or error.message for error in pair.step.exceptions[:1]] or [finding.cause.subject]
    place = "" if symptom.kind == "blank" and pair.is_load else page_family(step.url or pair.step.url_before)
    about: list[object] = [place, step.label, finding.cause.kind, symptom.kind, symptom.selector, words]
    if symptom.kind == "loader" and pair.is_load and (loader := _only_loader(pair)):
        about[-2:] = [loader.selector, [str(loader.place)]]  # What is drawn around it only tells how far the app came.
    blamed = [each for each in pair.healthy.exchanges if each.endpoint == finding.cause.subject]
    if symptom.kind == "silent" and any(each.is_lazy_script and each.own for each in blamed):
        about = ["lazy scripts", symptom.kind]  # One handler in the app's router would speak for them all.
    return hashlib.sha256(json.dumps(about).encode()).hexdigest()[:16]


def _only_loader(pair: Pair) -> Loader | None:
    """The loader that has stayed, unless the page has several of its name. One with words is the one people watch."""
    stuck = [each for each in pair.final.loaders if each not in pair.expected.loaders]
    loader = next((each for each in stuck if each.text), stuck[0] if stuck else None)
    views = [view for step in (pair.step, pair.healthy) for view in (*step.waiting, *step.views)]
    has_namesakes = loader and any(sum(each.selector == loader.selector for each in view.loaders) > 1 for view in views)
    return None if has_namesakes else loader


@dataclass(frozen=True)
class Identity:
    id: str  # from the finding's own journey alone
    same: frozenset[str]  # ids that this run takes for the same cause
    former: frozenset[str]  # ids that ABE 0.1 may have given it; other bugs may have had them too
    screen: str
    call: str  # One action of the server may be named for several controls.


def identify(case: Case, all_names: Collection[str]) -> Identity:
    cause, first = case.finding.cause, _first_named(case.finding.cause, case.finding)
    calls = (each.call for step in case.trial.observations for each in step.exchanges if each.endpoint == cause.subject)
    return Identity(
        anomaly_id(cause, case.names),
        frozenset(anomaly_id(cause, names) for names in (case.names, all_names)),
        frozenset(anomaly_id(each, names) for each in (cause, first) for names in ((), case.names, all_names)),
        screen_signature(case),
        next((f"{cause.kind} {call}" for call in calls if call), ""),
    )
