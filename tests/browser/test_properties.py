"""Each type of bug and each kind of fault in a real browser. The rest of the catalogue is judged from saved trials."""

import inspect
import os
import subprocess
import sys

import pytest

from abe.gather import trials
from abe.model.anomalies import ANOMALY_TYPES, Symptom
from abe.model.report import Reproduction
from abe.report import repro
from tests.apps.catalogue import CASES, DOWN, OFFLINE, SAY, TOP, comment_form, on_click, only
from tests.apps.other_fixes import link_that_loads_no_page, link_that_waits_for_the_save, save_that_is_kept_alive
from tests.kit import data, explore, page, script, types_of
from tests.samples import report_saying

ON_A_HEALTHY_NETWORK = [name for name, case in CASES.items() if "networkChaos" not in case.settings]
WITH_FAULTS = """lazy_chunk_offline third_party_script_blocked spinner_outlives_gateway_error comment_posted_twice
  older_search_overwrites_newer closed_socket_leaves_stale_data button_stays_disabled fine_becomes_nan empty_first_load
  draft_is_gone_after_logging_in_again rate_limit_is_hammered retry_after_a_lost_answer_saves_twice
  graphql_error_is_thanked half_an_answer_is_shown_as_whole older_autosave_arrives_last one_failed_poll_ends_the_polling
  request_of_a_web_worker_fails_silently fourth_try_ends_in_an_empty_list""".split()  # noqa: SIM905
OF_SAVING = """form_is_posted_twice
  back_from_the_error_page_has_lost_the_draft notice_is_missed_while_the_socket_is_down link_drops_the_pending_save
  notice_is_sent_again_on_each_connection save_fails_once_undo_has_run_out first_of_two_records_is_made_again
  form_is_sent_before_its_upload_has_ended failed_renewal_after_a_read_signs_out stream_that_ends_early_is_shown_as_whole""".split()  # noqa: SIM905

# Each is also judged from its saved trials, in every run of the tests.
RARER = """retry_after_a_lost_answer_saves_twice half_an_answer_is_shown_as_whole older_autosave_arrives_last
  one_failed_poll_ends_the_polling request_of_a_web_worker_fails_silently fourth_try_ends_in_an_empty_list
  notice_is_missed_while_the_socket_is_down notice_is_sent_again_on_each_connection first_of_two_records_is_made_again
  form_is_sent_before_its_upload_has_ended failed_renewal_after_a_read_signs_out
  stream_that_ends_early_is_shown_as_whole draft_is_gone_after_logging_in_again""".split()  # noqa: SIM905


def cases(names):
    return [pytest.param(name, marks=[pytest.mark.slow] * (name in RARER)) for name in names]


def run_generated_test(folder, url):
    command = [sys.executable, "-m", "pytest", "-q", "-x", "-p", "no:cacheprovider", "-p", "no:hypothesispytest"]
    environment = os.environ | {"ABE_URL": url, "ABE_PASSWORD": "s3cret-shelf"}
    return subprocess.run(
        [*command, "test_repro.py"], cwd=folder, env=environment, capture_output=True, text=True, timeout=180
    )


def test_every_type_is_tried_in_a_browser():
    assert {CASES[name].type for name in ON_A_HEALTHY_NETWORK + WITH_FAULTS} == set(ANOMALY_TYPES)


@pytest.mark.parametrize("name", cases(ON_A_HEALTHY_NETWORK + WITH_FAULTS))
def test_bug_is_reported_once_and_proved(name, serve, tmp_path, monkeypatch):
    if name == "endless_loop":
        monkeypatch.setattr(trials, "CERTAIN_HANG_SECONDS", 4)
    case = CASES[name]
    others = [serve({})] if len(inspect.signature(case.build).parameters) > 1 else []
    found = explore(
        serve(case.build(True, *others)), tmp_path, maxActions=4 if name in WITH_FAULTS else 12, **case.settings
    )
    assert types_of(found) == [case.type]
    anomaly = found.reports[0].anomaly
    assert (anomaly.confirmed, anomaly.network_related, found.summary.exit_code) == (True, name in WITH_FAULTS, 1)


