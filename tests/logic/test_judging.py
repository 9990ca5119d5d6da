"""Verdicts that depend on timing, which recorded observations pin down better than a browser can."""

import pytest

from abe.detect.judge import judge_fault
from abe.model.faults import Fault
from abe.model.observations import Exchange, Loader, Observation, Text, Trial, View
from abe.model.steps import Step

CLICK = Step(action_type="click", selector="button")
BEFORE = View(0, texts=(Text("Show loans"),), controls=1)


def loans(started, ended, **outcome):
    return Exchange("http://a/loans", "GET", "fetch", "GET /loans", started, ended=ended, **outcome)


def trial(exchanges, final, faults=(), before=BEFORE):
    return Trial((CLICK,), faults, [Observation(CLICK, 0, views=[final], before=before, exchanges=exchanges)])


@pytest.mark.parametrize(("retry_ends", "types"), [(9000, ["stuck_loading"]), (21_000, []), (None, [])])
def test_a_loader_is_not_stuck_while_a_retry_is_on_its_way(retry_ends, types):
    healthy = trial([loans(0, 10, status=200)], View(20, texts=(*BEFORE.texts, Text("Two books")), controls=1))
    tries = [loans(0, 3000, error="reset", injected="timeout"), loans(6000, retry_ends, injected="timeout")]
    waiting = View(20_000, texts=BEFORE.texts, loaders=(Loader("i.ring"),), controls=1)
    faulted = trial(tries, waiting, (Fault(kind="timeout", endpoint="GET /loans"),))
    assert [each.type for each in judge_fault(faulted, healthy, ())] == types


@pytest.mark.parametrize(
    ("brought", "is_blank"), [((), True), ((Text("Novels", link=True), Text("Poetry", link=True)), False)]
)
def test_a_page_of_new_links_is_not_blank_but_a_lone_menu_is(brought, is_blank):
    menu = (Text("Home", link=True), Text("Shelves", link=True))
    before = View(0, texts=(*menu, Text("Open until eight.")), controls=2)
    left = View(20, texts=(*menu, *brought), controls=2 + len(brought))
    whole = View(20, texts=(*left.texts, Text("Two books")), controls=left.controls)
    healthy = trial([loans(0, 10, status=200)], whole, before=before)
    faulted = trial([loans(0, 10, error="offline", injected="offline")], left, (Fault(kind="offline"),), before)
    assert ("offline_handling_missing" in [each.type for each in judge_fault(faulted, healthy, ())]) == is_blank
