"""What ABE remembers of an app: the content of `abe-map.json`."""

import json
import re
import zlib
from collections.abc import Iterator, Mapping
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Annotated, Literal, Self, get_args

from pydantic import BaseModel, Field, StringConstraints, model_validator

from abe.model.steps import Step

MAP_FILE = "abe-map.json"
MOST_WAYS = 3000
MOST_STEPS = 100
MOST_MAKERS = 12  # of one way, those of its makers included
# A word that the way types, or a word or id of the record that another way has made.
PLACEHOLDER = re.compile(r"\{\{((?:(?P<maker>[0-9a-f]{8})\.)?(?:word|id)\d{1,3}|origin\d{0,3}|host)\}\}")

State = Literal["failed", "unclear", "untried", "handled"]  # the worst first
STATES: tuple[State, ...] = get_args(State)
Digest = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{8}$")]
Digests = Annotated[str, StringConstraints(pattern=r"^[0-9a-f\s]*$")]  # with spaces between them, to fit one line


def id_of(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"


class Sent(BaseModel):
    """An endpoint that the last step of a way calls, with the faults by their last verdict."""

    write: bool = False
    deletes: bool = False
    optional: bool = Field(False, description="It does not come every time, so its absence is no loss.")
    request: str | None = Field(None, description="Its own name, where the grid has it under another.")
    handled: list[str] = []
    failed: list[str] = []
    unclear: list[str] = []
    untried: list[str] = []

    @property
    def states(self) -> dict[str, State]:
        return {fault: state for state in reversed(STATES) for fault in getattr(self, state)}

    @property
    def is_judged(self) -> bool:
        return bool(self.handled or self.failed)

    def with_states(self, states: dict[str, State]) -> "Sent":
        return self.model_copy(
            update={each: sorted(fault for fault, state in states.items() if state == each) for each in STATES}
        )


class Way(BaseModel):
    id: Digest
    journey: str | None = Field(None, description="The name of one in the settings, which has the steps.")
    steps: list[Step] = Field([], max_length=MOST_STEPS)
    rival: Step | None = Field(None, description="A look-alike of its last step, with which to overtake that.")
    names: list[str] = Field([], description="Parts of its requests' paths that name records.")
    sends: dict[str, Sent] = {}
    untried: Digests = Field("", description="The controls on its screens that no run has got to.")

    @cached_property
    def makers(self) -> list[str]:
        """The ways that make the records which it needs."""
        found = (each["maker"] for text in self.texts() for each in PLACEHOLDER.finditer(text))
        return list(dict.fromkeys(filter(None, found)))

    def makers_behind(self, ways: Mapping[str, "Way"]) -> set[str]:
        """With those that they need in turn."""
        return set(self.makers).union(*(ways[each].makers_behind(ways) for each in self.makers if each in ways))

    @property
    def opening(self) -> str:
        return (self.steps[0].url or "") if self.steps else ""

    @property
    def writes(self) -> bool:
        return any(each.write for each in self.sends.values())

    @property
    def deletes(self) -> bool:
        return any(each.deletes for each in self.sends.values())

    def texts(self) -> Iterator[str]:
        return (value for step in self.steps for _, value in step if isinstance(value, str))

    @model_validator(mode="after")
    def _check_steps(self) -> Self:
        if self.journey is None and not (self.steps and self.steps[0].action_type == "navigate"):
            raise ValueError("its first step must be `navigate`")
        for number, step in enumerate(self.steps, 1):
            if step.action_type == "navigate" and not (step.url or "").startswith(("/", "{{origin")):
                raise ValueError(f"step {number} must navigate to a path of the app, which starts with /")
            if step.action_type not in ("navigate", "press", "scroll") and not step.selector:
                raise ValueError(f"step {number} has no selector")
            if step.action_type == "drag" and not step.to:
                raise ValueError(f"step {number} drags to nowhere")
            if step.awaits or step.overlaps:
                raise ValueError(f"step {number} has `awaits` or `overlaps`, which a map cannot hold")
        return self


class Controls(BaseModel):
    """Those of one kind of record."""

    distance: int = Field(0, ge=0, le=100, description="In links from the start page.")
    tried: Digests = ""
    seen: Digests = Field("", description="Not tried, and not worth a way. `menu` also has all that was on screen.")


class StoredMap(BaseModel):
    version: Literal[1]
    ways: list[Way] = Field(max_length=MOST_WAYS)
    unreached: dict[str, Digests] = Field({}, description="Saving controls that no run has got to or through.")
    files: dict[str, Digests] = Field({}, description="Source files, with the ways that run their code.")
    controls: dict[str, Controls] = {}

    @model_validator(mode="after")
    def _check_makers(self) -> Self:
        makers = {way.id: way.makers for way in self.ways}
        if len(makers) < len(self.ways):
            raise ValueError("two ways have the same id")
        if unknown := {each for needed in makers.values() for each in needed} - {w.id for w in self.ways if w.steps}:
            raise ValueError(f"a step needs the record of the way {min(unknown)}, which is missing")
        behind: dict[str, set[str]] = {}
        try:
            for way in TopologicalSorter(makers).static_order():
                behind[way] = set(makers[way]).union(*(behind[each] for each in makers[way]))
                if len(behind[way]) > MOST_MAKERS:
                    raise ValueError(f"the way {way} needs more than {MOST_MAKERS} records")
        except CycleError as error:
            raise ValueError(f"the way {error.args[1][0]} needs its own record") from None
        return self

    def as_text(self) -> str:
        """One line for each step, endpoint, file and kind, so that a change can be read in a diff."""
        return _laid_out(self.model_dump(exclude_defaults=True), 0) + "\n"


def _laid_out(value: object, depth: int) -> str:
    if not (value and isinstance(value, dict | list) and (depth < 2 or _holds_an_object(value))):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, list):
        lines, ends = [_laid_out(each, depth + 1) for each in value], "[]"
    else:
        lines, ends = [f"{_laid_out(key, 2)}: {_laid_out(each, depth + 1)}" for key, each in value.items()], "{}"
    indent = "\n" + " " * depth
    return f"{ends[0]}{indent} {f',{indent} '.join(lines)}{indent}{ends[1]}"


def _holds_an_object(value: object) -> bool:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return any(isinstance(each, dict) or _holds_an_object(each) for each in inner)
