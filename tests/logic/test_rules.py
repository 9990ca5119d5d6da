"""Names, globs, values, safety, secrets and shards."""

import base64
import re
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from abe.config.loading import settings_from
from abe.config.settings import NetworkChaos, Shard
from abe.experiments.plan import Experiment, Planner
from abe.experiments.schedule import lanes, resources
from abe.explore.app_map import AppMap, Sighting
from abe.explore.regex_samples import sample_matching
from abe.explore.routes import Route
from abe.explore.values import valid_value
from abe.model.endpoints import endpoint_name
from abe.model.observations import Exchange
from abe.model.patterns import matches
from abe.model.screens import Control, FormField, Screen
from abe.model.steps import Step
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
        ("http://a/rpc", '{"jsonrpc": "2.0", "method": "sum"}', "POST /rpc#sum"),
    ],
)
def test_endpoint_names(url, body, name):
    assert endpoint_name("POST", url, body) == name


@pytest.mark.parametrize(
    ("endpoints", "names"),
    [
        ("/api/v1/orders/*/pay /api/v1/orders/* /api/v1/notes", "orders orders notes"),
        ("/api/cart/add /api/cart/remove /api/cart/pay", "cart cart cart"),
        ("/orders/*/pay /orders/*/ship /orders/*/lines/*", "orders orders orders"),
        ("/admin/pages/*/edit /admin/pages/*/move /admin/images/*/edit /admin/tips", "pages pages images tips"),
    ],
)
def test_writes_to_the_same_data_are_told_apart(endpoints, names):
    assert list(resources([f"POST {path}" for path in endpoints.split()]).values()) == names.split()


def test_experiments_that_write_to_the_same_data_share_a_lane():
    written = ["a", "", "b", "c", "ab", ""]
    experiments = [Experiment(str(at), "503", (), (), written=frozenset(each)) for at, each in enumerate(written)]
    found = lanes(experiments, {name: name for name in "abc"})
    assert ["".join(each.endpoint for each in lane) for lane in found] == ["024", "1", "3", "5"]


def test_shards_agree_on_an_endpoint_whichever_record_they_met():
    def shards_of(name):
        exchange = Exchange(f"http://a/api/authors/{name}", "GET", "fetch", f"GET /api/authors/{name}", 0, status=200)
        route = Route().then(Step.navigate("http://a/"))
        app_map = AppMap(labels={"austen", "borges", "camus"})
        app_map.by_load[exchange.endpoint] = Sighting(exchange, route, "", by_team=False, odd=False)
        planned = Planner(NetworkChaos(enabled=True), app_map, str).plan()
        return [
            [each.name for each in planned if each.belongs_to(Shard(index=index, count=4))] for index in (1, 2, 3, 4)
        ]

    assert any(shards_of("austen"))
    assert shards_of("austen") == shards_of("borges") == shards_of("camus")


def test_a_named_fault_is_not_planned_again_by_the_sweep():
    exchange = Exchange("http://a/api/loans", "GET", "fetch", "GET /api/loans", 0, status=200)
    route = Route().then(Step.navigate("http://a/")).then(Step(action_type="click", selector="button"))
    app_map = AppMap(by_action={exchange.endpoint: Sighting(exchange, route, "", by_team=False, odd=False)})
    planned = Planner(NetworkChaos(enabled=True, sweep=True, profile="offline"), app_map, str).plan()
    assert [each.round for each in planned if each.name == "offline"] == [0]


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
    screen = Screen(url="", controls=[red, password, *[Control(kind="click", selector="b", hints=others)] * 9])
    assert bool(SAFETY.refuses_on_account_page(red, screen)) == is_left


def test_a_question_warns_in_words_that_are_harmless_on_a_control():
    assert SAFETY.refuses_dialog("All your data will be deleted. Go on?")
    assert not SAFETY.refuses_dialog("This note will be deleted. Go on?")
    assert not SAFETY.refuses_control(Control(kind="click", selector="a", label="Show all deleted notes"), "")


def test_a_class_that_cuts_off_text_is_no_harm():
    assert not SAFETY.refuses_control(Control(kind="link", selector="a", label="Maps", hints="text-truncate"), "")
    assert SAFETY.refuses_control(Control(kind="click", selector="a", label="Truncate", hints="truncate"), "")


def test_globs():
    assert matches("**/api/payment**", "http://a/api/payment/methods?x=1")
    assert not matches("**/api/*", "http://a/api/payment/methods")


@pytest.mark.parametrize(
    "pattern", [r"[0-9]{5}", r"[A-Z]{2}-\d{3}", r"(cat|dog)s?", r"^\+?[1-9]\d{7,14}$", r"[^@]+@\w+\.com"]
)
def test_samples_fit_their_pattern(pattern):
    assert re.fullmatch(pattern, sample_matching(pattern))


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
    experiment = Experiment(endpoint.encode(errors="replace").decode(), "503", (), ())
    assert sum(experiment.belongs_to(Shard(index=index + 1, count=count)) for index in range(count)) == 1
