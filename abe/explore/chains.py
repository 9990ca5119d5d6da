"""What came of a control together with the steps that followed it up, and what that says of trying it again."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from abe.explore.tasks import Task

_MOST_TRIES_AT_A_SAVE = 4


class Chains:
    def __init__(self) -> None:
        self.common: set[str] = set()  # actions that do the same under every kind, as a "+" in the header does
        self.tasks: list[Task] = []  # of the present chain
        self._sent: set[str] = set()
        self._has_found = False
        self._sent_by: dict[str, dict[str, set[str]]] = defaultdict(dict)  # by action and kind
        self._idle_saves: dict[tuple[str, str], int] = {}  # with the length of the way on which each sent nothing
        self._tries: Counter[tuple[str, str]] = Counter()

    def add(self, task: Task, sent: Mapping[str, bool], *, was_done: bool, has_found: bool) -> None:
        """`sent` are the endpoints that it has called, and whether they write."""
        self.tasks.append(task)
        self._sent.update(sent)
        self._has_found |= has_found or not was_done
        if task.commits:
            self._tries[task.key] += 1
            self._idle_saves[task.key] = len(task.route.short)
        for each in self.tasks if any(sent.values()) else ():
            self._idle_saves.pop(each.key, None)

    def close(self) -> None:
        if self.tasks and not (first := self.tasks[0]).is_link:
            elsewhere = [sent for kind, sent in self._sent_by[first.action].items() if kind != first.kind]
            if not self._has_found and any(self._sent <= sent for sent in elsewhere):
                self.common.add(first.action)
            self._sent_by[first.action].setdefault(first.kind, set()).update(self._sent)
        self.tasks, self._sent, self._has_found = [], set(), False

    def may_have_work_now(self, save: Task) -> bool:
        """An editor's Save that had nothing to save, now that more has been done on its screen."""
        earlier = self._idle_saves.get(save.key)
        has_more = earlier is not None and len(save.route.short) > earlier
        return has_more and self._tries[save.key] < _MOST_TRIES_AT_A_SAVE
