"""The explorer gets to what real apps hide. Each app requests /reached once it has."""

import json
import re
from dataclasses import replace

import pytest

from abe.config.loading import settings_from
from abe.model.odd_values import UNCLOSED
from abe.model.steps import Step
from abe.redaction import Redactor
from abe.runtime.budget import Budget
from abe.runtime.runtime import open_runtime
from tests import shared_driver
from tests.kit import Answer, data, events_in, explore, page, script, types_of

HIT = "fetch('/reached')"
OBSTACLES = {
    "shadow DOM": page(
        "<div id=host></div>",
        f"const root = host.attachShadow({{mode: 'open'}}); root.innerHTML = '<button>Go</button>'; root.firstChild.onclick = () => {HIT};",
    ),
    "frame": page(f"""<iframe srcdoc="<button onclick=&quot;{HIT}&quot;>Go</button>"></iframe>"""),
    "hover menu": page(
        f'<style>li b{{display:none}}li:hover b{{display:block}}</style><ul><li>More<b onclick="{HIT}">Go</b></li></ul>'
    ),
    "delegated handler": page(
        '<span style="cursor:pointer">Go</span>',
        f"document.addEventListener('click', e => e.target.matches('span') && {HIT});",
    ),
    "delegated double click": page(
        "<ul><li><label>Emma</label></li></ul>",
        f"addEventListener('dblclick', e => e.target.matches('label') && {HIT});",
    ),
    "button that moves as the mouse comes": page(
        f'<p style="margin:0"></p><button onclick="{HIT}">Go</button>',
        "addEventListener('mousemove', () => { one('p').style.height = '200px'; }, {once: true});",
    ),
    "contenteditable": page(
        '<div contenteditable style="height:3em"></div>', f"one('div').oninput = e => e.target.textContent && {HIT};"
    ),
    "custom dropdown": page(
        '<div role="combobox" onclick="list.hidden = false">Pick</div>'
        f'<ul id="list" hidden><li role="option" onclick="{HIT}">Maps</li></ul>'
    ),
    "custom dropdown whose last option is sent with its form": page(
        '<form><div role="combobox" onclick="list.hidden = false">Maps</div><button>Send</button></form><ul id="list" hidden>'
        + "".join(f'<li role="option">{name}</li>' for name in ("Maps", "Music", "Verse"))
        + "</ul>",
        f"""list.onclick = e => {{ one('div').textContent = e.target.textContent; list.hidden = true; }};
        one('form').onsubmit = e => {{ e.preventDefault(); one('div').textContent === 'Verse' && {HIT}; }};""",
    ),
    "slider that takes only keys": page(
        f"""<div role="slider" tabindex="0" onkeydown="event.key === 'ArrowRight' && {HIT}">20</div>"""
    ),
    "screen that a timer draws, on every visit": page(
        "<nav></nav>",
        f"""setTimeout(() => {{ one('nav').innerHTML =
          location.search ? `<button onclick="{HIT}">Go</button>` : '<a href="/?on">On</a>'; }}, 500);""",
    ),
    "consent dialog that speaks of deleting data": page(
        f'<dialog>Delete all cookies whenever you like. <button onclick="{HIT}">Fine</button></dialog>',
        "one('dialog').showModal();",
    ),
    "cookie wall on every page": page(
        '<a href="/?a">A</a> <a href="/b">B</a> <button onclick="this.after(Object.assign(document.createElement(\'button\'), '
        f"{{textContent: 'Go', onclick: () => {HIT}}}))\">More</button>"
        '<div style="position:fixed;inset:0;background:#fff"><button onclick="parentNode.remove()">Vale</button></div>'
    ),
    "infinite scroll": page('<p style="height:4000px">List</p>', f"onscroll = () => scrollY > 3000 && {HIT};"),
    "third batch of a list that scrolls in a panel": page(
        '<div style="height:200px;overflow:auto"><p style="height:900px">1 new book</p></div>',
        """let batch = 0; one('div').onscroll = async () => {
          await fetch(++batch < 3 ? '/batch/' + batch : '/reached');
          one('div').insertAdjacentHTML('beforeend', '<p style="height:900px">More</p>'); };""",
    ),
    "option of the first of three stages": page(
        "<form></form>",
        f"""const stages = ['<select name="who"><option>child<option>adult</select>', '<input name="hour" type="time" required>', '<input name="day" type="week" required>'];
        const entered = {{}}, draw = () => {{ one('form').innerHTML = stages.length ? stages.shift() + '<button>On</button>' : ''; }};
        one('form').onsubmit = e => {{ e.preventDefault(); Object.assign(entered, Object.fromEntries(new FormData(e.target)));
          if (entered.day && entered.who === 'adult') {HIT}; draw(); }}; draw();""",
    ),
    "date that can only be picked": page(
        '<form><input name="who" type="time"><input name="day" readonly><button>Book</button></form><p hidden>'
        + "".join(f'<span class="day" style="cursor:pointer">{day}</span> ' for day in (1, 2, 3)),
        f"""const day = one('[readonly]'); day.onclick = () => {{ one('p').hidden = false; }};
        one('p').onclick = e => {{ day.value = e.target.textContent; one('p').hidden = true; }};
        one('form').onsubmit = e => {{ e.preventDefault(); day.value && {HIT}; }};""",
    ),
    "checkout that shows once the cart holds something": page(
        '<nav><a href="/cart">Cart</a></nav><main></main>',
        f"""const add = `<a href="/">Shelf</a> <button onclick="post('/add').then(() => localStorage.cart = 1)">Add</button>`;
        one('main').innerHTML = {{'/': '<a href="/book">Emma</a>', '/book': add}}[location.pathname] ??
          (localStorage.cart ? `<button onclick="{HIT}">Pay</button>` : 'Empty');""",
    ),
    "form whose action is a function": page(
        """<form action="javascript:throw new Error('no')"><input name="a" type="number" max="None" required><button>On</button></form>""",
        f"one('form').onsubmit = e => {{ e.preventDefault(); {HIT}; }};",
    ),
    "control that comes after an event stream": page(
        "<button>Ask</button><p></p>",
        f"""one('button').onclick = () => {{ const events = new EventSource('/stream'); events.onmessage = e => {{
          if (e.data === 'b') {{ events.close(); one('p').innerHTML = `<b onclick="{HIT}">Keep</b>`; }} }}; }};""",
    ),
    "tick icon far from the editor that a menu opens": page(
        "<header></header><button>⋯</button><ul></ul><main></main>",
        f"""one('button').onclick = () => {{ one('ul').innerHTML = '<li role="menuitem">Muokkaa</li>'; }};
        one('ul').onclick = () => {{ one('ul').innerHTML = ''; one('header').innerHTML = '<button class="icon-check">&nbsp;</button>';
          one('main').innerHTML = '<div><p><span><b><i><u><textarea>Old</textarea></u></i></b></span></p></div>';
          one('header button').onclick = () => one('textarea').value !== 'Old' && {HIT}; }};""",
    ),
    "long document that is added to, under a Save that wakes": page(
        f"<div><p contenteditable>{'Keep quiet in the reading room. ' * 9}</p><button disabled>Tallenna</button></div>",
        f"""const first = one('p').textContent.trim(); one('p').oninput = () => {{ one('button').disabled = false; }};
        one('button').onclick = () => one('p').textContent.startsWith(first) ? {HIT} : lost();""",
    ),
    "form that wants a plain name and does not say so": page(
        '<form><input name="shelf"><button>On</button></form><p role="alert"></p>',
        f"""one('form').onsubmit = e => {{ e.preventDefault();
          if (/^[a-z]{{6,}}$/.test(one('input').value)) {HIT}; else one('p').textContent = 'Ei käy'; }};""",
    ),
    "form that sleeps until a row is ticked": page(
        '<table><tr><td><input type="checkbox" aria-label="Emma"></table>'
        '<details><summary>Lend</summary><form><input name="to" required><button disabled>On</button></form></details>',
        f"""one('td input').onchange = e => {{ one('button').disabled = !e.target.checked; }};
        one('form').onsubmit = e => {{ e.preventDefault(); {HIT}; }};""",
    ),
    "list of links that saves when it is left": page(
        '<div tabindex="0" class="dropdown" onclick="list.hidden = false">Tags</div>'
        '<div id="list" role="listbox" hidden><a href="/?tag=old">old</a> <a href="/?tag=rare">rare</a></div>',
        f"""list.onclick = e => {{ e.preventDefault(); list.dataset.has = 1; one('.dropdown').focus(); }};
        onkeydown = e => e.key === 'Tab' && list.dataset.has && {HIT};""",
    ),
    "list with a search field that saves when it closes": page(
        '<div tabindex="0" class="dropdown" onclick="list.hidden = false">Tags</div>'
        '<div id="list" hidden><div role="listbox"><a href="/?tag=old">old</a> <a href="/?tag=rare">rare</a></div></div>',
        f"""list.onclick = e => {{ e.preventDefault(); list.dataset.has = 1; }};
        onkeydown = e => e.key === 'Escape' && list.dataset.has && {HIT};""",
    ),
    "Save that has work only after a choice in a dialog": page(
        "<p><button onclick=\"one('dialog').showModal()\">Add block</button></p><dialog><button>Picture</button></dialog>"
        '<header><button id="save">Save</button></header>',
        f"""one('dialog button').onclick = () => {{ one('dialog').close(); one('p').after(document.createElement('hr')); }};
        save.onclick = () => one('hr') && {HIT};""",
    ),
    "action that is parked outside the page until its row is hovered": page(
        "<style>td b{position:relative;left:-9999em}tr:hover b{position:static}</style>"
        f'<table><tr><td>Emma <b onclick="{HIT}">Go</b></table>'
    ),
    "closed menu that is only transparent": page(
        f"""<p><button onclick="one('ul').style = ''">Tools</button></p>
        <ul style="opacity:0;pointer-events:none"><li><button onclick="{HIT}">Archive</button></ul>"""
    ),
    "Save in the header of a page whose form has none": page(
        f"""<header><button onclick="one('input').value !== 'Emma' && {HIT}">Save</button></header>
        <main><form onsubmit="return false"><input name="title" value="Emma"><input name="by" value="Austen"></form></main>"""
    ),
    "custom list with a search in it, for a select that is required": page(
        '<form><input name="title" type="time"><div role="combobox" onclick="list.hidden = false">Shelf'
        '<select hidden required><option></option><option>maps</option></select><div id="list" hidden><input>'
        '<p role="option">Maps</p></div></div><button>On</button></form>',
        f"""one('[role=option]').onclick = e => {{ e.stopPropagation(); one('select').value = 'maps'; list.hidden = true; }};
        one('form').onsubmit = e => {{ e.preventDefault(); {HIT}; }};""",
    ),
    "field that opens its picker when it gets the focus": page(
        '<form><input type="date" onfocus="showPicker()" required><button>On</button></form>',
        f"one('form').onsubmit = e => {{ e.preventDefault(); {HIT}; }};",
    ),
    "hash route": page('<a href="#/maps">Maps</a>', f"onhashchange = () => {HIT};"),
    "file input": page(f'<input type="file" accept="image/*" hidden onchange="files[0].size && {HIT}">'),
    "popup": page("<button onclick=\"window.open('/popup')\">Open</button>"),
    "print and prompt": page(f"<button onclick=\"print(); prompt('Name') && {HIT}\">Go</button>"),
    "field that an option reveals": page(
        """<form><select name="way" onchange="one('label').hidden = value !== 'post'"><option>mail<option>phone<option>post</select>
        <label hidden>Code <input name="code" pattern="[A-Z]{2}-\\d{3}"></label><button>Send</button></form>""",
        f"one('form').onsubmit = e => {{ e.preventDefault(); one('input').value && {HIT}; }};",
    ),
    "limits of numbers and dates": page(
        """<form><input type="number" min="10" max="50" step="5" required><input type="date" max="2001-01-01" required>
        <input minlength="20" required><input type="radio" name="r" required><button>Send</button></form>""",
        f"one('form').onsubmit = e => {{ e.preventDefault(); {HIT}; }};",
    ),
}


