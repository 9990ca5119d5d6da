"""A stream ends early but cleanly, as when a proxy gives up on it."""

from abe.evidence.observations import Exchange
from abe.faults.kind import Effect, Kind, Target
from abe.model.faults import Fault


class ShortStream(Kind):
    name = "short stream"
    form_of = "cut body"
    stored_as = "short_stream"
    order = (5, 4)
    worst = "medium"
    only_shows = ("silent_failure", "false_success", "stuck_loading", "garbled_content", "external_service_crash")

    def fault_for(self, target: Target) -> Fault | None:
        # Without a mark at its end, no page could tell a short stream from a whole one.
        applies = target.is_asked_for and target.exchange.has_end_mark
        return Fault(kind=self.stored_as, endpoint=target.exchange.endpoint) if applies else None

    def effect(self, fault: Fault, exchange: Exchange) -> Effect:
        return Effect(reaches_server=True, cuts=True, cleanly=True)

    def describe(self, fault: Fault, requests: str) -> str:
        return f"ended the answer to {fault.endpoint} halfway, with no error"

    def mishap(self, endpoint: str) -> str:
        return f"with the answer to {endpoint} ending early"
