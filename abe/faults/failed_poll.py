from abe.evidence.observations import Exchange
from abe.faults.kind import Effect, Kind, Target
from abe.model.faults import Fault


class FailedPoll(Kind):
    name = "failed poll"
    meaning = "One poll among many fails."
    stored_as = "failed_poll"
    order = (20, 3)
    only_shows = ("silent_failure", "retry_storm", "external_service_crash")
    is_of_a_poll = True
    lets_pass = 2  # which shows how often it comes

    def fault_for(self, target: Target) -> Fault | None:
        applies = target.polled and not target.exchange.writes
        return Fault(kind=self.stored_as, endpoint=target.exchange.endpoint, first_only=True) if applies else None

    def effect(self, fault: Fault, exchange: Exchange) -> Effect:
        return Effect(drops=True)

    def describe(self, fault: Fault, requests: str) -> str:
        return f"dropped the third request to {fault.endpoint}, and let all others through"

    def mishap(self, endpoint: str) -> str:
        return f"with one poll of {endpoint} failing"
