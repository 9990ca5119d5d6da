"""A token has run out by the time of a read. It is tried for the sake of the renewal that it may bring."""

from abe.evidence.observations import Exchange
from abe.faults.kind import Effect, Kind, Target, answering
from abe.model.faults import Fault


class ExpiredToken(Kind):
    name = "expired token"
    form_of = "401"
    stored_as = "expired_token"
    order = (20, 2)
    ends_login = hits_once = True
    only_shows = ("retry_storm",)
    most_endpoints = 2  # An app renews its token in one place.

    def fault_for(self, target: Target) -> Fault | None:
        applies = target.can_log_in and target.exchange.role == "read" and target.exchange.own
        return Fault(kind=self.stored_as, endpoint=target.exchange.endpoint) if applies else None

    def effect(self, fault: Fault, exchange: Exchange) -> Effect:
        return answering(401, "application/json", '{"error": "Unauthorized", "message": "Unauthorized"}')

    def describe(self, fault: Fault, requests: str) -> str:
        return f"answered the first request to {fault.endpoint} with 401, as when a token has run out"

    def mishap(self, endpoint: str) -> str:
        return f"with the token run out at {endpoint}"
