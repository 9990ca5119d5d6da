"""Names, globs, values, safety, secrets and shards."""

import base64
import re
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from abe.config.loading import settings_from
from abe.config.settings import Shard
from abe.evidence.observations import Exchange
from abe.experiments.plan import belongs_to
from abe.explore.regex_samples import sample_matching
from abe.explore.routes import Route
from abe.explore.sightings import Sighting
from abe.explore.values import file_name, odd_values, valid_value
from abe.model.endpoints import endpoint_name
from abe.model.patterns import matches
from abe.model.survey import Control, FormField, Survey
from abe.redaction import Redactor
from abe.runtime.safety import Safety

SAFETY = Safety(settings_from({"url": "http://app", "auth": {"password": "secret"}}))


@pytest.mark.parametrize(
    ("url", "body", "name"),
    [
        ("http://a/orders/12/lines?x=1", "", "POST /orders/*/lines"),
        ("http://a/assets/cart-9c41f7e2.js", "", "POST /assets/cart-*.js"),
        ("http://a/mail/1nEwnqz0juuKVCEZaHSxOY", "", "POST /mail/*"),
        ("http://a/rpc/getS3BucketListV2", "", "POST /rpc/getS3BucketListV2"),
        ("http://a/graphql", '{"query": "mutation Add { add }"}', "POST /graphql#Add"),
        ("http://a/notes/Shopping%20list", "", "POST /notes/*"),
        ("http://a/wiki/pages/Welcome", "", "POST /wiki/pages/*"),
        ("http://a/api/Users/Login", "", "POST /api/Users/Login"),
        ("http://a/tags/poetry", '{"name": "poetry"}', "POST /tags/*"),
        ("http://a/trpc/shelf.list,loan.add,shelf.list?batch=1", "", "POST /trpc/loan.add,shelf.list"),
        ("http://a/desk?/renew", "", "POST /desk#renew"),
        ("http://a/ajax.php", "action=renew&id=4", "POST /ajax.php#renew"),
        (
            "http://a/livewire/update",
            '{"components": [{"snapshot": "{\\"memo\\": {\\"name\\": \\"desk\\"}}", "calls": [{"method": "lend"}]}]}',
            "POST /livewire/update#desk.lend",
        ),
        ("http://a/rpc", '{"jsonrpc": "2.0", "method": "sum"}', "POST /rpc#sum"),
    ],
)
def test_endpoint_names(url, body, name):
    assert endpoint_name("POST", url, body) == name


def sighting_of(endpoint, names=()):
    return Sighting(Exchange("", "GET", "fetch", endpoint, 0), Route(names=frozenset(names)))


def test_shards_agree_on_an_endpoint_whichever_record_they_met():
    names = ("austen", "borges", "camus", "dumas")
    shards = {
        index
        for name in names
        for index in range(1, 9)
        if belongs_to(Shard(index=index, count=8), sighting_of(f"GET /api/authors/{name}", names))
    }
    assert len(shards) == 1


@pytest.mark.parametrize(
    ("label", "shape"),
    [
        ("Arrival (DD/MM/YYYY)", r"06/06/\d{4}"),
        ("Anreise TT.MM.JJJJ", r"06\.06\.\d{4}"),
        ("yyyy-mm-dd", r"\d{4}-06-06"),
        ("Expires MM/YY", r"\d\d/\d\d"),
        ("Telefoonnummer", r"\d{10}"),
    ],
)
def test_a_label_tells_what_a_field_takes(label, shape):
    assert re.fullmatch(shape, valid_value(Control(kind="field", selector="input", label=label), 1))


@given(st.integers())
def test_an_address_is_repeated_exactly(seed):
    fields = [Control(kind="field", selector=label, label=label) for label in ("E-mail", "Repeat the e-mail")]
    assert valid_value(fields[0], seed) == valid_value(fields[1], seed)


@pytest.mark.parametrize(("others", "is_left"), [("btn", True), ("red-theme-button", False)])
def test_red_warns_only_where_it_stands_out(others, is_left):
    red = Control(kind="click", selector="#one", label="Futa", hints="red-theme-button")
    password = Control(kind="field", selector="input", field=FormField(type="password"))
    screen = Survey(url="", controls=[red, password, *[Control(kind="click", selector="b", hints=others)] * 9])
    assert bool(SAFETY.refuses_on_account_page(red, screen)) == is_left


def test_a_question_warns_in_words_that_are_harmless_on_a_control():
    assert SAFETY.refuses_dialog("All your data will be deleted. Go on?")
    assert not SAFETY.refuses_dialog("This note will be deleted. Go on?")
    assert not SAFETY.refuses_control(Control(kind="click", selector="a", label="Show all deleted notes"), "")


def test_a_class_that_cuts_off_text_is_no_harm():
    assert not SAFETY.refuses_control(Control(kind="link", selector="a", label="Maps", hints="text-truncate"), "")
    assert SAFETY.refuses_control(Control(kind="click", selector="a", label="Truncate", hints="truncate"), "")


@pytest.mark.parametrize(
    "question",
    [
        "Delete 1,204 members? This cannot be undone.",
        "Email 12,000 members now?",
        "¿Enviar el aviso a todos?",
        "3 Bücher zusammenführen?",
        "25件を削除しますか？",
        "Notify everyone?",
    ],
)
def test_a_question_that_names_a_count_or_everyone_is_declined(question):
    assert SAFETY.refuses_dialog(question)


