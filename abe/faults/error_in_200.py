import json

from abe.evidence.observations import Exchange
from abe.faults.kind import Effect, Kind, Target, answering
from abe.model.faults import Fault
from abe.model.trpc import Batch, trpc_batch

_MESSAGE = "The server could not do that."
_ERROR = {"message": _MESSAGE, "code": -32603}


def _error_for(exchange: Exchange) -> str:
    """In the request's own protocol. Empty if that has no such answer."""
    if batch := trpc_batch(exchange.url, exchange.body):
        return _trpc_error(batch, as_lines="application/jsonl" in exchange.accepts)
    calls = exchange.operations
    errors: list[object]
    if any(each.protocol == "jsonrpc" for each in calls):
        errors = [{"jsonrpc": "2.0", "id": each.call_id, "error": _ERROR} for each in calls]
    elif any(each.protocol == "graphql" for each in calls):
        errors = [{"data": None, "errors": [{"message": _MESSAGE}]} for _ in calls]
    else:
        return ""
    return json.dumps(errors if calls[0].in_batch else errors[0])


def _trpc_error(batch: Batch, *, as_lines: bool) -> str:
    error = {**_ERROR, "data": {"code": "INTERNAL_SERVER_ERROR", "httpStatus": 500}}
    if not as_lines:
        # With superjson, the client reads it under `json`.
        return json.dumps([{"error": {**error, "json": error}}] * batch.size)
    # The first line has each call's outcome. It promises no later ones, and counts only once it has ended.
    head = {str(number): [[{"error": error}]] for number in range(batch.size)}
    return json.dumps({"json": head} if batch.uses_superjson else head) + "\n"


class ErrorIn200(Kind):
    name = "200 error"
    meaning = "The answer is a 200 that carries an error, as in GraphQL, JSON-RPC and tRPC."
    stored_as = "error_in_200"
    order = (2, 3)

    def fault_for(self, target: Target) -> Fault | None:
        return (
            Fault(kind=self.stored_as, endpoint=target.exchange.endpoint)
            if (target.is_json or (target.is_asked_for and target.exchange.withheld)) and _error_for(target.exchange)
            else None
        )

    def effect(self, fault: Fault, exchange: Exchange) -> Effect:
        return answering(200, "application/json", _error_for(exchange))

    def describe(self, fault: Fault, requests: str) -> str:
        return f"answered {requests} with a 200 that carries an error"

    def mishap(self, endpoint: str) -> str:
        return f"with {endpoint} answering 200 and an error"
