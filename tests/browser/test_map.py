"""A run that starts from `abe-map.json`, on a later commit of the app."""

import json
import re

import pytest

from abe.ci.comment_text import render
from abe.model.events import AnomalyDetected
from abe.model.made_up_values import WORD
from abe.report.merging import merge_shards
from tests.apps.reading_list import reading_list
from tests.kit import App, data, events_in, explore, page

FAULTS = {"networkChaos": {"enabled": True, "faults": ["503"]}, "failOn": "medium"}
ENDPOINTS = {"GET /api/books", "POST /api/books", "PUT /api/books/*", "DELETE /api/books/*"}
HOLIDAYS = """<button onclick="get('/api/holidays').then(say, () => say('That failed.'))">Show holidays</button>"""


def run(routes, out, stored=None, **settings):
    out.mkdir(exist_ok=True)
    if stored:
        (out / "abe-map.json").write_text(stored)
    app = App(routes)
    try:
        return explore(app, out, **{"mapFile": str(out / "abe-map.json"), **FAULTS, **settings}), app
    finally:
        app.stop()


def outcomes(result):
    return {each.endpoint: each.reason or each.outcome for each in result.summary.experiments}


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    out = tmp_path_factory.mktemp("first")
    result, app = run(reading_list(), out, updateMap=True)
    text = (out / "abe-map.json").read_text()
    assert outcomes(result) == dict.fromkeys(ENDPOINTS, "handled")
    assert text == (out / "reports" / "abe-map.json").read_text()
    assert not (WORD.search(text) or "127.0.0.1" in text or str(app.server_port) in text)
    return text


def test_a_change_is_told_by_what_it_did(stored, tmp_path):
    """On another port, where ABE's records get other ids."""
    routes = reading_list(first_id=40, add="Create book", is_silent=True, more_hours=HOLIDAYS)
    result, _ = run(routes, tmp_path, stored)
    since, [finding] = result.summary.map, result.summary.anomalies
    assert [(each.endpoint, each.anomaly_ids) for each in since.regressions] == [("PUT /api/books/*", [finding.id])]
    assert (since.new_endpoints, since.lost_writes) == (["GET /api/holidays"], [])
    assert "POST /api/books" in since.healed
    assert result.summary.exit_code == 1
    assert render(result, None).split("\n\n")[1].startswith("**Regressions")
    assert "Regressions" in (tmp_path / "reports" / "index.html").read_text()
    assert (tmp_path / "abe-map.json").read_text() == stored

    mended, _ = run(reading_list(add="Create book", more_hours=HOLIDAYS), tmp_path / "next", result.map_text)
    assert [each.endpoint for each in mended.summary.map.fixed] == ["PUT /api/books/*"]
    assert (mended.summary.exit_code, mended.summary.map.healed, mended.summary.map.new_endpoints) == (0, [], [])


@pytest.mark.slow
def test_a_plain_run_only_goes_the_ways_of_the_map(stored, tmp_path):
    result, _ = run(reading_list(first_id=40), tmp_path, stored)
    assert outcomes(result) == dict.fromkeys(ENDPOINTS, "handled")
    assert not any(vars(result.summary.map).values())
    typed = [each["value"] for each in events_in(tmp_path) if each.get("pass") == "baseline" and each["type"] == "fill"]
    assert typed and all(map(WORD.search, typed))  # and no odd value
    assert result.map_text == stored


@pytest.mark.slow
def test_an_update_of_an_app_that_has_not_changed_writes_the_same_bytes(stored, tmp_path):
    run(reading_list(first_id=40), tmp_path / "again", stored, updateMap=True)
    run(reading_list(first_id=90), tmp_path / "anew", updateMap=True)
    assert [(tmp_path / each / "abe-map.json").read_text() for each in ("again", "anew")] == [stored, stored]


@pytest.mark.slow
def test_a_write_that_is_gone_is_no_pass_until_the_map_is_updated(stored, tmp_path):
    lost = run(reading_list(can_lend=False), tmp_path, stored)[0].summary
    assert lost.exit_code == 3 and "--update-map" in lost.problem
    assert "No longer reached: PUT /api/books/*." in lost.result_line
    assert run(reading_list(can_lend=False), tmp_path, updateMap=True)[0].summary.exit_code == 0
    assert run(reading_list(can_lend=False), tmp_path)[0].summary.exit_code == 0


