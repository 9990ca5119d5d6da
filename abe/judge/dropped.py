"""Where a dragged card stands. A move changes no text, so no difference between two screens shows it."""

from abe.evidence.evidence import Evidence
from abe.evidence.screen import Node, Screen


def dropped_card(evidence: Evidence, screen: Screen) -> list[Node]:
    """Its nodes, if it is not where the step took it from."""
    return screen.moved if evidence.step.step.action_type == "drag" else []


def name_of_card(evidence: Evidence, screen: Screen) -> list[str]:
    """A text that it had before the step and that no other card has, if there is one."""
    label, texts = evidence.step.step.label, [node.text for node in screen.texts]
    own = [node.text for node in screen.moved if node.has_words and node.text in evidence.before.words]
    own = [text for text in own if texts.count(text) == 1]
    return sorted(own, key=lambda text: not (label and text.startswith(label)))[:1]


def is_yet_to_move(evidence: Evidence, screen: Screen) -> bool:
    return bool(dropped_card(evidence, evidence.expected)) and not screen.moved
