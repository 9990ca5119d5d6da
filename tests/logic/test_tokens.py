"""Tokens are told from the ids of records, and those of the settings are given back."""

import asyncio
import hashlib
import json
from html import escape
from urllib.parse import quote

import pytest

from abe.config.loading import load_settings, settings_from
from abe.model.events import ActionExecuted
from abe.model.report import RecordedStep
from abe.model.stand_ins import filled
from abe.model.steps import Step
from abe.redaction import Redactor, named_secrets
from abe.replay import replay, settings_for
from abe.report import repro
from tests.samples import report_saying

HEX = hashlib.md5(b"a token").hexdigest()
MIXED = "q7Xk-2LpZ0vR_n4TbY9sWc"
UUID = "3f2b8c1e-7a4d-4e96-b05c-91d7e6a2f843"
IDS = [UUID, "65a1f0c2e4b0a7d3c9f81b20", "01HQ3V8ZK5M2N7P9R4T6W1XYBC", "9182736455463728190", HEX, MIXED]
IDS.append(hashlib.sha1(b"a commit").hexdigest())


@pytest.fixture
def redactor():
    return Redactor(settings_from({"url": "http://app"}))


def saved(folder, **settings):
    (folder / "abe.yml").write_text(json.dumps(settings))
    return folder / "abe.yml"


@pytest.mark.parametrize("token", [HEX, MIXED])
@pytest.mark.parametrize(
    "place",
    [
        "/api/maps?key=@&zoom=2",
        "/file?X-Goog-Credential=@",
        "/back#id_token=@",
        "/cart;jsessionid=@",
        "/account/verify-email/@",
        "/reset/MTI/@/",
        '<div data-upload-secret="@">',
        '<div data-widget="@">',
        '<meta name="csrf" content="@">',
        "<input name='form[_token]' type='text' value='@'>",
        '{"headers": {"Authorization": "Key @"}}',
        "refreshToken: @",
        "Could not use the token @.",
    ],
)
def test_a_token_is_known_by_its_place_and_then_hidden_everywhere(place, token):
    for spell in (str, json.dumps) if "<" in place else (str, json.dumps, escape, lambda text: quote(text, "")):
        redactor = Redactor(settings_from({"url": "http://app"}))
        assert redactor.text(token) == token
        assert token[:12] not in redactor.text(spell(place.replace("@", token)))
        assert redactor.text(f"Sent {token}") == "Sent [redacted]"
        assert token in redactor.secrets


@pytest.mark.parametrize("token", [f"eyJhbGciOiJIUzI1NiJ9.{MIXED}.{HEX}", f"glpat-{MIXED}", f"sk-proj-{HEX}"])
def test_some_tokens_are_known_by_their_look_alone(redactor, token):
    assert redactor.text(f"Got {token} back") == "Got [redacted] back"


@pytest.mark.parametrize("value", IDS)
@pytest.mark.parametrize(
    "place",
    [
        "/books/@/edit",
        "/invites/@",
        "/sessions/@",
        "/auth/users/@",
        "/view?doc=@&author=@",
        "/loans?token_id=@&after=@",
        "/login/page-@.js?v=@",
        '<tr data-id="@" data-testid="row-@"><a href="/commit/@">',
        '{"id": "@", "sessionId": "@", "key": "@"}',
    ],
)
def test_an_id_stays(redactor, place, value):
    text = place.replace("@", value)
    redactor.learn_answer(text)
    redactor.learn_request(f"http://app{text}", {"Upgrade-Insecure-Requests": "1"}, "")
    assert redactor.text(text) == text


def test_words_after_a_secret_name_stay(redactor):
    text = """.token:first-of-type{} token: undefined; csrf:window.page2.csrf {"password": "Kennwort",
        "token_type": "Bearer", "lastToken": "2026-01-05T10:00", "code": "SUMMER-SALE-2026"} /login/forgot-my-password"""
    assert redactor.text(text) == text


def test_a_key_that_the_app_uses_for_a_record_stays(redactor):
    redactor.learn_answer(json.dumps([{"key": each} for each in IDS]))
    redactor.learn_set_cookie(f"last_shelf={UUID}")
    for address in (f"/open?key={HEX}", f"/verify/{MIXED}", f"/shelves/{UUID}"):
        assert redactor.text(address) == address


def test_what_a_script_adds_under_any_name_is_hidden_until_a_step_needs_it(redactor):
    redactor.learn_request(f"http://app/api/books?zq={HEX}&shelf={UUID}", {"X-Wibble": MIXED}, "")
    assert redactor.text(f"{HEX} {MIXED} {UUID}") == f"[redacted] [redacted] {UUID}"
    step = Step.navigate(f"http://app/#/books?zq={HEX}")
    assert redactor.model(step) == step
    assert redactor.text(f"{HEX} {MIXED}") == f"{HEX} [redacted]"


