"""A run on what a team already has: its recordings, its traces and its own checks."""

import json

import pytest

from abe.model.errors import UsageError
from tests.kit import abe, all_text_in, data, events_in, explore, page, types_of

FORM = """<input id="word" type="password"><select id="shelf"><option>Attic<option>Cellar</select>
<button id="lend">Lend the book</button><button id="wipe">Delete all</button><button id="later">Later</button><p id="say"></p>"""
THANKS_ANYWAY = """one('#lend').onclick = async () => {
  if (one('#word').value !== 'open-sesame-7' || one('#shelf').value !== 'Cellar') return;
  say('Lending…'); await post('/api/loans', {}).catch(() => {}); say('It is yours'); };
one('#wipe').onclick = () => post('/api/clean'); one('#later').onclick = () => post('/api/later');"""
ONLY_503 = {"enabled": True, "faults": ["503"]}


@pytest.mark.slow
def test_a_recording_is_followed_and_faulted_within_the_safety_rules(serve, tmp_path):
    app = serve({"GET /": page(FORM, THANKS_ANYWAY), "POST /api/*": data({}, 201)})
    steps = [
        {"type": "navigate", "url": "https://staging.example/"},
        {"type": "change", "selectors": ["#word"], "value": "open-sesame-7"},
        {"type": "change", "selectors": ["#shelf"], "value": "Cellar"},
        {"type": "click", "selectors": [["#renamed-since"], ["text/Lend"]]},
        {"type": "click", "selectors": ["#wipe"]},
        {"type": "click", "selectors": ["#later"]},
    ]
    (tmp_path / "flow.json").write_text(json.dumps({"title": "Lending a book", "steps": steps}))
    out = tmp_path / "out"
    result = explore(app, out, maxActions=0, networkChaos=ONLY_503, journeys={"recording": str(tmp_path / "flow.json")})

    assert types_of(result) == ["false_success"]
    assert app.calls == {"GET /", "POST /api/loans"}
    assert any("“Lending a book” stopped at step 5" in each.get("message", "") for each in events_in(out))
    folder = out / "reports" / result.reports[0].anomaly.id
    assert "**From your test**: Lending a book" in (folder / "report.md").read_text()
    assert "open-sesame" not in all_text_in(out)
    assert abe("replay", "--report", folder / "report.json", "--recording", "flow.json", cwd=tmp_path).returncode == 1


@pytest.mark.slow
def test_a_check_is_a_finding_where_it_is_false(serve, tmp_path):
    totals = """one('#a').onclick = () => say('-1');
    one('#b').onclick = async () => say(await get('/api/total').catch(() => 'No connection. Your total is free'));"""
    home = page("<button id=a>Refund</button><button id=b>Total</button><p id=say></p>", totals)
    checks = [
        {"name": "never negative", "expression": "!document.querySelector('#say').textContent.startsWith('-');"},
        {"name": "never free", "expression": "async () => !/free/.test(document.body.innerText)", "severity": "low"},
    ]
    app = serve({"GET /": home, "GET /api/total": data("12")})
    journeys = [{"steps": [{"click": "#b"}, {"click": "#a"}]}]
    result = explore(app, tmp_path, maxActions=0, journeys=journeys, checks=checks, networkChaos=ONLY_503, tests="ts")

    found = [(each.anomaly.type, each.anomaly.severity, each.anomaly.network_related) for each in result.reports]
    assert found == [("check_failed", "high", False), ("check_failed", "low", True)]
    assert [step.selector for step in result.reports[0].reproduction.steps] == [None, "#a"]
    folder = tmp_path / "reports" / result.reports[0].anomaly.id
    assert (folder / "repro.spec.ts").exists() and not (folder / "test_repro.py").exists()


def test_a_check_that_throws_is_an_error_in_the_settings(serve, tmp_path):
    checks = {"name": "the basket adds up", "expression": "basket.total > 0"}
    summary = explore(serve({"GET /": page("<h1>Library</h1>")}), tmp_path, checks=checks).summary
    assert summary.exit_code == UsageError.exit_code
    assert "“the basket adds up” threw ReferenceError" in summary.problem
