"""Tells old bugs from new ones: which known findings are fixed, and which new ones the base branch has too."""

import asyncio
from contextlib import suppress

from abe.model.errors import AbeError
from abe.model.summary import FixedFinding
from abe.runtime.login import log_in
from abe.runtime.runtime import Runtime, open_runtime
from abe.triage.findings import Findings
from abe.triage.known import unmatched
from abe.triage.recheck import recheck


async def find_fixed(runtime: Runtime, findings: Findings, fixed: list[FixedFinding]) -> None:
    """A finding that this run merely did not reach is not fixed, so its own steps are tried."""
    absent = unmatched(findings.known, (report.anomaly for report in findings.sorted_reports()))
    for entry in findings.known.values():
        if entry.expired:
            runtime.warn(f"The known finding {entry.id} expired on {entry.expires}, so it counts as new again.")
        if entry.reproduction and entry.reproduction.signature and entry in absent and entry.id not in findings.ignored:
            with suppress(AbeError):
                if (await recheck(runtime, entry.reproduction)).outcome == "did_not_show":
                    fixed.append(FixedFinding(id=entry.id, type=entry.type, description=entry.description))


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
                if (await recheck(base, reproduction, may_be_low=anomaly.severity == "low")).outcome == "showed":
                    anomaly.known = "on_base"
                    findings.save(new[0])
                new.pop(0)
    except AbeError as error:
        runtime.warn(f"Could not compare with {url}, so findings count as new. {error}")
    except asyncio.CancelledError:
        runtime.warn(f"There was no time to try {len(new)} findings at {url}, so they count as new. Raise maxSeconds.")
        raise
