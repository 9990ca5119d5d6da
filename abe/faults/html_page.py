from abe.evidence.observations import Exchange
from abe.faults.kind import Effect, Kind, Target, answering
from abe.model.faults import Fault

_PAGE = "<!DOCTYPE html><html><head><title>Sign in</title></head><body><h1>Sign in to continue</h1></body></html>"


class HtmlPage(Kind):
    name = "html page"
    meaning = "A sign-in gateway answers a save with its own page, and with a 200."
    stored_as = "html_page"
    order = (8, 20)
    only_shows = ("false_success",)
    worst = "medium"

    def fault_for(self, target: Target) -> Fault | None:
        applies = target.is_json and target.exchange.writes and target.carries_typing
        return Fault(kind=self.stored_as, endpoint=target.exchange.endpoint) if applies else None

    def effect(self, fault: Fault, exchange: Exchange) -> Effect:
        return answering(200, "text/html", _PAGE)

    def describe(self, fault: Fault, requests: str) -> str:
        return f"answered {requests} with a sign-in page in place of JSON"

    def mishap(self, endpoint: str) -> str:
        return f"with a sign-in page as the answer to {endpoint}"
