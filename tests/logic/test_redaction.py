"""A secret is hidden in every spelling and when cut short, and ordinary text is left alone."""

import base64
import hashlib
import html
import json
import re
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from abe.config.loading import settings_from
from abe.redaction import Redactor
from abe.report.reading import read_report
from tests.samples import FORMATS

PASSWORD = 'Tr0ub/4dor&"it\'s" <9é😀>+'
TOKEN = "sample_9fQ2xLm7Vb4Rk8Zp1Wn6Hc3Jd5Ys0TgAeUiOoPqSrXtMvNwBzCyDx47"


def knowing(password):
    return Redactor(settings_from({"url": "http://app", "auth": {"password": password}}))


def as_json(text):
    return json.dumps(text)[1:-1]


ESCAPES = {
    "php json": lambda text: as_json(text).replace("/", "\\/"),
    "php html": lambda text: html.escape(text).replace("&#x27;", "&#039;").replace("é", "&eacute;"),
    "go json": lambda text: re.sub(
        "[&<>]", lambda c: f"\\u{ord(c[0]):04x}", json.dumps(text, ensure_ascii=False)[1:-1]
    ),
    "jinja": lambda text: re.sub("[&<>\"']", lambda c: f"&#{ord(c[0])};", text),
    ".net html": lambda text: re.sub(r"[^a-zA-Z0-9 ]", lambda c: f"&#x{ord(c[0]):X};", text),
    ".net url": lambda text: re.sub("%..", lambda c: c[0].lower(), quote_plus(text)),
    "url": lambda text: quote(text, ""),
    "browser's query": lambda text: quote(text, "\\/+&"),
    "python": lambda text: ascii(text)[1:-1],
    "bytes": lambda text: repr(text.encode())[2:-1],
    "every character": lambda text: "".join(f"\\u{{{ord(c):x}}}" for c in text),
}


@pytest.mark.parametrize("outer", ESCAPES)
def test_a_password_is_hidden_escaped_once_and_twice(outer):
    redactor = knowing(PASSWORD)
    for inner in (str, *ESCAPES.values()):
        assert redactor.text(f"a &amp;  b={ESCAPES[outer](inner(PASSWORD))};%41") == "a &amp;  b=[redacted];%41"


def test_each_character_may_be_escaped_in_its_own_way():
    ways = list(ESCAPES.values())
    for shift in range(len(ways)):
        mixed = "".join(ways[(at + shift) % len(ways)](letter) for at, letter in enumerate(PASSWORD))
        assert knowing(PASSWORD).text(f"({mixed})") == "([redacted])"


@given(st.text("abn41%&;#\\/+\"'< é", min_size=2, max_size=10), st.sampled_from(list(ESCAPES)))
@settings(derandomize=True, max_examples=300, deadline=None)
def test_a_password_that_looks_escaped_itself_is_hidden(middle, escape):
    password = f"Zq{middle}Kw"
    assert knowing(password).text(f"({ESCAPES[escape](password)})") in ("([redacted])", "(${ABE_PASSWORD})")


def test_encoded_and_then_escaped():
    encoded = base64.b64encode(PASSWORD.encode()).decode()
    for text in (quote(encoded, ""), encoded.replace("/", "\\/"), PASSWORD.encode().hex().upper()):
        assert re.fullmatch(r"\[redacted\].{0,7}", knowing(PASSWORD).text(text))


def test_folded_white_space():
    redactor = knowing("two  words\tand\n more ")
    assert redactor.text("It is two words and more.") == "It is [redacted]."
    assert redactor.text("It is two\n   words&nbsp;and more.") == "It is [redacted]."


@pytest.mark.parametrize("after", ["", "…", "...", '"]', " and so on"])
def test_the_start_of_a_token_is_hidden(after):
    redactor = knowing(TOKEN)
    assert {redactor.text(f"Copy {TOKEN[:cut]}{after}") for cut in range(8, len(TOKEN))} == {f"Copy [redacted]{after}"}


