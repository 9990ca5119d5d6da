"""A run that has not tested the app is no pass, and says why."""

import threading
from xml.etree import ElementTree

import pytest

from abe import session
from abe.ci import comment_text
from abe.runtime import health
from abe.triage.confirming import Confirmer
from tests.apps.catalogue import CASES, SAY, TOP, comment_form, only
from tests.kit import Answer, data, explore, moved, page

DOOR = page('<form method="post" action="/enter"><input name="who"><input name="word" type="password"><button>Enter</button></form>')  # fmt: skip
HOURS = "get('/api/hours').then(say, () => say('The hours could not be loaded.'));"
CAREFUL = comment_form(
    "post('/api/comments', {text}).then(() => say('Publicado.'), () => say('No se pudo publicar.'));"
)
LOGIN = {"loginUrl": "/enter", "username": "ada", "password": "right-shelf"}


def library(inside, outside=None):
    refusal = page('<h2>No entry</h2><p role="alert">We do not know you.</p><a href="/">Home</a>')
    return {
        "GET /": lambda asked: inside if "card=1" in asked.headers.get("cookie", "") else outside or moved("/enter"),
        "GET /enter": DOOR,
        "POST /enter": lambda asked: (
            moved("/", Set_Cookie="card=1") if asked.form["word"] == "right-shelf" else refusal
        ),
        "GET /api/hours": data("Open until six."),
    }


def problem_of(result):
    assert result.summary.exit_code == 3
    return result.summary.problem


def test_a_login_wall_is_named_in_the_comment_and_in_junit(serve, tmp_path):
    result = explore(serve(library(page(TOP))), tmp_path, maxActions=3, **only("503"))
    assert "no verdict. The first page asks for a password" in problem_of(result)
    assert "asks for a password" in comment_text.render(result, None).partition("Warning")[0]
    assert ElementTree.parse(tmp_path / "reports/junit.xml").find(".//error").get("message") == result.summary.problem


def test_a_banner_that_cannot_be_closed_is_named(serve, tmp_path):
    cover = '<iframe title="Your choices" sandbox style="position:fixed; inset:0; width:100%; height:100%"></iframe>'
    app = serve({**CAREFUL, "GET /": Answer(CAREFUL["GET /"].body + cover)})
    assert "covered by a frame (“Your choices”)" in problem_of(explore(app, tmp_path, maxActions=3, **only("503")))


@pytest.mark.parametrize(("status", "exit_code"), [(403, 3), (201, 0)])
def test_a_sweep_whose_only_write_is_refused_is_no_pass(status, exit_code, serve, tmp_path):
    summary = explore(
        serve({**CAREFUL, "POST /api/comments": data({}, status)}), tmp_path, maxActions=9, **only("503")
    ).summary
    assert (summary.exit_code, "(403)" in (summary.problem or "")) == (exit_code, exit_code == 3)


@pytest.mark.slow
def test_a_narrowed_run_answers_only_for_its_part(serve, tmp_path):
    assert explore(serve(CAREFUL), tmp_path, maxActions=3, **only("socket close")).summary.exit_code == 0
    app = serve({**CAREFUL, "POST /api/comments": data({}, 403)})
    runs = [explore(app, tmp_path, maxActions=3, shard=f"{index}/2", **only("503")) for index in (1, 2)]
    assert sorted(each.summary.exit_code for each in runs) == [0, 3]


@pytest.mark.slow
def test_a_login_that_is_refused_with_a_200_and_no_form_fails_and_leaves_the_earlier_reports(serve, tmp_path):
    inside = page(
        f'{TOP}<p role="alert">Two books are overdue.</p>{SAY}', "get('/api/hours').then(say, () => say(NaN));"
    )
    app = serve(library(inside, outside=page(f'<a href="/enter">Sign in</a>{SAY}', HOURS)))
    assert explore(app, tmp_path, auth=LOGIN, maxActions=1, **only("503")).summary.exit_code == 1
    earlier = {path: path.read_bytes() for path in (tmp_path / "reports").rglob("*") if path.is_file()}
    refused = explore(app, tmp_path, auth={**LOGIN, "password": "wrong-shelf"}, **only("503"))
    assert "The login failed: the page said “We do not know you.”" in problem_of(refused)
    assert "Nothing was explored" in problem_of(explore(f"{app.url}/hoem", tmp_path, **only("503")))
    assert all(path.read_bytes() == content for path, content in earlier.items())


@pytest.mark.slow
def test_an_app_that_hangs_just_before_the_end_is_no_pass(serve, tmp_path, monkeypatch):
    monkeypatch.setattr(health, "_LATELY_SECONDS", 0)
    monkeypatch.setattr(health, "LAST_ANSWER_SECONDS", 1)
    hangs, ends, close = threading.Event(), threading.Event(), Confirmer.close
    monkeypatch.setattr(Confirmer, "close", lambda self: hangs.set() or close(self))
    app = serve({**CAREFUL, "GET /": lambda _: (hangs.is_set() and ends.wait(60) and None) or CAREFUL["GET /"]})
    try:
        assert "stopped answering" in problem_of(explore(app, tmp_path, maxActions=3, **only("503")))
    finally:
        ends.set()


def test_a_journey_that_cannot_be_finished_is_no_pass_unless_a_finding_fails_the_build(serve, tmp_path, monkeypatch):
    monkeypatch.setattr("abe.explore.walker.TEAM_FIND_MS", 100)
    settings = {"maxActions": 0, "journeys": [{"name": "renew", "steps": [{"click": "#renew"}]}]}
    assert "“renew” stopped at step 1" in problem_of(explore(serve({"GET /": page(TOP)}), tmp_path, **settings))
    assert explore(serve({"GET /": page(TOP, "shelve()")}), tmp_path, **settings).summary.exit_code == 1


@pytest.mark.parametrize(("fail_on", "is_told"), [("medium", True), ("high", False)])
def test_a_suspicion_that_would_fail_the_build_has_to_be_proved(fail_on, is_told, serve, tmp_path, monkeypatch):
    monkeypatch.setattr(session.Confirmer, "_priority", lambda *_: None)
    monkeypatch.setattr(session.Queue, "add", never_proves(session.Queue.add))
    app = serve(CASES["fine_becomes_nan"].build(True))
    result = explore(app, tmp_path, failOn=fail_on, maxActions=3, **only("503"))
    assert ("could prove" in problem_of(result)) == is_told


def never_proves(add):
    return lambda queue, priority, *rest, **more: priority and add(queue, priority, *rest, **more)
