"""One thing that the explorer could try."""

from dataclasses import dataclass, field
from enum import IntEnum

from abe.explore.routes import Route
from abe.model.forms import Form
from abe.model.steps import Step
from abe.model.survey import Control

FAMILY_MEMBERS = 3


class Purpose(IntEnum):
    """What it does to a kind of record, in the order in which a person would."""

    FIND = 0  # a link to another kind
    CREATE = 1
    OPEN = 2
    CHANGE = 3
    USE = 4  # a switch, a menu, or a button that acts at once
    DELETE = 5
    OTHER = 6  # Nothing tells what it does.
    LAST = 7  # an editor's toolbar, a filter, a help page, an odd value


@dataclass(frozen=True)
class Task:
    action: str  # what it is, the same on every page of its kind
    purpose: Purpose
    step: Step | None = None  # the whole task, or what sets this filling of the form apart
    form: Form | None = None
    button: Control | None = None
    kind: str = ""  # of record
    is_unique: bool = False  # It is the same action under any kind, as a form is that has the same fields.
    place: str = ""  # which page or row, of those that have the action
    most_places: int = FAMILY_MEMBERS
    alike: str = ""  # the same for its look-alikes, wherever in the app they stand
    most_alike: int = 40
    rank: int = 0  # among the values that one field could take, the likeliest to matter first
    saves: str = ""  # If it seems to lead to a write: what a person would call it.
    doubt: int = 3  # that it saves: 0 for "New" or a form for prose, 1 for other words, 2 for an icon
    own_words: tuple[str, ...] = ()  # which name the record of ABE's that it is about
    odd: bool = False
    chooses: bool = False  # it picks an option of a custom dropdown
    from_start: bool = False  # it goes by its shortest route even where the present screen has it too
    can_go_short: bool = False  # Its route has the very control that the present screen has.
    in_focus: bool = False
    finishes: bool = False  # It ends what the last step began, so it is done at once and on the same screen.
    is_link: bool = False
    address: str = ""  # of a link that only leads to a page
    signature: str = ""
    route: Route = field(default_factory=Route)

    @property
    def anchor(self) -> str | None:
        """The selector that must be on screen for it to start."""
        return self.form.fields[0].selector if self.form else self.step.selector if self.step else None

    @property
    def key(self) -> tuple[str, str]:
        return "" if self.is_unique else self.kind, self.action
