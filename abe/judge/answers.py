"""What a property can answer. None stands for "does not apply"."""

from dataclasses import dataclass

from abe.evidence.observations import Exchange
from abe.evidence.screen import Node
from abe.model.anomalies import Finding


@dataclass(frozen=True)
class Holds:
    note: str = ""  # for the cell. Empty where there is nothing to say but that no harm was seen
    shown_by: Node | Exchange | None = None


@dataclass(frozen=True)
class Violated:
    findings: tuple[Finding, ...]


@dataclass(frozen=True)
class CannotTell:
    reason: str
    shown_by: Node | None = None  # what is in doubt


Answer = Holds | Violated | CannotTell | None


def violated(*findings: Finding | None) -> Violated | None:
    found = tuple(filter(None, findings))
    return Violated(found) if found else None
