"""Cards are found, dragged and judged, and a step waits for the request that it causes."""

import json
import os
import subprocess
import sys
from random import Random

import pytest

from abe.config.loading import settings_from
from abe.explore.app_map import AppMap
from abe.explore.offers import Offers
from abe.explore.routes import Route
from abe.model.steps import Step
from abe.redaction import Redactor
from abe.replay import replay
from abe.report import repro
from abe.runtime.budget import Budget
from abe.runtime.runtime import open_runtime
from tests import shared_driver
from tests.kit import data, explore, page, types_of

ONLY_503 = {"enabled": True, "faults": ["503"]}
STYLE = "<style>main { display: flex } .lane { flex: 1 } .list { min-height: 150px } .card { padding: 9px }</style>"
BY_THE_BROWSER = """let held;
for (const card of document.querySelectorAll('.card')) { card.draggable = true; card.ondragstart = () => { held = card; }; }
for (const list of document.querySelectorAll('.list')) {
  list.ondragover = event => event.preventDefault(); list.ondrop = () => move(held, list); }"""
# It lifts a card only after a pause with the mouse still, and puts it before or after a row by the row's middle.
BY_THE_POINTER = """let held, timer;
for (const card of document.querySelectorAll('.card')) {
  const grip = card.querySelector('b') ?? card; grip.style.cursor = 'grab';
  grip.onpointerdown = event => { event.preventDefault(); timer = setTimeout(() => { held = card; }, 150); }; }
onpointermove = () => clearTimeout(timer);
onpointerup = ({x, y}) => { const under = document.elementFromPoint(x, y), row = under.closest('.card'), box = row?.getBoundingClientRect();
  if (held && under.closest('.list')) move(held, under.closest('.list'), row && (y > box.top + box.height / 2 ? row.nextSibling : row));
  held = null; fetch('/up'); };"""
STAYS, GOES_BACK = "", "home.append(card); say('That move failed.');"
IS_MARKED = "card.insertAdjacentHTML('beforeend', '<p role=alert>Not saved</p>');"


def board(lanes, sensor=BY_THE_BROWSER, on_failure=STAYS):
    def lane(name):
        cards = "".join(f"<div class='card'>{each}</div>" for each in lanes[name])
        return f"<section class='lane'><h2>{name}</h2><div class='list' id='{name.split()[0]}'>{cards}</div></section>"

    moving = f"""const move = (card, list, next) => {{ const home = card.parentNode; list.insertBefore(card, next ?? null);
      get('/api/cards/7', {{method: 'PUT', body: JSON.stringify([card.textContent, list.id])}}).catch(() => {{ {on_failure} }}); }};"""
    return page(f"{STYLE}<main>{''.join(map(lane, lanes))}</main><p id='say'></p>", f"{moving}\n{sensor}")


def kanban(on_failure):
    lanes = {"Open": ["Oil the gate", "Mow the lawn"], "Done": []}

    def save(asked):
        card, to = json.loads(asked.body)
        lanes.update({name: [each for each in cards if each != card] for name, cards in lanes.items()})
        lanes[to].append(card)
        return data({})

    return {"GET /": lambda _: board(lanes, on_failure=on_failure), "PUT /api/cards/*": save}


