"""A report names what ABE did beyond its stored steps."""

import pytest

from abe.model.anomalies import Symptom
from abe.model.faults import Fault
from abe.model.report import Observed
from abe.report import markdown
from tests.samples import report_saying


@pytest.mark.parametrize(
    ("kind", "fault", "observed", "said"),
    [
        ("lost_going_back", "unavailable", {}, "Back button"),
        ("dropped", "leave", {"link_label": "Opening hours"}, "Click “Opening hours” (`nav a`) while"),
        ("redone", "later_part", {"retried_by": "itself"}, "wait for the page to try again"),
        ("missed_news", "missed_news", {"fresh_url": "http://app/board"}, "Open `http://app/board` in a second tab"),
        ("silent", "unavailable", {"is_deferred": True, "hit_ms": 5049}, "Wait about 5 s"),
    ],
)
def test_the_steps_go_on_until_the_bug_shows(kind, fault, observed, said):
    report = report_saying("The bug is there.")
    reproduction = report.reproduction
    reproduction.symptom, reproduction.observed = Symptom(kind=kind, selector="nav a"), Observed(**observed)
    reproduction.faults = [Fault(kind=fault, endpoint="PUT /api/motto")]
    text = markdown.render(report)
    assert said in text and f"\n{len(reproduction.steps) + 1}. " in text
