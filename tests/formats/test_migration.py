"""What earlier releases stored under other names of endpoints. Those releases wrote the samples in `earlier/`."""

import json

import pytest

from abe.evidence.observations import Exchange, Observation, Trial
from abe.judge.causes import of_failure
from abe.model.anomalies import Cause, Symptom
from abe.model.endpoints import endpoint_name, fold_path
from abe.model.faults import Fault
from abe.model.report import RecordedStep, Reproduction
from abe.model.steps import Step
from abe.replay import replay, settings_for
from abe.report.reading import read_report
from abe.triage.identity import anomaly_id, signature
from abe.triage.known import accept, load_known
from abe.triage.matching import Matcher
from abe.triage.migration import as_of_today
from tests import shared_driver
from tests.formats.desk import SWEEP, desk
from tests.formats.test_stored_formats import is_within
from tests.kit import explore
from tests.samples import FORMATS, report_saying

EARLIER = FORMATS / "earlier"
OLD_SAVE = "anom_13ed831a"


def request(line, body="", writes=None):
    method, path = line.split(" ", 1)
    url = f"http://app{path}"
    writes = method != "GET" if writes is None else writes
    return Exchange(url, method, "fetch", endpoint_name(method, url, body), 0, body=body, writes=writes)


def clicking(label, *sent):
    journey = (Step.navigate("http://app/"), Step(action_type="click", selector=f"#{label.lower()}", label=label))
    return Trial(journey, observations=[Observation(journey[0], 0), Observation(journey[1], 0, exchanges=list(sent))])


def stored(endpoint, cause=None, symptom="silent", faults=None):
    steps = [RecordedStep(step=number, **step.model_dump()) for number, step in enumerate(clicking("Go").journey, 1)]
    return Reproduction(
        seed=1,
        steps=steps,
        faults=[Fault(kind="drop", endpoint=endpoint, from_step=2)] if faults is None else faults,
        signature=signature(cause or of_failure(endpoint)),
        symptom=Symptom(kind=symptom, endpoint=endpoint),
    )


def entry_of(matcher, endpoint):
    anomaly = report_saying("It failed.").anomaly
    anomaly.id = anomaly_id(of_failure(endpoint))
    entry = matcher.entry_for(anomaly, ())
    return entry and entry.id


@pytest.mark.parametrize("release", ["first", "second"])
def test_reports_open_whole(release):
    path = EARLIER / f"{release}-report.json"
    assert is_within(json.loads(path.read_text()), read_report(path).model_dump(mode="json"))


@pytest.mark.parametrize("release", ["first", "second"])
def test_entries_cover_their_own_findings_and_no_others(release):
    matcher = Matcher(load_known(EARLIER / f"{release}-known.yml"))
    matcher.learn(clicking("Delete", request("POST /api?action=delete")))
    matcher.learn(clicking("Save", request("POST /api?action=save")))
    theirs = ["POST /api#save", "PUT /notes/*", "GET /_nuxt/*.js"]
    assert len({entry_of(matcher, each) for each in theirs} - {None}) == 3
    assert [entry_of(matcher, each) for each in ("POST /api#delete", "POST /api", "GET /notes/*")] == [None] * 3


