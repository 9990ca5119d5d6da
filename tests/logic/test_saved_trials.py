"""Judgement, on evidence that a real browser gathered: each bug shows, and its healthy twin is handled."""

from dataclasses import replace

import pytest

from abe.evidence.roles import typed_values
from abe.evidence.screen import Node, Screen
from abe.judge.cell import healthy_trouble, judge
from tests.apps.catalogue import CASES, ON_A_BAD_NETWORK, WHEN_WITHHELD
from tests.logic.saved import end_with, outcome_of, saved, text, types_in, with_nodes


@pytest.mark.parametrize("name", ON_A_BAD_NETWORK)
def test_the_bug_shows(name):
    assert types_in(saved(name, "bug")) == [CASES[name].type]


@pytest.mark.parametrize("name", ON_A_BAD_NETWORK)
def test_the_twin_is_handled(name):
    assert outcome_of(saved(name, "twin")) == "handled"


@pytest.mark.parametrize(("name", "shows"), WHEN_WITHHELD.items())
def test_a_withheld_write_shows_the_bug_or_is_unclear_and_its_twin_is_not_accused(name, shows):
    bug, twin = saved(name, "withheld-bug"), saved(name, "withheld-twin")
    assert bug.is_withheld and twin.is_withheld
    assert (types_in(bug), outcome_of(bug)) == (([CASES[name].type], "failed") if shows else ([], "unclear"))
    assert outcome_of(twin) == "handled" if shows else not types_in(twin)


@pytest.mark.parametrize(
    ("name", "severity"),
    [
        ("sign_in_page_is_taken_for_a_yes", "medium"),  # a rare fault
        ("half_an_answer_is_shown_as_whole", "medium"),
        ("change_stays_beside_an_error", "medium"),
        ("form_gives_way_to_a_test_that_is_not_running", "high"),
    ],
)
def test_severity(name, severity):
    assert judge(saved(name, "bug")).findings[0].severity == severity


def test_a_save_that_the_server_has_answered_was_not_dropped_by_leaving():
    evidence = saved("link_drops_the_pending_save", "bug")
    evidence.hit[0].status = 200
    assert outcome_of(evidence) == "handled"


@pytest.mark.parametrize(
    "refusal",
    [{"status": 409}, {"answer_start": '{"errors": [{"message": "Taken"}]}'}, {"answer_start": '{"ok": false}'}],
)
def test_a_healthy_half_that_was_refused_is_no_standard(refusal):
    healthy = saved("save_fails_silently", "twin").healthy_step
    [write] = [each for each in healthy.asked if each.writes]
    write.answer_start = '{"errors": [], "error": null, "ok": true}'
    assert healthy_trouble(healthy, write.endpoint) is None
    for name, value in refusal.items():
        setattr(write, name, value)
    assert healthy_trouble(healthy, write.endpoint).reason == "unclear"


def test_a_healthy_half_whose_page_complains_is_no_standard():
    evidence = saved("save_fails_silently", "bug")
    complaint = text("The name could not be used", looks=frozenset({"red"}))
    evidence.healthy_step.screens[-1] = with_nodes(evidence.expected, complaint)
    assert outcome_of(evidence) == "unclear"


def test_a_healthy_half_that_was_still_loading_is_no_standard():
    evidence = saved("progress_bar_stops", "bug")
    whole = evidence.expected
    evidence.healthy_step.screens[-1] = evidence.final
    assert outcome_of(replace(evidence, later=(whole,))) == "unclear"


def test_an_app_that_is_still_trying_is_not_accused():
    evidence = saved("save_fails_silently", "bug")
    evidence.step.retry_to_come = True
    assert outcome_of(evidence) == "unclear"


@pytest.mark.parametrize(("retry_ends", "outcome"), [(-1, "failed"), (1000, "unclear"), (None, "unclear")])
def test_a_loader_is_not_stuck_while_a_retry_is_on_its_way(retry_ends, outcome):
    evidence = saved("progress_bar_stops", "bug")
    ended = retry_ends and evidence.final.at + retry_ends
    evidence.step.exchanges.append(replace(evidence.broken[0], answered=None, ended=ended))
    assert outcome_of(evidence) == outcome


@pytest.mark.parametrize(
    ("node", "outcome"),
    [
        (text("Das Speichern ist fehlgeschlagen"), "handled"),
        (text("Не удалось сохранить"), "handled"),
        (text("Theip air", looks=frozenset({"red"})), "handled"),
        (text("Theip air", looks=frozenset({"alert"})), "handled"),
        (Node(1, "img", looks=frozenset({"error"})), "handled"),
        (text("Theip air"), "unclear"),
        (text("Ben has joined", looks=frozenset({"alert", "green"})), "unclear"),
        (text("Error log", within=frozenset({"option", "control"})), "unclear"),
        (text("Remove", within=frozenset({"control"}), looks=frozenset({"red"})), "unclear"),
        (text("Saving failed", sight="covered"), "failed"),
        (text("Saving failed", sight="scrolled away"), "failed"),
    ],
    ids=lambda each: f"{each.text} {sorted(each.looks)} {each.sight}" if isinstance(each, Node) else each,
)
def test_a_message_can_be_seen_and_means_trouble(node, outcome):
    assert outcome_of(end_with(saved("save_fails_silently", "bug"), node)) == outcome


