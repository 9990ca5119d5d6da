"""More apps for the catalogue, whose screens could pass for whole, for told, or for at work."""

import json
from itertools import count

from tests.apps.catalogue import BUSY, LOANS, SAY, TOLD, TOP, case, comment_form, on_click, only
from tests.kit import Answer, data, page

DOWN = only("503")
ABOUT = (
    "<p>The library lends books, maps and music to all who live in the town, and opens every day but Sunday.</p>" * 2
)
WARN = '<p role="alert"></p>'
SORRY = "one('[role=alert]').textContent = 'That could not be loaded.'"
TITLES = ["Niebla", "Nada", "Rayuela", "Pedro Páramo"]
ROWS = (
    "one('ul').replaceChildren(...rows.map(text => Object.assign(document.createElement('li'), {textContent: text})))"
)


def on_load(body, source):
    return page(f"{TOP}{body}{WARN}{SAY}", source)


@case("silent_failure", DOWN)
def balance_shows_as_zero(bug):
    failed = "show(0)" if bug else SORRY
    source = f"const show = sum => {{ one('b').textContent = sum.toLocaleString('en'); }}; get('/api/balance').then(show, () => {{ {failed} }});"
    return {"GET /": on_load(f"{ABOUT}<p>Balance <b></b></p>", source), "GET /api/balance": data(4210)}


@case("silent_failure", DOWN)
def button_is_never_enabled(bug):
    source = (
        f"get('/api/rights').then(() => {{ one('button').disabled = false; }}, () => {{ {'' if bug else SORRY} }});"
    )
    return {"GET /": on_load(f"{ABOUT}<button disabled>Renew</button>", source), "GET /api/rights": data(True)}


@case("silent_failure", DOWN)
def blank_fields_can_be_saved(bug):
    """There is no form element."""
    source = f"get('/api/card').then(name => {{ one('input').value = name; }}, () => {{ {'' if bug else SORRY} }});"
    return {
        "GET /": on_load(f"{ABOUT}<input aria-label=Name><button>Keep</button>", source),
        "GET /api/card": data("Ada"),
    }


@case("silent_failure", DOWN)
def list_of_files_stays_empty(bug):
    source = f"get('/api/files').then(rows => {ROWS}, () => {{ {'' if bug else SORRY} }});"
    return {"GET /": on_load(f"{ABOUT}<h2>Files</h2><ul></ul>", source), "GET /api/files": data(TITLES)}


@case("silent_failure", DOWN)
def side_panel_says_that_there_is_nothing(bug):
    show = f"const show = (rows, total) => {{ {ROWS}; say(total ? '' : 'There are no holds yet.'); }};"
    read = "async answer => show(await answer.json(), +answer.headers.get('X-Total-Count'))"
    source = f"{show} fetch('/api/holds').then({read}).catch(() => {{ {'show([], 0)' if bug else SORRY} }});"
    holds = Answer(json.dumps(TITLES[:2]), kind="application/json", headers={"X-Total-Count": "2"})
    return {"GET /": on_load(f"{ABOUT}<ul></ul>", source), "GET /api/holds": holds}


@case("silent_failure", DOWN)
def only_a_visitors_name_changes(bug):
    chat = """fetch('/api/loans').then(async answer => {
      one('aside').textContent = crypto.randomUUID().replace(/[^a-f]/g, '') + ' is browsing this page';"""
    source = f"{chat} if (answer.ok) say(await answer.json()); else {{ {'' if bug else SORRY} }} }});"
    return {"GET /": on_load("<p>Your loans</p><aside></aside>", source), **LOANS}


@case("silent_failure", DOWN)
def error_is_behind_the_dialog(bug):
    form = '<dialog><form><textarea required></textarea><button>Publicar</button><p class="error"></p></form></dialog>'
    source = f"""one('dialog').showModal(); one('form').onsubmit = event => {{ event.preventDefault();
      post('/api/comments', {{text: one('textarea').value}}).then(() => one('dialog').close(),
        () => {{ one('{"[role=alert]" if bug else ".error"}').textContent = 'No se pudo publicar.'; }}); }};"""
    return {"GET /": on_load(form, source), "POST /api/comments": data({}, 201)}


