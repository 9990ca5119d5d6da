"""The one run that the form has going."""

import asyncio
from collections import deque
from pathlib import Path

from abe import session
from abe.config.settings import Settings
from abe.model.errors import AbeError
from abe.model.events import Event
from abe.progress import Progress
from abe.report.wording import verdict_line

_STOPPED = 130


class Job:
    def __init__(self, settings: Settings, out: Path) -> None:
        self._progress = Progress()
        self._lines: deque[str] = deque(maxlen=200)
        self._ending = ""
        self._has_results = False
        self._stop: asyncio.Future[int] = asyncio.get_running_loop().create_future()
        self._task = asyncio.ensure_future(self._run(settings, out))

    @property
    def running(self) -> bool:
        return not self._task.done()

    @property
    def status(self) -> dict[str, object]:
        line = self._progress.line if self.running else self._ending
        return {"running": self.running, "line": line, "lines": list(self._lines), "results": self._has_results}

    async def stop(self) -> None:
        if not self._stop.done():
            self._stop.set_result(_STOPPED)
        await asyncio.wait([self._task])

    def _listen(self, event: Event) -> None:
        if line := self._progress.take(event):
            self._lines.append(line.strip())

    async def _run(self, settings: Settings, out: Path) -> None:
        try:
            result = await session.run(settings, out, [self._listen], self._stop)
        except AbeError as error:
            self._ending = str(error)
        else:
            self._lines.extend(f"Warning: {warning}" for warning in result.summary.warnings)
            self._ending, self._has_results = result.summary.problem or verdict_line(result.summary), result.written
