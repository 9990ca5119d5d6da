"""Somebody else saves while the page's WebSockets are down, and then they come back."""

from abe.faults.kind import Kind, Target
from abe.model.endpoints import endpoint_name
from abe.model.faults import Fault


class MissedNews(Kind):
    name = "missed news"
    form_of = "socket down"
    stored_as = "missed_news"
    transports = ("script", "socket")
    order = (4, 20)
    needs_the_server = needs_an_answer = needs_an_onlooker = True

    def fault_for(self, target: Target) -> Fault | None:
        if not (target.exchange.role == "write" and target.exchange.succeeded):
            return None
        sockets = [url for step in target.healthy[-1:] if step.heard_news for url in step.sockets]
        return Fault(kind=self.stored_as, endpoint=endpoint_name("WS", sockets[0])) if sockets else None

    def describe(self, fault: Fault, requests: str) -> str:
        return f"cut the connection {fault.endpoint} of a second tab during these steps, and then let it connect again"
