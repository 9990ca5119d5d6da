"""One check stands before every action, in every phase."""

import json
import threading

import pytest

from tests.apps.catalogue import SAY, TOP, on_click, only
from tests.kit import Answer, abe, all_text_in, data, events_in, explore, page, script, types_of


def writes(app):
    return {call for call in app.calls if call.startswith("POST")}


def test_a_control_that_has_turned_harmful_is_pressed_neither_in_proof_nor_in_replay(serve, tmp_path):
    loaded = []

    def home(_):
        label, path = ("Delete all data", "/api/a") if loaded else ("Load samples", "/api/b")
        return page(f"""<button id="samples" onclick="post('{path}').then(() => shelf.draw())">{label}</button>""")

    app = serve({"GET /": home, "POST /api/*": lambda _: loaded.append(1) or data(1)})
    [report] = explore(app, tmp_path, writes="all").reports
    replayed = abe("replay", "--report", f"reports/{report.anomaly.id}/report.json", cwd=tmp_path)
    assert (replayed.returncode, "in bulk" in replayed.stdout, writes(app)) == (3, True, {"POST /api/b"})


def test_recovery_sends_no_other_write_and_its_presses_are_logged(serve, tmp_path):
    handler = "post('/api/save').then(() => say('Saved'), () => { say('That failed.'); one('button').disabled = true; over.hidden = false; })"
    extra = """<u id="over" hidden onclick="post('/api/merge')">Merge</u>"""
    app = serve({"GET /": on_click(handler, extra), "POST /api/*": data(1)})
    result = explore(app, tmp_path, journeys=[{"steps": [{"click": "button"}]}], **only("503"))
    assert (types_of(result), writes(app)) == ([], {"POST /api/save"})
    assert "#over" in [each.get("selector") for each in events_in(tmp_path)]


def test_nothing_is_done_to_many_rows_at_once(serve, tmp_path):
    rows = "".join(f'<tr><td><input type="checkbox"></td><td>{title}</td></tr>' for title in ("Emma", "Nada", "Niebla"))
    source = """const boxes = [...document.querySelectorAll('tbody input')];
      one('thead input').onchange = event => boxes.forEach(box => { box.checked = event.target.checked; });
      document.onchange = () => { one('p').innerHTML = `<button>Yhdistä ${'+'.repeat(boxes.filter(box => box.checked).length)}</button>`;
        one('p button').onclick = () => post('/api/merge/' + boxes.filter(box => box.checked).length); };"""
    icons = """<button onclick="post('/api/svg')"><svg width="9" height="9"><title>Delete all</title></svg></button>
      <button onclick="post('/api/font')"><i class="material-icons">delete_sweep all</i></button>"""
    home = page(
        f'<table><thead><tr><th><input type="checkbox"></th></tr></thead><tbody>{rows}</tbody></table><p></p>{icons}',
        source,
    )
    app = serve({"GET /": home, "POST /api/*": data(1)})
    skipped = explore(app, tmp_path, maxActions=25).summary.coverage.skipped
    assert writes(app) <= {"POST /api/merge/0", "POST /api/merge/1"}
    assert "would act on many records at once" in [each.reason for each in skipped]


def test_the_start_of_a_token_and_a_renewed_cookie_reach_no_output(serve, tmp_path):
    token = "shelf_4kQ9xLm2Vb7Rt8Zp1Wn6Hc3Jd5Ys0TgAeUiOoPqSrXtMvNwBzCyDx"

    def home(_):
        visit = f"renewed-visit-{len(app.asked):04}-77c05b1e"
        answer = page(f'<button onclick="board.copy()">Copy {token}</button><a href="/out?visit={visit}">Out</a>')
        answer.headers["Set-Cookie"] = f"session={visit}; HttpOnly"
        return answer

    app = serve({"GET /": home, "GET /out": page("Nothing")})
    result = explore(app, tmp_path, auth={"headers": {"X-Key": token}})
    assert [each.confirmed for each in result.summary.anomalies] == [True]
    assert [part for part in (token[:12], "renewed-visit") if part in all_text_in(tmp_path)] == []


def test_what_the_app_stores_outlasts_a_reload(serve, tmp_path):
    home = page(
        """<button onclick="localStorage.shelf = 'new'; location.reload()">Keep</button>""",
        "fetch('/saw/' + localStorage.shelf)",
    )
    app = serve({"GET /": home, "GET /saw/*": Answer()})
    stored = {"cookies": [], "origins": [{"origin": app.url, "localStorage": [{"name": "shelf", "value": "old"}]}]}
    (tmp_path / "state.json").write_text(json.dumps(stored))
    explore(app, tmp_path, startPaths=["/"], auth={"storageState": str(tmp_path / "state.json")})
    assert {"GET /saw/old", "GET /saw/new"} <= app.calls


def test_a_shared_workers_requests_heed_exclude(serve, tmp_path):
    worker = "onconnect = ({ports: [port]}) => { port.onmessage = () => fetch('/closed').finally(() => fetch('/open')).finally(() => port.postMessage(1)); };"
    home = page(
        f"{TOP}<button>Ask</button>{SAY}",
        "const {port} = new SharedWorker('/worker.js'); one('button').onclick = () => { port.postMessage(1); fetch('/until-open'); };",
    )
    opened = threading.Event()
    app = serve({
        "GET /": home,
        "GET /worker.js": script(worker),
        "GET /open": lambda _: opened.set() or Answer(),
        "GET /*": lambda _: opened.wait(8) and Answer(),
    })  # fmt: skip
    explore(app, tmp_path, exclude={"urls": ["**/closed"]})
    assert ("GET /open" in app.calls, "GET /closed" in app.calls) == (True, False)


@pytest.mark.parametrize(
    ("question", "sent"), [("One shelf is empty. Go on?", {"POST /api/go"}), ("Delete all 300 loans?", set())]
)
def test_a_question_in_an_unmarked_dialog_is_answered_at_once_unless_it_tells_of_harm(question, sent, serve, tmp_path):
    home = page(f"""<button onclick="one('section').hidden = false">Publish</button>
      <section hidden><div style="position:fixed;inset:0"></div><div style="position:absolute;top:40px">{question}
      <button>Help</button> <button>Cancel</button> <button onclick="post('/api/go')">OK</button></div></section>""")
    app = serve({"GET /": home, "POST /api/*": data(1)})
    explore(app, tmp_path, writes="all", maxActions=3 if sent else 12)
    assert writes(app) == sent