@pytest.mark.parametrize(
    ("name", "sent", "today"),
    [
        ("PUT /notes/Shopping list", [], ["PUT /notes/*"]),
        ("GET /_app/immutable/chunks/Dq-3x_Lm.js", [], ["GET /_app/immutable/chunks/*.js"]),
        ("GET /files/100%/a%2Fb", [], ["GET /files/100%/*"]),
        ("PUT /tags/poetry", [request("PUT /tags/poetry", '{"name": "poetry"}')], ["PUT /tags/*"]),
        ("GET /trpc/shelf,loan", [request("GET /trpc/shelf,loan?batch=1")], ["GET /trpc/loan,shelf"]),
        (
            "POST /api",
            [request("POST /api?do=list", writes=False), request("POST /api?do=save"), request("POST /api?do=log")],
            ["POST /api#save"],
        ),
        ("GET /api", [request("GET /api?do=me"), request("GET /api?do=news")], ["GET /api#me", "GET /api#news"]),
        # A release that picks another part of the request for the name.
        ("POST /rpc#Shelves", [request("POST /rpc?do=lend", "Shelves")], ["POST /rpc#lend"]),
        # Still its name, and requests that the app itself has changed.
        ("POST /api", [request("POST /api?do=save"), request("POST /api")], ["POST /api"]),
        ("POST /api#save", [request("POST /api?do=delete")], ["POST /api#save"]),
        ("GET /api/cart", [request("GET /api/basket"), request("POST /api/cart")], ["GET /api/cart"]),
        ("GET /books/*", [request("GET /books/new")], ["GET /books/*"]),
    ],
)
def test_faults_and_causes_get_todays_names(name, sent, today):
    migrated = as_of_today(stored(name), clicking("Go", *sent))
    assert [fault.endpoint for fault in migrated.faults] == today
    assert migrated.causes == set(map(of_failure, today))


def test_a_cause_is_found_again_though_no_fault_names_it():
    healthy = clicking("Go", request("GET /a"), request("GET /find?do=books"))
    offline = stored("GET /a", of_failure("GET /find"), faults=[Fault(kind="offline", from_step=2)])
    assert as_of_today(offline, healthy).causes == {of_failure("GET /find#books")}
    odd_value = stored("GET /find", Cause("parameter", "GET /find?Go"), "status", [])
    assert as_of_today(odd_value, healthy).causes == {Cause("parameter", "GET /find#books?Go")}


@pytest.mark.parametrize(
    ("path", "folded"),
    [
        ("/_nuxt/BxK3_aZ9.js", "/_nuxt/*.js"),
        ("/_nuxt/CaleBods.js", "/_nuxt/*.js"),
        ("/_app/immutable/chunks/B-x1abcd.js", "/_app/immutable/chunks/*.js"),
        ("/assets/DlAUqK2U.css", "/assets/*.css"),
        *((f"/parts/{name}.js",) * 2 for name in ("settings", "Checkout", "UserList", "PDFPanel", "Error404")),
        ("/_static/doctools.js",) * 2,
    ],
)
def test_a_bare_hash_is_folded_and_a_name_is_not(path, folded):
    assert fold_path(path) == folded


@pytest.mark.parametrize("release", ["first", "second"])
def test_reports_replay(release, serve):
    report = read_report(EARLIER / f"{release}-report.json")
    settings = settings_for(report, None, {"url": serve(desk("Save", "Delete", "Map", chunk="Dq-3x_Lm")).url})
    assert shared_driver.run(replay(report, settings)).outcome == "showed"


# By another selector the run does not know the entry's steps for its own, and has to take them.
@pytest.mark.parametrize("selector", ["#save", "text=Save"])
def test_an_accepted_save_stays_accepted_and_covers_no_delete(selector, serve, tmp_path):
    known = tmp_path / "abe-known.yml"
    lines = (EARLIER / "first-known.yml").read_text().splitlines(keepends=True)
    start = lines.index(f"  - id: {OLD_SAVE}\n")
    known.write_text("".join(lines[start : start + 5]).replace("#save", selector))
    summary = explore(serve(desk("Save", "Delete")), tmp_path, **SWEEP).summary
    assert {each.endpoints[0]: each.known for each in summary.anomalies} == {
        "POST /api#save": "accepted",
        "POST /api#delete": None,
    }
    assert (summary.fixed, summary.warnings) == ([], [])
    assert accept(tmp_path, known, [], None, None) == [anomaly_id(of_failure("POST /api#delete"))]


def test_a_broken_name_in_a_stored_file_is_no_crash():
    fault = Fault(kind="drop").model_copy(update={"endpoint": "GET /\ud800/["})
    assert as_of_today(stored("GET /a", Cause("check", "x"), faults=[fault])).stored is None