@pytest.mark.parametrize("escape", ["url", "jinja", "go json"])
def test_a_cut_may_fall_inside_an_escape(escape):
    written = ESCAPES[escape](PASSWORD)
    assert [cut for cut in range(12, len(written)) if "Tr0ub" in knowing(PASSWORD).text(written[:cut] + "…")] == []


@pytest.mark.parametrize(
    ("secret", "text"),
    [
        ("administrator2024!", "Ask an administrator, or the administrators."),
        ("password123", '<input type="password"> password'),
        ("Shopping cart 99", "Shopping cart (2)"),
        ("http://localhost:3000/hooks/9fQ2xLm7", "http://localhost:3000/ and http://localhost:3000/help"),
        ("2026-12-26T07:00:00Z|9fQ2xLm7", "Due on 2026-12-26"),
        ("65a1f0c2e4b0a7d3c9f81b20", "/orders/65a1f0c2e4b0a7d3c9aa0417"),
    ],
)
def test_what_a_secret_merely_starts_with_stays(secret, text):
    assert knowing(secret).text(text) == text


def test_a_word_that_was_visibly_cut_from_the_password_is_hidden():
    assert knowing("administrator2024!").text("Typed administrat…") == "Typed [redacted]…"


def test_a_secret_that_another_starts_with_keeps_its_name():
    redactor = knowing("password")
    redactor.add("password1234")
    assert redactor.text("password12x password1234") == "${ABE_PASSWORD}12x [redacted]"


def test_a_cookie_that_is_always_renewed_is_always_hidden():
    redactor = knowing(PASSWORD)
    cookies = [hashlib.sha1(bytes(number)).hexdigest() for number in range(1200)]
    for cookie in cookies:
        redactor.learn_set_cookie(f'sid={cookie}; Path=/; HttpOnly\ncsrf="{TOKEN}"\ntheme=midnight; Max-Age=86400')
    assert set(redactor.text(" ".join(cookies)).split()) == {"[redacted]"}
    assert {PASSWORD, TOKEN, cookies[-1]} <= set(redactor.secrets)
    assert len(redactor.secrets) < 600
    assert redactor.text("midnight 86400") == "midnight 86400"


def test_only_the_oldest_tokens_are_forgotten_and_never_the_login(monkeypatch):
    monkeypatch.setattr("abe.redaction.recent.MOST_SECRETS", 50)
    redactor = knowing(PASSWORD)
    cookies = [hashlib.sha1(bytes(number)).hexdigest() for number in range(200)]
    redactor.learn_set_cookie(f"sid={cookies[0]}")
    redactor.learn([("sid", cookies[0], True)], from_login=True)
    for cookie in cookies:
        redactor.learn_set_cookie(f"sid={cookie}\ncsrf={TOKEN}")
    assert [cookie for cookie in cookies if redactor.text(cookie) == cookie] == cookies[1:-49]
    assert redactor.text(f"{TOKEN} {PASSWORD}") == "[redacted] ${ABE_PASSWORD}"


def test_a_login_cookie_that_holds_an_address_hides_no_address():
    redactor = knowing(PASSWORD)
    redactor.learn([("next-auth.callback-url", quote("http://localhost:3000/cart", ""), True)], from_login=True)
    assert redactor.text("http://localhost:3000/cart") == "http://localhost:3000/cart"


def test_a_token_inside_an_encoded_cookie_is_learned():
    redactor = knowing(PASSWORD)
    redactor.learn([("user", quote(json.dumps({"name": "Ana", "token": TOKEN})), True)])
    assert redactor.text(f"Ana {TOKEN}") == "Ana [redacted]"


def test_aliases_are_never_rewritten():
    anomaly = read_report(FORMATS / "report-1.0.json").anomaly.model_copy(update={"aliases": ["anom_12345678"]})
    assert knowing("12345678").model(anomaly).aliases == ["anom_12345678"]
