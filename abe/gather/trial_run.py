"""Carries out a journey in a tab, with or without faults, and notes all that its last step shows."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import NamedTuple

from abe.browser.channel import clock, spawn
from abe.browser.emptying import Emptier
from abe.browser.tab import Tab
from abe.evidence.evidence import Evidence
from abe.evidence.observations import Observation, Trial
from abe.evidence.roles import adopt_roles, reads_among, settle_roles, typed_values
from abe.evidence.screen import Screen
from abe.explore.caution import Caution
from abe.faults import kind_of
from abe.gather.leaving import follow_a_link
from abe.gather.lingering import linger
from abe.gather.retrying import Retrier
from abe.gather.undoing import undoing_step
from abe.model.endpoints import endpoint_name
from abe.model.events import Pass
from abe.model.recording import Playback
from abe.model.steps import Step, opposite_of, repeats_last_step
from abe.model.survey import Survey
from abe.runtime.checks import apply_checks
from abe.runtime.login import asks_login, refusals_in
from abe.runtime.runtime import Runtime
from abe.runtime.watching import Watcher

_STEP_LIMIT_MS = 12_000
_LONGEST_DELAY_MS = 12_000
_THROTTLED_LIMIT_MS = 30_000
_HIT_PATIENCE_MS = 3000
_LEAVING_MS = 1000  # how long a person stays after a save
_MOST_FAILURES = 36  # A storm of retries never settles.
LONGEST_POLL_MS = 70_000


class Terms(NamedTuple):
    """What all the trials of one pass have in common."""

    during: Pass
    find_ms: float
    proves: bool
    captures: bool
    small: bool  # Its pictures are only for the grid.


async def load_afresh(runtime: Runtime, terms: Terms, tab: Tab, trial: Trial, url: str) -> None:
    """A new visit, which has nothing that this one has kept in the browser."""
    await tab.interceptor.apply(())
    tab.interceptor.lets_through = frozenset()
    await tab.restore(runtime.driver.storage, used=True)
    await runtime.perform(tab, Step.navigate(url), 0, terms.during)
    trial.fresh = await tab.look()
    if terms.captures:
        trial.captures["fresh"] = replace(await runtime.capture(tab, html=False, small=terms.small), screen=trial.fresh)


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
        self._has_waited_in_vain = False
        self._runtime, self._terms, self._tab = runtime, terms, tab
        self._trial, self._twin, self._emptier = trial, twin, emptier
        self._is_live, self._source = playing is None, playing or twin
        self._kinds = list(map(kind_of, trial.faults))
        self._watcher = Watcher(tab, runtime, captures_wait=terms.captures and twin is not None, small=terms.small)
        recording = self._source and self._source.recording
        tab.interceptor.playback = Playback(recording) if recording else None
        tab.interceptor.plays_reads = tab.interceptor.plays_writes = not self._is_live
        tab.traffic.recorder.start(keeps=self._source is None)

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
                    await self._until_hit()
                    await self._until_it_stalls(observation)
                    await tab.waiter.next_frame()
                elif observation.outcome == "done":
                    await tab.waiter.settle(self._limit_ms)
                    await tab.waiter.until_deferred_write()
            if not await self._went_well(observation):
                return
        await self._last_step(journey[-1])

    def _needs_service_worker(self) -> bool:
        """Its requests miss the safety rules and the login headers, so only steps that need neither get it."""
        if not self._twin or not self._runtime.driver.setup.habits.has_service_worker or self._runtime.headers:
            return False
        is_offline = any(fault.kind == "offline" for fault in self._trial.faults)
        return self._is_live and is_offline and not any(each.guarded for each in self._twin.observations)

    @asynccontextmanager
    async def _turn_to_load(self, step: Step) -> AsyncIterator[None]:
        """Only a few pages load at once. One that is merely waiting for a fault makes way for the next."""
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
        usual = self._source.observations[number - 1 : number] if self._source else []
        self._tab.traffic.expected = {each.endpoint for step in usual for each in step.writes if each.deferred}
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
        else:
            adopt_roles([observation], self._twin)
        if observation.outcome == "done" and tab.usable and not observation.rate_limited:
            return True
        self.met_login |= tab.usable and await self._is_at_login(await tab.look())
        if not tab.usable:
            self._trial.captures["end"] = await self._watcher.capture()
        return False

    @property
    def _limit_ms(self) -> float:
        faults = self._trial.faults
        if any(fault.profile for fault in faults):
            return _THROTTLED_LIMIT_MS
        return _STEP_LIMIT_MS + min(max((fault.delay_ms or 0 for fault in faults), default=0), _LONGEST_DELAY_MS)

    async def _until_it_stalls(self, observation: Observation) -> None:
        """The page can be clicked again once the server has had the form."""
        if any(each.top_level and each.injected for each in observation.exchanges):
            await self._tab.waiter.settle(0)

    async def _until_hit(self) -> None:
        tab, steps = self._tab, self._trial.observations
        patience = LONGEST_POLL_MS if tab.traffic.expected else _HIT_PATIENCE_MS
        deadline, real_deadline = tab.time.now() + patience, clock() + 400
        while not any(each.injected for step in steps for each in step.exchanges) and tab.usable:
            if tab.traffic.navigating and clock() < real_deadline + _HIT_PATIENCE_MS:
                await tab.traffic.change(0.05)  # The page can be asked nothing meanwhile.
                continue
            if tab.time.now() < deadline and await tab.waiter.pass_time(deadline - tab.time.now()):
                continue
            if clock() > real_deadline:
                return
            await tab.traffic.change(0.05)

    async def _is_at_login(self, screen: Screen | None) -> bool:
        if screen and screen.asks_password:
            return True
        return bool(self._runtime.login_door) and asks_login(self._runtime, await self._tab.survey())

    async def _picture_before(self, step: Step) -> tuple[int, int, int, int] | None:
        """Waits for the step's control, and returns where it is."""
        box, self._has_waited_in_vain = (
            await self._tab.until_shown(step, self._find_ms) if step.selector else (None, False)
        )
        if self._terms.captures and step.action_type != "navigate" and (self._twin or not self._tab.time.may_skip):
            twin = self._twin if self._terms.small else None  # The screen before a fault is the same for all faults.
            capture = (twin and twin.captures.get("before")) or await self._watcher.capture(html=False)
            for trial in filter(None, (self._trial, twin)):
                trial.captures["before"] = capture
        return box

    async def _survey_before(self) -> Survey | None:
        """For the retry and for undoing. On a recording it is the same each time."""
        twin = self._twin
        if twin and not self._is_live:
            twin.survey_before = twin.survey_before or await self._tab.survey()
            return twin.survey_before
        return await self._tab.survey() if twin or self._terms.proves else None

    async def _last_step(self, step: Step) -> None:
        tab, trial, watcher = self._tab, self._trial, self._watcher
        box = None if step.overlaps else await self._picture_before(step)
        before = await tab.look() if step.action_type != "navigate" else None
        survey_before = await self._survey_before() if before and not step.overlaps else None
        await self._prepare(len(trial.journey))
        tab.interceptor.emptier = self._emptier
        async with watcher.watching():
            async with self._turn_to_load(step):
                observation = await self._act(step)
                observation.before, observation.control_box = before, box
                if observation.outcome == "done":
                    await self._play_out(observation)
            if self._twin and observation.outcome == "done":
                await self._watch_the_outcome(self._twin)
            elif self._twin and self._terms.captures and step.overlaps:
                trial.captures["end"] = await watcher.capture(html=False)
        if not await self._went_well(observation):
            return
        if observation.needless and self._is_live:
            await self._switch_back(step)
        elif self._twin:
            await self._follow_up(Evidence(trial, self._twin), survey_before)
        elif self._is_live:
            await self._close_healthy_half(observation, survey_before)

    async def _watch_the_outcome(self, twin: Trial) -> None:
        """Toasts go and messages come late, so there is a picture of both the step's end and the last screen."""
        trial, watcher, step = self._trial, self._watcher, self._trial.last
        adopt_roles([step], twin)
        # An error is reported even if there is no time to prove it, and then needs its picture.
        has_an_error = bool(step.exceptions) or any(each.failed and not each.injected for each in step.asked)
        is_for_a_report = self._terms.proves or has_an_error
        if self._terms.captures or has_an_error:
            trial.captures["end"] = await watcher.capture(html=is_for_a_report)
        watcher.pictured = step.after if self._terms.small else None
        if watcher.during_wait:
            trial.captures["waiting"] = watcher.during_wait
        early, so_far = step.after, Evidence(trial, twin)
        has_no_retry = so_far.failed_form or any(each.is_of_a_poll for each in self._kinds)
        if has_no_retry or self._is_a_storm() or not await linger(self._tab, so_far):
            return
        final, watcher.pictured = await watcher.look(), None
        if watcher.of_a_notice:
            trial.captures["notice"] = watcher.of_a_notice
        if self._terms.captures and early and final and final.nodes != early.nodes:
            trial.captures["early"], trial.captures["end"] = (
                trial.captures["end"],
                await watcher.capture(is_for_a_report),
            )

    async def _follow_up(self, so_far: Evidence, survey_before: Survey | None) -> None:
        tab, trial, kinds = self._tab, self._trial, self._kinds
        if so_far.hit and any(each.leaves for each in kinds):
            trial.leaving = await follow_a_link(self._runtime, self._terms.during, tab)
        tab.interceptor.plays_writes = True
        has_come_short = so_far.lacking and (so_far.failed_write or so_far.lost or so_far.extra)
        if (has_come_short or (so_far.broken and so_far.asks_to_log_in)) and not any(
            each.needs_the_server for each in kinds
        ):
            retrier = Retrier(self._runtime, self._terms.during, tab, so_far, survey_before)
            trial.retried = await retrier.retry(is_live=self._is_live, login_has_ended=kinds[0].ends_login)
            if so_far.failed_form and self._terms.captures:
                trial.captures["end"] = await self._runtime.capture(
                    tab, html=self._terms.proves, small=self._terms.small
                )
        if (
            self._is_live
            and any(
                each.writes
                for each in (*so_far.hit, *so_far.unsent, *(so_far.step.writes if so_far.step.sockets_cut else ()))
            )
            and not so_far.failed_form
            and tab.usable
            and so_far.step.url.startswith("http")
        ):
            url = so_far.step.url_before if so_far.final.asks_password else so_far.step.url
            await load_afresh(self._runtime, self._terms, tab, trial, url)

    async def _switch_back(self, step: Step) -> None:
        """An earlier trial has left the box or the card as this step would, so the step did nothing."""
        await self._tab.interceptor.apply(())
        await self._runtime.perform(self._tab, opposite_of(step), 150, self._terms.during, 4000)
        self.must_start_again = True

    async def _close_healthy_half(self, done: Observation, before: Survey | None) -> None:
        tab, trial = self._tab, self._trial
        self.met_login |= done.loaded and await self._is_at_login(done.after)
        if recording := tab.traffic.recorder.recording:
            trial.recording = recording.so_far(reads_among(trial.observations))
        if self._terms.captures or trial.writes:  # A proof does not do a write again for the sake of its picture.
            small = self._terms.small and not trial.writes
            trial.captures["end"] = await self._runtime.capture(tab, html=not (tab.time.may_skip or small), small=small)
        wrote = any(each.writes and each.succeeded for each in done.asked)
        # A journey that writes on its way makes its own control.
        prepared = any(each.writes for step in trial.observations[:-1] for each in step.asked if not step.loaded)
        after = await tab.survey() if before and wrote and not (prepared or self._runtime.settings.reset) else None
        is_harmless = Caution.of(self._runtime).is_harmless
        if before and after and (undoing := undoing_step(done.step, before, after, is_harmless)):
            await self._runtime.perform(tab, undoing, 150, self._terms.during, 4000)

    async def _play_out(self, observation: Observation) -> None:
        tab, watcher, faults = self._tab, self._watcher, self._trial.faults
        if any(each.leaves for each in self._kinds):
            await self._until_hit()
            await tab.waiter.settle(_LEAVING_MS)
            await watcher.look()
            return
        if observation.step.overlaps:
            # The newer step runs its course, and only then does the older one get its answer.
            await tab.waiter.settle(1000 if repeats_last_step(self._trial.journey) else 8000)
            if screen := await watcher.look():
                observation.waiting.append(screen)
        else:
            await tab.waiter.settle(self._limit_ms, enough=self._is_a_storm)
            if tab.traffic.expected:
                await tab.waiter.until_deferred_write(self._limit_ms)
        if any(each.is_of_a_poll for each in self._kinds):
            await self._follow_polls(observation)
        elif any(fault.endpoint or fault.pattern for fault in faults if fault.kind != "socket_close"):
            await self._until_hit()
        since = self._trial.observations[0].started if observation.step.overlaps else None
        if faults and (since or tab.traffic.pending(observation.started) or self._was_hit_late()):
            tab.interceptor.end_delays()
            await tab.waiter.settle(3000, since=since, enough=self._is_a_storm)
        await watcher.look()
        if self._source is None and await tab.waiter.until_deferred_write():
            await watcher.look()
        if cut := {fault.endpoint for fault in faults if fault.kind == "socket_close"}:
            del observation.screens[:-1]
            await tab.cut_sockets([url for url in observation.sockets if endpoint_name("WS", url) in cut])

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
        return sum(each.made_to_fail for each in self._trial.last.exchanges) >= _MOST_FAILURES
