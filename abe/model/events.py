"""What the engine tells its listeners: the log, the terminal and the form. Events hold no secrets."""

import time
from collections.abc import Callable
from typing import Literal

from pydantic import BaseModel, Field

from abe.model.anomalies import AnomalyType, Severity
from abe.model.steps import ActionType
from abe.model.summary import ExperimentResult

Pass = Literal["baseline", "chaos", "confirm"]


def now_ms() -> int:
    return time.time_ns() // 1_000_000


class Event(BaseModel):
    event: str
    timestamp: int = Field(default_factory=now_ms)


class SessionStart(Event):
    event: str = "session_start"
    seed: int
    target: str


class PhaseStarted(Event):
    event: str = "phase_started"
    phase: Literal["waiting", "login", "baseline", "confirm", "chaos", "shrink", "known"]
    total: int | None = None  # at most this many actions (baseline) or experiments (chaos)


class StateDiscovered(Event):
    event: str = "state_discovered"
    state_id: str
    url: str
    title: str


class ActionExecuted(Event):
    event: str = "action_executed"
    action_id: str
    type: ActionType
    pass_: Pass = Field(serialization_alias="pass")
    selector: str | None = None
    value: str | None = None
    url: str | None = None


class ExperimentFinished(Event):
    event: str = "experiment_finished"
    result: ExperimentResult


class AnomalyDetected(Event):
    """Sent again for the same id when a worse symptom of the same cause turns up."""

    event: str = "anomaly_detected"
    anomaly_id: str
    type: AnomalyType
    severity: Severity
    description: str


class FindingDropped(Event):
    """Something suspicious that is not reported."""

    event: str = "finding_dropped"
    type: AnomalyType
    description: str
    reason: str


class WarningIssued(Event):
    event: str = "warning"
    message: str


class ToolFailed(Event):
    """A bug in ABE itself."""

    event: str = "tool_failed"
    trace: str


class SessionEnd(Event):
    event: str = "session_end"
    states_visited: int
    anomalies_found: int
    stop_reason: str = ""
    exit_code: int = 0


Listener = Callable[[Event], None]
