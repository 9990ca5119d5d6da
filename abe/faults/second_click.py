from abe.faults.kind import SWEEP_DELAY_MS, Kind, Target
from abe.model.faults import Fault
from abe.model.steps import Step


class SecondClick(Kind):
    name = "second click"
    meaning = "A save is slow, and the person clicks again."
    transports = ("script", "socket")
    order = (1, 20)
    needs_the_server = True

    def fault_for(self, target: Target) -> Fault | None:
        exchange = target.exchange
        applies = exchange.role == "write" and not exchange.deferred and target.step.action_type in ("click", "press")
        return Fault(kind="delay", endpoint=exchange.endpoint, delay_ms=SWEEP_DELAY_MS) if applies else None

    def next_step(self, target: Target) -> Step | None:
        return target.step
