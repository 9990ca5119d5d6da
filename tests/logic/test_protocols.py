"""GraphQL, JSON-RPC and tRPC requests: their names, whether they write, and the error that each gets in a 200."""

import base64
import json
from urllib.parse import urlencode

import pytest

from abe.evidence.observations import Exchange
from abe.faults.error_in_200 import ErrorIn200
from abe.faults.kind import Target
from abe.gate.gate import NOT_ITS_OWN
from abe.model.calls import Call
from abe.model.endpoints import endpoint_name
from abe.model.operations import operations
from abe.model.steps import Step
from tests.logic.test_gate import fate, gate_for, request, scene

HASH, OTHER_HASH = "9c41f7e2" * 8, "5b0d33a1" * 4
KEPT = {"persistedQuery": {"version": 1, "sha256Hash": HASH}}
BOTH = "query Shelf { books } mutation Lend { lend }"
FAILED = {"data": None, "errors": [{"message": "The server could not do that."}]}


def text_of(body):
    return body if isinstance(body, str) else json.dumps(body, separators=(",", ":"))


def upload(sent):
    parts = {'name="operations"': json.dumps(sent, indent=1), 'name="0"; filename="a.txt"': "query { a }"}
    return "".join(f"--x\r\nContent-Disposition: form-data; {name}\r\n\r\n{each}\r\n" for name, each in parts.items())


def error_for(line, body="", accepts=""):
    (method, path), body = line.split(" "), text_of(body)
    exchange = Exchange(f"http://app{path}", method, "fetch", line, 0, body=body[:4000], accepts=accepts)
    exchange.content_type, exchange.operations = "application/json", tuple(operations(exchange.url, body, method))
    fault = ErrorIn200().fault_for(Target(exchange, Step(action_type="click")))
    return fault and base64.b64decode(ErrorIn200().effect(fault, exchange).answer.body).decode()


@pytest.mark.parametrize(
    ("line", "body", "name", "writes"),
    [
        ("POST /api", {"query": BOTH, "operationName": "Shelf"}, "Shelf", False),
        ("POST /api", {"query": BOTH, "operationName": "Lend"}, "Lend", True),
        ("POST /api", {"query": "# no query\nfragment F on Loan { id } mutation { lend { ...F } }"}, "lend", True),
        ("POST /api", {"query": "# no mutation\n{ books }"}, "books", False),
        ("POST /api", {"query": "mutation Lend { " + "lend " * 1000 + "}"}, "Lend", True),
        ("POST /api", [{"query": "{ books }"}, {"query": "mutation Lend { lend }"}], "Lend", True),
        ("POST /api", [{"query": "{ books }"}, {"doc_id": HASH, "variables": {}}], HASH[:8], None),
        ("POST /api", [{"query": "{ books }"}, {"query": "mutation { cut"}], "books", None),
        ("POST /api", [{"operationName": each, "extensions": KEPT} for each in ("Me", "AddLoan")], "AddLoan", None),
        ("POST /api", {"operationName": "Lend", "extensions": KEPT}, "Lend", None),
        ("POST /api", {"operationName": "Lend", "extensions": KEPT, "query": BOTH}, "Lend", True),
        ("GET /api?" + urlencode({"operationName": "Shelf", "extensions": json.dumps(KEPT)}), "", "Shelf", False),
        ("GET /api?" + urlencode({"extensions": json.dumps(KEPT)}), "", HASH[:8], False),
        (f"GET /graphql?documentId=sha256:{HASH}", "", HASH[:8], False),
        (f"POST /graphql?documentId=sha256:{HASH}", "", HASH[:8], None),
        ("POST /api", {"id": HASH, "name": "LendMutation", "query": None, "variables": {}}, "LendMutation", None),
        ("POST /graphql", {"id": "ShelfQuery", "variables": {}}, "ShelfQuery", None),
        ("POST /api/graphql/", "doc_id=4711&variables=%7B%7D", "4711", None),
        ("POST /graphql", "mutation Lend($days: Int = 7) { lend }", "Lend", True),
        ("POST /graphql?operationName=Shelf", BOTH, "Shelf", False),
        ("POST /api", upload({"query": "mutation Cover($file: Upload!) { cover(file: $file) }"}), "Cover", True),
    ],
    ids=lambda value: str(value)[:40],
)
def test_graphql_is_named_and_gets_its_error(line, body, name, writes):
    method, path = line.split(" ")
    call = Call(method, f"http://app{path}", text_of(body))
    assert (endpoint_name(method, call.url, call.body).partition("#")[2], call.declares_write) == (name, writes)
    assert json.loads(error_for(line, body)) == ([FAILED] * len(body) if isinstance(body, list) else FAILED)


