"""What a change touched goes first."""

from collections.abc import Collection, Sequence
from typing import Protocol


class Code(Protocol):
    async def files_of(self, functions: Sequence[tuple[str, int]]) -> set[str]:
        """The app's own source files that hold them. Each is a script and an offset."""


class Focus(Protocol):
    @property
    def is_narrow(self) -> bool:
        """Whether the run keeps to the change, and tries nothing else."""

    def concerns(self, files: Collection[str]) -> bool:
        """Whether any of these source files has changed."""

    async def touches(self, functions: Sequence[tuple[str, int]]) -> bool:
        """Whether any of them, each a script and an offset, is in a changed file."""

    def widen_if_unmet(self) -> bool:
        """Called when nothing is left in focus. Returns whether the run has to go on with all the rest."""
