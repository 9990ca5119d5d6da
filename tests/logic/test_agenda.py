"""The order of exploring, the kinds of record and the graph, without a browser."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from abe.explore.agenda import Agenda
from abe.explore.graph import Graph, action_key, screen_key
from abe.explore.kinds import Kinds
from abe.explore.routes import Route
from abe.explore.tasks import Doubt, Purpose, Task
from abe.model.forms import seems_to_open_a_task
from abe.model.steps import Step
from abe.model.survey import Control, Survey

HOME = "http://library.test"
WAY = Route().then(Step.navigate(HOME))


def click(name):
    return Step(action_type="click", selector=name, label=name)


def task(name, purpose, kind="/books", **more):
    return Task(name, purpose, click(name), **{"kind": kind, "alike": name, **more})


def agenda_of(*tasks, seed=1, **more):
    agenda = Agenda(seed, Kinds(), **more)
    agenda.arrive(tasks, WAY, "/books")
    agenda.leave()
    return agenda


def order(agenda, fruitless=()):
    done = []
    while taken := agenda.take():
        done.append(taken[0].action)
        agenda.ended(taken[0], was_done=True, met_a_write=taken[0].alike not in fruitless, was_stuck=False)
    return done


@given(st.permutations(list(Purpose)[1:]), st.integers(0, 99))
def test_a_kind_is_created_opened_changed_used_and_deleted_in_that_order(purposes, seed):
    assert (
        order(agenda_of(*(task(each.name, each) for each in purposes), seed=seed))
        == [each.name for each in Purpose][1:]
    )


def test_every_first_look_goes_before_a_second_and_before_an_odd_value():
    rows = [task("edit", Purpose.CHANGE, place=place) for place in "12"]
    far = task("loans", Purpose.FIND, "/loans", is_link=True)
    done = order(agenda_of(task("odd", Purpose.LAST), *rows, far, task("what", Purpose.OTHER, "/loans")))
    assert (done[:3], sorted(done[3:])) == (["edit", "loans", "what"], ["edit", "odd"])


def test_the_start_pages_kind_goes_first_and_does_not_keep_the_others_waiting():
    many = [task(f"book {number}", Purpose.CREATE) for number in range(30)]
    loans = [task("loans", Purpose.FIND, "/loans", is_link=True), task("lend", Purpose.CREATE, "/loans")]
    done = order(agenda_of(*loans, *many))
    assert done[0].startswith("book") and done.index("lend") <= 4


@pytest.mark.parametrize(("shows_a_save", "place"), [(False, 3), (True, 9)])
def test_a_plain_button_waits_less_where_nothing_else_seems_to_save(shows_a_save, place):
    many = [task(f"book {number}", Purpose.CREATE) for number in range(30)]
    loans = [
        task("loans", Purpose.FIND, "/loans", is_link=True),
        task("pick", Purpose.OTHER, "/loans", doubt=Doubt.BUTTON),
    ]
    loans += [task("lend", Purpose.LAST, "/loans", saves="Lend")] * shows_a_save
    assert [each for each in order(agenda_of(*loans, *many)) if each != "loans"].index("pick") == place


def test_look_alikes_that_lead_to_nothing_wait():
    dull = [task(f"row {number}", Purpose.OPEN, alike="row") for number in range(6)]
    tabs = [task(f"tab {number}", Purpose.OPEN, alike="tab") for number in range(6)]
    done = order(agenda_of(*dull, *tabs), fruitless=["row"])
    assert sum(each.startswith("tab") for each in done[:7]) == 6


def test_abes_own_record_is_preferred_until_it_is_deleted():
    rows = [task("edit", Purpose.CHANGE, place="1"), task("edit", Purpose.CHANGE, place="2", own_words=("kelpbab",))]
    assert agenda_of(*rows).take()[0].place == "2"
    agenda = agenda_of(*rows)
    agenda.forget({"kelpbab"})
    assert agenda.take()[0].place == "1"


def test_a_record_that_experiments_come_back_to_is_deleted_only_where_there_is_no_other():
    rows = [task("bin", Purpose.DELETE, place=word, own_words=(word,)) for word in ("kelpbab", "larchdab")]
    agenda = agenda_of(*rows)
    assert (agenda.take(in_use={"kelpbab"})[0].place, agenda.take(in_use={"kelpbab"})) == ("larchdab", None)
    agenda = agenda_of(rows[0], task("odd", Purpose.LAST))
    assert [agenda.take(in_use={"kelpbab"})[0].action for _ in range(2)] == ["odd", "bin"]


def test_what_the_app_names_as_a_write_goes_before_its_equals():
    tasks = [task(name, Purpose.CREATE) for name in "abcdef"]
    for name in "abcdef":
        assert agenda_of(*tasks, is_wanted=lambda each, name=name: each.action == name).take()[0].action == name


def test_a_save_is_unreached_until_it_has_got_through_somewhere():
    agenda = agenda_of(*(task("edit", Purpose.CHANGE, place=place, saves="Edit") for place in "12"))
    assert (list(agenda.unreached(False).values()), len(agenda.first_looks(False))) == (["Edit"], 1)
    agenda.ended(agenda.take()[0], was_done=True, met_a_write=False, was_stuck=True)
    assert list(agenda.unreached(False).values()) == ["Edit"]
    agenda.ended(agenda.take()[0], was_done=True, met_a_write=True, was_stuck=False)
    assert (list(agenda.unreached(False).values()), agenda.first_looks(False)) == ([], [])


@pytest.mark.parametrize(("is_alike", "tries"), [(True, 2), (False, 4)])
def test_a_control_that_does_the_same_under_every_kind_is_tried_under_two(is_alike, tries):
    kinds = ["/books", "/loans", "/fines", "/staff"]
    pluses = (task("+", Purpose.CREATE, kind, saves=f"+ on {kind}") for kind in kinds)
    agenda, done = agenda_of(*pluses, *(task(name, Purpose.OTHER, "/help") for name in "abcdef")), []
    while agenda.first_looks(False):
        done.append(taken := agenda.take()[0])
        sent = {"POST /entries" if is_alike else f"POST {taken.kind}": True} if taken.saves else {}
        agenda.ended(taken, was_done=True, met_a_write=bool(sent) and not is_alike, was_stuck=False, sent=sent)
    assert (sum(each.action == "+" for each in done), list(agenda.unreached(False).values())) == (tries, [])


@pytest.mark.parametrize(("sent", "presses"), [({"GET /page": False}, 4), ({"PUT /page": True}, 1)])
def test_a_save_is_pressed_after_each_addition_until_it_has_sent_something(sent, presses):
    save, done = task("Save", Purpose.USE, commits=True), []
    agenda = agenda_of(save, *(task(f"Add block {number}", Purpose.CREATE) for number in range(9)))
    while taken := agenda.take():
        done.append(action := taken[0].action)
        agenda.arrive([save], WAY.then(click(action)), "/books")
        agenda.ended(taken[0], was_done=True, met_a_write=False, was_stuck=False, sent=sent if action == "Save" else {})
    assert (done[1], done.count("Save")) == ("Save", presses)


@pytest.mark.parametrize(
    ("label", "opens"),
    [("+ New task", True), ("Aufgabe bearbeiten", True), ("Title of new notes", False), ("All run states", False)],
)
def test_a_command_begins_or_ends_with_its_verb(label, opens):
    assert seems_to_open_a_task(Control(kind="click", selector="b", label=label)) == opens


def test_a_list_its_records_and_their_forms_are_one_kind():
    kinds = Kinds()
    kinds.record_names = {"emma"}
    same = ["/books", "/books/", "/books/12", "/books/new", "/books/12/edit", "/books/12/a-long-title", "/books/emma"]
    assert {kinds.of(HOME + path) for path in [*same, "/#/books/create", "/books?page=2"]} == {"/books"}
    assert [kinds.of(HOME + path) for path in ("/books/12/notes", "/loans")] == ["/books/*/notes", "/loans"]


def test_another_owner_makes_no_new_kind_and_another_collection_does():
    kinds = Kinds()
    for known in ("/ana/shop/issues", "/books/*/notes"):
        kinds.place(known, 1)
    assert kinds.of(f"{HOME}/ana/blog/issues/3") == "/ana/shop/issues"
    assert kinds.of(f"{HOME}/loans/3/notes") == "/loans/*/notes"


def test_where_all_links_have_one_path_the_query_names_the_kind():
    def kind_among(others):
        addresses = [f"{HOME}/index.php?page={name}" for name in ("books", "loans", "fines", "staff", "hours")]
        links = [Control(kind="link", selector="a", href=each) for each in [*addresses, *others]]
        kinds = Kinds()
        kinds.learn(Survey(url=HOME, controls=links))
        return kinds.of(f"{HOME}/index.php?page=loans&id=3")

    assert (kind_among([]), kind_among([f"{HOME}/books", f"{HOME}/loans"])) == ("/index.php/loans", "/")


def test_a_longer_list_is_the_same_screen_with_the_same_actions():
    def screen(rows, button="Add"):
        edits = [
            Control(kind="click", selector=f"#{row}", label=f"Edit {row}", signature="tr>button", in_row=True)
            for row in rows
        ]
        return Survey(url=HOME, controls=[Control(kind="click", selector="b", label=button), *edits])

    assert screen_key(screen([1])) == screen_key(screen([7, 8, 9])) != screen_key(screen([1], "Save"))
    assert len(set(map(action_key, screen([7, 8, 9]).controls))) == 2


def test_a_way_takes_the_shortest_path_and_keeps_what_follows():
    graph, long_way = Graph(), ["list", "menu", "tools", "settings"]
    for screen, following in pairwise(long_way):
        graph.link(screen, following, click(following), following)
    steps = (Step.navigate(HOME), *map(click, [*long_way[1:], "row 3"]))
    route = Route(steps, steps, (*long_way, "editor"))
    assert graph.shortest(route) == route
    graph.link("list", "gear", click("gear"), "settings")
    shorter = graph.shortest(route)
    assert (shorter.short, shorter.trail) == ((steps[0], click("gear"), click("row 3")), steps)


def test_the_menus_beside_one_that_led_to_a_write_go_next_until_one_leads_to_none():
    menus = [task(name, Purpose.USE, signature="sidebar") for name in ("a", "b", "c", "d")]
    agenda = agenda_of(*menus, task("other", Purpose.OTHER), task("more", Purpose.OTHER))
    steps = []
    while taken := agenda.take():
        is_a_menu = bool(taken[0].signature)
        steps.append(is_a_menu)
        if is_a_menu:
            agenda.arrive([task(f"choice {len(steps)}", Purpose.OTHER, chooses=True)], WAY, "/books")
            agenda.ended(taken[0], was_done=True, met_a_write=False, was_stuck=False)
            taken = agenda.take()
        agenda.ended(taken[0], was_done=True, met_a_write=is_a_menu, was_stuck=False)
        agenda.leave()
    assert steps == [True] * 4 + [False] * 2


@pytest.mark.parametrize(("differ", "tried"), [(True, 9), (False, 4)])
def test_look_alikes_are_given_up_only_if_they_call_nothing_new(differ, tried):
    agenda, done = agenda_of(*(task(name, Purpose.OTHER, alike="row", most_alike=3) for name in "abcdefghi")), 0
    while taken := agenda.take():
        sent = {f"GET /{taken[0].action if differ else 'rows'}": False}
        agenda.ended(taken[0], was_done=True, met_a_write=False, was_stuck=False, sent=sent)
        done += 1
    assert done == tried
