"""The one run that the form has going."""

import asyncio
import secrets
from collections import deque
from pathlib import Path

from abe import session
from abe.config.settings import Settings
from abe.model.anomalies import AnomalyType, Severity
from abe.model.errors import AbeError
from abe.model.events import AnomalyDetected, Event, ExperimentFinished, SessionStart
from abe.model.summary import ExperimentResult, Result
from abe.progress import Progress
from abe.report.grid import Grid
from abe.report.wording import TITLES, verdict_line
from abe.ui import form

_STOPPED = 130


def _words(kind: AnomalyType, severity: Severity, description: str) -> str:
    return f"{TITLES[kind]} ({severity}). {description}"


class Job:
    def __init__(self, settings: Settings, out: Path) -> None:
        self._name = secrets.token_hex(4)
        self._target = ""
        self._progress = Progress()
        self._lines: deque[str] = deque(maxlen=200)
        self._findings: dict[str, str] = {}  # by id
        self._experiments: list[ExperimentResult] = []
        self._result: Result | None = None
        self._problem = "ABE itself failed. The terminal of `abe ui` may say why."
        self._stop: asyncio.Future[int] = asyncio.get_running_loop().create_future()
        self._task = asyncio.ensure_future(self._run(settings, out))

    @property
    def running(self) -> bool:
        return not self._task.done()

    @property
    def wrote_results(self) -> bool:
        return bool(self._result and self._result.written)

    @property
    def _login_error(self) -> dict[str, str] | None:
        trouble = self._result and self._result.login_trouble
        return form.failed_login(*trouble) if trouble else None

    @property
    def status(self) -> dict[str, object]:
        progress = self._progress
        line, detail, tone = (progress.line, "", "") if self.running else self._ending()
        return {
            "running": self.running,
            "target": self._target,
            "line": line,
            "detail": detail,
            "tone": tone,
            "share": progress.done / progress.total if progress.phase == "chaos" and progress.total else None,
            "lines": list(self._lines),
            "name": self._name,
            "findings": [{"id": name, "words": words} for name, words in self._findings.items()],
            "errors": [self._login_error] if self._login_error else [],
            # It changes whenever the grid does.
            "grid": f"{self._name} {len(self._experiments)} {self.running}" if self._experiments else "",
        }

    async def grid(self) -> str:
        """Drawn in a thread, since the run shares this event loop and times what it sees."""
        experiments, page = list(self._experiments), "/results/index.html" if self.wrote_results else None
        return await asyncio.to_thread(lambda: Grid(experiments).render(page))

    async def stop(self) -> None:
        if not self._stop.done():
            self._stop.set_result(_STOPPED)
        await asyncio.wait([self._task])

    def _ending(self) -> tuple[str, str, str]:
        """The headline, a sentence below it, and the class that colours them."""
        if not self._result:
            return "The run could not start.", self._problem, "failed"
        summary = self._result.summary
        if summary.exit_code == _STOPPED:
            found = "What it had found is kept." if self.wrote_results else "It replaced no earlier results."
            return "The run was stopped.", found, "medium"
        if self._login_error:
            return "ABE could not log in.", self._login_error["message"], "failed"
        tone = "failed" if summary.exit_code else "handled"
        tested = summary.coverage_line if summary.experiments else "No network fault was tried."
        return verdict_line(summary), summary.problem or tested, tone

    def _listen(self, event: Event) -> None:
        line = self._progress.take(event)
        if isinstance(event, SessionStart):
            self._target = event.target
        elif isinstance(event, AnomalyDetected):
            self._findings[event.anomaly_id] = _words(event.type, event.severity, event.description)
        elif line:
            self._lines.append(line.strip())
        if isinstance(event, ExperimentFinished):
            self._experiments.append(event.result)

    async def _run(self, settings: Settings, out: Path) -> None:
        try:
            self._result = await session.run(settings, out, [self._listen], self._stop)
        except AbeError as error:
            self._problem = str(error)
        else:
            self._lines.extend(f"Warning: {warning}" for warning in self._result.summary.warnings)
            found = self._result.summary.anomalies if self.wrote_results else []
            self._findings = {each.id: _words(each.type, each.severity, each.description) for each in found}
            self._experiments = self._result.summary.experiments if self.wrote_results else []
