"""What this run has found different from the stored map."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from abe.experiments.results import Account, Results
from abe.explore.app_map import AppMap
from abe.explore.memory import Memory
from abe.faults import KINDS
from abe.model.stored_map import Sent, State, Way
from abe.model.summary import NOT_ITS_PART, Cell, ExperimentResult, SinceTheMap

_Key = tuple[str, str]  # an endpoint, and a column of the grid
_Change = tuple[_Key, State | None, Account]


_VERDICTS = {"handled", "failed"}
_NO_GAP = ("implied", "ignored", *NOT_ITS_PART)


def _states(entries: Iterable[tuple[str, Sent]]) -> dict[_Key, set[State]]:
    cells: dict[_Key, set[State]] = defaultdict(set)
    for endpoint, sent in entries:
        for fault, state in sent.states.items():
            cells[endpoint, KINDS[fault].column if fault in KINDS else fault].add(state)
    return cells


def _entries(ways: Iterable[Way]) -> list[tuple[str, Sent]]:
    return [each for way in ways for each in way.sends.items()]


def _changes(memory: Memory, results: Results) -> Iterator[_Change]:
    """Each experiment with its earlier state. That of a way which the map lacks is the state of its cell."""
    cells = _states(_entries(memory.ways.values()))
    for occasion, accounts in results.by_occasion().items():
        for name, account in ((name, each) for name, each in accounts.items() if name in KINDS):
            key, sent = (occasion.endpoint, KINDS[name].column), memory.sent(occasion, account.sighting)
            is_sound = cells[key] - {"untried", "unclear"} == {"handled"}
            yield key, sent.states.get(name) if sent else "handled" if is_sound else None, account


def _unchecked(
    memory: Memory, changes: Sequence[_Change], cells: Sequence[ExperimentResult], not_gone: Sequence[Way]
) -> set[_Key]:
    """The cells with a verdict that was not tried again, or of which no verdict came."""

    def judged_before(entries: Iterable[tuple[str, Sent]]) -> set[_Key]:
        return {key for key, states in _states(entries).items() if states & _VERDICTS and memory.owns(key[0])}

    gone = _entries(memory.ways[way] for way in memory.endings if way in memory.ways)
    judged = {(each.endpoint, each.fault) for each in cells if each.outcome != "not_tried" or each.reason in _NO_GAP}
    late = {key for key, before, each in changes if before in _VERDICTS and each.verdict.reason == "no_time"}
    in_vain = judged_before(each for each in gone if not each[1].optional) - judged
    return late | in_vain | judged_before(_entries(not_gone))


def compare(app_map: AppMap, results: Results, not_gone: Sequence[Way], faults: Collection[str]) -> SinceTheMap:
    """The time did not suffice for the ways that were `not_gone`. `faults` are the columns that the run sweeps."""
    memory, cells = app_map.memory, {(each.endpoint, each.fault): each for each in results.all()}
    changes = list(_changes(memory, results)) if faults else []
    regressions: dict[_Key, list[str]] = defaultdict(list)
    for key, _, account in (each for each in changes if (each[1], each[2].state) == ("handled", "failed")):
        regressions[key] += [current() for current in account.ids]
    mended = {key for key, before, account in changes if (before, account.state) == ("failed", "handled")}
    mended -= {key for key, before, account in changes if before == "failed" and account.state != "handled"}
    unchecked = {key for key in _unchecked(memory, changes, results.all(), not_gone) if key[1] in faults}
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
        unchecked=0 if memory.explores_all else len(unchecked),
    )


def unjudged(memory: Memory, cells: Sequence[ExperimentResult], not_gone: Sequence[Way]) -> list[str]:
    """The endpoints that have a verdict in the map, and for which this run had no time."""
    late = {each.endpoint for each in cells if each.reason == "no_time" and not each.background}
    late |= {name for way in not_gone for name, sent in way.sends.items() if memory.owns(name) and not sent.optional}
    known = {name for way in memory.ways.values() for name, sent in way.sends.items() if sent.is_judged}
    return sorted(late & known - {each.endpoint for each in cells if each.outcome != "not_tried"})
