"""What a page shows at one moment, as a tree. `page/screen.ts` reads it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

from abe.model.made_up_values import with_stems

State = Literal["disabled", "checked", "selected", "busy", "invalid"]
Region = Literal[
    "furniture",  # a header, menu, sidebar or footer
    "floating",  # a dialog, a menu or a toast, over the page
    "row",  # one of a list
    "control",
    "link",
    "option",  # of a menu, a list of tabs or a list to choose from
    "code",  # a code block or an editor, where anything may stand
    "moved",  # the card that was dragged last, while it is not where it came from
]
Look = Literal[
    "alert",  # by its role
    "error",  # by its class names, as are the next two
    "success",
    "loader",
    "red",
    "amber",
    "green",
    "moving",  # without end
    "small print",
]
# Behind a dialog, a node is dimmed if some of it shows through the backdrop.
Sight = Literal["seen", "scrolled away", "dimmed", "covered"]
Box = tuple[int, int, int, int]  # left, top, width and height

_FIGURE = re.compile(r"[-−]?\d+(?:[.,'\s]\d+)*")


@lru_cache(maxsize=20_000)
def without_figures(text: str) -> str:
    return _FIGURE.sub("0", with_stems(text))


@dataclass(frozen=True, slots=True)
class Node:
    key: int  # The same in other screens of this page, whatever the node holds there.
    role: str  # an ARIA role; "text" for a run of text; "shape" for a box that is drawn and holds nothing
    text: str = ""  # of a run of text; of any other node, its accessible name
    value: str | None = None  # of a field
    parent: int = 0  # its key
    block: int = 0  # the key of the paragraph, cell or other block that it stands in
    state: frozenset[State] = frozenset()
    within: frozenset[Region] = frozenset()
    looks: frozenset[Look] = frozenset()
    box: Box = (0, 0, 0, 0)
    sight: Sight = "seen"
    drawing: int = 0  # tells one icon from another, and a full chart from an empty one
    selector: str = ""  # of a node that may be a loader, for the generated tests

    @property
    def is_text(self) -> bool:
        return self.role == "text"

    @property
    def has_words(self) -> bool:
        return self.is_text and any(character.isalpha() for character in self.text)

    @property
    def is_control(self) -> bool:
        return "control" in self.within and self.role not in ("text", "shape", "img")

    @property
    def is_field(self) -> bool:
        return self.value is not None

    @property
    def is_content(self) -> bool:
        return "furniture" not in self.within

    @property
    def is_marked_as_loader(self) -> bool:
        return "busy" in self.state or bool(self.looks & {"loader", "moving"})

    @property
    def shown(self) -> str:
        """What a person reads of it."""
        return self.text if self.is_text else self.value or ""


@dataclass(frozen=True)
class Screen:
    at: float
    url: str = ""
    nodes: tuple[Node, ...] = ()  # in the order of the document
    asks_password: bool = False
    painted: bool = True
    stored: str = ""  # the start of what the app keeps in the browser
    kinds: frozenset[str] = frozenset()  # of element, as `tag.classes`, which the generated tests go by

    @cached_property
    def by_key(self) -> dict[int, Node]:
        return {node.key: node for node in self.nodes}

    @cached_property
    def texts(self) -> list[Node]:
        return [node for node in self.nodes if node.is_text]

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(node.text for node in self.texts)

    @property
    def controls(self) -> list[Node]:
        return [node for node in self.nodes if node.is_control]

    @property
    def moved(self) -> list[Node]:
        return [node for node in self.nodes if "moved" in node.within]

    @property
    def fields(self) -> list[Node]:
        return [node for node in self.nodes if node.is_field]

    @property
    def values(self) -> list[str]:
        return [node.shown for node in self.fields]

    @property
    def is_empty(self) -> bool:
        return not self.painted or all(node.role == "shape" and not node.is_marked_as_loader for node in self.nodes)

    @property
    def is_browser_error(self) -> bool:
        return self.url.startswith("chrome-error:")

    def around(self, node: Node) -> Iterator[Node]:
        """Its parent, and then that one's."""
        seen = {node.key}
        while node.parent in self.by_key and node.parent not in seen:
            node = self.by_key[node.parent]
            seen.add(node.key)
            yield node

    def mentions(self, typed: str) -> list[Node]:
        wanted = " ".join(typed.split())[:100]
        return [node for node in self.nodes if wanted in node.shown]


NOTHING = Screen(at=0)


def distinct(screens: Iterable[Screen]) -> list[Screen]:
    """The first of each that was read while nothing changed. Those share their nodes."""
    firsts: dict[int, Screen] = {}
    for screen in screens:
        firsts.setdefault(id(screen.nodes), screen)
    return list(firsts.values())
