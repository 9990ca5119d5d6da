"""What saves time and memory changes no verdict."""

import struct
import threading
import time

import pytest

from abe.browser import traffic
from abe.browser.storage import Storage
from abe.config.loading import settings_from
from abe.gather import protocol
from abe.gather.trials import Trials
from abe.judge.cell import judge
from abe.model.faults import Fault
from abe.model.steps import Step
from abe.redaction import Redactor
from abe.runtime.budget import Budget
from abe.runtime.runtime import open_runtime
from tests import shared_driver
from tests.kit import Answer, data, events_in, explore, page, script, types_of

SAY = '<h1>Library</h1><p id="say"></p>'
HINTS = ["maps", "music", "poems", "plays", "verse"]
LOADS_HINTS = f"for (const name of {HINTS}) get('/hints/' + name).catch(() => {{}});"


def sweep(app, out, *faults, **settings):
    result = explore(app, out, networkChaos={"sweep": True, "faults": list(faults)}, workers=1, **settings)
    cells = {(each.endpoint, each.fault): each.reason or each.outcome for each in result.summary.experiments}
    trials = sum(each.get("pass") == "chaos" and each.get("type") == "navigate" for each in events_in(out))
    return result, cells, trials


def in_a_tab(app, work, *, skips=True):
    async def run():
        settings = settings_from({"url": app.url})
        async with open_runtime(settings, Budget(120), Redactor(settings)) as runtime, runtime.driver.tab() as tab:
            tab.time.may_skip = skips

            async def do(step):
                return await runtime.perform(tab, step, 3000, "baseline")

            await do(Step.navigate(app.url))
            return await work(tab, do)

    return shared_driver.run(run())


@pytest.mark.slow
def test_a_read_that_is_missed_is_not_excused_by_its_neighbours(serve, tmp_path):
    hours = "get('/hints/hours').then(say, () => {});"
    app = serve({
        "GET /": page(SAY, LOADS_HINTS + hours),
        "GET /hints/hours": data("Open until eight in the evening"),
        "GET /hints/*": data([]),
    })  # fmt: skip
    result, cells, _ = sweep(app, tmp_path, "503", "drop")
    assert types_of(result) == ["silent_failure"]
    assert {cell: outcome for cell, outcome in cells.items() if outcome != "handled"} == {
        ("GET /hints/hours", "503"): "failed",
        ("GET /hints/hours", "drop"): "failed",
    }


def panels(*names):
    return "".join(f'<section><h2>{name}</h2><p id="{name}"></p></section>' for name in names)


LOAD = """async function load(name, sign = 'Fetching ' + name) {
  one('#' + name).textContent = sign;
  one('#' + name).textContent = await get('/api/' + name);
}"""


def shelves(asked):
    return data(f"Many volumes stand under {asked.path}")


@pytest.mark.parametrize(
    "script",
    [f"for (const name of {HINTS}) load(name)", f"(async () => {{ for (const name of {HINTS}) await load(name) }})()"],
    ids=["side by side", "one after the other"],
)
def test_each_delay_is_judged_by_its_own_sign_of_work(script, serve, tmp_path):
    app = serve({"GET /": page(panels(*HINTS), f"{LOAD};{script}"), "GET /api/*": shelves})
    result, cells, _ = sweep(app, tmp_path, "delay")
    assert list(cells.values()) == ["handled"] * 5
    assert all(f"“Fetching {each.endpoint[9:]}”" in each.note for each in result.summary.experiments)


def test_the_delay_of_a_request_is_also_its_pending_evidence(serve, tmp_path):
    source = "say('Loading'); get('/api/seats').then(say, () => say('That failed.'))"
    app = serve({"GET /": page(SAY, source), "GET /api/seats": data("Nine seats are free")})
    _, cells, trials = sweep(app, tmp_path, "503", "drop", "delay")
    assert (list(cells.values()), trials) == (["handled"] * 3, 4)  # one each, and the second healthy try


