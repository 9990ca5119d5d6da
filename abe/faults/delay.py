from abe.evidence.observations import Exchange
from abe.faults.kind import SWEEP_DELAY_MS, Effect, Kind, Target, seconds
from abe.model.faults import Fault


class Delay(Kind):
    name = "delay"
    meaning = "The endpoint is slow."
    stored_as = "delay"
    transports = ("script", "socket")
    order = (4, 2.5)

    def fault_for(self, target: Target) -> Fault | None:
        return (
            Fault(kind=self.stored_as, endpoint=target.exchange.endpoint, delay_ms=SWEEP_DELAY_MS)
            if target.is_asked_for
            else None
        )

    def effect(self, fault: Fault, exchange: Exchange) -> Effect:
        return Effect(hold_ms=fault.delay_ms or 0, reaches_server=True)

    def describe(self, fault: Fault, requests: str) -> str:
        return f"delayed {requests} by {seconds(fault)}"