@case("silent_failure", DOWN)
def error_is_scrolled_out_of_view(bug):
    gap = f'<div style="height:{2000 if bug else 20}px"></div>'
    source = f"one('button').onclick = () => post('/api/holds/4', {{}}).then(() => {{ one('[role=alert]').textContent = ''; say('Reserved'); }}, () => {{ {SORRY} }});"
    return {"GET /": page(f"{TOP}{WARN}{gap}<button>Reserve</button>{SAY}", source), "POST /api/holds/*": data({})}


@case("false_success", DOWN)
def change_stays_beside_an_error(bug):
    undo = "" if bug else "box.checked = !box.checked;"
    source = f"const box = one('input'); box.onchange = () => post('/api/loans/4', box.checked).catch(() => {{ {undo} say('That failed.'); }});"
    return {"GET /": on_load("<label><input type=checkbox> Emma is returned</label>", source), "POST /api/*": data(1)}


@case("silent_failure", DOWN)
def wizard_stands_in_for_the_project(bug):
    steps = ("Welcome", "Name", "Shelves", "Members", "Hours", "Fines", "Done")
    wizard = "".join(f"<h2>{step}</h2>" for step in steps) + "<input><button>Next</button>"
    failed = f"one('ul').outerHTML = '{wizard}'" if bug else SORRY
    source = f"get('/api/status').then(() => {{ const rows = {TITLES}; {ROWS}; }}, () => {{ {failed} }});"
    return {"GET /": on_load("<ul></ul>", source), "GET /api/status": data({"ready": True})}


@case("silent_failure", DOWN)
def save_that_would_reload_fails_silently(bug):
    failed = "() => {}" if bug else TOLD
    return comment_form(f"post('/api/comments', {{text}}).then(() => location.reload(), {failed});")


@case("silent_failure", DOWN)
def save_that_shows_nothing_fails_silently(bug):
    return comment_form(
        f"{BUSY} await post('/api/comments', {{text}}).then(() => say(''), {'() => say(``)' if bug else TOLD}); button.disabled = false;"
    )


@case("false_success", {**DOWN, "fields": {"input": "3"}})
def form_gives_way_to_a_test_that_is_not_running(bug):
    start = "one('main').innerHTML = '<h2>Running</h2><table><tr><th>Users<th>Requests</table>';"
    send = "post('/api/swarm', {users: one('input').value})"
    work = f"{send}.catch(() => {{}}); {start}" if bug else f"{send}.then(() => {{ {start} }}, {TOLD});"
    form = "<main><form><label>Users <input required></label><button>Start</button></form></main>"
    source = f"one('form').onsubmit = event => {{ event.preventDefault(); say(''); {work} }};"
    return {"GET /": on_load(form, source), "POST /api/swarm": data({})}


@case("silent_failure", DOWN)
def dialog_whose_texts_are_read_by_post_stays_empty(bug):
    failed = "" if bug else "one('dialog p').textContent = 'The rules could not be loaded.'"
    handler = f"""one('dialog').showModal();
      post('/api/texts', {{}}).then(texts => {{ one('dialog p').textContent = texts.rules; }}, () => {{ {failed} }});"""
    rules = {"rules": "Books go back within three weeks, and maps within one. Music may be renewed twice."}
    return {"GET /": on_click(handler, "<dialog><h2>Rules</h2><p></p></dialog>"), "POST /api/texts": data(rules)}


@case("silent_failure", DOWN)
def short_article_loses_its_comments(bug):
    box = "'<form><textarea></textarea>' + '<input><button>Send</button>'.repeat(8) + '</form>' + rows.map(each => `<p>${each}</p>`).join('')"
    source = (
        f"get('/api/comments').then(rows => {{ one('div').innerHTML = {box}; }}, () => {{ {'' if bug else SORRY} }});"
    )
    article = "<h1>Tomatoes</h1><p>Give them sun, and water them in the morning.</p><div></div>"
    return {"GET /": page(article + WARN, source), "GET /api/comments": data(["Mine split after the rain."] * 3)}


