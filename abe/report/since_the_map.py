"""What a change did, in words: how the run differs from the map. The gravest goes first."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from abe.model.summary import Cell, Summary


def differences(summary: Summary, name: Callable[[str], str] = str) -> list[tuple[str, list[str]]]:
    """Titles, each with its entries. `name` escapes what came from the page or from the map."""
    if not (since := summary.map):
        return []
    groups = {
        "Regressions (handled before, failing now)": _by_endpoint(since.regressions, name),
        "New endpoints": [f"{name(each)} ({_verdicts(summary, each)})" for each in since.new_endpoints],
        "Fixed (failing before, handled now)": _by_endpoint(since.fixed, name),
        "Lost ways": list(map(name, (*since.lost_writes, *since.lost_reads))),
        "Found by another way": list(map(name, since.healed)),
    }
    return [(title, entries) for title, entries in groups.items() if entries]


def _by_endpoint(cells: Sequence[Cell], name: Callable[[str], str]) -> list[str]:
    grouped: dict[str, list[Cell]] = defaultdict(list)
    for cell in cells:
        grouped[cell.endpoint].append(cell)
    entries = []
    for endpoint, own in grouped.items():
        faults, ids = (each.fault for each in own), sorted({it for each in own for it in each.anomaly_ids})
        entries.append(
            f"{name(endpoint)} ({'; '.join(filter(None, (', '.join(map(name, each)) for each in (faults, ids))))})"
        )
    return entries


def _verdicts(summary: Summary, endpoint: str) -> str:
    outcomes = [each.outcome for each in summary.experiments if each.endpoint == endpoint]
    counts = [f"{outcomes.count(each)} {each}" for each in ("failed", "handled") if each in outcomes]
    return ", ".join(counts) or "no verdict"
