"""Reads traces and recordings beside the event loop, which so stays free to hear a signal."""

import asyncio
import threading
from concurrent.futures import Future

from abe.config.settings import Settings
from abe.imports import with_imports
from abe.model.errors import AbeError


async def with_imports_until(stop: asyncio.Future[int] | None, settings: Settings) -> Settings:
    """Raises an AbeError whose exit code is the result of `stop`, if that comes first."""
    if stop is None or all(journey.steps for journey in settings.journeys):
        return with_imports(settings)
    outcome: Future[Settings] = Future()
    outcome.set_running_or_notify_cancel()

    def read() -> None:
        try:
            outcome.set_result(with_imports(settings))
        except Exception as error:
            outcome.set_exception(error)

    # The process would wait for an executor's thread before it exits.
    threading.Thread(target=read, daemon=True).start()
    reading = asyncio.wrap_future(outcome)
    waited: list[asyncio.Future[Settings] | asyncio.Future[int]] = [reading, stop]
    await asyncio.wait(waited, return_when=asyncio.FIRST_COMPLETED)
    if not stop.done():
        return reading.result()
    reading.cancel()
    cancelled = AbeError("The run was cancelled while its traces and recordings were read.")
    cancelled.exit_code = stop.result()
    raise cancelled
