"""Traces and recordings become steps. The sample traces were recorded from the suite beside them."""

import json
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from abe.config.loading import journey_files, load_settings, settings_from
from abe.imports import ImportedJourney, limits, with_imports
from abe.imports.trace import label_in
from abe.model.errors import UsageError

HERE = Path(__file__).parent
OLDEST, NEWEST = HERE / "trace-1.45.0.zip", HERE / "trace-1.66.1.zip"
URL = "http://shelf.test:8000"


def imported(**more):
    return with_imports(settings_from({"url": URL, **more}))


def in_short(steps):
    return [(step.action_type, step.label or step.selector or step.url, step.value) for step in steps]


def recording(folder, *steps, name="flow"):
    path = folder / f"{name}.json"
    path.write_text(json.dumps({"title": name, "steps": steps}))
    return {"recording": str(path)}


def goto(path):
    return {"type": "navigate", "url": f"https://staging.example{path}"}


def click(css, **more):
    return {"type": "click", "selectors": [[css]], "offsetX": 1, "offsetY": 1, **more}


def change(css, value):
    return {"type": "change", "selectors": [[css]], "value": value}


def keys(*names):
    return [{"type": kind, "key": key} for kind in ("keyDown", "keyUp") for key in names]


def rewritten(folder, change_events, name="trace.zip"):
    with zipfile.ZipFile(NEWEST) as source, zipfile.ZipFile(folder / name, "w", zipfile.ZIP_DEFLATED) as copy:
        for entry in source.namelist():
            content = source.read(entry)
            copy.writestr(entry, change_events(content) if entry.endswith(".trace") else content)
    return {"trace": str(folder / name)}


def traced(tmp_path, calls):
    events = [{"type": "context-options", "version": 8, "options": {}}]
    for number, (method, params) in enumerate([("goto", {"url": URL}), *calls]):
        call = {"callId": number, "class": "Frame", "method": method, "params": params}
        events.append({"type": "before", "startTime": number, **call})
    with zipfile.ZipFile(tmp_path / "trace.zip", "w") as archive:
        archive.writestr("trace.trace", "\n".join(map(json.dumps, events)))
    return imported(journeys={"trace": str(tmp_path / "trace.zip")})


CARD, DONE = ("hover", {"selector": "#card"}), ("hover", {"selector": 'internal:text="Done"i'})
DOWN, UP, MOVE = ("mouseDown", {}), ("mouseUp", {}), ("mouseMove", {"x": 1, "y": 1})
IN_A_FRAME = "iframe >> internal:control=enter-frame >> #done"


@pytest.mark.parametrize(
    ("calls", "refused"),
    [
        ([CARD, DOWN, DONE, DONE, UP], None),
        ([CARD, DOWN, MOVE, DONE, UP], None),
        ([CARD, DOWN, DONE, MOVE, UP], "a drag to a position"),
        ([CARD, MOVE, DOWN, DONE, UP], "mouseDown"),
        ([CARD, DOWN, DONE], "mouseDown with no mouseUp"),
        ([("dragAndDrop", {"source": "#card", "target": IN_A_FRAME})], "a drag from one frame to another"),
    ],
)
def test_the_mouse_makes_a_drag_where_both_ends_have_a_selector(tmp_path, calls, refused):
    settings = traced(tmp_path, calls)
    drags = [(each.selector, each.to_label) for each in settings.journeys[0].steps if each.action_type == "drag"]
    assert drags == ([] if refused else [("#card", "Done")])
    assert [each.rpartition("carry out ")[2] for each in settings.warnings] == ([f"{refused}."] if refused else [])


@pytest.mark.parametrize("sample", [OLDEST, NEWEST], ids=lambda path: path.stem)
def test_a_trace_gives_its_steps_login_and_password(sample):
    settings = imported(journeys={"trace": str(sample)})
    (journey,) = settings.journeys
    assert isinstance(journey, ImportedJourney) and journey.name == "library.spec.js › lending › a book is lent"
    assert in_short(journey.steps) == [
        ("navigate", f"{URL}/?from=test", None),
        ("fill", "Title", "Emma II"),
        ("fill", "#second", "tr0ub4dor&3"),
        ("select", 'internal:testid=[data-testid="shelf"s]', "Cellar"),
        ("check", "Signed", None),
        ("upload", "#cover", "cover.png"),
        ("click", "Keep", None),
        ("click", "Lend “it”", None),
        ("press", None, "Escape"),
        ("navigate", f"{URL}/?from=test", None),
        ("drag", "#title", None),
        ("hover", "Title", None),
    ]
    assert (journey.steps[6].frame, journey.steps[10].to) == ("#notes", "#second")
    assert settings.secrets == {"ABE_TYPED_PASSWORD": "tr0ub4dor&3"}
    assert settings.warnings == []
    state = settings.auth.state
    assert [(each["name"], each["domain"]) for each in state["cookies"]] == [("session", "shelf.test")]
    assert [each["origin"] for each in state["origins"]] == ([URL] if sample == OLDEST else [])


