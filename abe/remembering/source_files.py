"""Which ways of the map run the code of each source file."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from abe.explore.app_map import AppMap
from abe.model.endpoints import fold_path
from abe.model.made_up_values import words_in
from abe.model.stored_map import Way

_MOST_FILES = 5000
_NO_FILE = "(none)"  # A way that is listed nowhere may run any file.


def files_of_ways(app_map: AppMap, ways: Sequence[Way], of_new_ways: Mapping[str, set[str]]) -> dict[str, str]:
    memory, ids = app_map.memory, {each.id for each in ways}
    stored = memory.stored.files if memory.stored else {}
    listed = defaultdict(set, {file: ids.intersection(each.split()) for file, each in stored.items()})
    known = set().union(*listed.values())
    # A page that is loaded runs the app's own start too, and one that a link led to does not. That is no change.
    of_the_start = next(iter(app_map.files.values()), set()) & stored.keys()
    for way, files in (*of_new_ways.items(), *memory.files.items()):
        for file in filter(_is_a_source, files - of_the_start if way in known else files) if way in ids else ():
            listed[file].add(way)
    if app_map.code:
        placed = set().union(*(each for file, each in listed.items() if file != _NO_FILE))
        listed[_NO_FILE] = (listed[_NO_FILE] | ids.intersection([*of_new_ways, *memory.files])) - placed
    return {file: " ".join(sorted(each)) for file, each in sorted(listed.items())[:_MOST_FILES] if each}


def _is_a_source(file: str) -> bool:
    """A bundle has another name with each build, and a page with a script in it is no file."""
    return "." in file.rpartition("/")[2] and fold_path(file) == file and not words_in(file)
