"""Makes one finding of those that several shards report for the same bug."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

from abe.model.anomalies import is_worse
from abe.model.report import Bundle, Report


@dataclass
class ShardBundle(Bundle):
    tests: dict[str, str] = field(default_factory=dict)  # by file name; the shard's settings chose which there are


def join_findings(shards: Sequence[Sequence[ShardBundle]]) -> list[ShardBundle]:
    found = [(shard, bundle) for shard, bundles in enumerate(shards) for bundle in bundles]
    names = [_names(bundle.report) for _, bundle in found]
    groups = list(range(len(found)))
    for one, other in combinations(range(len(found)), 2):
        if found[one][0] != found[other][0] and names[one] & names[other]:
            groups = [groups[one] if group == groups[other] else group for group in groups]
    members: dict[int, list[ShardBundle]] = {}
    for group, (_, bundle) in zip(groups, found, strict=True):
        members.setdefault(group, []).append(bundle)
    return [_as_one(bundles) for bundles in members.values()]


def _names(report: Report) -> set[str]:
    """Findings that share any of these are the same."""
    return {report.anomaly.id, *report.anomaly.aliases, report.reproduction.screen_signature} - {""}


def _as_one(bundles: Sequence[ShardBundle]) -> ShardBundle:
    """The id does not depend on which shard saw the worst of it; the evidence and the severity are that shard's."""
    anomalies = [bundle.report.anomaly for bundle in bundles]
    first = min(anomalies, key=lambda each: (not each.endpoints, each.endpoints[:1], each.id))
    strongest = min(bundles, key=_weakness)
    report = strongest.report.model_copy(deep=True)
    joined = report.anomaly
    joined.id = first.id
    joined.aliases = sorted({name for each in anomalies for name in (each.id, *each.aliases)} - {first.id})
    endpoints = sorted(endpoint for each in anomalies for endpoint in each.endpoints)
    joined.endpoints = list(dict.fromkeys([*first.endpoints[:1], *endpoints]))
    as_grave = (each for each in anomalies if not is_worse(joined.severity, each.severity))
    if accepted := next((each for each in as_grave if each.known == "accepted"), None):
        joined.known, joined.known_reason, joined.known_id = accepted.known, accepted.known_reason, accepted.known_id
    tests = {name: code.replace(strongest.report.anomaly.id, joined.id) for name, code in strongest.tests.items()}
    return replace(strongest, report=report, tests=tests)


def _weakness(bundle: Bundle) -> tuple[object, ...]:
    anomaly = bundle.report.anomaly
    return not anomaly.confirmed, anomaly.order, not anomaly.known, len(bundle.report.reproduction.steps)