@pytest.mark.parametrize("name", cases(OF_SAVING))
def test_bug_in_a_way_of_saving_is_reported_once_and_proved(name, serve, tmp_path):
    case = CASES[name]
    found = explore(serve(case.build(True)), tmp_path, maxActions=6, writes="all", **case.settings)
    assert (types_of(found), found.reports[0].anomaly.confirmed) == ([case.type], True)


@pytest.mark.parametrize("build", [save_that_is_kept_alive, link_that_waits_for_the_save, link_that_loads_no_page])
def test_a_link_need_not_ask_where_the_save_goes_on(build, serve, tmp_path):
    [cell] = explore(serve(build()), tmp_path, maxActions=6, **only("leave")).summary.experiments
    assert cell.outcome == "handled"


@pytest.mark.parametrize("name", ON_A_HEALTHY_NETWORK)
def test_twin_gets_no_report(name, serve, tmp_path):
    assert types_of(explore(serve(CASES[name].build(False)), tmp_path, maxActions=12, **CASES[name].settings)) == []


@pytest.mark.slow
def test_generated_test_works_awkward_controls_as_abe_does(serve, tmp_path):
    home = page(
        """<input type="checkbox" id="refuses" onclick="done.add('refused'); return false">
        <label style="position:relative"><input type="checkbox" id="covered" checked onchange="done.add('covered')">
        <b style="position:absolute; inset:0; background:teal"></b> Large print</label>
        <iframe srcdoc="<input type=file hidden onchange='createImageBitmap(files[0]).then(() => top.done.add(1))'>"></iframe>
        <button id="last" onclick="done.size === 3 && localStorage.saved && lend()">Lend</button>
        <button id="save" onclick="setTimeout(() => { localStorage.saved = 1; }, 200)">Save</button>""",
        "window.done = new Set();",
    )
    app = serve({"GET /": home})
    steps = [
        {"action_type": "navigate", "url": app.url},
        {"action_type": "click", "selector": "#save"},
        {"action_type": "navigate", "url": app.url},
        {"action_type": "check", "selector": "#refuses"},
        {"action_type": "uncheck", "selector": "#covered"},
        {"action_type": "upload", "selector": "input", "frame": "iframe", "value": "cover.png"},
        {"action_type": "click", "selector": "#last"},
    ]
    report = report_saying("lend is not defined")
    symptom = Symptom(kind="exception", texts=["lend is not defined"])
    report.reproduction = Reproduction(seed=1, steps=[{"step": 1, **step} for step in steps], symptom=symptom)
    (tmp_path / "test_repro.py").write_text(repro.render(report, "python"))
    outcome = run_generated_test(tmp_path, app.url).stdout
    assert "AssertionError: lend is not defined" in outcome, outcome


HEALTHY = {
    "optimistic update rolled back": comment_form(
        """if (window.busy) return; window.busy = true; say(text);
        await post('/api/comments', {text}).then(() => { box.value = ''; }, () => say('')); window.busy = false;"""
    ),
    "counter that counts every click": {
        "GET /": on_click(
            "say('…'); post('/api/votes', {}).then(() => say('Counted'), () => say('Could not count it'));"
        ),
        "POST /api/votes": data({}, 201),
    },
    "progress bar beside the body": {
        "GET /": on_click(
            """const bar = document.createElement('div'); bar.style = 'position:fixed;top:0;width:30%;height:3px;background:teal';
            document.body.before(bar); say(await get('/api/loans').catch(() => 'Failed')); bar.remove();"""
        ),
        "GET /api/loans": data("Two books"),
    },
    "visit that is counted beside the read": {
        "GET /": on_click(
            "say('…'); post('/api/hits', {}).catch(() => {}); say(await get('/api/loans').catch(() => 'Failed'));"
        ),
        "* /api/*": data("Two books"),
    },
    "cached data": {
        "GET /": on_click("say('Two books'); say(await get('/api/loans').catch(() => 'Two books'));"),
        "GET /api/loans": data("Two books"),
    },
    "one message for a failure and for a list that it cannot read": {
        "GET /": on_click(
            "say('…'); say(await get('/api/loans').then(loans => loans[0].title).catch(() => 'Sin conexión'));"
        ),
        "GET /api/loans": data([{"title": "Niebla"}]),
    },
    "XHR with no handler for a timer that it never set": {
        "GET /": on_click(
            """say('…'); const request = new XMLHttpRequest(); request.open('GET', '/api/loans');
            request.onload = request.onerror = () => say(request.status === 200 ? request.response : 'Failed');
            request.send();"""
        ),
        "GET /api/loans": data("Two books"),
    },
    "poll, badge and statistics beside a clock": {
        "GET /": page(
            TOP
            + "<p>We are open every day until eight in the evening.</p><button>Map</button><time></time><small><b></b></small>"
            + SAY,
            """setInterval(() => { one('time').textContent = new Date().toISOString(); get('/api/news').catch(() => {}); }, 700);
            get('/api/unread').then(count => { one('b').textContent = count; }, () => {});
            one('button').onclick = () => { say('Next to the station'); post('/api/seen', {}).catch(() => {}); };""",
        ),
        "* /api/*": data(3),
    },
}


