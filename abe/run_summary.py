"""Keeps the account of a run: passes events on, and sums up however the run ends."""

import hashlib
import time
import traceback
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from abe import __version__
from abe.config.settings import Settings
from abe.experiments.results import Results
from abe.explore.app_map import AppMap
from abe.explore.explorer import Explorer
from abe.faults import COLUMNS
from abe.model.errors import AbeError, CannotRun
from abe.model.events import Event, Listener, SessionEnd, SessionStart, ToolFailed, WarningIssued
from abe.model.stored_map import StoredMap
from abe.model.summary import NOT_ITS_PART, Coverage, Result, Skipped, Summary, first_few, shares
from abe.redaction import Redactor
from abe.remembering.comparing import compare, unjudged
from abe.remembering.next_map import NextMap
from abe.report.files import write_whole
from abe.report.folder import LOGIN_SCREENSHOT, ReportFolder
from abe.report.log import SessionLog
from abe.runtime.login import LoginFailed
from abe.runtime.runtime import Runtime
from abe.triage.cell_write_up import write_up_cells
from abe.triage.changes import ChangedCode
from abe.triage.confirming import Confirmer
from abe.triage.findings import Findings
from abe.triage.known import KnownEntry
from abe.untested import gaps_in_the_map, no_verdicts, unfinished_journeys

_STOPPED = "the run was stopped"


def settings_digest(settings: Settings, stored_map: StoredMap | None = None) -> str:
    """Of what decides which experiments there are."""
    keys = {"seed", "max_actions", "network_chaos", "start_paths", "viewport", "device", "only"}
    deciding = settings.model_dump_json(include=keys)
    deciding += stored_map.model_dump_json() if stored_map else ""
    return hashlib.sha256(f"{__version__} {deciding}".encode()).hexdigest()[:12]


class Parts(NamedTuple):
    runtime: Runtime
    app_map: AppMap
    findings: Findings
    results: Results
    confirmer: Confirmer
    changes: ChangedCode | None
    explorer: Explorer


