"""The findings of a run, one for each cause. Each is written to disk as soon as it is proven."""

from dataclasses import dataclass, field, replace

from abe.explore.app_map import AppMap
from abe.model.anomalies import Finding, reaches
from abe.model.events import AnomalyDetected, FindingDropped
from abe.model.report import Anomaly, Bundle, Report
from abe.report.folder import ReportFolder
from abe.runtime.runtime import Runtime
from abe.triage.identity import Identity, identify
from abe.triage.known import KnownEntry, is_ignored
from abe.triage.matching import Matcher
from abe.triage.proof import Case
from abe.triage.write_up import write_up


@dataclass(eq=False)
class Entry:
    """One cause, however many endpoints and faults show it."""

    ids: dict[str, str] = field(default_factory=dict)  # by the subject of each cause that has joined it
    aliases: set[str] = field(default_factory=set)
    endpoints: set[str] = field(default_factory=set)
    mend: str = ""
    case: Case | None = None  # the worst that has been proved
    bundle: Bundle | None = None
    ignored: set[tuple[int, int]] = field(default_factory=set)  # the ranks of its symptoms that a rule drops

    @property
    def id(self) -> str:
        return self.ids[min(self.ids)]

    def wants(self, finding: Finding) -> bool:
        """Whether it is new, or worse than what is reported."""
        if finding.rank in self.ignored:
            return False
        return self.case is None or not self.case.confirmed or finding.rank < self.case.finding.rank


class Findings:
    def __init__(self, runtime: Runtime, app_map: AppMap, folder: ReportFolder, known: dict[str, KnownEntry]) -> None:
        self.known = Matcher(known)
        self._runtime, self._app_map, self._folder = runtime, app_map, folder
        self._entries: dict[str, Entry] = {}  # by id, and by what has to be mended

    @property
    def reported(self) -> list[tuple[Case, Bundle]]:
        """Worst first."""
        both = [(each.case, each.bundle) for each in dict.fromkeys(self._entries.values()) if each.case and each.bundle]
        return sorted(both, key=lambda each: each[1].report.anomaly.order)

    @property
    def ignored(self) -> set[str]:
        return {each.id for each in self._entries.values() if each.ignored and not each.case}

    @property
    def record_names(self) -> frozenset[str]:
        return self._app_map.names.all | self._runtime.typed

    @property
    def endpoints(self) -> set[str]:
        """All that the walk has met."""
        return self._app_map.paths

    def sorted_reports(self) -> list[Report]:
        return [bundle.report for _, bundle in self.reported]

    def entry_of(self, case: Case) -> Entry:
        identity = self._identify(case)
        keys = [*sorted(identity.same), *filter(None, [identity.call, identity.mend])]
        entry = next((self._entries[key] for key in keys if key in self._entries), None) or Entry(mend=identity.mend)
        for key in keys:
            self._entries.setdefault(key, entry)
        return entry

    def reports(self, case: Case) -> bool:
        return any(key in self._entries and self._entries[key].case for key in self._identify(case).same)

    def would_fail_the_build(self, case: Case) -> bool:
        """If it were proved."""
        settings, identity = self._runtime.settings, self._identify(case)
        if not (reaches(case.finding.severity, settings.fail_on) and self.entry_of(case).wants(case.finding)):
            return False
        report = write_up(case, identity.id, self._runtime).report
        report.anomaly.aliases = sorted(identity.same)
        self._mark(report.anomaly)
        return not (report.anomaly.known or is_ignored(settings.ignore, report))

    def _identify(self, case: Case) -> Identity:
        return identify(case, self.record_names)

    def join(self, entry: Entry, case: Case) -> None:
        """Notes one more way in which the entry's cause shows."""
        self._learn_from(case)
        identity, finding = self._identify(case), case.finding
        before = (len(entry.ids), len(entry.aliases), len(entry.endpoints))
        entry.ids.setdefault(finding.cause.subject, identity.id)
        entry.aliases |= identity.same
        if (case.trial.faults or finding.mend) and " /" in finding.cause.subject and not finding.suspects:
            entry.endpoints.add(finding.cause.subject)
        if entry.case is None:
            return
        is_lesser = finding.rank > entry.case.finding.rank
        fuller = _with_symptom(entry.case.finding, finding) if is_lesser else None
        if (fuller and fuller != entry.case.finding) or before != (
            len(entry.ids),
            len(entry.aliases),
            len(entry.endpoints),
        ):
            self._write(entry, replace(entry.case, finding=fuller or entry.case.finding))

    def enter(self, entry: Entry, case: Case) -> None:
        self._learn_from(case)
        earlier = entry.case
        if not entry.ids:
            self.join(entry, case)
        self._write(entry, replace(case, finding=_with_symptom(case.finding, earlier.finding)) if earlier else case)

    def _write(self, entry: Entry, case: Case) -> None:
        bundle = write_up(case, entry.id, self._runtime)
        report, anomaly = bundle.report, bundle.report.anomaly
        anomaly.aliases = sorted(entry.aliases - {anomaly.id})
        anomaly.endpoints = [self._runtime.redactor.text(each) for each in sorted(entry.endpoints)]
        report.reproduction.screen_signature = entry.mend
        if is_ignored(self._runtime.settings.ignore, report):
            entry.ignored.add(case.finding.rank)
            self.drop(case.finding, "an ignore rule matches it")
            return
        self._mark(anomaly)
        self.save(bundle)
        earlier = entry.bundle.report.anomaly if entry.bundle else None
        entry.case, entry.bundle = case, bundle
        if earlier and earlier.id != anomaly.id:
            self._folder.remove(earlier.id)
        if earlier is None or earlier.order != anomaly.order:
            self._runtime.emit(
                AnomalyDetected(
                    anomaly_id=anomaly.id, type=anomaly.type, severity=anomaly.severity, description=anomaly.description
                )
            )

    def _learn_from(self, case: Case) -> None:
        if self.known.learn(case.twin or case.trial):
            self.mark_again()

    def mark_again(self) -> None:
        """After more has been learnt of what an entry is about."""
        for _, bundle in self.reported:
            before = bundle.report.anomaly.model_copy()
            self._mark(bundle.report.anomaly)
            if bundle.report.anomaly != before:
                self.save(bundle)

    def _mark(self, anomaly: Anomaly) -> None:
        entry = self.known.entry_for(anomaly, self.record_names)
        anomaly.known_id = entry.id if entry else None
        if entry and not entry.expired and not entry.is_outgrown_by(anomaly):
            anomaly.known, anomaly.known_reason = "accepted", entry.reason
        elif anomaly.known == "accepted":
            anomaly.known = anomaly.known_reason = None

    def save(self, bundle: Bundle) -> None:
        self._folder.write(bundle)

    def doubt(self, case: Case, reason: str) -> None:
        """A hard fact is reported even so, marked as unconfirmed."""
        if not case.finding.hard_fact:
            self.drop(case.finding, reason)
        elif (entry := self.entry_of(case)).case is None:
            self.enter(entry, replace(case, confirmed=False))

    def drop(self, finding: Finding, reason: str) -> None:
        self._runtime.emit(FindingDropped(type=finding.type, description=finding.seen, reason=reason))


def _with_symptom(finding: Finding, other: Finding) -> Finding:
    lesser = [other.seen] if other.symptom.kind != finding.symptom.kind else []
    # The same symptom under another fault differs only in its first clause.
    also = {seen.partition(", ")[2] or seen: seen for seen in (*lesser, *other.also, *finding.also)}
    also.pop(finding.seen.partition(", ")[2], None)
    return replace(finding, also=tuple(sorted(also.values()))[:5])