# These lead to pages of their own.
ALONE = [
    "screen that a timer draws, on every visit",
    "cookie wall on every page",
    "checkout that shows once the cart holds something",
]
TOGETHER = [name for name in OBSTACLES if name not in ALONE]
OTHERS = {
    "GET /popup": page(f'<button onclick="opener && {HIT}">Go</button>'),
    "GET /reached": Answer(),
    "POST /add": data(1),
    "GET /stream": lambda _: Answer(
        iter(["data: a\n\n", *("" for _ in range(4)), "data: b\n\n"]), kind="text/event-stream"
    ),
    "GET /batch/*": Answer(),
}


@pytest.mark.parametrize("name", ALONE)
def test_gets_past(name, serve, tmp_path):
    app = serve({**OTHERS, "GET /*": OBSTACLES[name]})
    assert types_of(explore(app, tmp_path, writes="all", maxActions=30)) == []
    assert "GET /reached" in app.calls


@pytest.mark.parametrize("names", [TOGETHER[at::3] for at in range(3)], ids=range(3))
@pytest.mark.slow
def test_gets_past_several(names, serve, tmp_path):
    pages = {"/" + re.sub(r"\W", "", name): name for name in names}
    routes = {
        f"GET {path}": replace(
            OBSTACLES[name],
            body=OBSTACLES[name].body.replace("/reached", f"/reached{path}").replace("/popup", f"/popup{path}"),
        )
        for path, name in pages.items()
    }
    popup = lambda asked: page(f"<button onclick=\"opener && fetch('/reached{asked.path[6:]}')\">Go</button>")  # noqa: E731
    app = serve({**OTHERS, **routes, "GET /popup/*": popup, "GET /reached/*": Answer(), "GET /": page("Hello")})
    assert types_of(explore(app, tmp_path, maxActions=180, startPaths=list(pages))) == []
    assert [name for path, name in pages.items() if f"GET /reached{path}" not in app.calls] == []


