"""Ids, confirmation, shrinking, replay, known findings and shards."""

import json

import pytest

from abe.triage.known import accept
from tests.apps.catalogue import CASES, DOWN, only
from tests.kit import Answer, abe, data, explore, moved, page, script, types_of

BUTTONS = '<button id="a">Loans</button><button id="b">Fines</button>'
READABLE = """const member = {};
document.querySelector('#a').onclick = function showLoans() {
  document.title = member.loans.length;
};
document.querySelector('#b').onclick = function showFines() {
  document.title = member.fines.length;
};"""
MINIFIED = (
    'const e={};document.querySelector("#a").onclick=function(){document.title=e.loans.length},'
    'document.querySelector("#b").onclick=function(){document.title=e.fines.length};'
)


def ids(result):
    return sorted(each.id for each in result.summary.anomalies)


def bundled(name, source):
    return {"GET /": page(f'{BUTTONS}<script src="/{name}"></script>'), f"GET /{name}": script(source)}


def test_ids_outlive_seeds_ports_and_minifying_and_tell_two_bugs_apart(serve, tmp_path):
    first = explore(serve(bundled("app.js", READABLE)), tmp_path, seed=1)
    second = explore(serve(bundled("index-B7xk29Qa.js", MINIFIED)), tmp_path, seed=2)
    assert len(ids(first)) == 2
    assert ids(first) == ids(second)


def test_one_cause_on_many_records_is_one_report(serve, tmp_path):
    links = "".join(
        f'<a href="/authors/{name}">{name}</a> ' for name in ("austen", "borges", "cather", "dumas", "eliot")
    )
    assert types_of(explore(serve({"GET /": page(links), "GET /authors/*": Answer("Oops", 500)}), tmp_path)) == [
        "http_error"
    ]


OUTAGES = {"networkChaos": {"sweep": True, "faults": ["503"]}}
SHELVES = {"GET /api/*": lambda asked: data(f"Many volumes stand under {asked.path}")}


def test_a_start_that_hangs_at_any_of_its_reads_is_one_report(serve, tmp_path):
    start = """(async () => {
      for (const name of ['maps', 'music']) {
        const answer = await fetch('/api/' + name);
        if (!answer.ok) return;
        one('main').innerHTML += `<p>${await answer.json()}</p>`;
      }
      one('.loader').remove();
    })()"""
    app = serve({"GET /": page('<h1>Library</h1><div class="loader">Moment</div><main></main>', start), **SHELVES})
    [anomaly] = explore(app, tmp_path, **OUTAGES).summary.anomalies
    assert (anomaly.type, anomaly.endpoints) == ("stuck_loading", ["GET /api/maps", "GET /api/music"])


@pytest.mark.slow
def test_two_panels_whose_loaders_look_alike_are_two_reports(serve, tmp_path):
    panels = '<section class="panel"><div class="loader">Moment</div></section>' * 2
    start = """document.querySelectorAll('.panel').forEach((panel, number) =>
      get('/api/' + ['maps', 'music'][number]).then(text => { panel.textContent = text }, () => {}))"""
    app = serve({"GET /": page(f"<h1>Library</h1>{panels}", start), **SHELVES})
    assert types_of(explore(app, tmp_path, **OUTAGES)) == ["stuck_loading"] * 2


@pytest.mark.slow
def test_parts_of_the_app_that_quietly_fail_to_load_are_one_report(serve, tmp_path):
    opens = "import('/parts/%s.js').then(part => say(part.words), () => {})"
    buttons = "".join(f'<button id="{name}" onclick="{opens % name}">{name}</button>' for name in ("maps", "music"))
    app = serve({
        "GET /": page(f'{buttons}<p id="say"></p>'),
        "GET /parts/*": lambda asked: script(f"export const words = 'Many volumes stand under {asked.path}'"),
    })  # fmt: skip
    [anomaly] = explore(app, tmp_path, **OUTAGES).summary.anomalies
    assert (anomaly.type, len(anomaly.endpoints)) == ("silent_failure", 2)


def test_error_that_does_not_come_back_fails_nothing(serve, tmp_path):
    answers = iter([data("", 500)])
    app = serve({"GET /": page("<p>Hello</p>", "fetch('/api')"), "GET /api": lambda _: next(answers, data(""))})
    summary = explore(app, tmp_path).summary
    assert ([each.confirmed for each in summary.anomalies], summary.exit_code) == ([False], 0)