def test_a_batch_is_answered_as_one_however_it_is_sent():
    assert json.loads(error_for("POST /api", upload([{"query": "mutation { cover }"}]))) == [FAILED]
    calls = [{"jsonrpc": "2.0", "method": "sum", "id": each} for each in (7, "b")]
    assert [each["id"] for each in json.loads(error_for("POST /rpc", calls))] == [7, "b"]


@pytest.mark.parametrize(
    ("line", "body"),
    [
        ("POST /api/letters", {"documentId": HASH}),
        ("POST /api/letters", {"id": "welcome", "variables": {"name": "Ana"}}),
        ("POST /api/letters", {"extensions": ["pdf"], "query": "shelf {"}),
        ("GET /docs/graphql?id=3", ""),
        ("WS /graphql", {"id": "1", "type": "complete"}),
        ("PUT /files/shelf.graphql", "query Shelf { books }"),
        ("POST /api/searches", "query=%7Bbooks%7D"),
        *((f"GET /api/jobs/7?{query}", "") for query in ("batch=12", "batch=1", "minibatch=1", "batch=1&input=a")),
        ("POST /api/jobs/7?batch=1", {}),
        ("POST /api/jobs/7?batch=1", {"name": "Emma"}),
    ],
)
def test_a_look_alike_is_left_as_it_is(line, body):
    method, path = line.split(" ")
    plain = f"{method} {path.partition('?')[0].replace('7', '*')}"
    assert (endpoint_name(method, f"http://app{path}", text_of(body)), error_for(line, body)) == (plain, None)


def test_a_persisted_query_that_has_read_lets_no_other_through():
    gate, reading = gate_for(), ("POST /graphql", {"doc_id": HASH, "variables": {}})
    assert fate(gate, *reading, scene()) == "read"
    gate.answered(request(*reading, scene()), 200, {}, json.dumps({"data": {"books": ["Emma"] * 20}}))
    assert fate(gate, *reading) == "read"
    assert fate(gate, "POST /graphql", {"doc_id": OTHER_HASH, "variables": {}}) == NOT_ITS_OWN


@pytest.mark.parametrize(
    ("line", "body", "uses_superjson"),
    [
        ("GET /rpc/me,shelf?batch=1&input=%7B%7D", "", False),
        ("POST /rpc/loan.add,loan.end?batch=1", {}, False),
        ("POST /rpc/lend,renew?batch=1", {"0": {"title": "Emma" * 2000}}, False),
        ("POST /rpc/lend,renew?batch=1", {"0": {"json": None}, "1": {"json": 2}}, True),
    ],
    ids=lambda value: str(value)[:40],
)
def test_trpc_gets_an_error_for_each_call_in_the_form_that_it_accepts(line, body, uses_superjson):
    first, _ = json.loads(error_for(line, body, "*/*"))
    error = first["error"].pop("json")
    assert first == {"error": error}
    head, rest = error_for(line, body, "*/* application/jsonl").split("\n")
    outcomes = {"0": [[first]], "1": [[first]]}
    assert (json.loads(head), rest) == ({"json": outcomes} if uses_superjson else outcomes, "")
