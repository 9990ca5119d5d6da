"""Forms get through, the count of writes is honest, and steps go by role and name."""

import json
import re

import pytest

from abe.browser.scripts import page_script
from tests.apps.catalogue import only
from tests.kit import Answer, data, explore, moved, page

SENDS = """one('form').onsubmit = async event => { event.preventDefault();
  const answer = await fetch('/api/shelves', {method: 'POST', body: JSON.stringify(Object.fromEntries(new FormData(event.target)))});
  say(answer.ok ? 'Added' : 'Could not add the shelf'); };"""
FORM = '<form method="post"><label>Title <input name="title" value="%s"></label><label>Mark <input name="mark" %s></label>%s<button>Add</button></form><p id="say"></p>'


def test_the_field_that_the_api_names_is_mended_and_the_others_stay(serve, tmp_path):
    def add(asked):
        if re.fullmatch(r"[A-Z]{2}-\d\d", json.loads(asked.body)["mark"]):
            return data({"id": 1}, 201)
        return data({"errors": [{"field": "mark", "message": "Give a shelf mark, such as QA-76."}]}, 422)

    app = serve({"GET /": page(FORM % ("", "", ""), SENDS), "POST /api/shelves": add})
    [cell] = explore(app, tmp_path, maxActions=8, **only("503")).summary.experiments
    first, second = (json.loads(each.body) for each in [each for each in app.asked if each.body][:2])
    assert (cell.outcome, second["mark"]) == ("handled", "QA-76")
    assert first["title"].split()[0] == second["title"].split()[0]


def test_a_page_that_comes_back_marked_is_no_healthy_half(serve, tmp_path):
    def add(asked):
        if asked.form["mark"].isdigit():
            return moved("/done")
        complaint = '<p id="why" class="error">That must be a number.</p>'
        return page(FORM % (asked.form["title"], 'aria-invalid="true" aria-describedby="why"', complaint))

    app = serve({"GET /": page(FORM % ("", "", "")), "POST /": add, "GET /done": page("Added")})
    cells = explore(app, tmp_path, maxActions=8, **only("503")).summary.experiments
    assert "GET /done" in app.calls
    assert [(each.endpoint, each.outcome != "not_tried") for each in cells] == [("POST /", True)]


def test_hidden_inputs_are_left_alone_and_a_custom_list_is_chosen_from(serve, tmp_path):
    extra = """<input name="website" style="position:absolute; left:-9999px"><input name="room" tabindex="-1" aria-hidden="true" style="opacity:0">
      <div role="combobox" style="height:2em" onclick="one('ul').hidden = false"></div>
      <ul hidden onclick="hidden = true; one('[name=room]').value = one('[role=combobox]').textContent = event.target.textContent">
      <li role="option">Attic</li></ul>"""
    app = serve({"GET /": page(FORM % ("", "", extra), SENDS), "POST /api/shelves": data({"id": 1}, 201)})
    explore(app, tmp_path, maxActions=6)
    [sent] = [json.loads(each.body) for each in app.asked if each.body]
    assert (sent["website"], sent["room"]) == ("", "Attic")


def test_a_form_of_custom_elements_is_filled_and_sent(serve, tmp_path):
    source = """const define = (name, html) => customElements.define(name, class extends HTMLElement {
        constructor() { super(); this.attachShadow({mode: 'open'}).innerHTML = html; } });
      define('x-field', '<div><label><span><input placeholder="Title"></span></label></div>'); define('x-button', '<button><slot></slot></button>');
      define('x-card', '<div><slot></slot></div>');
      one('x-button').onclick = () => post('/api/shelves', {title: one('x-field').shadowRoot.querySelector('input').value});"""
    body = "<x-card><x-field></x-field><x-button>Add</x-button></x-card>"
    app = serve({"GET /": page(body, source), "POST /api/shelves": data({"id": 1}, 201)})
    explore(app, tmp_path, maxActions=3)
    assert [bool(json.loads(each.body)["title"]) for each in app.asked if each.body] == [True]


def test_a_code_editor_that_keeps_its_text_to_itself_is_added_to_until_save_wakes(serve, tmp_path):
    body = """<form onsubmit="post('/api/files', context.text); return false"><div role="textbox" aria-multiline="true" tabindex="0" style="height:3em"></div>
      <input name="note"><button disabled>Save</button></form>"""
    source = """const context = one('div').editContext = new EditContext({text: 'fine = 2', selectionStart: 8, selectionEnd: 8});
      context.ontextupdate = () => { one('button').disabled = false; };"""
    app = serve({"GET /": page(body, source), "POST /api/files": data(1)})
    explore(app, tmp_path, writes="all", maxActions=4)
    assert [json.loads(each.body).startswith("fine = 2") for each in app.asked if each.body] == [True]


GO = "onclick=\"fetch('/opened')\""
AT_ONCE = {
    "button beside a search field": f'<div><input placeholder="Search shelves"><button {GO}>Add shelf</button></div>',
    "tab": f'<ul><li><a href="#loans" {GO}>Loans</a></ul><div id="loans" hidden></div>',
    "way past a greeting": f'<div role="dialog"><button>Tour</button><button {GO}>Close</button></div>',
}


@pytest.mark.parametrize("name", AT_ONCE)
def test_goes_before_buttons_that_say_nothing(name, serve, tmp_path):
    others = "".join(f'<p class="{name}"><button>{name}</button>' for name in ("Maps", "Music", "Verse", "Plays"))
    app = serve({"GET /": page(AT_ONCE[name] + others), "GET /opened": Answer()})
    explore(app, tmp_path, maxActions=2)
    assert "GET /opened" in app.calls


