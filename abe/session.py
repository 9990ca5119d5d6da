"""One run, from settings to reports."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from abe.config.settings import Settings
from abe.explore.atlas import Atlas
from abe.explore.explorer import Explorer
from abe.explore.login import log_in
from abe.explore.workbench import Workbench, open_workbench
from abe.ledger import Ledger
from abe.model.budget import Budget
from abe.model.errors import AbeError, CannotRun
from abe.model.events import Listener, PhaseStarted
from abe.model.summary import Result
from abe.triage import history
from abe.triage.casebook import Casebook
from abe.triage.investigation import Investigation
from abe.triage.known import load_known
from abe.triage.source_maps import SourceMaps

_OVERTIME_SECONDS = 3


async def _pipeline(bench: Workbench, ledger: Ledger) -> None:
    atlas = Atlas()
    casebook = Casebook(bench, atlas, ledger.folder, ledger.known)
    ledger.begin(bench, atlas, casebook)

    if bench.settings.auth:
        bench.emit(PhaseStarted(phase="login"))
        await log_in(bench)
    bench.budget.share_out()

    ledger.investigation = investigation = Investigation(bench, atlas, casebook)
    await Explorer(bench, atlas).explore()
    await investigation.confirm_baseline()
    if bench.settings.network_chaos.enabled:
        await investigation.experiment()
    await investigation.shrink_all()
    investigation.close_unsettled()

    with suppress(TimeoutError):
        async with asyncio.timeout(bench.budget.left() + _OVERTIME_SECONDS / 2):
            bench.emit(PhaseStarted(phase="known"))
            await SourceMaps(bench).apply_to(casebook)
            await history.compare_with_base(bench, casebook)
            await history.find_fixed(bench, casebook, ledger.summary.fixed)


async def run(
    settings: Settings, out: Path, listeners: Sequence[Listener] = (), stop: asyncio.Future[int] | None = None
) -> Result:
    """Always ends with a closed log and whole files. `stop` cancels the run, and its result is the exit code."""
    ledger = Ledger(settings, out, listeners, load_known(settings.known_file))
    budget = Budget(settings.max_seconds, settings.network_chaos.enabled, settings.compare_url is not None)
    stop = stop or asyncio.get_running_loop().create_future()

    async def work() -> None:
        async with open_workbench(settings, budget, ledger.redactor, ledger.emit) as bench:
            ledger.redactor.to_user = bench.address.to_user
            await _pipeline(bench, ledger)

    task = asyncio.ensure_future(work())
    waited: list[asyncio.Future[None] | asyncio.Future[int]] = [task, stop]
    await asyncio.wait(waited, timeout=budget.left() + _OVERTIME_SECONDS, return_when=asyncio.FIRST_COMPLETED)
    problem: AbeError | None = None
    if not task.done():
        task.cancel()
        await asyncio.wait([task], timeout=4)
        if stop.done():
            problem = AbeError("The run was cancelled. The reports written so far are kept.")
            problem.exit_code = stop.result()
    elif isinstance(error := task.exception(), AbeError):
        problem = error
    elif error:
        problem = CannotRun(f"ABE itself failed ({type(error).__name__}: {error}). Please report this, with the log.")
        ledger.note_crash(error)
    return ledger.close(problem)
