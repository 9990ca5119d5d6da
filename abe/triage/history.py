"""Tells old bugs from new ones: which known findings are fixed, and which new ones the base branch has too."""

import asyncio
from contextlib import suppress
from functools import partial

from abe.model.anomalies import SEVERITIES, is_worse
from abe.model.errors import AbeError
from abe.model.report import Anomaly
from abe.model.summary import FixedFinding
from abe.runtime.login import log_in
from abe.runtime.runtime import Runtime, open_runtime
from abe.triage.findings import Findings
from abe.triage.known import KnownEntry, entry_for, unmatched
from abe.triage.recheck import recheck

_MOST_IDS_NAMED = 8


async def find_fixed(runtime: Runtime, findings: Findings, fixed: list[FixedFinding]) -> None:
    """A finding that this run merely did not reach is not fixed, so its own steps are tried."""
    entries = findings.known.entries.values()
    # These go first, since they may decide the build.
    in_doubt = {each.id: each for each in entries if findings.known.is_in_doubt(each, findings.endpoints)}
    absent = [] if runtime.settings.only.is_set else _absent(findings)
    try:
        for entry in (in_doubt | {each.id: each for each in absent}).values():
            with suppress(AbeError):
                if await _is_fixed(runtime, findings, entry):
                    fixed.append(FixedFinding(id=entry.id, type=entry.type, description=entry.description))
    finally:
        _warn_of_entries(runtime, findings)


async def _is_fixed(runtime: Runtime, findings: Findings, entry: KnownEntry) -> bool:
    if not (entry.reproduction and entry.reproduction.signature):
        return False
    verdict = await recheck(runtime, entry.reproduction)
    if verdict.today:
        findings.known.settle(entry, verdict.today)
        findings.mark_again()
    if entry not in _absent(findings):
        return False
    if verdict.outcome == "impossible":
        runtime.warn(
            f"ABE cannot tell whether the known finding {entry.id} is fixed: {verdict.detail}. "
            "Delete its entry if that part of the app is gone."
        )
    return verdict.outcome == "did_not_show"


def _absent(findings: Findings) -> list[KnownEntry]:
    """The entries that name no finding of this run, not even an ignored one."""
    ids_of, ignored = partial(findings.known.ids_today, record_names=findings.record_names), findings.ignored
    return [
        each for each in unmatched(findings.known.entries, _anomalies(findings), ids_of) if not ignored & ids_of(each)
    ]


def _anomalies(findings: Findings) -> list[Anomaly]:
    return [report.anomaly for report in findings.sorted_reports()]


def _warn_of_entries(runtime: Runtime, findings: Findings) -> None:
    settings, known, absent = runtime.settings, findings.known, _absent(findings)
    for entry in known.entries.values():
        if entry.expired:
            runtime.warn(f"The known finding {entry.id} expired on {entry.expires}, so it counts as new again.")
        if entry.severity and not entry.stated_severity:
            runtime.warn(
                f"The severity of the known finding {entry.id} is none of {', '.join(SEVERITIES)}, so it covers up to "
                f"{entry.worst_covered}. Write one of those in {settings.known_file}."
            )
    new = [anomaly for anomaly in _anomalies(findings) if not anomaly.known]
    for warning in filter(None, (_why_new(findings, anomaly) for anomaly in new)):
        runtime.warn(warning)
    endpoints = [endpoint for anomaly in new for endpoint in anomaly.endpoints]
    if untried := [entry for entry in absent if known.is_in_doubt(entry, endpoints)]:
        runtime.warn(
            f"A new finding may be an accepted one whose id has changed. ABE did not get through the steps of "
            f"{_listed(untried)} to tell. Raise maxSeconds, or accept the finding again."
        )
    if not settings.is_narrowed and (bare := [entry for entry in absent if not entry.reproduction]):
        runtime.warn(
            f"No finding of this run matches {_listed(bare)} in {settings.known_file}. An id alone does not tell "
            "whether the bug is fixed, was not reached or has a new id. Delete the entry, and if the bug is "
            "reported, record it with `abe accept ID`."
        )


def _why_new(findings: Findings, anomaly: Anomaly) -> str | None:
    """For one that people will take for accepted."""
    entries = findings.known.entries
    if (entry := entries.get(anomaly.known_id or "")) and entry.is_outgrown_by(anomaly):
        return (
            f"{anomaly.id} counts as new: it is now {anomaly.severity}, and its entry covers up to "
            f"{entry.worst_covered}. Fix it, or accept it again with `abe accept {anomaly.id}`."
        )
    if not entry and (namesake := entry_for(entries, anomaly)):
        today = min(findings.known.ids_today(namesake, ()))
        return (
            f"{anomaly.id} counts as new: the entry {namesake.id} is about another call to the same address, whose id "
            f"is now {today}. Change the entry's id to that, so that this finding can be accepted too."
        )
    return None


def _listed(entries: list[KnownEntry]) -> str:
    more = len(entries) - _MOST_IDS_NAMED
    return ", ".join(entry.id for entry in entries[:_MOST_IDS_NAMED]) + (f" and {more} more" if more > 0 else "")


async def compare_with_base(runtime: Runtime, findings: Findings) -> None:
    url = runtime.settings.compare_url
    new = [bundle for _, bundle in findings.reported if not bundle.report.anomaly.known]
    if not url or not new:
        return
    # The reset belongs to the app under test.
    settings = runtime.settings.model_copy(
        update={"url": runtime.settings.moved_to(url), "reset": None, "wait_seconds": 5}
    )
    try:
        async with open_runtime(settings, runtime.budget, runtime.redactor, runtime.emit) as base:
            await log_in(base)
            while new:
                anomaly, reproduction = new[0].report.anomaly, new[0].report.reproduction
                there = (await recheck(base, reproduction)).finding
                if there and is_worse(anomaly.severity, there.severity):
                    runtime.warn(
                        f"{anomaly.id} counts as new: it is {anomaly.severity} here, and {there.severity} at {url}."
                    )
                elif there:
                    anomaly.known = "on_base"
                    findings.save(new[0])
                new.pop(0)
    except AbeError as error:
        runtime.warn(f"Could not compare with {url}, so findings count as new. {error}")
    except asyncio.CancelledError:
        runtime.warn(f"There was no time to try {len(new)} findings at {url}, so they count as new. Raise maxSeconds.")
        _warn_of_entries(runtime, findings)
        raise
