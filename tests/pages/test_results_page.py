"""`index.html`, opened from disk."""

import re
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest
from playwright.sync_api import expect

from abe.faults import meaning_of
from abe.model.cells import cell_id
from tests.kit import Answer
from tests.pages import made_up
from tests.pages.made_up import ALIAS, CART, CONTROL, KNOWN, MESSAGE, PHONE, SAVE, check_accessible, tab_to
from tests.samples import HOSTILE, report_saying, result_of, write_out


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    out = tmp_path_factory.mktemp("run")
    made_up.write_run(out, endpoints=14)
    return (out / "reports" / "index.html").as_uri()


@pytest.fixture
def results(tab, address):
    tab.goto(address)
    return tab


def cell(tab, endpoint, fault):
    column = tab.locator("thead th").all_text_contents().index(fault)
    return tab.locator(f'xpath=//tr[th="{endpoint}"]/td[{column}]/*')


def test_first_screen_has_the_verdict_its_threshold_the_coverage_and_the_worst_finding(results):
    expect(results.get_by_role("heading", level=1)).to_have_text("Failed: 2 new findings at or above low.")
    expect(results.locator("#coverage")).to_contain_text("Judged 3 of 5 writes and 13 of 14 reads.")
    expect(results.locator(f"#{CART} .strip")).to_be_in_viewport(ratio=1)
    assert results.inner_text("main").count("the order was lost") == 1


def test_pictures_come_in_order_with_the_control_and_the_difference_marked(results):
    expect(results.locator(f"#{CART} figcaption")).to_have_text(
        ["Before the step", "On a healthy network", "With the fault", "After a reload"]
    )
    for caption, kind, wanted in [("before the step", "control", CONTROL), ("with the fault", "difference", MESSAGE)]:
        image = results.locator(f"#{CART}").get_by_alt_text(caption)
        expect(image).to_have_js_property("naturalWidth", 640)
        whole, mark = image.bounding_box(), image.locator(f"~ .{kind}").bounding_box()
        left, top = mark["x"] - whole["x"], mark["y"] - whole["y"]
        edges = [left + 5, top + 5, left + mark["width"] - 5, top + mark["height"] - 5]
        assert [edge * 640 / whole["width"] for edge in edges] == pytest.approx(wanted, abs=2)
    expect(results.locator(f"#{SAVE} figcaption")).to_have_text(
        ["With the fault The picture is identical on a healthy network.", "After a reload"]
    )


def test_each_failed_cell_leads_to_its_own_endpoint_and_fault(results):
    for endpoint, fault, finding, note in [
        ("GET /api/cart", "503", CART, "The total was NaN."),
        ("GET /api/cart", "drop", CART, "The total was undefined."),
        ("POST /api/orders", "lost answer", SAVE, "The order was saved twice."),
        ("GET /api/hours", "503", KNOWN, "Nothing was shown."),
        ("GET /api/prices", "delay", CART, "The prices were empty."),
    ]:
        cell(results, endpoint, fault).click()
        case = results.locator(f"#{finding} .case:visible")
        expect(case).to_contain_text(f"{endpoint} · {fault} {meaning_of(fault)}{note}")
        expect(case.locator("p").first).to_be_in_viewport(ratio=1)
        assert results.locator(".case:visible").count() == 1
        assert ("one example: GET /api/cart · 503" in case.inner_text()) == (note != "The total was NaN.")
    case.get_by_role("link").first.click()
    expect(results.locator(f"#{SAVE} .case:visible")).to_contain_text("GET /api/prices · delay")


def test_the_reason_for_no_verdict_is_given_to_keyboard_and_touch(results):
    note = results.locator(".grid-note")
    results.get_by_role("link", name="See the grid").press("Enter")
    tab_to(results, cell(results, "POST /api/orders", "lost answer"))
    for _ in range(3):
        results.keyboard.press("ArrowDown")
    expect(note).to_have_text(
        "DELETE /api/account · 503 The endpoint is down. No verdict. The safety rules forbid this request."
    )
    expect(note).to_be_in_viewport(ratio=1)
    results.set_viewport_size(PHONE)
    cell(results, "GET /api/theirs", "503").tap()
    expect(note).to_contain_text("It belongs to another shard.")
    expect(note).to_be_in_viewport(ratio=1)


def test_a_page_on_disk_gives_a_colleague_the_text_and_no_path(results, address):
    expect(results.get_by_role("button", name="Copy link")).to_have_count(0)
    results.locator(f"#{CART}").get_by_role("button", name="Copy as text").click()
    expect(results.get_by_role("button", name="Copied")).to_be_visible()
    copied = results.evaluate("navigator.clipboard.readText()")
    assert "the cart showed NaN" in copied and "Reproduction Steps" in copied
    assert address.removeprefix("file://").rpartition("/reports")[0] not in copied