@pytest.mark.parametrize("order", [["maps", "hours"], ["hours", "maps"]], ids=["asked last", "asked first"])
@pytest.mark.slow
def test_a_wait_with_no_sign_is_not_excused_by_another_reads_loader(order, serve, tmp_path):
    script = f"{LOAD}; for (const name of {order}) load(name, name === 'hours' ? '' : undefined)"
    app = serve({
        "GET /": page(panels(*order), script),
        "GET /api/hours": data("The reading room is open until eight in the evening"),
        "GET /api/maps": data("Nine"),
    })  # fmt: skip
    result, cells, _ = sweep(app, tmp_path, "delay")
    assert cells == {("GET /api/maps", "delay"): "handled", ("GET /api/hours", "delay"): "failed"}
    assert types_of(result) == ["slow_network_no_feedback"]


@pytest.mark.slow
def test_a_loader_that_goes_with_another_reads_answer_excuses_no_wait(serve, tmp_path):
    script = f"{LOAD}; load('hours', ''); load('maps')"
    app = serve({
        "GET /": page(panels("hours", "maps"), script),
        "GET /api/hours": data("The reading room is open until eight in the evening"),
        "GET /api/maps": lambda _: time.sleep(0.5) or data("Nine"),  # a slow server, so that its loader is seen
    })  # fmt: skip
    assert sweep(app, tmp_path, "delay")[1]["GET /api/hours", "delay"] == "failed"


@pytest.mark.slow
def test_a_delay_shows_that_one_answer_must_come_before_another(serve, tmp_path):
    script = f"""{LOAD}; let rooms; load('poems');
        load('maps').then(() => {{ rooms = []; get('/seen') }}); load('music').then(() => rooms.length)"""
    maps_have_come = threading.Event()

    def after_the_maps(asked):
        maps_have_come.wait(3)
        return shelves(asked)

    app = serve({
        "GET /": lambda _: maps_have_come.clear() or page(panels("poems", "maps", "music"), script),
        "GET /api/music": after_the_maps,
        "GET /api/*": shelves,
        "GET /seen": lambda _: maps_have_come.set() or data([]),
    })  # fmt: skip
    cells = sweep(app, tmp_path, "delay")[1]
    assert [cells[f"GET /api/{name}", "delay"] == "handled" for name in ("poems", "maps")] == [True, False]


TIPS = ["Hold a book by its spine", "Ask us for a quiet desk", "Bring your card along", "Keep your coat with you"]
CHANGING_TIPS = {
    "by the clock": f"let turn = 0; const show = () => one('.tip').textContent = {TIPS}[turn++ % 4]; show();"
    "(function later() { setTimeout(() => { show(); later() }, 4000) })()",
    "by chance": "one('.tip').textContent = 'Tip ' + crypto.randomUUID().replace(/\\d/g, n => 'ghijklmnop'[n])",
}


@pytest.mark.parametrize("name", CHANGING_TIPS)
@pytest.mark.parametrize(
    ("caught", "note"),
    [("", "the screen is as whole as the healthy one"), ("say('Das ging schief')", "it said “Das ging schief”")],
    ids=["quiet", "speaks"],
)
@pytest.mark.slow
def test_a_text_that_changes_by_itself_is_no_message(name, caught, note, serve, tmp_path):
    script = f"get('/api/hints').catch(() => {{ {caught} }}).then(() => {{ {CHANGING_TIPS[name]} }})"
    app = serve({"GET /": page(f'{SAY}<div class="tip"></div>', script), "GET /api/hints": data(1)})
    [cell] = sweep(app, tmp_path, "503")[0].summary.experiments
    assert (cell.outcome, cell.note) == ("handled", note)


def without_shortcuts(app, kind, endpoint):
    """What a proof makes of a fault on the first load: the types of its findings, or else its verdict's note."""

    async def run():
        settings = settings_from({"url": app.url})
        async with open_runtime(settings, Budget(120), Redactor(settings)) as runtime:
            trials, journey = Trials(runtime, "confirm", proves=True), (Step.navigate(app.url),)
            fault = Fault(kind=kind, endpoint=endpoint, delay_ms=1000)
            healthy = await trials.healthy(journey, writes=False)
            judgement = judge(await protocol.live(trials, journey, [fault], healthy))
            return [each.type for each in judgement.findings] or judgement.verdict.note

    return shared_driver.run(run())


