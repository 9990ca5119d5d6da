"""A finding tells of the delay that was really applied."""

import pytest
from playwright.sync_api import expect

from abe.model.faults import Fault
from abe.model.report import RecordedStep
from tests.samples import report_saying, result_of, write_out


@pytest.mark.parametrize(
    ("overlaps", "said", "unsaid"), [(True, "until the next step", "6.5 s"), (None, "6.5 s", "until")]
)
def test_a_delay_that_the_next_step_ends_is_not_given_in_seconds(overlaps, said, unsaid, tab, tmp_path):
    report = report_saying("saved twice")
    report.reproduction.steps.append(RecordedStep(step=9, action_type="click", selector="button", overlaps=overlaps))
    report.reproduction.faults = [Fault(kind="delay", endpoint="POST /loans", delay_ms=6500)]
    write_out(result_of([report]), tmp_path)
    tab.goto((tmp_path / "reports" / "index.html").as_uri())
    finding = tab.locator(f"#{report.anomaly.id}")
    expect(finding).to_contain_text(said)
    expect(finding).not_to_contain_text(unsaid)
