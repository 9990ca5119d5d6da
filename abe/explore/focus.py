"""What a change touched goes first."""

from collections.abc import Sequence
from typing import Protocol


class Focus(Protocol):
    @property
    def is_narrow(self) -> bool:
        """Whether the run keeps to the change, and tries nothing else."""

    async def touches(self, functions: Sequence[tuple[str, int]]) -> bool:
        """Whether any of them, each a script and an offset, is in a changed file."""

    def widen_if_unmet(self) -> bool:
        """Called when nothing is left in focus. Returns whether the run has to go on with all the rest."""