class RunSummary:
    def __init__(
        self,
        settings: Settings,
        out: Path,
        listeners: Sequence[Listener],
        known: dict[str, KnownEntry],
        stored_map: StoredMap | None = None,
    ) -> None:
        self.known, self.stored_map = known, stored_map
        self.redactor = Redactor(settings)
        self.folder = ReportFolder(out, settings.tests)
        self._parts: Parts | None = None
        self._log = SessionLog(out)
        self._listeners: list[Listener] = [self._log, *listeners]
        self._started = time.monotonic()
        self.summary = Summary(
            abe_version=__version__,
            target_url=settings.url,
            seed=settings.seed,
            fail_on=settings.fail_on,
            min_coverage=settings.min_coverage,
            started_at=datetime.now(UTC).isoformat(timespec="seconds"),
            shard=f"{settings.shard.index}/{settings.shard.count}" if settings.shard else None,
            settings_digest=settings_digest(settings, stored_map),
            log=self._log.path.relative_to(out).as_posix(),
        )
        self.emit(SessionStart(seed=settings.seed, target=settings.url))
        for warning in settings.warnings:
            self.emit(WarningIssued(message=warning))

    def emit(self, event: Event) -> None:
        event = self.redactor.model(event)
        if isinstance(event, WarningIssued):
            if event.message in self.summary.warnings:
                return
            self.summary.warnings.append(event.message)
        for listener in self._listeners:
            listener(event)

    def begin(self, parts: Parts) -> None:
        """The app has been reached, so this run now replaces the earlier one."""
        self.folder.clear()
        self._parts = parts

    def note_crash(self, error: BaseException) -> None:
        self.emit(ToolFailed(trace="".join(traceback.format_exception(error))))

    def close(self, problem: AbeError | None) -> Result:
        result = Result(self.summary, [], written=self._parts is not None)
        try:
            problem = self._sum_up(result, problem)
            self._set_verdict(result, problem or self._log.failure)
            if result.written:
                self.folder.finish(result)
        except CannotRun as failure:
            self._set_verdict(result, failure)
            result.summary.exit_code = failure.exit_code  # Exit 1 would point at reports that are not there.
        summary = result.summary
        self.emit(
            SessionEnd(
                states_visited=summary.coverage.screens,
                anomalies_found=len(summary.anomalies),
                stop_reason=summary.problem or summary.stop_reason,
                exit_code=summary.exit_code,
            )
        )
        self._log.close()
        return result

    def _set_verdict(self, result: Result, problem: AbeError | None) -> None:
        summary = result.summary
        summary.duration_ms = round((time.monotonic() - self._started) * 1000)
        summary.problem = str(problem) if problem else None
        summary.exit_code = problem.exit_code if problem else 0
        if summary.failing and (problem is None or isinstance(problem, CannotRun)):
            summary.exit_code = 1
        result.summary = self.redactor.model(summary)

    def _sum_up(self, result: Result, problem: AbeError | None) -> AbeError | None:
        if self._parts is None:
            return problem or CannotRun("The time ran out before the app was reached. Raise maxSeconds.")
        runtime, app_map, findings, results, confirmer, changes, explorer = self._parts
        summary = self.summary
        summary.changes = changes.account() if changes else None
        summary.writes, summary.data_changes = runtime.gate.policy.writes, runtime.gate.data_changes()
        summary.stop_reason = app_map.stop_reason or "the run ended"
        summary.coverage = Coverage(
            screens=len(app_map.screens),
            forms=len(app_map.forms),
            actions=app_map.actions,
            endpoints=sorted(app_map.paths),
            skipped=[Skipped(what=what, reason=reason) for what, reason in runtime.rules.refused.items()],
            journeys_skipped=app_map.journeys_skipped,
            unreached=explorer.unreached,
            unexplored=explorer.unexplored,
            origins=sorted(runtime.rules.origins.named | runtime.rules.origins.guessed),
        )
        try:
            confirmer.close()
            findings.mark_again()  # The walk may have learnt since that an entry is about a record of the same kind.
        finally:
            summary.experiments = results.all()
            summary.coverage.writes, summary.coverage.reads = shares(summary.experiments)
            summary.coverage.unreached = summary.writes_left
            result.reports = findings.sorted_reports()
            summary.anomalies = [report.anomaly for report in result.reports]
            summary.ignored = len(findings.ignored)
        result.cells = {each.id: each for each in write_up_cells(summary.experiments, results, app_map, runtime)}
        result.pictures = results.pictures
        if runtime.budget.was_stopped:
            summary.stop_reason = (
                _STOPPED if explorer.waits_for_time or not app_map.stop_reason else summary.stop_reason
            )
            for experiment in (each for each in summary.experiments if each.reason == "no_time"):
                experiment.note = f"{_STOPPED} before this had a verdict"
        if isinstance(problem, LoginFailed):
            result.login_trouble = problem.key, self.redactor.text(problem.cause)
        if isinstance(problem, LoginFailed) and problem.screenshot:
            write_whole(self.folder.path / LOGIN_SCREENSHOT, problem.screenshot)
            return CannotRun(f"{problem} See {self.folder.path / LOGIN_SCREENSHOT}.")
        if not problem and not app_map.screens and not summary.failing:
            return CannotRun(
                f"Nothing was explored: {app_map.first_trouble or 'the time ran out first. Raise maxSeconds'}."
            )
        if problem:
            return problem
        settings = runtime.settings
        gap = self._remember(result, self._parts) or confirmer.unproved
        gap = gap or unfinished_journeys(settings, app_map) or no_verdicts(settings, app_map, summary)
        if settings.network_chaos.enabled:
            self._warn_of_gaps(runtime, is_told=bool(gap))
        # A finding that fails the build says more than a gap does.
        return CannotRun(gap) if (gap := gap or summary.coverage_problem) and not summary.failing else None

    def _remember(self, result: Result, parts: Parts) -> str | None:
        """Returns why the run is no pass, if the map tells of a gap in it."""
        runtime, app_map, findings, results, _, _, explorer = parts
        settings, summary, not_gone = runtime.settings, self.summary, explorer.itinerary.not_gone
        next_map = NextMap(runtime, app_map, explorer)
        shown = (case.trial.journey for case, _ in findings.reported if case.confirmed and not case.trial.faults)
        result.map_text = next_map.made(results, shown).as_text()
        if settings.update_map:
            write_whole(settings.map_file, result.map_text)
            summary.map_written = str(settings.map_file)
        if settings.update_map and next_map.left_out:
            runtime.warn(
                f"The map can keep no way to {first_few(sorted(next_map.left_out))}, so plain runs miss that. "
                "Its steps hold a token that the app made, or are too many. Lead ABE there with `journeys`."
            )
        if not self.stored_map:
            return None
        sweeps, faults = settings.network_chaos.sweeps, settings.network_chaos.faults or COLUMNS
        summary.map = compare(app_map, results, not_gone, faults if sweeps else ())
        return gaps_in_the_map(
            settings, summary, unjudged(app_map.memory, summary.experiments, not_gone) if sweeps else []
        )

    def _warn_of_gaps(self, runtime: Runtime, *, is_told: bool) -> None:
        ours = [each for each in self.summary.experiments if each.reason not in NOT_ITS_PART]
        late = sum(each.reason == "no_time" for each in ours)
        is_idle = not is_told and all(each.outcome == "not_tried" for each in ours)
        if late:
            runtime.warn(f"{late} of {len(ours)} experiments were not reached in time. Raise maxSeconds, or shard.")
        elif is_idle and (ours or not self.summary.experiments):
            runtime.warn("The faults hit no request, so this run says nothing about a bad network.")
