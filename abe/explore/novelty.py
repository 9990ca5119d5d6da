"""Tells what a change has added to a screen from what the stored map has only not got to.

Other data, or the same saves in another order, make an old screen offer tasks that the map lacks: a list has one more
option, a button has woken up. A plain run that took those for new would go on into all that no update has explored,
and blame the change for the old bugs there. So the map also keeps a mark of each control and page that was on screen.
"""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace

from abe.explore.graph import action_key
from abe.explore.kinds import Kinds
from abe.explore.known_controls import digest_of
from abe.explore.tasks import SAVING, Task
from abe.model.survey import Control, Survey

_MOST_MARKS = 10_000
_PART_OF_A_PAGE = re.compile(r"\?|#(?![/!])")  # a tab, a filter or an anchor


class Novelty:
    def __init__(self, stored: Collection[str], kinds: Kinds) -> None:
        self.marks: set[str] = set()  # of this run
        self._stored, self._kinds = stored, kinds

    def sift(self, tasks: Iterable[Task], screen: Survey) -> list[Task]:
        """Notes the screen's marks, and says which of its tasks are old, whether or not the map lists them."""
        marks, of_the_page = list(map(self._mark_of, screen.controls)), self._marks_of_a_page(screen.url)
        if len(self.marks) < _MOST_MARKS:
            linked = (self._marks_of_a_page(each.href)[0] for each in screen.controls if each.kind == "link")
            self.marks.update(marks, linked, of_the_page)
        is_known, was_opened = (each in self._stored for each in of_the_page)
        if not is_known:
            return list(tasks)
        new = {each.selector for each, mark in zip(screen.controls, marks, strict=True) if mark not in self._stored}

        def may_be_new(task: Task) -> bool:
            """A "Delete" that looks like any other may be new for this kind of record."""
            return not new.isdisjoint(_selectors_of(task)) or (task.purpose in SAVING and not task.finishes)

        return [task if was_opened and may_be_new(task) else replace(task, is_old=True) for task in tasks]

    def _marks_of_a_page(self, url: str) -> tuple[str, str]:
        """That it exists, and that ABE has opened it."""
        address = "/".join(self._kinds.address_of(url))
        return digest_of(("exists", address)), digest_of(("opened", address))

    def _mark_of(self, control: Control) -> str:
        if control.kind == "link" and not _PART_OF_A_PAGE.search(control.href):
            return self._marks_of_a_page(control.href)[0]
        return digest_of(("shown", action_key(control)))


def _selectors_of(task: Task) -> list[str | None]:
    if task.step:
        return [task.step.selector]
    return [each.selector for each in (*(task.form.fields if task.form else ()), task.button) if each]
