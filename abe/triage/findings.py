"""The findings of a run, one for each cause. Each is written to disk as soon as it is proven."""

from dataclasses import replace

from abe.explore.app_map import AppMap, Suspicion
from abe.model.anomalies import Finding
from abe.model.events import AnomalyDetected, FindingDropped
from abe.model.observations import Trial
from abe.model.report import Bundle, Report
from abe.report.folder import ReportFolder
from abe.runtime.runtime import Runtime
from abe.triage.identity import anomaly_id
from abe.triage.known import KnownEntry, entry_for, is_ignored
from abe.triage.proof import Case
from abe.triage.write_up import write_up


class Findings:
    def __init__(self, runtime: Runtime, app_map: AppMap, folder: ReportFolder, known: dict[str, KnownEntry]) -> None:
        self.cases: dict[str, Case] = {}
        self.bundles: dict[str, Bundle] = {}
        self.ignored: dict[str, Finding] = {}
        self.known = known
        self._runtime, self._app_map, self._folder = runtime, app_map, folder

    def id_of(self, finding: Finding) -> str:
        return anomaly_id(finding.cause, self._app_map.slugs | self._runtime.typed)

    def reports(self, finding: Finding) -> bool:
        return self.id_of(finding) in self.cases

    def wants(self, finding: Finding) -> bool:
        """Whether it is new, or worse than what its cause is reported as."""
        identifier = self.id_of(finding)
        if identifier in self.ignored and self.ignored[identifier].rank == finding.rank:
            return False
        case = self.cases.get(identifier)
        return case is None or not case.confirmed or finding.rank < case.finding.rank

    def enter(self, case: Case) -> None:
        identifier = self.id_of(case.finding)
        earlier = self.cases.get(identifier)
        if earlier:
            case = replace(case, finding=_with_symptom(case.finding, earlier.finding))
        bundle = write_up(case, identifier, self._runtime)
        anomaly = bundle.report.anomaly
        if is_ignored(self._runtime.settings.ignore, bundle.report):
            self.ignored[identifier] = case.finding
            self.drop(case.finding, "an ignore rule matches it")
            return
        if (entry := entry_for(self.known, anomaly)) and not entry.expired:
            anomaly.known, anomaly.known_reason = "accepted", entry.reason
        self.save(bundle)
        self.cases[identifier] = case
        if not earlier or earlier.finding.rank != case.finding.rank:
            self._runtime.emit(
                AnomalyDetected(
                    anomaly_id=identifier, type=anomaly.type, severity=anomaly.severity, description=anomaly.description
                )
            )

    def save(self, bundle: Bundle) -> None:
        self._folder.write(bundle)
        self.bundles[bundle.report.anomaly.id] = bundle

    def add_symptom(self, finding: Finding) -> None:
        """Of a cause that is already reported for something worse."""
        case = self.cases.get(self.id_of(finding))
        if case and finding.type != case.finding.type and _with_symptom(case.finding, finding) != case.finding:
            self.enter(replace(case, finding=_with_symptom(case.finding, finding)))

    def doubt(self, suspicion: Suspicion, reason: str) -> None:
        """A hard fact is reported even so, marked as unconfirmed."""
        finding = suspicion.finding
        if not finding.hard_fact:
            self.drop(finding, reason)
        elif not self.reports(finding):
            trial = Trial(suspicion.trail, (), [suspicion.observation], None, suspicion.capture)
            self.enter(Case(finding, trial, confirmed=False))

    def drop(self, finding: Finding, reason: str) -> None:
        self._runtime.emit(FindingDropped(type=finding.type, description=finding.seen, reason=reason))

    def worst_first(self) -> list[Case]:
        return [self.cases[report.anomaly.id] for report in self.sorted_reports()]

    def sorted_reports(self) -> list[Report]:
        return sorted((self.bundles[each].report for each in self.cases), key=lambda report: report.anomaly.order)


def _with_symptom(finding: Finding, other: Finding) -> Finding:
    lesser = [other.seen] if other.symptom.kind != finding.symptom.kind else []
    # The same symptom under another fault differs only in its first clause.
    also = {seen.partition(", ")[2] or seen: seen for seen in (*lesser, *other.also, *finding.also)}
    also.pop(finding.seen.partition(", ")[2], None)
    return replace(finding, also=tuple(sorted(also.values()))[:5])
