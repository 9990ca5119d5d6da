"""Whether an experiment is this run's to try, or is left to another shard, change or update of the map."""

from abe.config.settings import Settings
from abe.experiments.plan import Experiment, belongs_to
from abe.explore.app_map import AppMap
from abe.explore.sightings import Sighting
from abe.judge.cell import Verdict


def why_left_out(settings: Settings, app_map: AppMap, experiment: Experiment, sighting: Sighting) -> Verdict | None:
    memory, focus = app_map.memory, app_map.focus
    if not memory.choice.has(experiment.occasion.endpoint):
        return Verdict("--endpoint does not name it", "not_chosen")
    if memory.ways and sighting.team is None:
        # With a map, each shard explores other pages. So what is new there is met by no other.
        is_ours = sighting.standing != "pinned" or memory.owns(experiment.occasion.endpoint) is not False
    else:
        is_ours = belongs_to(settings.shard, sighting)
    if not is_ours:
        return Verdict("another shard tries it", "other_shard")
    if focus and focus.is_narrow and not sighting.in_focus:
        return Verdict("no changed file runs in its step", "unchanged")
    # A fast machine would find an old bug in such a cell, and blame it on the change at hand.
    sent = memory.sent(experiment.occasion, sighting)
    is_asked_for = experiment.is_named or settings.network_chaos.faults or sighting.team is not None
    is_asked_for = is_asked_for or sighting.in_focus or bool(memory.choice.globs)
    if sent and experiment.name in sent.untried and not (memory.explores_all or is_asked_for):
        return Verdict("no update of the map has got to it yet", "unmapped")
    return None