@pytest.mark.parametrize(
    ("kind", "note"),
    [("unavailable", "the screen is as whole as the healthy one"), ("delay", "the screen did not have to wait for it")],
)
@pytest.mark.slow
def test_a_text_picked_by_chance_is_not_missed_on_the_live_app(kind, note, serve):
    script = f"get('/api/hints').catch(() => {{}}); get('/api/hours').then(() => {{ {CHANGING_TIPS['by chance']} }})"
    app = serve({"GET /": page(f'{SAY}<div class="tip"></div>', script), "GET /api/*": data(1)})
    assert without_shortcuts(app, kind, "GET /api/hints") == note


@pytest.mark.parametrize(
    ("goes_on", "outcome"), [(True, "the screen is as whole as the healthy one"), (False, ["stuck_loading"])]
)
@pytest.mark.slow
def test_an_app_that_goes_on_after_a_late_retry_is_given_time_to(goes_on, outcome, serve):
    source = f"""const rest = async () => {{
        for (let shelf = 0; shelf < 40; shelf++) {{ await get('/api/shelves'); await new Promise(requestAnimationFrame); }}
        one('progress').remove(); say('Forty shelves are open'); }};
      get('/api/words').then(rest, () => setTimeout(() => get('/api/words').catch(() => {int(goes_on)} && rest()), 3100));"""
    app = serve({"GET /": page(f"{SAY}<progress></progress>", source), "GET /api/*": data(1)})
    assert without_shortcuts(app, "unavailable", "GET /api/words") == outcome


def test_a_head_request_that_is_told_no_gets_a_verdict(serve, tmp_path):
    app = serve({"GET /": page(SAY, "fetch('/draft', {method: 'HEAD'}).catch(() => {})")})
    assert sweep(app, tmp_path, "503")[1] == {("HEAD /draft", "503"): "handled"}


def test_one_trial_takes_all_the_requests_of_a_step_offline(serve, tmp_path):
    asks = "Promise.all(['/api/seats', '/api/hours'].map(each => get(each))).then(say, () => say('That failed.'))"
    app = serve({"GET /": page(f'{SAY}<button onclick="{asks}">Show</button>'), "GET /api/*": data("Nine")})
    _, cells, trials = sweep(app, tmp_path, "offline")
    assert (list(cells.values()), trials) == (["handled"] * 2, 3)  # with the second healthy try, and the pending one


def test_offline_gives_no_verdict_to_a_request_that_the_step_never_got_to(serve, tmp_path):
    asks = "get('/api/seats').then(() => get('/api/hours')).then(say, () => say('That failed.'))"
    app = serve({"GET /": page(f'{SAY}<button onclick="{asks}">Show</button>'), "GET /api/*": data("Nine")})
    cells = sweep(app, tmp_path, "offline")[1]
    assert cells == {("GET /api/seats", "offline"): "handled", ("GET /api/hours", "offline"): "not_sent"}


@pytest.mark.slow
def test_a_way_that_leads_nowhere_is_tried_once(serve, tmp_path):
    shows = "get('/api/loans').then(say, () => say('That failed.'))"
    enters = "history.pushState(0, '', '/desk'); this.hidden = true; one('#loans').hidden = false"
    buttons = f'<button onclick="{enters}">Desk</button><button id="loans" hidden onclick="{shows}">Loans</button>'
    app = serve({"GET /": page(SAY + buttons), "GET /desk": page(SAY), "GET /api/loans": data("Two are due")})
    _, cells, _ = sweep(app, tmp_path, "503", "drop", "offline")
    opened = [each["url"] for each in events_in(tmp_path) if each.get("pass") == "chaos" and each["type"] == "navigate"]
    assert (list(cells.values()), opened.count(f"{app.url}/desk")) == (["handled"] * 3, 1)


def test_a_held_script_that_stops_the_parser_is_waited_out_with_a_skipped_clock(serve):
    app = serve({
        "GET /": page(SAY),
        "GET /editor": page(SAY, "document.write('<script src=/editor.js></' + 'script>')"),
        "GET /editor.js": script("say('Ready')"),
    })  # fmt: skip

    async def load(tab, do):
        await tab.interceptor.apply([Fault(kind="delay", endpoint="GET /editor.js", delay_ms=6000)])
        await do(Step.navigate(f"{app.url}/editor"))
        return (await tab.look()).words

    assert "Ready" in in_a_tab(app, load)


