"""What reaches the server under the default settings, and what ABE can still tell of a write that does not."""

import json
from html import escape

import pytest

from abe.browser import launch
from tests.apps.catalogue import SAY, TOP, only
from tests.kit import Answer, data, explore, moved, page, script, types_of

TELLS = "const tell = sent => sent.then(() => true, () => say('That failed. Try again.'));"
OPENING = {"GET /api/hours": data("Open until six.")}


def shelf(books, scans):
    def home(_):
        rows = [f'<li><a href="/books/{key}">{escape(title)}</a> <button data-id="{key}">Delete</button>' for key, title in books.items()]  # fmt: skip
        rows += [f'<li>{name} <a href="/scans/{key}/remove">Remove</a>' for key, name in scans.items()]
        return page(
            f"<ul>{''.join(rows)}</ul><form><input name=title aria-label=Title><button>Add book</button></form>{SAY}",
            TELLS
            + """const reload = sent => tell(sent).then(ok => ok && location.reload());
            one('ul').onclick = ({target}) => target.dataset.id && reload(get('/api/books/' + target.dataset.id, {method: 'DELETE'}));
            one('form').onsubmit = event => { event.preventDefault(); reload(post('/api/books', {title: one('input').value})); };""",
        )

    def editor(asked):
        title = escape(books.get(asked.path.split("/")[-1], ""))
        return page(
            f'<form><input aria-label=Title value="{title}"><button>Save</button></form>{SAY}',
            TELLS
            + """one('form').onsubmit = event => { event.preventDefault();
              tell(get('/api' + location.pathname, {method: 'PUT', body: JSON.stringify({title: one('input').value})})); };""",
        )

    def save(asked):
        key = asked.path.split("/")[-1] if asked.method == "PUT" else str(max(map(int, made)) + 1)
        made.append(key)
        books[key] = json.loads(asked.body)["title"]
        return data({"id": key, "title": books[key]}, 200 if asked.method == "PUT" else 201)

    made = list(books)
    return {
        "GET /": home,
        "GET /books/*": editor,
        "POST /api/books": save,
        "PUT /api/books/*": save,
        "DELETE /api/books/*": lambda asked: data({"gone": books.pop(asked.path.split("/")[-1], None)}),
        "GET /scans/*/remove": lambda asked: scans.pop(asked.path.split("/")[2]) and moved("/"),
    }


def test_the_records_that_were_there_stay_and_abes_own_are_listed_and_deleted(serve, tmp_path):
    books, scans = {"1": "Dune", "2": "Emma"}, {"1": "map.png"}
    app = serve(shelf(books, scans))
    summary = explore(app, tmp_path, maxActions=19, failOn="high", **only("503")).summary
    assert (books, scans) == ({"1": "Dune", "2": "Emma"}, {"1": "map.png"})
    assert (summary.exit_code, summary.writes, summary.coverage.writes.judged) == (0, "own", 4)
    made, gone = (
        [each.record for each in summary.data_changes if each.effect == what] for what in ("created", "deleted")
    )
    assert len(made) == app.writes.count("POST /api/books") > 0
    assert sorted(made) == sorted(gone)
    assert made[0] in (tmp_path / "reports/index.html").read_text()


def test_a_link_that_only_asks_is_not_listed_as_a_deletion(serve, tmp_path):
    books = {"1": "Dune"}
    routes = shelf(books, {})
    question = page('<form method="post"><button disabled>Yes</button></form>')
    home = lambda _: page(  # noqa: E731
        '<a href="/books/1/delete">Delete</a><form><input name=title><button>Add book</button></form>',
        "one('form').onsubmit = event => { event.preventDefault(); post('/api/books', {title: one('input').value}); };",
    )
    app = serve({"GET /books/*/delete": question, **routes, "GET /": home})
    summary = explore(app, tmp_path, maxActions=5).summary
    assert "GET /books/2/delete" in app.calls
    assert {each.effect for each in summary.data_changes} == {"created"}


def test_a_link_that_deletes_is_a_write(serve, tmp_path):
    scans, journeys = {"1": "map.png"}, [{"steps": [{"click": "a"}]}]
    summary = explore(serve(shelf({}, scans)), tmp_path, writes="own", maxActions=0, journeys=journeys).summary
    assert (scans, [each.what for each in summary.coverage.skipped]) == ({"1": "map.png"}, ["GET /scans/*/remove"])
    summary = explore(serve(shelf({}, scans)), tmp_path, maxActions=0, journeys=journeys).summary
    assert (scans, [(each.effect, each.record) for each in summary.data_changes]) == (
        {},
        [("deleted", "/scans/1/remove")],
    )


