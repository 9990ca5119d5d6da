"""No token reaches a file or the terminal, and a replay or a generated test still gets in."""

import hashlib
import json
import os
import subprocess
import sys

import pytest

from abe import session
from abe.config.loading import load_settings
from abe.replay import replay, settings_for
from abe.report.reading import read_report
from tests import shared_driver
from tests.kit import ROOT, Answer, abe, all_text_in, data, explore, moved, page, types_of

ONLY_503 = {"enabled": True, "faults": ["503"]}
BOOK = hashlib.sha1(b"a book").hexdigest()


def token(purpose):
    return hashlib.md5(purpose.encode()).hexdigest()


def save_settings(folder, **settings):
    (folder / "abe.yml").write_text(json.dumps({"networkChaos": ONLY_503, "workers": 1, **settings}))
    return folder / "abe.yml"


def test_tokens_are_hidden_wherever_they_came_from_and_ids_stay(serve, tmp_path):
    purposes = ("written", "gate", "card", "cookie", "issued", "query", "unnamed", "attribute", "path", "code")
    tokens = {purpose: token(purpose) for purpose in purposes}
    body = f"""<main data-sync-secret="{tokens["attribute"]}"><input id="card"><button>Lend</button><p id="say"></p>
        <a href="/invite/{tokens["path"]}?code={tokens["code"]}">Join</a><a href="/books/{BOOK}">Emma</a></main>"""
    lends = f"""const issued = get('/api/pass').then(answer => answer.refreshToken, () => say('Could not load'));
        one('button').onclick = async () => {{
          const address = '/api/books/{BOOK}/loans?auth={tokens["query"]}&zq={tokens["unnamed"]}';
          await post(address, {{card: one('#card').value}}).catch(async () => console.error('Refused', await issued));
          say('Loan saved'); }};"""
    home = page(body, lends)
    home.headers["Set-Cookie"] = f"visit={tokens['cookie']}"
    app = serve(
        {"GET /": home, "GET /api/pass": data({"refreshToken": tokens["issued"]}), "POST /api/*": data({}, 201)}
    )
    steps = [{"fill": "#card", "value": "${CARD}"}, {"click": "button"}]
    url = f"{app.url}/?key={tokens['written']}&door=${{GATE}}"
    config = save_settings(tmp_path, url=url, maxActions=0, journeys={"steps": steps}, tests=["python", "typescript"])
    out = tmp_path / "out"
    variables = {"GATE": tokens["gate"], "CARD": tokens["card"], "ABE_KEEP_TRIALS": str(out / "trials")}
    ended = abe("run", "--config", config, "--out", out, cwd=ROOT, **variables)

    assert ended.returncode == 1, ended.stdout + ended.stderr
    written = all_text_in(out) + ended.stdout + ended.stderr + " ".join(map(str, out.rglob("*")))
    assert [purpose for purpose, value in tokens.items() if value[:12] in written or value[-12:] in written] == []
    (path,) = out.glob("reports/anom_*/report.json")
    evidence = read_report(path).evidence
    assert evidence.http_log[-1].url == f"{app.url}/api/books/{BOOK}/loans?auth=[redacted]&zq=[redacted]"
    assert evidence.console_errors == ["Refused [redacted]"]
    assert f'href="/books/{BOOK}"' in (path.parent / "dom.html").read_text()
    assert [json.loads(each.read_text()) for each in out.glob("trials/*.json")]


def test_a_replay_and_a_generated_test_get_in_with_todays_token(serve, tmp_path, monkeypatch):
    shelf = page("<h1>Shelf</h1><p id='say'></p>", "get('/api/count').catch(() => {}).then(n => say(n + ' books'))")
    app = serve(
        {
            "GET /": lambda asked: shelf if asked.query.get("door") == os.environ["GATE"] else page("<h1>Closed</h1>"),
            "GET /api/count": data(3),
        }
    )
    config = save_settings(tmp_path, url=app.url + "/?door=${GATE}")
    monkeypatch.setenv("GATE", token("yesterday"))
    result = shared_driver.run(session.run(load_settings(config, {}), tmp_path))
    assert types_of(result) == ["garbled_content"]

    monkeypatch.setenv("GATE", token("today"))
    (report,) = result.reports
    assert shared_driver.run(replay(report, settings_for(report, config, {}))).outcome == "showed"
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "test_repro.py"]
    folder, environment = tmp_path / "reports" / report.anomaly.id, os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    tested = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=120)
    assert f"AssertionError: {report.anomaly.description}" in tested.stdout


@pytest.mark.slow
def test_a_hidden_token_is_reached_by_its_link_and_never_passes_for_a_fix(serve, tmp_path):
    links = [f"/reset/{token('first')}"]
    app = serve(
        {
            "GET /": lambda _: page(f'<a href="{links[-1]}">Choose a password</a>'),
            "GET /reset/*": lambda asked: Answer("<h1>Broken</h1>", 500) if asked.path == links[-1] else moved("/"),
        }
    )
    result = explore(app, tmp_path, maxActions=0, workers=1, journeys={"steps": [{"click": f'a[href="{links[0]}"]'}]})
    assert types_of(result) == ["http_error"]
    (report,) = result.reports
    links.append(f"/reset/{token('second')}")
    settings = settings_for(report, save_settings(tmp_path), {})
    assert shared_driver.run(replay(report, settings)).outcome == "showed"

    opening = report.reproduction.steps[0].model_copy(update={"url": f"{app.url}/reset/[redacted]"})
    report.reproduction.steps = [opening]
    verdict = shared_driver.run(replay(report, settings))
    assert verdict.outcome == "impossible" and verdict.detail.startswith("step 1 holds a token")