def test_look_alikes_are_told_apart_by_their_state(serve):
    boxes = '<input type="checkbox">' * 3 + '<p role="note">Due</p><p role="alert">Late</p>'
    app = serve({"GET /": page(f"<button>Renew</button><fieldset disabled><button>Renew</button></fieldset>{boxes}")})

    async def read(tab, do):
        await tab.look()
        await do(Step(action_type="check", selector="input"))
        return await tab.look()

    screen = in_a_tab(app, read)
    assert [(node.role, *node.state) for node in screen.controls] == [
        ("button",),
        ("button", "disabled"),
        ("checkbox", "checked"),
        ("checkbox",),
        ("checkbox",),
    ]
    assert [node.text for node in screen.texts if "alert" in node.looks] == ["Late"]


def test_a_look_alike_that_the_step_takes_away_cannot_overtake_it(serve, tmp_path):
    asks = "one('nav').hidden = true; get('/api/' + this.textContent).then(say)"
    buttons = "".join(f'<button onclick="{asks}">{name}</button>' for name in ("maps", "music"))
    app = serve({"GET /": page(f"{SAY}<nav>{buttons}</nav>"), "GET /api/*": lambda asked: data(asked.path)})
    assert sweep(app, tmp_path, "overtaken")[1:] == ({}, 0)
    assert {"GET /api/maps", "GET /api/music"} <= app.calls


CHANGES = {
    "by the pointer": ("<style>b{display:none} p:hover b{display:block}</style><p>Help<b>Failed</b></p>", "hover"),
    "by a script": ("""<p onclick="this.textContent = 'Failed'">Help</p>""", "click"),
    "in a style sheet's text": (
        "<style>p::after{content:'Failed';visibility:hidden} p:hover::after{visibility:visible}</style><p class=a>Help</p>",
        "hover",
    ),
    "far down a long list": (
        "<style>.lost::after{content:'Failed'}</style>"
        """<p onclick="one('li:last-of-type').className = 'row lost'">Help</p>""" + '<li class="row">Book</li>' * 600,
        "click",
    ),
}


@pytest.mark.parametrize("name", CHANGES)
def test_a_screen_is_given_again_only_while_nothing_changes(name, serve):
    async def looks(tab, do):
        first, second = await tab.look(), await tab.look()
        await do(Step(action_type=CHANGES[name][1], selector="p"))
        return first, second, await tab.look()

    first, second, third = in_a_tab(serve({"GET /": page(f'<div style="height:50px"></div>{CHANGES[name][0]}')}), looks)
    assert second.nodes is first.nodes
    assert ("Failed" in second.words, "Failed" in third.words) == (False, True)


def test_a_tab_that_is_used_again_has_no_pointer_on_its_page(serve):
    app = serve({"GET /": page("<style>b{display:none} p:hover b{display:inline}</style><p>Help<b>Tip</b></p>")})

    async def looks(tab, do):
        await do(Step(action_type="hover", selector="p"))
        first = await tab.look()
        await tab.restore(Storage(), used=True)
        await do(Step.navigate(app.url))
        await tab.capture(lambda _: [], html=False)
        return first, await tab.look()

    assert ["Tip" in each.words for each in in_a_tab(app, looks, skips=False)] == [True, False]


def test_a_tab_that_is_not_drawn_keeps_its_size_and_gives_the_same_picture(serve):
    async def picture(tab, _):
        await tab.capture(lambda _: [], html=False)
        return (await tab.capture(lambda _: [], html=False)).screenshot, (await tab.look()).words

    app = serve({"GET /": page(SAY, "(onresize = event => say(event ? 'Resized' : `${innerWidth} wide`))();")})
    undrawn, drawn = in_a_tab(app, picture), in_a_tab(app, picture, skips=False)
    assert undrawn == drawn
    assert f"{struct.unpack('>I', undrawn[0][16:20])[0]} wide" in undrawn[1]


