from abe.faults.kind import Kind, Target
from abe.model.endpoints import endpoint_name
from abe.model.faults import Fault


class SocketClose(Kind):
    name = "socket close"
    meaning = "A WebSocket loses its connection."
    stored_as = "socket_close"
    transports = ("socket",)
    order = (3, 2)
    needs_an_answer = True

    def fault_for(self, target: Target) -> Fault | None:
        """After a write, a page may send that again on its next connection."""
        exchange = target.exchange
        applies = exchange.kind == "websocket" or exchange.role == "write"
        return Fault(kind=self.stored_as, endpoint=endpoint_name("WS", exchange.url)) if applies else None

    def describe(self, fault: Fault, requests: str) -> str:
        return f"cut the connection {fault.endpoint} once the last step had ended"
