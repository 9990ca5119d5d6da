from abe.evidence.observations import Exchange
from abe.faults.kind import Effect, Kind, Target, answering
from abe.model.faults import Fault


class RateLimit(Kind):
    name = "429"
    meaning = "The server asks the app to slow down."
    stored_as = "rate_limit"
    order = (7, 5)

    def fault_for(self, target: Target) -> Fault | None:
        return (
            Fault(kind=self.stored_as, endpoint=target.exchange.endpoint)
            if target.is_asked_for and target.exchange.role
            else None
        )

    def effect(self, fault: Fault, exchange: Exchange) -> Effect:
        wait = (("Retry-After", "2"), ("Access-Control-Expose-Headers", "Retry-After"))
        return answering(429, "text/plain", "Too Many Requests", *wait)

    def describe(self, fault: Fault, requests: str) -> str:
        return f"answered {requests} with 429 and Retry-After: 2"

    def mishap(self, endpoint: str) -> str:
        return f"with {endpoint} answering 429"
