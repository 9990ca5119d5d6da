from abe.evidence.observations import Exchange
from abe.faults.kind import Effect, Kind, Target, answering
from abe.model.faults import Fault


class SessionEnd(Kind):
    name = "401"
    meaning = "The login has ended by the time that the person saves."
    stored_as = "session_end"
    order = (2, 20)
    ends_login = True
    only_shows = ("false_success", "input_lost", "retry_storm", "stuck_loading", "silent_failure")

    def fault_for(self, target: Target) -> Fault | None:
        applies = target.can_log_in and target.exchange.writes and target.carries_typing
        return (
            Fault(kind=self.stored_as, endpoint=target.exchange.endpoint) if applies and target.is_asked_for else None
        )

    def effect(self, fault: Fault, exchange: Exchange) -> Effect:
        return answering(401, "application/json", '{"error": "Unauthorized", "message": "Unauthorized"}')

    def describe(self, fault: Fault, requests: str) -> str:
        return f"answered {requests} with 401, as when a login has ended"

    def mishap(self, endpoint: str) -> str:
        return f"with the login ended at {endpoint}"
