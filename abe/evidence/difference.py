"""What tells two screens apart, leaving out what differs even when nothing is wrong."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from abe.evidence.screen import Node, Screen, distinct, without_figures
from abe.model.made_up_values import with_stems

# A time may stand still for the two healthy tries, and have moved on by the faulted one.
_TIME = re.compile(r"\d:\d\d|\d{9}|\d\s?m?s\b")
_AGE = re.compile(r"\bago\b|^(just )?now$|^in (an?|\d+|less than an?) (second|minute|hour)", re.IGNORECASE)
_MOST_TEXTS_THAT_TAKE_TURNS = 8  # in one block; more are data

Likeness = Callable[[Node], Hashable]


@lru_cache(maxsize=20_000)
def _without_times(text: str) -> str:
    if len(text) < 40 and _AGE.search(text):
        return "some time"
    return without_figures(text) if _TIME.search(text) else with_stems(text)


def _outline(node: Node) -> Hashable:
    """What has no words is told by its sort, since nothing else says which one it is."""
    return node.role, node.state, None if node.text else node.looks & {"loader", "moving", "error", "red"}


def exactly(node: Node) -> Hashable:
    return _outline(node), node.drawing, _without_times(node.text), node.value and _without_times(node.value)


def but_for_figures(node: Node) -> Hashable:
    text, value = _without_times(node.text), node.value and _without_times(node.value)
    return _outline(node), without_figures(text), value and without_figures(value)


def without(nodes: Iterable[Node], others: Iterable[Node], likeness: Likeness = exactly) -> list[Node]:
    """Each of `others` cancels one node that is like it: that with its own key, or else any, which may have moved."""
    in_place = Counter((node.key, likeness(node)) for node in others)
    unplaced = []
    for node in nodes:
        like = likeness(node)
        if in_place[node.key, like] > 0:
            in_place[node.key, like] -= 1
        else:
            unplaced.append((node, like))
    anywhere: Counter[Hashable] = Counter()
    for (_, like), count in in_place.items():
        anywhere[like] += count
    rest = []
    for node, like in unplaced:
        anywhere[like] -= 1
        if anywhere[like] < 0:
            rest.append(node)
    return rest


def likenesses(screens: Iterable[Screen]) -> set[Hashable]:
    return {but_for_figures(node) for screen in distinct(screens) for node in screen.nodes}


@dataclass(frozen=True)
class Difference:
    added: Sequence[Node]
    removed: Sequence[Node]

    def __bool__(self) -> bool:
        return bool(self.added or self.removed)

    @cached_property
    def changed(self) -> list[tuple[Node, Node]]:
        """The nodes that have kept their key, as they were and as they are."""
        earlier = {node.key: node for node in self.removed}
        return [(earlier[node.key], node) for node in self.added if node.key in earlier]


@dataclass(frozen=True)
class Noise:
    """Where two healthy tries differ, as with a clock, a tip or a visitor's name. It proves nothing."""

    figures: frozenset[int] = frozenset()  # the keys of nodes whose figures change
    blocks: frozenset[int] = frozenset()  # whose words change

    @staticmethod
    def between(pairs: Iterable[tuple[Screen, Screen]], more_blocks: Iterable[int] = ()) -> "Noise":
        figures: set[int] = set()
        blocks = set(more_blocks)
        for one, other in pairs:
            changed = Noise().difference(one, other).changed
            figures |= {new.key for old, new in changed if but_for_figures(old) == but_for_figures(new)}
            first, second = _by_block(one), _by_block(other)
            blocks |= {
                block
                for block in first.keys() & second.keys()
                if first[block] - second[block] and second[block] - first[block]
                if max(len(first[block]), len(second[block])) <= _MOST_TEXTS_THAT_TAKE_TURNS
            }
        return Noise(frozenset(figures), frozenset(blocks))

    def steady(self, nodes: Iterable[Node]) -> list[Node]:
        return [node for node in nodes if node.block not in self.blocks]

    def difference(self, earlier: Screen, later: Screen) -> Difference:
        def likeness(node: Node) -> Hashable:
            return but_for_figures(node) if node.key in self.figures else exactly(node)

        old, new = self.steady(earlier.nodes), self.steady(later.nodes)
        return Difference(without(new, old, likeness), without(old, new, likeness))


def _by_block(screen: Screen) -> dict[int, set[str]]:
    blocks = defaultdict(set)
    for node in screen.texts:
        blocks[node.block].add(without_figures(node.text))
    return blocks
