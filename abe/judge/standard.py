"""Whether the healthy half is a standard to judge by."""

from abe.evidence.difference import but_for_figures, likenesses, without
from abe.evidence.evidence import Evidence
from abe.evidence.observations import Observation
from abe.evidence.roles import REFUSAL
from abe.evidence.screen import NOTHING
from abe.judge import limits, words
from abe.judge.loss import weight
from abe.judge.meaning import is_marked_as_trouble, meaning_of
from abe.judge.phrases import quoted


def refusal(healthy: Observation, endpoint: str) -> str | None:
    """How the server turned the request down, with no fault at all."""
    own = [each for each in healthy.exchanges if each.endpoint == endpoint]
    if not own or any(each.withheld for each in own):
        return None
    if not any(each.succeeded for each in own):
        return f"it fails on a healthy network too ({own[0].status or own[0].error or 'no answer'})"
    if not any(each.writes and not each.background for each in own):
        return None
    if all(REFUSAL.search(each.answer_start) for each in own if each.succeeded):
        return "the server answers it with an error on a healthy network too"
    is_answered_in_place = any(each.top_level and each.status == 200 for each in own)
    if (healthy.loaded or healthy.url != healthy.url_before) and not is_answered_in_place:
        return None  # Another page may well list failures of its own.
    earlier = likenesses([healthy.before or NOTHING, *healthy.waiting])
    new = [node for node in (healthy.after or NOTHING).nodes if but_for_figures(node) not in earlier]
    complaints = [node for node in new if is_marked_as_trouble(node) and "row" not in node.within]
    if said := [node.text for node in complaints if node.is_text and words.TROUBLE.search(node.text)]:
        return f"the page says {quoted(said, 1)} on a healthy network too"
    return (
        "the form is refused on a healthy network too" if any("invalid" in node.state for node in complaints) else None
    )


def is_unfinished(evidence: Evidence) -> bool:
    """A screen that is still loading lacks nothing beside one that never will."""
    expected, before = evidence.expected, evidence.healthy_step.before or NOTHING
    came = without(expected.nodes, before.nodes)
    loaders = [node for node in came if meaning_of(node) == "work"]
    content = weight(node for node in came if node.is_content and node not in loaders)
    if expected.is_empty or (loaders and not content):
        return True
    at_rest = evidence.later[-1] if evidence.later else evidence.expected_again
    if not (loaders and at_rest and without(loaders, at_rest.nodes, but_for_figures)):
        return False
    late = weight(node for node in without(at_rest.nodes, expected.nodes, but_for_figures) if node.is_content)
    return late > max(content * limits.MOST_OF_IT, limits.LEAST_WEIGHT_OF_A_PAGE)