@pytest.mark.slow
def test_a_card_that_stays_is_found_and_its_generated_test_tells_the_fix(serve, tmp_path):
    app = serve(kanban(STAYS))
    result = explore(app, tmp_path, networkChaos=ONLY_503, maxActions=2)
    assert types_of(result) == ["false_success"] and app.writes == []
    (report,) = result.reports
    assert report.anomaly.description.startswith("After dragging “Oil the gate” to “Done” on /")
    assert (
        "“Oil the gate” stayed where it was dropped" in report.anomaly.description and not report.anomaly.other_symptoms
    )

    (tmp_path / "test_it.py").write_text(repro.render(report, "python"))
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "test_it.py"]
    environments = (
        os.environ | {"ABE_URL": each.url, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        for each in (app, serve(kanban(GOES_BACK)))
    )
    runs = [
        subprocess.Popen(command, cwd=tmp_path, env=each, stdout=subprocess.PIPE, text=True) for each in environments
    ]
    on_bug, on_fix = (run.communicate(timeout=120)[0] for run in runs)
    assert "AssertionError: After dragging" in on_bug and "1 passed" in on_fix, on_bug + on_fix


def test_a_card_that_goes_back_or_is_marked_is_handled(serve, tmp_path):
    for name, fix in {"back": GOES_BACK, "marked": IS_MARKED}.items():
        result = explore(serve(kanban(fix)), tmp_path / name, networkChaos=ONLY_503, maxActions=2)
        assert types_of(result) == [] and [each.outcome for each in result.summary.experiments] == ["handled"]


@pytest.mark.slow
def test_a_drag_that_is_used_up_is_proved_and_replayed(serve, tmp_path):
    app = serve(kanban(STAYS))
    steps = [{"drag": "text=Mow the lawn", "to": "#Done"}, {"waitForRequest": "**/api/cards/*"}]
    result = explore(app, tmp_path, networkChaos=ONLY_503, maxActions=0, journeys={"steps": steps})
    assert types_of(result) == ["false_success"] and not result.summary.warnings and len(app.writes) == 1
    verdict = shared_driver.run(replay(result.reports[0], settings_from({"url": app.url, "writes": "all"})))
    assert verdict.outcome == "showed", verdict.detail


def test_drags_are_offered_and_done_within_the_safety_rules(serve):
    lanes = {"Open": ["Delete all users"], "Trash": [], "Delete all": [], "Locked": [], "Done": []}
    hides = "one('.card').addEventListener('pointerdown', () => { one('#Done').hidden = true; });"
    routes = {
        "GET /lanes": board({name: lanes[name] for name in ("Open", "Trash", "Locked", "Done")}, BY_THE_POINTER),
        "GET /rows": board({"Steps": ["<b>☰</b> Sand it", "<b>☰</b> Paint it"]}, BY_THE_POINTER),
        "GET /plain": page(
            "<ul><li><a href='/a'>A link</a><li><a href='/b'><img alt='A picture'></a></ul><ul><li>C</ul>"
        ),
        "GET /harm": board(lanes),
        "GET /gone": board(lanes, BY_THE_POINTER + hides),
        "PUT /api/cards/*": data({}),
    }
    app = serve(routes)
    settings = settings_from({"url": app.url, "writes": "all", "exclude": {"selectors": ["#Locked"]}})

    async def visit():
        async with open_runtime(settings, Budget(60), Redactor(settings)) as runtime, runtime.driver.tab() as tab:
            tab.time.may_skip = True

            async def do(step):
                return await runtime.perform(tab, step, 300, "baseline")

            async def offered(path):
                await do(Step.navigate(app.url + path))
                steps = (task.step for task in Offers(runtime, AppMap(Random(1)), await tab.survey(), Route()).all())
                return [each for each in steps if each.action_type == "drag"]

            for path, card, place in (("/lanes", "Delete all users", "Done"), ("/rows", "Sand it", "Paint it")):
                (step,) = await offered(path)
                assert (step.label, step.to_label) == (card, place) and not (await tab.look()).moved
                assert (await do(step)).outcome == "done" and card in [each.text for each in (await tab.look()).moved]
            assert await offered("/plain") == []

            app.asked.clear()
            await do(Step.navigate(f"{app.url}/harm"))
            for place in ("#Locked", "#Delete"):
                assert (await do(Step(action_type="drag", selector=".card", to=place))).outcome == "unsafe"
            await do(Step.navigate(f"{app.url}/gone"))
            given_up = await do(Step(action_type="drag", selector=".card", to="#Done"))
            assert given_up.outcome == "missing" and await tab.look()
            assert "GET /up" in app.calls and not any(b"Done" in each.body for each in app.asked)

    shared_driver.run(visit())


def test_a_late_request_belongs_to_the_step_that_causes_it(serve, tmp_path):
    later = "one('button').onclick = () => setTimeout(() => post('/api/notes/7').then(() => say('Saved'), () => say('Saving failed')), 6000);"
    app = serve({"GET /": page("<button>Keep</button><input><p id='say'></p>", later), "POST /api/notes/*": data({})})
    journeys = [
        {"steps": [{"click": "button"}, {"waitForRequest": "**/api/notes/*"}, {"click": "input"}]},
        {"name": "old", "steps": [{"click": "input"}, {"waitForRequest": "/api/gone"}]},
    ]
    result = explore(app, tmp_path, networkChaos=ONLY_503, maxActions=0, journeys=journeys)
    assert [(each.endpoint, each.outcome) for each in result.summary.experiments] == [("POST /api/notes/*", "handled")]
    (warning,) = result.summary.warnings
    assert "“old” stopped at step 1: input sent no request that matches /api/gone" in warning
