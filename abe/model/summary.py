"""The outcome of a whole run: the content of `summary.json`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel, Field

from abe.model.anomalies import AnomalyType, FailOn, Severity, reaches
from abe.model.cells import CellEvidence
from abe.model.report import Anomaly, Report

Reason = Literal[
    "no_time", "unreachable", "not_sent", "unclear", "unsafe", "implied", "other_shard", "unchanged", "unmapped",
    "ignored", "not_chosen",
]  # fmt: skip
NOT_ITS_PART: tuple[Reason, ...] = ("other_shard", "unchanged", "not_chosen")
Writes = Literal["none", "own", "all"]


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def first_few(names: Sequence[str], most: int = 5) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")


class ExperimentResult(BaseModel):
    endpoint: str = Field(description="`METHOD /path`; for a page load under a profile, the page's own.")
    fault: str
    outcome: Literal["handled", "failed", "not_tried"]
    anomaly_ids: list[str] = Field(default_factory=list)
    note: str | None = Field(None, description="In words: why there is no verdict, or what showed that it was handled.")
    write: bool = Field(False, description="The endpoint changes data.")
    reason: Reason | None = Field(None, description="Why there is no verdict.")
    background: bool = Field(False, description="Nobody asked for it: a poll, a beacon or a third party's script.")
    withheld: bool = Field(False, description="The write never reached the server, so only its failure was seen.")
    evidence: str | None = Field(None, description="The path under `reports/` of its steps, properties and pictures.")


class Share(BaseModel):
    """In endpoints, background traffic aside. One is judged when any of its experiments has a verdict."""

    seen: int = 0
    judged: int = 0


def endpoints_judged(experiments: Sequence[ExperimentResult], *, write: bool) -> dict[str, bool]:
    """Those that this run was to try, and whether each has a verdict."""
    writes = {each.endpoint for each in experiments if each.write}
    judged: dict[str, bool] = {}
    for each in experiments:
        is_due = not each.background and each.reason not in NOT_ITS_PART
        if is_due and (each.endpoint in writes) == write:
            judged[each.endpoint] = judged.get(each.endpoint, False) or each.outcome != "not_tried"
    return judged


def shares(experiments: Sequence[ExperimentResult]) -> tuple[Share, Share]:
    """Of the writes, and of the reads."""
    writes, reads = (endpoints_judged(experiments, write=write).values() for write in (True, False))
    return Share(seen=len(writes), judged=sum(writes)), Share(seen=len(reads), judged=sum(reads))


class Changes(BaseModel):
    """What became of the files in `changed`."""

    exercised: list[str] = Field(default_factory=list, description="Their code ran in a step that ABE took.")
    not_exercised: list[str] = Field(default_factory=list)
    full_sweep_reason: str | None = Field(None, description="Why the run could not keep to the change.")


class Cell(BaseModel):
    endpoint: str
    fault: str
    anomaly_ids: list[str] = Field(default_factory=list)


class SinceTheMap(BaseModel):
    """How this run differs from `abe-map.json`."""

    regressions: list[Cell] = Field(default_factory=list, description="Handled in the map, and failed now.")
    fixed: list[Cell] = Field(default_factory=list, description="Failed in the map, and handled now.")
    new_endpoints: list[str] = Field(default_factory=list)
    lost_writes: list[str] = Field(default_factory=list, description="No way leads to them any more.")
    lost_reads: list[str] = Field(default_factory=list)
    healed: list[str] = Field(default_factory=list, description="Endpoints that were found again by another way.")
    unchecked: int = Field(0, description="Cells that have a verdict in the map, and got none now.")

    @property
    def has_news(self) -> bool:
        """A way that has healed is none."""
        return bool(self.regressions or self.fixed or self.new_endpoints or self.lost_writes or self.lost_reads)


class Skipped(BaseModel):
    """A control or request that ABE left alone on purpose."""

    what: str
    reason: str


class Coverage(BaseModel):
    screens: int = 0
    forms: int = 0
    actions: int = Field(0, description="Of the baseline pass.")
    endpoints: list[str] = Field(default_factory=list)
    skipped: list[Skipped] = Field(default_factory=list)
    journeys_skipped: int = Field(0, description="Journeys whose controls were gone when they were replayed.")
    writes: Share = Field(default_factory=Share)
    reads: Share = Field(default_factory=Share)
    unreached: list[str] = Field(
        default_factory=list,
        description="Known writes with no verdict: endpoints that were met, forms and saving controls that ABE saw and "
        "did not get to or through, and the writes of `openapi` that no page sent.",
    )
    unexplored: int = Field(0, description="Controls that had had no first look when exploring was cut short.")
    origins: list[str] = Field(default_factory=list, description="Those that were taken for the app's own.")


class DataChange(BaseModel):
    """A write of ABE's that reached the server."""

    endpoint: str
    effect: Literal["created", "changed", "deleted"]
    record: str = Field(description="Of a record that ABE made, its text and id. Of any other, the request's path.")


