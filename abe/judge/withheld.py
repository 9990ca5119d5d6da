"""What can be said of a write that never reached the server. No healthy screen shows what its success looks like, so
the screens that follow its failure are held against the one before, and the one while it is pending."""

from abe.evidence.difference import but_for_figures, likenesses
from abe.evidence.evidence import Evidence
from abe.evidence.observations import Exchange
from abe.evidence.roles import call_of
from abe.evidence.screen import Node
from abe.judge import words
from abe.judge.phrases import quoted
from abe.judge.unsaved import Sign, rows_gone, switched, typed_text_shown
from abe.model.endpoints import route


def thanks(evidence: Evidence) -> list[Node]:
    """What came with the failure and speaks of success, by its words or its markup."""
    new = [node for node, _ in evidence.news if node.has_words and node.block not in evidence.noise.blocks]
    said = [node for node in new if words.THANKS.search(node.text) or node.looks & {"success", "green"}]
    return [node for node in said if not words.TROUBLE.search(node.text) and not node.within & {"link", "option"}]


def done_after_the_failure(evidence: Evidence, write: Exchange) -> Sign | None:
    """The record shows as changed, though it did not while the request was pending."""
    change = evidence.change
    if sign := typed_text_shown(evidence, evidence.final, [node for node in change.added if node.is_text]):
        return sign
    if ticked := switched(change):
        return Sign("the control kept its new state", "false_success", nodes=ticked)
    if route(evidence.final.url) != route(evidence.before.url) or evidence.is_load:
        return None
    if call_of(write).deletes and (gone := rows_gone(change)):
        name = max(gone, key=lambda node: ("control" not in node.within, node.has_words)).text
        return Sign(f"{quoted([name])} left the screen", "gone", [name], gone)
    return None


def moved_on(evidence: Evidence) -> Sign | None:
    step = evidence.step
    if route(step.url) != route(step.url_before):
        return Sign("the page moved on", "false_success")
    typed = [node for node in evidence.before.fields if any(value in node.shown for value in evidence.typed)]
    if step.loaded or not typed or any(but_for_figures(node) in likenesses([evidence.final]) for node in typed):
        return None
    is_cleared = all(node.key in evidence.final.by_key for node in typed)
    return Sign("the form was emptied" if is_cleared else "the form went away", "false_success")
