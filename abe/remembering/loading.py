"""The stored map at the start of a run."""

import os

from abe.config.settings import Settings
from abe.explore.memory import Memory
from abe.explore.placeholders import Placeholders
from abe.model.choice import Choice
from abe.model.errors import UsageError
from abe.model.stored_map import StoredMap
from abe.report.reading import read_map
from abe.runtime.runtime import Runtime


def load_map(settings: Settings) -> StoredMap | None:
    if settings.update_map and (settings.shard or settings.only.is_set or not settings.explores):
        part = "a shard" if settings.shard else "--journey or --endpoint" if settings.only.is_set else "maxActions: 0"
        raise UsageError(f"updateMap explores the whole app, which {part} does not. Leave out one of the two.")
    if not settings.explores or not os.path.lexists(settings.map_file):
        return None
    return read_map(settings.map_file)


def memory_of(runtime: Runtime, stored: StoredMap | None) -> Memory:
    """With no faults to try, a run is there for what the controls themselves do, so it tries them all."""
    settings = runtime.settings
    explores_all = settings.update_map or not settings.network_chaos.enabled
    choice, as_live = Choice(settings.only.endpoints), Placeholders(runtime).live_text
    return Memory(stored, explores_all=explores_all, shard=settings.shard, choice=choice, as_live=as_live)
