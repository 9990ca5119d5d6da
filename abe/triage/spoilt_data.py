"""Server errors that began only once ABE had saved something. However many pages they break, they are one bug."""

from dataclasses import replace

from abe.explore.atlas import Atlas, Suspicion
from abe.explore.routes import Route
from abe.model.steps import Step
from abe.triage.proof import Case

_MOST_SAVES = 4


def join_spoilt(atlas: Atlas) -> None:
    """Leaves one suspicion for them all, with the saves that came between the last good answer and the first bad."""
    broken = [each for each in atlas.suspicions.values() if _stayed_broken(each, atlas)]
    lead = next((each for each in broken if each.address_worked and each.saves), None)
    if lead is None:
        return
    broken = [each for each in broken if each.action > lead.address_worked]
    good = max(action for each in broken if (action := atlas.worked[_endpoint(each)]) < broken[0].action)
    saves = [journey for action, journey in broken[0].saves if action >= good]
    if not saves:
        return
    others = [each for each in broken if each is not lead]
    for other in others:
        del atlas.suspicions[other.finding.cause]
    lead.spoilt_by = tuple(step for journey in saves[-_MOST_SAVES:] for step in journey)
    if lead.observation.loaded:
        lead.routes.insert(0, Route().then(Step.navigate(lead.observation.url)))
    lead.finding = replace(
        lead.finding,
        seen=f"{lead.finding.seen}, although it had worked until the earlier steps saved their data",
        why="Data that the app accepted keeps it broken.",
        also=tuple(each.finding.seen for each in others[:5]),
    )


def with_its_saves(case: Case, suspicion: Suspicion) -> Case:
    """The error shows without them now that the data is spoilt, but a replay on fresh data needs them."""
    if not suspicion.spoilt_by:
        return case
    return Case(suspicion.finding, replace(case.trial, journey=(*suspicion.spoilt_by, *case.trial.journey)))


def _endpoint(suspicion: Suspicion) -> str:
    return suspicion.finding.symptom.endpoint or ""


def _stayed_broken(suspicion: Suspicion, atlas: Atlas) -> bool:
    is_server_error = (suspicion.finding.symptom.status or 0) >= 500
    return is_server_error and 0 < atlas.worked.get(_endpoint(suspicion), 0) < suspicion.action
