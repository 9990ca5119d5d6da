import pytest

from abe.browser.lateness import Lateness

IN_VAIN = [(3000, False)] * 3


@pytest.mark.parametrize(
    ("waits", "patience"),
    [
        (IN_VAIN[:2], 3000),
        ([(400, False)] * 9, 3000),
        ([*IN_VAIN, (0, True)], 400),
        ([(900, True), *IN_VAIN], 1800),
        ([*IN_VAIN, (2500, True)], 3000),
    ],
    ids=["too few to tell", "too short to tell", "never late", "once late", "very late"],
)
def test_waits_are_cut_short_only_where_long_ones_have_never_helped(waits, patience):
    lateness = Lateness()
    for wait in waits:
        lateness.learn(*wait)
    assert lateness.patience_ms(3000) == patience
