"""Verdicts a minute, against the first release: `python -m benchmarks.sweeps --help`."""

import asyncio
import json
import shutil
import statistics
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import click
import yaml

from abe.config.loading import settings_from
from benchmarks.agreement import AGREE, GONE, sweep_and_repeat
from benchmarks.apps import APPS, HERE, INSTALLED, App, serving
from benchmarks.measuring import Measured, baseline_times, first_release, run_abe
from benchmarks.trial_floor import floors

SHARED_FAULTS = "503,drop,delay,offline,timeout,flaky,second click,overtaken,socket close"
KEPT = INSTALLED / "sweeps"
SAMPLE = 100


@dataclass
class Swept:
    measured: Measured
    summary: dict
    walk_seconds: float = 0

    @property
    def outcomes(self) -> dict[tuple[str, str], str]:
        return {
            (each["endpoint"], each["fault"]): each.get("reason") or each["outcome"]
            for each in self.summary["experiments"]
        }

    @property
    def judged(self) -> list[str]:
        """The endpoint of each verdict."""
        return [endpoint for (endpoint, _), outcome in self.outcomes.items() if outcome in ("handled", "failed")]

    @property
    def rate(self) -> float:
        return len(self.judged) / self.measured.seconds * 60

    @property
    def planned(self) -> int:
        return sum(outcome != "implied" for outcome in self.outcomes.values())

    @property
    def ceiling(self) -> float:
        """The rate if trials and proofs took no time, and each gave a verdict."""
        return self.planned / self.walk_seconds * 60

    def __str__(self) -> str:
        seen, measured = len({endpoint for endpoint, _ in self.outcomes}), self.measured
        return (
            f"{len(self.judged)} of {self.planned} in {measured.seconds:.0f} s, {self.rate:.1f} a minute; "
            f"{len(set(self.judged))} of {seen} endpoints; {measured.peak_megabytes:.0f} MB"
        )


def sweep(app: App, url: str, name: str, *flags: object, source: Path = HERE.parent, **environment: str) -> Swept:
    """Its reports are kept, so that the figures can be checked."""
    out = KEPT / f"{app.name} {name}"
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir(parents=True)
    (out / "abe.yml").write_text(yaml.safe_dump(app.settings))
    flags = ("--sweep", "--config", out / "abe.yml", *flags)
    measured, events = run_abe(url, out, *flags, PYTHONPATH=str(source), **environment)
    walk_seconds = baseline_times(events)[-1] - events[0]["timestamp"] / 1000
    return Swept(measured, json.loads((out / "reports" / "summary.json").read_text()), walk_seconds)


def against_first_release(apps: list[App], limit: tuple[object, ...]) -> None:
    ratios = []
    with first_release() as first:
        for app in apps:
            with serving(app) as url:
                old = sweep(app, url, "first", *limit, source=first)
            with serving(app) as url:
                new = sweep(app, url, "now", *limit, "--fault", SHARED_FAULTS)
            with serving(app) as url:
                live, loading = floors(app, url)
            ratios.append((new.rate / old.rate, new.measured.peak_megabytes / old.measured.peak_megabytes))
            print(f"{app.name}: {ratios[-1][0]:.2f}x the verdicts a minute, {ratios[-1][1]:.2f}x the memory")
            print(f"  first release: {old}\n  now: {new}\n  processor: {new.measured.shares}")
            print(f"  walk: {new.walk_seconds:.0f} s, which allows at most {new.ceiling / old.rate:.1f}x")
            print(
                f"  floor: {live:.0f} steps a minute in a live tab, {loading:.0f} with a load before each", flush=True
            )
    pace, memory = map(statistics.geometric_mean, zip(*ratios, strict=True))
    print(f"Geometric mean: {pace:.2f}x the verdicts a minute, {memory:.2f}x the memory")


def without_shortcuts(apps: list[App], seconds: int) -> None:
    """An app with few handled experiments leaves its share of the sample to those after it, so such apps go first."""
    total = Counter()
    for done, app in enumerate(apps):
        size = (SAMPLE - total.total() + total[GONE]) // (len(apps) - done)
        with serving(app) as url:
            wanted = {
                **app.settings,
                "url": url,
                "maxSeconds": seconds,
                "writes": "all",
                "networkChaos": {"sweep": True},
            }
            outcomes = asyncio.run(sweep_and_repeat(settings_from(wanted), KEPT / f"{app.name} agreement", size))
        print(f"{app.name}: {dict(outcomes)}", flush=True)
        total += outcomes
    agreed, repeated = sum(total[each] for each in AGREE), total.total() - total[GONE]
    print(f"{agreed} of the {repeated} that could be repeated were handled again: {dict(total)}")


def only_changed(apps: list[App], limit: tuple[object, ...], files: tuple[str, ...]) -> None:
    for app in apps:
        with serving(app) as url:
            whole = sweep(app, url, "whole", *limit)
        print(f"{app.name}, whole: {whole}")
        for file in files:
            with serving(app) as url:
                narrow = sweep(app, url, "narrow", *limit, "--changed", file, "--only-changed")
            found = [each["type"] for each in narrow.summary["anomalies"]]
            print(f"  {file}: {narrow.measured.seconds / whole.measured.seconds:.2f}x the time; {narrow}; {found}")


@click.command()
@click.argument("names", nargs=-1)
@click.option("--seconds", default=300, help="The limit of each run.")
@click.option(
    "--app", "more", multiple=True, type=(str, str), metavar="NAME COMMAND", help="Serves fresh data on {port}."
)
@click.option("--settings", type=click.Path(path_type=Path), help="A folder with NAME.yml for apps that need a login.")
@click.option("--agreement", is_flag=True, help="Do a sample of the handled experiments again with no shortcut.")
@click.option("--changed", multiple=True, metavar="FILE", help="Compare --only-changed on this file with a full sweep.")
def main(
    names: tuple[str, ...],
    seconds: int,
    more: list[tuple[str, str]],
    settings: Path | None,
    agreement: bool,
    changed: tuple[str, ...],
) -> None:
    """Sweeps the apps with these NAMES, or all."""
    apps = [app for app in (*APPS, *(App(*each) for each in more)) if not names or app.name in names]
    if not apps:
        raise click.UsageError(f"Name one of {', '.join(app.name for app in APPS)}, or one given with --app.")
    files = {file.stem: file for file in settings.glob("*.yml")} if settings else {}
    apps = [
        replace(app, settings=yaml.safe_load(files[app.name].read_text())) if app.name in files else app for app in apps
    ]
    limit = ("--max-seconds", seconds)
    if agreement:
        without_shortcuts(apps, seconds)
    elif changed:
        only_changed(apps, limit, changed)
    else:
        against_first_release(apps, limit)


if __name__ == "__main__":
    main()
