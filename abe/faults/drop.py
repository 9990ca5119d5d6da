from abe.evidence.observations import Exchange
from abe.faults.kind import Effect, Kind, Target
from abe.model.faults import Fault


class Drop(Kind):
    name = "drop"
    meaning = "The connection breaks before the request arrives, or an ad blocker stops a script."
    stored_as = "drop"
    order = (5, 4)

    def fault_for(self, target: Target) -> Fault | None:
        exchange = target.exchange
        if exchange.kind == "script" and not exchange.own:
            return Fault(kind=self.stored_as, endpoint=exchange.endpoint, assets=True)
        return Fault(kind=self.stored_as, endpoint=exchange.endpoint) if target.is_asked_for else None

    def effect(self, fault: Fault, exchange: Exchange) -> Effect:
        return Effect(drops=True)

    def describe(self, fault: Fault, requests: str) -> str:
        return f"dropped the connection of {requests}"
