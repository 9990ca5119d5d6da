"""Which request goes to which step, and what ABE reads of it."""

import json

import pytest

from tests.apps.catalogue import CASES, SAY, TOP, only
from tests.kit import Answer, data, explore, moved, page, types_of


def cells_of(result):
    return {each.endpoint: each.outcome for each in result.summary.experiments if not each.background}


def test_a_body_with_a_file_or_a_blob_or_of_great_length_is_read(serve, tmp_path):
    source = """const call = name => JSON.stringify({query: `mutation ${name} { lend }`, variables: {note: name === 'Long' ? 'x'.repeat(99000) : ''}});
      const form = new FormData(); form.append('operations', call('Upload')); form.append('0', new File(['a'], 'a.txt'));
      const bodies = [call('Long'), new Blob([call('Blob')]), form];
      one('button').onclick = () => bodies.forEach(body => fetch('/graphql', {method: 'POST', body}));"""
    app = serve({"GET /": page(f"{TOP}<button>Lend</button>", source), "POST /graphql": data({"data": {"lend": 1}})})
    result = explore(app, tmp_path, maxActions=2, writes="all", **only("cut body"))
    assert {each.endpoint for each in result.summary.data_changes} == {
        f"POST /graphql#{name}" for name in ("Long", "Blob", "Upload")
    }


@pytest.mark.slow
def test_an_address_that_fills_a_dialog_and_serves_its_search_is_faulted_for_both(serve, tmp_path):
    source = """const list = query => get('/api/books' + query).then(say);
      one('button').onclick = () => { one('input').hidden = false; list('').catch(() => say('That failed.')); };
      one('input').oninput = event => list('?q=' + event.target.value).catch(() => {});"""
    app = serve({
        "GET /": page(f'{TOP}<button>Choose a book</button><input type="search" aria-label="Search" hidden>{SAY}', source),
        "GET /api/books": lambda asked: data("Only Niebla has that word." if asked.query else "All twelve books."),
    })  # fmt: skip
    [report] = explore(app, tmp_path, maxActions=4, **only("503")).reports
    assert report.reproduction.steps[-1].action_type == "fill"


def test_a_forms_preview_is_no_save_and_its_siblings_are_one_endpoint(serve, tmp_path):
    source = "one('textarea').oninput = () => fetch('', {method: 'POST', body: new URLSearchParams({text: one('textarea').value, preview: 1})});"
    links = "".join(f'<p><a href="/wiki/{name}">About {name}</a></p>' for name in ("Loans", "Fines"))
    form = '<form method="post"><label>Note <textarea name="text"></textarea></label><button>Add note</button></form>'
    app = serve({
        "GET /": page(TOP + links),
        "GET /wiki/*": page(TOP + form, source),
        "POST /wiki/*": lambda asked: Answer("<p>Preview</p>") if "preview" in asked.form else moved("/"),
    })  # fmt: skip
    result = explore(app, tmp_path, maxActions=14, writes="all", **only("503"))
    saved = [each.path for each in app.asked if each.method == "POST" and "preview" not in each.form]
    assert (types_of(result), list(cells_of(result).values()), len(set(saved))) == ([], ["handled"], 2)
    assert len(result.summary.data_changes) == len(saved)


@pytest.mark.slow
def test_a_save_on_blur_is_not_blamed_on_the_next_field(serve, tmp_path):
    source = "one('input').onblur = event => post('/api/name', {name: event.target.value}).catch(() => {});"
    form = '<form onsubmit="return false"><label>Name <input></label><label>Town <input id="town"></label></form>'
    app = serve({"GET /": page(TOP + form, source), "POST /api/name": lambda asked: data(json.loads(asked.body))})
    [report] = explore(app, tmp_path, maxActions=9, writes="all", **only("503")).reports
    assert (report.reproduction.steps[-1].label, report.reproduction.steps[-1].value) == ("Name", "Tab")


def test_a_selector_of_the_team_leads_into_a_shadow_root(serve, tmp_path):
    source = """const root = one('loan-card').attachShadow({mode: 'open'}); root.innerHTML = '<button>Renew</button>';
      root.firstChild.onclick = () => post('/api/renewals');"""
    app = serve({"GET /": page("<loan-card></loan-card>", source), "POST /api/renewals": data({})})
    explore(app, tmp_path, maxActions=0, journeys=[{"name": "renew", "steps": [{"click": "loan-card button"}]}])
    assert app.writes == ["POST /api/renewals"]


def test_a_timed_autosave_goes_to_the_typing(serve, tmp_path):
    case = CASES["timed_autosave_fails_silently"]
    assert cells_of(explore(serve(case.build(False)), tmp_path, maxActions=5, **case.settings)) == {
        "PUT /api/motto": "handled"
    }
