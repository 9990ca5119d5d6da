"""How ABE scales with workers, shards and actions: `python -m benchmarks.scaling [workers|shards|growth|start]...`."""

import sys
import tempfile
from pathlib import Path

from benchmarks.measuring import baseline_times, measure, run_abe
from tests.kit import App, data, page

ABE = [sys.executable, "-m", "abe"]
SWEEP = ("--sweep", "--max-seconds", 3000)


def thirty_endpoints() -> App:
    """One in ten fails silently, and one in ten shows nothing while it waits."""
    screens = {}
    for number in range(30):
        name = f"{'abcdef'[number // 5]}{'vwxyz'[number % 5]}"
        waiting, failed = "" if number % 10 == 5 else "say('Wait');", "" if number % 10 == 0 else "Failed"
        handler = f"{waiting} get('/api/{name}').then(say, () => say('{failed}'))"
        screens[f"GET /{name}"] = page(f'<button onclick="{handler}">Show {name}</button><p id="say"></p>')
    links = " ".join(f'<a href="{route[4:]}">{route[5:]}</a>' for route in screens)
    return App({"GET /": page(f"<nav>{links}</nav>"), "GET /api/*": data("The shelf is full"), **screens})


def found(folder: Path) -> set[str]:
    return {path.name for path in folder.glob("reports/anom_*")}


def sweeps(folder: Path, parts: list[str]) -> None:
    url = thirty_endpoints().url
    whole = run_abe(url, folder / "whole", *SWEEP)[0]
    print(f"Default workers: {whole.seconds:.0f} s, {whole.peak_megabytes:.0f} MB, {len(found(folder / 'whole'))} ids")
    if "shards" in parts:
        shards = [run_abe(url, folder / f"s{index}", *SWEEP, "--shard", f"{index}/4")[0] for index in range(1, 5)]
        measure([*ABE, "merge", *map(str, folder.glob("s?")), "--out", str(folder / "merged")], 60)
        same = found(folder / "merged") == found(folder / "whole")
        print(f"Slowest of four shards: {max(each.seconds for each in shards) / whole.seconds:.2f}x, same ids: {same}")
    if "workers" in parts:
        alone = run_abe(url, folder / "alone", *SWEEP, "--workers", 1)[0]
        same = found(folder / "alone") == found(folder / "whole")
        print(f"One worker: {alone.seconds / whole.seconds:.1f}x, same ids: {same}")


def growth(folder: Path) -> None:
    def room(asked):
        """Every page has a menu of new pages, so the walk never runs out."""
        name = asked.path.strip("/")[-8:]
        links = " ".join(f'<a href="/{name}{letter}">Room {letter}</a>' for letter in "ghkm")
        return page(f"<nav>{links}</nav><h1>{name}</h1><button onclick=\"say('Seen')\">Look</button><p id=say></p>")

    url, figures = App({"GET /*": room}).url, []
    for actions in (500, 5000):
        measured, events = run_abe(url, folder / str(actions), "--max-actions", actions, "--max-seconds", 3000)
        times = baseline_times(events)
        figures.append(((times[-1] - times[0]) / len(times), measured.peak_megabytes, len(times)))
    small, large = figures
    pace, memory = large[0] / small[0], large[1] / small[1]
    print(f"{large[2]} against {small[2]} actions: {pace:.2f}x the time each, {memory:.2f}x the memory")


def main(parts: list[str]) -> None:
    with tempfile.TemporaryDirectory() as name:
        if "start" in parts:
            print(f"abe --help: {measure([*ABE, '--help'], 10).seconds:.2f} s")
            print(f"abe demo: {measure([*ABE, 'demo', '--out', name], 200).seconds:.0f} s")
        if {"workers", "shards"} & set(parts):
            sweeps(Path(name), parts)
        if "growth" in parts:
            growth(Path(name))


if __name__ == "__main__":
    main(sys.argv[1:] or ["start", "workers", "shards", "growth"])
