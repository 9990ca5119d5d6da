"""Writes are reached, told from reads and from background traffic, and faulted before they are spent."""

import json
import threading

import pytest

from tests.apps.catalogue import SAY, TOP, only
from tests.kit import Answer, abe, data, explore, page, script, types_of


def shelf_app():
    """Names are unique, and each row has a menu. Only a failed deletion is mishandled."""
    shelves = ["Maps", "Music", "Verse", "Drama"]
    source = """const draw = async () => { one('ul').replaceChildren(...(await get('/api/shelves')).map(name => {
        const row = document.createElement('li'); row.innerHTML = `<span>${name}</span> <button>Delete</button>`;
        row.lastChild.onclick = () => { row.remove(); get('/api/shelves/' + name, {method: 'DELETE'}).catch(() => {}); };
        return row; })); };
      one('form').onsubmit = event => { event.preventDefault(); say('');
        post('/api/shelves', {name: one('input').value}).then(() => { one('input').value = ''; return draw(); })
          .catch(() => say('That failed.')); };
      draw().catch(() => say('That failed.'));"""

    def add(asked):
        name = json.loads(asked.body)["name"]
        return data("taken", 409) if name in shelves else shelves.append(name) or data({}, 201)

    def remove(asked):
        shelves.remove(asked.path.rpartition("/")[2].replace("%20", " "))
        return data(1)

    form = '<form><input name="name" required><button>Create</button></form>'
    routes = {"GET /": page(f"{TOP}<ul></ul>{form}{SAY}", source), "GET /api/shelves": lambda _: data(shelves)}
    return routes | {"POST /api/shelves": add, "DELETE /api/shelves/*": remove}, shelves


@pytest.mark.slow
def test_a_record_of_its_own_is_made_and_deleted_and_the_report_replays_on_fresh_data(serve, tmp_path):
    routes, shelves = shelf_app()
    result = explore(serve(routes), tmp_path, maxActions=4, **only("503"))
    assert shelves[:4] == ["Maps", "Music", "Verse", "Drama"]
    assert {(each.endpoint, each.write): each.outcome for each in result.summary.experiments} == {
        ("GET /api/shelves", False): "handled",
        ("POST /api/shelves", True): "handled",
        ("DELETE /api/shelves/*", True): "failed",
    }
    assert result.summary.coverage_line == "Judged 2 of 2 writes and 1 of 1 read."
    [report] = tmp_path.glob("reports/anom_*/report.json")
    assert abe("replay", "--report", report, "--url", serve(shelf_app()[0]).url, cwd=tmp_path).returncode == 1


@pytest.mark.slow
def test_a_write_that_works_once_is_faulted_although_it_is_met_on_a_detour(serve, tmp_path):
    waiting = ["Reading night"]
    source = """get('/api/invitations').then(([title]) => { if (!title) return;
      one('main').innerHTML = title + ' <button>Accept</button>';
      const done = () => { one('main').innerHTML = ''; say('See you there.'); };
      one('button').onclick = () => post('/api/invitations/1/accept').then(done, done); }, () => say('That failed.'));"""
    app = serve({
        "GET /": page('<a href="/mail">Mail</a>'),
        "GET /mail": page(f"{TOP}<main></main>{SAY}", source),
        "GET /api/invitations": lambda _: data(waiting),
        "POST /api/invitations/1/accept": lambda _: waiting.clear() or data({}),
    })  # fmt: skip
    assert types_of(explore(app, tmp_path, writes="all", **only("503"))) == ["false_success"]
    assert sum(each.method == "POST" for each in app.asked) == 1


@pytest.mark.slow
def test_calls_that_share_an_address_are_told_apart_and_usage_counts_are_left_aside(serve, tmp_path):
    def build(number):
        source = f"""for (const button of document.querySelectorAll('button')) button.onclick = () => {{
          post('/e', {{}}).catch(() => {{}}); say('');
          post('/', [], {{'Next-Action': '{number}' + button.textContent}}).then(say, () => button.id && say('That failed.')); }};"""
        home = page(f'{TOP}<button>Renew</button><button id="fine">Return</button>{SAY}', source)
        return {"GET /": home, "POST /": data("Done, thank you."), "POST /e": data({}, 202)}

    first, second = (explore(serve(build(number)), tmp_path, **only("503")).summary for number in (1, 2))
    assert {each.endpoint: each.outcome for each in first.experiments if not each.background} == {
        "POST /#Renew": "failed",
        "POST /#Return": "handled",
    }
    assert [each.id for each in first.anomalies] == [each.id for each in second.anomalies]