def test_what_abe_typed_is_no_secret(redactor):
    typed = ActionExecuted(action_id="1", type="fill", pass_="baseline", value=HEX)
    redactor.model(typed)
    redactor.learn_request("http://app/users", {}, json.dumps({"apiKey": HEX, "password": "Tr1cky-amberbab-Pass!"}))
    redactor.learn_request("http://app/users", {}, f"user=ana&password={MIXED}")
    assert redactor.text(f"{HEX} Tr1cky-amberbab-Pass! {MIXED}") == f"{HEX} Tr1cky-amberbab-Pass! [redacted]"


def test_json_stays_json(redactor):
    text = json.dumps({"html": '<a href="/in?token=plain">'})
    assert json.loads(redactor.text(text)) == {"html": '<a href="/in?token=[redacted]">'}


@pytest.mark.parametrize(
    ("address", "written"),
    [
        ("http://app:${PORT}/shelves/${SHELF}?lang=${TONGUE}", f"http://app:8123/shelves/{UUID}?lang=en"),
        ("http://app/?x=${GATE}", "http://app/?x=${GATE}"),
        ("http://app/s/${GATE}/", "http://app/s/${GATE}/"),
        ("http://app/?x=${ODD}", "http://app/?x=${ABE_URL_X}"),
        ("${WHOLE}", "http://app/?token=${ABE_URL_TOKEN}"),
        (
            f"http://app/?let-me-in={HEX}&commit={IDS[-1]}",
            f"http://app/?let-me-in=${{ABE_URL_LET_ME_IN}}&commit={IDS[-1]}",
        ),
        (f"http://app/?key={HEX}%2B%3D", "http://app/?key=${ABE_URL_KEY}"),
        (f"http://app/magic/{HEX}", "http://app/magic/${ABE_URL_MAGIC}"),
        ("http://app/test?token=test", "http://app/test?token=${ABE_URL_TOKEN}"),
    ],
)
def test_a_token_in_the_url_gets_a_name_that_gives_it_back(tmp_path, monkeypatch, address, written):
    values = {"PORT": "8123", "SHELF": UUID, "TONGUE": "en", "GATE": MIXED, "ODD": "ábrete sésamo"}
    for name, value in {**values, "WHOLE": f"http://app/?token={HEX}"}.items():
        monkeypatch.setenv(name, value)
    settings = load_settings(saved(tmp_path, url=address), {})
    assert Redactor(settings).text(settings.url) == written
    assert filled(written, named_secrets(settings)) == settings.url


def test_the_name_of_a_pages_token_does_not_depend_on_the_others():
    alone = named_secrets(settings_from({"url": "http://app", "startPaths": [f"/b?token={HEX}"]}))
    among = named_secrets(settings_from({"url": "http://app?token=1", "startPaths": ["/a?token=2", f"/b?token={HEX}"]}))
    assert len(among) == 3 and list(alone.values()) == [HEX] and alone.items() < among.items()


def opening(address, *names):
    report = report_saying("The bug is there.")
    report.environment.target_url = address
    report.reproduction.steps = [RecordedStep(step=1, action_type="navigate", url=address)]
    report.reproduction.secret_names, report.reproduction.needs_login = list(names), False
    return report


def test_a_replay_sends_the_token_only_where_the_user_says(tmp_path):
    report = opening("http://elsewhere.test/?token=${ABE_URL_TOKEN}", "ABE_URL_TOKEN")
    config = saved(tmp_path, url=f"http://app/?token={HEX}")
    assert settings_for(report, config, {}).url == f"http://app/?token={HEX}"
    assert settings_for(report, config, {"url": "http://copy"}).url == f"http://copy/?token={HEX}"
    assert settings_for(report, config, {"url": f"http://copy?token={MIXED}"}).url == f"http://copy/?token={MIXED}"
    report.environment.target_url = "@elsewhere.test/${ABE_URL_TOKEN}"
    assert settings_for(report, config, {}).url.startswith("http://app/")


def test_a_replay_names_the_token_that_it_lacks(tmp_path):
    report = opening("http://127.0.0.1:9/?token=${GATE}", "GATE", "UNUSED")
    verdict = asyncio.run(replay(report, settings_for(report, saved(tmp_path), {})))
    assert verdict.outcome == "impossible" and verdict.detail.startswith("its steps need ${GATE}; give")


@pytest.mark.parametrize("language", ["python", "typescript"])
def test_a_generated_test_skips_itself_without_its_token(language):
    assert "holds a token" in repro.render(opening("http://app/reset/[redacted]"), language)
    assert "holds a token" not in repro.render(opening("http://app/reset/${GATE}", "GATE"), language)


@pytest.mark.parametrize(
    ("selector", "found_by"),
    [
        (f'a[href="/reset/{HEX}?code={MIXED}&l=en"]', 'a[href^="/reset/"][href*="?code="][href$="&l=en"]'),
        (f'a[href$="/invite/{HEX}"]', 'a[href*="/invite/"]'),
        (f'a[href="/books/{HEX}"]', f'a[href="/books/{HEX}"]'),
    ],
)
def test_a_link_is_found_by_what_is_around_its_token(redactor, selector, found_by):
    assert redactor.model(Step(action_type="click", selector=selector)).selector == found_by
