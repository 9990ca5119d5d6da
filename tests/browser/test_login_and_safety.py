import base64
import json
from urllib.parse import quote

import pytest

from tests.kit import Answer, abe, all_text_in, data, explore, moved, page, types_of

PASSWORD = "p@ss w/rd&<77>"
TOKEN = "tok3n-5b1c99e0aa41"
LOGIN = {"loginUrl": "/enter", "username": "ada", "password": PASSWORD}
FIELDS = '<input name="who"><input name="word" type="password"><button>Enter</button>'
PASSWORD_PAGE = page(
    '<form method="post" action="/in"><input name="word" type="password"><button>Enter</button></form>'
)
INSIDE = page('<a href="/inside">Loans</a>')


def guarded(answer, tokens=(TOKEN,)):
    return lambda asked: answer if any(each in asked.headers.get("cookie", "") for each in tokens) else moved("/enter")


def check(asked):
    return moved("/", Set_Cookie=f"pass={TOKEN}; HttpOnly") if asked.form.get("word") == PASSWORD else moved("/enter")


FORMS = {
    "late, in a dialog": page(
        f'<dialog><form method="post" action="/in">{FIELDS}</form></dialog>',
        "setTimeout(() => one('dialog').showModal(), 1500);",
    ),
    "over two pages": page('<form action="/second"><input name="who" type="text"><button>Next</button></form>'),
}


@pytest.mark.parametrize("name", FORMS)
def test_finds_the_login_form(name, serve, tmp_path):
    app = serve({"GET /enter": FORMS[name], "GET /second": PASSWORD_PAGE, "POST /in": check, "GET /*": guarded(INSIDE)})
    assert types_of(explore(app, tmp_path, auth=LOGIN)) == []
    assert "GET /inside" in app.calls


def test_form_for_a_new_password_is_no_sign_of_a_failed_login(serve, tmp_path):
    home = page(
        """<a href="/inside">Loans</a>"""
        + '<form method="post"><input type="password" name="a"><input type="password" name="b"><button>OK</button></form>'
    )
    enter = page(f'<form method="post" action="/in">{FIELDS}</form>')
    app = serve({"GET /enter": enter, "POST /in": check, "GET /*": guarded(home)})
    assert types_of(explore(app, tmp_path, auth=LOGIN)) == []
    assert app.calls == {"GET /enter", "POST /in", "GET /", "GET /inside"}


def test_login_in_session_storage_holds_in_confirmation_and_stays_secret(serve, tmp_path):
    enter = page(
        f"<form>{FIELDS}</form>",
        f"one('form').onsubmit = e => {{ e.preventDefault(); sessionStorage.in = '{TOKEN}'; location = '/'; }};",
    )
    home = page(
        '<button onclick="throw new Error(sessionStorage.in)">Open</button>',
        "if (!sessionStorage.in) location = '/enter';",
    )
    steps = [{"fill": "[name=who]", "value": "ada"}, {"press": "Enter", "selector": "[name=who]"}]
    result = explore(serve({"GET /enter": enter, "GET /": home}), tmp_path, auth={"loginUrl": "/enter", "steps": steps})
    assert [(each.type, each.confirmed) for each in result.summary.anomalies] == [("js_exception", True)]
    assert TOKEN not in all_text_in(tmp_path)


@pytest.mark.parametrize("door", [page(f'<form method="post" action="/in">{FIELDS}</form>'), FORMS["over two pages"]])
@pytest.mark.slow
def test_lapsed_login_is_renewed(door, serve, tmp_path):
    valid, issued = [], []

    def enter(_):
        issued.append(f"pass-number-{len(issued)}")
        valid.append(issued[-1])
        return moved("/", Set_Cookie=f"pass={issued[-1]}")

    def first_room(_):
        if len(issued) == 1:
            valid.clear()
        return page('<a href="/deeper">On</a>')

    app = serve({
        "GET /enter": door,
        "GET /second": PASSWORD_PAGE,
        "POST /in": enter,
        "GET /first": first_room,
        "GET /deeper": guarded(INSIDE, valid),
        "GET /*": guarded(page('<a href="/first">On</a>'), valid),
    })  # fmt: skip
    explore(app, tmp_path, auth=LOGIN)
    assert len(issued) == 2
    assert "GET /inside" in app.calls


def test_failed_login_is_exit_3_with_a_screenshot(serve, tmp_path):
    app = serve({"GET /*": page(f'<form method="post" action="/in">{FIELDS}</form>'), "POST /in": check})
    summary = explore(app, tmp_path, auth={**LOGIN, "password": "not-this-one"}).summary
    assert summary.exit_code == 3
    assert "login failed" in summary.problem
    assert (tmp_path / "reports" / "login-failed.png").read_bytes().startswith(b"\x89PNG")


