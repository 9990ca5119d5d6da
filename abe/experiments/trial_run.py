"""Carries out a journey in a tab, with or without faults, and notes all that its last step shows."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from abe.browser.channel import clock, spawn
from abe.browser.emptying import Emptier
from abe.browser.tab import Tab
from abe.detect.no_feedback import shows_work
from abe.detect.pair import Pair
from abe.detect.retry_storm import FEWEST_TRIES
from abe.experiments.aftermath import Aftermath
from abe.experiments.releasing import SIGN_OF_WORK_MS, are_delays_in_turn, release_in_turn
from abe.experiments.terms import Terms
from abe.experiments.undoing import undoing_step
from abe.explore.tasks import TaskMaker
from abe.faults import kind_of
from abe.model.endpoints import endpoint_name, first_endpoint_name
from abe.model.observations import Observation, Trial, View
from abe.model.recording import Playback
from abe.model.roles import reads_among, settle_roles, typed_values
from abe.model.screens import Screen
from abe.model.steps import Step, repeats_last_step
from abe.runtime.checks import apply_checks
from abe.runtime.login import asks_login, refusals_in
from abe.runtime.runtime import Runtime
from abe.runtime.watching import Watcher

_STEP_LIMIT_MS = 12_000
_LONGEST_DELAY_MS = 12_000
_THROTTLED_LIMIT_MS = 30_000
_HIT_PATIENCE_MS = 3000
LONGEST_POLL_MS = 70_000


class TrialRun:
    def __init__(
        self,
        runtime: Runtime,
        terms: Terms,
        tab: Tab,
        trial: Trial,
        *,
        twin: Trial | None = None,
        playing: Trial | None = None,
        emptier: Emptier | None = None,
    ) -> None:
        """`twin` is the healthy half of a faulted trial. `playing` is a trial whose recording answers for the app."""
        self.met_login = self.must_start_again = False
        self._cut_short = self._has_waited_in_vain = False
        self._runtime, self._terms, self._tab = runtime, terms, tab
        self._trial, self._twin, self._emptier = trial, twin, emptier
        self._is_live = playing is None
        self._watcher = Watcher(tab, runtime, captures_wait=terms.proves)
        recording = (source := playing or twin) and source.recording
        tab.interceptor.playback = Playback(recording) if recording else None
        tab.interceptor.plays_reads = tab.interceptor.plays_writes = not self._is_live
        tab.traffic.recorder.start(keeps=source is None)

    async def all_steps(self) -> None:
        tab, journey = self._tab, self._trial.journey
        if self._needs_service_worker():
            await tab.install_service_worker(journey[0])
        if self._terms.proves and self._twin:
            await tab.keep_callers()
        for number, step in enumerate(journey[:-1], 1):
            box = await self._picture_before(step) if journey[number].overlaps else None
            await self._prepare(number)
            async with self._turn_to_load(step):
                observation = await self._act(step)
                observation.control_box = box
                if journey[number].overlaps:
                    await self._until_hit(observation)
                    await tab.waiter.next_frame()
                elif observation.outcome == "done":
                    await tab.waiter.settle(self._limit_ms)
            if not await self._went_well(observation):
                return
        await self._last_step(journey[-1])

    def _needs_service_worker(self) -> bool:
        """Its requests miss the safety rules and the login headers, so only steps that need neither get it."""
        if not self._twin or not self._runtime.driver.setup.habits.has_service_worker or self._runtime.headers:
            return False
        is_offline = Pair(self._trial, self._twin).offline
        return self._is_live and is_offline and not any(each.guarded for each in self._twin.observations)

    @asynccontextmanager
    async def _turn_to_load(self, step: Step) -> AsyncIterator[None]:
        """The turn ends with the block, or as soon as the page is only waiting for a fault."""
        tab, turns = self._tab, self._runtime.loading
        if step.action_type != "navigate" or tab.traffic.throttled:
            yield
            return

        async def until_waiting() -> None:
            while not any(each.injected and tab.time.now() - each.started > 700 for each in tab.current.exchanges):
                await asyncio.sleep(0.1)

        await turns.acquire()
        turn = spawn(until_waiting())
        turn.add_done_callback(lambda _: turns.release())
        try:
            yield
        finally:
            turn.cancel()

    async def _prepare(self, number: int) -> None:
        self._tab.at_step(number)
        faults = [fault for fault in self._trial.faults if fault.from_step <= number and fault.kind != "socket_close"]
        if faults != list(self._tab.interceptor.faults):
            await self._tab.interceptor.apply(faults)

    @property
    def _find_ms(self) -> float:
        lateness, most = self._runtime.driver.setup.habits.lateness, self._terms.find_ms
        return most if self._terms.proves else lateness.patience_ms(most)

    async def _act(self, step: Step) -> Observation:
        find_ms = 300 if step.overlaps or self._has_waited_in_vain else self._find_ms
        observation = await self._runtime.act(self._tab, step, find_ms, self._terms.during)
        self._trial.observations.append(observation)
        return observation

    async def _went_well(self, observation: Observation) -> bool:
        tab = self._tab
        await self._runtime.health.after_step(observation, self._is_live)
        if not any(each.held for each in observation.exchanges):
            await apply_checks(self._runtime, tab, observation)
        if self._is_live:
            await tab.traffic.recorder.complete()
            self.met_login |= bool(refusals_in(observation) - (self._runtime.refused_at_start or set()))
        if self._twin is None:
            settle_roles(observation, typed_values(self._trial.journey))
        if observation.outcome == "done" and tab.usable and not observation.rate_limited:
            return True
        self.met_login |= tab.usable and await self._is_at_login(await tab.look())
        if not tab.usable:
            self._trial.capture = await self._watcher.capture()
        return False

    @property
    def _limit_ms(self) -> float:
        faults = self._trial.faults
        if any(fault.profile for fault in faults):
            return _THROTTLED_LIMIT_MS
        return _STEP_LIMIT_MS + min(max((fault.delay_ms or 0 for fault in faults), default=0), _LONGEST_DELAY_MS)

    async def _until_hit(self, observation: Observation) -> None:
        tab = self._tab
        deadline, real_deadline = tab.time.now() + _HIT_PATIENCE_MS, clock() + 400
        while not any(each.injected for each in observation.exchanges) and tab.usable:
            if tab.time.now() < deadline and await tab.waiter.pass_time(deadline - tab.time.now()):
                continue
            if clock() > real_deadline:
                return
            await tab.traffic.change(0.05)

    async def _is_at_login(self, view: View | None) -> bool:
        if view and view.asks_password:
            return True
        return bool(self._runtime.login_door) and asks_login(self._runtime, await self._tab.survey())

    async def _picture_before(self, step: Step) -> tuple[int, int, int, int] | None:
        """Waits for the step's control, and returns where it is."""
        box, self._has_waited_in_vain = (
            await self._tab.until_shown(step, self._find_ms) if step.selector else (None, False)
        )
        if self._terms.proves and step.action_type != "navigate" and (self._twin or not self._tab.time.may_skip):
            self._trial.capture_before = await self._watcher.capture(html=False)
        return box

    async def _screen_before(self) -> Screen | None:
        """For the recovery probe and for undoing. On a recording it is the same each time."""
        twin = self._twin
        if twin and not self._is_live:
            twin.screen_before = twin.screen_before or await self._tab.survey()
            return twin.screen_before
        return await self._tab.survey() if twin or self._terms.proves else None

    async def _last_step(self, step: Step) -> None:
        tab, trial, watcher, terms = self._tab, self._trial, self._watcher, self._terms
        box = None if step.overlaps else await self._picture_before(step)
        before = await tab.look() if step.action_type != "navigate" else None
        screen_before = await self._screen_before() if before and not step.overlaps else None
        await self._prepare(len(trial.journey))
        tab.interceptor.emptier = self._emptier
        aftermath = self._twin and Aftermath(self._runtime, terms, tab, watcher, Pair(trial, self._twin))
        async with watcher.watching():
            async with self._turn_to_load(step):
                observation = await self._act(step)
                observation.before, observation.control_box = before, box
                if observation.outcome == "done":
                    await self._play_out(observation)
            if aftermath and observation.outcome == "done":
                await aftermath.linger()
        if not await self._went_well(observation):
            return
        if observation.needless and self._is_live:
            await self._switch_back(step)
        elif aftermath:
            await aftermath.follow_up(screen_before, self._is_live)
        elif self._is_live:
            await self._close_healthy_half(observation, screen_before)

    async def _switch_back(self, step: Step) -> None:
        """An earlier trial has left the box as this step would, so the step did nothing."""
        await self._tab.interceptor.apply(())
        opposite = step.model_copy(update={"action_type": "uncheck" if step.action_type == "check" else "check"})
        await self._runtime.perform(self._tab, opposite, 150, self._terms.during, 4000)
        self.must_start_again = True

    async def _close_healthy_half(self, done: Observation, before: Screen | None) -> None:
        tab, trial = self._tab, self._trial
        self.met_login |= done.loaded and await self._is_at_login(done.after)
        if recording := tab.traffic.recorder.recording:
            trial.recording = recording.so_far(reads_among(trial.observations))
        if self._terms.captures or trial.writes:
            trial.capture = await self._watcher.capture(html=not tab.time.may_skip)
        wrote = any(each.writes and each.succeeded for each in done.asked)
        # A journey that writes on its way makes its own control.
        prepared = any(each.writes for step in trial.observations[:-1] for each in step.asked if not step.loaded)
        after = await tab.survey() if before and wrote and not (prepared or self._runtime.settings.reset) else None
        is_harmless = TaskMaker.of(self._runtime).is_harmless
        if before and after and (undoing := undoing_step(done.step, before, after, is_harmless)):
            await self._runtime.perform(tab, undoing, 150, self._terms.during, 4000)

    async def _play_out(self, observation: Observation) -> None:
        tab, watcher, faults = self._tab, self._watcher, self._trial.faults
        if observation.step.overlaps:
            # The newer step runs its course, and only then does the older one get its answer.
            await tab.waiter.settle(1000 if repeats_last_step(self._trial.journey) else 8000)
            if view := await watcher.look():
                observation.waiting.append(view)
        elif are_delays_in_turn(faults):
            await release_in_turn(tab, watcher, [each.endpoint or "" for each in faults])
            await tab.waiter.settle(_STEP_LIMIT_MS)
        else:
            await tab.waiter.settle(self._limit_ms, enough=self._has_seen_enough)
        if any(kind_of(fault).lets_pass for fault in faults):
            await self._follow_polls(observation)
        elif any(fault.endpoint or fault.pattern for fault in faults if fault.kind != "socket_close"):
            await self._until_hit(self._trial.observations[-2] if observation.step.overlaps else observation)
        since = self._trial.observations[0].started if observation.step.overlaps else None
        if faults and (since or tab.traffic.pending(observation.started) or self._was_hit_late()):
            tab.interceptor.end_delays()
            await tab.waiter.settle(3000, since=since, enough=self._is_a_storm)
        await watcher.look()
        if cut := {fault.endpoint for fault in faults if fault.kind == "socket_close"}:
            del observation.views[:-1]
            await tab.cut_sockets(
                [url for url in observation.sockets if {endpoint_name("WS", url), first_endpoint_name("WS", url)} & cut]
            )

    def _was_hit_late(self) -> bool:
        return any(each.injected and each.background for each in self._trial.last.exchanges)

    async def _follow_polls(self, observation: Observation) -> None:
        """Until the poll that fails, and then for as long as the next one could take."""
        endpoints = {fault.endpoint for fault in self._trial.faults}
        for _ in range(30):
            polls = [each for each in observation.exchanges if each.endpoint in endpoints]
            failed = next((each for each in polls if each.injected), None)
            if failed and (polls[-1] is not failed or self._tab.time.now() - failed.started > 4 * LONGEST_POLL_MS):
                return
            if not await self._tab.waiter.until_next_request(LONGEST_POLL_MS * (4 if failed else 1)):
                return

    def _is_a_storm(self) -> bool:
        return sum(each.made_to_fail for each in self._trial.last.exchanges) >= FEWEST_TRIES * 3

    def _has_seen_enough(self) -> bool:
        """A storm of retries never settles, and a long delay has no more to show once there is a sign of work."""
        step = self._trial.last
        delayed = [each for each in step.asked if each.injected == "delay" and each.held]
        has_waited = bool(delayed) and self._tab.time.now() - delayed[0].started >= SIGN_OF_WORK_MS
        is_alone = all(each.held for each in self._tab.traffic.pending(step.started))
        if self._twin and has_waited and is_alone and not self._cut_short:
            self._cut_short = shows_work(Pair(self._trial, self._twin), step.views[-1:])
        return self._cut_short or self._is_a_storm()
