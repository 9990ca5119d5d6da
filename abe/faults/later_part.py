"""A save is several requests to one endpoint. The first works, and the rest fail."""

from abe.evidence.observations import Exchange
from abe.faults.kind import Effect, Kind, Target, answering
from abe.model.faults import Fault


class LaterPart(Kind):
    name = "later part"
    form_of = "503"
    stored_as = "later_part"
    order = (2, 20)
    lets_pass = 1
    needs_an_answer = True

    def fault_for(self, target: Target) -> Fault | None:
        endpoint = target.exchange.endpoint
        parts = [each for step in target.healthy[-1:] for each in step.writes if each.endpoint == endpoint]
        return Fault(kind=self.stored_as, endpoint=endpoint) if len(parts) > 1 else None

    def effect(self, fault: Fault, exchange: Exchange) -> Effect:
        return answering(503, "text/plain", "Service Unavailable")

    def describe(self, fault: Fault, requests: str) -> str:
        return f"answered all but the first of the {requests} with 503"

    def mishap(self, endpoint: str) -> str:
        return f"with all but the first {endpoint} failing"
