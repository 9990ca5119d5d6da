"""The results page and the form, in a real browser."""

import re
import subprocess
import sys

import pytest
import yaml
from playwright.sync_api import expect

from abe.config.loading import settings_from
from abe.demo.shop import Shop
from tests.kit import explore, page


@pytest.fixture
def form_url(tmp_path):
    server = subprocess.Popen(
        [sys.executable, "-m", "abe", "ui", "--port", "0"], cwd=tmp_path, stdout=subprocess.PIPE, text=True
    )
    yield re.search(r"http://localhost:\d+", server.stdout.readline())[0]
    server.terminate()
    server.wait(30)


def test_dom_snapshot_shows_shadow_content_without_scripts(serve, tmp_path):
    source = "host.attachShadow({mode: 'open'}).innerHTML = '<b>In the ' + 'shadow</b>'; shelf.open();"
    explore(serve({"GET /": page('<div id="host" onclick="go()"></div>', source)}), tmp_path, maxActions=1)
    dom = next(tmp_path.glob("reports/*/dom.html")).read_text()
    assert '<template shadowrootmode="open"><b>In the shadow</b>' in dom
    assert "<script" not in dom
    assert "onclick" not in dom


def test_form_shows_errors_exports_runs_and_stops(browser_page, form_url):
    form = browser_page
    with Shop().start() as shop:
        form.goto(form_url)
        form.get_by_label("URL").fill(f"{shop.url}/reviews")
        form.get_by_label("Most actions").fill("1")
        form.get_by_text("Network Chaos", exact=True).click()
        form.get_by_label("Enable network chaos").check()
        form.get_by_label("Blocked endpoints").fill("**/api/reviews")
        form.get_by_role("button", name="Add a slow endpoint").click()
        form.get_by_label("Pattern").fill("**/api/other")
        form.get_by_label("Delay").fill("-5")
        form.get_by_role("button", name="Start").click()
        expect(form.locator(".field", has_text="Delay (ms)").locator(".error")).to_be_visible(timeout=30_000)

        form.locator("[data-part=delayMs]").fill("500")
        form.get_by_role("button", name="Export").click()
        expect(form.locator("#step")).to_contain_text("**/api/other=500", timeout=30_000)
        assert settings_from(yaml.safe_load(form.inner_text("#yaml"))).network_chaos.blocked_endpoints == [
            "**/api/reviews"
        ]

        form.get_by_role("button", name="Start").click()
        with form.expect_popup(timeout=200_000) as opened:
            form.get_by_role("link", name="Open the results").click(timeout=200_000)
        expect(opened.value.get_by_role("heading", name="A loader never goes away")).to_be_visible()
        expect(opened.value.get_by_alt_text("The page on a healthy network")).to_have_js_property(
            "naturalWidth", 1280, timeout=30_000
        )

        form.goto(form_url)
        form.get_by_label("URL").fill(shop.url)
        form.get_by_role("button", name="Start").click()
        form.get_by_role("button", name="Stop").click()
        expect(form.get_by_role("heading", name="The run was stopped.")).to_be_visible(timeout=60_000)
        shop.shutdown()
