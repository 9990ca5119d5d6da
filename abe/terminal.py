"""What a run looks like in a terminal: live progress, then the findings and what was covered."""

import asyncio
import signal
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from rich.console import Console
from rich.table import Table
from rich.text import Text

from abe.config.settings import Settings
from abe.model.events import Event
from abe.model.summary import DataChange, Result, Summary, count, first_few
from abe.progress import Progress
from abe.report.escaping import log_line
from abe.report.since_the_map import differences
from abe.report.wording import coverage_line, data_line, verdict_line

T = TypeVar("T")
_COLOURS = {"critical": "bold red", "high": "red", "medium": "yellow", "low": "cyan"}
_PLAIN_EVERY_SECONDS = 15


def until_signalled(work: Callable[[asyncio.Future[int]], Coroutine[Any, Any, T]]) -> T:
    """Runs `work` with a future that SIGINT or SIGTERM completes with the shell's exit code for it."""

    async def main() -> T:
        loop = asyncio.get_running_loop()
        stop: asyncio.Future[int] = loop.create_future()
        for number in (signal.SIGINT, signal.SIGTERM):
            with suppress(NotImplementedError, RuntimeError):
                loop.add_signal_handler(
                    number, lambda code: None if stop.done() else stop.set_result(code), 128 + number
                )
        return await work(stop)

    loop = asyncio.new_event_loop()
    # Calls that were abandoned with a dead page are of no interest, and asyncio.run would wait for them.
    loop.set_exception_handler(lambda *_: None)
    try:
        return loop.run_until_complete(main())
    finally:
        if tasks := asyncio.all_tasks(loop):
            for task in tasks:
                task.cancel()
            loop.run_until_complete(asyncio.wait(tasks, timeout=0.3))
        loop.close()


def run_in_terminal(settings: Settings, out: Path) -> Result:
    from abe import session

    console, progress = Console(highlight=False, soft_wrap=True), Progress()
    printed = time.monotonic()
    with console.status("", spinner="line" if console.options.ascii_only else "dots") as status:

        def listen(event: Event) -> None:
            nonlocal printed
            news = progress.take(event)
            status.update(Text(progress.line))
            if not news and not console.is_terminal and time.monotonic() - printed > _PLAIN_EVERY_SECONDS:
                news = progress.line
            if news:
                printed = time.monotonic()
                console.print(Text(log_line(news)))

        result = until_signalled(lambda stop: session.run(settings, out, [listen], stop))
    print_result(result, out)
    return result


def print_result(result: Result, out: Path) -> None:
    summary = result.summary
    console = Console(highlight=False)
    console.width = console.width if console.is_terminal else 140

    def say(line: str, style: str = "") -> None:
        console.print(Text(log_line(line), style), soft_wrap=True)

    if summary.anomalies:
        console.print()
        console.print(_findings(summary))
    if result.written:
        console.print()
        say(f"Covered: {coverage_line(summary)}")
        if summary.experiments:
            say(summary.coverage_line)
        for title, entries in differences(summary):
            say(f"{title}: {first_few(entries, 10)}.")
        if len(summary.coverage.origins) > 1:
            say(f"Taken for the app's own: {', '.join(summary.coverage.origins)}")
        if changes := summary.changes:
            say(f"Changed files that ran: {', '.join(changes.exercised[:10]) or 'none'}.")
            if changes.full_sweep_reason:
                say(f"Everything was swept, because {changes.full_sweep_reason}.")
        say(f"Exploring stopped because {summary.stop_reason}.")
        for reason in dict.fromkeys(each.reason for each in summary.coverage.skipped):
            names = [each.what for each in summary.coverage.skipped if each.reason == reason]
            say(f"Left alone, as it {reason}: {first_few(names)}")
        for fixed in summary.fixed:
            say(f"Fixed: {fixed.id} did not show when its steps were tried again.", "green")
        if summary.ignored:
            say(f"Ignored by the settings: {count(summary.ignored, 'finding')}.")
        if summary.map_written:
            say(f"Wrote {summary.map_written}. Commit that file.")
        index = out / "reports" / "index.html"
        say(f"Reports: {index if index.exists() else index.parent}")
    if summary.data_changes or (result.written and summary.writes):
        say(data_line(summary))
        for (effect, endpoint), records in _grouped(summary.data_changes).items():
            say(f"  {effect} by {endpoint}: {first_few(records, 3)}")
    for warning in summary.warnings:
        say(f"Warning: {warning}", "yellow")
    if summary.problem:
        Console(stderr=True, highlight=False).print(Text(log_line(f"Error: {summary.problem}"), "red"), soft_wrap=True)
    if not summary.problem or summary.exit_code == 1:
        say(verdict_line(summary), "bold red" if summary.exit_code else "bold")


def _grouped(changes: list[DataChange]) -> dict[tuple[str, str], list[str]]:
    groups: dict[tuple[str, str], list[str]] = {}
    for each in changes:
        groups.setdefault((each.effect, each.endpoint), []).append(each.record)
    return groups


def _findings(summary: Summary) -> Table:
    table = Table("Id", "Severity", "Type", "What happened", box=None, pad_edge=False)
    for column in table.columns[:3]:
        column.no_wrap = True
    for anomaly in summary.anomalies:
        mark = " (known)" if anomaly.known else "" if anomaly.confirmed else " (unconfirmed)"
        severity = Text(anomaly.severity, _COLOURS[anomaly.severity])
        # A wrapped line can start anywhere in the page's text.
        table.add_row(
            anomaly.id, severity, anomaly.type, Text(log_line(anomaly.description + mark).replace("::", ": :"))
        )
    return table
