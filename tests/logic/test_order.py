"""What goes first, and which of a cell's controls counts."""

from itertools import permutations

import pytest

from abe.evidence.observations import Exchange
from abe.experiments import order
from abe.experiments.plan import Experiment
from abe.experiments.results import Results
from abe.explore.routes import Route
from abe.explore.sightings import Occasion, Sighting
from abe.faults import KINDS
from abe.judge.cell import Verdict
from abe.model.anomalies import Cause, Finding, Symptom


def sighting(**about):
    return Sighting(Exchange("http://a/loans", "GET", "fetch", "GET /loans", 0, **about), Route())


def test_proofs_then_named_faults_then_first_verdicts_then_the_rest():
    def proof(severity, **more):
        finding = Finding("silent_failure", severity, Cause("", ""), "", "", Symptom(kind="silent"))
        return order.of_a_proof(finding, "high", False, **more)

    def fault(name, is_first=False, is_second_opinion=False, **about):
        return order.of_a_fault(KINDS[name], sighting(**about), is_first=is_first, is_second_opinion=is_second_opinion)

    turns = [
        proof("high"),
        proof("medium"),
        order.of_a_named_fault(is_a_page=True, is_the_first=False, is_combined=True, writes=False),
        fault("503", is_first=True, writes=True),
        fault("503", is_first=True),
        proof("low"),
        fault("second click", writes=True),
        fault("503", is_first=True, background=True),
        fault("delay"),
        fault("delay", is_second_opinion=True),
    ]
    assert turns == sorted(set(turns))
    assert [order.gives_a_first_verdict(proof("low", is_owed=each)) for each in (True, False)] == [True, False]
    assert list(map(order.is_worth_more_than_new_saves, turns)) == [*[True] * 4, False, False, True, *[False] * 3]
    assert fault("503", is_first=True, writes=True, may_be_a_read=True) == fault("503", is_first=True)


@pytest.mark.parametrize(
    ("reasons", "counts"), [((None, "unclear"), "unclear"), ((None, "no_time"), None), ((None, "unreachable"), None)]
)
def test_a_handled_control_never_outranks_an_unclear_one(reasons, counts):
    for turns in permutations(reasons):
        results = Results(lambda _: None)
        for number, reason in enumerate(turns):
            experiment = Experiment(Occasion("GET /loans", "action", str(number)), "503", ())
            results.settle(experiment, sighting(), Verdict("so it was", reason))
        assert [each.reason for each in results.all()] == [counts]
