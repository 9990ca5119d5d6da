"""What ABE records while it does a step. The judge reads these and never touches a browser.

All times are milliseconds on the clock of one tab.
"""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from abe.evidence.screen import Screen
from abe.model.anomalies import Severity
from abe.model.faults import Fault
from abe.model.operations import Operation
from abe.model.recording import Recording
from abe.model.statements import Frame
from abe.model.steps import Journey, Step
from abe.model.survey import Survey

Transport = Literal["script", "form", "socket"]  # A form posts the whole page.
Role = Literal["read", "write", "background"]

AnswerShape = Literal["unknown", "receipt", "list", "holds_list", "data"]


@dataclass(slots=True)
class Exchange:
    """A request, or a message over a socket, and what became of it."""

    url: str
    method: str
    kind: str  # Chromium's resource type in lower case, or "message"
    endpoint: str
    started: float
    own: bool = True  # goes to the app's origin
    body: str = ""
    writes: bool = False
    idempotency_key: str = ""
    background: bool = False  # a poll or a beacon: the person did not ask for it
    deferred: bool = False  # It came from a timer, once its step seemed to be over.
    expects_answer: bool = True  # Many a message does not.
    kept_alive: bool = False  # It outlives its page.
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
    withheld: bool = False  # by the gate: it never reaches the server, and gets no answer
    may_be_a_read: bool = False  # though it was withheld
    call: str = ""  # what tells it from other calls to the same address, in this build of the app
    answered: float | None = None
    answer_shape: AnswerShape = "unknown"
    answer_start: str = ""  # of requests other than GET
    has_end_mark: bool = False  # Its answer is a stream whose last record says that it is the last.
    retry_after: str = ""
    location: str = ""  # where its answer leads
    no_store: bool = False  # Its answer may not be cached.
    stack: tuple[Frame, ...] = ()  # of the code that sent it
    operations: tuple[Operation, ...] = ()  # read from its whole body
    accepts: str = ""  # the values of its headers whose names end in `accept`

    @property
    def transport(self) -> Transport | None:
        """None for a file, and for a page that is only opened."""
        if self.kind in ("xhr", "fetch"):
            return "script"
        return "socket" if self.kind == "message" else "form" if self.top_level and self.writes else None

    @property
    def role(self) -> Role | None:
        """What it is to the person, whatever carries it."""
        if not self.transport:
            return None
        return "background" if self.background else "write" if self.writes else "read"

    @property
    def can_be_opened(self) -> bool:
        """By its address alone."""
        return self.method == "GET" and not self.writes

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

    @property
    def is_healthy(self) -> bool:
        """With no fault, it went as well as the gate lets it."""
        return self.succeeded or self.withheld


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


class FailedCheck(NamedTuple):
    name: str
    expression: str
    severity: Severity


Moment = Literal["before", "waiting", "early", "notice", "end", "fresh"]
Outcome = Literal["done", "missing", "disabled", "unsafe"]


