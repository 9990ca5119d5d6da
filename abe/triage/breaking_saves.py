"""Server errors that began only once ABE had saved something. However many pages they break, they are one bug."""

from dataclasses import replace
from itertools import pairwise

from abe.explore.app_map import AppMap, Suspicion
from abe.explore.routes import Route
from abe.model.steps import Step
from abe.triage.proof import Case

_MOST_SAVES = 4


def join_broken_by_saves(app_map: AppMap) -> None:
    """Leaves one suspicion for them all, with the saves that came between the last good answer and the first bad."""
    errors = [each for each in app_map.suspicions.values() if (each.finding.symptom.status or 0) >= 500]
    lead = next((each for each in errors if each.saves and each.address_worked and _stayed_broken(each, app_map)), None)
    if lead is None:
        return
    last_save = lead.saves[-1][0]
    broken = [
        each for each in errors if each.action >= last_save and (each.address_worked or _stayed_broken(each, app_map))
    ]
    good = max(each.address_worked for each in broken if each.address_worked <= lead.action)
    saves = [journey for action, journey in lead.saves if action >= good]
    # Steps that a later save's own journey repeats are given once.
    saves = [each for each, later in pairwise([*saves, ()]) if later[: len(each)] != each]
    if not saves:
        return
    others = [each for each in broken if each is not lead]
    for other in others:
        del app_map.suspicions[other.finding.cause]
    lead.broken_by = tuple(saves[-_MOST_SAVES:])
    if lead.observation.loaded:
        lead.routes.insert(0, Route().then(Step.navigate(lead.observation.url)))
    lead.finding = replace(
        lead.finding,
        seen=f"{lead.finding.seen}, although it had worked until the earlier steps saved their data",
        why="Data that the app accepted keeps it broken.",
        also=tuple(each.finding.seen for each in others[:5]),
    )


def with_its_saves(case: Case, suspicion: Suspicion) -> Case:
    """The error shows without them now that the data is broken, but a replay on fresh data needs them."""
    if not suspicion.broken_by:
        return case
    return replace(case, finding=suspicion.finding, saves=suspicion.broken_by)


def _stayed_broken(suspicion: Suspicion, app_map: AppMap) -> bool:
    return 0 < app_map.worked.get(suspicion.finding.symptom.endpoint or "", 0) < suspicion.action
