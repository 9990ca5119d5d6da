"""A form has posted the whole page, the next page is slow to come, and the person clicks again."""

from abe.evidence.observations import Exchange
from abe.faults.kind import Effect, Kind, Target
from abe.model.faults import Fault
from abe.model.steps import Step


class SecondPost(Kind):
    name = "second post"
    form_of = "second click"
    stored_as = "slow_page"
    transports = ("form",)
    order = (1, 20)
    needs_the_server = hits_once = True

    def fault_for(self, target: Target) -> Fault | None:
        applies = target.exchange.role == "write" and target.step.action_type in ("click", "press")
        return Fault(kind=self.stored_as, endpoint=target.exchange.endpoint) if applies else None

    def next_step(self, target: Target) -> Step | None:
        return target.step

    def effect(self, fault: Fault, exchange: Exchange) -> Effect:
        return Effect(reaches_server=True, stalls=True)

    def describe(self, fault: Fault, requests: str) -> str:
        return f"let the first {fault.endpoint} reach the server, and kept the page that follows from coming"
