"""What ABE's switches change in a real browser."""

import ssl
import subprocess

import pytest
from playwright.sync_api import sync_playwright

from abe.browser import switches
from abe.browser.launch import find_executable
from tests.kit import Answer, App, data, page, script
from tests.samples import tool


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        # The last switch lets the browser tell its command line.
        arguments = [*switches.ALWAYS, "--enable-automation"]
        browser = playwright.chromium.launch(executable_path=find_executable(None), args=arguments)
        yield browser
        browser.close()


@pytest.mark.parametrize("switch", ["--disable-features=", "--enable-features="])
def test_feature_lists_keep_all_of_playwrights(browser, switch):
    commands = browser.new_browser_cdp_session().send("Browser.getBrowserCommandLine")["arguments"]
    theirs, ours, *_ = [set(each.removeprefix(switch).split(",")) for each in commands if each.startswith(switch)]
    assert theirs < ours


def test_supplied_document_can_call_a_local_api(browser, serve):
    api = serve({"GET /hours": data("open"), "GET /news": Answer("hello")})
    tab = browser.new_page()
    tab.route("https://shop.test/", lambda route: route.fulfill(body="<p>Shop</p>", content_type="text/html"))
    tab.goto("https://shop.test/")
    assert tab.evaluate("url => fetch(url).then(answer => answer.json())", f"{api.url}/hours") == "open"
    listen = (
        "url => new Promise(done => Object.assign(new WebSocket(url), {onmessage: e => done(e.data), onerror: done}))"
    )
    assert tab.evaluate(listen, f"{api.url}/news".replace("http", "ws")) == "hello"


def test_service_worker_starts_under_a_self_signed_certificate(browser, tmp_path):
    key = tmp_path / "key.pem"
    request = ["req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=shop"]
    subprocess.run([tool("openssl"), *request, "-keyout", key, "-out", key], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(key)

    class SecureApp(App):
        def server_activate(self):
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
            super().server_activate()

    app = SecureApp({"GET /": page("<p>Shop</p>"), "GET /worker.js": script("")})
    try:
        tab = browser.new_page(ignore_https_errors=True)
        tab.goto(app.url.replace("http:", "https:"))
        assert tab.evaluate("navigator.serviceWorker.register('/worker.js').then(() => 'started', String)") == "started"
    finally:
        app.stop()
