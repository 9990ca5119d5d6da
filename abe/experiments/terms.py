"""What all the trials of one pass have in common."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from abe.model.events import Pass
from abe.model.observations import Trial, View


@dataclass(frozen=True)
class Terms:
    during: Pass
    find_ms: float
    empty_state: Callable[[Trial, frozenset[str]], Awaitable[View | None]]
    left_alone: Callable[[Trial], Awaitable[list[View]]]
    proves: bool
    captures: bool