def test_endless_families_are_sampled_but_three_members_are_tried(serve, tmp_path):
    def month(asked):
        number = int(asked.path.split("/")[-1])
        return page(f'<a href="/month/{number + 1}">Next</a><button onclick="fetch(\'/used/{number}\')">Print</button>')

    app = serve({"GET /": page('<a href="/month/1">Calendar</a>'), "GET /month/*": month, "GET /used/*": Answer()})
    result = explore(app, tmp_path)
    assert result.summary.stop_reason == "nothing new was left to try"
    assert len({call for call in app.calls if "/used/" in call}) >= 3
    assert len({call for call in app.calls if "/month/" in call}) <= 8


@pytest.mark.slow
def test_facets_that_stack_up_in_the_path_do_not_take_the_budget(serve, tmp_path):
    def facets(asked):
        return page(" ".join(f'<a href="{asked.path}/{word}">{word}</a>' for word in ("old", "new", "red", "thin")))

    app = serve({
        "GET /": page('<a href="/books">Books</a> <a href="/about">About</a>'),
        "GET /books*": facets,
        "GET /about": page('<a href="/branches">Branches</a>'),
        "GET /branches": page('<a href="/hours">Hours</a>'),
        "GET /hours": page("Nine to six"),
    })  # fmt: skip
    for seed in (1, 2):
        app.asked.clear()
        explore(app, tmp_path, maxActions=25, seed=seed)
        assert "GET /hours" in app.calls


