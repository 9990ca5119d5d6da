"""What one node says to a person, as far as ABE can know."""

from typing import Literal

from abe.evidence.screen import Node
from abe.judge import words

Meaning = Literal["trouble", "work", "unknown", "nothing"]


def is_marked_as_trouble(node: Node) -> bool:
    if node.looks & {"success", "green"} and not node.looks & {"error", "red"}:
        return False
    if not node.is_text:
        return bool(node.looks & {"error", "red"} and node.role in ("img", "shape")) or "invalid" in node.state
    # A red button or link is a warning of what it does, and tells of nothing that has happened.
    return bool(node.looks & ({"alert"} if "control" in node.within else {"alert", "error", "red", "amber"}))


def meaning_of(node: Node) -> Meaning:
    if not node.is_text:
        is_at_work = node.is_marked_as_loader or (node.role == "img" and words.WORK.search(node.text))
        return "work" if is_at_work else "trouble" if is_marked_as_trouble(node) else "nothing"
    is_a_way_to_go = node.within & {"link", "option"} and not is_marked_as_trouble(node)
    if words.TROUBLE.search(node.text) and not is_a_way_to_go:
        return "trouble"
    if words.WORK.search(node.text) and not is_a_way_to_go:
        return "work"
    if not node.has_words:
        return "nothing"
    return "trouble" if is_marked_as_trouble(node) else "unknown"
