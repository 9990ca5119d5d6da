"""Requests as the browser really sends them: with names in their paths, in other protocols, and from frames."""

import json
import shutil
import threading

import pytest

from abe.browser.rules import EXCLUDED
from abe.judge.causes import of_failure
from abe.runtime.safety import LOGS_OUT
from abe.triage.identity import anomaly_id
from tests.apps.catalogue import SAY, TOP, only
from tests.kit import data, explore, page


def test_names_in_a_path_are_one_endpoint_and_one_report(serve, tmp_path):
    rows = "".join(f"<li><span>{name}</span> <button>Add</button></li>" for name in ("question", "bug", "docs"))
    source = """const put = path => fetch(path, {method: 'PUT'});
      for (const row of document.querySelectorAll('li')) row.lastChild.onclick = () =>
        put('/labels/' + row.firstChild.textContent).then(() => say('Saved successfully'), () => say('That failed.'));
      for (const button of document.querySelectorAll('div button')) button.onclick = () =>
        put('/issues/1/' + button.id).then(answer => say(answer.ok ? 'Done' : 'That failed.'));"""
    buttons = '<div><button id="star">Star</button><button id="lock">Lock</button></div>'
    app = serve({"GET /": page(f"{TOP}<ul>{rows}</ul>{buttons}{SAY}", source), "PUT /*": data({"ok": True})})
    summary = explore(app, tmp_path, writes="all", maxActions=8, **only("503")).summary
    assert len({each for each in app.writes if "labels" in each}) == 3
    endpoints = {"PUT /labels/*", "PUT /issues/*/star", "PUT /issues/*/lock"}
    assert {each.endpoint for each in summary.experiments} == endpoints == set(summary.coverage.endpoints) - {"GET /"}
    [anomaly] = summary.anomalies
    assert anomaly.id == anomaly_id(of_failure("PUT /labels/*"))
    assert anomaly_id(of_failure(anomaly.endpoints[0])) in anomaly.aliases


def test_a_long_persisted_query_and_a_stream_of_calls_get_errors_that_they_can_read(serve, tmp_path):
    kept = {"operationName": "Shelf", "extensions": {"persistedQuery": {"sha256Hash": "9c41f7e2" * 8}}}
    source = f"""const show = (id, error) => one(id).textContent = error ? 'That failed. ' + error.message : 'Two books';
      post('/graphql', {{...{json.dumps(kept)}, variables: {{ids: Array(3000).fill(1)}}}})
        .then(answer => show('#first', answer.errors?.[0]));
      get('/trpc/loans?batch=1&input={{}}', {{headers: {{'trpc-accept': 'application/jsonl'}}}})
        .then(head => show('#second', head[0][0][0].error));"""
    routes = {"GET /": page(f'{TOP}<p id="first"></p><p id="second"></p>', source)}
    routes |= {"POST /graphql": data({"data": {"books": ["Emma"] * 20}}), "GET /trpc/*": data({"0": [[{}]]})}
    summary = explore(serve(routes), tmp_path, maxActions=1, **only("200 error")).summary
    outcomes = {each.endpoint: each.outcome for each in summary.experiments}
    assert outcomes == {"POST /graphql#Shelf": "handled", "GET /trpc/loans": "handled"}


FRAMES = {"foreign": (True, ""), "boxed": (False, "sandbox=allow-scripts"), "both": (True, "sandbox=allow-scripts")}
IN_A_FRAME = """const ask = path => get(`/api/${path}?${location.hash.slice(1)}`), tell = text => parent.postMessage(text, '*');
ask('private'); ask('news').then(() => tell('news'), () => tell('failed'));
onmessage = () => ask('logout').catch(() => {});"""


@pytest.mark.skipif(not shutil.which("chromium"), reason="The headless shell keeps all frames in one process.")
def test_frames_of_another_site_and_sandboxed_ones_escape_nothing(serve, tmp_path):
    routes = {"GET /frame": page("", IN_A_FRAME), "GET /api/*": data(1)}
    app = serve(routes)
    other_site = app.url.replace("127.0.0.1", "localhost")
    frames = "".join(
        f'<iframe {sandbox} src="{other_site * is_foreign}/frame#{name}"></iframe>'
        for name, (is_foreign, sandbox) in FRAMES.items()
    )
    frames += "".join(f'<iframe src="{other_site}/{path}"></iframe>' for path in ("private", "logout"))
    source = """const heard = {news: 0, failed: 0};
      onmessage = ({data}) => { heard[data]++; say(heard.failed == 3 ? 'That failed.' : heard.news + ' have news'); };
      one('button').onclick = () => [0, 1, 2].forEach(each => frames[each].postMessage('', '*'));"""
    routes["GET /"] = page(f"{TOP}<button>More</button>{SAY}{frames}", source)
    settings = {"exclude": {"urls": ["**/private*"]}, **only("503")}
    summary = explore(app, tmp_path, browserPath="chromium", maxActions=2, **settings).summary
    assert {name for each in app.asked if each.path == "/api/news" for name in each.query} == set(FRAMES)
    assert app.calls == {"GET /", "GET /frame", "GET /api/news"}
    skipped = {each.what: each.reason for each in summary.coverage.skipped}
    for site in (app.url, other_site):
        assert (skipped[f"GET {site}/api/private"], skipped[f"GET {site}/api/logout"]) == (EXCLUDED, LOGS_OUT)
    assert [(each.endpoint, each.note) for each in summary.experiments] == [("GET /api/news", "it said “That failed.”")]


def test_nor_do_the_frames_of_a_window_that_abe_has_yet_to_enter(serve, tmp_path):
    has_tried = threading.Event()
    tries = "[fetch('/api/private'), fetch('/api/logout'), fetch('/api/books/1', {method: 'PUT'})]"
    routes = {"GET /frame": page("", f"Promise.allSettled({tries}).then(() => fetch('/tried'))"), "* /api/*": data(1)}
    # The step lasts until the frame has had its turn.
    routes |= {"GET /tried": lambda _: has_tried.set() or data(1), "GET /wait": lambda _: data(has_tried.wait(8))}
    app = serve(routes)
    routes["GET /"] = page(f"""{TOP}<button onclick="window.open('/window'); get('/wait')">More</button>""")
    routes["GET /window"] = page(f'{TOP}<iframe src="{app.url.replace("127.0.0.1", "localhost")}/frame"></iframe>')
    explore(app, tmp_path, maxActions=2, exclude={"urls": ["**/private"]})
    assert app.calls == {"GET /", "GET /window", "GET /frame", "GET /wait", "GET /tried"}
