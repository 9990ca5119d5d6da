"""What is kept of one judged trial, so that a person can check its verdict."""

import hashlib
from dataclasses import dataclass, field

from abe.evidence.evidence import Evidence
from abe.evidence.observations import Capture, Exchange, Moment
from abe.evidence.screen import Node
from abe.judge import showing
from abe.judge.answers import Answer, CannotTell, Holds, Violated
from abe.judge.cell import Judgement
from abe.model.cells import CellPicture, PropertyAnswer
from abe.model.faults import Fault
from abe.model.report import Box
from abe.model.small_pictures import small_picture
from abe.model.steps import Journey

_CAPTIONS: dict[Moment, str] = {
    "waiting": "During the wait",
    "early": "Just after the fault",
    "notice": "A while after the fault",
    "end": "With the fault",
    "fresh": "After a reload",
}


@dataclass(frozen=True)
class Grounds:
    journey: Journey
    faults: tuple[Fault, ...]
    page: str
    properties: list[PropertyAnswer] = field(default_factory=list)
    pictures: list[CellPicture] = field(default_factory=list)


def grounds_of(judgement: Judgement, evidence: Evidence, files: dict[str, bytes]) -> Grounds:
    """Adds its pictures to `files`."""
    trial, step = evidence.faulted, evidence.step

    def picture(capture: Capture | None, caption: str, **marked: object) -> CellPicture | None:
        if not (capture and capture.screenshot):
            return None
        content = capture.screenshot if capture.is_small else small_picture(capture.screenshot)
        files.setdefault(name := f"{hashlib.sha256(content).hexdigest()[:16]}.webp", content)
        return CellPicture.model_validate({"file": name, "caption": caption, **marked})

    marks = {moment: _marks(judgement, evidence, trial.captures.get(moment)) for moment in _CAPTIONS}
    # Beside the last screen, the one that shows what that does not.
    telling = [moment for moment in _CAPTIONS if moment != "end" and marks[moment] and not marks["end"]]
    telling += ["waiting"] if "waiting" in trial.captures else []
    control = next((each.control_box for each in trial.observations[-2:][::-1] if each.control_box), None)
    pictures = [
        picture(trial.captures.get("before"), "Before the step", control=control),
        picture(None if evidence.is_withheld else evidence.healthy.captures.get("end"), "On a healthy network"),
        *(
            picture(
                trial.captures.get(moment),
                "In the end" if telling and moment == "end" else caption,
                marks=marks[moment],
            )
            for moment, caption in _CAPTIONS.items()
            if moment in ("end", *telling[:1])
        ),
    ]
    page = step.url if step.step.action_type == "navigate" else step.url_before
    properties = [_described(name, answer) for name, answer in judgement.answers.items() if answer]
    return Grounds(trial.journey, trial.faults, page, properties, list(filter(None, pictures)))


def _marks(judgement: Judgement, evidence: Evidence, capture: Capture | None) -> list[Box]:
    if not (capture and (screen := capture.screen)):
        return []
    if judgement.findings:
        symptom = judgement.findings[0].symptom
        is_its_moment = capture is evidence.faulted.captures.get(showing.moment_of(symptom, evidence.faulted))
        return showing.boxes_of(showing.of_a_symptom(symptom, screen, evidence) if is_its_moment else ())
    shown_by = (each.shown_by for each in judgement.answers.values() if isinstance(each, Holds | CannotTell))
    return showing.boxes_of(
        twin for node in shown_by if isinstance(node, Node) for twin in showing.twins_on(screen, node)
    )


def _described(name: str, answer: Answer) -> PropertyAnswer:
    if isinstance(answer, Violated):
        return PropertyAnswer(name=name, outcome="violated", note=answer.findings[0].seen)
    if isinstance(answer, CannotTell):
        return PropertyAnswer(name=name, outcome="cannot_tell", note=answer.reason)
    assert isinstance(answer, Holds)
    request = answer.shown_by if isinstance(answer.shown_by, Exchange) else None
    said = request and f"{request.endpoint}, which got {request.status or 'no answer'}"
    return PropertyAnswer(name=name, outcome="holds", note=answer.note, request=said)
