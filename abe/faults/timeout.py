from abe.evidence.observations import Exchange
from abe.faults.kind import Effect, Kind, Target, seconds
from abe.model.faults import Fault

_WAIT_MS = 3000


class Timeout(Kind):
    name = "timeout"
    meaning = "The request waits, and then fails."
    stored_as = "timeout"
    order = (10, 8)
    follows = ("delay", "drop")

    def is_implied(self, retried: bool) -> str | None:
        return "it is a delay and then a drop, and each of those has its verdict"

    def fault_for(self, target: Target) -> Fault | None:
        return (
            Fault(kind=self.stored_as, endpoint=target.exchange.endpoint, delay_ms=_WAIT_MS)
            if target.is_asked_for
            else None
        )

    def effect(self, fault: Fault, exchange: Exchange) -> Effect:
        # Not "TimedOut": that would fire an XHR's `timeout` event, which only its own timer does.
        return Effect(hold_ms=fault.delay_ms or 0, drops=True)

    def describe(self, fault: Fault, requests: str) -> str:
        return f"held {requests} for {seconds(fault)}, then dropped their connection"
