"""The reasons for which a run that found nothing is still no pass. Each names the cause and the fix."""

from collections import Counter

from abe.config.settings import NamedJourney, Settings
from abe.explore.app_map import AppMap
from abe.model.summary import NOT_ITS_PART, ExperimentResult, Summary, count, first_few, shares


def unfinished_journeys(settings: Settings, app_map: AppMap) -> str | None:
    """A trace goes stale by itself, so one that still works is enough of those."""
    written = [each for each in settings.journeys if type(each) is NamedJourney]
    imported = [each for each in settings.journeys if type(each) is not NamedJourney]
    unfinished = [each for each in written if not app_map.has_finished(each)]
    if not any(map(app_map.has_finished, imported)):
        unfinished += imported
    if not unfinished:
        return None
    late = "The time ran out before the journeys of the settings were finished. Raise maxSeconds."
    return app_map.journey_ends.get(id(unfinished[0])) or late


def no_verdicts(settings: Settings, app_map: AppMap, summary: Summary) -> str | None:
    """A narrowed run answers only for its part."""
    chaos = settings.network_chaos
    ours = [each for each in summary.experiments if each.reason not in NOT_ITS_PART]
    writes, _ = shares(ours)
    met = app_map.paths | app_map.sightings.endpoints
    if unmet := app_map.memory.choice.unmet(met):
        seen = first_few(sorted({each.endpoint for each in summary.experiments}), 25) or "none"
        return f"ABE met no endpoint that {first_few(unmet)} names. Correct it, or lead ABE there. It met: {seen}."
    if not chaos.sweeps:
        return None
    if writes.seen and not writes.judged:
        why = _why([each for each in ours if each.write])
        return f"The sweep met {count(writes.seen, 'write')} and judged none. {why}"
    if any(each.outcome != "not_tried" for each in ours):
        return None
    has_met_requests = any(each.exchange.role for each in app_map.sightings.best.values())
    keeps_to_the_change = bool(app_map.focus and app_map.focus.is_narrow)
    is_narrowed = settings.shard or chaos.faults
    if not ours and not app_map.wall and (keeps_to_the_change or (is_narrowed and has_met_requests)):
        return None
    nothing = (
        "It met no request that a page sends by script, and no form that saves. "
        "If there are such requests, lead it there with `startPaths` or `journeys`. If not, use a `profile`."
    )
    return f"The sweep gave no verdict. {app_map.wall or (_why(ours) if ours else nothing)}"


def gaps_in_the_map(settings: Settings, summary: Summary, unjudged: list[str]) -> str | None:
    """`unjudged` are the endpoints that have a verdict in the map, and for which this run had no time."""
    if settings.update_map or not summary.map:
        return None
    if lost := summary.map.lost_writes:
        return (
            f"ABE can no longer reach {first_few(lost)}, which {settings.map_file} has a way to. If that is meant, "
            "run with --update-map and commit the map."
        )
    if unjudged:
        return f"The time ran out before the map's {first_few(unjudged)} had a verdict. Raise maxSeconds, or shard."
    return None


def _why(experiments: list[ExperimentResult]) -> str:
    telling = [each for each in experiments if each.reason not in ("no_time", "implied") and each.note]
    if not telling:
        return "The time ran out first. Raise maxSeconds."
    note = Counter(each.note for each in telling).most_common(1)[0][0]
    first = next(each for each in telling if each.note == note)
    if first.withheld:
        fix = "ABE withheld that write. On data that may change, set `writes: all`"
    elif "healthy network" in (note or ""):
        fix = "See that it works by hand, and give values that the app takes under `fields`"
    else:
        fix = "The grid has the reason for each"
    return f"{first.endpoint}: {note}. {fix}."