def test_a_finding_can_be_sent_and_an_unknown_one_is_named(results, serve):
    address = serve({"GET /": Answer(Path(url2pathname(urlsplit(results.url).path)).read_bytes())}).url
    results.goto(address)
    results.locator(f"#{SAVE} > summary").click()
    expect(results.locator(f"#{SAVE} .share")).to_contain_text(f"Finding id {SAVE}")
    results.locator(f"#{SAVE}").get_by_role("button", name="Copy link").click()
    expect(results.get_by_role("button", name="Copied")).to_be_visible()
    link = results.evaluate("navigator.clipboard.readText()")
    colleague = results.context.new_page()
    colleague.goto(link)
    expect(colleague.locator(f"#{SAVE} .strip")).to_be_in_viewport()
    colleague.goto(f"{address}#anom_deadbeef")
    expect(colleague.get_by_role("alert")).to_contain_text("no finding anom_deadbeef")
    expect(colleague.get_by_role("alert")).to_be_in_viewport()
    colleague.goto(f"{address}#{ALIAS}")
    expect(colleague.locator(f"#{CART} > summary")).to_be_focused()
    expect(colleague.get_by_role("alert")).to_be_hidden()


def test_back_returns_to_the_same_place_in_the_grid(results):
    results.set_viewport_size(PHONE)
    chosen = cell(results, "GET /api/hours", "503")
    chosen.scroll_into_view_if_needed()
    results.locator(".grid-scroll").evaluate("grid => grid.scrollBy(10, 40)")
    chosen.focus()
    place = chosen.bounding_box()
    chosen.press("Enter")
    expect(results.locator(f"#{KNOWN} .case")).to_be_focused()
    results.go_back()
    expect(chosen).to_be_focused()
    assert chosen.bounding_box() == pytest.approx(place, abs=1)


def test_endpoints_and_faults_stay_in_view_on_a_phone(results):
    results.set_viewport_size(PHONE)
    results.locator(".grid-scroll").evaluate("grid => { grid.scrollIntoView(); grid.scrollTo(9999, 9999); }")
    expect(results.get_by_role("rowheader", name="theirs")).to_be_in_viewport(ratio=0.95)
    expect(results.locator("thead th").last).to_be_in_viewport(ratio=0.95)
    expect(results.locator("thead th").nth(1)).not_to_be_in_viewport()


def test_the_counts_are_those_of_the_grid_and_writes_come_first(results):
    header, groups = results.inner_text("header"), results.locator("tbody")
    assert [text.split(" (")[0] for text in results.locator(".group").all_text_contents()[:2]] == ["Writes", "Reads"]
    for group, word in [(groups.nth(0), "writes"), (groups.nth(1), "reads")]:
        judged, seen = group.locator("tr:has(.failed, .handled)").count(), group.locator("[scope=row]").count()
        assert f"{judged} of {seen} {word}" in header
    assert f"saw {results.locator('[scope=row]').count()} endpoints" in header
    for outcome in ("failed", "handled", "not_tried"):
        legend = results.inner_text(f".legend li:has(.{outcome}) b")
        assert int(legend.split()[0]) == results.locator(f"td .{outcome}").count() > 0


def test_every_copy_gives_a_sign(browser, address):
    tab = browser.new_page(permissions=["clipboard-read", "clipboard-write"])  # a paused clock is the whole context's
    tab.clock.install()
    tab.goto(address)
    button = tab.locator(f"#{CART} .columns .command button")
    for _ in range(2):
        tab.evaluate("navigator.clipboard.writeText('')")
        tab.clock.pause_at(tab.evaluate("Date.now()") / 1000 + 60)
        expect(button).to_have_text("Copy")
        button.press("Enter")
        expect(button).to_have_text("Copied")
        assert tab.evaluate("navigator.clipboard.readText()") == f"abe replay --report reports/{CART}/report.json"


def test_findings_pictures_and_files_open_by_keyboard(results):
    picture = results.locator(f"#{CART} .view").first
    tab_to(results, picture)
    results.keyboard.press("Enter")
    results.keyboard.press("ArrowRight")
    expect(results.get_by_role("dialog").get_by_alt_text("on a healthy network")).to_be_visible()
    results.keyboard.press("Escape")
    expect(picture).to_be_focused()
    tab_to(results, results.locator(f"#{SAVE} > summary"))
    results.keyboard.press("Enter")
    expect(results.locator(f"#{SAVE} .files a")).to_have_text(["report.md", "report.json", "test_repro.py", "dom.html"])
    expect(results.locator(f"#{CART}").get_by_role("link", name="repro.spec.ts")).to_be_visible()


@pytest.mark.parametrize(("scheme", "size"), [("light", {"width": 1280, "height": 720}), ("dark", PHONE)])
def test_results_are_accessible(tab, tmp_path, scheme, size):
    made_up.write_run(tmp_path, endpoints=1)
    tab.emulate_media(color_scheme=scheme)
    tab.set_viewport_size(size)
    tab.goto((tmp_path / "reports" / "index.html").as_uri())
    cell(tab, "GET /api/prices", "delay").click()
    tab.locator(f"#{CART} details").evaluate_all("all => all.forEach(each => each.open = true)")
    red = int(re.findall(r"\d+", tab.evaluate("getComputedStyle(document.body).backgroundColor"))[0])
    assert (red < 128) == (scheme == "dark")
    check_accessible(tab)


