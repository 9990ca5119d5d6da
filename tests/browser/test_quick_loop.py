"""Checking one verdict, and testing one part: for a person at work on a fix, or a coding agent."""

import asyncio
import json

import pytest

from abe import session
from abe.config.loading import settings_from
from abe.model.events import PhaseStarted
from abe.report.reading import read_cell
from abe.report.wording import coverage_line
from tests import shared_driver
from tests.kit import abe, data, explore, page

ONLY_503 = {"enabled": True, "faults": ["503"]}
LEND = {"name": "lend", "steps": [{"fill": "#who", "value": "Ada Lovelace"}, {"click": "#lend"}]}


def desk(is_silent=True, more=""):
    lend = "() => {}" if is_silent else "() => say('Could not lend it')"
    home = page(
        '<meta name="viewport" content="width=device-width"><input id="who" aria-label="Reader"> <button id="lend">Lend</button>'
        ' <button id="hours">Show hours</button><p id="say" style="position:absolute;left:20px;top:200px;margin:0"></p>',
        f"""lend.onclick = () => post('/api/loans', who.value).then(() => say('Lent to ' + who.value), {lend});
        hours.onclick = () => get('/api/hours').then(say, () => say('The hours could not be loaded')); {more}""",
    )
    return {"GET /": home, "GET /api/hours": data("Open daily from nine to five"), "POST /api/loans": data({}, 201)}


def test_each_cell_has_evidence_that_replays_and_json_is_all_that_is_printed(serve, tmp_path):
    app = serve(desk())
    steps = [{"click": "#hours"}]
    settings = {
        "url": app.url,
        "failOn": "medium",
        "journeys": [LEND, {"name": "look", "steps": steps}, {"name": "stale", "steps": [{"click": "#gone"}]}],
    }
    (tmp_path / "abe.yml").write_text(json.dumps(settings))
    done = abe("run", "--journey", "lend", "--journey", "look", "--fault", "503", "--json", cwd=tmp_path)
    summary = json.loads(done.stdout)
    assert summary == json.loads((tmp_path / "reports" / "summary.json").read_text())
    assert (done.returncode, "Failed: 1 new finding" in done.stderr) == (1, True)
    (finding,) = summary["anomalies"]
    assert "into “Reader” and then clicking “Lend”" in finding["description"]

    cells = {each["endpoint"]: read_cell(tmp_path / "reports" / each["evidence"]) for each in summary["experiments"]}
    hours = cells["GET /api/hours"]
    assert (hours.outcome, hours.page, hours.reproduction.steps[-1].selector) == ("handled", f"{app.url}/", "#hours")
    assert (hours.properties[0].name, hours.properties[0].note) == ("honest", "it said “The hours could not be loaded”")
    assert [each.caption for each in hours.pictures] == ["Before the step", "On a healthy network", "With the fault"]
    assert [box[:2] for box in hours.pictures[-1].marks] == [(20, 200)]
    assert all((tmp_path / "reports" / "cells" / each.file).read_bytes()[8:12] == b"WEBP" for each in hours.pictures)

    replayed = abe("replay", hours.id, finding["id"], "--json", cwd=tmp_path)
    outcomes = [each["outcome"] for each in json.loads(replayed.stdout)["replays"]]
    assert (replayed.returncode, outcomes) == (1, ["did_not_show", "showed"])


@pytest.mark.parametrize("command", [["run", "--json"], ["replay", "anom_00000000", "--json"], ["replay", "--json"]])
def test_wrong_usage_is_json_too(tmp_path, command):
    done = abe(*command, cwd=tmp_path)
    assert (done.returncode, json.loads(done.stdout)["exit_code"]) == (2, 2)