@pytest.mark.slow
def test_a_control_that_only_seems_to_open_a_task_is_not_tried_first_on_every_page(serve, tmp_path):
    rooms = ["maps", "music", "poems", "plays", "verse"]
    menu = "<nav>" + " ".join(f'<a href="/{room}">{room}</a>' for room in rooms) + "</nav>"
    buttons = """<p class="news"><button onclick="fetch('/news')">New arrivals</button></p>
      <p class="tools"><button onclick="one('form').hidden = false">New shelf</button></p>
      <form hidden onsubmit="post('/save' + location.pathname); hidden = true; return false"><input name="name"><button>Save</button></form>"""
    app = serve({"GET /news": Answer(), "POST /save/*": data(1), "GET /": page(menu), "GET /*": page(menu + buttons)})
    explore(app, tmp_path, writes="all", maxActions=32)
    calls = [f"{each.method} {each.path}" for each in app.asked]
    until_all_are_saved = calls[: max(calls.index(f"POST /save/{room}") for room in rooms)]
    assert 1 <= until_all_are_saved.count("GET /news") <= 2


def test_a_page_is_reached_by_its_link_where_that_loads_nothing(serve, tmp_path):
    source = """const draw = () => { const room = location.pathname.slice(1) || 'hall';
      one('main').innerHTML = ['Map', 'Plan'].map(name => `<p class="${name}"><button onclick="fetch('/api/${room}/${name}')">${name}</button>`).join(''); };
    one('nav').onclick = event => { event.preventDefault(); history.pushState(0, '', event.target.href); draw(); }; draw();"""
    menu = '<nav><a href="/">Hall</a> <a href="/maps">Maps</a> <a href="/music">Music</a></nav><main></main>'
    app = serve({"GET /api/*": Answer(), "GET /*": page(menu, source)})
    explore(app, tmp_path, maxActions=14)
    assert len({each for each in app.calls if "/api/" in each}) == 6
    assert sum("text/html" in each.headers.get("accept", "") for each in app.asked) <= 3