@pytest.mark.slow
def test_a_way_whose_record_is_gone_is_no_finding_and_heals(tmp_path):
    run(reading_list(), tmp_path, updateMap=True, writes="none")
    result, _ = run(reading_list(seeded=3), tmp_path, writes="none")
    assert (result.summary.exit_code, result.summary.anomalies) == (0, [])
    assert result.summary.map.healed == ["DELETE /api/books/*", "PUT /api/books/*"]


@pytest.mark.slow
def test_a_way_that_the_gate_stops_is_left_and_not_lost(stored, tmp_path):
    result, app = run(reading_list(), tmp_path, stored, writes="none")
    assert (app.writes, result.summary.map.lost_writes, result.summary.exit_code) == ([], [], 0)
    assert "PUT /api/books/*" in result.summary.writes_left


@pytest.mark.slow
def test_only_the_ways_of_a_changed_file_are_gone(stored, tmp_path):
    result, app = run(reading_list(), tmp_path, stored, changed={"files": ["web/book.js"], "only": True})
    assert {name for name, outcome in outcomes(result).items() if outcome == "handled"} == {
        "PUT /api/books/*",
        "DELETE /api/books/*",
    }
    assert "GET /hours" not in app.calls and not result.summary.changes.full_sweep_reason


@pytest.mark.slow
def test_shards_split_the_map_and_what_is_new(stored, tmp_path):
    runs = [run(reading_list(more_hours=HOLIDAYS), tmp_path / each, stored, shard=f"{each}/2") for each in "12"]
    judged = [{name for name, outcome in outcomes(result).items() if outcome == "handled"} for result, _ in runs]
    assert all(judged) and not judged[0] & judged[1]
    assert sum("GET /api/holidays" in app.calls for _, app in runs) == 1
    merged = merge_shards([tmp_path / "1", tmp_path / "2"], tmp_path / "all", None)
    assert outcomes(merged) == dict.fromkeys([*ENDPOINTS, "GET /api/holidays"], "handled")
    assert merged.summary.map.new_endpoints == ["GET /api/holidays"]


@pytest.mark.slow
def test_an_update_goes_on_from_where_the_map_ends(tmp_path):
    names = ["north", "south", "east", "west", "attic", "cellar"]
    show = (
        "<button onclick=\"get('/api/{0}').then(say, () => say('That failed.'))\">Show the {0}</button><p id=say></p>"
    )
    routes = {f"GET /{name}": page(show.format(name)) for name in names}
    routes |= {"GET /": page(" ".join(f'<a href="/{name}">{name}</a>' for name in names)), "GET /api/*": data("Full")}
    reached = []
    for _ in range(3):
        run(routes, tmp_path, updateMap=True, maxActions=10)
        reached.append(len(set(re.findall(r"GET /api/\w+", (tmp_path / "abe-map.json").read_text()))))
    assert reached[0] < reached[1] <= reached[2] == len(names)


@pytest.mark.slow
def test_a_cell_that_the_map_has_not_tried_is_left_to_an_update(stored, tmp_path):
    cut_short = stored.replace('"handled": ["503"]', '"handled": ["503"], "untried": ["drop"]')
    wanted = {"networkChaos": {"enabled": True}}
    plain = run(reading_list(), tmp_path, cut_short, **wanted)[0].summary.experiments
    assert {each.reason for each in plain if each.fault == "drop"} == {"unmapped"}
    assert {each.outcome for each in plain if each.fault == "offline" and each.write} == {"handled"}
    assert '"untried"' not in run(reading_list(), tmp_path, updateMap=True, **wanted)[0].map_text