@dataclass(slots=True, eq=False)
class Observation:
    step: Step
    started: float
    timestamp: int = 0  # since the epoch
    ended: float = 0
    outcome: Outcome = "done"
    url_before: str = ""
    url: str = ""
    screens: list[Screen] = field(default_factory=list)
    before: Screen | None = None
    waiting: list[Screen] = field(default_factory=list)  # while ABE held a request back
    exchanges: list[Exchange] = field(default_factory=list)
    exceptions: list[PageError] = field(default_factory=list)
    console: list[PageError] = field(default_factory=list)
    failed_checks: list[FailedCheck] = field(default_factory=list)
    dialogs: list[str] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)  # those of the dialogs that want an answer
    asked_before_leaving: bool = False
    guarded: list[str] = field(default_factory=list)  # why ABE stopped a request of this step
    sockets: list[str] = field(default_factory=list)  # the WebSockets that were open at the end
    socket_words: frozenset[int] = frozenset()  # digests of the words that they had said in this document
    heard_news: bool = False  # A socket brought something after the step's write.
    sockets_cut: int = 0
    sockets_opened: int = 0
    held_back: list[str] = field(default_factory=list)  # writes that ABE kept from the server, to do them later
    retry_to_come: bool = False  # ABE stopped watching while the app still meant to try again
    control_box: tuple[int, int, int, int] | None = None
    name: str = ""  # of its control, in a proof
    by_role: str = ""  # a selector by role and name for its control, in a proof, if that is sure to find it
    overwrote: bool = False  # the field was not empty
    beside_values: bool = False  # nor was some other field of its form
    into_password: bool = False
    on_link: bool = False
    in_dialog: bool = False  # its control answers a dialog
    allowed: bool = False  # the settings lift the safety rules for its control
    after_withholding: bool = False  # the page still waits for a write that an earlier step had withheld
    rate_limited: bool = False  # the app itself answered 429, so the step shows nothing
    needless: bool = False  # the box was already as the step wanted it
    lacks_third_party: bool = False  # a script of another origin did not load in this document
    loaded: bool = False  # a new document came
    hung: bool = False
    crashed: bool = False

    @property
    def after(self) -> Screen | None:
        return self.screens[-1] if self.screens else None

    @property
    def document(self) -> Exchange | None:
        """The last one that the tab itself asked for."""
        return next((each for each in reversed(self.exchanges) if each.top_level), None)

    @property
    def asked(self) -> list[Exchange]:
        return [exchange for exchange in self.exchanges if not exchange.background]

    @property
    def writes(self) -> list[Exchange]:
        return [exchange for exchange in self.exchanges if exchange.role == "write"]

    @property
    def has_saved(self) -> bool:
        return any(each.writes and each.succeeded for each in self.asked)

    @property
    def withheld(self) -> list[Exchange]:
        """The writes that the step was done for, and that the gate has kept from the server."""
        is_looking = self.step.action_type in ("navigate", "scroll", "hover")
        return [] if is_looking else [exchange for exchange in self.asked if exchange.withheld]

    @property
    def ends_at_the_gate(self) -> bool:
        return any(not each.may_be_a_read for each in self.withheld)

    @property
    def is_cut_short(self) -> bool:
        """By the gate. Then what the page does wrong may be ABE's doing."""
        gave_up = any(each.withheld and each.role and (each.aborted or self.hung) for each in self.exchanges)
        return self.ends_at_the_gate or self.after_withholding or gave_up


@dataclass(frozen=True, slots=True)
class Capture:
    """The evidence of one moment."""

    screenshot: bytes
    html: str = ""
    lcp_ms: int | None = None
    cls: float | None = None
    is_small: bool = False  # fit for a cell of the grid, and not for a report
    screen: Screen | None = None  # as it was read just before


@dataclass(frozen=True, slots=True)
class Retry:
    """What came of lifting the fault, and of doing the action again as a person would."""

    by: Literal["itself", "an offer", "the same control", "logging in", "opening the page", "going back"]
    sent: tuple[Exchange, ...] = ()  # to the endpoints that had failed
    screen: Screen | None = None  # at the end
    outcome: Outcome = "done"  # of the last thing that ABE tried
    moved: bool = False  # It led to another page.
    was_stopped: bool = False  # by ABE, since it sent a write that the healthy step does not
    writes: tuple[Exchange, ...] = ()  # all of them, also those that had worked the first time


@dataclass(frozen=True, slots=True)
class Onlookers:
    """Two further tabs on the page, from before the steps were done in the first until after."""

    connected: Observation
    cut_off: Observation  # whose sockets were down meanwhile, and have since had their time to come back


@dataclass(slots=True, eq=False, weakref_slot=True)
class Trial:
    """A journey carried out once, with or without faults."""

    journey: Journey
    faults: tuple[Fault, ...] = ()
    observations: list[Observation] = field(default_factory=list)
    retried: Retry | None = None
    leaving: Observation | None = None  # the link that was followed while the last step's write was pending
    onlookers: Onlookers | None = None
    fresh: Screen | None = None  # the page loaded anew, which shows what the server has kept
    # Pictures: before the last step, late in a wait, as the step ended, when a late notice came, once the app has had
    # its time, and `fresh`.
    captures: dict[Moment, Capture] = field(default_factory=dict)
    recording: Recording | None = None  # of a healthy trial
    survey_before: Survey | None = None  # of a healthy trial: the controls before its last step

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