def test_one_broken_screen_is_one_report_and_two_are_two(serve, tmp_path):
    source = """Promise.all(['a', 'b', 'c'].map(part => get('/api/' + part))).then(all => { one('main').textContent = all; }, () => {});
      get('/api/hours').then(text => { one('aside').textContent = text; }, () => {});"""
    home = page(f'{TOP}<main><p role="progressbar">Loading…</p></main><aside><i class="spinner">.</i></aside>', source)
    summary = explore(
        serve({"GET /": home, "GET /api/*": lambda asked: data(f"All about {asked.path}")}), tmp_path, **only("503")
    ).summary
    assert sorted(each.endpoints for each in summary.anomalies) == [
        ["GET /api/a", "GET /api/b", "GET /api/c"],
        ["GET /api/hours"],
    ]
    assert sorted(len(each.aliases) for each in summary.anomalies) == [0, 2]
    assert len(list(tmp_path.glob("reports/anom_*"))) == 2


def test_too_few_verdicts_are_exit_3(serve, tmp_path):
    source = "get('/api/loans').catch(() => {}); get('/api/hours').then(say, () => say('That failed.'));"
    app = serve({"GET /": page(TOP + SAY, source), "GET /api/loans": data("", 409), "GET /api/hours": data("Open")})
    summary = explore(app, tmp_path, minCoverage=80, **only("503")).summary
    assert (summary.exit_code, summary.coverage.reads.judged, summary.coverage.reads.seen) == (3, 1, 2)
    assert "minCoverage" in summary.problem


def mapped(name, source):
    """A script whose every line maps to the same line of `src/NAME.ts`."""
    mappings = ";".join(["AAAA", *["AACA"] * source.count("\n")])
    return {
        f"GET /{name}.js": script(f"{source}\n//# sourceMappingURL={name}.js.map"),
        f"GET /{name}.js.map": data({"version": 3, "sources": [f"src/{name}.ts"], "mappings": mappings}),
    }


def two_pages():
    routes = mapped("api", "function ask(path) {\n  return fetch(path).then(r => r.json());\n}")
    for name in ("loans", "fines"):
        routes |= mapped(
            name, f"\none('button').onclick = async () => {{\n  say(await ask('/api/{name}').catch(() => ''));\n}};"
        )
        body = f'{TOP}<button>Show</button>{SAY}<script src="/api.js" defer></script><script src="/{name}.js" defer></script>'
        routes |= {f"GET /{name}": page(body), f"GET /api/{name}": data(f"You have no {name} at all.")}
    return routes | {"GET /": page('<a href="/loans">Loans</a> <a href="/fines">Fines</a>')}


def test_a_change_that_cannot_be_placed_means_a_full_sweep_and_findings_name_the_callers_line(serve, tmp_path):
    changed = {"files": ["web/src/loans.ts", "server/main.go", "README.md"], "only": True}
    summary = explore(serve(two_pages()), tmp_path, changed=changed, **only("503")).summary
    assert {(each.source.file, each.source.line) for each in summary.anomalies} == {
        ("src/loans.ts", 3),
        ("src/fines.ts", 3),
    }
    assert (summary.changes.exercised, summary.changes.not_exercised) == (["web/src/loans.ts"], ["server/main.go"])
    assert "server/main.go" in summary.changes.full_sweep_reason


def test_only_what_changed_is_swept(serve, tmp_path):
    routes = two_pages()
    routes["GET /loans.js"] = Answer("(() => {})();" + routes["GET /loans.js"].body, kind="text/javascript")
    app = serve(routes)
    summary = explore(app, tmp_path, changed={"files": "src/loans.ts", "only": True}, **only("503")).summary
    assert ([each.endpoints for each in summary.anomalies], summary.changes.full_sweep_reason) == (
        [["GET /api/loans"]],
        None,
    )
    assert "GET /api/fines" not in app.calls


