"""Gives each trial a tab, and another try if the tab or the login is lost."""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import dataclass

from abe.browser.driver import CERTAIN_HANG_SECONDS, TabLost
from abe.browser.emptying import Emptier
from abe.browser.tab import Tab
from abe.experiments.trials import Terms, TrialRun
from abe.model.events import Pass
from abe.model.faults import Fault
from abe.model.observations import Trial, View
from abe.model.steps import Journey
from abe.runtime.login import renew_if_lapsed
from abe.runtime.runtime import Runtime


@dataclass(frozen=True)
class Lab:
    runtime: Runtime
    during: Pass
    find_ms: float = 3000

    async def healthy(self, journey: Journey, *, evidence: bool = False) -> Trial:
        return await self._run(journey, (), None, evidence)

    async def faulted(self, journey: Journey, faults: Sequence[Fault], twin: Trial) -> Trial:
        return await self._run(journey, tuple(faults), twin, True)

    async def empty_state(self, journey: Journey, endpoints: frozenset[str]) -> View | None:
        """What the last step shows when these endpoints have nothing to list."""
        trial, emptier = Trial(journey), Emptier(endpoints)
        async with self.runtime.driver.tab(CERTAIN_HANG_SECONDS) as tab:
            with suppress(*TabLost):
                await TrialRun(self.runtime, self._terms, tab, trial, emptier=emptier).all_steps()
        return trial.last.after if trial.complete and emptier.was_taken_well else None

    @property
    def _terms(self) -> Terms:
        return Terms(self.during, self.find_ms, self.empty_state)

    def _tab_for(self, faults: Sequence[Fault]) -> AbstractAsyncContextManager[Tab]:
        """Only a first try may be warm, and only with faults that no cache could hide. Proof is always fresh."""
        on_data = all(each.endpoint and not (each.assets or each.endpoint.endswith("js")) for each in faults)
        driver = self.runtime.driver
        return driver.warm_tab() if self.during == "chaos" and on_data else driver.tab(CERTAIN_HANG_SECONDS)

    async def _run(self, journey: Journey, faults: tuple[Fault, ...], twin: Trial | None, evidence: bool) -> Trial:
        for _ in range(2):
            trial = Trial(journey, faults)
            async with self._tab_for(faults) as tab:
                try:
                    run = TrialRun(self.runtime, self._terms, tab, trial, twin=twin, evidence=evidence)
                    await run.all_steps()
                except TabLost:
                    del trial.observations[len(journey) - 1 :]
                    continue
            if not run.met_login or not await renew_if_lapsed(self.runtime, journey[0].url or ""):
                break
        return trial
