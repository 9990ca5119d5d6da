"""What came of a control together with the steps that followed it up, and what that says of trying it again."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from abe.explore.tasks import Purpose, Task

_MOST_TRIES_AT_A_SAVE = 4


class Chains:
    def __init__(self) -> None:
        self.common: set[str] = set()  # actions that do the same under every kind, as a "+" in the header does
        self.tasks: list[Task] = []  # of the present chain
        self._sent: set[str] = set()
        self._has_found = False
        self._sent_by: dict[str, dict[str, set[str]]] = defaultdict(dict)  # by action and kind
        self._tries: Counter[tuple[str, str]] = Counter()  # of Saves

    def add(self, task: Task, *, follows_up: bool) -> None:
        if not follows_up:
            self._close()
        self.tasks.append(task)
        self._tries[task.key] += task.commits

    def learn(self, sent: Mapping[str, bool], *, has_found: bool) -> None:
        """`sent` are the endpoints that the last task has called, and whether they write."""
        self._sent.update(sent)
        self._has_found |= has_found
        for task in self.tasks if any(sent.values()) else ():
            self._tries[task.key] = _MOST_TRIES_AT_A_SAVE

    def may_have_work_for(self, task: Task) -> bool:
        """An editor's Save has nothing to send until something has been added or changed on its screen."""
        is_editing = bool(self.tasks) and self.tasks[0].purpose in (Purpose.CREATE, Purpose.CHANGE)
        is_here = is_editing and self.tasks[-1].kind == task.kind and len(task.route.trail) > 1
        is_due = is_here and not any(each.form or each.key == task.key for each in self.tasks)
        return task.commits and is_due and self._tries[task.key] < _MOST_TRIES_AT_A_SAVE

    def _close(self) -> None:
        if self.tasks and not (first := self.tasks[0]).is_link:
            elsewhere = [sent for kind, sent in self._sent_by[first.action].items() if kind != first.kind]
            if not self._has_found and any(self._sent <= sent for sent in elsewhere):
                self.common.add(first.action)
            self._sent_by[first.action].setdefault(first.kind, set()).update(self._sent)
        self.tasks, self._sent, self._has_found = [], set(), False