def test_paths_are_relative_to_the_settings_and_flags_add_to_them(tmp_path, monkeypatch):
    for retry in ("first", "retry1"):
        (tmp_path / "e2e/results" / retry).mkdir(parents=True)
        (tmp_path / "e2e/results" / retry / "trace.zip").write_bytes(NEWEST.read_bytes())
    (tmp_path / "e2e/abe.yml").write_text("journeys:\n- steps: [{click: '#own'}]\n- trace: results\\**\\trace.zip\n")
    recording(tmp_path, goto("/"))
    monkeypatch.chdir(tmp_path)
    settings = load_settings(Path("e2e/abe.yml"), {"url": URL, "journeys": journey_files([], ["flow.json"])})
    own, traced, recorded = with_imports(settings).journeys
    assert not isinstance(own, ImportedJourney)
    assert (len(traced.steps), recorded.name) == (12, "flow")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda events: events.replace(b'"version":10', b'"version":11'), "Playwright 1.66.1, in trace format 11"),
        (lambda events: events[:-40], "is damaged"),
        (lambda events: events.replace(b'"value":"Emma"', b'"value":[]'), "is damaged"),
        (lambda events: events.partition(b"\n")[2], "is damaged"),
        (lambda events: b"[" * 100_000, "trace"),
    ],
)
def test_a_trace_that_cannot_be_read_is_refused(tmp_path, damage, cause):
    with pytest.raises(UsageError, match=cause):
        imported(journeys=rewritten(tmp_path, damage))


def test_what_is_no_trace_is_refused(tmp_path, monkeypatch):
    (tmp_path / "half.zip").write_bytes(NEWEST.read_bytes()[:5000])
    with zipfile.ZipFile(tmp_path / "other.zip", "w") as other:
        other.writestr("../outside.txt", "")
    monkeypatch.setattr(limits, "UNPACKED_BYTES", limits.Limit(10_000, "bytes"))
    causes = {"half.zip": "not a whole zip", "other.zip": "holds no Playwright trace", "*.zap": "No trace is at"}
    for name, cause in {**causes, NEWEST: "too big"}.items():
        with pytest.raises(UsageError, match=cause):
            imported(journeys={"trace": str(tmp_path / name)})


@pytest.mark.parametrize(
    ("selector", "label"),
    [
        ('internal:role=row[name="Emma"i] >> internal:role=button[name="Say \\"no\\""s]', 'Say "no"'),
        ("internal:role=link[name=/^Cart \\(/i]", "Cart ("),
        ('internal:attr=[placeholder="Search"i]', "Search"),
        ("text=Log in", "Log in"),
        ("#plain >> nth=0", None),
    ],
)
def test_a_selector_names_its_control(selector, label):
    assert label_in(selector) == label


def test_a_recording_gives_what_the_person_did(tmp_path):
    save = [["aria/Save", 'aria/[role="generic"]'], ["form > button"], ["xpath///form/button"], "pierce/form > button"]
    flow = recording(
        tmp_path,
        {"type": "setViewport", "width": 900, "height": 600},
        {"type": "navigate", "url": "chrome://new-tab-page/"},
        goto("/books?page=2"),
        click("#title"),
        change("#title", "E"),
        *keys("m"),
        change("#title", "Emma"),
        *keys("Control", "Enter"),
        change("#cover", "C:\\fakepath\\cover.png"),
        {"type": "waitForExpression", "expression": "alert(1)"},
        {"type": "click", "selectors": save, "frame": [1]},
        {"type": "customStep", "name": "seed", "parameters": {}},
        click("#later"),
    )
    settings = imported(journeys=flow)
    (journey,) = settings.journeys
    assert in_short(journey.steps) == [
        ("navigate", f"{URL}/books?page=2", None),
        ("fill", "#title", "Emma"),
        ("press", None, "Control+Enter"),
        ("upload", "#cover", "cover.png"),
        ("click", "Save", None),
    ]
    assert (journey.steps[-1].selector, journey.steps[-1].frame) == ("form > button", "iframe >> nth=1")
    assert {"xpath=//form/button", 'internal:role=button[name="Save"s]'} < {*journey.other_selectors["form > button"]}
    assert "waitForExpression" in settings.warnings[0] and "customStep seed" in settings.warnings[1]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_a_recording_opens_however_it_was_saved(tmp_path, encoding):
    text = json.dumps({"title": "Café", "steps": [goto("/"), change("#a", "Zoë")]}, ensure_ascii=False, indent="\t")
    (tmp_path / "flow.json").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    (journey,) = imported(journeys={"recording": str(tmp_path / "flow.json")}).journeys
    assert (journey.name, journey.steps[1].value) == ("Café", "Zoë")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("const puppeteer = require('puppeteer');", "line 1: not valid JSON"),
        ("[]", "is not a recording"),
        ('{"steps": [{"type": "change", "value": "hunter22"}]}', r"steps\[1\]: a change needs selectors"),
        ("[" * 100_000, "too deeply nested"),
        (" " * 5_000_000, "too big"),
    ],
    ids=range(5),
)
def test_what_is_no_recording_is_refused(tmp_path, text, cause):
    (tmp_path / "flow.json").write_text(text)
    with pytest.raises(UsageError, match=cause) as refusal:
        imported(journeys={"recording": str(tmp_path / "flow.json")})
    assert "hunter22" not in str(refusal.value)


