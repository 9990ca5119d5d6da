"""Points each finding at a line of the app's own code: the one that threw, or the one that sent the request."""

from collections import defaultdict

from abe.explore.app_map import AppMap
from abe.model.report import SourceLocation
from abe.model.statements import Frame
from abe.triage.findings import Findings
from abe.triage.proof import Case
from abe.triage.repository import Repository
from abe.triage.source_maps import SourceMaps
from abe.triage.source_paths import is_library


async def point_at_sources(maps: SourceMaps, app_map: AppMap, findings: Findings, repository: Repository) -> None:
    senders: dict[Frame, set[str]] = defaultdict(set)
    for sighting in app_map.sightings.best.values():
        for frame in sighting.exchange.stack:
            senders[frame].add(sighting.exchange.endpoint)
    shared = {frame for frame, endpoints in senders.items() if len(endpoints) > 1}
    for case, bundle in findings.reported:
        anomaly, evidence = bundle.report.anomaly, bundle.report.evidence
        if case.finding.symptom.kind == "exception" and evidence.js_exceptions:
            await maps.rewrite(evidence)
        line = evidence.source
        thrown = line if line and line.mapped and not is_library(line.file) else None
        anomaly.source = await _caller(maps, case, shared) or thrown if case.trial.faults else thrown
        for source in filter(None, (anomaly.source, evidence.source)):
            source.file = repository.path_of(source.file)
        if anomaly.source or evidence.source:
            findings.save(bundle)


async def _caller(maps: SourceMaps, case: Case, shared: set[Frame]) -> SourceLocation | None:
    """The first line outside the helper through which the app sends its requests. Without a map there is none."""
    exchanges = [each for step in case.trial.observations[-2:] for each in step.exchanges]
    stack = next(
        (each.stack for each in exchanges if each.endpoint == case.finding.symptom.endpoint and each.stack), ()
    )
    own = [(frame, place.source) for frame, place in zip(stack, await maps.places(stack), strict=True) if place.own]
    lines = [(frame, source) for frame, source in own if source]
    helpers = {source.file for frame, source in lines[:1] if frame in shared}
    elsewhere = [source for frame, source in lines if frame not in shared and source.file not in helpers]
    return next(iter(elsewhere or [source for frame, source in lines if frame not in shared]), None)
