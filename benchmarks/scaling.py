"""How ABE scales with workers, shards and actions: `python -m benchmarks.scaling [workers|shards|growth|start]...`."""

import json
import sys
import tempfile
from collections import defaultdict
from itertools import product
from pathlib import Path

from benchmarks.measuring import ABE, Measured, baseline_times, measure, run_abe
from tests.kit import App, data, page

SWEEP = ("--sweep", "--max-seconds", 3000, "--fault", "503,delay")
FEW, MANY = 20, 200


def app_with(endpoints: int) -> App:
    """Five to a page. One in ten fails silently, and one in ten shows nothing while it waits."""
    names = ["".join(letters) for letters in product("ghkmnpqrst", "aeiou", "lvwxz")][:endpoints]
    buttons: dict[str, str] = defaultdict(str)
    for number, name in enumerate(names):
        waiting, failed = "" if number % 10 == 5 else "say('Loading');", "" if number % 10 == 0 else "Failed"
        handler = f"{waiting} get('/api/{name}').then(say, () => say('{failed}'))"
        buttons[name[:2]] += f'<button onclick="{handler}">Show {name}</button>'
    screens = {f"GET /{name}": page(f'{each}<p id="say"></p>') for name, each in buttons.items()}
    links = " ".join(f'<a href="/{name}">Room {name}</a>' for name in buttons)
    return App({"GET /": page(f"<nav>{links}</nav>"), "GET /api/*": data("The shelf is full"), **screens})


def found(folder: Path) -> set[str]:
    return {path.name for path in folder.glob("reports/anom_*")}


def judged_in(folder: Path) -> list[str]:
    """The endpoint of each cell that has a verdict."""
    summary = json.loads((folder / "reports" / "summary.json").read_text())
    return [each["endpoint"] for each in summary["experiments"] if each["outcome"] != "not_tried"]


def verdicts(folder: Path) -> str:
    judged = judged_in(folder)
    return f"{len(judged)} verdicts on {len(set(judged))} endpoints, {len(found(folder))} ids"


def sweeps(folder: Path, parts: list[str]) -> None:
    def swept(name: str, url: str, *flags: object) -> Measured:
        # The map of an app lies beside its settings.
        config = folder / url.rpartition(":")[2] / "abe.yml"
        config.parent.mkdir(exist_ok=True)
        config.write_text(f"url: {url}")
        measured = run_abe(url, folder / name, *SWEEP, "--config", config, *flags)[0]
        figures = f"{measured.seconds:.0f} s, {measured.peak_megabytes:.0f} MB"
        print(f"{name}: {figures}, {verdicts(folder / name)}", flush=True)
        return measured

    small_url, large_url = app_with(FEW).url, app_with(MANY).url
    swept("small map", small_url, "--update-map")
    small = swept("small", small_url)
    if "workers" in parts:
        alone, same = swept("alone", small_url, "--workers", 1), found(folder / "alone") == found(folder / "small")
        print(f"One worker: {alone.seconds / small.seconds:.1f}x the time, same ids: {same}")
    if "shards" in parts:
        swept("large map", large_url, "--update-map")
        large = swept("large", large_url)
        if missed := MANY - len(set(judged_in(folder / "large"))):
            raise SystemExit(f"{missed} of the {MANY} endpoints got no verdict, so the runs cannot be compared.")
        pace, memory = large.seconds / small.seconds, large.peak_megabytes / small.peak_megabytes
        print(f"{MANY // FEW}x the endpoints: {pace:.1f}x the time, {memory:.2f}x the memory")
        shards = [swept(f"shard{index}", large_url, "--shard", f"{index}/4") for index in range(1, 5)]
        measure([*ABE, "merge", *map(str, folder.glob("shard?")), "--out", str(folder / "merged")], 60)
        same = found(folder / "merged") == found(folder / "large")
        print(f"Slowest of four shards: {max(each.seconds for each in shards) / large.seconds:.2f}x, same ids: {same}")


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


def start(folder: Path) -> None:
    print(f"abe --help: {measure([*ABE, '--help'], 10).seconds:.2f} s")
    demo = measure([*ABE, "demo", "--out", str(folder / "demo")], 200).seconds
    print(f"abe demo: {demo:.0f} s; {verdicts(folder / 'demo')}")


def main(parts: list[str]) -> None:
    with tempfile.TemporaryDirectory() as name:
        if "start" in parts:
            start(Path(name))
        if {"workers", "shards"} & set(parts):
            sweeps(Path(name), parts)
        if "growth" in parts:
            growth(Path(name))


if __name__ == "__main__":
    main(sys.argv[1:] or ["start", "workers", "shards", "growth"])
