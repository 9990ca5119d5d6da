"""How much a person misses of what the healthy screen has."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from abe.evidence.difference import but_for_figures, without
from abe.evidence.evidence import Evidence
from abe.evidence.screen import Node, Screen
from abe.judge import limits, words
from abe.judge.meaning import meaning_of
from abe.judge.phrases import quoted

Extent = Literal["nothing", "a detail", "a part", "a section", "most"]


def weight(nodes: Iterable[Node]) -> float:
    def of_one(node: Node) -> float:
        area = node.box[2] * node.box[3]
        if node.role == "img":
            return area / limits.PIXELS_A_CHARACTER if area > limits.LARGEST_ICON else 0
        return len(node.shown) + limits.WEIGHT_OF_A_CONTROL * node.is_control

    return sum(min(of_one(node), limits.MOST_WEIGHT_OF_A_NODE) for node in nodes)


def is_minor(node: Node) -> bool:
    is_small = "small print" in node.looks and "control" not in node.within  # Browsers set buttons in smaller type.
    return not node.is_content or is_small or bool(words.VERSION.search(node.text))


@dataclass(frozen=True)
class Loss:
    extent: Extent
    nodes: list[Node]

    @property
    def matters(self) -> bool:
        return self.extent in ("a section", "most")

    @property
    def is_harmless(self) -> bool:
        return self.extent in ("nothing", "a detail")

    @property
    def texts(self) -> list[str]:
        """What a person would see of it goes first."""
        telling = sorted(self.nodes, key=lambda node: (is_minor(node), node.sight != "seen"))
        return [node.shown for node in telling if node.shown]

    @property
    def named(self) -> str:
        names = self.texts[:12] or [node.text for node in self.nodes if node.text]
        return quoted([max(names, key=len)]) if names else "a part of the page"


def loss_on(evidence: Evidence, screen: Screen) -> Loss:
    def counts(node: Node) -> bool:
        return node.sight in ("seen", "scrolled away") and weight([node]) > 0 and meaning_of(node) != "work"

    def has_only_another_name(control: Node) -> bool:
        """A person reads the texts inside a control, which are nodes of their own."""
        other = screen.by_key.get(control.key)
        return bool(control.is_control and other and (other.state, other.value) == (control.state, control.value))

    lost = [node for node in evidence.lost_on(screen) if counts(node) and not has_only_another_name(node)]
    if evidence.later and any(each.writes and each.succeeded for each in evidence.step.asked):
        # A toast that thanks for the write is no part of what a read was to bring.
        passing = set(without(evidence.expected.nodes, evidence.later[-1].nodes, but_for_figures))
        lost = [node for node in lost if node not in passing]
    # Text that gives way to other figures is a wrong figure, and no gap.
    same_words = {but_for_figures(node) for node in screen.nodes}
    content = [node for node in lost if node.is_content]
    due = weight(node for node in evidence.result if node.is_content and counts(node))
    rows = [node for node in content if "row" in node.within and not is_minor(node)]
    rows = [node for node in rows if node.key not in screen.by_key or but_for_figures(node) not in same_words]
    least = limits.LEAST_WEIGHT_OF_A_PAGE if evidence.is_load or not due else 1
    is_a_list = weight(rows) >= limits.LEAST_WEIGHT_OF_A_SECTION and any(
        node.parent not in screen.by_key for node in rows
    )
    is_sizeable = weight(node for node in content if not is_minor(node)) >= limits.LEAST_WEIGHT_OF_A_SECTION
    extent: Extent = "a part"
    if not lost:
        extent = "nothing"
    elif (
        all(map(is_minor, lost))
        and weight(lost) <= limits.MOST_WEIGHT_OF_A_DETAIL
        and (evidence.is_load or weight(content) < due)
    ):
        extent = "a detail"
    elif weight(content) >= least and weight(content) > due * limits.MOST_OF_IT:
        extent = "most"
    elif is_a_list or (is_sizeable and weight(content) > due * limits.A_SECTION_OF_IT):
        extent = "a section"
    return Loss(extent, lost)