@pytest.mark.parametrize("name", HEALTHY)
def test_sweep_is_quiet_on(name, serve, tmp_path):
    result = explore(serve(HEALTHY[name]), tmp_path, maxActions=3, **only("503", "second click", "delay"))
    assert types_of(result) == []
    assert sum(each.outcome == "handled" for each in result.summary.experiments) >= 2


@pytest.mark.parametrize(("offline", "outcome"), [("say('Sin conexión')", "handled"), ("", "failed")])
def test_app_that_sends_nothing_offline_still_gets_the_other_faults(offline, outcome, serve, tmp_path):
    handler = f"if (!navigator.onLine) return {offline}; say('…'); say(await get('/api/loans').catch(() => 'Failed'));"
    result = explore(
        serve({"GET /": on_click(handler), "GET /api/loans": data("Two")}), tmp_path, **only("offline", "drop")
    )
    outcomes = {each.fault: each.outcome for each in result.summary.experiments}
    assert outcomes.pop("offline") == outcome
    assert (set(outcomes.values()), types_of(result)) == ({"handled"}, [] if offline else ["silent_failure"])


def test_uncaught_error_beside_a_message_is_no_report(serve, tmp_path):
    handler = "try { say(await get('/api/loans')); } catch (error) { say('You are offline.'); throw error; }"
    app = serve({"GET /": on_click(handler), "GET /api/loans": data("None")})
    result = explore(app, tmp_path, networkChaos={"enabled": True, "profile": "offline"})
    assert (types_of(result), [each.outcome for each in result.summary.experiments]) == ([], ["handled"])


@pytest.mark.parametrize(("cached", "found"), [("'/api/loans'", []), ("", ["offline_handling_missing"])])
@pytest.mark.slow
def test_service_workers_cache_counts_offline(cached, found, serve, tmp_path):
    worker = f"""oninstall = event => event.waitUntil(caches.open('all').then(cache => cache.addAll([{cached}])));
      onfetch = event => event.respondWith(fetch(event.request).catch(() => caches.match(event.request)));"""
    home = on_click("say(await get('/api/loans'));", "<script>navigator.serviceWorker.register('/worker.js')</script>")
    app = serve({"GET /": home, "GET /worker.js": script(worker), "GET /api/loans": data("Two books")})
    result = explore(app, tmp_path, **OFFLINE)
    assert types_of(result) == found
    assert [each.outcome for each in result.summary.experiments] == ["failed" if found else "handled"]


def test_toggle_that_the_server_remembers_is_tried_without_a_reset(serve, tmp_path):
    following = []

    def home(_):
        source = """const button = one('button'); button.onclick = () => post('/api/' + button.textContent).then(
          next => { button.textContent = next; say('Done: now ' + next); }, () => {});"""
        return page(f"<button>{'Unfollow' if following else 'Follow'}</button>{SAY}", source)

    app = serve({
        "GET /": home,
        "POST /api/Follow": lambda _: following.append(1) or data("Unfollow"),
        "POST /api/Unfollow": lambda _: following.clear() or data("Follow"),
    })  # fmt: skip
    result = explore(app, tmp_path, **DOWN)
    assert set(types_of(result)) == {"silent_failure"}
    assert result.reports[0].anomaly.confirmed


