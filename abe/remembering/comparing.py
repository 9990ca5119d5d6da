"""What this run has found different from the stored map."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from abe.experiments.results import Account, Results
from abe.explore.app_map import AppMap
from abe.explore.memory import Memory
from abe.faults import KINDS
from abe.model.stored_map import State, Way
from abe.model.summary import NOT_ITS_PART, Cell, ExperimentResult, SinceTheMap

_Key = tuple[str, str]  # an endpoint, and a column of the grid


def _states(ways: Sequence[Way]) -> dict[_Key, set[State]]:
    cells: dict[_Key, set[State]] = defaultdict(set)
    for endpoint, sent in (each for way in ways for each in way.sends.items()):
        for fault, state in sent.states.items():
            cells[endpoint, KINDS[fault].column if fault in KINDS else fault].add(state)
    return cells


def _changes(memory: Memory, results: Results) -> Iterator[tuple[_Key, State | None, Account]]:
    """Each experiment with its earlier state. That of a way which the map lacks is the state of its cell."""
    cells = _states(list(memory.ways.values()))
    for occasion, accounts in results.by_occasion().items():
        for name, account in ((name, each) for name, each in accounts.items() if name in KINDS):
            key, sent = (occasion.endpoint, KINDS[name].column), memory.sent(occasion, account.sighting)
            is_sound = cells[key] - {"untried", "unclear"} == {"handled"}
            yield key, sent.states.get(name) if sent else "handled" if is_sound else None, account


def compare(app_map: AppMap, results: Results, not_gone: Sequence[Way], *, sweeps: bool) -> SinceTheMap:
    """The time did not suffice for the ways that were `not_gone`."""
    memory, cells = app_map.memory, {(each.endpoint, each.fault): each for each in results.all()}
    changes = list(_changes(memory, results)) if sweeps else []
    regressions: dict[_Key, list[str]] = defaultdict(list)
    for key, _, account in (each for each in changes if (each[1], each[2].state) == ("handled", "failed")):
        regressions[key] += [current() for current in account.ids]
    mended = {key for key, before, account in changes if (before, account.state) == ("failed", "handled")}
    mended -= {key for key, before, account in changes if before == "failed" and account.state != "handled"}
    late = {
        key for key, before, each in changes if before in ("handled", "failed") and each.verdict.reason == "no_time"
    }
    late |= {key for key, states in _states(not_gone).items() if states & {"handled", "failed"} and memory.owns(key[0])}
    sound = {occasion.endpoint for occasion, each in app_map.sightings.best.items() if each.is_sound}
    lost = {
        each.endpoint: memory.ways[each.way].sends[each.endpoint]
        for each in memory.missing
        if each.endpoint not in sound
    }
    asked_for = (each for each in cells.values() if not each.background and each.reason not in NOT_ITS_PART)
    return SinceTheMap(
        regressions=[
            Cell(endpoint=endpoint, fault=fault, anomaly_ids=sorted(set(ids)))
            for (endpoint, fault), ids in sorted(regressions.items())
        ],
        fixed=[Cell(endpoint=key[0], fault=key[1]) for key in sorted(mended) if cells[key].outcome == "handled"],
        new_endpoints=sorted({each.endpoint for each in asked_for if not memory.knows(each.endpoint)}),
        lost_writes=sorted(name for name, sent in lost.items() if sent.write),
        lost_reads=sorted(name for name, sent in lost.items() if not sent.write),
        healed=sorted({each.endpoint for each in memory.healed}),
        unchecked=len(late) if sweeps and not memory.explores_all else 0,
    )


def unjudged(memory: Memory, cells: Sequence[ExperimentResult], not_gone: Sequence[Way]) -> list[str]:
    """The endpoints that have a verdict in the map, and for which this run had no time."""
    late = {each.endpoint for each in cells if each.reason == "no_time" and not each.background}
    late |= {name for way in not_gone for name, sent in way.sends.items() if memory.owns(name) and not sent.optional}
    known = {name for way in memory.ways.values() for name, sent in way.sends.items() if sent.is_judged}
    return sorted(late & known - {each.endpoint for each in cells if each.outcome != "not_tried"})
