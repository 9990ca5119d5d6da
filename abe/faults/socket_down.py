from abe.evidence.observations import Exchange
from abe.faults.kind import Effect, Kind, Target
from abe.model.faults import Fault


class SocketDown(Kind):
    name = "socket down"
    meaning = "The page's WebSockets are down when the person acts, and come back later."
    stored_as = "socket_down"
    transports = ("socket",)
    order = (0.5, 20)
    cuts_sockets = True

    def fault_for(self, target: Target) -> Fault | None:
        applies = target.exchange.role == "write"
        return Fault(kind=self.stored_as, endpoint=target.exchange.endpoint) if applies else None

    def effect(self, fault: Fault, exchange: Exchange) -> Effect:
        return Effect(drops=True)

    def describe(self, fault: Fault, requests: str) -> str:
        return "cut the page's WebSockets, and kept them from connecting again"

    def mishap(self, endpoint: str) -> str:
        return f"with the socket down for {endpoint}"
