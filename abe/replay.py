"""`abe replay`: one report again, with its fault."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from abe.config.loading import load_settings
from abe.config.settings import Settings, Viewport
from abe.imports import password_name, with_imports
from abe.model.endpoints import origin, without_origin
from abe.model.errors import AbeError, CannotRun, UsageError
from abe.model.report import Report
from abe.model.stand_ins import filled, names_needed
from abe.redaction import Redactor, named_secrets
from abe.report.escaping import log_line
from abe.runtime.budget import Budget
from abe.runtime.login import log_in
from abe.runtime.runtime import open_runtime
from abe.terminal import until_signalled
from abe.triage.recheck import Verdict, recheck

_LEAST_SECONDS = 120
_ENDINGS = {
    "showed": ("The bug showed", 1),
    "did_not_show": ("The bug did not show", 0),
    "impossible": ("ABE cannot tell whether it is fixed", 3),
}


def settings_for(report: Report, config: Path | None, flags: Mapping[str, Any]) -> Settings:
    """A report is data from elsewhere: it chooses the address only where no secret would be sent there."""
    target, url = report.environment.target_url, flags.get("url")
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
    return settings.model_copy(update={"url": start, "viewport": Viewport(width=width, height=height)})


def _lacking(report: Report, settings: Settings) -> list[str]:
    return sorted(names_needed(report.reproduction) - named_secrets(settings).keys())


def replay_in_terminal(report: Report, config: Path | None, flags: Mapping[str, Any]) -> int:
    settings = settings_for(report, config, flags)
    print(log_line(f"Replaying {report.anomaly.id} on {origin(settings.url)}: {report.anomaly.description}"))

    async def work(stop: asyncio.Future[int]) -> int:
        task = asyncio.ensure_future(replay(report, settings))
        stop.add_done_callback(lambda _: task.cancel())
        await asyncio.wait([task])
        if task.cancelled():
            return stop.result()
        words, code = _ENDINGS[task.result().outcome]
        print(log_line(f"{words}: {task.result().detail}."))
        return code

    return until_signalled(work)


async def replay(report: Report, settings: Settings) -> Verdict:
    if not report.reproduction.signature:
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
            verdict = await recheck(runtime, report.reproduction, may_be_low=report.anomaly.severity == "low")
    except TimeoutError:
        raise CannotRun(f"The steps did not end within {seconds:.0f} s. Raise maxSeconds.") from None
    except AbeError as error:
        raise type(error)(redactor.text(str(error))) from None
    detail = redactor.text(verdict.detail)
    if report.reproduction.needs_login and not settings.auth and verdict.outcome != "showed":
        return Verdict("impossible", "its steps need a login; give the settings that have it with --config")
    return Verdict(verdict.outcome, detail)
