"""Which requests the gate takes for writes, and which of those it lets through."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from abe.config.loading import settings_from
from abe.evidence.observations import Exchange, Observation
from abe.gate.gate import NO_WRITES, NOT_ITS_OWN, OUTSIDE, THIRD_PARTY, Gate, Request
from abe.gate.removal import removal_of
from abe.gate.scene import Scene
from abe.model.calls import Call
from abe.model.endpoints import endpoint_name, origin
from abe.model.origins import Origins
from abe.model.steps import Step
from abe.runtime.safety import DESTROYS, Safety
from abe.runtime.write_policy import write_policy

HOME, TYPED = "http://localhost:3000", "Sample heronbak"
SOCKET = "WS"


def gate_for(url=HOME, **settings):
    return Gate(write_policy(settings_from({"url": url, **settings}), Origins(origin(url)), str))


def step(action, page="/", **more):
    fields = {name: more.pop(name) for name in ("value", "label", "selector") if name in more}
    return Observation(Step(action_type=action, **fields), 0, url_before=HOME + page, url=HOME + page, **more)


def scene(*steps, page="/", **more):
    return Scene((step("navigate", page, loaded=True), *steps), HOME + page, **more)


def pressing(label, **more):
    return scene(step("click", label=label, **more))


def filling(label="Save", page="/", value=TYPED, **more):
    return scene(step("fill", page, selector="input", value=value, **more), step("click", page, label=label), page=page)


def request(line, body="", during=None, **more):
    method, url = line.split(" ")
    url, body = url if "://" in url else HOME + url, body if isinstance(body, str) else json.dumps(body)
    return Request(Call(method, url, body), endpoint_name(method, url, body), during or pressing("Go"), **more)


def fate(gate, *given, **more):
    asked = request(*given, **more)
    return gate.withholds(asked) or "passes" if gate.is_write(asked) else "read"


def make(gate, line, answer="", status=201, headers=None, body=None):
    asked = request(line, body or {"title": TYPED}, filling("Add"))
    assert gate.withholds(asked) is None
    gate.let_pass(asked)
    gate.answered(asked, status, headers or {}, answer if isinstance(answer, str) else json.dumps(answer))
    return gate


def livewire(*methods):
    return {"components": [{"snapshot": "{}", "calls": [{"method": each} for each in methods]}]}


@pytest.mark.parametrize(
    ("url", "settings", "writes", "trusts_the_team"),
    [
        *((url, {}, "own", True) for url in ("http://localhost:1", "http://[::1]", "http://10.1.2.3", "http://web:80")),
        ("https://shop.example.com", {}, "none", False),
        ("http://93.184.216.34", {}, "none", False),
        ("https://localhost.example.com", {"reset": {"url": "/reset"}}, "none", False),
        (HOME, {"reset": {"url": "/reset"}}, "all", True),
        (HOME, {"reset": {"url": "/reset"}, "writes": "Own"}, "own", False),
        ("https://shop.example.com", {"writes": "all"}, "all", False),
    ],
)
def test_the_default_goes_by_the_host_as_it_is_written(url, settings, writes, trusts_the_team):
    assert gate_for(url, **settings).policy[:2] == (writes, trusts_the_team)


@pytest.mark.parametrize(
    ("line", "body"),
    [
        ("GET /api/books/3", ""),
        ("GET /archive/2024", ""),
        ("GET /icons/delete.svg", ""),
        ("GET /trash", ""),
        ("POST /api/books/filter", {"author": 3}),
        ("POST /trpc/books.list,books.getOne?batch=1", {}),
        ("POST /api/bookSearch", {"text": TYPED}),
        ("POST /graphql", {"query": "# the shelf\nquery Shelf { books { id } }"}),
        ("POST /graphql", {"query": "query Shelf { books } mutation Lend { lend }", "operationName": "Shelf"}),
        ("POST /rpc", {"jsonrpc": "2.0", "method": "books.list", "id": 1}),
        ("POST /api/auth/refresh", {}),
        ("POST https://id.example.net/oauth/v2", "grant_type=refresh_token"),
        ("POST https://search.example.net/1/indexes/books/query", {}),
        ("WS /live", "3"),
        ("WS /live", {"type": "subscribe_events", "id": 4}),
        ("WS /live", {"type": "streamLogs", "id": 4}),
        ("WS /live", [None, "4", "phoenix", "heartbeat", {}]),
    ],
)
def test_a_read_passes_whatever_its_method(line, body):
    assert fate(gate_for(writes="none"), line, body) == "read"


@pytest.mark.parametrize(
    ("line", "body"),
    [
        ("POST /trpc/list.archive", {}),
        ("POST /trpc/books.list,books.archive?batch=1", {}),
        ("POST /api/authors", {}),
        ("POST /api/findOrCreate", {}),
        ("POST /api/unheard-of", {}),
        ("POST /search?/archive", ""),
        ("POST /search", "intent=archive"),
        ("POST /search", '--a\r\nContent-Disposition: form-data; name="intent"\r\n\r\narchive\r\n--a--'),
        ("POST /api/books/filter", {"_method": "put"}),
        ("POST /livewire/update", livewire("search", "archive")),
        ("POST /graphql", [{"query": "{ books }"}, {"query": "mutation { lend(id: 1) }"}]),
        ("GET /books/3/delete", ""),
        ("GET /delete/3", ""),
        ("GET /books?action=remove&book=dune", ""),
        ("GET /books/3/toggle", ""),
        ("WS /live", "vote"),
        ("WS /live", {"type": "streamDelete", "id": 4}),
        ("WS /live", {"type": "subscribe_and_archive", "id": 4}),
        ("WS /live", '42["rename",{"id":1}]'),
        ("WS /live", ["1", "4", "lv:a", "event", {"event": "lend"}]),
    ],
)
def test_a_write_is_one_wherever_its_name_stands(line, body):
    assert fate(gate_for(writes="none"), line, body) == NO_WRITES


@pytest.mark.parametrize(
    ("line", "body"),
    [
        ("POST /settings?/deleteAccount", ""),
        ("POST /settings", "intent=delete-account"),
        ("POST /livewire/update", livewire("save", "deleteAccount")),
        ("POST /trpc/books.list,account.delete?batch=1", {}),
        ("POST /graphql", [{"query": "{ me }"}, {"query": "mutation Go { deleteAccount }"}]),
        ("POST /api/me", {"_method": "DELETE"}),
    ],
)
def test_the_word_lists_see_those_names_too(line, body):
    call, safety = request(line, body).call, Safety(settings_from({"url": HOME}))
    assert safety.refuses_request(call.sent_method, call.url, call.body) == DESTROYS
    assert safety.refuses_request("POST", f"{HOME}/books/3?/deleteNote", "") is None


def test_a_link_that_says_delete_is_a_write_whatever_its_address():
    assert fate(gate_for(), "GET /x/3", "", pressing("Delete", on_link=True)) == NOT_ITS_OWN
    assert fate(gate_for(), "GET /x/3", "", pressing("Dune", on_link=True)) == "read"


def test_what_a_page_asks_for_by_itself_is_a_read_and_stays_one_with_the_same_keys():
    gate, on_load = gate_for(), request("POST /api/data", {"view": "shelf"}, scene())
    assert not gate.is_write(on_load)
    assert fate(gate, "POST /api/data", {"view": "loans"}) == NOT_ITS_OWN
    gate.answered(on_load, 200, {}, '{"rows": []}')
    assert fate(gate, "POST /api/data", {"view": "loans"}) == "read"
    assert fate(gate, "POST /api/data", {"view": "loans", "book": 3}) == NOT_ITS_OWN
    assert fate(gate, "POST /api/data", {"view": "archive"}) == NOT_ITS_OWN
    for line in ("POST /api/visits", "POST /api/books/3/read", "PUT /api/data"):
        assert fate(gate, line, {}, scene()) == NOT_ITS_OWN


@pytest.mark.parametrize(
    ("line", "body", "during"),
    [
        ("POST /api/books", {"title": TYPED, "shelfId": 3}, filling()),
        ("POST /api/books/3/reviews", {"text": TYPED}, filling()),
        ("POST /newbook", "title=Sample+heronbak&by=anonymous", filling("Submit", beside_values=True)),
        ("POST /graphql", {"query": f'mutation {{ addReview(bookId: 3, text: "{TYPED}") }}'}, filling()),
        ("POST /book", {"title": TYPED}, filling("Add book")),
        ("POST /book", {"title": TYPED}, filling(page="/book/new")),
        ("PUT /notes/Sample%20heronbak", {}, filling()),
        ("WS /live", {"type": "book/create", "id": 9, "title": TYPED}, filling()),
    ],
)
def test_a_new_record_from_what_abe_typed_passes(line, body, during):
    assert fate(gate_for(), line, body, during) == "passes"


@pytest.mark.parametrize(
    ("line", "body", "during"),
    [
        ("PUT /api/books/3", {"title": TYPED}, filling()),
        ("POST /api/books/3", {"note": TYPED}, filling("Add note")),
        ("POST /api/books", {"id": 3, "title": TYPED}, filling()),
        ("POST /api/books", {"bookId": 3, "title": TYPED}, filling()),
        ("POST /api/books", {"title": TYPED}, filling(overwrote=True)),
        ("POST /api/books", {"title": "Dune", "note": TYPED}, filling(beside_values=True)),
        ("POST /api/books", {"title": TYPED}, filling(page="/books/3/edit")),
        ("POST /api/books", [{"title": "Dune"}, {"title": TYPED}], filling("Add")),
        ("POST /api/books", {}, pressing("Add")),
        ("POST /api/books/3/reviews", {"text": TYPED}, filling("Close with review")),
        ("POST /api/settings", {"motto": TYPED}, filling()),
        ("POST /api/motto", {"motto": TYPED}, filling()),
        ("PUT /api/books/3/tags/Sample%20heronbak", {}, filling("Add")),
        ("DELETE /api/books/3", "", pressing("Delete")),
    ],
)
def test_typing_into_a_record_does_not_make_it_abes(line, body, during):
    assert fate(gate_for(), line, body, during) == NOT_ITS_OWN


@pytest.mark.parametrize(
    ("line", "label"),
    [("POST /api/invitations", "Add"), ("POST /api/people", "Send invitation"), ("POST /api/orders", "Place order")],
)
def test_an_effect_outside_is_withheld_under_own_alone(line, label):
    assert fate(gate_for(), line, {"to": TYPED}, filling(label)) == OUTSIDE
    assert fate(gate_for(writes="all"), line, {"to": TYPED}, filling(label)) == "passes"


@pytest.mark.parametrize(
    ("answer", "status", "headers"),
    [
        ({"id": 7}, 201, {}),
        ({"shelf": {"id": 3, "books": [{"id": 3, "title": "Dune"}, {"id": 7, "title": TYPED}]}}, 200, {}),
        ("", 303, {"location": "/books/7#top"}),
        ({"redirect": "/books/7"}, 200, {}),
    ],
)
def test_a_write_to_abes_own_record_passes_and_none_to_its_neighbours(answer, status, headers):
    gate = make(gate_for(), "POST /api/books", answer, status, headers)
    for own in ("PUT /api/books/7", "DELETE /books/7", "GET /books/7/delete", "POST /books/edit?id=7"):
        assert fate(gate, own) == "passes"
    for other in ("PUT /api/books/3", "DELETE /api/shelves/7", "PUT /shelves/3/books/7", "POST /books/edit?id=7,3"):
        assert fate(gate, other) == NOT_ITS_OWN
    assert fate(gate, "POST /api/books/7/merge", {"bookId": 3}) == NOT_ITS_OWN
    assert fate(gate, "POST /api/books/7/refund") == OUTSIDE


def test_the_id_of_a_deleted_record_is_no_longer_abes_and_a_part_is_not_the_record():
    gate = make(gate_for(), "POST /api/books", {"id": 7})
    for line in ("DELETE /api/books/7/tags/1", "DELETE /api/books/7"):
        assert fate(gate, line) == "passes"
        gate.let_pass(deletion := request(line))
        gate.answered(deletion, 204, {}, "")
    assert fate(gate, "PUT /api/books/7") == NOT_ITS_OWN
    assert [each.record for each in gate.data_changes()] == [f"“{TYPED}” (7)", "/api/books/7/tags/1", f"“{TYPED}” (7)"]


def test_ids_may_be_counted_anew_in_each_scope():
    gate = make(gate_for(), "POST /east/books/new", {"redirect": "/east/books/2"}, 200)
    assert [fate(gate, f"POST /{branch}/books/2/title") for branch in ("east", "west")] == ["passes", NOT_ITS_OWN]


def test_an_answer_that_names_the_parent_does_not_make_that_abes():
    gate = make(gate_for(), "POST /books/3/reviews", {"id": 3}, 200, {"location": "/books/3"})
    assert {fate(gate, "DELETE /books/3"), fate(gate, "DELETE /reviews/3")} == {NOT_ITS_OWN}


def test_a_record_with_no_known_id_is_known_by_its_row_or_its_link():
    gate = make(gate_for(), "POST /api/books", {"ok": True}, 200)
    in_its_row = pressing("Delete", selector='li:has-text("heronbak") >> button')
    assert fate(gate, "DELETE /api/books/7", "", in_its_row) == "passes"
    assert fate(gate, "DELETE /api/shelves/7", "", in_its_row) == NOT_ITS_OWN
    gate.records.learn_from_link(TYPED, f"{HOME}/shelves/3")
    gate.records.learn_from_link(TYPED, f"{HOME}/#/books/7")
    assert [fate(gate, f"PUT /api/{each}") for each in ("books/7", "shelves/3")] == ["passes", NOT_ITS_OWN]


@pytest.mark.parametrize(
    ("answer", "status", "headers"),
    [
        ({"id": 7}, 409, {}),
        ({"errors": [{"message": "Taken"}]}, 200, {}),
        (f'<input name="title" value="{TYPED}">', 200, {"content-type": "text/html"}),
    ],
)
def test_what_the_server_refused_is_neither_abes_nor_a_change(answer, status, headers):
    gate = make(gate_for(), "POST /api/books", answer, status, headers)
    assert (gate.data_changes(), fate(gate, "DELETE /api/books/7")) == ([], NOT_ITS_OWN)


def test_a_third_party_gets_no_write_unless_the_settings_name_it():
    line, named = "POST https://crm.example.net/v1/contacts", "https://crm.example.net"
    assert fate(gate_for(writes="all"), line) == THIRD_PARTY
    for allow in ({"origins": [named]}, {"urls": [f"{named}/**"]}):
        assert fate(gate_for(writes="all", allow=allow), line) == "passes"


def test_a_public_api_that_a_local_page_logs_in_to_is_a_third_party():
    origins = Origins(HOME)
    origins.guessed |= {"https://api.example.net", "http://localhost:3001"}
    gate = Gate(write_policy(settings_from({"url": HOME, "writes": "all"}), origins, str))
    assert [fate(gate, f"PUT {each}/books/3") for each in sorted(origins.guessed)] == ["passes", THIRD_PARTY]


def test_the_teams_steps_pass_unless_it_has_set_writes_and_allow_wins_over_that():
    of_the_team = scene(step("click"), is_of_the_team=True)
    assert fate(gate_for(), "DELETE /books/3", "", of_the_team) == "passes"
    assert fate(gate_for(writes="own"), "DELETE /books/3", "", of_the_team) == NOT_ITS_OWN
    assert fate(gate_for(writes="none"), "DELETE /books/3", "", pressing("Go", allowed=True)) == "passes"
    assert fate(gate_for(writes="none", allow={"urls": ["/books/*"]}), "DELETE /books/3") == "passes"


@pytest.mark.parametrize(
    ("line", "body", "expected"),
    [
        ("DELETE /api/books/3", "", ("/api/books/7", "")),
        ("POST /books/3/delete", "token=3a", ("/books/7/delete", "token=3a")),
        ("POST /books/delete", "id=3&token=3a", ("/books/delete", "id=7&token=3a")),
        ("POST /books/delete", "id=3&shelf=3", None),
        ("DELETE /api/shelves/3", "", None),
        ("DELETE /api/books/3/cover", "", None),
    ],
)
def test_abe_deletes_its_record_the_way_that_a_page_meant_to_delete_another(line, body, expected):
    gate = make(gate_for(), "POST /api/books", {"id": 7})
    assert fate(gate, line, body) == NOT_ITS_OWN
    removal = removal_of(gate.records.all[0], gate.deletions.values())
    assert (removal and (removal.call.url.removeprefix(HOME), removal.call.body)) == expected


KEYS = st.sampled_from(["id", "query", "components", "calls", "method", "action", "_method", "params", "data"])
JSON = st.recursive(st.text(max_size=12) | st.integers(), lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner))


@given(
    st.sampled_from(["POST", "PUT", "DELETE", SOCKET]), st.from_regex(r"/[a-z0-9/.,%?=&]{0,24}", fullmatch=True), JSON
)
def test_with_nothing_typed_and_nothing_made_no_write_passes(method, path, body):
    assert fate(gate_for(), f"{method} {path}", json.dumps(body)) != "passes"


@pytest.mark.parametrize(
    ("line", "status", "its_fate"),
    [
        ("POST /api/session/extend", 401, "read"),
        ("POST /api/session/extend", 200, NOT_ITS_OWN),
        ("POST /api/subscriptions/7/renew", 401, NOT_ITS_OWN),
        ("POST /api/sessions/delete", 401, NOT_ITS_OWN),
    ],
)
def test_a_renewal_is_known_by_the_401_before_it(line, status, its_fate):
    refused = Exchange(f"{HOME}/api/loans", "GET", "fetch", "GET /api/loans", 0, status=status)
    assert fate(gate_for(), line, "", pressing("Loans", exchanges=[refused])) == its_fate


def test_a_preview_that_has_passed_does_not_make_its_form_a_read():
    gate, preview = gate_for(writes="all"), request("POST /wiki/Loans", "text=a&preview=1")
    gate.let_pass(preview)
    gate.answered(preview, 200, {}, "<p>A preview of the page, which is long enough to pass for data by its size</p>")
    assert (gate.is_write(request("POST /wiki/Loans", "text=a")), gate.data_changes()) == (True, [])


@pytest.mark.parametrize(
    ("beside_values", "in_dialog", "expected"),
    [(False, False, "passes"), (True, True, "passes"), (True, False, NOT_ITS_OWN)],
)
def test_another_line_in_the_form_of_a_stored_record_makes_no_record(beside_values, in_dialog, expected):
    typing = step("fill", selector="input", value=TYPED, beside_values=beside_values)
    during = scene(step("click", label="Add another copy"), typing, step("click", label="Save", in_dialog=in_dialog))
    assert fate(gate_for(), "POST /shelf/emma", {"copy": TYPED}, during) == expected


def test_a_code_in_capitals_names_a_record():
    lines = ("POST /new/books", "POST /books/WDFJ7U")
    assert [fate(gate_for(), each, {"title": TYPED}, filling(page="/new")) for each in lines] == ["passes", NOT_ITS_OWN]
