"""Lets the delayed reads of one step go, one endpoint after the other, and looks at the screen around each."""

from collections.abc import Sequence

from abe.browser.tab import Tab
from abe.model.faults import Fault
from abe.model.observations import Exchange, Release
from abe.runtime.watching import Watcher

SIGN_OF_WORK_MS = 1000  # Many loaders wait a little before they show.
_SETTLING_MS = 8000


def are_delays_in_turn(faults: Sequence[Fault]) -> bool:
    return len(faults) > 1 and all(each.kind == "delay" and each.endpoint for each in faults)


async def release_in_turn(tab: Tab, watcher: Watcher, endpoints: Sequence[str]) -> None:
    """The latest goes first, so that each answer comes after those that it would usually precede.

    The first of `endpoints` goes only when no other waits.
    """
    step = tab.current

    def held() -> list[Exchange]:
        return [each for each in step.exchanges if each.held and not each.aborted and not each.error]

    def is_too_soon() -> bool:
        return any(tab.time.now() - each.started < SIGN_OF_WORK_MS for each in held())

    await tab.waiter.settle(_SETTLING_MS, but_for_held=True)
    for _ in endpoints:
        if is_too_soon():
            await tab.waiter.settle(2 * SIGN_OF_WORK_MS, enough=lambda: not is_too_soon())
            await tab.waiter.settle(_SETTLING_MS, but_for_held=True)
        before, waiting = await watcher.look(), list(dict.fromkeys(each.endpoint for each in held()))
        if not (before and waiting):
            break
        endpoint = next((each for each in reversed(waiting) if each != endpoints[0]), endpoints[0])
        tab.interceptor.end_delay_of(endpoint)
        while any(each.endpoint == endpoint for each in held()) and tab.usable:
            await tab.traffic.change(0.005)
        await tab.waiter.settle(_SETTLING_MS, but_for_held=True)
        if after := await watcher.look():
            step.releases.append(Release(endpoint, len(waiting) == 1, before, after))
    tab.interceptor.end_delays()