def test_one_endpoint_is_tested_from_the_map_and_nothing_else_is_sent(serve, tmp_path):
    settings = {"networkChaos": ONLY_503, "mapFile": str(tmp_path / "abe-map.json")}
    explore(serve(desk()), tmp_path, updateMap=True, maxActions=8, **settings)
    app = serve(desk())
    summary = explore(app, tmp_path, only={"endpoints": "GET /api/hours"}, **settings).summary
    assert [(each.endpoint, each.outcome) for each in summary.experiments] == [("GET /api/hours", "handled")]
    assert (summary.exit_code, summary.result_line, app.writes) == (0, "Judged 0 of 0 writes and 1 of 1 read.", [])


@pytest.mark.slow
def test_without_a_map_an_endpoint_is_looked_for_and_a_wrong_one_is_no_pass(serve, tmp_path):
    found = explore(serve(desk()), tmp_path, only={"endpoints": "GET /api/hours"}, networkChaos=ONLY_503).summary
    assert {each.endpoint for each in found.experiments if each.outcome != "not_tried"} == {"GET /api/hours"}
    assert found.exit_code == 0
    assert coverage_line(found).endswith("1 fault tried, 1 handled well.")  # The others are no gap.
    wrong = explore(
        serve(desk()), tmp_path, only={"endpoints": "/api/huors"}, networkChaos=ONLY_503, maxActions=8
    ).summary
    assert wrong.exit_code == 3 and "no endpoint that /api/huors names" in wrong.problem


def test_a_phone_is_tapped_and_its_report_says_so(serve, tmp_path):
    only_by_touch = """lend.addEventListener('click', event => {
      if (event.pointerType !== 'touch' || innerWidth !== 412 || !navigator.userAgent.includes('Pixel 7')) event.stopImmediatePropagation(); }, true);"""
    settings = {"journeys": [LEND], "maxActions": 0, "networkChaos": ONLY_503, "device": "pixel 7"}
    (report,) = explore(serve(desk(more=only_by_touch)), tmp_path, **settings).reports
    assert (report.anomaly.type, report.reproduction.device) == ("silent_failure", "Pixel 7")
    assert (
        '"Lend", exact=True).filter(visible=True).first.tap()'
        in (tmp_path / "reports" / report.anomaly.id / "test_repro.py").read_text()
    )


def test_an_unknown_device_is_named_with_the_nearest(serve, tmp_path):
    summary = explore(serve(desk()), tmp_path, device="Pixl 7").summary
    assert summary.exit_code == 2 and "The nearest are Pixel 7" in summary.problem


def test_a_stopped_run_does_not_speak_of_time(serve, tmp_path):
    async def stopped_at_the_faults():
        stop = asyncio.get_running_loop().create_future()

        def listen(event):
            if isinstance(event, PhaseStarted) and event.phase == "chaos":
                stop.set_result(130)

        wanted = {"url": serve(desk()).url, "journeys": [LEND], "maxActions": 0, "networkChaos": {"enabled": True}}
        return await session.run(settings_from({**wanted, "workers": 1}), tmp_path, [listen], stop)

    summary = shared_driver.run(stopped_at_the_faults()).summary
    assert any(each.note == "the run was stopped before this had a verdict" for each in summary.experiments)
    said = (tmp_path / "reports" / "index.html").read_text()
    assert "The run was stopped, so there is no verdict." in said
    assert not any(words in said for words in ("in time", "time ran out", "maxSeconds"))


@pytest.mark.slow
def test_the_marks_are_on_the_symptom_and_not_on_a_made_up_word(serve, tmp_path):
    home = page(
        '<form><input name="title" required><button>Add book</button></form><p id="say" style="position:absolute;top:300px;margin:0"></p>',
        """one('form').onsubmit = event => { event.preventDefault();
          post('/api/books', one('input').value).then(() => say('Saved'), () => say('Total: NaN')); };""",
    )
    result = explore(
        serve({"GET /": home, "POST /api/books": data({}, 201)}), tmp_path, networkChaos=ONLY_503, maxActions=4
    )
    assert [box[1] for report in result.reports for box in report.evidence.marks] == [300]
