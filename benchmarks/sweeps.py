"""Sweeps of real apps, with a map and without one: `python -m benchmarks.sweeps --help`."""

import asyncio
import json
import shutil
import statistics
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
import yaml

from abe.config.loading import settings_from
from abe.report.reading import read_map
from benchmarks.agreement import AGREE, GONE, sweep_and_repeat
from benchmarks.apps import APPS, HERE, INSTALLED, App, cut_off_the_network, of_a_script, serving
from benchmarks.measuring import Measured, first_verdicts, installed, run_abe
from benchmarks.way_floor import floor, ways_in

KEPT = INSTALLED / "sweeps"
SAMPLE = 100
UNHURRIED = 3000  # seconds, for a run that is to end by itself


@dataclass
class Swept:
    measured: Measured
    events: list[dict]
    out: Path

    @property
    def summary(self) -> dict:
        return json.loads((self.out / "reports" / "summary.json").read_text())

    @property
    def cells(self) -> set[tuple[str, str, str]]:
        return {(each["endpoint"], each["fault"], each["outcome"]) for each in self.summary["experiments"]}

    @property
    def answer(self) -> tuple[int, list[tuple[str, str]]]:
        return self.summary["exit_code"], sorted((each["id"], each["severity"]) for each in self.summary["anomalies"])


def sweep(app: App, url: str, name: str, *flags: object, stored: Path | None = None, **more: Any) -> Swept:
    """Its reports are kept, so that the figures can be checked."""
    out = KEPT / f"{app.name} {name}"
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir(parents=True)
    (out / "abe.yml").write_text(yaml.safe_dump(app.settings))
    if stored:
        shutil.copy(stored, out)
    more.setdefault("PYTHONPATH", str(HERE.parent))
    return Swept(*run_abe(url, out, "--sweep", "--config", out / "abe.yml", *flags, **more), out)


def first_run(app: App, seconds: int) -> tuple[Swept, Path]:
    with serving(app) as url:
        first = sweep(app, url, "first", "--update-map", "--max-seconds", seconds)
    return first, first.out / "abe-map.json"


def with_a_map(apps: list[App], seconds: int, earlier: Path | None) -> None:
    """To be compared with an `earlier` commit's memory, the run with the map goes on after its first verdicts."""
    ratios: dict[str, list[float]] = defaultdict(list)
    for app in apps:
        first, stored = first_run(app, seconds)
        sends = [each for way in read_map(stored).ways for each in way.sends.items()]
        wanted = {endpoint for endpoint, sent in sends if sent.is_judged and not sent.optional}
        with serving(app) as url:
            until = () if earlier else wanted
            again = sweep(app, url, "mapped", "--max-seconds", UNHURRIED, stored=stored, until_judged=until)
            ways = ways_in(again.events)
            least, gone = asyncio.run(floor(ways, url, app.settings.get("auth")))
        before, now = (first_verdicts(each.events) for each in (first, again))
        needed, took = (max(times[each] for each in wanted & times.keys()) for times in (before, now))
        ratios["of the first run"].append(took / needed)
        ratios["times the floor"].append(took / least)
        print(f"{app.name}: {len(wanted)} endpoints, with no verdict now: {sorted(wanted - now.keys())}")
        print(
            f"  {took:.0f} s with the map, {needed:.0f} s without; floor {least:.0f} s, by {gone} of {len(ways)} ways"
        )
        print(f"  {again.measured.peak_megabytes:.0f} MB with the map, {first.measured.peak_megabytes:.0f} MB without")
        print(f"  processor, in a run of {again.measured.seconds:.0f} s: {again.measured.shares}", flush=True)
        if earlier:
            with serving(app) as url:
                old = sweep(app, url, earlier.name, "--max-seconds", seconds, PYTHONPATH=str(earlier)).measured
            ratios[f"of the memory of {earlier.name}"].append(again.measured.peak_megabytes / old.peak_megabytes)
            print(f"  {old.peak_megabytes:.0f} MB with {earlier.name}", flush=True)
    means = (f"{statistics.geometric_mean(each):.2f} {name}" for name, each in ratios.items())
    print(f"Geometric means: {', '.join(means)}")


