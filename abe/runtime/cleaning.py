"""Deletes the records that ABE has made, where the app has shown a way to."""

from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import unquote

from abe.browser.driver import TabLost
from abe.gate.records import Record
from abe.gate.removal import removal_of
from abe.model.endpoints import route
from abe.model.made_up_values import typed_in, words_in
from abe.model.steps import Journey, Step
from abe.runtime.runtime import Runtime


async def clean_up(runtime: Runtime, reported: Iterable[Journey]) -> None:
    """A record that the steps of a report open stays, or that report could not be replayed."""
    gate, journeys = runtime.gate, list(reported)
    # The newest first, since it may belong to an older one.
    left = [each for each in reversed(gate.records.all) if not each.is_deleted]
    left = [each for each in left if not any(_is_needed(each, journey) for journey in journeys)]
    removals = [(each, removal) for each in left if (removal := removal_of(each, gate.deletions.values()))]
    if not removals:
        return
    with suppress(*TabLost):
        async with runtime.driver.warm_tab() as tab:
            await runtime.act(tab, Step.navigate(runtime.url("")), 0, "confirm")
            for record, removal in removals:
                if gate.records.target_of(removal.call, removal.scene) is record:
                    await tab.send(removal.call, removal.headers)


def _is_needed(record: Record, journey: Journey) -> bool:
    named = set(words_in(*(text for step in journey for text in (step.url, step.selector)))) - set(typed_in(journey))
    places = " ".join(f"{unquote(route(step.url or ''))}/ {step.selector or ''}" for step in journey)
    is_opened = any(f"/{name}{end}" in places for name in record.ids for end in '/"')
    return bool(named & set(record.words)) or (is_opened and record.kind in places.lower())
