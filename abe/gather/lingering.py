"""Gives the app time, after a request has failed, to try again or to speak up."""

import math
from itertools import pairwise

from abe.browser.tab import Tab
from abe.browser.waiting import Timers
from abe.evidence.evidence import Evidence
from abe.evidence.observations import Exchange, Observation

_PATIENCE_MS = 10_000  # after the last failed try, for a retry or a late message
_SOCKET_PATIENCE_MS = 11_000  # Many clients wait 10 s before they connect again.
_LONGEST_MS = 35_000
_LAST_DRAWING_MS = 300
_CATCHING_UP_MS = 6000
_MOST_TRIES = 8
_TRIES_AT_ONE_PACE = 4  # A read that has not come by then is late enough to be judged.
_MOST_TRIES_OF_A_WRITE = 30  # It has no verdict until the app gives up, which some do only after a set time.


def _tries_of_the_first(failed: list[Exchange]) -> list[Exchange]:
    """Two parts of a page may ask for the same thing, each with its own retries. Side by side, they are one try."""
    same = [each for each in failed if each.url == failed[0].url and each.body == failed[0].body]
    return same[:1] + [later for earlier, later in pairwise(same) if later.started >= (earlier.ended or math.inf)]


async def linger(tab: Tab, so_far: Evidence) -> bool:
    """Returns whether any time went by."""
    step, started, waited = so_far.step, tab.time.now(), False
    # A timer that repeats, such as a clock's, is followed only while the screen still lacks something.
    timers: Timers = "of the step" if so_far.failed_write or so_far.lost else "of the step, once"
    while tab.usable and not (step.sockets_cut and step.sockets_opened):
        failed = [each for each in step.exchanges if each.made_to_fail and (each.role or each.kind == "script")]
        if not (failed or step.sockets_cut):
            break
        tries = _tries_of_the_first(failed)
        gaps = [later.started - earlier.started for earlier, later in pairwise(tries)] or [0]
        is_steady = len(tries) > _TRIES_AT_ONE_PACE and gaps[-1] < 1.3 * gaps[-2]
        is_enough = (
            len(tries) >= _MOST_TRIES_OF_A_WRITE if so_far.failed_write else is_steady or len(tries) >= _MOST_TRIES
        )
        if is_enough or tab.time.now() - started > _LONGEST_MS:
            await tab.waiter.until_answered()  # The try that is on its way may be the last.
            step.retry_to_come = len(tries) > 1 and await tab.waiter.pass_time(_LONGEST_MS, "of the step")
            break
        patience = _SOCKET_PATIENCE_MS if step.sockets_cut else max(_PATIENCE_MS, 2.2 * gaps[-1])
        left = patience - (tab.time.now() - max((each.started for each in tries), default=started))
        if left <= 0 or not await tab.waiter.pass_time(left, "all" if step.sockets_cut else timers):
            break
        waited = True
    if step.sockets_cut and step.sockets_opened:
        await until_connected(tab)
    if waited:
        await let_it_catch_up(tab, step, so_far.healthy_step)
    return waited


async def until_connected(tab: Tab) -> None:
    """For sockets that were down, and whose page pauses between its tries."""
    deadline = tab.time.now() + _LONGEST_MS
    while not tab.sockets.urls and (left := deadline - tab.time.now()) > 0 and await tab.waiter.pass_time(left):
        pass
    await tab.waiter.settle(3000)


async def let_it_catch_up(tab: Tab, step: Observation, healthy: Observation) -> None:
    """After its last retry the app may go on with the step. That comes from a timer, and passes for background."""
    usual = {each.endpoint for each in healthy.asked if each.succeeded}
    deadline = tab.time.now() + _CATCHING_UP_MS
    while tab.usable and (started := tab.time.now()) < deadline:
        await tab.waiter.settle(_LAST_DRAWING_MS)
        late = [each for each in step.exchanges if each.endpoint in usual and not each.injected]
        if all(each.ended and each.ended < started for each in late):
            return
