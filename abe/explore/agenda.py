"""What is left to try, and what comes next. The choice depends on the seed and never on the time.

What a step has begun is finished first. Then everything gets a first look before anything gets a second, or an odd
value. Within such a round the kinds of record take turns, and so do the things to do to each: find it, create one, open
it, change it, use its switches and menus, delete it. A kind that lies one link further from the start page gets a third
as many turns. So does a control whose look-alikes have led to nothing new, and one that says nothing of what it does,
unless it is a button of a kind that shows neither a way to save nor a tab. Once a menu has led to a new write, the
menus beside it go next, until one leads to none.
"""

import zlib
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from abe.explore.chains import Chains
from abe.explore.kinds import EVERYWHERE, Kinds
from abe.explore.known_controls import KnownControls
from abe.explore.routes import Route
from abe.explore.tasks import Doubt, Purpose, Task

MOST_WAITING = 2000
# A menu has about this many times more entries than are worth a turn beside the page that one is on.
_TURNS_PER_LINK = 3
_OPENING = (Purpose.CREATE, Purpose.CHANGE)
_MOST_SETBACKS = 2  # A form that has saved nothing new so often is no longer worth going on with.
_LONGEST_FOLLOW_UP = 3  # as from "Add" over a menu and a choice to the form

Slot = tuple[tuple[str, str], str]  # a task's key and place


class Rank(NamedTuple):
    """The lowest goes first."""

    round: int
    is_unchanged: bool  # Changed code goes first, and so does the search for a lost way.
    turn: int
    purpose: Purpose
    doubt: Doubt
    is_unnamed: bool  # by the app, as a write that has yet to be met
    alike_tried: int
    is_not_own: bool  # ABE's own records may really be changed.
    is_elsewhere: bool
    luck: int


