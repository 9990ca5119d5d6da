"""`abe replay`: findings and cells again, each with its fault."""

import asyncio
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from abe.config.loading import load_settings
from abe.config.settings import Settings, Viewport
from abe.imports import password_name, with_imports
from abe.model.cells import CELL_PATTERN, FOLDER, CellEvidence
from abe.model.endpoints import origin, without_origin
from abe.model.errors import AbeError, CannotRun, UsageError
from abe.model.report import ID_PATTERN, Report
from abe.model.stand_ins import filled, names_needed
from abe.redaction import Redactor, named_secrets
from abe.report.escaping import log_line
from abe.report.grid import cell_title
from abe.report.reading import find_report, read_cell, read_report
from abe.runtime.budget import Budget
from abe.runtime.login import log_in
from abe.runtime.runtime import open_runtime
from abe.terminal import until_signalled
from abe.triage.known_file import normalise_id
from abe.triage.recheck import Verdict, recheck

_LEAST_SECONDS = 120
_ENDINGS = {
    "showed": "The bug showed",
    "did_not_show": "The bug did not show",
    "impossible": "ABE cannot tell whether it is fixed",
}
_ENDINGS_OF_A_CELL = {"showed": "Failed", "did_not_show": "Handled", "impossible": "No verdict"}

Replayable = Report | CellEvidence


class Replayed(BaseModel):
    id: str
    outcome: Literal["showed", "did_not_show", "cannot_tell"]
    detail: str


class Replays(BaseModel):
    """What `--json` prints."""

    exit_code: int = 0
    replays: list[Replayed] = []


def read_all(names: Sequence[str], reports: Path) -> list[Replayable]:
    """Each is a path, or the id of a finding or a cell in `reports`."""

    def read(name: str) -> Replayable:
        plain = name.strip().lower()
        if re.match(CELL_PATTERN, plain):
            return read_cell(reports / FOLDER / f"{plain}.json")
        if re.match(CELL_PATTERN, Path(name).stem):
            return read_cell(Path(name))
        is_an_id = re.match(ID_PATTERN, normalise_id(name)) and not os.path.lexists(name)
        return find_report(reports, normalise_id(name)) if is_an_id else read_report(Path(name))

    if not names:
        raise UsageError("Name what to replay: an id such as anom_1a2b3c4d, or --report with a report.json.")
    return [read(name) for name in dict.fromkeys(names)]


def settings_for(report: Replayable, config: Path | None, flags: Mapping[str, Any]) -> Settings:
    """A report is data from elsewhere: it chooses the address only where no secret would be sent there."""
    target, url = report.environment.target_url if isinstance(report, Report) else report.target_url, flags.get("url")
    settings = load_settings(config, flags, default_url=target)
    if url:
        # `--url` gives another origin, and the token of the address that it replaces is still wanted.
        with suppress(UsageError):
            own = named_secrets(load_settings(config, {}))
            settings.secrets.update({name: own[name] for name in own.keys() - named_secrets(settings).keys()})
    # The traces need not be on this machine, unless the login or a secret is in them.
    if (report.reproduction.needs_login and not settings.auth) or _lacking(report, settings):
        settings, names = with_imports(settings), report.reproduction.secret_names
        typed = (step for each in settings.journeys for step in each.steps if step.action_type == "fill")
        settings.secrets.update(
            {password_name(step): step.value or "" for step in typed if password_name(step) in names}
        )
    elif report.reproduction.test:
        with suppress(UsageError):  # With them, its steps pass the gate as the team's own.
            settings = with_imports(settings)
    settings.secrets.update(named_secrets(settings))  # Some come from `url`, which is about to change.
    home = origin(settings.url if url or settings.auth or settings.secrets else target)
    start = f"{home}/{filled(without_origin(target), settings.secrets).removeprefix('/')}"
    width, height = (min(max(side, 200), 4320) for side in report.reproduction.viewport)
    screen = {"viewport": Viewport(width=width, height=height), "device": report.reproduction.device}
    return settings.model_copy(update={"url": start, **screen})


def _lacking(report: Replayable, settings: Settings) -> list[str]:
    return sorted(names_needed(report.reproduction) - named_secrets(settings).keys())


def replay_in_terminal(reports: Sequence[Replayable], config: Path | None, flags: Mapping[str, Any]) -> Replays:
    jobs, result = [(each, settings_for(each, config, flags)) for each in reports], Replays()

    async def one_by_one() -> None:
        for report, settings in jobs:
            if isinstance(report, Report):
                name, about, endings = report.anomaly.id, report.anomaly.description, _ENDINGS
            else:
                name, about, endings = report.id, cell_title(report.endpoint, report.fault), _ENDINGS_OF_A_CELL
            print(log_line(f"Replaying {name} on {origin(settings.url)}: {about}"), flush=True)
            outcome, detail, *_ = await replay(report, settings)
            print(log_line(f"{endings[outcome]}: {detail}."), flush=True)
            result.replays.append(
                Replayed(id=name, outcome="cannot_tell" if outcome == "impossible" else outcome, detail=detail)
            )

    async def work(stop: asyncio.Future[int]) -> int:
        task = asyncio.ensure_future(one_by_one())
        stop.add_done_callback(lambda _: task.cancel())
        await asyncio.wait([task])
        if task.cancelled():
            return stop.result()
        task.result()
        outcomes = {each.outcome for each in result.replays}
        return 1 if "showed" in outcomes else CannotRun.exit_code if "cannot_tell" in outcomes else 0

    result.exit_code = until_signalled(work)
    return result


async def replay(report: Replayable, settings: Settings) -> Verdict:
    if isinstance(report, Report) and not report.reproduction.signature:
        raise UsageError(
            "The report has no reproduction.signature, so ABE cannot tell its bug. Use one that ABE wrote."
        )
    if lacking := _lacking(report, settings):
        names = " and ".join(f"${{{name}}}" for name in lacking)
        return Verdict(
            "impossible", f"its steps need {names}; give the run's own --config, --url, --trace or --recording"
        )
    redactor = Redactor(settings)
    seconds = max(settings.max_seconds, _LEAST_SECONDS)
    try:
        async with asyncio.timeout(seconds), open_runtime(settings, Budget(seconds), redactor) as runtime:
            await log_in(runtime)
            may_be_low = not isinstance(report, Report) or report.anomaly.severity == "low"
            verdict = await recheck(runtime, report.reproduction, may_be_low)
    except TimeoutError:
        raise CannotRun(f"The steps did not end within {seconds:.0f} s. Raise maxSeconds.") from None
    except AbeError as error:
        raise type(error)(redactor.text(str(error))) from None
    detail = redactor.text(verdict.detail)
    if report.reproduction.needs_login and not settings.auth and verdict.outcome != "showed":
        return Verdict("impossible", "its steps need a login; give the settings that have it with --config")
    return Verdict(verdict.outcome, detail)