def test_the_result_line_counts_the_writes_that_were_not_reached(serve, tmp_path):
    listed = {"paths": {"/shelves": {"post": {}}, "/fines/{id}": {"delete": {}}}}
    home = page(FORM % ("", "", "") + '<a href="/loans/new">New loan</a><a href="/hours">Hours</a>', SENDS)
    app = serve({"GET /": home, "POST /api/shelves": data({"id": 1}, 201), "GET /openapi.json": data(listed)})
    summary = explore(app, tmp_path, maxActions=4, openapi="/openapi.json", minCoverage=100, **only("503")).summary
    assert summary.coverage.unreached == ["“New loan” on /", "DELETE /fines/*"]
    assert re.fullmatch(
        r"Judged 1 of 3 writes and 0 of 0 reads. Exploring was cut short, with \d+ .*", summary.result_line
    )
    assert (summary.coverage.writes.seen, summary.exit_code, set(app.writes)) == (1, 0, {"POST /api/shelves"})
    assert "cut short" in (tmp_path / "reports/index.html").read_text()


def test_an_app_that_was_explored_to_its_end_has_nothing_left(serve, tmp_path):
    button = """<button onclick="post('/api/renew').then(() => say('Renewed'), () => say('Could not renew it'))">Save</button><p id="say">"""
    app = serve({"GET /": page(button), "POST /api/renew": data(1)})
    summary = explore(app, tmp_path, writes="all", **only("503")).summary
    assert (summary.coverage_line, summary.coverage.unreached) == ("Judged 1 of 1 write and 0 of 0 reads.", [])


@pytest.mark.parametrize(("name", "exit_code"), [("/openapi.json", 3), ("missing.json", 2)])
def test_an_openapi_file_that_is_not_there_ends_the_run(name, exit_code, serve, tmp_path):
    summary = explore(serve({"GET /": Answer("Hello")}), tmp_path, openapi=name).summary
    assert (summary.exit_code, summary.problem.startswith("openapi: ")) == (exit_code, True)


def test_playwright_finds_the_very_control_that_a_role_and_name_stand_for(browser_page, serve):
    body = """<style>.icon::before { content: "★" }</style>
      <button>Save</button> <button>Save all</button> <button aria-label='Close "this"'>×</button> <input type="submit" value="Lend">
      <button><svg aria-hidden="true" width="9" height="9"></svg> Print <span hidden>it</span></button> <button class="icon">Star</button>
      <button><div>Two</div><div>lines</div></button> <button><b>Re</b>new</button> <button><img alt="Bin" width="9"> Bin it</button>
      <div role="tab">Loans</div> <label>Your note <span aria-hidden="true">*</span><textarea></textarea></label> <button>Cart 2</button>
      <label><input type="checkbox"> Large print</label> <x-button>Slotted</x-button> <button>Edit</button> <button>Edit</button>"""
    browser_page.add_init_script(page_script())
    source = "one('x-button').attachShadow({mode: 'open'}).innerHTML = '<button><slot></slot></button>';"
    browser_page.goto(serve({"GET /": page(body, source)}).url)
    policy = {"exclude": [], "allow": [], "fields": [], "own_words": "^$"}
    selectors = [each["selector"] for each in browser_page.evaluate("policy => __abe.listControls(policy)", policy)]
    by_role = [each for each in selectors if each.startswith("role=")]
    names = ["Save", "Save all", 'Close \\"this\\"', "Lend", "Print", "Two lines", "Renew", "Loans", "Your note", "Large print", "Slotted", "Edit"]  # fmt: skip
    assert [re.search(r'name="(.*)"', each)[1] for each in by_role][: len(names)] == names
    places = [browser_page.locator(each).first.bounding_box(timeout=2000) for each in selectors]
    assert len({str(each) for each in places}) == len(selectors) == 16


def test_a_loader_that_was_there_before_the_step_brings_no_report_of_a_wait_without_one(serve, tmp_path):
    source = "one('button').onclick = () => get('/api/hours').then(text => { one('main').textContent = text; });"
    body = '<button>Hours</button><main><div role="progressbar" style="width:9em; height:2em; background:gray"></div></main>'
    hours = data("The reading room is open from nine to six, and the map room until noon.")
    result = explore(serve({"GET /": page(body, source), "GET /api/hours": hours}), tmp_path, **only("delay"))
    assert ([each.reason for each in result.summary.experiments], result.reports) == (["unclear"], [])


@pytest.mark.parametrize(("wanted", "filled"), [("a", 5), ("h", 8)])
def test_a_long_form_is_filled_in_whole_only_where_less_will_not_do(wanted, filled, serve, tmp_path):
    fields = "".join(f'<input name="{name}">' for name in "abcdefgh")
    source = f"""one('form').onsubmit = event => {{ event.preventDefault();
      if (one('[name={wanted}]').value) post('/api/shelves', [...new FormData(event.target).values()]); }};"""
    app = serve({"GET /": page(f"<form>{fields}<button>Add</button></form>", source), "POST /api/shelves": data(1)})
    explore(app, tmp_path, writes="all", maxActions=17)
    assert len(list(filter(None, next(json.loads(each.body) for each in app.asked if each.body)))) == filled
