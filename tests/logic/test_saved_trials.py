"""Judgement, on trials that a real browser recorded: each bug shows, and its healthy twin is handled."""

from dataclasses import replace

import pytest

from abe.detect.judge import judge_fault
from abe.detect.verdict import healthy_trouble, verdict_on
from abe.experiments.saving import load_pair
from abe.model.observations import Loader, Text
from tests.apps.catalogue import CASES
from tests.kit import ROOT

NAMES = [name for name, case in CASES.items() if "networkChaos" in case.settings]


def saved(name, half):
    return load_pair((ROOT / "tests" / "trials" / f"{name}.{half}.json").read_text())


def findings(pair):
    return judge_fault(pair.trial, pair.twin, ()) if pair.trial.complete else []


@pytest.mark.parametrize("name", NAMES)
def test_the_bug_shows(name):
    assert [each.type for each in findings(saved(name, "bug"))] == [CASES[name].type]


@pytest.mark.parametrize("name", NAMES)
def test_the_twin_is_handled(name):
    pair = saved(name, "twin")
    assert (findings(pair), verdict_on(pair).reason) == ([], None)


@pytest.mark.parametrize("name", ["sign_in_page_is_taken_for_a_yes", "half_an_answer_is_shown_as_whole"])
def test_a_rare_fault_gives_medium_at_most(name):
    assert findings(saved(name, "bug"))[0].severity == "medium"


def test_a_healthy_half_that_was_refused_is_no_standard():
    healthy = saved("save_fails_silently", "twin").healthy
    [write] = [each for each in healthy.asked if each.writes]
    assert healthy_trouble(healthy, write.endpoint) is None
    write.status = 409
    assert healthy_trouble(healthy, write.endpoint).reason == "unclear"


def test_an_app_that_is_still_trying_has_no_verdict():
    pair = saved("fourth_try_ends_in_an_empty_list", "twin")
    pair.step.retry_to_come = True
    assert (findings(pair), verdict_on(pair).reason) == ([], "unclear")


def test_untranslated_keys_are_no_message():
    pair = saved("fourth_try_ends_in_an_empty_list", "twin")
    pair.step.views = [replace(pair.final, texts=tuple(Text(f"loans.{key}") for key in "abcde"))]
    assert verdict_on(pair).reason == "unclear"


@pytest.mark.parametrize(("loaders", "reason"), [((Loader("progress"),), "unclear"), ((), None)])
def test_words_that_come_and_go_with_a_loader_are_no_message(loaders, reason):
    pair = saved("fourth_try_ends_in_an_empty_list", "twin")
    end = replace(pair.final, texts=(), shapes=frozenset())
    pair.step.views = [replace(end, texts=(Text("Noch keine Antwort"),), loaders=loaders), end]
    assert verdict_on(pair).reason == reason


def test_a_save_that_the_server_has_after_all_is_not_called_lost():
    pair = saved("graphql_error_is_thanked", "bug")
    pair.trial.reloaded = replace(pair.trial.reloaded, texts=(Text(pair.typed[0]),))
    assert findings(pair) == []


@pytest.mark.parametrize(("healthy_id", "types"), [("1", ["duplicate_submission"]), ("2", [])])
def test_only_an_id_that_the_page_made_up_keeps_a_repeat_safe(healthy_id, types):
    pair = saved("comment_posted_twice", "bug")
    for trial, digit in ((pair.trial, "1"), (pair.twin, healthy_id)):
        for exchange in (each for step in trial.observations for each in step.exchanges if each.writes):
            exchange.body += f" {digit * 8}-0000-4000-8000-000000000000"
    assert [each.type for each in findings(pair)] == types
