"""Follows a link while a write is pending, as a person who takes the save for done would."""

from abe.browser.tab import Tab
from abe.evidence.observations import Observation
from abe.explore.caution import Caution
from abe.model.endpoints import route
from abe.model.events import Pass
from abe.runtime.runtime import Runtime

_MOST_LINKS = 3  # Something may lie over one.


async def follow_a_link(runtime: Runtime, during: Pass, tab: Tab) -> Observation | None:
    """None if the screen offers none. The menu's go first."""
    pending, survey, is_harmless = tab.current, await tab.survey(), Caution.of(runtime).is_harmless
    links = [each for each in (survey.controls if survey else []) if each.kind == "link" and not each.disabled]
    links = [each for each in links if route(each.href) != route(tab.url) and not each.frame and is_harmless(each)]
    for link in sorted(links, key=lambda each: not each.furniture)[:_MOST_LINKS]:
        left = await runtime.perform(tab, link.step("click"), 150, during, 2000)
        if left.outcome == "done":
            tab.interceptor.end_delays()
            await tab.waiter.settle(3000, since=pending.started)
            left.screens += filter(None, [await tab.look()])
            return left
    return None