def test_the_toast_of_another_request_tells_nothing_of_this_one():
    evidence = end_with(saved("save_fails_silently", "bug"), text("The weather could not be loaded"))
    other = replace(
        evidence.broken[0], endpoint="GET /weather", url="/weather", status=500, injected=None, refused=False
    )
    evidence.step.exchanges.append(other)
    assert outcome_of(evidence) != "handled"


def test_untranslated_keys_are_no_message():
    keys = [text(f"errors.{name}", key) for key, name in enumerate("abcdefgh", 1)]
    assert outcome_of(end_with(saved("list_of_files_stays_empty", "bug"), *keys)) != "handled"


def test_a_page_that_never_asked_twice_is_not_said_to_have_tried_again():
    evidence = saved("third_party_script_blocked", "twin")
    failed = evidence.broken[0]
    works = replace(failed, started=failed.started + 1, status=200, error=None, injected=None)
    notes = []
    for url in (f"{failed.url}?other", failed.url):
        evidence.step.exchanges.append(replace(works, url=url))
        notes.append(judge(replace(evidence)).verdict.note)
    assert ["tried again" in note for note in notes] == [False, True]


@pytest.mark.parametrize("saved_by", ["this step", "the healthy half", "an earlier step"])
def test_only_what_the_faulted_step_typed_shows_that_the_server_has_it(saved_by):
    evidence = saved("graphql_error_is_thanked", "bug")
    evidence.faulted.fresh = Screen(0, nodes=(text(evidence.typed[0]),))
    if saved_by == "the healthy half":
        evidence.healthy.journey = evidence.faulted.journey
    if saved_by == "an earlier step":
        evidence.faulted.observations[0].exchanges.append(replace(evidence.broken[0], injected=None, refused=False))
    assert types_in(evidence) == ([] if saved_by == "this step" else ["false_success"])


@pytest.mark.parametrize(("healthy_id", "types"), [("1", ["duplicate_submission"]), ("2", [])])
def test_only_an_id_that_the_page_made_up_keeps_a_repeat_safe(healthy_id, types):
    evidence = saved("comment_posted_twice", "bug")
    for trial, digit in ((evidence.faulted, "1"), (evidence.healthy, healthy_id)):
        for exchange in (each for step in trial.observations for each in step.exchanges if each.writes):
            exchange.body += f" {digit * 8}-0000-4000-8000-000000000000"
    assert types_in(evidence) == types


def test_a_page_of_new_links_is_not_blank_but_a_lone_menu_is():
    evidence = saved("only_an_unmarked_menu_is_left", "bug")
    links = [text(name, key, within=frozenset({"link", "control"})) for key, name in enumerate(("Novels", "Poetry"), 1)]
    evidence.healthy_step.screens[-1] = with_nodes(evidence.expected, *links)
    assert "offline_handling_missing" not in types_in(end_with(evidence, *links))


@pytest.mark.parametrize(
    ("name", "outcome"), [("optimistic_click_is_never_taken_back", "unclear"), ("ticked_box_is_not_saved", "failed")]
)
def test_a_write_that_may_only_remember_the_view_is_reported_if_a_switch_was_for_it(name, outcome):
    evidence = saved(name, "bug")
    for step in (evidence.step, evidence.healthy_step):
        for exchange in (each for each in step.exchanges if each.writes):
            exchange.endpoint = "POST /api/settings"
    assert outcome_of(evidence) == outcome


@pytest.mark.parametrize(("typed_by", "looks_saved"), [("healthy", False), ("faulted", True)])
def test_a_record_as_the_healthy_half_left_it_does_not_make_a_failed_edit_look_saved(typed_by, looks_saved):
    evidence = saved("save_that_shows_nothing_fails_silently", "bug")
    [record] = [text(value) for value in typed_values(getattr(evidence, typed_by).journey)]
    evidence.healthy_step.screens[-1] = with_nodes(evidence.before, record)
    assert ("false_success" in types_in(end_with(evidence, record))) == looks_saved


@pytest.mark.parametrize("half", ["bug", "withheld-bug"])
def test_a_count_that_moves_as_one_types_is_no_claim_that_anything_is_saved(half):
    evidence = saved("count_moves_and_is_not_saved", half)
    evidence.step.step = evidence.step.step.model_copy(update={"action_type": "fill", "value": "four more words here"})
    assert "false_success" not in types_in(evidence)


def test_a_loader_is_one_thing_to_mend_whichever_page_the_tab_came_from():
    places = set()
    for is_a_reload in (True, False):
        evidence = saved("progress_bar_stops", "bug")
        evidence.step.step = evidence.faulted.journey[0]
        evidence.step.url_before = evidence.step.url if is_a_reload else "about:blank"
        places.add(judge(evidence).findings[0].mend)
    assert len(places) == 1
