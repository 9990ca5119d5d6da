"""One run, from settings to reports."""

import asyncio
import random
from collections.abc import Awaitable, Sequence
from contextlib import suppress
from pathlib import Path

from abe.config.settings import Settings
from abe.experiments.queue import Queue
from abe.experiments.results import Results
from abe.experiments.sweep import Sweep
from abe.explore.app_map import AppMap
from abe.explore.explorer import Explorer
from abe.imports.stoppable import with_imports_until
from abe.model.errors import AbeError, CannotRun
from abe.model.events import Listener, PhaseStarted
from abe.model.summary import Result
from abe.remembering.loading import load_map, memory_of
from abe.report.lock import sole_use_of
from abe.run_summary import Parts, RunSummary
from abe.runtime.budget import Budget
from abe.runtime.cleaning import clean_up
from abe.runtime.health import LAST_ANSWER_SECONDS
from abe.runtime.login import log_in
from abe.runtime.runtime import Runtime, open_runtime
from abe.triage import history
from abe.triage.changes import ChangedCode, changed_files
from abe.triage.confirming import Confirmer
from abe.triage.findings import Findings
from abe.triage.known import load_known
from abe.triage.repository import Repository
from abe.triage.running_code import RunningCode
from abe.triage.source_maps import SourceMaps
from abe.triage.sources import point_at_sources

_OVERTIME_SECONDS = 3


async def _pipeline(runtime: Runtime, run_summary: RunSummary) -> None:
    settings, maps = runtime.settings, SourceMaps(runtime, runtime.rules.is_own)
    code = RunningCode(maps) if settings.changed or settings.update_map else None
    changed = settings.changed
    changes = (
        ChangedCode(changed_files(changed), changed.only and not settings.update_map, code)
        if changed and code
        else None
    )
    app_map = AppMap(random.Random(settings.seed), changes, memory_of(runtime, run_summary.stored_map), code)
    findings = Findings(runtime, app_map, run_summary.folder, run_summary.known)
    queue, results = Queue(runtime), Results(runtime.emit)
    confirmer = Confirmer(runtime, app_map, queue, results, findings)
    sweep = Sweep(runtime, app_map, queue, results, confirmer.suspect)
    explorer = Explorer(runtime, app_map, maps.file)
    run_summary.begin(Parts(runtime, app_map, findings, results, confirmer, changes, explorer))

    if runtime.settings.auth:
        runtime.emit(PhaseStarted(phase="login"))
        await log_in(runtime)
    await explorer.named_writes.read_openapi(runtime)

    async def walk() -> None:
        await explore()
        while explorer.waits_for_time and await queue.give_way(sweep.has_time_to_spare):
            await explore()
        queue.close()

    async def explore() -> None:
        await explorer.explore(sweep.needs_the_rest_of_the_time)
        if changes:
            changes.widen_if_unmet()
        await runtime.reset_data()
        confirmer.add_baseline()
        if runtime.settings.network_chaos.enabled:
            sweep.add_named()
            sweep.add_late()
            runtime.emit(PhaseStarted(phase="chaos", total=len(results)))
        else:
            runtime.emit(PhaseStarted(phase="confirm", total=len(app_map.suspicions)))
        queue.end_walk()

    await _beside(queue.run(), walk(), runtime.health.watch())
    confirmer.close()
    await runtime.health.check_at_end()

    with suppress(TimeoutError):
        async with asyncio.timeout(runtime.budget.left() + _OVERTIME_SECONDS / 2):
            runtime.emit(PhaseStarted(phase="known"))
            await point_at_sources(maps, app_map, findings, Repository(settings.map_file.parent))
            await history.compare_with_base(runtime, findings)
            await history.find_fixed(runtime, findings, run_summary.summary.fixed)
            await clean_up(runtime, (case.journey for case, _ in findings.reported))


async def _beside(main: Awaitable[None], *others: Awaitable[None]) -> None:
    """Until `main` ends, or any of them fails."""
    tasks = [asyncio.ensure_future(each) for each in (main, *others)]
    try:
        while not tasks[0].done():
            await asyncio.wait([each for each in tasks if not each.done()], return_when=asyncio.FIRST_COMPLETED)
            for done in (each for each in tasks if each.done()):
                done.result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks, timeout=4)


async def run(
    settings: Settings, out: Path, listeners: Sequence[Listener] = (), stop: asyncio.Future[int] | None = None
) -> Result:
    """Always ends with a closed log and whole files. `stop` cancels the run, and its result is the exit code."""
    with sole_use_of(out):
        return await _run(await with_imports_until(stop, settings), out, listeners, stop)


async def _run(
    settings: Settings, out: Path, listeners: Sequence[Listener], stop: asyncio.Future[int] | None
) -> Result:
    run_summary = RunSummary(settings, out, listeners, load_known(settings.known_file), load_map(settings))
    budget = Budget(settings.max_seconds, settings.compare_url is not None)
    stop = stop or asyncio.get_running_loop().create_future()

    async def work() -> None:
        async with open_runtime(settings, budget, run_summary.redactor, run_summary.emit) as runtime:
            run_summary.redactor.to_user = runtime.address.to_user
            await _pipeline(runtime, run_summary)

    task = asyncio.ensure_future(work())
    waited: list[asyncio.Future[None] | asyncio.Future[int]] = [task, stop]
    await asyncio.wait(
        waited, timeout=budget.left() + _OVERTIME_SECONDS + LAST_ANSWER_SECONDS, return_when=asyncio.FIRST_COMPLETED
    )
    problem: AbeError | None = None
    if not task.done():
        budget.was_stopped = stop.done()
        task.cancel()
        await asyncio.wait([task], timeout=4)
        if stop.done():
            problem = AbeError("The run was cancelled. The reports written so far are kept.")
            problem.exit_code = stop.result()
    elif isinstance(error := task.exception(), AbeError):
        problem = error
    elif error:
        problem = CannotRun(f"ABE itself failed ({type(error).__name__}: {error}). Please report this, with the log.")
        run_summary.note_crash(error)
    return run_summary.close(problem)