def test_what_a_live_socket_says_is_no_word_of_the_failure(serve, tmp_path):
    greetings = iter(["Hello"])
    source = """const socket = new WebSocket(`ws://${location.host}/live`);
      new Promise(done => { socket.onmessage = done; }).then(event => { one('[role=alert]').textContent = event.data; fetch('/heard'); });
      get('/api/seats').then(say, () => {}); fetch('/until-heard').catch(() => {});"""
    heard = threading.Semaphore(0)
    app = serve({
        "GET /": page(f'{TOP}<p>Open until eight in the evening, every day of the week.</p><p role="alert"></p>{SAY}', source),
        "GET /live": lambda _: Answer(next(greetings, "The catalogue has changed")),
        "GET /heard": lambda _: heard.release() or data(1),
        "GET /until-heard": lambda _: heard.acquire(timeout=5) and data(1),
        "GET /api/seats": data("9 seats"),
    })  # fmt: skip
    cells = explore(app, tmp_path, **only("503")).summary.experiments
    assert [each.reason for each in cells if each.endpoint == "GET /api/seats"] == ["unclear"]


def app_whose_socket_finds_the_first_load_old(serve, failed):
    stored, told = iter(["first"]), iter(["first"])
    source = f"""const heard = new Promise(done => {{ new WebSocket(`ws://${{location.host}}/live`).onmessage = done; }});
      const seats = get('/api/seats').then(text => say(text) || 'the seats', () => say('{failed}') || 'something');
      heard.then(() => fetch('/hmr/heard')); fetch('/hmr');
      Promise.all([heard, get('/hmr/version'), seats]).then(([event, version, what]) => {{
        if (event.data !== version) one('[role=alert]').textContent = `Someone has changed ${{what}}`; }});"""
    heard = threading.Semaphore(0)
    return serve({
        "GET /": page(f'{TOP}<p>Open until eight in the evening, every day of the week.</p><p role="alert"></p>{SAY}', source),
        "GET /live": lambda _: Answer(next(told, "second")),
        "GET /hmr/version": lambda _: data(next(stored, "second")),
        "GET /hmr/heard": lambda _: heard.release() or data(1),
        "GET /hmr": lambda _: heard.acquire(timeout=5) and data(1),
        "GET /api/seats": data("9 seats"),
    })  # fmt: skip


@pytest.mark.parametrize(("failed", "is_handled"), [("", False), ("That failed.", True)])
@pytest.mark.slow
def test_a_socket_that_finds_the_recording_old_does_not_speak_for_the_app(failed, is_handled, serve, tmp_path):
    app = app_whose_socket_finds_the_first_load_old(serve, failed)
    [cell] = explore(app, tmp_path, workers=1, **only("503")).summary.experiments
    assert (cell.outcome == "handled") == is_handled


@pytest.mark.slow
def test_a_checkout_that_is_used_up_is_proved_after_the_save_that_brings_it_back(serve, tmp_path):
    basket = []
    order = """one('form').onsubmit = event => { event.preventDefault(); post('/api/orders', {to: one('input').value}).then(() => say('Thanks')); };"""
    add = """<button onclick="post('/api/basket').then(() => say('Added'))">Add</button>"""
    menu = '<nav><a href="/basket">Basket</a></nav>'
    app = serve({
        "GET /": page(menu + add + SAY),
        "GET /basket": lambda _: page(f'<form><input name="to"><button>Order</button></form>{SAY}', order) if basket else page("Empty"),
        "POST /api/basket": lambda _: basket.append(1) or data(1),
        "POST /api/orders": lambda _: basket.clear() or data({}, 201),
    })  # fmt: skip
    [report] = explore(app, tmp_path, writes="all", maxActions=9, **only("second click")).reports
    assert [step.label for step in report.reproduction.steps if step.action_type == "click"] == [
        "Add",
        "Order",
        "Order",
    ]


def test_a_page_that_does_not_run_on_its_recording_is_faulted_live_and_its_dev_tools_are_not(serve, tmp_path):
    visits, heard = [], threading.Semaphore(0)

    def home(_):
        visits.append(1)
        source = f"""fetch('/hmr').catch(() => {{}}); new WebSocket(`ws://${{location.host}}/live`).onmessage = event => {{
          fetch('/hmr/heard'); if (event.data === '{len(visits)}') get('/api/seats').then(say, () => say('That failed.')); }};"""
        return page(TOP + SAY, source)

    app = serve({
        "GET /": home,
        "GET /live": lambda _: Answer(str(visits.append(1) or len(visits) - 1)),
        "GET /hmr/heard": lambda _: heard.release() or data(1),
        "GET /hmr": lambda _: heard.acquire(timeout=5) and data(1),
        "GET /api/seats": data("9 seats"),
    })  # fmt: skip
    cells = explore(app, tmp_path, workers=1, **only("503")).summary.experiments
    assert [(each.endpoint, each.outcome) for each in cells] == [("GET /api/seats", "handled")]


