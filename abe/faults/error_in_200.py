"""The call fails the way that GraphQL, JSON-RPC and batched tRPC do: with a 200 that carries an error."""

import json
from contextlib import suppress
from urllib.parse import unquote, urlsplit

from abe.evidence.observations import Exchange
from abe.faults.kind import Effect, Kind, Target, answering
from abe.model.faults import Fault
from abe.model.operations import operation

_MESSAGE = "The server could not do that."


def _error_for(exchange: Exchange) -> object:
    """In the request's own protocol. None if that has no such answer."""
    address = urlsplit(exchange.url)
    if "batch=1" in address.query:
        error = {"message": _MESSAGE, "code": -32603, "data": {"code": "INTERNAL_SERVER_ERROR", "httpStatus": 500}}
        # With superjson, the client reads it under `json`.
        return [{"error": {**error, "json": error}} for _ in unquote(address.path).split(",")]
    sent: object = None
    with suppress(ValueError, RecursionError):
        sent = json.loads(exchange.body)
    calls = [each for each in (sent if isinstance(sent, list) else [sent]) if isinstance(each, dict)] or [{}]
    errors: list[object]
    if "jsonrpc" in calls[0]:
        errors = [
            {"jsonrpc": "2.0", "id": each.get("id"), "error": {"code": -32603, "message": _MESSAGE}} for each in calls
        ]
    elif operation(exchange.url, exchange.body).writes is not None:
        errors = [{"data": None, "errors": [{"message": _MESSAGE}]} for _ in calls]
    else:
        return None
    return errors if isinstance(sent, list) else errors[0]


class ErrorIn200(Kind):
    name = "200 error"
    stored_as = "error_in_200"
    order = (2, 3)

    def fault_for(self, target: Target) -> Fault | None:
        return (
            Fault(kind=self.stored_as, endpoint=target.exchange.endpoint)
            if (target.is_json or (target.is_asked_for and target.exchange.withheld)) and _error_for(target.exchange)
            else None
        )

    def effect(self, fault: Fault, exchange: Exchange) -> Effect:
        return answering(200, "application/json", json.dumps(_error_for(exchange)))

    def describe(self, fault: Fault, requests: str) -> str:
        return f"answered {requests} with a 200 that carries an error"

    def mishap(self, endpoint: str) -> str:
        return f"with {endpoint} answering 200 and an error"
