"""Which controls the stored map has seen, and so which of them this run has to try."""

from collections.abc import Callable, Collection
from functools import lru_cache

from abe.explore.routes import Route
from abe.explore.tasks import Purpose, Task
from abe.model.made_up_values import without_words
from abe.model.stored_map import StoredMap, id_of

_MOST_KEPT = 20_000


@lru_cache(maxsize=_MOST_KEPT)
def digest_of(key: tuple[str, str]) -> str:
    """Of a task's control, which is long and holds the page's own text."""
    return id_of(without_words(" ".join(key)))


class KnownControls:
    def __init__(
        self, stored: StoredMap | None = None, *, explores_all: bool = True, explores_new: bool = True
    ) -> None:
        kinds, ways = (stored.controls.values(), stored.ways) if stored else ((), ())
        self.tried = {each for kind in kinds for each in kind.tried.split()}  # by earlier runs
        self.seen = self.tried.union(*(each.seen.split() for each in kinds), *(each.untried.split() for each in ways))
        self.met: dict[str, Task] = {}  # in this run, each with its shortest route
        self.taken: set[str] = set()  # in this run
        self.unfinished: set[str] = set()  # as when the time ended in the middle of a form
        self.healing: Callable[[], Collection[str]] = frozenset  # gives the kinds in which a lost way is looked for
        self._explores_all, self._explores_new = explores_all, explores_new
        self._of_another_shard: set[str] = set()

    def meet(self, task: Task) -> None:
        known = self.met.get(digest := digest_of(task.control))
        if task.route.length < known.route.length if known else len(self.met) < _MOST_KEPT:
            self.met[digest] = task

    def begin(self, task: Task) -> None:
        self.unfinished.add(digest_of(task.control))

    def end(self, task: Task) -> None:
        self.unfinished.discard(digest := digest_of(task.control))
        self.taken.add(digest)

    def open(self, address: str, route: Route, kind: str) -> None:
        """A page counts as a control that has been tried. So it gets a way, though it has none of its own today."""
        self.meet(page := Task(f"page {address}", Purpose.FIND, kind=kind, route=route))
        self.end(page)

    def leave_to_another_shard(self) -> None:
        """All that has been met so far."""
        self._of_another_shard.update(self.met)

    def looks_at(self, task: Task) -> int:
        """Of earlier runs."""
        return bool(self.tried) and digest_of(task.control) in self.tried and not self.is_urgent(task)

    def is_urgent(self, task: Task) -> bool:
        """What the map says of it may be out of date."""
        return bool(self.seen) and task.purpose != Purpose.LAST and (task.in_focus or task.kind in self.healing())

    def is_due(self, task: Task, looks: int) -> bool:
        """It has had so many `looks` in this run."""
        if self._explores_all or task.way:
            return True
        digest = digest_of(task.control)
        is_new = self._explores_new and not (task.is_old or digest in self.seen or digest in self._of_another_shard)
        return not looks and (is_new or self.is_urgent(task))