class Agenda:
    def __init__(
        self,
        seed: int,
        kinds: Kinds,
        is_wanted: Callable[[Task], bool] = lambda _: False,
        controls: KnownControls | None = None,
    ) -> None:
        """A task that `is_wanted` seems to lead to a write that the app has named, and waits less."""
        self.new_actions: set[str] = set()  # that no screen before the present one had
        self._seed, self._kinds, self._is_wanted = seed, kinds, is_wanted
        self._controls = controls or KnownControls()
        self._waiting: dict[Slot, Task] = {}
        self._here: dict[Slot, Task] = {}  # as the present screen offers them
        self._known: set[Slot] = set()
        self._places: Counter[tuple[tuple[str, str], bool]] = Counter()
        self._looks: Counter[tuple[str, str]] = Counter()
        self._turns: Counter[tuple[str, Purpose]] = Counter()
        self._chains = Chains()
        self._actions_seen: set[str] = set()  # under any kind
        self._alike_seen: set[str] = set()
        self._alike_tried: Counter[str] = Counter()
        self._alike_that_differ: Counter[str] = Counter()  # of those: the ones that called a new endpoint
        self._endpoints: set[str] = set()
        self._setbacks: Counter[str] = Counter()  # of look-alikes: those that led to nothing, less those that did
        self._fruitful: set[str] = set()  # the signatures of such menus
        self._visited: set[str] = set()  # kinds
        self._with_leads: set[str] = set()  # kinds that show a way to save, or a tab
        self._failed: dict[tuple[str, str], str] = {}  # forms that sent nothing, and saving controls that were gone
        self._has_found = False  # something of a new sort, since the last task was taken
        self._last: Task | None = None
        self._follow_ups = 0

    def arrive(self, tasks: Iterable[Task], route: Route, kind: str, *, is_filtered: bool = False) -> None:
        """Takes in the tasks of the present screen. A filtered one shows only what a made-up search has left."""
        self.leave()
        if not self._kinds.knows(kind):  # as after a redirect, or a click that is no link
            last = self._last
            self._kinds.place(kind, self._kinds.distance_of(last.kind) + (not last.is_link) if last else 0)
        self._visited.add(kind)
        if len(route.short) == 1:
            self._controls.open("/".join(self._kinds.address_of(route.short[0].url or "")), route, kind)
        for task in tasks:
            if task.is_link or task.purpose == Purpose.FIND:
                self._kinds.place(task.kind, self._kinds.distance_of(kind) + 1)
                self._with_leads.update(() if task.is_link else [kind])
            slot, routed = (task.key, task.place), replace(task, route=route)
            self._controls.meet(routed)
            if self._chains.may_have_work_for(routed):
                self._waiting[slot] = self._here[slot] = replace(routed, finishes=True)
            is_new = self._offer(routed)
            if slot in self._waiting and not task.from_start and (is_new or not is_filtered):
                self._here.setdefault(slot, task)
        if len(self._waiting) > MOST_WAITING * 1.2:
            kept = sorted(self._waiting, key=lambda each: (not self._is_due(each), self._rank(each)))[:MOST_WAITING]
            self._waiting = {slot: self._waiting[slot] for slot in kept}

    def _offer(self, task: Task) -> bool:
        slot, is_own = (task.key, task.place), bool(task.own_words)
        if waiting := self._waiting.get(slot):
            if task.route.length < waiting.route.length:
                self._waiting[slot] = task
            return False
        if slot in self._known or self._places[task.key, is_own] >= task.most_places or self._is_crowded(task):
            return False
        if not (self._places[task.key, True] or self._places[task.key, False]):
            self.new_actions.add(task.action)
        is_a_new_save = task.saves and not task.is_link and task.action not in self._actions_seen
        is_of_a_new_sort = task.alike not in self._alike_seen or is_a_new_save
        self._has_found |= bool(is_of_a_new_sort) and task.purpose != Purpose.LAST
        self._alike_seen.add(task.alike)
        self._actions_seen.add(task.action)
        self._with_leads.update([task.kind] if task.saves else ())
        self._known.add(slot)
        self._places[task.key, is_own] += 1
        self._waiting[slot] = task
        return True

    def add(self, task: Task, *, is_here: bool) -> None:
        """One that brings its own route."""
        if self._offer(task) and is_here:
            self._here[task.key, task.place] = task

    def start_anew(self) -> None:
        """At a start page, or with a journey of the team's."""
        self._last = None

    def leave(self) -> None:
        self._here, self.new_actions = {}, set()

    def forget(self, words: Collection[str]) -> None:
        """The record that goes by them has been deleted."""
        self._waiting = {slot: task for slot, task in self._waiting.items() if set(task.own_words).isdisjoint(words)}

    def take(self, is_narrow: bool = False, in_use: Collection[str] = ()) -> tuple[Task, bool] | None:
        """The next task, and whether it can start on the present screen. `in_use` are the words of needed records."""
        self._waiting = {slot: task for slot, task in self._waiting.items() if not self._is_crowded(task)}
        slots = [slot for slot, task in self._waiting.items() if not is_narrow or self._leads_to_focus(task)]
        # Such a record is deleted only if nothing else is left, and its kind has no other to delete.
        spared = {slot for slot in slots if self._deletes(slot, in_use)}
        slots = [slot for slot in slots if slot not in spared] or [slot for slot in slots if not self._looks[slot[0]]]
        begun = [slot for slot in slots if slot in self._here and self._goes_on(self._here[slot])]
        slots = list(filter(self._is_due, slots))
        if not (slots or begun):
            return None
        slot = min(begun, key=self._rank_of_a_follow_up) if begun else min(slots, key=self._rank)
        task, here = self._waiting.pop(slot), self._here.get(slot)
        self._follow_ups = self._follow_ups + 1 if begun else 0
        self._controls.begin(task)
        self._chains.add(task, follows_up=bool(begun))
        self._turns[task.kind, self._purpose(task)] += not begun
        self._alike_tried[task.alike] += 1
        self._fruitful.discard(task.signature)
        self._looks[task.key] += 1
        self._last, self._has_found = task, False
        if here is None:
            return task, False
        if here.finishes:
            self._drop_what_it_does(here)
        is_same = here.anchor == task.anchor and not task.finishes
        return replace(here, route=task.route, can_go_short=is_same), True

    def ended(
        self, task: Task, *, was_done: bool, met_a_write: bool, was_stuck: bool, sent: Mapping[str, bool] | None = None
    ) -> None:
        """It `was_stuck` if its form did not get through. `sent` tells of its requests, new or not."""
        self._controls.end(task)
        self._alike_that_differ[task.alike] += not self._endpoints.issuperset(sent or ())
        self._endpoints.update(sent or ())
        for opener in self._chains.tasks[:-1] if met_a_write else ():
            self._setbacks[opener.alike] = min(self._setbacks[opener.alike], 0)
            if opener.purpose == Purpose.USE and opener.signature and not opener.saves:
                self._fruitful.add(opener.signature)
        self._chains.learn(sent or {}, has_found=met_a_write or self._has_found or not was_done)
        was_worth_it = was_done and (met_a_write or (self._has_found and not (task.form and task.saves)))
        setbacks = self._setbacks[task.alike] + (-1 if was_worth_it else 1)
        # A menu may well have one dull entry. An opener that has led nowhere new will hardly do so elsewhere.
        self._setbacks[task.alike] = max(setbacks, 0) if task.saves else setbacks
        self._looks[task.key] -= not was_done
        if task.saves and (was_stuck or not was_done):
            self._failed[task.control] = task.saves
        elif was_done:
            self._failed.pop(task.control, None)

    def first_looks(self, is_narrow: bool) -> list[Task]:
        """What has not been tried anywhere, one task for each action."""
        due = (task for slot, task in self._waiting.items() if self._is_due(slot))
        tasks = (task for task in due if not is_narrow or self._leads_to_focus(task))
        return list({task.key: task for task in tasks if not self._round(task) and not self._is_crowded(task)}.values())

    def has_saves_left(self, is_narrow: bool) -> bool:
        """Or kinds that it has not seen, and that may have some."""
        hopeful = (task for task in self.first_looks(is_narrow) if self._setbacks[task.alike] <= 0)
        return any(task.saves or self._purpose(task) == Purpose.FIND for task in hopeful)

    def unreached(self, is_narrow: bool) -> dict[tuple[str, str], str]:
        """The forms and saving controls that ABE saw, and did not get to or through, by their controls."""
        due = (task for slot, task in self._waiting.items() if task.saves and self._is_due(slot))
        left = [task for task in due if not self._looks_at(task) and (task.in_focus or not is_narrow)]
        return self._failed | {task.control: task.saves for task in left if task.control not in self._failed}

    def left(self) -> list[Task]:
        """What has had no turn in this run, and could still get one."""
        return [task for task in self._waiting.values() if not (self._looks[task.key] or self._is_crowded(task))]

    def _is_due(self, slot: Slot) -> bool:
        return self._controls.is_due(self._waiting[slot], self._looks[slot[0]])

    def _deletes(self, slot: Slot, words: Collection[str]) -> bool:
        task = self._waiting[slot]
        return task.purpose == Purpose.DELETE and not set(task.own_words).isdisjoint(words)

    def _goes_on(self, task: Task) -> bool:
        """With what the last step has begun: a form, a question, or a choice that stands before a form."""
        last = self._last
        if self._setbacks[task.alike] >= _MOST_SETBACKS and task.form:
            return False
        if task.finishes:
            return True
        is_new = task.action in self.new_actions and task.action not in self._chains.common
        if not (last and is_new) or last.form or self._follow_ups >= _LONGEST_FOLLOW_UP:
            return False
        if task.purpose in _OPENING and task.doubt <= Doubt.ICON:
            return last.purpose != Purpose.FIND and not (last.is_link and task.is_link)
        asks_for_one = last.purpose in (*_OPENING, Purpose.USE) or self._follow_ups or task.chooses
        return task.is_a_choice and task.anchor != last.anchor and not last.is_link and bool(asks_for_one)

    def _rank_of_a_follow_up(self, slot: Slot) -> tuple[bool, bool, bool, Purpose, Rank]:
        task = self._here[slot]
        return task.commits, not task.finishes, task.form is None, task.purpose, self._rank(slot)

    def _drop_what_it_does(self, finishing: Task) -> None:
        """Its button alone, and its form as the screen offers it without the step before."""
        pressed = finishing.button.selector if finishing.button else finishing.anchor
        for slot, task in self._here.items():
            is_plain = task.button and task.button.selector == pressed and not task.step
            if (is_plain or (not task.form and task.anchor == pressed)) and slot in self._waiting:
                del self._waiting[slot]
                self._looks[task.key] += 1

    def _leads_to_focus(self, task: Task) -> bool:
        """One link of each family finds the pages."""
        finds_pages = task.is_link and not self._controls.looks_at(task)
        is_about_it = (task.in_focus and not task.odd) or self._controls.is_urgent(task)
        return not self._looks[task.key] and (finds_pages or is_about_it)

    def _is_crowded(self, task: Task) -> bool:
        return self._alike_tried[task.alike] - self._alike_that_differ[task.alike] >= task.most_alike

    def _purpose(self, task: Task) -> Purpose:
        return Purpose.OPEN if task.purpose == Purpose.FIND and task.kind in self._visited else task.purpose

    def _round(self, task: Task) -> int:
        return self._looks_at(task) + task.rank + (task.purpose == Purpose.LAST)

    def _looks_at(self, task: Task) -> int:
        return self._looks[task.key] + self._controls.looks_at(task) + (task.action in self._chains.common)

    def _rank(self, slot: Slot) -> Rank:
        task = self._waiting[slot]
        purpose, is_wanted = self._purpose(task), self._is_wanted(task)
        is_the_best_hope = task.kind not in self._with_leads and task.doubt == Doubt.BUTTON and task.kind != EVERYWHERE
        distance = self._kinds.distance_of(task.kind) + (purpose == Purpose.OTHER and not is_the_best_hope)
        distance = max(distance, purpose == Purpose.DELETE)  # The start page's many other tasks need the record.
        leads_to_a_new_record = task.is_link and purpose == Purpose.CREATE and task.doubt == Doubt.NONE
        distance += max(self._setbacks[task.alike], 0) - (distance > 1 and (is_wanted or leads_to_a_new_record))
        turn = (self._turns[task.kind, purpose] + 1) * _TURNS_PER_LINK**distance
        return Rank(
            round=self._round(task),
            is_unchanged=not (task.in_focus or self._controls.is_urgent(task)),
            turn=0 if task.signature in self._fruitful else turn,
            purpose=purpose,
            doubt=task.doubt,
            is_unnamed=not is_wanted,
            alike_tried=self._alike_tried[task.alike],
            is_not_own=not task.own_words,
            is_elsewhere=slot not in self._here,
            luck=zlib.crc32(f"{self._seed} {task.kind} {task.action}".encode()) * 2654435761 % 2**32,
        )