def test_a_map_from_elsewhere_lifts_no_safety_rule(tmp_path):
    def step(action, selector, value=None):
        return {"action_type": action, "selector": selector, "value": value}

    def posting(path):
        return f"post('/api/{path}', {{}}); return false"

    body = f"""<button id=a onclick="{posting("a")}">Log out</button>
      <form onsubmit="{posting("b")}"><input type=password id=b><input type=password><button>Save</button></form>
      <select id=c onchange="{posting("c")}"><option>Keep<option value=x>Delete all users</select>
      <form onsubmit="{posting("f")}"><input id=f><button>Delete all users</button></form>
      <button id=d onclick="{posting("d")}">Renew</button><button id=e onclick="{posting("e")}">Star</button>"""
    tries = [
        [step("click", "css=#a")],
        [step("fill", "css=#b", "hunter2"), step("press", "#b", "Enter")],
        [step("select", "css=#c", "x")],
        [step("click", "css=#d")],
        [step("click", "css=#e")],
        [step("press", "#f", "Enter")],
        [step("press", None, "Tab"), step("press", None, "Enter")],
    ]
    ways = [
        {"id": f"{number:08}", "steps": [{"action_type": "navigate", "url": "/secret"}, *each], "sends": {}}
        for number, each in enumerate(tries)
    ]
    for way, name in zip(ways, "abcdefa", strict=True):
        way["sends"] = {f"POST /api/{name}": {"write": True}}
    routes = {"GET /": page("<h1>Home</h1>"), "GET /secret": page(body), "POST /api/*": data(1)}
    stored, rules = json.dumps({"version": 1, "ways": ways}), {"writes": "all", "exclude": {"selectors": ["#d"]}}
    result, app = run(routes, tmp_path, stored, maxActions=1, **rules)
    assert set(app.writes) == {"POST /api/e"}
    assert result.summary.map.lost_writes == []


@pytest.mark.slow
def test_a_race_is_run_again_from_the_map(tmp_path):
    def shelves(bug):
        check = "true" if bug else "name === window.last"
        source = f"""const show = name => {{ window.last = name; say('…');
          get('/api/shelf?name=' + name).then(books => {check} && say(books), () => say('That failed.')); }};"""
        buttons = "".join(f"<button onclick=\"show('{each}')\">{each}</button>" for each in ("Novels", "Poems"))
        return {
            "GET /": page(f"{buttons}<p id=say></p>", source),
            "GET /api/shelf": lambda asked: data(f"All our {asked.query['name']} are on loan"),
        }

    only = {"networkChaos": {"enabled": True, "faults": ["overtaken"]}}
    assert run(shelves(bug=False), tmp_path, updateMap=True, **only)[0].summary.exit_code == 0
    since = run(shelves(bug=True), tmp_path, **only)[0].summary.map
    assert [(each.endpoint, each.fault) for each in since.regressions] == [("GET /api/shelf", "overtaken")]


def test_a_new_control_leads_a_plain_run_to_new_pages_and_not_into_what_the_map_has_left(tmp_path):
    silent = "<button onclick=\"get('/api/{0}').then(say, () => {{}})\">Show the {0}</button><p id=say></p>"
    routes = {f"GET /{name}": page(silent.format(name)) for name in ("cellar", "attic")} | {"GET /api/*": data("Full")}
    hall = '<a href="/cellar">Cellar</a>'
    run(routes | {"GET /": page(hall)}, tmp_path, updateMap=True, maxActions=1)

    added = """<a href="/attic">Attic</a> <button onclick="location = '/cellar'">Take the lift</button>"""
    result, app = run(routes | {"GET /": page(hall + added)}, tmp_path)
    assert "GET /cellar" in app.calls
    assert outcomes(result) == {"GET /api/attic": "failed"}


def test_an_old_finding_is_no_proof_of_a_regression(tmp_path):
    def seats(tells_of_a_drop):
        failed = f"error => {tells_of_a_drop} && error instanceof TypeError && say('That failed.')"
        return page(f"<button onclick=\"get('/api/seats').then(say, {failed})\">Show seats</button><p id=say></p>")

    routes = {"GET /": seats("true"), "GET /api/seats": data("Nine seats are free in the reading room")}
    both = {"networkChaos": {"enabled": True, "faults": ["503", "drop"]}, "workers": 1}
    run(routes, tmp_path, updateMap=True, **both)

    def mend_once_the_old_bug_is_proved(event):
        if isinstance(event, AnomalyDetected):
            routes["GET /"] = seats("true")

    routes["GET /"] = seats("false")
    fluke = run(routes, tmp_path, listeners=[mend_once_the_old_bug_is_proved], **both)[0].summary
    assert {each.fault: each.reason or each.outcome for each in fluke.experiments} == {
        "503": "failed",
        "drop": "unclear",
    }
    assert fluke.map.regressions == []
    routes["GET /"] = seats("false")
    assert [each.fault for each in run(routes, tmp_path, **both)[0].summary.map.regressions] == ["drop"]