_WORDS = st.sampled_from(["", "aria/", "aria/[", "xpath/", "http://[", "http://a/", "Enter", "Shift", "#password"])
_STEPS = st.fixed_dictionaries(
    {"type": st.sampled_from(["click", "change", "navigate", "keyDown", "scroll", "waitForElement", "other"])},
    optional={"selectors": st.lists(_WORDS | st.lists(_WORDS)), "url": _WORDS, "value": _WORDS, "key": _WORDS},
)


@given(st.lists(_STEPS, max_size=5))
def test_any_recording_is_read_or_refused(tmp_path_factory, steps):
    try:
        journeys = imported(journeys=recording(tmp_path_factory.getbasetemp(), *steps)).journeys
    except UsageError as refusal:
        assert "is not a recording" in str(refusal)
    else:
        assert all(step.selector or step.url or step.action_type == "press" for each in journeys for step in each.steps)


def log_in(password):
    arrives = [{"type": "navigation", "url": "https://staging.example/desk"}]
    return [goto("/login"), change("#name", "ana"), change("#password", password), click("#in", assertedEvents=arrives)]


def test_a_login_that_tests_share_is_done_once(tmp_path):
    flows = [
        recording(tmp_path, *log_in("hunter22"), click("#lend"), name="lend"),
        recording(tmp_path, *log_in("hunter22"), goto("/shelf"), name="shelf"),
        recording(tmp_path, *log_in("wrong one"), name="wrong"),
    ]
    settings = imported(journeys=flows)
    assert [step.value for step in settings.auth.steps] == [None, "ana", "hunter22", None]
    lend, shelf, wrong = (in_short(each.steps) for each in settings.journeys)
    assert lend == [("navigate", f"{URL}/desk", None), ("click", "#lend", None)]
    assert (shelf, len(wrong)) == ([("navigate", f"{URL}/shelf", None)], 4)
    assert settings.secrets == {"ABE_TYPED_PASSWORD": "hunter22", "ABE_TYPED_PASSWORD_2": "wrong one"}


def test_the_login_of_the_settings_wins(tmp_path):
    flow = recording(tmp_path, *log_in("hunter22"), click("#lend"))
    alone, with_auth = imported(journeys=flow), imported(journeys=flow, auth={"username": "bo", "password": "other"})
    assert (alone.auth, len(alone.journeys[0].steps)) == (None, 5)
    assert (with_auth.auth.steps, len(with_auth.journeys[0].steps)) == ([], 2)


def test_steps_in_another_tab_are_not_followed_there_in_silence(tmp_path):
    steps = [goto("/"), click("#open"), click("#pay", target="https://staging.example/pay")]
    assert imported(journeys=recording(tmp_path, *steps)).warnings == [
        "The journey “flow” is followed without its changes of tab."
    ]
    assert not imported(journeys=recording(tmp_path, goto("/"), click("#open", target="main"))).warnings


def test_a_journey_is_chosen_by_its_name(tmp_path):
    both = [recording(tmp_path, goto("/"), click("#a"), name="Lend"), recording(tmp_path, goto("/"), name="Look")]
    assert [each.name for each in imported(journeys=both, only={"journeys": "look"}).journeys] == ["Look"]
    with pytest.raises(UsageError, match=r"no journey “Pay”. Choose one of “Lend”, “Look”"):
        imported(journeys=both, only={"journeys": "Pay"})


@pytest.mark.parametrize(
    ("call", "left_out"),
    [
        (("evalOnSelector", {"selector": "#card"}), "scripts"),
        (("click", {"selector": "#map", "position": {"x": 3, "y": 4}}), "positions within controls"),
        (("dragAndDrop", {"source": "#card", "target": "#done", "targetPosition": {}}), "positions within controls"),
    ],
)
def test_what_a_trace_is_followed_without_is_named(tmp_path, call, left_out):
    settings = traced(tmp_path, [CARD, call, DONE])
    assert [each.partition("without its ")[2] for each in settings.warnings] == [f"{left_out}."]
    assert settings.journeys[0].steps[-1].label == "Done"
