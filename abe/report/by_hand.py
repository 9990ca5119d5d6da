"""What a person has to do around the stored steps to see the bug. ABE does these things by itself."""

from collections.abc import Callable

from abe.faults import kind_of
from abe.model.report import Observed, Reproduction
from abe.model.steps import Step
from abe.report.wording import describe_step

Escape = Callable[[str], str]


def preparation(reproduction: Reproduction, code: Escape = str) -> str | None:
    if not any(kind_of(fault).needs_an_onlooker for fault in reproduction.faults):
        return None
    url = (reproduction.observed or Observed()).fresh_url
    return f"Open {code(url) if url else 'the same page'} in a second tab, and cut the connection of that tab alone."


def all_steps(reproduction: Reproduction, text: Escape = str, code: Escape = str) -> list[str]:
    """`text` and `code` escape what came from the page."""
    return [*(describe_step(step, text, code) for step in reproduction.steps), *_further(reproduction, text, code)]


def _further(reproduction: Reproduction, text: Escape, code: Escape) -> list[str]:
    symptom, observed = reproduction.symptom, reproduction.observed or Observed()
    if symptom is None:
        return []
    steps = []
    if observed.is_deferred and observed.hit_ms >= 1000:
        steps.append(f"Wait about {observed.hit_ms / 1000:.0f} s, until the page sends its save")
    if symptom.kind == "lost_going_back":
        steps.append("On the error page, press the browser’s Back button")
    elif symptom.kind == "dropped":
        link = Step(action_type="click", selector=symptom.selector, label=observed.link_label)
        steps += [f"{describe_step(link, text, code)} while the save is still pending", "Open the first page again"]
    elif symptom.kind == "missed_news":
        steps.append("Let the second tab connect again, and look at it without a reload")
    elif symptom.kind == "logged_out":
        steps.append("End the fault, and open the page again")
    elif symptom.kind == "redone":
        retry = {"itself": "wait for the page to try again", "an offer": "take the page’s offer to try again"}
        steps.append(
            f"End the fault, and {retry.get(observed.retried_by or '', f'do step {len(reproduction.steps)} again')}"
        )
    if symptom.kind in ("duplicate", "redone") and observed.copies and observed.copies.count > 1:
        steps.append("Load the page afresh, and count the copies")
    return steps
