"""What assertions are put together from."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from abe.report.repro.lines import Line, Name, escape, line
from abe.report.repro.steps import matches

SETTLE_MS = 1000
PATIENCE_SECONDS = 5  # how long ABE lets a page go without a sign of work, or take to send something again
LONGEST_TEXT = 200  # ABE keeps no more of one


@dataclass(frozen=True)
class Assertion:
    after: list[Line]
    before: list[Line] = field(default_factory=list)  # ahead of the fault and the last step
    last_step_may_fail: bool = False
    first: list[Line] = field(default_factory=list)  # ahead of all steps
    counts_the_last_step: bool = False  # so that `before` precedes it, also where the fault comes after it
    holds_ms: int = 0  # for at least so long the fault keeps a request waiting, so that the test sees that screen
    needs_real_time: bool = False  # Playwright's clock swallows what a timer throws, and hangs with a frozen page.


def expect(**fixes: Line) -> Line:
    """Any one of them will do. Their names are there for the reader."""
    return line(
        "expect", names=[Name(name) for name in fixes], conditions=list(fixes.values()), meanwhile=[], late=0, hint=""
    )


def or_after(expected: Line, meanwhile: Sequence[Line], **fixes: Line) -> Line:
    """Adds fixes that show only once more has been done."""
    names, conditions = expected.values["names"], expected.values["conditions"]
    assert isinstance(names, list) and isinstance(conditions, list)
    values = {**expected.values, "names": [*names, *map(Name, fixes)], "conditions": [*conditions, *fixes.values()]}
    return replace(expected, values={**values, "meanwhile": list(meanwhile), "late": len(names)})


def any_of(*conditions: Line) -> Line:
    return line("any_of", conditions=list(conditions))


def all_of(*conditions: Line) -> Line:
    return line("all_of", conditions=list(conditions))


def is_not(condition: Line) -> Line:
    return line("is_not", condition=condition)


def soon(condition: Line, seconds: float) -> Line:
    return line("soon", condition=condition, seconds=seconds)


def unless(condition: Line, *statements: Line) -> Line:
    return line("unless", condition=condition, statements=list(statements))


def mentions(text: str) -> Line:
    return line("is_visible", matches=line("by_text", scope=line("page"), text=text, exact=False))


def shows(text: str, *, any_figures: bool = False) -> Line:
    if len(text) >= LONGEST_TEXT or "${" in text:
        return mentions(text)
    if any_figures and re.search(r"\d", text):
        found = line("by_expression", expression=re.sub(r"\d+", r"\\d+", escape(text)))
    else:
        found = matches(f"text={json.dumps(text, ensure_ascii=False)}")  # one run of text, and all of it
    return line("is_visible", matches=found)
