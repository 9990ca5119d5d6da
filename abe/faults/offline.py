from abe.evidence.observations import Exchange
from abe.faults.kind import Effect, Kind, Target
from abe.model.faults import Fault


class Offline(Kind):
    name = "offline"
    meaning = "The browser has no network, and knows it."
    stored_as = "offline"
    order = (3, 3)

    def fault_for(self, target: Target) -> Fault | None:
        return Fault(kind=self.stored_as) if target.is_asked_for and not target.on_load else None

    def effect(self, fault: Fault, exchange: Exchange) -> Effect:
        return Effect(drops=True)

    def describe(self, fault: Fault, requests: str) -> str:
        return "took the browser offline"

    def mishap(self, endpoint: str) -> str:
        return "while offline"
