from types import SimpleNamespace

from abe.evidence.observations import Observation, Trial
from abe.model.faults import Fault
from abe.model.steps import Step
from abe.triage.proof import Case
from abe.triage.shrink import smaller


def test_a_form_that_was_sent_several_times_is_first_cut_to_the_last_time():
    def sending(title):
        return Step(action_type="fill", selector="#title", value=title), Step(action_type="click", selector="#save")

    journey = (Step.navigate("http://app/"), *sending("Emma"), *sending("Ulysses"), *sending("Beloved"))
    trial = Trial(journey, (Fault(kind="drop", from_step=7),), [Observation(step, 0) for step in journey])
    finding = SimpleNamespace(symptom=SimpleNamespace(status=None))
    steps, [fault] = next(smaller(Case(finding, trial)))
    assert steps == (journey[0], *sending("Beloved"))
    assert fault.from_step == 3
