from abe.evidence.observations import Exchange
from abe.faults.kind import Effect, Kind, Target
from abe.model.calls import MESSAGE
from abe.model.faults import Fault


class LostAnswer(Kind):
    name = "lost answer"
    meaning = "The server saves, and its answer never arrives."
    stored_as = "lost_answer"
    transports = ("script", "socket")
    order = (6, 20)
    only_shows = ("duplicate_submission",)  # It was saved, so thanks and an emptied form are right.
    needs_the_server = needs_an_answer = True
    follows = ("drop",)

    def fault_for(self, target: Target) -> Fault | None:
        applies = target.exchange.role == "write" and target.exchange.method in ("POST", MESSAGE)
        return Fault(kind=self.stored_as, endpoint=target.exchange.endpoint, first_only=True) if applies else None

    def effect(self, fault: Fault, exchange: Exchange) -> Effect:
        return Effect(reaches_server=True, drops=True)

    def describe(self, fault: Fault, requests: str) -> str:
        return f"let {requests} reach the server, and dropped its answer"

    def mishap(self, endpoint: str) -> str:
        return f"with the answer to {endpoint} lost"