@case("slow_network_no_feedback", only("delay"))
def only_a_class_changes_while_it_waits(bug):
    """The twin's sign is a logo that turns by SMIL, which no list of the page's animations has."""
    turn = '<animateTransform attributeName="transform" type="rotate" to="360" dur="1s" repeatCount="indefinite"/>'
    logo = f'<svg width="40" height="40" aria-label="Loading"><rect width="9" height="9">{turn}</rect></svg>'
    sign = "one('button').className = 'pressed';" if bug else f"one('#say').innerHTML = '{logo}';"
    return {"GET /": on_click(f"{sign} say(await get('/api/loans'));"), **LOANS}


@case("slow_network_no_feedback", only("delay"))
def only_the_dialog_closes_while_it_waits(bug):
    form = "<dialog><form><textarea required></textarea><button>Publicar</button></form></dialog>"
    source = f"""one('dialog').showModal(); one('form').onsubmit = event => {{ event.preventDefault();
      const text = one('textarea').value; one('dialog').close(); say('{"" if bug else "Enviando…"}');
      post('/api/comments', {{text}}).then(() => say(text)); }};"""
    return {"GET /": on_load(form, source), "POST /api/comments": data({}, 201)}


REFUND = [{"goto": "/"}, {"select": "select", "value": "Nada"}, {"click": "button"}]


@case(
    "duplicate_submission", {**only("second click"), "journeys": [{"name": "refund", "steps": REFUND}]}, "second click"
)
def refund_is_paid_twice(bug):
    """The step has no label, nothing is typed, and the button only changes its words."""
    source = f"""one('button').onclick = () => {{ one('button').textContent = 'Paying…'; one('button').disabled = {int(not bug)};
      post('/api/refunds', {{title: one('select').value}}).then(() => say('Paid')); }};"""
    body = "<select><option>Niebla<option>Nada</select><button>Pay back</button>"
    return {"GET /": on_load(body, source), "POST /api/refunds": data({})}


@case("silent_failure", DOWN, endpoint="POST")
def tick_goes_only_with_the_next_read(bug):
    """The twin reads again too, but has taken the tick back before that."""
    undo = "" if bug else "box.checked = !box.checked;"
    source = f"""const box = one('input'), load = () => get('/api/loans/4').then(loan => {{ box.checked = loan.done; }});
      box.onchange = () => post('/api/loans/4', box.checked).catch(() => {{ {undo} }}).then(load); load().catch(() => {{}});"""
    loan = {"done": False}
    return {
        "GET /": on_load(ABOUT + "<label><input type=checkbox> Emma is returned</label>", source),
        "GET /api/loans/*": lambda _: data(loan),
        "POST /api/loans/*": lambda asked: loan.update(done=asked.body == b"true") or data(1),
    }


@case("slow_network_no_feedback", only("delay"))
def save_that_ends_in_a_reload_shows_no_work(bug):
    return comment_form(
        f"{'' if bug else BUSY} post('/api/comments', {{text}}).then(() => {{ location = '/done'; }});"
    ) | {"GET /done": page(f"{TOP}<p>Your comment is published.</p>")}


@case("silent_failure", DOWN)
def router_gives_up_on_a_page(bug):
    """The twin falls back on loading the whole page, which by then has other figures."""
    visits = count(1)
    source = f"""one('a').onclick = event => {{ event.preventDefault(); fetch('/shelf', {{headers: {{Part: 1}}}})
      .then(answer => answer.ok ? answer.text().then(say) : {"0" if bug else "location.assign('/shelf')"}); }};"""

    def shelf(asked):
        books = "Two books are on the shelf"
        return (
            Answer(books)
            if "part" in asked.headers
            else page(f"{TOP}<a href=/>Shelf</a><p>{books}</p><small>{next(visits)}</small>")
        )

    return {"GET /": on_load('<a href="/shelf">Shelf</a>', source), "GET /shelf": shelf}
