"""The content of `report.json`. Users store these files: fields may be added, never changed or removed."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field

from abe.model.anomalies import AnomalyType, Severity, Symptom, rank
from abe.model.faults import Fault
from abe.model.steps import Journey, Step

ID_PATTERN = r"^anom_[0-9a-f]{8}$"
Box = tuple[int, int, int, int]  # left, top, width and height, in pixels


class Environment(BaseModel):
    target_url: str
    abe_version: str
    os: str
    node_version: str = Field(description="Of Playwright's driver.")
    python_version: str = ""
    browser_version: str = ""


class SourceLocation(BaseModel):
    file: str = Field(description="The path in the source map, or else the script's path on the server.")
    line: int = Field(description="From 1.")
    column: int = Field(description="From 1.")
    mapped: bool = Field(False, description="It comes from a source map.")


class Anomaly(BaseModel):
    id: str = Field(pattern=ID_PATTERN)
    type: AnomalyType
    severity: Severity
    description: str = Field(description="One sentence: what a person did and what they saw.")
    timestamp: int
    network_related: bool = False
    confirmed: bool = Field(True, description="It came back in a fresh browser context.")
    url: str = Field("", description="The page on which it showed.")
    severity_reason: str = ""
    observed: str = Field("", description="What happened, in plain words.")
    expected: str | None = Field(None, description="What the same step does on a healthy network.")
    remedy: str | None = None
    other_symptoms: list[str] = Field(default_factory=list)
    known: Literal["accepted", "on_base"] | None = Field(
        None, description="Why it fails no build: it is in the known file, or it also shows at `compareUrl`."
    )
    known_reason: str | None = None
    known_id: str | None = Field(None, description="The id of its entry in the known file, whether or not that holds.")
    aliases: list[str] = Field(default_factory=list, description="Other ids of this finding.")
    endpoints: list[str] = Field(
        default_factory=list, description="Each of these shows it, when faulted or by failing."
    )
    source: SourceLocation | None = Field(None, description="The line that threw, or that sent the request.")

    @property
    def order(self) -> tuple[int, int, str]:
        """Sorts the worst first."""
        return (*rank(self.type, self.severity), self.id)


class RecordedStep(Step):
    step: int
    timestamp: int = 0


class Copies(BaseModel):
    """What a page showed of the typed text when it was loaded afresh."""

    text: str
    count: int


class Observed(BaseModel):
    """What the generated tests and the steps in words know of the trial, beside its symptom."""

    signs: list[str] | None = Field(None, description="The texts and kinds of element that came with the bug.")
    notices: list[str] | None = Field(None, description="Texts that look like a message, and tell of no failure.")
    hides_its_message: bool = Field(False, description="One came, but behind a dialog or out of view.")
    lost_text: str | None = Field(None, description="What the failed read brings on a healthy network.")
    language: str | None = Field(None, description="The page's own `lang`.")
    by_role: list[str] = Field(default_factory=list, description="For the last steps, a selector by role, or nothing.")
    settled_ms: int = Field(0, description="For how long the screen kept changing after the last step.")
    hit_ms: int = Field(0, description="How long after the last step the fault met its first request.")
    lasts: bool = Field(True, description="The symptom's texts were still on screen at the end.")
    in_fields: list[str] = Field(default_factory=list, description="Those of them that were the value of a field.")
    ticked: bool | None = Field(None, description="How the last step left its box, if it changed one.")
    moved: bool = Field(False, description="The card that the last step dragged stayed where it was dropped.")
    sends_typing: bool = Field(False, description="The faulted request carries what was typed.")
    typing_shows_anyway: bool = Field(False, description="The symptom's texts are in the page or its storage too.")
    stays_empty: bool = Field(False, description="The new page showed nothing at all for seconds.")
    operation_is_sent: bool = Field(True, description="What follows `#` in the faulted endpoint is in its request.")
    answer: str | None = Field(None, description="The body of the answer that ABE made up, or cut short.")
    second_answer: str | None = Field(None, description="The same, of a second fault.")
    is_deferred: bool = Field(False, description="The faulted write came from a timer, some time after its step.")
    is_a_form: bool = Field(False, description="The symptom's endpoint is that of a form that posts a whole page.")
    socket_polls: bool = Field(False, description="The faulted socket falls back on HTTP, as Socket.IO does.")
    usual_writes: int = Field(1, description="How often the healthy step writes to the symptom's endpoint.")
    repeats_an_id: bool = Field(False, description="The write and its repeat were alike, with an id that is no key.")
    retried_by: Literal["itself", "an offer", "the same control"] | None = Field(
        None, description="What sent the failed request again, once the fault was lifted."
    )
    link_label: str | None = Field(None, description="What the link that was followed is called on screen.")
    empty_field: str | None = Field(None, description="What a form that was sent too early had no value for.")
    fresh_url: str | None = Field(None, description="The page that was loaded afresh, or in a second tab.")
    copies: Copies | None = None
    record_page: str | None = Field(None, description="Each post of the form led to another page with such a path.")


class Reproduction(BaseModel):
    seed: int
    steps: list[RecordedStep] = Field(min_length=1)
    faults: list[Fault] = Field(default_factory=list)
    signature: str = Field("", description="By this, replay tells the bug from any other on the same steps.")
    screen_signature: str = Field("", description="Equal among findings that one change would mend.")
    symptom: Symptom | None = None
    observed: Observed | None = None
    test: str | None = Field(None, description="The name of the team's test or journey that has these steps.")
    needs_login: bool = False
    login_steps: list[Step] = Field(
        default_factory=list, description="How ABE logged in, secrets as `${NAME}`. Replay never uses them."
    )
    secret_names: list[str] = Field(default_factory=list, description="The names that `${NAME}` can stand for here.")
    viewport: tuple[int, int] = (1280, 720)
    device: str | None = Field(None, description="The phone or tablet that was emulated, by its name in Playwright.")

    @property
    def journey(self) -> Journey:
        return tuple(Step(**step.model_dump(exclude={"step", "timestamp"})) for step in self.steps)


class HttpEntry(BaseModel):
    url: str
    method: str
    status: int = Field(description="0 when there was no answer.")
    duration_ms: int
    start_ms: int = Field(0, description="Since the first request of this log.")
    error: str | None = None
    injected: str | None = Field(None, description="The name of the fault that ABE put on this request.")


class Evidence(BaseModel):
    screenshot: str = "screenshot.png"
    dom_snapshot: str = "dom.html"
    healthy_screenshot: str | None = None
    before_screenshot: str | None = Field(None, description="Just before the last step.")
    reloaded_screenshot: str | None = Field(None, description="The page loaded afresh, after the fault.")
    control_box: Box | None = Field(
        None, description="The last step's control in `before_screenshot`: left, top, width and height in pixels."
    )
    marks: list[Box] = Field(default_factory=list, description="What shows the bug in `screenshot`.")
    healthy_marks: list[Box] = Field(default_factory=list, description="What only `healthy_screenshot` has.")
    http_log: list[HttpEntry] = Field(default_factory=list)
    console_errors: list[str] = Field(default_factory=list)
    js_exceptions: list[str] = Field(default_factory=list)
    source: SourceLocation | None = None
    lcp_ms: int | None = None
    cls: float | None = None


class Report(BaseModel):
    version: Literal["1.0"] = "1.0"
    generated_at: str
    environment: Environment
    anomaly: Anomaly
    reproduction: Reproduction
    evidence: Evidence


@dataclass
class Bundle:
    """A report with the files that go beside it, already free of secrets."""

    report: Report
    screenshot: bytes
    dom: str
    healthy_screenshot: bytes | None = None
    before_screenshot: bytes | None = None
    reloaded_screenshot: bytes | None = None