@pytest.mark.parametrize(("label", "is_sent"), [("Publish", True), ("Delete", False)])
@pytest.mark.slow
def test_a_write_behind_a_tip_that_shows_once_is_repeated_without_it(label, is_sent, serve, tmp_path):
    tips = iter([True])
    body = f"""<h1>Shelves</h1><p id="say"></p>
    <button onclick="location.hash = 'draft'; this.hidden = true; get('/api/tip').then(show)">Add shelf</button>
    <button id="tip" hidden onclick="show(false)">Got it</button>
    <button id="last" hidden onclick="post('/api/shelves', {{}}).then(() => say('Done'), () => say('Failed'))">{label}</button>"""
    app = serve({
        "GET /": page(body, "const show = tip => { one('#tip').hidden = !tip; one('#last').hidden = tip; };"),
        "GET /api/tip": lambda _: data(next(tips, False)),
        "POST /api/shelves": data({}),
    })  # fmt: skip
    result = explore(app, tmp_path, writes="all", networkChaos={"sweep": True, "faults": ["503"]})
    judged = {each.endpoint for each in result.summary.experiments if each.outcome == "handled"}
    assert ("POST /api/shelves" in judged, "POST /api/shelves" in app.calls) == (is_sent, is_sent)


@pytest.mark.parametrize(("event", "matches"), [("click", "true"), ("input", "/^[amr]+$/.test(field.value)")])
@pytest.mark.slow
def test_a_suggestion_is_taken_although_the_field_accepts_any_text(event, matches, serve, tmp_path):
    body = f"""<h1>Loans</h1><form><input name="reader" role="combobox" autocomplete="off">
    <ul hidden><li role="option" onclick="choose()">Amara</li></ul><button>Save</button></form>{SAY}"""
    source = f"""const field = one('input'), failed = () => say('That failed.');
      field.addEventListener('{event}', () => {{ one('ul').hidden = !{matches}; }});
      const choose = () => {{ field.value = 'Amara'; one('ul').hidden = true; get('/api/limit').then(say, failed); }};
      one('form').onsubmit = sent => {{ sent.preventDefault();
        post('/api/loans', {{reader: field.value}}).then(() => say('Lent'), failed); }};"""
    app = serve({"GET /": page(body, source), "GET /api/limit": data("Two more"), "POST /api/loans": data({})})
    cells = explore(app, tmp_path, maxActions=12, **only("503")).summary.experiments
    assert {each.endpoint: each.outcome for each in cells} == {
        "GET /api/limit": "handled",
        "POST /api/loans": "handled",
    }


PATIENT = """const patiently = async (url, options, until = Date.now() + 15000) => {
  for (;;) { try { return await get(url, options); } catch (error) { if (Date.now() > until) throw error; }
    await new Promise(done => setTimeout(done, PAUSE)); } };"""


def test_a_write_that_is_retried_for_a_set_time_is_watched_to_its_end(serve, tmp_path):
    source = "one('button').onclick = () => patiently('/api/loans', {method: 'POST'}).catch(() => say('That failed.'));"
    home = page('<button>Add loan</button><p id="say"></p>', PATIENT.replace("PAUSE", "1000") + source)
    app = serve({"GET /": home, "POST /api/loans": data(1)})
    [cell] = explore(app, tmp_path, writes="all", maxActions=2, **only("503")).summary.experiments
    assert cell.outcome == "handled"


@pytest.mark.parametrize(("pause", "is_a_storm"), [("200", False), ("0", True)])
@pytest.mark.slow
def test_requests_that_each_pause_between_their_tries_make_no_storm_together(pause, is_a_storm, serve, tmp_path):
    source = "for (const room of 'abcde') patiently('/api/books?room=' + room).then(say, () => say('That failed.'));"
    home = page('<h1>Library</h1><p id="say"></p>', PATIENT.replace("PAUSE", pause) + source)
    app = serve({"GET /": home, "GET /api/books": data("Emma")})
    reports = explore(app, tmp_path, maxActions=1, **only("503")).reports
    assert any(each.anomaly.type == "retry_storm" for each in reports) == is_a_storm
