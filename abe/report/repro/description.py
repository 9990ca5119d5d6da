"""One finding's test, line by line: the login, the steps, the fault, and the assertion."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from abe.faults import kind_of
from abe.model.endpoints import origin
from abe.model.report import Observed, Report
from abe.model.stand_ins import lost_token
from abe.model.steps import Journey, Step, repeats_last_step
from abe.report.repro import faults
from abe.report.repro.assertions import assertion_for
from abe.report.repro.conditions import SETTLE_MS
from abe.report.repro.lines import Line, address_of, line, settle
from abe.report.repro.steps import action, with_its_requests

_REQUEST_PATIENCE_SECONDS = 20


class Description(NamedTuple):
    login: list[Line]
    test: list[Line]
    skips_time: bool


def describe(report: Report) -> Description:
    reproduction, home = report.reproduction, origin(report.environment.target_url)
    journey, observed = reproduction.journey, reproduction.observed or Observed()
    assertion = assertion_for(report)
    aimed = [fault for fault in reproduction.faults if faults.is_routed(fault) or faults.is_in_the_page(fault)]
    sockets = [fault for fault in reproduction.faults if faults.closes_a_socket(fault)]
    # The assertion opens a second tab itself, and puts its fault on.
    of_steps = [each for each in reproduction.faults if each not in sockets and not kind_of(each).needs_an_onlooker]
    patience = _REQUEST_PATIENCE_SECONDS + observed.hit_ms // 1000
    is_hit = line("expect_hit", seconds=patience) if aimed and assertion else settle(SETTLE_MS)

    lines = [line("lacks_token")] if lost_token(reproduction) else [] if assertion else [line("cannot_tell")]
    lines += [line("watch_sockets", address=address_of(fault.endpoint or "")) for fault in sockets]
    lines += assertion.first if assertion else []
    before, holds_ms = (assertion.before, assertion.holds_ms) if assertion else ([], 0)
    at_the_cut = bool(sockets) and not (assertion and assertion.counts_the_last_step)

    watched = len(journey) - bool(journey[-1].overlaps)
    for number, step in enumerate(_by_role(journey, observed), 1):
        starting = [each for each in of_steps if each.from_step == number]
        # A page takes input once its scripts have run, and opening the next would cut short what this one sends.
        opens = "navigate" in (step.action_type, journey[number - 2].action_type)
        if step.overlaps:
            lines.append(is_hit)
        elif number > 1 and (opens or number == watched or starting):
            lines.append(settle(SETTLE_MS))
        if number == watched and not at_the_cut:
            lines += before
        for fault in starting:
            lines += [line("gap"), *faults.put_on(fault, reproduction.faults.index(fault), observed, holds_ms)]
        is_last = number == len(journey)
        done = action(step, home, waits_for_load=not is_last or not reproduction.faults or bool(sockets))
        # Under a fault the request may never come, and the test waits for the fault to hit.
        if not any(each.from_step <= number for each in reproduction.faults):
            done = with_its_requests(step, done)
        # A control that is disabled or gone the second time is a fix, and a frozen page answers no click.
        may_fail = is_last and (repeats_last_step(journey) or (assertion and assertion.last_step_may_fail))
        lines.append(line("attempt", statement=done) if may_fail else done)
        if is_last and step.action_type == "fill":
            lines.append(line("press_key", key="End"))  # Some fields listen to keys only.

    if sockets:
        lines += [settle(2 * SETTLE_MS), *(before if at_the_cut else []), line("close_sockets")]
    elif aimed and not journey[-1].overlaps:
        lines.append(is_hit)
    # A slowed network takes real time, which the page's clock must not outrun.
    needs_real_time = (assertion and assertion.needs_real_time) or any(each.profile for each in reproduction.faults)
    test = [*lines, line("gap"), *(assertion.after if assertion else [])]
    return Description(_login(reproduction.login_steps, home), test, not needs_real_time)


def _login(steps: Sequence[Step], home: str) -> list[Line]:
    lines = []
    for step in steps:
        lines.append(with_its_requests(step, action(step, home)))
        lines += [settle(SETTLE_MS)] if step.action_type == "navigate" else []
    return [*lines, line("wait_for_login"), settle(SETTLE_MS)] if steps else []


def _by_role(journey: Journey, observed: Observed) -> Iterator[Step]:
    """A second click keeps its selector, since the button may say "Saving…" by then."""
    selectors = [*[""] * (len(journey) - len(observed.by_role)), *observed.by_role]
    for step, selector in zip(journey, selectors, strict=False):
        is_better = selector and "[redacted" not in selector and not step.overlaps and step.action_type != "drag"
        is_better = is_better and not re.match(r"internal:|.*data-(test|cy)", step.selector or "")
        yield step.model_copy(update={"selector": selector}) if is_better else step
