"""The form of `abe ui`. Most runs here are made up, and go on until the test ends them."""

import asyncio
import base64
import socket
import threading
from contextlib import suppress
from queue import Empty, Queue
from types import SimpleNamespace

import httpx
import pytest
import uvicorn
import yaml
from playwright.sync_api import expect

from abe import session
from abe.ci.inputs import Inputs
from abe.config.loading import load_settings
from abe.model.events import AnomalyDetected, ExperimentFinished, PhaseStarted, SessionStart
from abe.model.summary import Result
from abe.report.folder import LOGIN_SCREENSHOT, ReportFolder
from abe.ui.server import build_app
from tests.kit import all_text_in, moved, page
from tests.pages import made_up
from tests.pages.made_up import ALIAS, CART, PHONE, check_accessible, experiment, tab_to
from tests.samples import result_of


@pytest.fixture
def address(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    listener = socket.create_server(("127.0.0.1", 0))
    server = uvicorn.Server(uvicorn.Config(build_app(tmp_path), log_level="error", loop="asyncio", ws="none"))
    thread = threading.Thread(target=server.run, args=([listener],))
    thread.start()
    yield f"http://127.0.0.1:{listener.getsockname()[1]}"
    server.should_exit = True
    thread.join()


@pytest.fixture
def form(address, tab):
    tab.goto(address)
    return tab


@pytest.fixture
def run(monkeypatch, serve):
    """Put events into `next`, and last a result."""
    run = SimpleNamespace(next=Queue(), url=serve({"GET /": page("Hello")}).url)

    async def made_up_run(settings, out, listeners, stop):
        listeners[0](SessionStart(seed=settings.seed, target=settings.url))
        while not stop.done():
            with suppress(Empty):
                item = await asyncio.to_thread(run.next.get, timeout=0.02)
                if isinstance(item, Result):
                    return item
                listeners[0](item)
        return Result(result_of([], exit_code=stop.result()).summary, [], written=False)

    monkeypatch.setattr(session, "run", made_up_run)
    return run


def start(form, url):
    form.get_by_label("URL").fill(url)
    form.get_by_label("URL").press("Enter")


def choose_chaos(form, blocked="**/api/payment**"):
    form.get_by_text("Network Chaos", exact=True).click()
    form.get_by_label("Enable network chaos").check()
    form.get_by_label("Profile").select_option("Slow 3G")
    form.get_by_label("Blocked endpoints").fill(blocked)
    form.get_by_role("button", name="Add a slow endpoint").click()
    form.get_by_label("Pattern").fill("**/api/search**")
    form.get_by_label("Delay").fill("700")


def give_login(form, password):
    form.get_by_text("Login", exact=True).click()
    form.get_by_label("Username").fill("ada")
    form.get_by_label("Password").fill(password)


def opened_by(link):
    with link.page.context.expect_page() as opened:
        link.click()
    return opened.value


def download(form, path):
    with form.expect_download() as started:
        form.get_by_role("link", name="Download abe.yml").click()
    started.value.save_as(path)
    return path


def test_a_wrong_address_is_named_beside_its_field_until_it_is_corrected(form):
    field = form.get_by_label("URL")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        nobody = f"http://127.0.0.1:{closed.getsockname()[1]}"
        for typed, words in [
            (nobody, f"Nothing answers at {nobody}. Start the app, or correct the address."),
            ("http:/127.0.0.1:3000", "This has a mistyped scheme; start it with http:// or https://."),
            ("http://http://127.0.0.1:3000", "This has its scheme twice; keep one http:// or https://."),
            ("localhost;3000", "This has “;” in its host; a colon goes before the port, as in http://localhost:3000."),
        ]:
            start(form, typed)
            expect(field).to_have_accessible_description(words)
            expect(form.get_by_text(words)).to_be_in_viewport()
            field.press("Backspace")
            expect(form.get_by_text(words)).to_have_count(0)
            expect(field).not_to_have_attribute("aria-invalid", "true")
    expect(form.locator("#run")).to_be_hidden()


def test_a_login_is_used_and_stopping_at_the_start_keeps_the_earlier_findings(form, serve, tmp_path):
    made_up.write_run(tmp_path, endpoints=0)
    earlier, sent, release = all_text_in(tmp_path / "reports"), Queue(), threading.Event()

    def take_login(asked):
        sent.put(asked.form)
        release.wait(60)
        return moved("/")

    login = page('<form method="post"><input name="user"><input name="key" type="password"><button>Go</button></form>')
    give_login(form, "correct horse")
    form.get_by_label("Login page").fill("/door")
    start(form, serve({"GET /": page("Hello"), "GET /door": login, "POST /door": take_login}).url)
    assert sent.get(timeout=60) == {"user": "ada", "key": "correct horse"}
    form.get_by_role("button", name="Stop").click()
    expect(form.locator("#detail")).to_have_text("It replaced no earlier results.")
    release.set()
    assert all_text_in(tmp_path / "reports") == earlier
    assert "correct horse" not in all_text_in(tmp_path)
    results = opened_by(form.get_by_role("link", name="Open the earlier results"))
    results.locator(f"#{CART}").get_by_role("link", name="dom.html").click()
    expect(results.get_by_role("heading", name="The cart")).to_be_visible()
    assert (results.title(), results.evaluate("origin")) == ("", "null")


def test_settings_but_no_password_outlast_a_reload_and_going_back(form, address):
    form.get_by_label("URL").fill("http://ada:hunter22@localhost:3000/@home")
    give_login(form, "hunter33")
    choose_chaos(form)
    for leave in (form.reload, lambda: (form.goto(f"{address}/api/status"), form.go_back())):
        leave()
        expect(form.get_by_label("Enable network chaos")).to_be_checked()
        expect(form.get_by_label("Delay")).to_be_editable()
        labels = ["URL", "Username", "Password", "Profile", "Blocked endpoints", "Pattern", "Delay"]
        assert [form.get_by_label(label).input_value() for label in labels] == [
            *("http://localhost:3000/@home", "ada", "", "slow-3g", "**/api/payment**", "**/api/search**", "700")
        ]
    assert "hunter" not in form.evaluate("JSON.stringify([sessionStorage, localStorage])")
    form.get_by_role("button", name="Start").click()
    expect(form.get_by_label("Password")).to_have_accessible_description("This is needed to log in.")


def test_the_export_comes_into_view_and_follows_the_fields(form, tmp_path):
    form.get_by_label("URL").fill("localhost:3000")
    choose_chaos(form, "**/api/items/${id}")
    form.get_by_label("Writes").select_option("all")
    form.get_by_role("button", name="Export").click()
    expect(form.locator("#yaml")).to_be_in_viewport(ratio=1)
    form.get_by_label("Delay").fill("-1")
    expect(form.locator("#outdated")).to_be_visible()
    expect(form.locator("#download")).to_be_hidden()
    form.get_by_label("Delay").fill("900")
    expect(form.locator("#step")).to_contain_text("**/api/search**=900")
    (step,) = yaml.safe_load(form.inner_text("#step"))
    assert step["uses"] == "OWNER/abe/runner@v1"  # The container action cannot reach localhost.
    inputs = step["with"]
    from_step = Inputs({f"INPUT_{name.upper()}": str(value) for name, value in inputs.items()}).settings()
    for settings in (from_step, load_settings(download(form, tmp_path / "saved.yml"), {})):
        chaos = settings.network_chaos
        assert settings.writes == "all"
        assert (chaos.blocked_endpoints, chaos.slow_endpoints[0].delay_ms) == (["**/api/items/${id}"], 900)


def test_logins_are_exported_so_that_they_work_without_their_passwords(form, tmp_path, monkeypatch):
    form.get_by_label("URL").fill("http://staff:hunter22@localhost:3000")
    give_login(form, "hunter33")
    form.get_by_role("button", name="Export").click()
    expect(form.locator("#variables")).to_contain_text("Set ABE_PASSWORD and ABE_BASIC_PASSWORD")
    assert "hunter" not in form.inner_text("#exported") + download(form, tmp_path / "abe.yml").read_text()
    step = yaml.safe_load(form.inner_text("#step"))[0]
    secrets = {"${{ secrets.ABE_PASSWORD }}": "hunter33", "${{ secrets.ABE_BASIC_PASSWORD }}": "hunter22"}
    for name, expression in step["env"].items():
        monkeypatch.setenv(name, secrets[expression])
    auth = Inputs({"INPUT_CONFIG": step["with"]["config"]}).settings().auth
    assert (auth.username, auth.password) == ("ada", "hunter33")
    assert auth.all_headers == {"Authorization": f"Basic {base64.b64encode(b'staff:hunter22').decode()}"}


def test_the_run_comes_into_view_and_its_grid_fills_in_and_leads_to_the_findings(form, run, tmp_path):
    choose_chaos(form)
    run.next.put(PhaseStarted(phase="chaos", total=9))
    run.next.put(ExperimentFinished(result=experiment("GET /api/hours", "503", "handled", note="a message came")))
    start(form, run.url)
    expect(form.get_by_role("heading", name="1 of 9 experiments")).to_be_in_viewport(ratio=1)
    first = form.get_by_role("button", name="Handled. A message came.")
    expect(first).to_be_in_viewport()
    tab_to(form, first)
    run.next.put(ExperimentFinished(result=experiment("POST /api/orders", "drop", "failed", CART)))
    expect(form.locator("[scope=row]")).to_have_text(["POST /api/orders", "GET /api/hours"])
    expect(first).to_be_focused()
    run.next.put(made_up.write_run(tmp_path, endpoints=0))
    results = opened_by(form.get_by_role("link", name="The total was undefined"))
    expect(results.locator(".case:visible")).to_contain_text("GET /api/cart · drop")
    form.get_by_role("row", name="api/ping").get_by_role("button").click()
    results = opened_by(form.get_by_role("link", name="See its evidence"))
    expect(results.locator(".grid-note img")).to_have_js_property("naturalWidth", 640)


def test_a_finding_opens_while_the_run_goes_on_and_the_form_keeps_its_password(form, run, tmp_path):
    made_up.write_run(tmp_path, endpoints=0)
    give_login(form, "hunter33")
    run.next.put(AnomalyDetected(anomaly_id=ALIAS, type="input_lost", severity="medium", description="It is gone."))
    start(form, run.url)
    finding = opened_by(form.get_by_role("link", name="Typed text is lost (medium). It is gone."))
    expect(finding.locator(".sentence")).to_contain_text("the cart showed NaN")
    expect(finding.get_by_alt_text("with the fault")).to_have_js_property("naturalWidth", 640)
    expect(form.get_by_role("button", name="Stop")).to_be_in_viewport()
    expect(form.get_by_label("Password")).to_have_value("hunter33")


def test_a_failed_login_marks_its_field_in_the_forms_own_words(form, serve):
    login = page('<form method="post"><input name="user"><input name="key" type="password"><button>Go</button></form>')
    give_login(form, "hunter33")
    start(form, serve({"GET /": login, "POST /": page("No", status=401)}).url)
    words = "The login failed: the start page is the same as without it. Check the username and the password."
    expect(form.get_by_label("Password")).to_have_accessible_description(words)
    expect(form.get_by_label("Password")).to_be_focused()
    assert "auth" not in form.inner_text("#run")


def test_a_second_tab_shows_the_run_and_can_stop_it(form, address, run):
    start(form, run.url)
    expect(form.get_by_role("button", name="Stop")).to_be_visible()
    second = form.context.new_page()
    second.goto(address)
    expect(second.get_by_text(run.url)).to_be_in_viewport()
    expect(second.get_by_role("button", name="Start")).to_be_disabled()
    tab_to(second, second.get_by_role("button", name="Stop"))
    second.keyboard.press("Enter")
    expect(form.get_by_role("heading", name="The run was stopped.")).to_be_visible()


@pytest.mark.parametrize(("scheme", "size"), [("light", {"width": 1280, "height": 720}), ("dark", PHONE)])
def test_the_form_is_accessible_and_has_room(form, run, tmp_path, scheme, size):
    form.emulate_media(color_scheme=scheme)
    form.set_viewport_size(size)
    run.next.put(made_up.write_run(tmp_path, endpoints=0))
    start(form, run.url)
    expect(form.locator("td > a").first).to_be_visible()
    give_login(form, "hunter33")
    choose_chaos(form)
    form.get_by_role("button", name="Export").click()
    expect(form.locator("#yaml")).to_be_visible()
    check_accessible(form)
    widths = form.locator(".field :is(input, select, textarea)").evaluate_all(
        "all => all.map(each => each.offsetWidth)"
    )
    assert min(widths) >= 150


def test_the_results_of_a_failed_login_show_its_page(tab, address, tmp_path):
    folder = ReportFolder(tmp_path)
    folder.clear()
    (folder.path / LOGIN_SCREENSHOT).write_bytes(made_up.picture())
    folder.finish(result_of([], problem="The login failed.", exit_code=3))
    tab.goto(address)
    results = opened_by(tab.get_by_role("link", name="Open the earlier results"))
    expect(results.get_by_alt_text("where the login failed")).to_have_js_property("naturalWidth", 640)


def test_the_server_refuses_other_sites_commands_and_files(address):
    with httpx.Client(base_url=address, trust_env=False) as client:
        assert client.get("/", headers={"Host": "evil.test"}).status_code == 403
        assert client.post("/api/export", json={"url": "a"}, headers={"Origin": "http://evil.test"}).status_code == 403
        assert client.post("/api/export", json={"url": "localhost:1"}).status_code == 200
        for more in ({"reset": {"command": "true"}}, {"auth": {"storage_state": __file__}}, {"auth": "ada"}):
            assert client.post("/api/export", json={"url": "localhost:1", **more}).status_code == 422
        assert client.get("/results/..%2f..%2fabe.yml").status_code == 404