def test_on_a_public_host_nothing_is_written(serve, tmp_path, monkeypatch):
    monkeypatch.setattr("abe.browser.hosts.is_loopback", lambda _: False)
    monkeypatch.setattr("abe.browser.hosts.is_service", lambda _: False)
    app = serve(shelf({"1": "Dune"}, {}))
    summary = explore(app, tmp_path, maxActions=8, **only("503")).summary
    assert (app.writes, summary.writes, summary.data_changes, summary.exit_code) == ([], "none", [], 0)
    assert summary.coverage.writes.judged > 0


@pytest.mark.parametrize(("failure", "found"), [("Fine paid.", ["false_success"]), ("That failed.", [])])
def test_a_payment_gets_a_verdict_and_has_no_effect(failure, found, serve, tmp_path):
    home = page(
        f"{TOP}<button>Pay the fine</button>{SAY}",
        f"one('button').onclick = () => post('/api/fines').then(() => say('Fine paid.'), () => say('{failure}'));",
    )
    app = serve({"GET /": home, "POST /api/fines": data({})})
    result = explore(app, tmp_path, **only("503"))
    assert (types_of(result), app.writes) == (found, [])
    assert [(each.withheld, each.outcome == "not_tried") for each in result.summary.experiments] == [(True, False)]


def test_a_page_that_breaks_only_because_its_write_is_withheld_gets_no_report(serve, tmp_path):
    home = page(
        f"{TOP}<button>Archive</button>{SAY}",
        """one('button').onclick = () => { post('/api/loans/1/archive');
          setTimeout(() => get('/api/archive/1').then(loan => say(loan.title)), 100); };""",
    )
    routes = {"GET /": home, "POST /api/loans/1/archive": data({})}
    app = serve({**routes, "GET /api/archive/1": lambda _: data({"title": "Dune"}) if app.writes else data({}, 500)})
    assert types_of(explore(app, tmp_path)) == []
    assert (app.writes, "GET /api/archive/1" in app.calls) == ([], True)


EVERY_WAY = {
    "fetch": "fetch('/w/fetch', {method: 'PUT'})",
    "beacon": "navigator.sendBeacon('/w/beacon')",
    "on leaving": "onpagehide = () => { navigator.sendBeacon('/w/last'); fetch('/w/kept', {method: 'PUT', keepalive: true}); }",
    "frame": "frames[0].postMessage(location.origin, '*')",
    "worker": "worker.postMessage(1)",
    "shared worker": "shared.port.postMessage(1)",
    "service worker": "navigator.serviceWorker.ready.then(each => each.active.postMessage(1))",
    "socket": "socket.readyState ? socket.send('from the page') : socket.onopen = () => socket.send('from the page')",
}
IN_A_WORKER = """const socket = new WebSocket('/live'), isOpen = new Promise(done => socket.onopen = done);
const go = () => { fetch('/w/NAME', {method: 'PUT'}).catch(() => {}); isOpen.then(() => socket.send('from NAME')); };
onmessage = go; onconnect = event => { event.ports[0].onmessage = go; };"""


@pytest.mark.parametrize(("writes", "is_blocked"), [("own", True), ("all", False)])
def test_a_save_that_waits_behind_a_withheld_write_is_named(writes, is_blocked, serve, tmp_path):
    source = """let queue = get('/api/views/1', {method: 'PUT', body: '{}'});
    one('form').onsubmit = event => { event.preventDefault(); queue = queue.then(() => post('/api/books', {title: one('input').value})); };"""
    form = "<form><input name=title><button>Add book</button></form>"
    app = serve({"GET /": page(form, source), "PUT /api/views/1": data(1), "POST /api/books": data(1)})
    summary = explore(app, tmp_path, writes=writes, maxActions=4).summary
    assert any("waited for PUT /api/views/*" in each for each in summary.warnings) == is_blocked


def test_a_form_is_sent_without_the_file_whose_upload_is_withheld(serve, tmp_path):
    source = """let scan; one('[type=file]').onchange = () => { scan = get('/api/cover', {method: 'PUT'}); };
    one('form').onsubmit = async event => { event.preventDefault(); await scan; post('/api/books', {title: one('input').value}); };"""
    form = "<form><input name=title><input type=file><button>Add book</button></form>"
    app = serve({"GET /": page(form, source), "POST /api/books": data(1)})
    explore(app, tmp_path, maxActions=7)
    assert set(app.writes) == {"POST /api/books"}


@pytest.mark.parametrize(("label", "found"), [("Star", ["false_success"]), ("Rare books", [])])
def test_a_view_that_changes_beside_an_error_is_no_false_success(label, found, serve, tmp_path):
    source = """one('button').onclick = ({target}) => { target.ariaPressed = 'true'; tell(post('/api/shelf', {rare: true})); };"""
    app = serve({"GET /": page(f'<button aria-pressed="false">{label}</button>{SAY}', TELLS + source)})
    assert types_of(explore(app, tmp_path, maxActions=2, **only("503"))) == found


