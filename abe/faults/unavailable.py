from abe.evidence.observations import Exchange
from abe.faults.kind import Effect, Kind, Target, answering
from abe.model.faults import Fault

_PAGE = "<!DOCTYPE html><html><head><title>503</title></head><body><h1>503 Service Unavailable</h1></body></html>"


class Unavailable(Kind):
    name = "503"
    meaning = "The endpoint is down."
    stored_as = "unavailable"
    transports = ("script", "form")
    order = (0, 0)

    def fault_for(self, target: Target) -> Fault | None:
        exchange = target.exchange
        applies = exchange.role or (exchange.is_lazy_script and exchange.own)
        return Fault(kind=self.stored_as, endpoint=exchange.endpoint, html_body=True) if applies else None

    def effect(self, fault: Fault, exchange: Exchange) -> Effect:
        return (
            answering(503, "text/html", _PAGE)
            if fault.html_body
            else answering(503, "text/plain", "Service Unavailable")
        )

    def describe(self, fault: Fault, requests: str) -> str:
        return f"answered {requests} with 503"
