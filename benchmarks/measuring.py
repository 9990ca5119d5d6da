"""Runs a command and takes its time and memory."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

ABE = [sys.executable, "-P", "-m", "abe"]


@dataclass
class Measured:
    seconds: float
    peak_megabytes: float  # of all its processes, with shared pages counted once
    output: str
    processor: Counter[str]  # seconds, by kind of process

    @property
    def shares(self) -> str:
        total = self.processor.total()
        parts = ", ".join(f"{kind} {seconds / total:.0%}" for kind, seconds in self.processor.most_common())
        return f"{total:.0f} s: {parts}"


def _kind(process: psutil.Process) -> str:
    command = " ".join(process.cmdline())
    marks = {"--type=renderer": "pages", "run-driver": "Playwright", "chrom": "rest of Chromium"}
    return next((kind for mark, kind in marks.items() if mark in command), "ABE")


def measure(
    command: list[str], limit: float, is_enough: Callable[[], bool] = lambda: False, **environment: str
) -> Measured:
    started, peak, used = time.monotonic(), 0, {}
    with tempfile.TemporaryFile("w+") as output:
        process = psutil.Popen(command, stdout=output, stderr=output, env=os.environ | environment)
        family = [process]
        while process.poll() is None and time.monotonic() - started < limit:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_full_info().pss for each in family))
                used |= {each.pid: (_kind(each), sum(each.cpu_times()[:2])) for each in family if each.cmdline()}
            if is_enough():
                process.terminate()
            with suppress(psutil.TimeoutExpired):
                process.wait(2)
        seconds = time.monotonic() - started
        for each in family:
            with suppress(psutil.Error):
                each.kill()
        output.seek(0)
        processor = sum((Counter({kind: spent}) for kind, spent in used.values()), Counter())
        return Measured(seconds, peak / 2**20, output.read(), processor)


def installed(commit: str, home: Path) -> Path:
    """A folder for PYTHONPATH, with the libraries that this commit needs. The first call needs the network."""
    if not (folder := home / f"abe-{commit}").exists():
        source = f"git+{Path(__file__).parent.parent.absolute().as_uri()}@{commit}"
        subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--target", folder, source], check=True)
    return folder


def run_abe(
    url: str, out: Path, *flags: object, until_judged: Collection[str] = (), **environment: str
) -> tuple[Measured, list[dict]]:
    """Returns the log's events too. It stops the run once the endpoints of `until_judged` have a verdict."""

    def events() -> list[dict]:
        lines = "".join(each.read_text() for each in sorted(out.glob("logs/*"))[-1:]).split("\n")
        return list(map(json.loads, lines[:-1]))

    def is_enough() -> bool:
        return bool(until_judged) and first_verdicts(events()).keys() >= set(until_judged)

    measured = measure([*ABE, "run", url, "--out", str(out), *map(str, flags)], 3600, is_enough, **environment)
    if not baseline_times(events()):
        raise SystemExit(f"The run in {out} took no step, so there is nothing to measure:\n{measured.output}")
    return measured, events()


def first_verdicts(events: list[dict]) -> dict[str, float]:
    """The seconds since the start, by endpoint."""
    judged = [each for each in events if "result" in each and each["result"]["outcome"] != "not_tried"]
    return {each["result"]["endpoint"]: (each["timestamp"] - events[0]["timestamp"]) / 1000 for each in judged[::-1]}


def baseline_times(events: list[dict]) -> list[float]:
    return [event["timestamp"] / 1000 for event in events if event.get("pass") == "baseline"]
