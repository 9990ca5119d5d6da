import random

from abe.model.made_up_values import WORD, fresh_names


def test_a_fresh_name_repeats_only_once_none_is_left():
    chances, taken = [random.Random(1), random.Random(2)], set()
    names = [fresh_names(["rowanbib"], chances[turn % 2], taken)["rowanbib"] for turn in range(300)]
    assert len(set(names[:239])) == 239
    assert all(WORD.fullmatch(each) and each != "rowanbib" for each in names)
