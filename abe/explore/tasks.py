"""One thing that the explorer could try."""

from dataclasses import dataclass, field
from enum import IntEnum

from abe.explore.routes import Route
from abe.model.forms import Form, backs_out, control_of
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


SAVING = (Purpose.CREATE, Purpose.CHANGE, Purpose.DELETE)


class Doubt(IntEnum):
    """That it leads to a write."""

    NONE = 0  # "New", or a form for prose
    WORDS = 1  # They say that something changes.
    ICON = 2
    BUTTON = 3  # Its words say nothing of a change.
    PLAIN = 4  # It only hears clicks.
    HOVER = 5


@dataclass(frozen=True)
class Task:
    action: str  # what it is, the same on every page of its kind
    purpose: Purpose
    step: Step | None = None  # the whole task, or what sets this filling of the form apart
    reveal: Step | None = None  # a hover, without which its control is out of reach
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
    doubt: Doubt = Doubt.ICON
    commits: bool = False  # It is a Save that belongs to no form.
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
    known_as: str = ""  # to a stored map, where `action` depends on the step before or on a record's text
    is_old: bool = False  # The app had it when the stored map was made, though that may not list it.
    way: str = ""  # of the stored map, which it is to go again
    route: Route = field(default_factory=Route)

    @property
    def anchor(self) -> str | None:
        """The selector that must be on screen for it to start."""
        return self.form.fields[0].selector if self.form else self.step.selector if self.step else None

    @property
    def is_a_choice(self) -> bool:
        """As an entry of a menu is, or of a dialog that stands before a form."""
        is_a_click = self.step is not None and self.step.action_type != "hover" and not (self.is_link or self.form)
        leads_on = self.step is not None and not backs_out(control_of(self.step))
        return is_a_click and leads_on and self.purpose in (Purpose.OPEN, Purpose.USE, Purpose.OTHER)

    @property
    def key(self) -> tuple[str, str]:
        return "" if self.is_unique else self.kind, self.action

    @property
    def control(self) -> tuple[str, str]:
        """Its key, as far as that is the same in every run."""
        return self.key[0], self.known_as or self.action
