"""What follows a faulted step: the app gets time to put things right, the person tries again, the server is asked."""

from itertools import pairwise

from abe.browser.tab import Tab
from abe.browser.waiting import Timers
from abe.detect.judge import judge_fault
from abe.detect.no_recovery import seems_logged_out
from abe.detect.pair import Pair
from abe.detect.silent_failure import may_pass_for_empty
from abe.detect.verdict import may_rest_on_chance
from abe.experiments.recovery import Prober
from abe.experiments.terms import Terms
from abe.model.anomalies import Finding
from abe.model.roles import adopt_roles
from abe.model.screens import Screen
from abe.model.steps import Step
from abe.runtime.runtime import Runtime
from abe.runtime.watching import Watcher

_PATIENCE_MS = 10_000  # after the last failed try, for a retry or a late message
_SOCKET_PATIENCE_MS = 11_000
_LONGEST_LINGER_MS = 35_000
_LAST_DRAWING_MS = 300
_CATCHING_UP_MS = 6000
_MOST_TRIES = 8
_TRIES_ONCE_TOLD = 4
_MAY_RESEND = ("false_success", "input_lost", "stuck_loading")
_ABOUT_SAVING = ("false_success", "input_lost", "duplicate_submission", "silent_failure")


class Aftermath:
    def __init__(self, runtime: Runtime, terms: Terms, tab: Tab, watcher: Watcher, pair: Pair) -> None:
        self._runtime, self._terms, self._tab, self._watcher = runtime, terms, tab, watcher
        self._trial, self._twin = pair.trial, pair.twin
        self._findings: list[Finding] = []

    @property
    def _pair(self) -> Pair:
        """A pair remembers its answers, and the trial is still growing."""
        return Pair(self._trial, self._twin)

    def _judge(self) -> list[Finding]:
        self._findings = judge_fault(self._trial, self._twin, self._runtime.typed)
        return self._findings

    async def linger(self) -> None:
        """Evidence is taken at the moment that shows most."""
        trial, first = self._trial, self._judge()
        if self._terms.captures or any(each.symptom.kind in ("exception", "status") for each in first):
            trial.capture = await self._watcher.capture(html=self._terms.proves or bool(first))
        if not (first and first[0].type == "retry_storm") and await self._wait_for_the_app():
            await self._let_it_catch_up()
            await self._watcher.look()
        await self._learn_empty_state()
        await self._learn_what_changes_by_itself()
        findings = self._judge()
        if findings and findings[0].type == "slow_network_no_feedback":
            trial.capture = self._watcher.during_wait or trial.capture
        elif self._terms.captures and [each.symptom.kind for each in findings[:1]] != [
            each.symptom.kind for each in first[:1]
        ]:
            trial.capture = await self._watcher.capture(html=self._terms.proves or bool(first))

    async def _wait_for_the_app(self) -> bool:
        """For as long as it may still try again or speak up. Returns whether any time went by."""
        tab, step = self._tab, self._trial.last
        started, waited = tab.time.now(), False
        while tab.usable:
            failed = [each for each in step.exchanges if each.made_to_fail and (each.is_data or each.kind == "script")]
            tries = [each for each in failed if each.url == failed[0].url and each.body == failed[0].body]
            if (
                not (failed or step.sockets_cut)
                or (step.sockets_cut and step.sockets_opened)
                or self._pair.kind.lets_pass
            ):
                break
            gaps = [later.started - earlier.started for earlier, later in pairwise(tries)] or [0]
            is_steady = len(tries) >= _TRIES_ONCE_TOLD and gaps[-1] < 1.3 * gaps[-2]
            has_spoken = is_steady and not self._judge() and bool(self._pair.news)
            if has_spoken or len(tries) >= _MOST_TRIES or tab.time.now() - started > _LONGEST_LINGER_MS:
                step.retry_to_come = len(tries) > 1 and await tab.waiter.pass_time(_LONGEST_LINGER_MS, "of the step")
                break
            patience = _SOCKET_PATIENCE_MS if step.sockets_cut else max(_PATIENCE_MS, 2.2 * gaps[-1])
            left = patience - (tab.time.now() - max((each.started for each in tries), default=started))
            timers: Timers = "all" if step.sockets_cut else "of the step" if self._findings else "of the step, once"
            if left <= 0 or not await tab.waiter.pass_time(left, timers):
                break
            waited = True
        return waited

    async def _let_it_catch_up(self) -> None:
        """After its last retry the app may go on with the step. That comes from a timer, and passes for background."""
        tab, step = self._tab, self._trial.last
        usual = {each.endpoint for each in self._twin.last.asked if each.succeeded}
        deadline = tab.time.now() + _CATCHING_UP_MS
        while tab.usable and (started := tab.time.now()) < deadline:
            await tab.waiter.settle(_LAST_DRAWING_MS)
            late = [each for each in step.exchanges if each.endpoint in usual and not each.injected]
            if all(each.ended and each.ended < started for each in late):
                return

    async def _learn_what_changes_by_itself(self) -> None:
        """A page may pick a text by chance or by the time, and a socket is live even beside a recording."""
        twin, step = self._twin, self._trial.last
        if not twin.recording or step.sockets_cut or not self._needs_a_replay():
            return
        async with self._runtime.replay_lock:
            if self._needs_a_replay():
                if views := await self._terms.left_alone(twin):
                    twin.replayed, twin.left_alone = [*twin.replayed[-3:], views[0]], views[1:]
                twin.socket_words |= step.socket_words

    def _needs_a_replay(self) -> bool:
        pair, twin = self._pair, self._twin
        said, usual = pair.step.socket_words, pair.healthy.socket_words
        is_beside_a_recording = pair.step.sockets and self._tab.interceptor.plays_reads
        if is_beside_a_recording and said != usual and (pair.news_of_the_fault or pair.missing):
            return bool(said - usual - twin.socket_words) or not twin.replayed
        return not twin.replayed and may_rest_on_chance(pair, self._judge())

    async def _learn_empty_state(self) -> None:
        adopt_roles(self._trial.observations, self._twin)
        pair, known = self._pair, self._twin.empty_states
        if pair.failed_key not in known and self._twin.recording and may_pass_for_empty(pair):
            known[pair.failed_key] = await self._terms.empty_state(self._twin, pair.failed_endpoints)

    async def follow_up(self, screen_before: Screen | None, is_live: bool) -> None:
        pair, tab = self._pair, self._tab
        tab.interceptor.plays_writes = True
        if (pair.failed or (pair.broken and seems_logged_out(pair))) and not pair.kind.needs_the_server:
            may_resend = pair.is_still_trying or any(
                each.type in _MAY_RESEND or (each.type == "silent_failure" and pair.failed_write)
                for each in self._findings
            )
            prober = Prober(self._runtime, self._terms.during, tab, pair, screen_before, is_live)
            self._trial.recovery = await prober.probe(may_resend)
        wrote = any(each.writes and each.injected for step in self._trial.observations[-2:] for each in step.exchanges)
        in_doubt = pair.step.step.overlaps or any(each.type in _ABOUT_SAVING for each in self._judge())
        if is_live and wrote and in_doubt and tab.usable and pair.healthy.url.startswith("http"):
            await self._ask_the_server(pair)

    async def _ask_the_server(self, pair: Pair) -> None:
        """A new visit, which has nothing that this one has kept in the browser."""
        tab = self._tab
        await tab.interceptor.apply(())
        await tab.restore(self._runtime.driver.storage, used=True)
        page = pair.step.url_before if pair.final.asks_password else pair.step.url
        await self._runtime.perform(tab, Step.navigate(page), 0, self._terms.during)
        self._trial.reloaded = await tab.look()
        if self._terms.captures:
            self._trial.capture_reloaded = await self._runtime.capture(tab, html=False)
