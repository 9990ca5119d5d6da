from abe.faults.kind import SWEEP_DELAY_MS, Kind, Target
from abe.model.faults import Fault
from abe.model.steps import Step


class Overtaken(Kind):
    name = "overtaken"
    meaning = "A request is slow, and a newer one gets there first, such as a second search."
    takes_a_rival = True
    order = (1, 1)
    needs_the_server = needs_an_answer = True

    def fault_for(self, target: Target) -> Fault | None:
        exchange = target.exchange
        is_a_save = exchange.writes and target.step.action_type != "fill"
        if target.on_load or is_a_save or not (target.is_asked_for and exchange.role and self.next_step(target)):
            return None
        return Fault(kind="delay", endpoint=exchange.endpoint, delay_ms=SWEEP_DELAY_MS, first_only=True)

    def next_step(self, target: Target) -> Step | None:
        step = target.step
        if step.action_type != "fill":
            return target.rival
        if target.exchange.writes:
            return step.model_copy(update={"value": f"Newer {step.value}"})
        # The two answers have to differ. One letter finds more than a made-up phrase does, but it would also find
        # all that a word of the team's own does.
        finds_something = step.value == "e" or target.by_team
        return step.model_copy(update={"value": "zq" if finds_something else "e"})
