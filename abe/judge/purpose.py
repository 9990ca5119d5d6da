"""Whether the person did the step for the sake of a write."""

from abe.evidence.observations import Exchange
from abe.evidence.roles import carries
from abe.judge import words
from abe.judge.answers import CannotTell
from abe.judge.meaning import meaning_of
from abe.judge.reading import Reading
from abe.judge.unsaved import unsaved_change
from abe.model.forms import control_of, seems_to_commit


def purpose_in_doubt(reading: Reading, write: Exchange) -> CannotTell | None:
    """A write may only count a click or remember the view. Then the person has lost nothing that they asked for."""
    evidence, step = reading.evidence, reading.evidence.step
    if _may_have_done_its_job(reading, write):
        return CannotTell("it failed without a word, but the request may save nothing")
    others = [each for each in step.asked if each.role and each.succeeded and each.endpoint != write.endpoint]
    typed = [value for value in evidence.typed if carries(write, value)]
    if typed and (write.method != "POST" or not reading.is_incidental or reading.confirmations):
        is_also_sent = all(any(each.writes and carries(each, value) for each in others) for value in typed)
        return CannotTell("another request saved what was typed") if is_also_sent else None
    is_a_switch = any("checked" in old.state ^ new.state for old, new in evidence.healthy_change.changed)
    is_deliberate = is_a_switch or seems_to_commit(control_of(step.step)) or step.step.action_type in ("select", "drag")
    is_beside_the_point = (
        step.step.action_type in ("navigate", "scroll")
        or (step.on_link and write.method != "DELETE" and step.url != step.url_before and not evidence.lost)
        or reading.is_incidental
        or (words.REMEMBERS_THE_VIEW.search(write.endpoint) and not is_deliberate)
        or (any(each.writes for each in others) and not evidence.lost)
    )
    return (
        CannotTell("it failed without a word, but the step may not have been for it") if is_beside_the_point else None
    )


def _may_have_done_its_job(reading: Reading, write: Exchange) -> bool:
    """A withheld request of unknown purpose, beside typing or a step that has something else to show."""
    evidence = reading.evidence
    if not any(each.may_be_a_read and each.endpoint == write.endpoint for each in evidence.healthy_step.withheld):
        return False
    shows_something = any(meaning_of(node) != "work" for node in evidence.healthy_change.added if node.has_words)
    is_typing = evidence.step.step.action_type == "fill"  # It may ask for a preview, or have the text checked.
    return (shows_something or is_typing) and not (reading.confirmations or unsaved_change(evidence, evidence.expected))
