"""A journey while it is being read: what traces and recordings have in common."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from abe.imports.journey import ImportedJourney
from abe.model.endpoints import origin, without_origin
from abe.model.errors import UsageError
from abe.model.steps import Step

MOST_STEPS = 1000
_LONGEST_TARGET = 10_000
_LONGEST_VALUE = 100_000
State = dict[str, list[dict[str, Any]]]  # Playwright's storage state
_MODIFIER = re.compile(r"(ControlOrMeta|Control|Alt|Meta|Shift)(?:Left|Right)?")
_NAMES_A_PASSWORD = re.compile(
    r"passw|passphrase|passcode|pwd|(?<![a-z])(pass|pw|pin)(?![a-z])|secret|contrase|clave|kennwort|mot.de.passe|senha"
    r"|wachtwoord|has[łl]o|l[öo]senord|salasana|heslo|[şs]ifre|parol|парол|密码|密碼|パスワード|비밀번호",
    re.IGNORECASE,
)


class CannotTake(Exception):
    """Its message names the action, and never holds what was typed."""


def _check_length(step: Step) -> None:
    if (
        max(len(each or "") for each in (step.url, step.selector, step.to)) > _LONGEST_TARGET
        or len(step.value or "") > _LONGEST_VALUE
    ):
        raise CannotTake(f"a {step.action_type} with so long an address, selector or text")


@dataclass
class Draft:
    name: str
    path: Path
    place: tuple[str, int] = ("", 0)  # the file and line of its test
    home: str = ""  # the app's origin when it was recorded
    steps: list[Step] = field(default_factory=list)
    pages: dict[int, str] = field(default_factory=dict)  # where the browser was, by the index of the next step
    other_selectors: dict[str, list[str]] = field(default_factory=dict)
    state: State | None = None
    saves_state: bool = False  # as a test does that logs in for the others
    left_out: list[str] = field(default_factory=list)
    ended_by: str = ""
    passwords: list[str] = field(default_factory=list)
    has_acted: bool = False  # beyond opening pages and waiting
    _held: list[str] = field(default_factory=list)

    def add(self, step: Step) -> None:
        if len(self.steps) >= MOST_STEPS:
            raise UsageError(f"{self.path} has over {MOST_STEPS} steps in one journey. Split it.")
        _check_length(step)
        self.steps.append(step)
        self.has_acted |= step.action_type not in ("navigate", "wait")

    def open(self, url: str) -> None:
        if re.match(r"https?://", url, re.IGNORECASE) and origin(url):
            self.add(Step.navigate(url))
        elif not url.startswith(("about:", "chrome:", "edge:")):  # the empty tab in which a recording starts
            raise CannotTake("opening an address that is not http or https")

    def fill(self, step: Step, *, is_password: bool = False, appends: bool = False) -> None:
        """Typing that goes on in one field is one step."""
        last = self.steps[-1] if self.steps else None
        goes_on = last and last.action_type == "fill" and (last.selector, last.frame) == (step.selector, step.frame)
        if last and goes_on and appends:
            step = step.model_copy(update={"value": f"{last.value}{step.value}"})
            _check_length(step)
        if last and goes_on and (step.value or "").startswith(last.value or ""):
            self.steps.pop()
            if self.passwords[-1:] == [last.value]:
                is_password = bool(self.passwords.pop())
        self.add(step)
        names = " ".join([step.selector or "", *self.other_selectors.get(step.selector or "", [])])
        if step.value and (is_password or _NAMES_A_PASSWORD.search(names)):
            self.passwords.append(step.value)

    def key_down(self, key: str) -> None:
        if modifier := _MODIFIER.fullmatch(key):
            self._held = list(dict.fromkeys([*self._held, modifier[1]]))
        else:
            self.add(Step(action_type="press", value="+".join([*self._held, key])))

    def key_up(self, key: str) -> None:
        self._held = [each for each in self._held if not key.startswith(each)]

    def end(self, reason: CannotTake) -> None:
        self.ended_by = f"ends after step {len(self.steps)}: ABE cannot carry out {reason}"

    def move_to(self, url: str) -> None:
        opened = [origin(step.url) for step in self.steps if step.url]
        old = self.home if self.home in opened or not opened else opened[0]
        new = origin(url)

        def move(address: str) -> str:
            path = without_origin(re.sub(r"^\w+", lambda scheme: scheme[0].lower(), address))
            return f"{new}/{path.removeprefix('/')}" if origin(address) == old else address

        self.steps = [Step.navigate(move(step.url)) if step.url else step for step in self.steps]
        self.pages = {index: move(address) for index, address in self.pages.items()}
        self.home = old

    def warnings(self) -> list[str]:
        told = [f"is followed without its {', '.join(dict.fromkeys(self.left_out))}"] if self.left_out else []
        told += [self.ended_by] if self.ended_by else []
        if not self.steps and not self.ended_by:
            told = [f"has no step in a browser ({self.path})"]
        return [f"The journey “{self.name}” {each}." for each in told]

    def finish(self) -> ImportedJourney | None:
        steps = list(self.steps)
        while steps and steps[-1].action_type == "wait":
            steps.pop()
        return ImportedJourney(name=self.name, steps=steps, other_selectors=self.other_selectors) if steps else None