@pytest.mark.slow
def test_chunks_that_only_throw_are_one_report(serve, tmp_path):
    source = """for (const button of document.querySelectorAll('button')) button.onclick = async () => {
      try { say((await import(`/${button.textContent}.js`)).default); } finally { window.tried = true; } };"""
    home = page("<button>maps</button><button>music</button>" + SAY, source)
    app = serve({"GET /": home, "GET /*.js": lambda asked: script(f"export default 'Shelf of {asked.path}';")})
    result = explore(app, tmp_path, **OFFLINE)
    assert types_of(result) == ["offline_handling_missing"]
    assert [each.outcome for each in result.summary.experiments] == ["failed", "failed"]


def test_dead_link_and_missing_files_have_their_severities(serve, tmp_path):
    home = page('<a href="/gone">Events</a><img src="/logo.png"><script src="/old.js"></script>', "fetch('/api/me')")
    result = explore(serve({"GET /": home}), tmp_path)
    assert {each.reproduction.symptom.endpoint: each.anomaly.severity for each in result.reports} == {
        "GET /gone": "medium",
        "GET /old.js": "medium",
        "GET /logo.png": "low",
    }


@pytest.mark.parametrize(("rows", "says"), [(2000, True), (13_000, True), (2000, False)])
@pytest.mark.slow
def test_a_toast_is_read_after_a_page_that_is_too_long_to_read(rows, says, serve, tmp_path):
    toast = f"one('#portal').innerHTML = '<p style=\"position:fixed;top:0\">Sin conexión</p>'.repeat({says:d})"
    handler = f"one('#portal').innerHTML = ''; try {{ say(await get('/api/loans')); }} catch (error) {{ {toast}; throw error; }}"
    body = f"{TOP}<button>Show loans</button>{SAY}<main>{'<p>Book</p>' * rows}</main><div id='portal'></div>"
    app = serve({
        "GET /": page(body, f"one('button').onclick = async () => {{ {handler} }};"),
        "GET /api/loans": data("Two books"),
    })  # fmt: skip
    result = explore(app, tmp_path, maxActions=4, **only("503"))
    assert [each.severity for each in result.summary.anomalies] == ([] if says else ["high"])


@pytest.mark.parametrize(("role", "found"), [("option", []), ("button", ["no_recovery"])])
@pytest.mark.slow
def test_only_a_choice_that_is_made_already_need_not_ask_again(role, found, serve, tmp_path):
    asks = "if (!this.chosen) get('/api/loans').then(say, () => say('That failed.')); this.chosen = true;"
    body = f'{TOP}<ul role="listbox"><li role="{role}" onclick="{asks}">Fiction</li></ul>{SAY}'
    app = serve({"GET /": page(body), "GET /api/loans": data("Two books")})
    result = explore(app, tmp_path, maxActions=4, **only("503"))
    assert (types_of(result), len(result.summary.experiments)) == (found, 1)


@pytest.mark.parametrize(
    ("before", "after", "found"),
    [
        ("confirm('Return the book? It goes back on the shelf.')", "", "silent_failure"),
        ("", "alert('Returned. Anything else?')", "false_success"),
    ],
)
def test_an_alert_may_claim_a_success_and_a_question_cannot(before, after, found, serve, tmp_path):
    source = f"""one('button').onclick = () => {{ {before};
      post('/api/returns', {{}}).then(() => say('It is on the shelf.'), () => {{}}).then(() => {{ {after} }}); }};"""
    routes = {"GET /": page(f"{TOP}<button>Return the book</button>{SAY}", source), "POST /api/returns": data(1)}
    assert types_of(explore(serve(routes), tmp_path, maxActions=3, writes="all", **only("503"))) == [found]
