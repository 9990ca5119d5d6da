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


def trial(exchanges, final, faults=()):
    return Trial((CLICK,), faults, [Observation(CLICK, 0, views=[final], before=BEFORE, exchanges=exchanges)])


@pytest.mark.parametrize(("retry_ends", "types"), [(9000, ["stuck_loading"]), (21_000, []), (None, [])])
def test_a_loader_is_not_stuck_while_a_retry_is_on_its_way(retry_ends, types):
    healthy = trial([loans(0, 10, status=200)], View(20, texts=(*BEFORE.texts, Text("Two books")), controls=1))
    tries = [loans(0, 3000, error="reset", injected="timeout"), loans(6000, retry_ends, injected="timeout")]
    waiting = View(20_000, texts=BEFORE.texts, loaders=(Loader("i.ring"),), controls=1)
    faulted = trial(tries, waiting, (Fault(kind="timeout", endpoint="GET /loans"),))
    assert [each.type for each in judge_fault(faulted, healthy, ())] == types