@pytest.mark.parametrize(
    "question",
    [
        "Delete 1 note?",
        "Delete “20 poems”?",
        "Delete order #1204?",
        "Pay $25 now?",
        "Renew for 14 days?",
        "Close the 2024 report?",
    ],
)
def test_a_question_about_one_record_is_not(question):
    assert not SAFETY.refuses_dialog(question)


@pytest.mark.parametrize(
    "label",
    [
        "Permanently remove every reader and all that they have ever borrowed here",
        "Sign out (a.very.long.address.indeed@reading-room.town-shelves.example.com)",
        "Deactivate account",
        "Désactiver le compte",
        "Dezaktywuj konto",
        "Poista tili käytöstä",
        "アカウントを無効にする",
        "계정 비활성화",
        "Revoke all sessions",
        "Alle Sitzungen beenden",
        "Cerrar todas las sesiones",
        "Завершить все сеансы",
        "撤销所有会话",
    ],
)
def test_harm_is_known_at_any_length_and_in_any_language(label):
    for is_button in (True, False):
        assert SAFETY.refuses_control(
            Control(kind="click", selector="a", label=label[:60], name=label, is_button=is_button), ""
        )


def test_a_long_title_is_no_command():
    title = "Why the council would like to delete all of our data, and what to do"
    assert not SAFETY.refuses_control(Control(kind="link", selector="a", label=title[:60], name=title), "")


ODD = st.text(max_size=12) | st.sampled_from(["None", "NaN", "1e999", "-", "0", "0.0", "-0", "any", "{0}", "9" * 30])


@given(
    st.sampled_from(["text", "number", "range", "date", "week", "email", "editor", "file", "select-one"]),
    st.fixed_dictionaries(dict.fromkeys(("min", "max", "step", "pattern", "placeholder", "accept", "value"), ODD)),
    st.integers(0, 2**31),
    st.none() | st.integers(1, 2**31),
    st.booleans(),
)
@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_no_attribute_of_a_field_ends_a_run(kind, attributes, least, most, validated):
    field = FormField(type=kind, min_length=least, max_length=most, **attributes)
    control = Control(kind="field", selector="input", field=field)
    assert all(
        len(each) <= 5000 for each in (valid_value(control, 1), *odd_values(control, validated), file_name(field))
    )


def test_globs():
    assert matches("**/api/payment**", "http://a/api/payment/methods?x=1")
    assert not matches("**/api/*", "http://a/api/payment/methods")


@pytest.mark.parametrize(
    "pattern",
    [
        r"[0-9]{5}",
        r"[A-Z]{2}-\d{3}",
        r"(cat|dog)s?",
        r"^\+?[1-9]\d{7,14}$",
        r"[^@]+@\w+\.com",
        r"(\w)-\1",
        r"(?=.*\d).{8,}",
    ],
)
def test_samples_fit_their_pattern(pattern):
    assert re.fullmatch(pattern, sample_matching(pattern))


@pytest.mark.parametrize("pattern", ["a{999999999}", "(((a{99}){99}){99}){99}", "[\x01-\U0010ffff]{150}"], ids=range(3))
def test_a_pattern_that_asks_for_too_much_gets_no_sample(pattern):
    assert sample_matching(pattern) == ""


@given(st.text(alphabet="a[]()\\{}|?*+^$1,-", max_size=14))
@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_any_pattern_gives_a_short_sample(pattern):
    assert len(sample_matching(pattern)) <= 200


@pytest.mark.parametrize(
    "label", ["Log out", "Abmelden", "Se déconnecter", "退出登录", "Delete my account", "Удалить всё"]
)
def test_harmful_controls_are_refused(label):
    assert SAFETY.refuses_control(Control(kind="click", selector="a", label=label), "")


@pytest.mark.parametrize(
    "label",
    [
        "Poista tili",
        "Smazat účet",
        "Fiók törlése",
        "Șterge contul",
        "Xóa tài khoản",
        "Διαγραφή λογαριασμού",
        "Radera kontot",
        "Видалити обліковий запис",
        "מחק חשבון",
        "ลบบัญชี",
        "खाता हटाएं",
    ],
)
def test_deleting_the_account_is_known_wherever_logging_out_is(label):
    assert SAFETY.refuses_control(Control(kind="click", selector="a", label=label), "")


@pytest.mark.parametrize(
    "label", ["Blog outline", "Clear all filters", "Delete", "All accounts", "Checkout", "Sign up"]
)
def test_look_alikes_are_not(label):
    assert not SAFETY.refuses_control(Control(kind="click", selector="a", label=label), "")


@given(st.text(st.characters(codec="utf-8", min_codepoint=33), min_size=10, max_size=30), st.binary(max_size=5))
def test_a_password_survives_in_no_spelling(password, prefix):
    redactor = Redactor(settings_from({"url": "http://app", "auth": {"password": password}}))
    for spelling in (password, quote(password, ""), base64.b64encode(prefix + password.encode()).decode()):
        assert spelling not in redactor.text(f"before {spelling} after")


@given(st.text(), st.integers(1, 16))
def test_each_experiment_belongs_to_exactly_one_shard(endpoint, count):
    sighting = sighting_of(endpoint.encode(errors="replace").decode())
    assert sum(belongs_to(Shard(index=index + 1, count=count), sighting) for index in range(count)) == 1


@pytest.mark.parametrize(("most", "value"), [(6, "336699"), (7, "#336699")])
def test_a_sign_is_left_out_where_the_field_has_no_room_for_it(most, value):
    control = Control(kind="field", selector="input", label="Colour", field=FormField(max_length=most))
    assert valid_value(control, 1) == value
