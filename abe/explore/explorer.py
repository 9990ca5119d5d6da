"""The baseline pass: a seeded walk over the app, untried things first."""

import asyncio
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from abe.browser.channel import PageCodeFailed
from abe.browser.driver import TabLost
from abe.config.settings import NamedJourney
from abe.explore.agenda import Agenda
from abe.explore.app_map import AppMap
from abe.explore.caution import Caution
from abe.explore.forms import Filler
from abe.explore.named_writes import Download, NamedWrites
from abe.explore.performing import Performer
from abe.explore.revisits import Revisits
from abe.explore.tasks import Purpose, Task
from abe.explore.team_journeys import follow
from abe.explore.walker import OutOfActions, TryAgain, Walker
from abe.model.events import PhaseStarted
from abe.model.steps import Step
from abe.runtime.runtime import Runtime

_MOST_TRIES = 6
_LEAST_SHARE_LEFT = 0.1
_NO_MORE_TIME = "the rest of maxSeconds was needed to test what it had found"
# Playwright and Chromium keep a little of every page until its context closes.
_STEPS_PER_TAB = 250


class Explorer:
    def __init__(self, runtime: Runtime, app_map: AppMap, download: Download) -> None:
        settings = runtime.settings
        self._runtime, self._app_map = runtime, app_map
        self.named_writes = NamedWrites(download)
        self._agenda = Agenda(settings.seed, app_map.kinds, self.named_writes.is_wanted)
        self._filler = Filler(app_map.chance, settings.fields)
        self._revisits = Revisits(Caution.of(runtime).is_harmless)
        self._tried_again: NamedJourney | Task | None = None
        self._performer = Performer(runtime, app_map, self._agenda, self._filler)
        starts = [Task(path, Purpose.FIND, Step.navigate(runtime.url(path))) for path in ["", *settings.start_paths]]
        self._first: deque[NamedJourney | Task] = deque([*settings.journeys, *starts])

    @property
    def _is_narrow(self) -> bool:
        return bool(self._app_map.focus and self._app_map.focus.is_narrow)

    @property
    def unreached(self) -> list[str]:
        """The writes that ABE knows of, and has not met."""
        listed = [] if self._is_narrow else self.named_writes.unmet(self._app_map.paths)
        return [*self._agenda.unreached(self._is_narrow), *listed]

    @property
    def unexplored(self) -> int:
        return len(self._agenda.first_looks(self._is_narrow))

    @property
    def waits_for_time(self) -> bool:
        return self._app_map.stop_reason == _NO_MORE_TIME

    async def explore(self, is_time_up: Callable[[bool], bool]) -> None:
        """`is_time_up` is asked between tasks, and told whether saves are left. A later call goes on from there."""
        runtime, app_map = self._runtime, self._app_map
        app_map.stop_reason = ""
        runtime.emit(PhaseStarted(phase="baseline", total=runtime.settings.max_actions))
        try:
            # A single task can take long too, as with a page that never loads.
            async with asyncio.timeout(runtime.budget.left_for_testing() - runtime.budget.seconds * _LEAST_SHARE_LEFT):
                while not app_map.stop_reason:
                    self._agenda.leave()
                    async with runtime.driver.tab() as tab:
                        await self._work(Walker(runtime, app_map, self._agenda, tab), is_time_up)
        except TimeoutError:
            app_map.stop_reason = _NO_MORE_TIME
        except OutOfActions:
            app_map.stop_reason = f"maxActions ({runtime.settings.max_actions}) was reached"

    async def _work(self, walker: Walker, is_time_up: Callable[[bool], bool]) -> None:
        focus = self._app_map.focus
        while walker.steps_done < _STEPS_PER_TAB:
            sweeps = self._runtime.settings.network_chaos.sweeps
            if is_time_up(sweeps and self._agenda.has_saves_left(self._is_narrow)):
                self._app_map.stop_reason = _NO_MORE_TIME
                return
            if self._first:
                work, here = self._first.popleft(), False
                self._agenda.start_anew()
            elif taken := self._agenda.take(is_narrow := self._is_narrow, self._app_map.words_in_use()):
                work, here = taken
            elif focus and focus.widen_if_unmet():
                continue
            else:
                self._app_map.stop_reason = f"nothing new was left {'in what changed' if is_narrow else 'to try'}"
                return
            try:
                await self._do(walker, work, here)
            except TabLost as loss:
                if isinstance(loss, PageCodeFailed):
                    self._app_map.first_trouble = str(loss)
                # A page that froze is a finding. One that went with the browser has yet to be tried.
                if not (walker.tab.current.hung or walker.tab.current.crashed or work is self._tried_again):
                    self._tried_again = work
                    self._first.appendleft(work)
                return

    async def _do(self, walker: Walker, work: NamedJourney | Task, here: bool) -> None:
        if isinstance(work, NamedJourney):
            self._app_map.journey_ends[id(work)] = trouble = await follow(self._runtime, walker, work)
            if trouble:
                self._runtime.warn(trouble)
            return
        writes = len(self._app_map.writes)
        walker.sent.clear()
        for tries in range(_MOST_TRIES):
            with suppress(TryAgain):
                was_done = await self._performer.carry_out(walker, work, here and not tries)
                self._app_map.journeys_skipped += not was_done
                met_a_write = len(self._app_map.writes) > writes
                self._agenda.ended(
                    work,
                    was_done=was_done,
                    met_a_write=met_a_write,
                    was_stuck=self._performer.is_stuck,
                    sent=walker.sent,
                )
                break
        files = (each.exchange for each in self._app_map.sightings.best.values())
        scripts = sorted(each.url for each in files if each.kind == "script" and each.own)
        await self.named_writes.learn(scripts, self._app_map.writes)
        records = self._runtime.gate.records.all
        self._agenda.forget({word for each in records if each.is_deleted for word in each.words})
        if walker.screen and not work.odd:
            self._filler.learn(walker.screen)
            for task in self._revisits.after(walker.tab.current, walker.screen, walker.route, work.kind):
                self._agenda.add(task, is_here=True)
