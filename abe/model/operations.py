"""The GraphQL operations and RPC methods that a request carries."""

import json
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlsplit

_MOST_TOKENS = 20_000


class Operation(NamedTuple):
    name: str
    writes: bool | None = None  # where its protocol says so
    fields: tuple[str, ...] = ()  # at the root of a GraphQL operation


def operations(url: str, body: str) -> list[Operation]:
    """A batch has several."""
    try:
        sent = json.loads(body) if body else dict(parse_qsl(urlsplit(url).query))
    except (ValueError, RecursionError):
        return []
    members = sent if isinstance(sent, list) else [sent]
    return list(filter(None, (_operation(each) for each in members if isinstance(each, dict))))


def operation(url: str, body: str) -> Operation:
    """The one that names the request: its first mutation, if it has any."""
    found = operations(url, body)
    return next((each for each in found if each.writes), found[0] if found else Operation(""))


def _operation(member: dict[str, Any]) -> Operation | None:
    query, name = member.get("query"), member.get("operationName")
    name = name if isinstance(name, str) else ""
    if isinstance(query, str) and "{" in query and (parsed := _graphql(query, name)):
        return parsed
    if name:
        return Operation(name[:80])
    if isinstance(member.get("method"), str) and member.keys() & {"jsonrpc", "params", "args"}:
        return Operation(member["method"][:80])
    return None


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
        (name or (run.name.value if run.name else first))[:80],
        run.operation == graphql.OperationType.MUTATION,
        tuple(each.name.value for each in roots),
    )