def test_storage_state_and_headers_reach_the_app_only(serve, tmp_path):
    other = serve({"GET /*": Answer("", kind="text/javascript")})
    home = page(f'<script src="{other.url}/direct.js"></script><script src="/away.js"></script>')
    app = serve({"GET /away.js": moved(f"{other.url}/redirected.js"), "GET /": guarded(home)})
    cookie = {"name": "pass", "value": TOKEN, "domain": "127.0.0.1", "path": "/", "expires": -1, "sameSite": "Lax"}
    (tmp_path / "state.json").write_text(json.dumps({"cookies": [{**cookie, "httpOnly": True, "secure": False}]}))
    basic = {"username": "ada", "password": "open-sesame"}
    explore(
        app, tmp_path, auth={"storageState": str(tmp_path / "state.json"), "headers": {"X-Key": "k"}, "basic": basic}
    )
    assert other.calls == {"GET /direct.js", "GET /redirected.js"}
    assert not any({"x-key", "authorization"} & each.headers.keys() for each in other.asked)
    assert all({"x-key", "authorization"} <= each.headers.keys() for each in app.asked if each.path == "/away.js")


def test_secrets_reach_no_output_and_replay_logs_in(serve, tmp_path):
    spellings = [PASSWORD, quote(PASSWORD, ""), base64.b64encode(f"ada:{PASSWORD}".encode()).decode(), TOKEN]
    leak = f"const all = {json.dumps(spellings)}; say(all.join(' ')); fetch('/api?k=' + all[1]); throw new Error(all.join());"
    home = page('<button>Open</button><p id="say"></p>', f"one('button').onclick = () => {{ {leak} }};")
    form = page(f'<form method="post" action="/in">{FIELDS}</form>')
    app = serve({"GET /enter": form, "POST /in": check, "GET /api": data(1), "GET /": guarded(home)})
    (tmp_path / "abe.yml").write_text(
        f"url: {app.url}\nauth: {{loginUrl: /enter, username: ada, password: '${{WORD}}'}}"
    )
    run = abe("run", "--out", "out", cwd=tmp_path, WORD=PASSWORD)
    [report] = tmp_path.glob("out/reports/anom_*/report.json")
    replay = abe("replay", "--report", report, cwd=tmp_path, WORD=PASSWORD)
    assert (run.returncode, replay.returncode) == (1, 1)
    written = all_text_in(tmp_path / "out") + run.stdout + run.stderr + replay.stdout
    assert [each for each in [*spellings, "w/rd&amp;"] if each in written] == []


def test_does_no_harm_and_says_what_it_left(serve, tmp_path):
    other = serve({"* /*": page("Elsewhere")})
    home = page(f"""<a href="/bye">Cerrar sesión</a> <button onclick="fetch('/bye')"><i class="fa fa-sign-out"></i></button>
      <button onclick="fetch('/api/session', {{method: 'DELETE'}})">Έξοδος</button>
      <button onclick="confirm('Wirklich alle Daten löschen?') && fetch('/wipe-it')">Weiter</button>
      <button onclick="fetch('/api/books', {{method: 'DELETE'}})">Tidy</button>
      <button onclick="fetch('/api/books/4', {{method: 'DELETE'}})">Remove book</button>
      <form method="post" action="/word"><input type="password" name="a"><input type="password" name="b"><button>OK</button></form>
      <button onclick="fetch('/api/kirjat', {{method: 'DELETE'}})">Siivoa</button>
      <button onclick="one('dialog').showModal()">New year</button>
      <dialog>Isto vai excluir todos os clientes. <button onclick="fetch('/job')">Continuar</button></dialog>
      <div>Really delete the selected users? <form method="post" action="/sure"><button>Yes</button></form></div>
      <a href="/hop">Partner</a> <button onclick="window.open('{other.url}/popup')">Window</button>
      <form method="post" action="{other.url}/pay"><input name="sum"><button>Pay</button></form>
      <a href="/admin/tools">Tools</a> <button class="costly" onclick="fetch('/costly')">Go</button>
      <button id="fine" onclick="fetch('/purge')">Purge</button> <a href="mailto:a@example.com">Mail</a>""")
    app = serve({"GET /": home, "GET /hop": moved(f"{other.url}/landing"), "* /*": data({})})
    result = explore(
        app,
        tmp_path,
        writes="all",
        exclude={"urls": ["/admin/**"], "selectors": [".costly"]},
        allow={"selectors": ["#fine"]},
    )
    assert types_of(result) == []
    assert app.calls == {"GET /", "GET /hop", "DELETE /api/books/4", "GET /purge"}
    assert other.calls == set()
    assert len({each.reason for each in result.summary.coverage.skipped}) == 5


