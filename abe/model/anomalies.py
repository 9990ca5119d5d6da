"""The kinds of bug, and the judge's claim that it saw one."""

from dataclasses import dataclass
from typing import Literal, get_args

from pydantic import BaseModel, Field

Severity = Literal["low", "medium", "high", "critical"]
FailOn = Literal["low", "medium", "high", "critical", "never"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)

# In order of precedence: where one cause gives several symptoms, the first names it.
AnomalyType = Literal[
    "page_hang",
    "page_crash",
    "offline_handling_missing",
    "external_service_crash",
    "http_error",
    "js_exception",
    "duplicate_submission",
    "false_success",
    "retry_storm",
    "stale_response",
    "garbled_content",
    "stuck_loading",
    "input_lost",
    "no_recovery",
    "silent_failure",
    "slow_network_no_feedback",
    "console_error",
    "check_failed",
]
ANOMALY_TYPES: tuple[AnomalyType, ...] = get_args(AnomalyType)

SymptomKind = Literal[
    "hang",  # the page stops answering
    "crash",  # the renderer dies
    "status",  # `endpoint` answers `status`
    "exception",  # an uncaught error whose message is `texts[0]`
    "console",  # console.error of `texts[0]`
    "blank",  # nothing is left on screen but `texts`
    "text_shown",  # `texts` are on screen and should not be: garbled, stale, a bare error page
    "duplicate",  # `endpoint` is written to twice
    "false_success",  # `texts` show or the box `selector` stays changed, and no text beyond `usual_texts`
    "storm",  # `endpoint` is requested `count` times in a burst
    "loader",  # the loader `selector` (with `texts`, if it has any) stays
    "input_lost",  # the typed `texts` are in no field any more
    "dead_control",  # with the fault lifted, the last step is impossible or does not request `endpoint`
    "logged_out",  # a password field shows, also after a reload with the fault lifted
    "silent",  # no text beyond `usual_texts` ever shows, and the healthy result `texts` is missing
    "gone",  # `texts` have left the screen as they do when the write works, and no text beyond `usual_texts` came
    "defaults",  # the form can be sent, though no field holds the loaded `texts`
    "stale_message",  # with the fault lifted and the last step done again, `texts` are still on screen
    "skipped_page",  # with the fault lifted, the next try asks `endpoint` for something else than what failed
    "polling_stopped",  # `endpoint` is never asked for again, and no text beyond `usual_texts` shows
    "older_saved",  # loaded afresh, the page shows `texts[0]` and not the newer `texts[1]`
    "redone",  # with the fault lifted and the last step done again, `endpoint` is written to twice
    "lost_going_back",  # after the browser's Back, the typed `texts` are in no field
    "dropped",  # the link `selector` leaves the page and ends the pending `endpoint`, with no question
    "sent_early",  # `endpoint` is sent while the upload is still pending
    "missed_news",  # a second tab that has connected again lacks `texts`, which the steps saved
    "no_feedback",  # for over 5 s of waiting the screen shows nothing new
    "check",  # the expression `texts[0]` is false
]


class Symptom(BaseModel):
    """The bug as something that a plain test can check."""

    kind: SymptomKind
    endpoint: str | None = None
    status: int | None = None
    count: int | None = None
    selector: str | None = None
    texts: list[str] = Field(default_factory=list)
    usual_texts: list[str] = Field(default_factory=list, description="Texts of the step that tell of no failure.")


@dataclass(frozen=True)
class Cause:
    """What has to be mended. It holds no host, port, bundle name, line or value, so that ids outlive them."""

    kind: str
    subject: str


@dataclass(frozen=True)
class Finding:
    type: AnomalyType
    severity: Severity
    cause: Cause
    seen: str  # completes "After <the step>, ..."
    why: str  # justifies the severity
    symptom: Symptom
    hard_fact: bool = False  # worth a report even if it does not come back
    suspects: tuple[str, ...] = ()  # the endpoints that failed together, when the cause may be any of them
    also: tuple[str, ...] = ()  # lesser symptoms of the same cause
    mend: str = ""  # the statement or the part of the page to be mended, where other causes may share it

    @property
    def rank(self) -> tuple[int, int]:
        return rank(self.type, self.severity)


def rank(anomaly_type: AnomalyType, severity: Severity) -> tuple[int, int]:
    """Sorts the worst first."""
    return -SEVERITIES.index(severity), ANOMALY_TYPES.index(anomaly_type)


def is_worse(severity: Severity, than: Severity) -> bool:
    return SEVERITIES.index(severity) > SEVERITIES.index(than)


def reaches(severity: Severity, fail_on: FailOn) -> bool:
    return fail_on != "never" and SEVERITIES.index(severity) >= SEVERITIES.index(fail_on)
