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
from abe.explore.itinerary import Itinerary, Visit
from abe.explore.known_controls import digest_of
from abe.explore.named_writes import Download, NamedWrites
from abe.explore.performing import Performer
from abe.explore.retracing import Retracer
from abe.explore.revisits import Revisits
from abe.explore.tasks import Purpose, Task
from abe.explore.team_journeys import follow
from abe.explore.walker import OutOfActions, TryAgain, Walker
from abe.model.events import PhaseStarted
from abe.model.steps import Step
from abe.runtime.runtime import Runtime

_MOST_TRIES = 6
_LEAST_SHARE_LEFT = 0.1
_SHARE_FOR_PROOFS = 0.25
_NO_MORE_TIME = "the rest of maxSeconds was needed to test what it had found"
_VERDICTS_FIRST = "the rest of maxSeconds was needed for the endpoints of the map"
_ALL_MET = "it had met all that was asked for"
# Playwright and Chromium keep a little of every page until its context closes.
_STEPS_PER_TAB = 250


Work = NamedJourney | Task | Visit


class Explorer:
    def __init__(self, runtime: Runtime, app_map: AppMap, download: Download) -> None:
        settings, memory = runtime.settings, app_map.memory
        self._runtime, self._app_map = runtime, app_map
        self.named_writes = NamedWrites(download)
        self.agenda = Agenda(settings.seed, app_map.kinds, self.named_writes.is_wanted, memory.controls)
        self._filler = Filler(app_map.chance, settings.fields)
        self._revisits = Revisits(Caution.of(runtime).is_harmless)
        self._tried_again: Work | None = None
        self._performer = Performer(runtime, app_map, self.agenda, self._filler)
        starts = [Task(path, Purpose.FIND, Step.navigate(runtime.url(path))) for path in ["", *settings.start_paths]]
        self._first: deque[Work] = deque([*settings.journeys, *([] if settings.only.journeys else starts)])
        if memory.stored:
            app_map.kinds.remember({kind: each.distance for kind, each in memory.stored.controls.items()})
        self._retracer = Retracer(runtime, app_map)
        self.itinerary = Itinerary(app_map, self._retracer, changes_stored_data=runtime.gate.policy.writes == "all")
        self._is_retracing = bool(memory.ways)  # until the ways that go first have been gone
        self._has_set_out = not memory.ways

    @property
    def _is_narrow(self) -> bool:
        return bool(self._app_map.focus and self._app_map.focus.is_narrow)

    @property
    def unreached_controls(self) -> dict[str, str]:
        """The saving controls that no run has got to or through, each with its digest."""
        memory = self._app_map.memory
        earlier = memory.stored.unreached if memory.stored else {}
        done = memory.controls.taken | self._app_map.sightings.endpoints
        left = {digest: title for title, digest in earlier.items() if done.isdisjoint((digest, title))}
        now = {digest_of(key): title for key, title in self.agenda.unreached(self._is_narrow).items()}
        return {title: digest for digest, title in (now | left).items()}

    @property
    def unreached(self) -> list[str]:
        """The writes that ABE knows of, and has not met."""
        memory, met = self._app_map.memory, self._app_map.sightings.endpoints
        due = [name for way in self.itinerary.due for name, sent in way.sends.items() if sent.write]
        stored = [name for name in (*memory.writes_stopped(), *due) if memory.owns(name) and name not in met]
        if self._runtime.settings.only.is_set:
            return list(dict.fromkeys(stored))
        if self._is_narrow:
            return list(dict.fromkeys([*stored, *self.agenda.unreached(is_narrow=True).values()]))
        listed = self.named_writes.unmet(
            [*self._app_map.paths, *(name for way in memory.ways.values() for name in way.sends)]
        )
        return list(dict.fromkeys([*stored, *self.unreached_controls, *listed]))

    @property
    def unexplored(self) -> int:
        if self._app_map.stop_reason == _ALL_MET:
            return 0
        return len(self.agenda.first_looks(self._is_narrow)) + len(self.itinerary.due)

    @property
    def waits_for_time(self) -> bool:
        return self._app_map.stop_reason in (_NO_MORE_TIME, _VERDICTS_FIRST)

    async def explore(self, is_time_up: Callable[[bool], bool]) -> None:
        """`is_time_up` is asked between tasks, and told whether saves are left. A later call goes on from there."""
        runtime, app_map = self._runtime, self._app_map
        app_map.stop_reason = ""
        if runtime.settings.reset:
            self._retracer.forget_records()
        runtime.emit(PhaseStarted(phase="baseline", total=runtime.settings.max_actions))
        try:
            # A single task can take long too, as with a page that never loads.
            async with asyncio.timeout(runtime.budget.left_for_testing() - runtime.budget.seconds * _LEAST_SHARE_LEFT):
                while not app_map.stop_reason:
                    self.agenda.leave()
                    async with runtime.driver.tab() as tab:
                        await self._work(Walker(runtime, app_map, self.agenda, tab), is_time_up)
        except TimeoutError:
            app_map.stop_reason = _NO_MORE_TIME
        except OutOfActions:
            app_map.stop_reason = f"maxActions ({runtime.settings.max_actions}) was reached"

    async def _work(self, walker: Walker, is_time_up: Callable[[bool], bool]) -> None:
        focus = self._app_map.focus
        while walker.steps_done < _STEPS_PER_TAB:
            sweeps = self._runtime.settings.network_chaos.sweeps
            if self._has_met_all_chosen:
                self._app_map.stop_reason = _ALL_MET
                return
            if not self._has_to_go_on and is_time_up(sweeps and self.agenda.has_saves_left(self._is_narrow)):
                self._app_map.stop_reason = _NO_MORE_TIME
                return
            if not (self._first or self._has_set_out):
                self._set_out()
            if work := self._first.popleft() if self._first else self.itinerary.next:
                here = False
                self.agenda.start_anew()
            elif self._is_retracing and self._first_verdicts_come_first:
                self._is_retracing, self._app_map.stop_reason = False, _VERDICTS_FIRST
                return
            elif taken := self.agenda.take(is_narrow := self._is_narrow, self._app_map.words_in_use()):
                (work, here), self._is_retracing = taken, False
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

    @property
    def _has_met_all_chosen(self) -> bool:
        memory = self._app_map.memory
        if self._first or memory.has_all_chosen:  # The map may have several ways to one.
            return False
        sound = (each.endpoint for each, sighting in self._app_map.sightings.best.items() if sighting.is_sound)
        return bool(self._runtime.settings.only.journeys) or bool(
            memory.choice.globs and memory.choice.is_all_in(set(sound))
        )

    @property
    def _has_to_go_on(self) -> bool:
        """A way that is not gone leaves its endpoints without a verdict, so only proofs may need the time more."""
        budget = self._runtime.budget
        return self.itinerary.next is not None and budget.left_for_testing() > budget.seconds * _SHARE_FOR_PROOFS

    @property
    def _first_verdicts_come_first(self) -> bool:
        """Before the search for new controls. A proof has to wait while the walk goes on."""
        chaos = self._runtime.settings.network_chaos
        return chaos.sweeps and not (chaos.names_faults or self._app_map.memory.explores_all or self._is_narrow)

    def _set_out(self) -> None:
        """On the stored ways. Every shard has seen the start pages, and the first explores what is new on them."""
        self._has_set_out = True
        if self._app_map.memory.shard > 1:
            self._app_map.memory.controls.leave_to_another_shard()
        for task in self.itinerary.tasks():
            self.agenda.add(task, is_here=False)

    async def _do(self, walker: Walker, work: Work, here: bool) -> None:
        if isinstance(work, Task) and work.way:
            work = Visit(self._app_map.memory.ways[work.way])
        if isinstance(work, Visit):
            await self.itinerary.go(walker, work)
            self.agenda.leave()
            return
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
                self.agenda.ended(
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
        self.agenda.forget({word for each in records if each.is_deleted for word in each.words})
        if walker.screen and not work.odd:
            self._filler.learn(walker.screen)
            for task in self._revisits.after(walker.tab.current, walker.screen, walker.route, work.kind):
                self.agenda.add(task, is_here=True)