@pytest.mark.parametrize(("books", "left"), [(1_500_000, set()), (1, {"Library"})])
def test_only_a_heavy_page_is_dropped_between_journeys(books, left, serve):
    async def frees(tab, do):
        await tab.free_memory()
        between = await tab.look()
        return between.words, await do(Step.navigate(app.url))

    shelf = f"window.shelf = Array.from({{length: {books}}}, (_, number) => ({{number, due: [number]}})); get('/api/seats');"
    app = serve({"GET /": page(SAY, shelf), "GET /api/seats": data(9)})
    between, again = in_a_tab(app, frees)
    assert between == left
    assert [each.endpoint for each in again.exchanges if each.succeeded] == ["GET /", "GET /api/seats"]


def test_every_endpoint_gets_a_verdict_before_any_gets_a_second(serve, tmp_path):
    shows = "get('/api/{}').then(say, () => say('That failed.'))".format
    buttons = "".join(f'<button onclick="{shows(name)}">Show {name}</button>' for name in ("seats", "hours"))
    on_a_timer = "const timer = setInterval(() => { clearInterval(timer); get('/api/seats').catch(() => {}); }, 20);"
    app = serve({"GET /": page(SAY + buttons, on_a_timer), "GET /api/*": data("Nine or more")})
    sweep(app, tmp_path, "503", "drop")
    ended = [each["result"] for each in events_in(tmp_path) if each["event"] == "experiment_finished"]
    assert {each["endpoint"] for each in ended[:2]} == {"GET /api/seats", "GET /api/hours"}


def test_a_chart_is_read_by_a_few_of_its_like_shapes_and_all_of_its_words(serve):
    bars = "".join(f'<rect class="bar" x="{at % 300}" width="1" height="40"/>' for at in range(15_000))
    labels = "".join(f'<text x="{at * 30}" y="60">{letter * 4}</text>' for at, letter in enumerate("abcdefghij"))
    app = serve({"GET /": page(f"<svg>{bars}{labels}</svg><button>Renew</button>")})

    async def read(tab, _):
        return await tab.look(), await tab.survey()

    view, screen = in_a_tab(app, read)
    assert {"aaaa", "jjjj", "Renew"} <= view.words
    assert not screen.is_cut


@pytest.mark.parametrize(("says", "found"), [("", ["silent_failure"]), ("The loans could not be loaded.", [])])
@pytest.mark.slow
def test_a_read_behind_a_link_that_is_gone_is_faulted_at_its_address(says, found, serve, tmp_path):
    source = f"""const show = () => get('/api/loans').then(say, () => say('{says}'));
      if (location.pathname === '/loans') show();
      onclick = event => {{ if (event.target.id) {{ history.pushState(0, '', '/loans'); event.target.remove(); show(); }} }};"""

    def inbox(_):
        notice = "" if "GET /api/loans" in app.calls else '<button id="notice">One new notice</button>'
        return page(SAY + notice, source)

    app = serve({
        "GET /": page('<a href="/inbox">Inbox</a>'),
        "GET /inbox": inbox,
        "GET /loans": page(SAY, source),
        "GET /api/loans": data("Two books are due on Monday"),
    })  # fmt: skip
    result, cells, _ = sweep(app, tmp_path, "503")
    assert (types_of(result), cells) == (found, {("GET /api/loans", "503"): "failed" if found else "handled"})


def test_a_step_waits_for_the_start_of_a_script_that_it_has_loaded(serve, monkeypatch):
    monkeypatch.setattr(traffic, "_SCRIPT_START_MS", 3000)
    late = """const channel = new BroadcastChannel('turns'), other = new BroadcastChannel('turns'), start = Date.now();
      other.onmessage = () => Date.now() - start < 200 ? channel.postMessage(0) : fetch('/api/loans'); channel.postMessage(0);"""
    app = serve({
        "GET /": page("<button onclick=\"import('/loans.js')\">Loans</button>"),
        "GET /loans.js": script(late),
        "GET /api/loans": data("Two books"),
    })  # fmt: skip

    async def click(_, do):
        return [each.endpoint for each in (await do(Step(action_type="click", selector="button"))).asked]

    assert in_a_tab(app, click) == ["GET /loans.js", "GET /api/loans"]


