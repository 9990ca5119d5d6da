"""Goes the ways of the stored map again, each from a new visit and with the records that it needs."""

import random
import re
from collections.abc import Iterable
from difflib import SequenceMatcher

from abe.explore.app_map import AppMap
from abe.explore.caution import Caution
from abe.explore.memory import Ending
from abe.explore.placeholders import Placeholders
from abe.explore.routes import Route
from abe.explore.walker import Leg, Walker
from abe.model import made_up_values
from abe.model.odd_values import is_odd
from abe.model.steps import Journey, Step, enters_data
from abe.model.stored_map import PLACEHOLDER, Way
from abe.runtime.runtime import Runtime

_FIND_MS = 3000
_LAST_FIND_MS = 6000  # before a way is given up, on a machine that may be busy
_MOST_SAVES_BEFORE = 2
_LONGEST_WORD = 8  # It fits any field that the word of the first run did.


class Retracer:
    def __init__(self, runtime: Runtime, app_map: AppMap) -> None:
        self._runtime, self._app_map, self._memory = runtime, app_map, app_map.memory
        self._placeholders = Placeholders(runtime)
        self._made: dict[str, dict[str, str]] = {}  # by way: the words of the record that it has made
        self._gone: set[str] = set()  # ways, whatever came of them
        self._offered: set[tuple[Step, ...]] = set()  # the starts of ways, whose screens are known
        self._is_last_try = False

    def forget_records(self) -> None:
        self._made.clear()

    def address_of(self, way: Way) -> str:
        """Of its first page, with a figure in place of any record of ABE's."""
        return PLACEHOLDER.sub("1", self._placeholders.live(way.steps[0], {}).url or "")

    async def retrace(self, walker: Walker, way: Way, *, is_last_try: bool) -> bool:
        """Whether it has ended for good. One that has not may work once other ways have changed the data."""
        memory, self._is_last_try = self._memory, is_last_try
        for save in self._saves_before(way) if is_last_try else ():
            await self._go(walker, save, is_the_goal=False)
        ending, _ = await self._go(walker, way, is_the_goal=True)
        if is_last_try and way.makers and ending != "refused" and memory.missed_by(way):
            for maker in way.makers_behind(memory.ways):  # Another way may have closed its record, or put it away.
                self._made.pop(maker, None)
            ending, _ = await self._go(walker, way, is_the_goal=True)
        if has_ended := ending == "refused" or is_last_try or not memory.missed_by(way):
            memory.end(way, ending, set(map(self._app_map.kinds.of, (self.address_of(way), walker.tab.url))))
        return has_ended

    async def _go(self, walker: Walker, way: Way, *, is_the_goal: bool) -> tuple[Ending, dict[str, str]]:
        """Returns the words that it has typed too."""
        values: dict[str, str] = {}
        outer = {each for maker in way.makers for each in self._memory.ways[maker].makers_behind(self._memory.ways)}
        for maker in sorted(way.makers, key=lambda each: each not in outer):
            # What is to be deleted is made for that alone, since other ways come back to their records.
            is_spent = way.deletes and maker not in outer
            ending, words = await self._record_of(walker, self._memory.ways[maker], is_spent=is_spent)
            if ending != "done":
                return ending, {}
            values |= {f"{maker}.{name}": value for name, value in (words | self._ids_of(words.values())).items()}
        words = self._new_words(way)
        journey = tuple(self._placeholders.live(step, values | words) for step in way.steps)
        self._gone.add(way.id)
        ending = await self._follow(walker, way, journey, is_the_goal)
        if ending == "done" and is_the_goal and way.rival and way.rival.selector:
            rival = self._placeholders.live(way.rival, {}).model_copy(update={"awaits": None})
            if rival.action_type == journey[-1].action_type and not await self._obstacle(walker, rival, 0):
                self._memory.rivals[way.id] = rival
        if ending == "done" and walker.tab.current.has_saved:
            self._made.setdefault(way.id, words)
        return ending, words

    async def _record_of(self, walker: Walker, maker: Way, *, is_spent: bool) -> tuple[Ending, dict[str, str]]:
        if maker.id in self._made and not is_spent:
            return "done", self._made[maker.id]
        ending, words = await self._go(walker, maker, is_the_goal=False)
        if ending == "done" and not walker.tab.current.has_saved:
            return "refused" if walker.tab.current.withheld else "broken", {}
        if is_spent and self._made.get(maker.id) is words:
            del self._made[maker.id]
        return ending, words

    def _ids_of(self, words: Iterable[str]) -> dict[str, str]:
        typed = set(words)
        ids = next((each.ids for each in self._runtime.gate.records.all if typed.intersection(each.words)), [])
        return {f"id{number}": each for number, each in enumerate(ids, 1)}

    def _new_words(self, way: Way) -> dict[str, str]:
        """Their stems are the same in every run, so that a record has the same place in a sorted list."""
        runtime, words = self._runtime, {}
        for found in (each for text in way.texts() for each in PLACEHOLDER.finditer(text)):
            if found[1].startswith("word") and found[1] not in words:
                chance = random.Random(f"{runtime.settings.seed} {way.id} {found[1]}")
                while len(word := made_up_values.word(chance)) > _LONGEST_WORD:
                    pass
                # An earlier run may have left its record behind, under this very name.
                chance = runtime.chance if self._is_last_try else chance
                words[found[1]] = made_up_values.fresh_names([word], chance, runtime.used_names)[word]
        return words

    async def _follow(self, walker: Walker, way: Way, journey: Journey, is_the_goal: bool) -> Ending:
        lateness = self._runtime.driver.setup.habits.lateness
        find_ms = _LAST_FIND_MS if self._is_last_try and is_the_goal else lateness.patience_ms(_FIND_MS)
        is_its_part = self._memory.owns_way(way) or self._is_last_try
        explores = is_the_goal and is_its_part and not any(map(_is_odd, journey))
        walker.task, walker.route = None, Route()
        try:
            for length, step in enumerate(journey, 1):
                is_last, start = length == len(journey), tuple(way.steps[:length])
                # A form that is half filled in is no other form.
                offers = explores and start not in self._offered and (is_last or not any(map(enters_data, start)))
                walker.leg = Leg(way, find_ms, offers)
                if ending := await self._obstacle(walker, step, find_ms):
                    return ending
                is_done = await walker.do(
                    step, look=is_last or step.action_type != "fill", learn=is_last and is_the_goal
                )
                observation, document = walker.tab.current, walker.tab.current.document
                if observation.outcome == "unsafe" or observation.guarded or (not is_done and observation.is_cut_short):
                    return "refused"
                if not is_done or (step.action_type == "navigate" and document and 400 <= document.status < 500):
                    return "broken"
                self._offered.update([start] if offers else ())
            return "refused" if walker.tab.current.after_withholding and self._memory.missed_by(way) else "done"
        finally:
            walker.leg = None

    async def _obstacle(self, walker: Walker, step: Step, find_ms: float) -> Ending | None:
        """A map is data from elsewhere, so each step has to pass the rules by which the explorer chooses one."""
        rules = self._runtime.rules
        if any(map(PLACEHOLDER.search, (step.url or "", step.selector or ""))):
            return "refused" if "{{origin" in (step.url or "") else "broken"
        if step.action_type == "navigate":
            return None if rules.may_visit(step.url or "") and not rules.excludes(step.url or "") else "refused"
        if step.action_type in ("scroll", "hover"):
            return None
        if not step.selector:  # Any other key could work a control that no rule has seen.
            return None if step.value in ("Escape", "Tab") else "refused"
        control = await walker.tab.identify(walker.as_shown(step), find_ms)
        if control is None or walker.whole_screen is None:
            return "refused" if walker.tab.current.is_cut_short else "broken"
        has_typed = walker.tab.current.step.action_type == "fill"
        may_go_on = Caution.of(self._runtime).may_retrace(step, control, walker.whole_screen, has_typed=has_typed)
        return None if may_go_on else "refused"

    def _saves_before(self, way: Way) -> list[Way]:
        """As "Lock" before "Unlock", or a full cart before the checkout. They may be another shard's, or unchanged."""
        saves = [each for each in self._memory.ways.values() if each.steps and each.writes and not each.deletes]
        saves = [each for each in saves if each.id not in self._gone and way.writes]
        near = [each for each in saves if each.opening == way.opening or _words_of(each) & _words_of(way)]
        near.sort(key=lambda each: -SequenceMatcher(None, _outline(each), _outline(way)).ratio())
        return near[:_MOST_SAVES_BEFORE]


def _outline(way: Way) -> str:
    return " ".join([way.opening, way.steps[-1].label or "", *way.sends]).lower()[:300]


def _is_odd(step: Step) -> bool:
    return bool(step.edited) or is_odd(step.value or "")


def _words_of(way: Way) -> set[str]:
    return set(re.findall(r"(?<=/)[a-z]{4,}", " ".join([way.opening, *way.sends])))