def test_one_of_500_endpoints_can_be_found_and_the_grid_is_one_stop_for_tab(tab, tmp_path):
    made_up.write_run(tmp_path, endpoints=500)
    tab.goto((tmp_path / "reports" / "index.html").as_uri())
    assert tab.locator("td > :not([tabindex='-1'])").count() == 1
    tab.locator(".filters select").select_option("With a failure")
    assert tab.locator("tr:not([hidden]) > [scope=row]").count() == 4
    tab.locator(".filters select").select_option("All endpoints")
    tab.locator("[type=search]").fill("shelves/499")
    tab.locator(".filters select").press("Tab")
    expect(tab.locator(".grid-note")).to_contain_text("shelves/499 · 503")
    assert tab.locator("tr:not([hidden]) > [scope=row]").count() == 1


def test_hostile_text_stays_text(tab, tmp_path):
    report = report_saying(HOSTILE)
    report.reproduction.steps[0] = report.reproduction.steps[0].model_copy(update={"action_type": "click"})
    report.anomaly.observed += " and more"
    result = result_of([report], warnings=[HOSTILE])
    result.summary.experiments = [made_up.experiment(HOSTILE, HOSTILE, "failed", report.anomaly.id, note=HOSTILE)]
    folder = write_out(result, tmp_path)
    tab.goto((folder / "index.html").as_uri())
    tab.locator("td > a").press("Enter")
    for part in (".sentence", "dl", ".steps", ".case", ".grid-note", "[scope=row]"):
        expect(tab.locator(part)).to_contain_text("<img src=x onerror=")
    assert tab.locator("a[href*=evil], img[src=x], main script").count() == 0
    tab.goto((folder / report.anomaly.id / "dom.html").as_uri())
    assert tab.title() != "run"
    tab.goto((folder / report.anomaly.id / "report.html").as_uri())
    expect(tab.locator("main")).to_contain_text("<img src=x onerror=")
    assert tab.locator("a[href*=evil], img, script").count() == 0


def test_what_failed_the_build_comes_first_and_is_marked_so(tab, tmp_path):
    unconfirmed, grave = report_saying("It may be.", 1), report_saying("It is.", 2)
    unconfirmed.anomaly.confirmed, unconfirmed.anomaly.severity = False, "critical"
    tab.goto((write_out(result_of([unconfirmed, grave], exit_code=1), tmp_path) / "index.html").as_uri())
    expect(tab.locator("h2").first).to_contain_text("What failed the build")
    expect(tab.locator(".finding[open] > summary")).to_contain_text(["fails the build It is."])
    expect(tab.locator(".finding").last.locator("> summary")).not_to_contain_text("fails the build")


@pytest.mark.parametrize(
    ("endpoint", "fault", "where"), [("GET /api/ping", "failed poll", ".grid-note"), ("GET /api/cart", "503", ".case")]
)
def test_a_cell_shows_its_step_its_properties_its_pictures_and_a_command(results, endpoint, fault, where):
    cell(results, endpoint, fault).click()
    evidence = results.locator(f"{where} .evidence")
    expect(evidence).to_contain_text("On /status: ")
    expect(evidence.locator(".properties")).to_contain_text("or says that this failed: it said “No connection”")
    expect(evidence.get_by_alt_text("with the fault")).to_have_js_property("naturalWidth", 640)
    expect(evidence.locator(".whole .difference")).to_be_in_viewport()
    expect(evidence.locator(".command code")).to_have_text(f"abe replay {cell_id(endpoint, fault)}")
    check_accessible(results)


def test_back_from_a_file_returns_to_the_same_place_and_the_report_is_rendered(results):
    cell(results, "GET /api/hours", "503").click()
    results.go_back()
    expect(results.locator(f"#{CART} dd code")).to_have_text("finally")
    results.locator(f"#{SAVE} > summary").click()
    for link in (results.locator(f"#{SAVE} .files a").last, results.locator(f"#{CART} .files a").first):
        link.scroll_into_view_if_needed()
        place = link.bounding_box()
        link.click()
        results.wait_for_url("**/anom_*/*")
        if results.url.endswith("report.html"):
            expect(results.get_by_role("heading", name="Reproduction Steps")).to_be_visible()
            expect(results.get_by_text("End it in a finally, and say “sorry”.")).to_be_visible()
        results.go_back()
        expect(link).to_be_focused()
        results.evaluate("new Promise(requestAnimationFrame)")
        assert link.bounding_box() == pytest.approx(place, abs=1)
    assert results.locator(".finding[open]").count() == 3


def test_an_enlarged_picture_can_be_read_on_a_phone(results):
    results.set_viewport_size(PHONE)
    results.locator(f"#{CART} .view").nth(2).tap()
    dialog = results.get_by_role("dialog")
    assert dialog.locator("img").bounding_box()["width"] == 640
    expect(dialog.locator(".difference")).to_be_in_viewport(ratio=0.9)
