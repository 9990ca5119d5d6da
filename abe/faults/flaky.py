from abe.evidence.observations import Exchange
from abe.faults.kind import Effect, Kind, Target
from abe.model.faults import Fault


class Flaky(Kind):
    name = "flaky"
    meaning = "The first try fails, and the next works."
    stored_as = "flaky"
    order = (11, 9)
    follows = ("drop",)
    hits_once = needs_an_answer = True

    def fault_for(self, target: Target) -> Fault | None:
        return (
            Fault(kind=self.stored_as, endpoint=target.exchange.endpoint, first_only=True)
            if target.is_asked_for
            else None
        )

    def effect(self, fault: Fault, exchange: Exchange) -> Effect:
        return Effect(drops=True)

    def describe(self, fault: Fault, requests: str) -> str:
        return f"dropped the first request to {fault.endpoint or fault.pattern} and let later ones through"