FRAME_BY_FRAME = {
    "transition": "requestAnimationFrame(() => requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(end, 250))))",
    "script's animation": "const start = Date.now(); (function on() { Date.now() - start < 400 ? requestAnimationFrame(on) : end() })()",
    "animation that never ends": "(function on() { requestAnimationFrame(on) })(); end()",
}


@pytest.mark.parametrize("skips", [True, False])
@pytest.mark.parametrize("name", FRAME_BY_FRAME)
@pytest.mark.slow
def test_a_step_waits_for_what_it_does_frame_by_frame(name, skips, serve):
    source = f"const end = () => get('/api/loans'); one('button').onclick = () => {{ {FRAME_BY_FRAME[name]} }};"
    app = serve({"GET /": page("<button>Loans</button>", source), "GET /api/loans": data("Two books")})

    async def click(tab, _):
        step = await tab.act(Step(action_type="click", selector="button"), 3000)
        return await tab.waiter.settle(10_000), [each.endpoint for each in step.asked]

    assert in_a_tab(app, click, skips=skips) == (True, ["GET /api/loans"])


IN_SLICES = """const {port1, port2} = new MessageChannel(); let left = SLICES;
  port1.onmessage = () => { for (const end = performance.now() + 5; performance.now() < end;);
    if (left-- > 0) port2.postMessage(0); else say('Done'); }; port2.postMessage(0);"""
BY_XHR = "const r = new XMLHttpRequest(); r.open('GET', '/late'); r.onload = () => say('Done'); r.send();"


def error_with_a_late_body(_):
    def body():
        yield "Out of"
        time.sleep(0.6)  # as on a busy machine, where the page gets to read it late
        yield " order"

    return Answer(body(), 503, "application/json")


def words_after(handler, serve):
    async def work(tab, do):
        await do(Step(action_type="click", selector="button"))
        return (await tab.look()).words

    start = page(f"{SAY}<button>Go</button>", f"one('button').onclick = () => {{ {handler} }}")
    return in_a_tab(serve({"GET /": start, "GET /late": error_with_a_late_body}), work)


@pytest.mark.parametrize(
    "handler",
    [IN_SLICES.replace("SLICES", "150"), "fetch('/late').then(r => r.text()).then(() => say('Done'))", BY_XHR],
    ids=["long work in slices", "the body of an error", "the same by XMLHttpRequest"],
)
def test_a_step_lasts_as_long_as_the_page_is_at_work(handler, serve):
    assert "Done" in words_after(handler, serve)


def test_a_page_that_never_rests_is_not_waited_for(serve):
    endless = "const {port1, port2} = new MessageChannel(); (port1.onmessage = () => port2.postMessage(0))();"

    async def work(tab, _):
        return await tab.waiter.settle(5000)

    assert in_a_tab(serve({"GET /": page(SAY, endless)}), work)


def test_two_parts_that_each_try_again_are_watched_to_their_end(serve, tmp_path):
    source = """const load = (pause = 1000) => get('/api/seats').then(say, () =>
      pause > 8000 ? say('That failed.') : setTimeout(() => load(2 * pause), pause)); say('Loading'); load(); load();"""
    app = serve({"GET /": page(SAY, source), "GET /api/seats": data("Nine seats are free")})
    [cell] = sweep(app, tmp_path, "503")[0].summary.experiments
    assert (cell.outcome, cell.note) == ("handled", "it said “That failed.”")


@pytest.mark.slow
def test_a_page_that_is_slow_to_draw_has_not_waited_for_a_request_beside_it(serve, tmp_path):
    work = IN_SLICES.replace("SLICES", "750").replace("Done", "The reading room is open until eight in the evening")
    start = page(f"{SAY}<button>Show hours</button>", f"one('button').onclick = () => {{ get('/api/ping'); {work} }}")
    app = serve({"GET /": start, "GET /api/ping": data("Here")})
    assert sweep(app, tmp_path, "delay")[1] == {("GET /api/ping", "delay"): "handled"}
