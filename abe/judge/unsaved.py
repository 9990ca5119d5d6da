"""The ways in which a screen shows a write as done. Each is something that the healthy step did to its screen too."""

from collections.abc import Sequence
from typing import NamedTuple

from abe.evidence.difference import Difference, but_for_figures, without
from abe.evidence.evidence import Evidence
from abe.evidence.screen import Node, Screen
from abe.judge.dropped import dropped_card, name_of_card
from abe.judge.loss import weight
from abe.judge.meaning import meaning_of
from abe.judge.phrases import quoted
from abe.model.anomalies import SymptomKind
from abe.model.endpoints import page_family, route


class Sign(NamedTuple):
    seen: str  # is followed by "as if it had worked"
    symptom: SymptomKind
    texts: Sequence[str] = ()
    nodes: Sequence[Node] = ()


def unsaved_change(evidence: Evidence, screen: Screen) -> Sign | None:
    """The record itself shows as changed."""
    if card := dropped_card(evidence, screen):
        names = name_of_card(evidence, screen)
        return Sign(f"{quoted(names) or 'the card'} stayed where it was dropped", "false_success", names, card)
    change, healthy = evidence.noise.difference(evidence.before, screen), evidence.healthy_change
    usual = {but_for_figures(node) for node in healthy.added} - evidence.brought_by_time
    added = [node for node in change.added if node.is_text and but_for_figures(node) in usual]
    added = [node for node in added if meaning_of(node) != "work" and not evidence.is_of_the_healthy_half(node)]
    if sign := typed_text_shown(evidence, screen, added):
        return sign
    if (ticked := switched(change)) and switched(healthy):
        return Sign("the control kept its new state", "false_success", nodes=ticked)
    if route(screen.url) != route(evidence.before.url) or evidence.is_load:
        return None
    gone, usually_gone = rows_gone(change), rows_gone(healthy)
    if gone and 0 < len({node.parent for node in gone}) <= len({node.parent for node in usually_gone}):
        name = max(gone, key=lambda node: ("control" not in node.within, node.has_words)).text
        return Sign(f"{quoted([name])} left the screen", "gone", [name], gone)
    # A count that has moved, or "Follow" that has become "Unfollow".
    keys = {new.key for _, new in healthy.changed}
    rewritten = [new for _, new in change.changed if new in added and new.key in keys and "floating" not in new.within]
    stays = without(healthy.removed, change.removed, but_for_figures)
    olds = {new.key: old for old, new in change.changed}
    counts = [node for node in rewritten if but_for_figures(olds[node.key]) == but_for_figures(node)]
    if evidence.step.step.action_type == "fill":  # A count of words, or a sum, follows the field and not the server.
        rewritten, added = ([node for node in each if node not in counts] for each in (rewritten, added))
    if evidence.is_withheld:  # Any other text of the pending screen may speak of the wait.
        rewritten = [node for node in rewritten if node in counts or _is_an_offer(node, screen)]
    elif not rewritten and added and not weight([*evidence.lost_on(screen), *stays]):
        rewritten = [node for node in added if "floating" not in node.within]
    texts = [node.text for node in rewritten]
    return Sign(f"the page showed {quoted(texts)}", "false_success", texts, rewritten) if rewritten else None


def _is_an_offer(text: Node, screen: Screen) -> bool:
    controls = [each for each in screen.around(text) if each.is_control]
    return bool(controls) and "disabled" not in controls[0].state


def typed_text_shown(evidence: Evidence, screen: Screen, added: Sequence[Node]) -> Sign | None:
    for value in evidence.typed:
        earlier, shown = ([node for node in each.mentions(value) if node.is_text] for each in (evidence.before, screen))
        if len(shown) > len(earlier) and (new := [node for node in shown if node in added]):
            return Sign(f"the page showed {quoted([new[0].text])}", "false_success", [new[0].text], new)
    return None


def switched(change: Difference) -> list[Node]:
    """Boxes and switches, and icons that serve as one."""
    return [
        new
        for old, new in change.changed
        if ("checked" in old.state ^ new.state and old.text == new.text)
        or (old.drawing != new.drawing and "control" in new.within and meaning_of(old) == meaning_of(new) == "nothing")
    ]


def rows_gone(change: Difference) -> list[Node]:
    """Not what has only changed its figures, or has gone with a menu or a dialog."""
    gone = without(change.removed, change.added, but_for_figures)
    if any(node.value and "row" not in node.within for node in gone):
        return []  # A form has closed.
    return [node for node in gone if node.is_text and "row" in node.within and not node.within & {"floating", "option"}]


def moved_on(evidence: Evidence) -> Sign | None:
    """The page has left the task behind."""
    step, healthy = evidence.step, evidence.healthy_step
    if step.loaded and healthy.loaded and page_family(step.url) == page_family(healthy.url):
        return Sign("the page moved on", "false_success")
    if route(step.url) != route(step.url_before) and page_family(step.url) == page_family(healthy.url):
        return Sign("the page moved on", "false_success")
    filled, usually = (
        [node for node in each.removed if node.value] for each in (evidence.change, evidence.healthy_change)
    )
    if len(filled) >= len(usually) > 0 and not any(node.shown in evidence.final.values for node in filled):
        is_cleared = all(node.key in evidence.final.by_key for node in filled)
        return Sign("the form was emptied" if is_cleared else "the form went away", "false_success")
    return None
