"""Reported kinds of bug that depend on what ABE does in the browser, which a saved trial cannot show."""

from tests.apps.catalogue import CASES
from tests.kit import explore, types_of


def test_a_login_that_the_server_no_longer_accepts_is_reported(serve, tmp_path):
    case = CASES["failed_fetch_drops_the_login_cookie"]
    found = explore(serve(case.build(True)), tmp_path, maxActions=2, **case.settings)
    assert types_of(found) == ["no_recovery"]
    assert found.reports[0].reproduction.symptom.kind == "logged_out"