@pytest.mark.parametrize("browser", ["chromium-headless-shell", "chromium"])
def test_no_transport_frame_or_worker_gets_past_the_gate(browser, serve, tmp_path):
    if not launch.shutil.which(browser):
        pytest.skip(f"{browser} is not installed")
    other = serve(
        {"GET /": page("", "onmessage = event => fetch(event.data + '/w/frame', {method: 'POST', mode: 'no-cors'});")}
    )
    frame = f'<iframe src="{other.url.replace("127.0.0.1", "localhost")}"></iframe>'
    home = page(
        f"""{TOP}<button id="go">Go</button><button id="open" onclick="window.open('/window')">More</button>{frame}{SAY}""",
        f"""const worker = new Worker('/worker.js'), shared = new SharedWorker('/shared.js'), socket = new WebSocket('/live');
        navigator.serviceWorker.register('/service.js');
        one('#go').onclick = () => {{ {"; ".join(EVERY_WAY.values())} }};
        setInterval(() => get('/heard').then(count => say('Heard ' + count)), 100);""",
    )
    routes = {f"GET /{name}.js": script(IN_A_WORKER.replace("NAME", name)) for name in ("worker", "shared", "service")}
    routes |= {"GET /": home, "GET /live": Answer("hello"), "* /w/*": data({})}
    routes["GET /window"] = page("<p>Another window</p>", "fetch('/w/window', {method: 'PUT'}).catch(() => {})")

    def run(writes, *waiting):
        app = serve({**routes, "GET /heard": lambda _: data(len(app.messages))})
        steps = [{"click": "#go"}, *waiting, {"navigate": "/"}, {"click": "#go"}, {"click": "#open"}]
        result = explore(app, tmp_path, writes=writes, maxActions=0, journeys=[{"steps": steps}], browserPath=browser)
        assert result.summary.problem is None
        return {each.partition("/w/")[2] for each in app.writes} | set(app.messages)

    assert run("none") == set()
    messages = {f"from {name}" for name in ("the page", "worker", "shared", "service")}
    requests = {"fetch", "beacon", "frame", "worker", "shared", "service", "window"}
    assert run("all", {"wait": "text=Heard 4"}) >= requests | messages


def test_a_trial_on_a_recording_sends_no_message(serve, tmp_path):
    home = page(
        f"{TOP}<button>Recommend</button>{SAY}",
        TELLS
        + """const socket = new WebSocket('/live'), isOpen = new Promise(done => socket.onopen = done);
        isOpen.then(() => socket.send('here'));
        one('button').onclick = () => { isOpen.then(() => socket.send('recommend')); tell(get('/api/hours').then(say)); };""",
    )
    app = serve({"GET /": home, "GET /live": Answer("hello"), **OPENING})
    summary = explore(app, tmp_path, writes="all", maxActions=2, **only("503", "drop")).summary
    assert [each.outcome for each in summary.experiments] == ["handled"] * 2
    assert (app.messages.count("recommend"), app.messages.count("here") > 1) == (1, True)


def test_exclude_holds_for_sockets_pictures_and_scripts(serve, tmp_path):
    home = page(
        f'{TOP}<img src="/staff/seen.gif" alt=""><script src="/staff/tools.js"></script>{SAY}',
        f"{TELLS} tell(get('/api/hours').then(say)); new WebSocket('/staff/live'); new EventSource('/staff/news'); get('/staff/list');",
    )
    app = serve({"GET /": home, **OPENING})
    result = explore(app, tmp_path, exclude={"urls": ["/staff/**"]}, **only("503"))
    assert (app.calls, types_of(result), result.summary.coverage.reads.judged) == ({"GET /", *OPENING}, [], 1)


def test_a_third_party_gets_no_write_unless_it_is_named(serve, tmp_path):
    other = serve({"POST /v1/readers": data({"id": 1}, 201)})
    address = other.url.replace("127.0.0.1", "localhost")
    home = page(
        f"<form><input aria-label=Name><button>Add reader</button></form>{SAY}",
        TELLS
        + f"one('form').onsubmit = event => {{ event.preventDefault(); tell(post('{address}/v1/readers', [one('input').value])); }};",
    )
    app = serve({"GET /": home})
    summary = explore(app, tmp_path, writes="all", maxActions=4, **only("503")).summary
    assert (other.writes, summary.coverage.writes.judged) == ([], 1)
    explore(app, tmp_path, maxActions=4, appOrigins=[address])
    assert other.writes