@pytest.mark.slow
def test_shrinks_to_the_steps_and_the_fault_that_matter(serve, tmp_path):
    fields = "".join(f'<input name="{name}">' for name in ("first", "second", "third"))
    handler = "one('form').onsubmit = e => { e.preventDefault(); one('[name=second]').value && fetch('/api/a').then(r => r.json()).then(say); };"
    app = serve(
        {
            "GET /": page(f"<form>{fields}<button>Go</button></form><p id=say></p>", handler),
            "GET /api/a": data("Two books"),
        }
    )
    chaos = {**DOWN["networkChaos"], "profile": "fast-3g"}
    [report] = explore(app, tmp_path, maxActions=5, networkChaos=chaos).reports
    assert [step.selector for step in report.reproduction.steps] == [
        None,
        'input[name="second"]',
        'role=button[name="Go"]',
    ]
    assert [(fault.kind, fault.from_step) for fault in report.reproduction.faults] == [("unavailable", 3)]
    assert (tmp_path / "reports" / report.anomaly.id / "healthy.png").exists()


@pytest.mark.slow
def test_replay_exit_codes(serve, tmp_path):
    build = CASES["fine_becomes_nan"].build
    explore(serve(build(True)), tmp_path, **DOWN)
    [report] = tmp_path.glob("reports/*/report.json")
    others = [build(False), {"GET /": page("<button disabled>Show loans</button>")}, {"GET /": page("Moved")}]
    moves = [[], *(["--url", serve(routes).url] for routes in others)]
    assert [abe("replay", "--report", report, *move, cwd=tmp_path).returncode for move in moves] == [1, 0, 0, 3]


@pytest.mark.slow
def test_dead_link_counts_as_mended_once_it_has_another_address(serve, tmp_path):
    def linking(path):
        return serve({"GET /": page(f'<a href="{path}">Events</a>'), "GET /events": page("None")})

    explore(linking("/evnets"), tmp_path)
    [report] = tmp_path.glob("reports/*/report.json")
    assert abe("replay", "--report", report, "--url", linking("/events").url, cwd=tmp_path).returncode == 0


def test_only_new_bugs_fail(serve, tmp_path):
    one_bug = bundled("app.js", READABLE.replace("= {}", "= {fines: []}"))
    assert abe("run", serve(one_bug).url, cwd=tmp_path).returncode == 1
    assert abe("accept", "--reason", "old", cwd=tmp_path).returncode == 0

    known = explore(serve(one_bug), tmp_path, seed=9).summary
    assert (known.exit_code, [(each.known, each.known_reason) for each in known.anomalies]) == (
        0,
        [("accepted", "old")],
    )
    planted = explore(serve(bundled("app.js", READABLE)), tmp_path).summary
    assert (planted.exit_code, len(planted.new)) == (1, 1)
    mended = explore(serve(bundled("app.js", READABLE.replace("= {}", "= {fines: [], loans: []}"))), tmp_path).summary
    assert [each.id for each in mended.fixed] == [known.anomalies[0].id]
    unreached = explore(serve(one_bug), tmp_path, maxActions=1).summary
    assert (unreached.anomalies, unreached.fixed) == ([], [])


def test_base_branch_and_ignore_rules(serve, tmp_path):
    app, base = serve(bundled("app.js", READABLE)), serve(bundled("app.js", READABLE.replace("= {}", "= {fines: []}")))
    compared = explore(app, tmp_path, compareUrl=base.url).summary
    assert {"Loans" in each.description: each.known for each in compared.anomalies} == {True: "on_base", False: None}
    ignoring = explore(app, tmp_path, ignore=[{"type": "js_exception", "message": "Fines"}]).summary
    assert (len(ignoring.anomalies), ignoring.ignored) == (1, 1)


def test_stack_points_at_the_source(serve, tmp_path):
    source_map = {"version": 3, "sources": ["webpack://library/./src/loans.ts"], "mappings": "AAyCI"}
    routes = bundled("app.js", "missing.call();\n//# sourceMappingURL=app.js.map") | {
        "GET /app.js.map": data(source_map)
    }
    [report] = explore(serve(routes), tmp_path).reports
    assert "src/loans.ts:42:5" in report.evidence.js_exceptions[0]
    sarif = json.loads((tmp_path / "reports" / "report.sarif").read_text())
    place = sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"]
    assert (place["artifactLocation"]["uri"], place["region"]["startLine"]) == ("src/loans.ts", 42)


