"""Splits a map among shards. Each computes the same split, and needs no word with the others."""

from collections import defaultdict
from collections.abc import Sequence

from abe.model.stored_map import Sent, Way

_PROOF = 4  # takes as long as this many experiments


def _cost(sent: Sent) -> int:
    return len(sent.handled) + len(sent.unclear) + len(sent.failed) * (1 + _PROOF)


def split(ways: Sequence[Way], shards: int) -> tuple[dict[str, int], dict[str, int]]:
    """The shard, from 1, of each way and of each endpoint.

    An endpoint goes with its first way, so that its cells are in one shard. The ways of a page stay together, so that
    one shard explores what is new there, unless that page alone is much of the work.
    """
    first_ways = {endpoint: way.id for way in reversed(ways) for endpoint in way.sends}
    costs = {way.id: 1 for way in ways}
    for way in ways:
        for endpoint, sent in way.sends.items():
            costs[first_ways[endpoint]] += _cost(sent)
    pages: dict[str, list[str]] = defaultdict(list)
    for way in ways:
        pages[way.opening].append(way.id)
    groups, most = [], sum(costs.values()) / shards / 2
    for page in pages.values():
        groups += [page] if sum(costs[each] for each in page) <= most else [[each] for each in page]
    # The proofs of some faults mostly wait. Among equal parts, those with the same failures are dealt out in a row.
    failed = {way.id: [fault for sent in way.sends.values() for fault in sent.failed] for way in ways}
    groups.sort(key=lambda group: sorted(fault for each in group for fault in failed[each]))
    loads = dict.fromkeys(range(1, shards + 1), 0)
    of_ways: dict[str, int] = {}
    for group in sorted(groups, key=lambda group: -sum(costs[each] for each in group)):
        lightest = min(loads, key=loads.__getitem__)
        loads[lightest] += sum(costs[each] for each in group)
        of_ways |= dict.fromkeys(group, lightest)
    return of_ways, {endpoint: of_ways[way] for endpoint, way in first_ways.items()}
