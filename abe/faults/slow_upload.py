"""A form sends its file as soon as that is chosen. The upload is slow, and the person submits the form."""

from abe.evidence.observations import Exchange
from abe.faults.kind import Effect, Kind, Target
from abe.model.faults import Fault
from abe.model.steps import Journey

_HOLD_MS = 15_000  # ABE ends it once the form has been submitted.


class SlowUpload(Kind):
    name = "slow upload"
    form_of = "leave"
    stored_as = "slow_upload"
    transports = ("script", "form", "socket")
    order = (2, 20)
    needs_an_answer = True

    def fault_for(self, target: Target) -> Fault | None:
        if target.exchange.role != "write" or target.step.action_type not in ("click", "press"):
            return None
        for step in reversed(target.healthy[:-1]):
            if step.step.action_type == "upload" and (sent := [each for each in step.writes if each.succeeded]):
                return Fault(kind=self.stored_as, endpoint=sent[0].endpoint, delay_ms=_HOLD_MS, first_only=True)
            if step.loaded or step.writes:
                break
        return None

    def arrange(self, way: Journey) -> tuple[Journey, int]:
        number = max((number for number, step in enumerate(way, 1) if step.action_type == "upload"), default=len(way))
        return (*way[:number], *(step.model_copy(update={"overlaps": True}) for step in way[number:])), number

    def effect(self, fault: Fault, exchange: Exchange) -> Effect:
        return Effect(hold_ms=fault.delay_ms or 0, reaches_server=True)

    def describe(self, fault: Fault, requests: str) -> str:
        return f"held the upload to {fault.endpoint} back until the form had been submitted"