@pytest.mark.slow
def test_merged_shards_equal_one_run(serve, tmp_path):
    buttons = "".join(
        f"<button onclick=\"say('…'); get('/api/{name}').then(say, () => {{}})\">{name}</button>" for name in "ab"
    )
    app = serve({"GET /": page(f'{buttons}<p id="say"></p>'), "GET /api/*": lambda asked: data(f"Shelf {asked.path}")})
    whole = explore(app, tmp_path / "whole", **only("503", "drop"))
    for index in (1, 2):
        explore(app, tmp_path / f"shard{index}", shard=f"{index}/2", **only("503", "drop"))
    assert abe("merge", "shard1", "shard2", "--out", "all", cwd=tmp_path).returncode == 1
    merged = json.loads((tmp_path / "all" / "reports" / "summary.json").read_text())
    assert len(ids(whole)) == 2
    assert sorted(each["id"] for each in merged["anomalies"]) == ids(whole)
    assert len(merged["experiments"]) == len(whole.summary.experiments)
    for folders, word in (
        (["shard1"], "missing"),
        (["shard1", "shard1"], "more than once"),
        (["shard1", "whole"], "different"),
    ):
        refused = abe("merge", *folders, "--out", "no", cwd=tmp_path)
        assert (refused.returncode, word in refused.stderr) == (2, True)


def breakable_library():
    """A title with a bracket, once saved, breaks two pages."""
    titles = []
    links = '<nav><a href="/shelf">Shelf</a> <a href="/list">List</a> <a href="/">Desk</a></nav>'

    def listing(_):
        return page("Oops", status=500) if any("<" in title for title in titles) else page(links)

    def add(asked):
        titles.append(asked.form.get("title", ""))
        return moved("/shelf" if len(titles) % 2 else "/list")

    return {
        "GET /": page(links + '<form method="post" action="/add"><input name="title"><button>Add</button></form>'),
        "POST /add": add,
        "POST /reset": lambda _: titles.clear() or data(""),
        "GET /shelf": listing,
        "GET /list": listing,
    }


@pytest.mark.slow
def test_saved_value_that_breaks_several_pages_is_one_report_that_replays_on_fresh_data(serve, tmp_path):
    result = explore(serve(breakable_library()), tmp_path)
    assert types_of(result) == ["http_error"]
    assert result.reports[0].anomaly.description.startswith("After opening /")
    assert len(result.reports[0].anomaly.other_symptoms) == 1
    [report] = tmp_path.glob("reports/anom_*/report.json")
    assert abe("replay", "--report", report, "--url", serve(breakable_library()).url, cwd=tmp_path).returncode == 1


@pytest.mark.slow
def test_with_a_reset_broken_data_is_cut_to_the_save_that_did_it(serve, tmp_path):
    [report] = explore(serve(breakable_library()), tmp_path, reset={"url": "/reset"}).reports
    [typed] = [step.value for step in report.reproduction.steps if step.action_type == "fill"]
    assert "<" in typed
    assert len(report.reproduction.steps) <= 4


@pytest.mark.slow
def test_pages_whose_scripts_fail_offline_without_a_word_are_one_bug(serve, tmp_path):
    rooms = ("maps", "music")
    menu = "".join(f"""<button onclick="visit('{room}')">The {room}</button>""" for room in rooms)
    source = """const visit = room => { get('/visits/' + room).catch(() => {});
      import(`/assets/${room}.js`).then(page => say(page.default), () => {}); };"""
    routes = {f"GET /assets/{room}.js": script(f"export default 'All about our {room}'") for room in rooms}
    app = serve({"GET /": page(f'{menu}<p id="say"></p>', source), "GET /visits/*": data(1), **routes})
    [report] = explore(app, tmp_path, networkChaos={"sweep": True, "faults": ["offline"]}).reports
    assert report.anomaly.endpoints == [f"GET /assets/{room}.js" for room in rooms]


def test_one_statement_that_throws_for_several_pages_is_one_report(serve, tmp_path):
    helper = script(
        "window.load = async path => (await fetch(path)).json().then(rows => rows, error => { throw new RangeError(error.name); });"
    )
    menu = '<nav><a href="/maps">Maps</a> <a href="/music">Music</a></nav>'

    def room(asked):
        return page(
            f'{menu}<h1>{asked.path}</h1><p id="say"></p><script src="/api.js"></script>',
            f"load('/api{asked.path}').then(say)",
        )

    app = serve({"GET /": page(menu), "GET /api.js": helper, **SHELVES, "GET /m*": room})
    [anomaly] = explore(app, tmp_path, **OUTAGES).summary.anomalies
    assert (anomaly.severity, anomaly.endpoints) == ("high", ["GET /api/maps", "GET /api/music"])