def test_the_button_that_has_finished_a_task_is_not_pressed_again(serve, tmp_path):
    body = """<p><button onclick="one('#save').disabled = false">Rotate</button></p>
      <div><button id="save" disabled onclick="post('/save'); disabled = true">Save</button></div>"""
    app = serve({"GET /": page(body), "POST /save": data(1)})
    explore(app, tmp_path, writes="all")
    assert sum(each.path == "/save" for each in app.asked) == 1


def test_pointer_does_not_rest_on_the_next_pages_link(serve, tmp_path):
    source = """onclick = event => { event.preventDefault(); history.pushState(0, '', event.target.href);
      one('p').innerHTML = '<a href="mailto:a@example.com">Write to us</a>';
      setTimeout(() => fetch(one('a').matches(':hover') ? '/hovered' : '/clear'), 300); };"""
    app = serve({"GET /": page('<p><a href="/staff">Staff</a></p>', source), "GET /*": Answer()})
    explore(app, tmp_path)
    assert app.calls == {"GET /", "GET /clear"}


def test_text_that_is_edited_in_place_is_found_again_once_it_has_changed(serve, tmp_path):
    names = ["Maps"]

    def home(_):
        source = """one('span').onclick = () => { one('p').innerHTML = '<input>';
          one('input').onkeydown = e => e.key === 'Enter' && post('/name', e.target.value).finally(() => location.reload()); };"""
        return page(f'<p><span class="editable">Shelf {len(names) * "x"}</span></p>', source)

    app = serve({"GET /": home, "POST /name": lambda asked: names.append(asked.body) or data(1)})
    assert explore(app, tmp_path, writes="all").summary.coverage.journeys_skipped == 0
    assert any(len(name) > 1000 for name in names)


def test_form_is_sent_by_the_button_in_its_dialogs_footer(serve, tmp_path):
    dialog = """<div role="dialog"><form onsubmit="return false"><input name="a"><input name="b"><input name="c"></form>
      <footer><button onclick="post('/shelves', [...one('form')].map(each => each.value))">Speichern</button></footer></div>"""
    app = serve({"GET /": page(dialog), "POST /shelves": data(1)})
    explore(app, tmp_path, maxActions=40)
    sent = [json.loads(each.body) for each in app.asked if each.method == "POST"]
    assert any(all(values) and UNCLOSED in values for values in sent)


