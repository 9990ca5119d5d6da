import re

from abe.evidence.observations import Exchange
from abe.faults.kind import Effect, Kind, Target
from abe.model.faults import Fault


class CutBody(Kind):
    name = "cut body"
    meaning = "The connection ends halfway through an answer that the page reads as it comes."
    stored_as = "cut_body"
    order = (9, 6)
    worst = "medium"
    only_shows = ("silent_failure", "stuck_loading", "garbled_content", "external_service_crash")

    def fault_for(self, target: Target) -> Fault | None:
        exchange = target.exchange
        is_a_stream = re.search(r"stream|ndjson|jsonl|json-seq|text/plain", exchange.content_type)
        applies = (
            target.is_asked_for and exchange.kind == "fetch" and is_a_stream and exchange.answer_shape != "receipt"
        )
        return Fault(kind=self.stored_as, endpoint=exchange.endpoint) if applies else None

    def effect(self, fault: Fault, exchange: Exchange) -> Effect:
        return Effect(reaches_server=True, cuts=True)

    def describe(self, fault: Fault, requests: str) -> str:
        return f"cut the answer to {fault.endpoint} off halfway"

    def mishap(self, endpoint: str) -> str:
        return f"with the answer to {endpoint} cut off"
