"""retry_storm: a failed request repeated without pause."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from abe.detect import causes
from abe.detect.pair import Pair
from abe.model.anomalies import About, Finding, Symptom
from abe.model.observations import Exchange

TYPES = {
    "retry_storm": About(
        "A failed request is repeated without pause",
        "Wait longer before each retry, honour Retry-After, and give up after a few.",
    ),
}
FEWEST_TRIES = 12
_PAUSE_MS = 150


def compare(pair: Pair) -> Iterator[Finding]:
    by_endpoint: dict[str, list[Exchange]] = defaultdict(list)
    for exchange in pair.broken:
        by_endpoint[exchange.endpoint].append(exchange)
    for endpoint, tries in by_endpoint.items():
        usual = sum(each.endpoint == endpoint for each in pair.healthy.exchanges)
        if len(tries) < FEWEST_TRIES + 4 * max(usual - 1, 0):
            continue
        if median(later.started - (first.ended or first.started) for first, later in pairwise(tries)) < _PAUSE_MS:
            seconds = max((tries[-1].started - tries[0].started) / 1000, 0.1)
            yield Finding(
                "retry_storm",
                "medium",
                causes.of_failure(endpoint),
                f"with {endpoint} failing, the page sent it {len(tries)} times in {seconds:.1f} s, without pause",
                "Every open tab hammers a server that is already in trouble.",
                Symptom(kind="storm", endpoint=endpoint, count=FEWEST_TRIES),
            )
