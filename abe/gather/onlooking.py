"""Watches from a second tab, whose sockets are down while the steps are done in the first."""

from collections.abc import Awaitable, Callable

from abe.browser.tab import Tab
from abe.evidence.observations import Onlooker, Trial
from abe.evidence.roles import news_on
from abe.gather.lingering import until_connected
from abe.gather.trial_run import Terms, load_afresh
from abe.model.faults import Fault
from abe.model.recording import Playback
from abe.model.steps import Step
from abe.runtime.runtime import Runtime

_NEWS_MS = 600
_CATCHING_UP_MS = 5000


async def beside_an_onlooker(
    runtime: Runtime, terms: Terms, tab: Tab, healthy: Trial, save: Callable[[], Awaitable[Trial]]
) -> Trial:
    """`save` does the steps in a tab of its own. It is done once more, to see whether the onlooker ever hears of it."""
    tab.interceptor.playback = Playback(healthy.recording) if healthy.recording else None
    tab.interceptor.plays_writes = True
    await runtime.perform(tab, Step.navigate(healthy.last.url), 0, terms.during)
    at_first, trial = await tab.look(), await save()
    watched = tab.observe(Step(action_type="wait"))
    await _hear_the_news(tab)
    watched.before = await tab.look()
    trial.onlooker = Onlooker(bool(news_on(watched.before, at_first, trial)), watched)
    if not (trial.complete and trial.onlooker.hears_news):
        return trial
    await tab.interceptor.apply([Fault(kind="socket_down")])
    trial = await save()
    trial.onlooker = Onlooker(True, watched)
    await tab.interceptor.apply(())
    await until_connected(tab)
    deadline = tab.time.now() + _CATCHING_UP_MS
    while not news_on(await tab.look(), watched.before, trial) and (left := deadline - tab.time.now()) > 0:
        await tab.waiter.pass_time(left, even_if_still=True, least_ms=1000)
        await _hear_the_news(tab)
    watched.screens += filter(None, [await tab.look()])
    trial.captures = {"end": await runtime.capture(tab, html=terms.proves)} if terms.captures else {}
    await load_afresh(runtime, terms, tab, trial, healthy.last.url)
    return trial


async def _hear_the_news(tab: Tab) -> None:
    await tab.traffic.change(_NEWS_MS / 1000)
    await tab.waiter.settle(3000)
