"""The GraphQL operations and RPC methods that a request carries."""

import json
import re
from contextlib import suppress
from functools import lru_cache
from typing import Any, Literal, NamedTuple
from urllib.parse import parse_qsl, urlsplit

from abe.model.call_words import says_change, spaced

_MOST_TOKENS = 20_000
_LONGEST_NAME = 80
_GRAPHQL_PATH = re.compile(r"/(graphql|gql)(\.\w+|/v\d+)?/?$", re.IGNORECASE)
_UPLOAD = re.compile(r'(?i)content-disposition: form-data; name="operations"(?:\r\n[^\r\n]+)*\r\n\r\n((?s:.*?))\r\n--')
_DOCUMENT_KEYS = ("documentId", "doc_id", "id")
_HASH = re.compile(r"(?:[\w-]+:)?([0-9a-f]{32,})", re.IGNORECASE)


class Operation(NamedTuple):
    name: str
    writes: bool | None = None  # where its protocol says so
    fields: tuple[str, ...] = ()  # at the root of a GraphQL operation
    protocol: Literal["graphql", "jsonrpc", ""] = ""
    document: str = ""  # the start of a persisted query's hash, which lasts until that query is edited
    call_id: str | int | float | None = None  # JSON-RPC's answer repeats it
    in_batch: bool = False


def operations(url: str, body: str, method: str = "") -> list[Operation]:
    """A batch has several. Only the `method` can tell that a persisted query reads."""
    address = urlsplit(url)
    at_graphql = bool(_GRAPHQL_PATH.search(address.path))
    sent = _sent(dict(parse_qsl(address.query)), body, at_graphql)
    members = sent if isinstance(sent, list) else [sent]
    found = [_operation(each, at_graphql, method) if isinstance(each, dict) else None for each in members]
    # A member that cannot be read may be the one that writes.
    return [(each or Operation(""))._replace(in_batch=sent is members) for each in found] if any(found) else []


def operation(url: str, body: str) -> Operation:
    """The one that names the request: the likeliest to write, and else the first."""
    found = operations(url, body)
    likeliest = min(found, key=_harmlessness, default=Operation(""))
    is_in_doubt = not likeliest.writes and any(each.writes is None for each in found)
    return likeliest._replace(writes=None) if is_in_doubt else likeliest


def _harmlessness(each: Operation) -> tuple[bool, ...]:
    may_write = each.protocol == "graphql" and each.writes is None
    says_so = may_write and (says_change(spaced(each.name)) or each.name.endswith("Mutation"))
    return not each.writes, not says_so, not may_write, not (each.name or each.document)


def _sent(parameters: dict[str, str], body: str, at_graphql: bool) -> object:
    if not body:
        return parameters
    if body.startswith("--"):
        upload = _UPLOAD.search(body)
        return _json(upload[1]) if upload else None
    if (sent := _json(body)) is not None or not at_graphql:
        return sent  # At another address, a text that reads as a query may be a file that is being saved.
    form = dict(parse_qsl(body)) if re.match(r"[\w.-]+=", body) else {"query": body}
    return parameters | form


def _json(text: str) -> object:
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    return None


def _operation(member: dict[str, Any], at_graphql: bool, method: str) -> Operation | None:
    query, name = member.get("query"), _text(member.get("operationName"))
    if isinstance(query, str) and "{" in query and (parsed := _graphql(query, name)):
        return parsed
    if document := _persisted(member, at_graphql):
        hashed = _HASH.fullmatch(document)
        return Operation(
            (name or _text(member.get("name")))[:_LONGEST_NAME],
            False if method == "GET" else None,  # A server must refuse a mutation that comes by GET.
            protocol="graphql",
            document=hashed[1][:8] if hashed else document[:_LONGEST_NAME],
        )
    called = _text(member.get("method")) if member.keys() & {"jsonrpc", "params", "args"} else ""
    if "jsonrpc" in member:
        call_id = member["id"] if isinstance(member.get("id"), str | int | float) else None
        return Operation((name or called)[:_LONGEST_NAME], protocol="jsonrpc", call_id=call_id)
    protocol: Literal["graphql", ""] = "graphql" if name and at_graphql else ""
    return Operation((name or called)[:_LONGEST_NAME], protocol=protocol) if name or called else None


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""


def _persisted(member: dict[str, Any], at_graphql: bool) -> str:
    """What stands for the text of a query that the server keeps."""
    with suppress(LookupError, TypeError):
        extensions: Any = _json(member["extensions"]) if _text(member["extensions"]) else member["extensions"]
        return _text(extensions["persistedQuery"]["sha256Hash"])
    document = next(filter(None, (_text(member.get(key)) for key in _DOCUMENT_KEYS)), "")
    # Any API may have a field of such a name, and a message on a socket has an `id` of its own.
    signs = (at_graphql, "variables" in member, bool(_HASH.fullmatch(document)), at_graphql and "id" not in member)
    return document if sum(signs) > 1 else ""


@lru_cache(maxsize=256)
def _graphql(query: str, name: str) -> Operation | None:
    import graphql  # It takes long to load, and most apps have no need of it.

    try:
        document = graphql.parse(query, no_location=True, max_tokens=_MOST_TOKENS)
    except (graphql.GraphQLError, RecursionError):
        return None
    defined = [each for each in document.definitions if isinstance(each, graphql.OperationDefinitionNode)]
    chosen = [each for each in defined if each.name and each.name.value == name] or defined
    if not chosen:
        return None
    run = next((each for each in chosen if each.operation == graphql.OperationType.MUTATION), chosen[0])
    roots = [each for each in run.selection_set.selections if isinstance(each, graphql.FieldNode)]
    first = next(((each.alias or each.name).value for each in roots), "")
    return Operation(
        (name or (run.name.value if run.name else first))[:_LONGEST_NAME],
        run.operation == graphql.OperationType.MUTATION,
        tuple(each.name.value for each in roots),
        "graphql",
    )
