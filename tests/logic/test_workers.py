import pytest

from abe.config.loading import settings_from
from abe.experiments.workers import Workers, change_for


@pytest.mark.parametrize(
    ("busy", "own", "change"),
    [(0.4, 0.35, 1), (0.85, 0.8, 0), (1.0, 0.9, -1), (1.0, 0.3, 1)],
    ids=["trials only wait", "well used", "full of trials", "full of other programs"],
)
def test_workers_follow_the_use_of_the_processors(busy, own, change):
    assert change_for(busy, own) == change


@pytest.mark.parametrize(("written", "wanted"), [({"workers": 7}, 7), ({"headed": True}, 1)])
def test_the_settings_fix_the_number(written, wanted):
    assert Workers(settings_from({"url": "http://localhost", **written})).wanted() == wanted


@pytest.mark.parametrize(("workers", "wanted"), [(1, 0), (7, 6)])
def test_the_walk_counts_as_a_worker(workers, wanted):
    assert (
        Workers(settings_from({"url": "http://localhost", "workers": workers})).beside_the_walk(may_grow=True) == wanted
    )
