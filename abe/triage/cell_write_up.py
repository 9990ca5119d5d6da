"""Gives each cell of the grid its evidence, free of secrets."""

from collections.abc import Iterator, Sequence

from abe.experiments.results import Results
from abe.explore.app_map import AppMap
from abe.model.cells import CellEvidence, cell_id
from abe.model.report import Reproduction
from abe.model.steps import Journey
from abe.model.summary import NOT_ITS_PART, ExperimentResult
from abe.runtime.runtime import Runtime
from abe.triage.write_up import reproduction_of


def write_up_cells(
    experiments: Sequence[ExperimentResult], results: Results, app_map: AppMap, runtime: Runtime
) -> Iterator[CellEvidence]:
    redactor, target = runtime.redactor, runtime.redactor.text(runtime.settings.url)
    ways: dict[Journey, Reproduction] = {}  # A row's cells share their steps, which are slow to clean.
    for experiment in (each for each in experiments if each.reason not in NOT_ITS_PART):
        grounds, sighting = results.grounds_for(experiment)
        journey, endpoint = grounds.journey, redactor.text(experiment.endpoint)
        if journey not in ways:
            ways[journey] = redactor.model(reproduction_of(app_map.saves_behind(journey), journey, (), runtime))
        first = len(ways[journey].steps) - len(journey)
        faults = [each.model_copy(update={"from_step": each.from_step + first}) for each in grounds.faults]
        own = {"faults": list(map(redactor.model, faults)), "test": sighting.team and redactor.text(sighting.team)}
        yield CellEvidence(
            id=cell_id(endpoint, redactor.text(experiment.fault)),
            endpoint=endpoint,
            fault=experiment.fault,
            outcome=experiment.outcome,
            target_url=target,
            page=redactor.text(grounds.page),
            reproduction=ways[journey].model_copy(update=own),
            properties=list(map(redactor.model, grounds.properties)),
            pictures=grounds.pictures,
        )