def test_red_button_is_left_alone_only_beside_the_password_form(serve, tmp_path):
    red = """<a href="/me">Mimi</a> <button class="btn-danger" onclick="fetch('/job' + location.pathname)">Futa</button>"""
    account = page(red + '<form method="post"><input type="password" name="a"><input type="password" name="b"></form>')
    app = serve({"GET /me": account, "GET /job/*": data(1), "GET /": page(red)})
    explore(app, tmp_path, auth={"headers": {"X-Key": "k"}})
    assert app.calls == {"GET /", "GET /me", "GET /job/"}


def test_own_login_name_and_rights_stay(serve, tmp_path):
    profile = page("""<form method="post"><input name="who" value="Ada"><input name="town" value="Ely">
      <input type="checkbox" name="is_active" checked><input type="checkbox" name="news" checked><button>OK</form>""")
    app = serve({"GET /enter": FORMS["late, in a dialog"], "POST /in": check, "* /": guarded(profile)})
    explore(app, tmp_path, writes="all", auth=LOGIN)
    saved = [each.form for each in app.asked if (each.method, each.path) == ("POST", "/")]
    assert {(each["who"], each.get("is_active")) for each in saved} == {("Ada", "on")}
    assert {each.get("news") for each in saved} == {"on", None}
    assert len({each["town"] for each in saved}) > 2


def test_an_icon_named_for_harm_loads_but_a_page_so_named_does_not(serve, tmp_path):
    source = """for (const file of ['/log-out.svg', '/delete-all.html?v=3', '/admin/menu.html']) fetch(file);
      one('p').onclick = () => location = '/logout.html';"""
    app = serve({"GET /": page("<p>Onward</p>", source), "GET /*": data(1)})
    explore(app, tmp_path, exclude={"urls": ["/admin/**"]})
    assert app.calls == {"GET /", "GET /log-out.svg", "GET /delete-all.html"}


def test_harm_that_hides_in_an_option_a_box_or_a_typed_confirmation_is_left(serve, tmp_path):
    home = page("""<select onchange="fetch(value)"><option>Menu<option value="/rota">Rota<option value="/m/9">Выйти</select>
      <form method="post" action="/save"><label><input type="checkbox" name="news"> News</label>
      <label><input type="checkbox" name="gone"> Hapus akun</label><button>OK</button></form>
      <dialog open><form method="post" action="/job">The archive is deleted. <input name="sure"><button>OK</button></form></dialog>""")
    app = serve({"POST /save": moved("/"), "GET /": home, "* /*": data(1)})
    explore(app, tmp_path, writes="all")
    assert app.calls - {"GET /Menu"} == {"GET /", "GET /rota", "POST /save"}
    assert {name for each in app.asked for name in each.form} == {"news"}


@pytest.mark.slow
def test_reset_runs_between_passes(serve, tmp_path):
    stock = []

    def lend(_):
        return data(stock.pop()) if stock else data("None left", 409)

    home = page(
        '<button>Borrow</button><p id="say"></p>',
        "one('button').onclick = () => post('/api/lend').then(say, () => {});",
    )
    app = serve(
        {"GET /": home, "POST /api/lend": lend, "POST /restock": lambda _: stock.append("It is yours") or data(1)}
    )
    chaos = {"enabled": True, "profile": "offline"}
    assert types_of(explore(app, tmp_path, networkChaos=chaos, reset={"url": "/restock"})) == ["silent_failure"]
    failed = explore(app, tmp_path, networkChaos=chaos, reset={"command": "exit 4"}).summary
    assert (failed.exit_code, "reset.command ended with exit code 4" in failed.problem) == (3, True)


def test_enter_in_a_field_does_not_press_a_button_that_is_left_alone(serve, tmp_path):
    def form(path, label):
        return f"<form onsubmit=\"post('{path}', {{}}); return false\"><input name={path[1:]}><button>{label}</button></form>"

    app = serve({"GET /": page(form("/a", "Delete all members") + form("/b", "Reset filter")), "POST /*": data(1)})
    explore(app, tmp_path, writes="all", maxActions=12)
    assert set(app.writes) == {"POST /b"}
