"""Which parts of a request's path are names of records, though no list of links has shown them."""

import pytest

from abe.evidence.observations import Exchange, Observation
from abe.evidence.screen import Node, Screen
from abe.explore.names_in_requests import Clues
from abe.explore.record_names import RecordNames
from abe.explore.routes import Route
from abe.explore.sightings import Sightings
from abe.judge.causes import of_failure
from abe.model.endpoints import fold_names
from abe.model.steps import Step
from abe.model.survey import Control, FormField, Survey
from abe.triage.identity import anomaly_id
from abe.triage.known import KnownEntry
from abe.triage.matching import Matcher
from tests.formats.test_migration import stored
from tests.samples import report_saying


def using(*labels, action="click", value=None, field=None, rows=(), then=None):
    """The first of several look-alike controls."""
    controls = [
        Control(kind="click", selector=f"#c{number}", label=label, signature="ul>a", field=field)
        for number, label in enumerate(labels)
    ]
    nodes = [Node(0, "text", each, within=frozenset({"row"})) for each in rows]
    nodes += [Node(0, "text", each, within=frozenset({"row", "control"})) for each in labels]
    last = [Step(action_type="click", selector="#last", label=then)] if then else []
    journey = (Step.navigate("http://app/"), controls[0].step(action, value), *last)
    return Clues(journey, Survey(url="http://app/", controls=controls), Screen(at=0, url="", nodes=tuple(nodes)))


def folded(endpoint, clues, body=""):
    return fold_names(endpoint, set(clues.names_in(endpoint, body)))


@pytest.mark.parametrize(
    ("endpoint", "name", "clues"),
    [
        ("PUT /labels/{}", "bug", using("bug", action="check")),
        ("PUT /labels/{}", "good-first-issue", using("Good first issue", "Bug", "Docs", action="check")),
        ("DELETE /issues/*/labels/{}", "duplicate", using("Duplicate", action="uncheck")),
        ("POST /api/labels/{}#add", "bug", using("Label", action="select", value="Bug", then="Add")),
        (
            "PUT /labels/{}",
            "bug",
            using("Label", action="select", value="3", field=FormField(options=["3"], option_labels=["Bug"])),
        ),
        ("PUT /labels/{}", "bug", using("Add bug", "Add docs")),
        ("DELETE /issues/*/labels/{}", "bug", using("Remove bug")),
        ("POST /label/{}/toggle", "bug", using("Toggle", rows=["bug"])),
        ("POST /projects/{}/star", "blue-teapot", using("Star", "Star", rows=["Blue teapot"])),
        ("PATCH /disk/{}", "notes.md", using("Save")),
        ("POST /disk/{}", "sample.json", using("File", action="upload", value="sample.json")),
        ("GET /disk/*/{}", "main.py", using("main.py")),
    ],
)
def test_a_name_is_folded(endpoint, name, clues):
    assert folded(endpoint.format(name), clues) == endpoint.format("*")


@pytest.mark.parametrize(
    ("endpoint", "clues", "body"),
    [
        ("PUT /issues/*/star", using("star", "lock", "pin"), ""),
        ("PUT /issues/*/snoozed", using("snoozed", action="check", rows=["snoozed"]), ""),
        ("POST /api/Follow", using("Follow", "Follow", "Follow", rows=["Follow"]), ""),
        ("POST /api/orders/export", using("Export", "Print"), ""),
        ("POST /api/issues/close", using("Action", action="select", value="close", then="Go"), ""),
        ("PUT /users/password", using("Change password", "Change email", rows=["Password"]), '{"new": "a"}'),
        ("DELETE /users/avatar", using("Remove avatar", "Save"), ""),
        ("DELETE /carts/*/items/all", using("Remove all"), ""),
        ("PUT /users/newsletter", using("Newsletter", action="check"), ""),
        ("PUT /api/settings/digest", using("digest", "sounds", "tips", action="check"), ""),
        ("PUT /users/profile.json", using("Save profile"), ""),
        ("POST /reports/export.csv", using("Export"), ""),
        ("GET /books/popular", using("Order", action="select", value="popular"), ""),
    ],
)
def test_an_operation_is_not(endpoint, clues, body):
    assert folded(endpoint, clues, body) == endpoint


def test_a_list_of_buttons_does_not_fold_what_they_do_to_a_record():
    names = RecordNames().learn(using("star", "lock", "ana").survey).all
    endpoints = ["POST /issues/*/star", "POST /issues/*/lock", "POST /issues/*/*"]
    assert [fold_names(f"POST /issues/*/{each}", names) for each in ("star", "lock", "ana")] == endpoints


def test_buttons_with_no_label_do_not_make_a_closing_slash_a_name():
    assert fold_names("POST /api/books/", RecordNames().learn(using("", "", "").survey).all) == "POST /api/books/"


def test_a_step_that_is_taken_again_without_looking_keeps_its_row_of_the_grid():
    names, sightings, clues = RecordNames(), Sightings(), using("Add", "Add", rows=["bug", "docs"])
    for name, seen in (("bug", clues), ("docs", clues), ("docs", Clues(clues.journey))):
        sent = Exchange("", "PUT", "fetch", f"PUT /labels/{name}", 0, writes=True)
        route = names.added_to(Route.exactly(clues.journey), [sent], seen)
        assert sightings.occasion(sent, Observation(clues.journey[-1], 0), route).endpoint == "PUT /labels/*"


@pytest.mark.parametrize(
    ("accepted", "names", "covers"),
    [
        ("PUT /labels/bug", {"labels/bug", "labels/docs"}, True),
        ("PUT /labels/notes.md", set(), True),
        ("PUT /labels/order", {"labels/bug", "labels/docs"}, False),
    ],
)
def test_an_entry_for_one_name_covers_the_others(accepted, names, covers):
    entry = KnownEntry(id=anomaly_id(of_failure(accepted)), reproduction=stored(accepted))
    anomaly = report_saying("It failed.").anomaly
    anomaly.id = anomaly_id(of_failure("PUT /labels/docs"), {"labels/docs"})
    assert (Matcher({entry.id: entry}).entry_for(anomaly, names) is entry) == covers
