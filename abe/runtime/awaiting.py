"""Waits for the requests that a step of the settings names with `waitForRequest`."""

from collections.abc import Callable

from abe.browser.tab import Tab
from abe.evidence.observations import Observation
from abe.model.patterns import matches

PATIENCE_SECONDS = 15


def unsent(observation: Observation, to_user: Callable[[str], str]) -> list[str]:
    """The globs that no request of the step has matched."""
    globs = (observation.step.awaits or "").splitlines()
    return [glob for glob in globs if not any(matches(glob, to_user(each.url)) for each in observation.exchanges)]


async def until_requested(tab: Tab, observation: Observation, to_user: Callable[[str], str]) -> None:
    """As a part of the step that causes them, so that their faults are that step's."""
    step = observation.step
    if not step.awaits or step.overlaps or observation.needless or observation.outcome != "done":
        return
    deadline = tab.time.now() + PATIENCE_SECONDS * 1000
    # After a fault, the app need not get as far as the request.
    while tab.usable and unsent(observation, to_user) and not any(each.made_to_fail for each in observation.exchanges):
        if (left := deadline - tab.time.now()) <= 0:
            break
        await tab.waiter.pass_time(left, even_if_still=True)
    for exchange in observation.exchanges:
        if any(matches(glob, to_user(exchange.url)) for glob in step.awaits.splitlines()):
            exchange.background = False  # However late its timer, the person has asked for it.
