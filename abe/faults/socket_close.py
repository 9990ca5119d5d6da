"""A WebSocket loses its connection."""

from abe.faults.kind import Kind, Target
from abe.model.faults import Fault


class SocketClose(Kind):
    name = "socket close"
    stored_as = "socket_close"
    order = (20, 2)

    def fault_for(self, target: Target) -> Fault | None:
        return (
            Fault(kind=self.stored_as, endpoint=target.exchange.endpoint)
            if target.exchange.kind == "websocket"
            else None
        )

    def describe(self, fault: Fault, requests: str) -> str:
        return f"cut the WebSocket {fault.endpoint} once the page had loaded"
