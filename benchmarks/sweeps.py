"""Verdicts a minute, against the first release: `python -m benchmarks.sweeps --help`."""

import asyncio
import json
import math
import os
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
from playwright.sync_api import sync_playwright

from abe.browser.address import locate
from abe.browser.launch import find_executable
from benchmarks.floor import TWO_FRAMES
from benchmarks.measuring import run_abe

ROOT = Path(__file__).parent.parent.absolute()
INSTALLED = ROOT / "benchmarks" / "installed"
FIRST_RELEASE = "2e3aff4"
SHARED_FAULTS = "503,drop,delay,offline,timeout,flaky,second click,overtaken,socket close"
FAVA = f"cp {INSTALLED}/example.beancount . && {INSTALLED}/venv/bin/fava example.beancount -H 127.0.0.1 -p {{port}}"
FLOOR_SECONDS = 6


@contextmanager
def serving(command: str) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        server = subprocess.Popen(command.format(port=port), shell=True, cwd=folder, start_new_session=True, **quiet)
        try:
            asyncio.run(locate(f"http://127.0.0.1:{port}", 120))
            yield f"http://127.0.0.1:{port}"
        finally:
            os.killpg(server.pid, signal.SIGKILL)


def sweep(url: str, flags: list[object], **environment: str) -> tuple[dict[tuple[str, str], str], float, float]:
    """The outcome of each experiment, the minutes that the run took, and its peak memory."""
    with tempfile.TemporaryDirectory() as out:
        measured = run_abe(url, Path(out), "--sweep", *flags, **environment)[0]
        experiments = json.loads((Path(out) / "reports" / "summary.json").read_text())["experiments"]
    outcomes = {(each["endpoint"], each["fault"]): each["outcome"] for each in experiments}
    return outcomes, measured.seconds / 60, measured.peak_megabytes


def floor(url: str) -> float:
    """Loads a minute of the start page in one warm tab, with nothing judged. No trial that loads it can be quicker."""
    with sync_playwright() as playwright:
        arguments = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        page = playwright.chromium.launch(executable_path=find_executable(None), args=arguments).new_page()
        page.goto(url)
        started, loads = time.monotonic(), 0
        while time.monotonic() - started < FLOOR_SECONDS:
            page.goto(url)
            page.evaluate(TWO_FRAMES)
            loads += 1
        return loads / (time.monotonic() - started) * 60


def against_first_release(name: str, command: str, flags: list[object], first_release: str) -> float:
    rates, cells = [], []
    for more, source in (([], first_release), (["--fault", SHARED_FAULTS], str(ROOT))):
        with serving(command) as url:
            outcomes, minutes, memory = sweep(url, flags + more, PYTHONPATH=source)
            loads = floor(url) if more else 0
        verdicts = [endpoint for (endpoint, _), outcome in outcomes.items() if outcome != "not_tried"]
        rates.append(len(verdicts) / minutes)
        seen = len({endpoint for endpoint, _ in outcomes})
        cells.append(f"{rates[-1]:.1f} a minute, {len(set(verdicts))} of {seen} endpoints, {memory:.0f} MB")
    ratio = rates[1] / rates[0] if rates[0] else math.inf
    print(f"| {name} | {' | '.join(cells)} | {ratio:.1f}× | {loads:.0f} |", flush=True)
    return ratio


def without_shortcuts(name: str, command: str, flags: list[object]) -> None:
    runs = []
    for environment in ({}, {"ABE_NO_SHORTCUTS": "1"}):
        with serving(command) as url:
            runs.append(sweep(url, flags, PYTHONPATH=str(ROOT), **environment)[0])
    again = {cell: runs[1].get(cell) for cell, outcome in runs[0].items() if outcome == "handled"}
    differing = {cell: outcome for cell, outcome in again.items() if outcome != "handled"}
    print(f"{name}: {len(again) - len(differing)} of {len(again)} handled again. The others: {differing}", flush=True)


@click.command()
@click.option("--seconds", default=300, help="The limit of each run.")
@click.option(
    "--app", "apps", multiple=True, type=(str, str), metavar="NAME COMMAND", help="Serves fresh data on {port}."
)
@click.option("--settings", type=click.Path(path_type=Path), help="A folder with NAME.yml for apps that need a login.")
@click.option("--agreement", is_flag=True, help="Compare each handled experiment with a run that takes no shortcut.")
def main(seconds: int, apps: list[tuple[str, str]], settings: Path | None, agreement: bool) -> None:
    with tempfile.TemporaryDirectory() as first_release:
        subprocess.run(f"git archive {FIRST_RELEASE} abe | tar -x -C {first_release}", shell=True, cwd=ROOT, check=True)
        ratios = []
        for name, command in apps or [("Fava", FAVA)]:
            config = settings / f"{name}.yml" if settings else None
            flags: list[object] = [
                "--max-seconds",
                seconds,
                *(["--config", config] if config and config.exists() else []),
            ]
            if agreement:
                without_shortcuts(name, command, flags)
            else:
                ratios.append(against_first_release(name, command, flags, first_release))
    if ratios:
        print(f"Geometric mean: {math.prod(ratios) ** (1 / len(ratios)):.1f}×")


if __name__ == "__main__":
    main()
