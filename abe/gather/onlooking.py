"""Watches from two further tabs while the steps are done in the first. The sockets of one of them are down."""

from collections.abc import Awaitable, Callable

from abe.browser.tab import Tab
from abe.evidence.observations import Observation, Onlookers, Trial
from abe.gather.lingering import until_connected
from abe.gather.trial_run import Terms, load_afresh
from abe.model.faults import Fault
from abe.model.recording import Playback
from abe.model.steps import Step
from abe.runtime.runtime import Runtime

_CATCHING_UP_MS = 5000


async def beside_onlookers(
    runtime: Runtime, terms: Terms, tabs: tuple[Tab, Tab], healthy: Trial, save: Callable[[], Awaitable[Trial]]
) -> Trial:
    """The tab that stays connected shows what news there was to miss."""

    async def open_the_page(tab: Tab) -> Observation:
        tab.interceptor.playback = Playback(healthy.recording) if healthy.recording else None
        tab.interceptor.plays_writes = True
        await runtime.perform(tab, Step.navigate(healthy.last.url), 0, terms.during)
        watched = tab.observe(Step(action_type="wait"))
        watched.before = await tab.look()
        return watched

    connected, cut_off = tabs
    watched = Onlookers(await open_the_page(connected), await open_the_page(cut_off))
    await cut_off.interceptor.apply([Fault(kind="socket_down")])
    trial = await save()
    trial.onlookers = watched
    await cut_off.interceptor.apply(())
    await until_connected(cut_off)
    deadline = cut_off.time.now() + _CATCHING_UP_MS
    while (left := deadline - cut_off.time.now()) > 0 and await cut_off.waiter.pass_time(left, least_ms=1000):
        pass
    watched.connected.screens += filter(None, [await connected.look()])
    await load_afresh(runtime, terms, connected, trial, healthy.last.url)
    # It is looked at last, so that it may know of all that the fresh page does.
    await cut_off.waiter.settle(3000)
    watched.cut_off.screens += filter(None, [await cut_off.look()])
    if terms.captures:
        trial.captures["end"] = await runtime.capture(cut_off, html=terms.proves)
    return trial