def test_one_server_fault_behind_several_reads_is_one_report(serve, tmp_path):
    home = page("<h1>Library</h1>", "for (const name of ['maps', 'music', 'poems']) fetch('/api/' + name)")
    [anomaly] = explore(serve({"GET /": home, "GET /api/*": data("Broken", 500)}), tmp_path).summary.anomalies
    assert (anomaly.type, len(anomaly.endpoints), len(anomaly.aliases)) == ("http_error", 3, 2)


def test_a_missing_main_bundle_a_501_and_a_version_label_fail_no_build(serve, tmp_path):
    main = """document.body.innerHTML = '<h1>Library</h1><p>We are open until eight.</p><button>Map</button><footer></footer>';
      fetch('/api/version').then(r => r.json()).then(name => { one('footer').textContent = name; }); fetch('/api/extras').catch(() => {});"""
    app = serve({
        "GET /": page("", "import('/main.js')"),
        "GET /main.js": script(main),
        "GET /api/version": data("v2.1.0"),
        "GET /api/extras": data("", 501),
    })  # fmt: skip
    summary = explore(app, tmp_path, failOn="medium", **OUTAGES).summary
    assert sorted(each.type for each in summary.anomalies) == ["external_service_crash", "http_error"]
    assert (summary.exit_code, [each.outcome for each in summary.experiments if "version" in each.endpoint]) == (
        0,
        ["handled"],
    )


def renewing(on_failure, path="/api/renewals"):
    handler = f"say('Working…'); post('{path}').then(() => say('Renewed successfully'), () => say('{on_failure}'))"
    return {"GET /": page(f'<h1>Library</h1><button onclick="{handler}">Renew</button><p id="say"></p>'), "POST /api/*": data(1)}  # fmt: skip


LYING, HONEST = "Renewed successfully", "That failed."


@pytest.mark.slow
def test_what_got_worse_is_new_in_spite_of_its_entry_and_of_the_base(serve, tmp_path):
    mild, known = serve(renewing("")), tmp_path / "abe-known.yml"
    [before] = explore(mild, tmp_path, **OUTAGES).summary.anomalies
    accept(tmp_path, known, [], None, None)
    known.write_text(known.read_text() + "  - anom_000000aa\n")

    summary = explore(serve(renewing(LYING)), tmp_path, compareUrl=mild.url, **OUTAGES).summary
    assert [(each.id, each.severity) for each in summary.failing] == [(before.id, "high")]
    on_base, by_entry, bare = summary.warnings
    assert "high here, and medium at" in on_base
    assert "it is now high, and its entry covers up to medium" in by_entry
    assert "matches anom_000000aa" in bare

    assert accept(tmp_path, known, [], None, None) == [before.id]


@pytest.mark.slow
def test_a_fault_that_hits_nothing_proves_no_fix(serve, tmp_path):
    [report] = explore(serve(renewing(LYING)), tmp_path, **OUTAGES).reports
    accept(tmp_path, tmp_path / "abe-known.yml", [], None, None)
    renamed, mended = serve(renewing(LYING, "/api/extensions")), serve(renewing(HONEST))
    replayed = abe("replay", "--report", f"reports/{report.anomaly.id}", "--url", renamed.url, cwd=tmp_path)
    assert (replayed.returncode, "the fault hit nothing" in replayed.stdout) == (3, True)
    fixed = [explore(app, tmp_path, maxActions=1).summary.fixed for app in (renamed, mended)]
    assert [[each.id for each in listed] for listed in fixed] == [[], [report.anomaly.id]]


@pytest.mark.parametrize(("changed", "found"), [("src/docs/renew.js", ["false_success"]), ("docs/renew.md", [])])
def test_only_changed_tests_a_script_whatever_its_folder_is_called(changed, found, serve, tmp_path):
    source = "document.querySelector('button').onclick = () => fetch('/api/renewals', {method: 'POST'}).then(() => say('Renewed successfully'));"
    app = serve({
        "GET /": page('<h1>Library</h1><button>Renew</button><p id="say"></p><script src="/src/docs/renew.js"></script>'),
        "GET /src/docs/renew.js": script(f"'use strict'; {source}"),
        "POST /api/renewals": data(1),
    })  # fmt: skip
    result = explore(app, tmp_path, changed={"files": [changed], "only": True}, **OUTAGES)
    assert [each.type for each in result.summary.anomalies] == found
    assert (result.summary.changes.exercised, result.summary.changes.full_sweep_reason) == (
        [changed] * len(found),
        None,
    )
