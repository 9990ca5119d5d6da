"""What ABE records while it does a step. Detectors read these and never touch a browser.

All times are milliseconds on the clock of one tab.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from abe.model.anomalies import Severity
from abe.model.faults import Fault
from abe.model.recording import Recording
from abe.model.screens import Screen
from abe.model.steps import Journey, Step

DATA_KINDS = ("xhr", "fetch")

AnswerShape = Literal["unknown", "receipt", "list", "holds_list", "data"]


class Frame(NamedTuple):
    """A place in a script, counted from 0."""

    url: str
    line: int
    column: int
    function: str = ""


@dataclass(slots=True)
class Exchange:
    """A request and what became of it."""

    url: str
    method: str
    kind: str  # Chromium's resource type, in lower case
    endpoint: str
    started: float
    own: bool = True  # goes to the app's origin
    body: str = ""
    writes: bool = False
    idempotency_key: str = ""
    background: bool = False  # a poll or a beacon: the person did not ask for it
    by_parser: bool = False
    top_level: bool = False  # the document of the tab itself
    status: int = 0
    content_type: str = ""
    error: str | None = None
    aborted: bool = False
    ended: float | None = None
    injected: str | None = None  # the kind of fault
    refused: bool = False  # ABE gave a made-up answer
    taken: bool = False  # the server took it, though the page never heard so
    held: bool = False  # ABE is making it wait
    first_name: str = ""  # its endpoint in ABE 0.1
    call: str = ""  # what tells it from other calls to the same address, in this build of the app
    answered: float | None = None
    answer_shape: AnswerShape = "unknown"
    answer_start: str = ""  # of requests other than GET
    retry_after: str = ""
    stack: tuple[Frame, ...] = ()  # of the code that sent it

    @property
    def is_data(self) -> bool:
        return self.kind in DATA_KINDS

    @property
    def is_lazy_script(self) -> bool:
        return self.kind == "script" and not self.by_parser

    @property
    def failed(self) -> bool:
        return self.status >= 500 or (self.error is not None and not self.aborted)

    @property
    def made_to_fail(self) -> bool:
        return self.injected is not None and (self.failed or self.refused)

    @property
    def succeeded(self) -> bool:
        """HEAD only asks whether something is there, and "no" is an answer."""
        is_answered = 0 < self.status < 400 or (self.method == "HEAD" and self.status == 404)
        return is_answered and self.error is None and not self.refused


@dataclass(frozen=True, slots=True)
class PageError:
    """An uncaught exception, or a call of console.error."""

    name: str
    message: str
    at: float
    stack: str = ""
    url: str = ""
    line: int = 0
    column: int = 0
    site: str = ""  # a fingerprint of the statement that threw
    own: bool = True
    background: bool = False


@dataclass(frozen=True, slots=True)
class Text:
    text: str
    furniture: bool = False  # in a header, menu or footer
    alert: bool = False  # styled or marked up as a message
    literal: bool = False  # in a code block or an editor, where anything may stand
    link: bool = False
    place: int = 0  # stands for its box in the page, whatever that holds


@dataclass(frozen=True, slots=True)
class Loader:
    selector: str
    text: str = ""
    place: int = field(default=0, compare=False)


@dataclass(frozen=True)
class View:
    """The screen at one moment."""

    at: float
    url: str = ""
    texts: tuple[Text, ...] = ()
    loaders: tuple[Loader, ...] = ()
    shapes: frozenset[str] = frozenset()  # what is drawn without words: icons, colours, disabled controls
    values: tuple[str, ...] = ()  # of the fields that take text
    fields: int = 0
    controls: int = 0
    can_submit: bool = False  # a form's button is enabled
    ticked: int = 0  # boxes and switches that are on
    pictures: int = 0
    asks_password: bool = False
    painted: bool = True
    browser_error: bool = False  # Chromium's own error page
    stored: str = ""  # the start of what the app keeps in the browser

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(text.text for text in self.texts)

    @property
    def content(self) -> frozenset[str]:
        return frozenset(text.text for text in self.texts if not text.furniture)


class FailedCheck(NamedTuple):
    name: str
    expression: str
    severity: Severity


class Release(NamedTuple):
    """Of several endpoints that were delayed at once, one is let go."""

    endpoint: str
    was_alone: bool  # No other was waiting.
    before: View
    after: View


Outcome = Literal["done", "missing", "disabled", "unsafe"]


@dataclass(slots=True)
class Observation:
    step: Step
    started: float
    timestamp: int = 0  # since the epoch
    ended: float = 0
    outcome: Outcome = "done"
    url_before: str = ""
    url: str = ""
    views: list[View] = field(default_factory=list)
    before: View | None = None
    waiting: list[View] = field(default_factory=list)  # while ABE held a request back
    releases: list[Release] = field(default_factory=list)
    exchanges: list[Exchange] = field(default_factory=list)
    exceptions: list[PageError] = field(default_factory=list)
    console: list[PageError] = field(default_factory=list)
    failed_checks: list[FailedCheck] = field(default_factory=list)
    dialogs: list[str] = field(default_factory=list)
    guarded: list[str] = field(default_factory=list)  # why ABE stopped a request of this step
    sockets: list[str] = field(default_factory=list)  # WebSockets that were bringing news at the end
    socket_words: frozenset[int] = frozenset()  # digests of the words that they had said in this document
    sockets_cut: int = 0
    sockets_opened: int = 0
    held_back: list[str] = field(default_factory=list)  # writes that ABE kept from the server, to do them later
    retry_to_come: bool = False  # ABE stopped watching while the app still meant to try again
    control_box: tuple[int, int, int, int] | None = None
    overwrote: bool = False  # the field was not empty
    on_link: bool = False
    rate_limited: bool = False  # the app itself answered 429, so the step shows nothing
    needless: bool = False  # the box was already as the step wanted it
    lacks_third_party: bool = False  # a script of another origin did not load in this document
    loaded: bool = False  # a new document came
    hung: bool = False
    crashed: bool = False

    @property
    def after(self) -> View | None:
        return self.views[-1] if self.views else None

    @property
    def document(self) -> Exchange | None:
        """The last one that the tab itself asked for."""
        return next((each for each in reversed(self.exchanges) if each.top_level), None)

    @property
    def asked(self) -> list[Exchange]:
        return [exchange for exchange in self.exchanges if not exchange.background]


@dataclass(frozen=True, slots=True)
class Capture:
    """The evidence of one moment."""

    screenshot: bytes
    html: str = ""
    lcp_ms: int | None = None
    cls: float | None = None


@dataclass(slots=True)
class Recovery:
    """What came of trying again once the fault was lifted."""

    possible: bool
    by_itself: bool = False  # the app sent the request again unasked
    logged_out: bool = False
    kept_input: bool = False  # what was typed was sent without being typed again
    stale_message: str = ""  # the word of the failure, still there once the next try had worked
    held_back: bool = False  # a try sent a write that the healthy step does not, and ABE stopped it
    asked_for: str = ""  # what the next try asked for, if that was not what had failed


@dataclass(slots=True)
class Trial:
    """A journey carried out once, with or without faults."""

    journey: Journey
    faults: tuple[Fault, ...] = ()
    observations: list[Observation] = field(default_factory=list)
    recovery: Recovery | None = None
    capture: Capture | None = None
    capture_before: Capture | None = None
    reloaded: View | None = None  # the page loaded afresh, which shows what the server has kept
    capture_reloaded: Capture | None = None
    recording: Recording | None = None  # of a healthy trial
    # Of a healthy trial: its last screen when the recording was played with no fault. A page may pick a text by chance,
    # and a socket, which is live even then, may tell of what has changed since.
    replayed: list[View] = field(default_factory=list)
    left_alone: list[View] = field(default_factory=list)  # what such a screen went on to show as time passed
    socket_words: frozenset[int] = frozenset()  # that those screens account for
    screen_before: Screen | None = None
    # Of a healthy trial: the screen when these endpoints, one a line, answer with empty lists, if the app has one.
    empty_states: dict[str, View | None] = field(default_factory=dict)

    @property
    def last(self) -> Observation:
        return self.observations[-1]

    @property
    def writes(self) -> bool:
        return any(each.writes for step in self.observations for each in step.asked)

    @property
    def deletes(self) -> bool:
        return any(each.method == "DELETE" for step in self.observations for each in step.asked)

    @property
    def complete(self) -> bool:
        return len(self.observations) == len(self.journey) > 0 and self.last.outcome == "done"