def test_a_workers_script_is_not_waited_for(serve):
    app = serve({"GET /": page("Hello", "new SharedWorker('/worker.js');"), "GET /worker.js": script("")})

    async def settles():
        settings = settings_from({"url": app.url})
        async with open_runtime(settings, Budget(60), Redactor(settings)) as runtime, runtime.driver.tab() as tab:
            await runtime.perform(tab, Step.navigate(app.url), 0, "baseline")
            await runtime.perform(tab, Step.navigate(app.url), 0, "baseline")
            return tab.traffic.pending(0), runtime.driver.setup.habits.long_polls

    assert shared_driver.run(settles()) == ([], set())
    assert "GET /worker.js" in app.calls


@pytest.mark.slow
def test_odd_values_in_the_menus_filter_are_tried_on_the_start_page(serve, tmp_path):
    links = " ".join(f'<a href="/{name}">{name}</a>' for name in ("help", "terms", "staff", "hours"))
    menu = page(f'<header>{links}<form><input name="find"></form></header>')

    def home(asked):
        return page("Oops", status=500) if "<" in asked.query.get("find", "") else menu

    assert types_of(explore(serve({"GET /": home, "GET /*": menu}), tmp_path)) == ["http_error"]


def test_records_that_go_by_name_fail_as_one_and_kinds_as_two(serve, tmp_path):
    def buttons(base, names):
        return "".join(f"""<button onclick="fetch('{base}/{name}')">{name}</button>""" for name in names.split())

    home = page(
        f"<ul>{buttons('/api/authors', 'austen borges camus')}</ul><ol>{buttons('/api', 'maps music verse')}</ol>"
    )
    broken = Answer("", 500)
    app = serve({"GET /": home, "GET /api/authors/*": broken, "GET /api/m*": broken})
    assert types_of(explore(app, tmp_path)) == ["http_error"] * 3


def test_edited_address_counts_only_for_a_server_error(serve, tmp_path):
    def listing(asked):
        status = 500 if asked.query["sort"] not in ("title", "") else 404 if asked.query["page"] != "1" else 200
        return page("<h1>Shelf</h1>", status=status)

    query = f"from={'hall-' * 20}&sort=title&page=1"
    links = "".join(f'<a href="/shelf/{name}?{query}">{name}</a> ' for name in ("maps", "music"))
    result = explore(serve({"GET /": page(links), "GET /shelf/*": listing}), tmp_path)
    assert types_of(result) == ["http_error"]
    assert result.reports[0].reproduction.steps[-1].edited
    assert " with sort=" in result.reports[0].anomaly.description


def test_settings_give_start_paths_values_viewport_and_journeys(serve, tmp_path):
    form = page('<form method="post"><label>Card <input name="card"></label><button>Lend</button></form>')
    app = serve({"GET /": page("<p>Hello</p>", "fetch('/width/' + innerWidth)"), "* /desk": form, "* /*": form})
    steps = [{"goto": "/own"}, {"fill": "role=textbox", "value": "mine"}, {"click": "text=Lend"}]
    explore(
        app,
        tmp_path,
        writes="all",
        startPaths=["/desk"],
        fields={"Card": "L-77"},
        viewport="400x700",
        journeys=[{"steps": steps}],
    )
    posts = [(each.path, each.form["card"]) for each in app.asked if each.method == "POST"]
    assert posts[0] == ("/own", "mine")
    assert {card for path, card in posts if path == "/desk"} == {"L-77"}
    assert "GET /width/400" in app.calls


@pytest.mark.slow
def test_seed_decides_the_actions(serve, tmp_path):
    app = serve({"GET /*": page("".join(f'<a href="/{name}">{name}</a> <button>{name}</button>' for name in "abcdef"))})

    def actions(seed, name):
        explore(app, tmp_path / name, seed=seed, maxActions=10)
        return [
            (each["type"], each.get("selector"), each["url"]) for each in events_in(tmp_path / name) if "pass" in each
        ]

    first = actions(1, "first")
    assert len(first) == 10
    assert first == actions(1, "again") != actions(2, "other")
