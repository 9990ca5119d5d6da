"""Which tasks of a screen a plain run takes for the change's doing."""

import pytest

from abe.explore.kinds import Kinds
from abe.explore.novelty import Novelty
from abe.explore.tasks import Purpose, Task
from abe.model.survey import Control, Survey

APP = "http://app.test"


def button(label, **more):
    return Control(kind="click", selector=f"text={label}", signature="div>button", label=label, **more)


def link(label, path):
    return Control(kind="link", selector=f"text={label}", signature="div>a", label=label, href=APP + path)


def screen(path, *controls):
    return Survey(url=APP + path, controls=list(controls))


@pytest.mark.parametrize(
    ("path", "control", "purpose", "is_old"),
    [
        ("/books", button("Export"), Purpose.USE, False),
        ("/books", button("Shelves"), Purpose.USE, True),  # It was disabled.
        ("/books", button("Watch"), Purpose.USE, True),  # It was seen on another page.
        ("/books", button("Delete"), Purpose.DELETE, False),  # So was this, but it deletes another kind.
        ("/books", link("Coupons", "/coupons"), Purpose.FIND, False),
        ("/books", link("Emma", "/books/12"), Purpose.OPEN, True),
        ("/books", link("History", "/books?tab=history"), Purpose.OPEN, False),
        ("/books/12", button("Export"), Purpose.USE, True),  # No update has opened that page.
        ("/coupons", button("Watch"), Purpose.USE, False),  # The page is new.
    ],
)
def test_only_what_no_screen_has_shown_is_new(path, control, purpose, is_old):
    first = Novelty((), Kinds())
    first.sift((), screen("/books", button("Shelves", disabled=True), link("Dune", "/books/7")))
    first.sift((), screen("/loans", button("Watch"), button("Delete")))
    [task] = Novelty(first.marks, Kinds()).sift([Task("", purpose, control.step("click"))], screen(path, control))
    assert task.is_old == is_old
