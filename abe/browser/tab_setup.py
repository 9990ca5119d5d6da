"""What all the tabs of a run share."""

from collections.abc import Callable
from dataclasses import dataclass, field

from abe.browser.channel import Message
from abe.browser.devices import Device
from abe.browser.lateness import Lateness
from abe.browser.page_errors import Sites
from abe.browser.rules import Rules
from abe.browser.strangers import Strangers


@dataclass
class Habits:
    """What all tabs have learned of this app, such as what is not worth waiting for."""

    long_polls: set[str] = field(default_factory=set)
    idle_timers: set[str] = field(default_factory=set)
    error_sites: Sites = field(default_factory=dict)
    lateness: Lateness = field(default_factory=Lateness)
    unread_sockets: set[str] = field(default_factory=set)  # whose writes are no text
    has_service_worker: bool = False
    has_heavy_pages: bool = False


@dataclass(frozen=True)
class TabSetup:
    rules: Rules
    habits: Habits
    size: tuple[int, int]
    selectors: Message  # those of the settings: allow, exclude and fields
    strangers: Strangers
    to_user: Callable[[str], str]
    has_excluded_addresses: bool
    is_watched: bool  # by a person, in a window
    device: Device | None = None
