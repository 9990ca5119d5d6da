"""Gives each trial a tab, and another try if the tab or the login is lost.

Faults are first tried on the recording of the healthy half, in a warm tab whose clock may skip. That changes no data
and needs no waiting. A proof takes none of those shortcuts that it can do without.
"""

import os
from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from functools import cached_property, partial
from pathlib import Path

from abe.browser.driver import CERTAIN_HANG_SECONDS, TabLost
from abe.browser.emptying import Emptier
from abe.browser.tab import Tab
from abe.evidence.observations import Exchange, Observation, Trial
from abe.evidence.screen import Screen
from abe.faults import kind_of
from abe.gather.onlooking import beside_onlookers
from abe.gather.trial_run import LONGEST_POLL_MS, Terms, TrialRun
from abe.model.events import Pass
from abe.model.faults import Fault
from abe.model.made_up_values import fresh_names, renamed_journey, typed_in
from abe.model.steps import Journey
from abe.runtime.login import renew_if_lapsed
from abe.runtime.runtime import Runtime

_MOST_TRIES = 5
_LEFT_ALONE_MS = 20_000
_BETWEEN_LOOKS_MS = 2500


class Trials:
    def __init__(
        self, runtime: Runtime, during: Pass, *, proves: bool, find_ms: float = 3000, fills_cells: bool = False
    ) -> None:
        """One that `fills_cells` takes small pictures."""
        self.runtime, self.proves = runtime, proves
        self.keeps_in = Path(folder) if (folder := os.environ.get("ABE_KEEP_TRIALS")) else None
        self._standard: tuple[Journey, int, Trial] | None = None
        in_full = proves or bool(self.keeps_in)
        self._terms = Terms(during, find_ms, proves, in_full or fills_cells, fills_cells and not in_full)

    @cached_property
    def quick(self) -> "Trials":
        """Even a proof takes what it compares with from the recording."""
        return Trials(self.runtime, self._terms.during, proves=False) if self.proves else self

    def with_fresh_words(self, journey: Journey) -> Journey:
        return renamed_journey(journey, fresh_names(typed_in(journey), self.runtime.chance, self.runtime.used_names))

    async def healthy(self, journey: Journey, *, writes: bool, is_suspect: bool = False) -> Trial:
        """Against the live app. Unless it `is_suspect` itself, it is only the standard, and may take shortcuts."""
        changes, may_share = self.runtime.data_changes, self.proves and not (writes or is_suspect)
        if may_share and self._standard and self._standard[:2] == (journey, changes):
            return self._standard[2]
        async with self._changing_data(writes):
            trial = await self._run(journey, (), None, live=True, is_strict=self.proves and is_suspect)
        if may_share and trial.complete and not self.runtime.data_lock.locked():
            self._standard = (journey, changes, trial)  # The next proof is often of the same page.
        return trial

    async def on_recording(self, journey: Journey, faults: Sequence[Fault], healthy: Trial) -> Trial:
        return await self._run(journey, tuple(faults), healthy, live=False, is_strict=self.proves)

    async def live(self, journey: Journey, faults: Sequence[Fault], healthy: Trial) -> Trial:
        """It types other words than the healthy half, so that what that has saved cannot pass for its own."""
        if healthy.writes:
            journey = self.with_fresh_words(journey)
        on_its_way = any(each.writes for step in healthy.observations[:-1] for each in step.asked)
        gets_through = any(
            kind_of(each).needs_the_server or each.kind in ("delay", "throttle", "socket_close", "socket_down")
            for each in faults
        )
        gets_through |= any(kind_of(each).column == "leave" for each in faults) or len(healthy.last.writes) > 1
        async with self._changing_data(
            on_its_way or (healthy.writes and (gets_through or bool(self.runtime.settings.reset)))
        ):
            if any(kind_of(each).needs_an_onlooker for each in faults):
                return await self._beside_onlookers(journey, tuple(faults), healthy)
            return await self._run(journey, tuple(faults), healthy, live=True, is_strict=self.proves)

    async def _beside_onlookers(self, journey: Journey, faults: tuple[Fault, ...], healthy: Trial) -> Trial:
        save, trial = partial(self.quick._run, journey, (), None, live=True, is_strict=False), Trial(journey)
        async with self._tab((), is_strict=False) as connected, self._tab((), self.proves) as cut_off:
            with suppress(*TabLost):
                trial = await beside_onlookers(self.runtime, self._terms, (connected, cut_off), healthy, save)
        trial.faults = faults
        return trial

    async def polls(self, healthy: Trial) -> list[Exchange]:
        """The reads that the page repeats by itself."""
        async with self._replay(healthy) as (tab, trial):
            for _ in range(3 if trial.complete else 0):
                await tab.waiter.until_next_request(LONGEST_POLL_MS)
        reads = [
            each
            for step in trial.observations[-1:]
            for each in step.exchanges
            if each.role and each.own and each.method == "GET"
        ]
        repeated = [
            each for each in reads if each.background and sum(each.endpoint == other.endpoint for other in reads) > 2
        ]
        return list({each.endpoint: each for each in repeated if each.succeeded}.values())

    async def left_alone(self, healthy: Trial) -> tuple[Observation | None, tuple[Screen, ...]]:
        """The last step once more, on its recording and with no fault, and what it shows as time passes."""
        later: list[Screen] = []
        async with self._replay(healthy) as (tab, trial):
            if not (trial.complete and trial.last.after):
                return None, ()
            if self.quick._terms.captures and "end" not in healthy.captures:
                healthy.captures["end"] = await self.runtime.capture(tab, html=False, small=self._terms.small)
            looked, until = trial.last.after.at, tab.time.now() + _LEFT_ALONE_MS
            while tab.time.now() < until and await tab.waiter.pass_time(until - tab.time.now(), least_ms=1000):
                if tab.time.now() - looked > _BETWEEN_LOOKS_MS and (screen := await tab.look()):
                    later.append(screen)
                    looked = screen.at
            later += filter(None, [await tab.look()])
        return trial.last if trial.complete else None, tuple(later)

    async def with_no_rows(self, healthy: Trial, emptied: frozenset[str]) -> Screen | None:
        """What the last step shows on its recording if the `emptied` endpoints have nothing to list."""
        emptier = Emptier(emptied)
        if not (healthy.recording and emptier.would_change(healthy.recording)):
            return None
        async with self._replay(healthy, emptier) as (_, trial):
            await emptier.close()
        return trial.last.after if trial.complete and emptier.was_taken_well else None

    @asynccontextmanager
    async def _replay(self, healthy: Trial, emptier: Emptier | None = None) -> AsyncIterator[tuple[Tab, Trial]]:
        """The journey on its recording, with no fault. The trial is not complete if the tab was lost on the way."""
        trial = Trial(healthy.journey)
        async with self._tab((), is_strict=False) as tab:
            try:
                await TrialRun(
                    self.runtime, self.quick._terms, tab, trial, playing=healthy, emptier=emptier
                ).all_steps()
            except TabLost:
                trial.observations.clear()
            with suppress(*TabLost):
                yield tab, trial

    @asynccontextmanager
    async def _changing_data(self, changes: bool) -> AsyncIterator[None]:
        if not changes:
            yield
            return
        async with self.runtime.data_lock:
            self.runtime.data_changes += 1
            try:
                await self.runtime.reset_data()
                yield
            finally:
                self.runtime.data_changes += 1

    @asynccontextmanager
    async def _tab(self, faults: Sequence[Fault], is_strict: bool) -> AsyncIterator[Tab]:
        """A warm tab will do only for faults that no cache could hide."""
        driver, slowed = self.runtime.driver, any(each.profile for each in faults)
        on_scripts = any(each.assets or (each.endpoint or "").endswith("js") for each in faults)
        by_worker = driver.setup.habits.has_service_worker and any(each.kind == "offline" for each in faults)
        opening: AbstractAsyncContextManager[Tab] = driver.warm_tab()
        if is_strict or slowed or on_scripts or by_worker:
            opening = driver.tab(CERTAIN_HANG_SECONDS)
        async with opening as tab:
            # Nobody could wait for the third of polls that are a minute apart.
            tab.time.may_skip = not (is_strict or slowed) or any(kind_of(each).is_of_a_poll for each in faults)
            yield tab

    async def _run(
        self, journey: Journey, faults: tuple[Fault, ...], twin: Trial | None, *, live: bool, is_strict: bool
    ) -> Trial:
        troubles = 0
        for _ in range(_MOST_TRIES):
            trial = Trial(journey, faults)
            async with self._tab(faults, is_strict) as tab:
                run = TrialRun(self.runtime, self._terms, tab, trial, twin=twin, playing=None if live else twin)
                try:
                    await run.all_steps()
                except TabLost:
                    del trial.observations[len(journey) - 1 :]
                    run.must_start_again = True
            if any(step.rate_limited for step in trial.observations):
                continue
            troubles += 1
            met_login = False
            with suppress(*TabLost):
                met_login = live and run.met_login and await renew_if_lapsed(self.runtime, journey[0].url or "")
            if troubles > 1 or not (run.must_start_again or met_login):
                break
        return trial