class FixedFinding(BaseModel):
    """A known finding whose steps were tried again and did not show it."""

    id: str
    type: AnomalyType | None = None
    description: str = ""


class Summary(BaseModel):
    version: Literal["1.0"] = "1.0"
    abe_version: str
    target_url: str
    seed: int
    fail_on: FailOn
    started_at: str
    duration_ms: int = 0
    exit_code: int = 0
    problem: str | None = Field(None, description="Why the run could not do its job, or that it was cancelled.")
    stop_reason: str = Field("", description="Why the baseline pass ended.")
    warnings: list[str] = Field(default_factory=list)
    anomalies: list[Anomaly] = Field(default_factory=list, description="Worst first.")
    fixed: list[FixedFinding] = Field(default_factory=list, description="Of the known ones. For cells, see `map`.")
    ignored: int = Field(0, description="Findings that an `ignore` rule dropped.")
    coverage: Coverage = Field(default_factory=Coverage)
    experiments: list[ExperimentResult] = Field(default_factory=list)
    writes: Writes | None = Field(None, description="Which writes could reach the server.")
    data_changes: list[DataChange] = Field(default_factory=list, description="In the order in which they were made.")
    min_coverage: float = 0
    changes: Changes | None = None
    map: SinceTheMap | None = Field(None, description="If the run started from a map.")
    map_written: str | None = Field(None, description="The file that `updateMap` wrote.")
    shard: str | None = Field(None, description="`I/N`.")
    settings_digest: str = Field("", description="Equal among shards of one run.")
    log: str | None = Field(None, description="The log's path under the output folder.")
    shard_logs: list[str] = Field(default_factory=list, description="In a merged run, the shards' logs.")

    @property
    def was_stopped(self) -> bool:
        """By a signal, or the form's button."""
        return self.exit_code > 128

    @property
    def logs(self) -> list[str]:
        return [self.log] if self.log else self.shard_logs

    @property
    def writes_left(self) -> list[str]:
        """Those that were met go first."""
        met = [name for name, judged in endpoints_judged(self.experiments, write=True).items() if not judged]
        return list(dict.fromkeys([*met, *self.coverage.unreached]))

    @property
    def result_line(self) -> str:
        """How much was judged, of all the writes that ABE knows of and the reads that it met."""
        writes, reads = shares(self.experiments)
        known, left = writes.judged + len(self.writes_left), self.coverage.unexplored
        line = f"Judged {writes.judged} of {count(known, 'write')} and {reads.judged} of {count(reads.seen, 'read')}."
        if self.map and (lost := self.map.lost_writes):
            line += f" No longer reached: {first_few(lost)}."
        if self.map and self.map.unchecked:
            line += f" {count(self.map.unchecked, 'verdict')} of the map could not be checked."
        return f"{line} Exploring was cut short, with {count(left, 'control')} left to try." if left else line

    @property
    def coverage_line(self) -> str:
        left = self.writes_left
        return f"{self.result_line} Writes left: {first_few(left)}." if left else self.result_line

    @property
    def coverage_problem(self) -> str | None:
        writes, reads = shares(self.experiments)
        judged, seen = writes.judged + reads.judged, writes.seen + reads.seen
        percent = 100 * judged / seen if seen else 0
        if percent >= self.min_coverage:
            return None
        return (
            f"{judged} of {seen} endpoints ({int(percent)}%) got a verdict, and minCoverage asks for "
            f"{self.min_coverage:g}%. Raise maxSeconds, shard the run, or see why in the grid."
        )

    @property
    def new(self) -> list[Anomaly]:
        return [anomaly for anomaly in self.anomalies if not anomaly.known]

    @property
    def failing(self) -> list[Anomaly]:
        return [anomaly for anomaly in self.new if anomaly.confirmed and reaches(anomaly.severity, self.fail_on)]

    @property
    def highest_severity(self) -> Severity | None:
        return self.anomalies[0].severity if self.anomalies else None


@dataclass
class Result:
    summary: Summary
    reports: list[Report]  # in the order of summary.anomalies
    written: bool  # False when the run never reached the app, so `reports/` still holds an earlier run's files
    map_text: str | None = None  # the content of `abe-map.json`
    cells: dict[str, CellEvidence] = field(default_factory=dict)  # by id
    pictures: dict[str, bytes] = field(default_factory=dict)  # those of the cells, by file name
    login_trouble: tuple[str, str] | None = None  # the key under `auth` that a failed login points at, and the cause
