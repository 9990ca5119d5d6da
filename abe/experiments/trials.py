"""Carries out a journey in a tab, with or without faults, and records it."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass

from abe.browser.channel import clock, spawn
from abe.browser.emptying import Emptier
from abe.browser.tab import Tab
from abe.detect.judge import judge_fault
from abe.detect.no_feedback import shows_work
from abe.detect.no_recovery import seems_logged_out
from abe.detect.pair import Pair
from abe.detect.retry_storm import FEWEST_TRIES
from abe.detect.silent_failure import may_pass_for_empty
from abe.experiments.recovery import Prober
from abe.experiments.undoing import undoing_step
from abe.experiments.watching import Watcher
from abe.explore.tasks import TaskMaker
from abe.model.anomalies import Finding
from abe.model.endpoints import endpoint_name
from abe.model.events import Pass
from abe.model.observations import Observation, Trial, View
from abe.model.screens import Screen
from abe.model.steps import Journey, Step, repeats_last_step
from abe.runtime.login import asks_login
from abe.runtime.runtime import Runtime

_LONGEST_DELAY_MS = 12_000
_THROTTLED_LIMIT_MS = 30_000
_LINGER_MS = 4500  # after the last failed try, for a retry or a late message
_LONGEST_LINGER_MS = 20_000
_SOCKET_LINGER_MS = 11_000
_MAY_RESEND = ("false_success", "input_lost", "stuck_loading")


@dataclass(frozen=True)
class Terms:
    """What all the trials of one pass have in common."""

    during: Pass
    find_ms: float
    empty_state: Callable[[Journey, frozenset[str]], Awaitable[View | None]]


class TrialRun:
    def __init__(
        self,
        runtime: Runtime,
        terms: Terms,
        tab: Tab,
        trial: Trial,
        *,
        twin: Trial | None = None,
        evidence: bool = False,
        emptier: Emptier | None = None,
    ) -> None:
        self.met_login = False
        self._cut_short = False
        self._runtime, self._terms, self._tab = runtime, terms, tab
        self._trial, self._twin, self._evidence, self._emptier = trial, twin, evidence, emptier
        self._watcher = Watcher(tab, runtime)

    async def all_steps(self) -> None:
        tab, journey = self._tab, self._trial.journey
        if self._needs_service_worker():
            await tab.install_service_worker(journey[0])
        for number, step in enumerate(journey[:-1], 1):
            await self._prepare(number, step)
            async with self._turn_to_load(step):
                observation = await self._act(step)
                if journey[number].overlaps:
                    await self._until_hit(observation)
                    await tab.next_frame()
                elif observation.outcome == "done":
                    await tab.settle(self._limit_ms)
            await self._runtime.account_for(observation, self._terms.during)
            if observation.outcome != "done" or not tab.usable:
                await self._give_up()
                return
        await self._last_step(journey[-1])

    def _needs_service_worker(self) -> bool:
        """Its requests miss the safety rules and the login headers, so only steps that need neither get it."""
        if not self._twin or not self._runtime.driver.setup.habits.has_service_worker or self._runtime.headers:
            return False
        return Pair(self._trial, self._twin).offline and not any(each.guarded for each in self._twin.observations)

    @asynccontextmanager
    async def _turn_to_load(self, step: Step) -> AsyncIterator[None]:
        """The turn ends with the block, or as soon as the page is only waiting for a fault."""
        tab, turns = self._tab, self._runtime.loading
        if step.action_type != "navigate" or tab.traffic.throttled:
            yield
            return

        async def until_waiting() -> None:
            while not any(each.injected and clock() - each.started > 700 for each in tab.current.exchanges):
                await asyncio.sleep(0.1)

        await turns.acquire()
        turn = spawn(until_waiting())
        turn.add_done_callback(lambda _: turns.release())
        try:
            yield
        finally:
            turn.cancel()

    async def _prepare(self, number: int, step: Step) -> None:
        self._tab.interceptor.guarding = step not in self._runtime.trusted_steps
        faults = [fault for fault in self._trial.faults if fault.from_step <= number and fault.kind != "socket_close"]
        if faults != list(self._tab.interceptor.faults):
            await self._tab.interceptor.apply(faults)

    async def _act(self, step: Step) -> Observation:
        observation = await self._tab.act(step, 300 if step.overlaps else self._terms.find_ms)
        self._trial.observations.append(observation)
        return observation

    @property
    def _limit_ms(self) -> float:
        faults = self._trial.faults
        if any(fault.profile for fault in faults):
            return _THROTTLED_LIMIT_MS
        return 12_000 + min(max((fault.delay_ms or 0 for fault in faults), default=0), _LONGEST_DELAY_MS)

    async def _until_hit(self, observation: Observation) -> None:
        deadline = clock() + 3000
        while not any(each.injected for each in observation.exchanges) and clock() < deadline:
            await self._tab.traffic.change(0.1)

    async def _is_at_login(self, view: View | None) -> bool:
        if view and view.asks_password:
            return True
        return bool(self._runtime.login_door) and asks_login(self._runtime, await self._tab.survey())

    async def _give_up(self) -> None:
        self.met_login = self._tab.usable and await self._is_at_login(await self._tab.look())
        if self._evidence and not self._tab.usable:
            self._trial.capture = await self._watcher.capture()

    async def _last_step(self, step: Step) -> None:
        tab, trial, watcher = self._tab, self._trial, self._watcher
        if step.selector and not step.overlaps:
            await tab.until_shown(step, self._terms.find_ms)
        before = await tab.look() if step.action_type != "navigate" else None
        screen_before = await tab.survey() if before else None
        await self._prepare(len(trial.journey), step)
        tab.interceptor.emptier = self._emptier
        async with watcher.watching():
            async with self._turn_to_load(step):
                observation = await self._act(step)
                observation.before = before
                if observation.outcome == "done":
                    await self._play_out(observation)
            findings = await self._linger() if self._twin and observation.outcome == "done" else []
        await self._runtime.account_for(observation, self._terms.during)
        if observation.outcome != "done" or not tab.usable:
            await self._give_up()
            return
        if self._twin is None:
            self.met_login = observation.loaded and await self._is_at_login(observation.after)
            trial.capture = await watcher.capture() if self._evidence else None
        elif (pair := Pair(trial, self._twin)).failed or (pair.broken and seems_logged_out(pair)):
            trial.capture = trial.capture or await watcher.capture()
            may_resend = any(
                each.type in _MAY_RESEND or (each.type == "silent_failure" and pair.failed_write) for each in findings
            )
            trial.recovery = await Prober(tab, pair, screen_before, TaskMaker.of(self._runtime)).probe(may_resend)
        if screen_before and not (step.overlaps or self._runtime.settings.reset):
            await self._undo(observation, screen_before)

    async def _undo(self, done: Observation, before: Screen) -> None:
        tab = self._tab
        wrote = any(each.writes and each.succeeded for step in (done, tab.current) for each in step.asked)
        # A journey that writes on its way makes its own control.
        prepared = any(each.writes for step in self._trial.observations[:-1] for each in step.asked if not step.loaded)
        after = await tab.survey() if wrote and not prepared else None
        if after and (undoing := undoing_step(done.step, before, after, TaskMaker.of(self._runtime).is_harmless)):
            tab.interceptor.guarding = True
            await tab.interceptor.apply(())
            await tab.perform(undoing, find_ms=150, limit_ms=4000)

    async def _play_out(self, observation: Observation) -> None:
        tab, watcher, faults = self._tab, self._watcher, self._trial.faults
        if observation.step.overlaps:
            # The newer step runs its course, and only then does the older one get its answer.
            await self._settle(1000 if repeats_last_step(self._trial.journey) else 8000)
            if view := await watcher.look():
                observation.waiting.append(view)
        else:
            await self._settle(self._limit_ms)
        if any(fault.endpoint or fault.pattern for fault in faults if fault.kind != "socket_close"):
            await self._until_hit(self._trial.observations[-2] if observation.step.overlaps else observation)
        if faults:
            tab.interceptor.end_delays()
            await self._settle(3000, since=self._trial.observations[0].started if observation.step.overlaps else None)
        await watcher.look()
        if cut := {fault.endpoint for fault in faults if fault.kind == "socket_close"}:
            del observation.views[:-1]
            await tab.cut_sockets([url for url in observation.sockets if endpoint_name("WS", url) in cut])

    async def _settle(self, limit_ms: float, since: float | None = None) -> None:
        thorough = self._evidence and self._twin is None
        settling = asyncio.ensure_future(self._tab.settle(limit_ms, thorough=thorough, since=since))
        try:
            while not settling.done() and not self._has_seen_enough():
                await asyncio.wait([settling], timeout=0.2)
            if settling.done():
                settling.result()
        finally:
            settling.cancel()

    def _has_seen_enough(self) -> bool:
        """A storm of retries never settles, and a long delay has no more to show once there is a sign of work."""
        step = self._trial.last
        if sum(each.made_to_fail for each in step.exchanges) >= FEWEST_TRIES * 4:
            return True
        delayed = [each for each in step.asked if each.injected == "delay" and each.ended is None]
        if (
            not self._twin
            or not delayed
            or step.step.overlaps
            or self._cut_short
            or clock() - delayed[0].started < 1000
        ):
            return False
        self._cut_short = shows_work(Pair(self._trial, self._twin), step.views[-1:])
        return self._cut_short

    def _judge(self) -> list[Finding]:
        assert self._twin
        return judge_fault(self._trial, self._twin, self._runtime.typed)

    async def _learn_empty_state(self) -> None:
        assert self._twin
        pair, known = Pair(self._trial, self._twin), self._twin.empty_states
        if pair.failed_endpoints not in known and not self._twin.writes and may_pass_for_empty(pair):
            known[pair.failed_endpoints] = await self._terms.empty_state(self._twin.journey, pair.failed_endpoints)

    async def _linger(self) -> list[Finding]:
        """Gives the app time to put right what looks wrong. Evidence is taken at the moment that shows most."""
        tab, trial, step = self._tab, self._trial, self._trial.last
        await self._learn_empty_state()
        first = findings = self._judge()
        if not findings:
            return []
        trial.capture = await self._watcher.capture()
        started = clock()
        while findings and tab.usable and clock() - started < _LONGEST_LINGER_MS:
            last_failure = max((each.ended or clock() for each in step.asked if each.injected), default=started)
            retries = [each.started for each in step.exchanges if each.made_to_fail]
            may_mend = retries and findings[0].type != "retry_storm"
            patience = _SOCKET_LINGER_MS if step.sockets_cut else _LINGER_MS if may_mend else 0
            left = patience - (clock() - max([last_failure, *retries[:6]]))
            if left <= 0:
                break
            lively = await tab.may_change(left, only_by_step=not step.sockets_cut) or tab.traffic.pending(step.started)
            await (asyncio.sleep(0.3) if lively else tab.next_frame())
            await self._watcher.look()
            findings = self._judge()
            if not lively:
                break
        await tab.settle(0)
        if findings and findings[0].type == "slow_network_no_feedback":
            trial.capture = self._watcher.during_wait or trial.capture
        elif findings and findings[0].symptom.kind != first[0].symptom.kind:
            trial.capture = await self._watcher.capture()
        return findings
