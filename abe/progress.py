"""Follows a run's events, for the terminal and the form."""

from dataclasses import dataclass

from abe.model import events
from abe.model.summary import count

_PHASES = {
    "waiting": "Waiting for the app",
    "login": "Logging in",
    "baseline": "Exploring",
    "confirm": "Confirming findings",
    "chaos": "Trying network faults",
    "shrink": "Cutting findings to their fewest steps",
    "known": "Finishing",
}


@dataclass
class Progress:
    phase: str = "waiting"
    done: int = 0
    total: int | None = None
    screens: int = 0

    @property
    def line(self) -> str:
        detail = {
            "baseline": f": {count(self.done, 'action')}, {count(self.screens, 'screen')}",
            "chaos": f": {self.done} of {count(self.total or 0, 'experiment')}",
        }
        return _PHASES[self.phase] + detail.get(self.phase, "")

    def take(self, event: events.Event) -> str | None:
        """A line that is worth keeping on screen, if the event gives one."""
        match event:
            case events.SessionStart():
                return f"ABE on {event.target}, seed {event.seed}"
            case events.PhaseStarted():
                self.phase, self.done, self.total = event.phase, 0, event.total
                return _PHASES[self.phase] if event.total != 0 and event.phase != "known" else None
            case events.StateDiscovered():
                self.screens += 1
            case events.ActionExecuted(pass_="baseline") | events.ExperimentFinished():
                self.done += 1
            case events.AnomalyDetected():
                return f"  Found {event.type} ({event.severity}): {event.description}"
        return None