@contextmanager
def busy_loops(number: int) -> Iterator[None]:
    loops = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(number)]
    try:
        yield
    finally:
        for loop in loops:
            loop.kill()


def steadiness(apps: list[App], seconds: int) -> None:
    for app in apps:
        stored, runs = first_run(app, seconds)[1], []
        for number, loops in enumerate((0, 0, 0, 4, 4)):
            with serving(app) as url, busy_loops(loops):
                runs.append(sweep(app, url, f"steady {number}", "--max-seconds", UNHURRIED, stored=stored))
            print(f"{app.name}, beside {loops} loops: {runs[-1].measured.seconds:.0f} s, {runs[-1].answer}", flush=True)
        same = set.intersection(*(each.cells for each in runs))
        cells = {cell[:2] for each in runs for cell in each.cells}
        is_steady = all(each.answer == runs[0].answer for each in runs)
        print(f"{app.name}: the same answer: {is_steady}; the same cells: {len(same)} of {len(cells)}")
        judged = sum(outcome != "not_tried" for _, _, outcome in same)
        print(f"  {judged} of those have a verdict. Others: {sorted(cells - {cell[:2] for cell in same})}", flush=True)


def only_changed(apps: list[App], seconds: int, files: tuple[str, ...]) -> None:
    for app in apps:
        whole, stored = first_run(app, seconds)
        for file in files:
            with serving(app) as url:
                narrow = sweep(app, url, "narrow", "--changed", file, "--only-changed", stored=stored)
            share = narrow.measured.seconds / whole.measured.seconds
            print(f"{app.name}, {file}: {share:.2f} of a whole run's {whole.measured.seconds:.0f} s; {narrow.answer}")


def without_shortcuts(apps: list[App], seconds: int) -> None:
    """An app with few handled experiments leaves its share of the sample to those after it, so such apps go first."""
    total = Counter()
    for done, app in enumerate(apps):
        size = (SAMPLE - total.total() + total[GONE]) // (len(apps) - done)
        with serving(app) as url:
            wanted = {"url": url, "maxSeconds": seconds, "writes": "all", "networkChaos": {"sweep": True}}
            settings = settings_from(app.settings | wanted)
            outcomes = asyncio.run(sweep_and_repeat(settings, KEPT / f"{app.name} agreement", size))
        print(f"{app.name}: {dict(outcomes)}", flush=True)
        total += outcomes
    agreed, repeated = sum(total[each] for each in AGREE), total.total() - total[GONE]
    print(f"{agreed} of the {repeated} that could be repeated were handled again: {dict(total)}")


@click.command()
@click.argument("names", nargs=-1)
@click.option("--seconds", default=300, help="The limit of each run.")
@click.option("--home", type=click.Path(path_type=Path), default=INSTALLED, help="Where scripts install their apps.")
@click.option("--steadiness", "repeats", is_flag=True, help="Five runs with one map, two of them on a busy machine.")
@click.option("--changed", multiple=True, metavar="FILE", help="Compare --only-changed on this file with a whole run.")
@click.option("--memory", metavar="COMMIT", help="Also compare the peak memory with that of this commit.")
@click.option("--agreement", is_flag=True, help="Do a sample of the handled experiments again with no shortcut.")
def main(
    names: tuple[str, ...],
    seconds: int,
    home: Path,
    repeats: bool,
    changed: tuple[str, ...],
    memory: str | None,
    agreement: bool,
) -> None:
    """Sweeps the apps with these NAMES, or all. A name may be the path of a script like those in benchmarks/unseen."""
    known = {app.name: app for app in APPS}
    if unknown := [each for each in names if each not in known and not Path(each).is_file()]:
        raise click.UsageError(f"{unknown[0]} is no script, and none of {', '.join(known)}.")
    apps = [known.get(each) or of_a_script(Path(each), home) for each in names or known]
    earlier = installed(memory, home.absolute()) if memory else None
    cut_off_the_network()
    if repeats:
        steadiness(apps, seconds)
    elif changed:
        only_changed(apps, seconds, changed)
    elif agreement:
        without_shortcuts(apps, seconds)
    else:
        with_a_map(apps, seconds, earlier)


if __name__ == "__main__":
    main()
