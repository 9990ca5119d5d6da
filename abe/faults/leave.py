from abe.evidence.observations import Exchange
from abe.faults.kind import Effect, Kind, Target
from abe.model.faults import Fault

_HOLD_MS = 15_000  # ABE ends it once the link has been followed.


class Leave(Kind):
    name = "leave"
    meaning = "A save is slow, and the person follows a link."
    stored_as = "leave"
    order = (5, 20)
    leaves = True

    def fault_for(self, target: Target) -> Fault | None:
        screens = [step.before for step in target.healthy[-1:] if step.before]
        has_links = not screens or any(node.role == "link" for node in screens[0].nodes)
        applies = target.exchange.role == "write" and has_links
        return Fault(kind=self.stored_as, endpoint=target.exchange.endpoint, delay_ms=_HOLD_MS) if applies else None

    def effect(self, fault: Fault, exchange: Exchange) -> Effect:
        return Effect(hold_ms=fault.delay_ms or 0, reaches_server=True)

    def describe(self, fault: Fault, requests: str) -> str:
        return f"held {requests} back, and followed a link meanwhile"
