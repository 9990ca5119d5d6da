"""Which parts of a screen show a verdict, for the marks in its pictures."""

from collections.abc import Iterable

from abe.evidence.difference import but_for_figures, likenesses
from abe.evidence.evidence import Evidence
from abe.evidence.observations import Moment, Trial
from abe.evidence.screen import Box, Node, Screen
from abe.model.anomalies import Symptom

_MOST_BOXES = 200


def boxes_of(nodes: Iterable[Node]) -> list[Box]:
    seen = (node.box for node in nodes if node.sight in ("seen", "dimmed") and all(node.box[2:]))
    return list(dict.fromkeys(seen))[:_MOST_BOXES]


def twins_on(screen: Screen, node: Node) -> list[Node]:
    """The node as this screen has it, if it does."""
    return [each for each in screen.nodes if (each.key, each.role, each.shown) == (node.key, node.role, node.shown)]


def moment_of(symptom: Symptom, trial: Trial) -> Moment:
    """Of the trial's pictures, the one that shows it."""
    final = trial.last.after
    has_gone = symptom.kind == "false_success" and final and not set(symptom.texts) <= final.words
    moment: Moment = "waiting" if symptom.kind == "no_feedback" else "early" if has_gone else "end"
    return moment if moment in trial.captures else "end"


def of_a_symptom(symptom: Symptom, screen: Screen, evidence: Evidence | None) -> list[Node]:
    """What the symptom names, or else what the fault has brought. ABE's own words differ between any two trials."""
    named = []
    if symptom.kind == "input_lost" and evidence:
        held = {node.key for node in evidence.before.fields if any(text[:100] in node.shown for text in symptom.texts)}
        named = [node for node in screen.fields if node.key in held]
    elif symptom.kind in ("text_shown", "false_success", "loader", "stale_message", "duplicate"):
        named = [node for node in screen.nodes if node.shown and node.shown in symptom.texts]
        named += [node for node in screen.nodes if symptom.kind == "loader" and node.selector == symptom.selector]
    if boxes_of(named) or not evidence:
        return named
    # Counts and totals may have changed since the healthy half.
    usual = likenesses([evidence.expected])
    brought = (
        node
        for node in evidence.noise.difference(evidence.expected, screen).added
        if but_for_figures(node) not in usual
    )
    added = _contents(brought)
    return added if boxes_of(added) else lacking_on(screen, evidence)


def lacking_on(screen: Screen, evidence: Evidence) -> list[Node]:
    """Of the healthy screen."""
    return _contents(evidence.lost_on(screen))


def _contents(nodes: Iterable[Node]) -> list[Node]:
    """The box of a dialog or a table would hide what is marked within it."""
    listed = list(nodes)
    parents = {node.parent for node in listed}
    return [node for node in listed if node.key not in parents]
