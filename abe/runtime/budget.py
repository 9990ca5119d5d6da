"""The run's time. Nothing has a fixed share of it: each part ends when the rest needs what is left."""

import time

_CLOSING_SHARE = 0.02  # for source maps, known findings and the files
_COMPARING_SHARE = 0.2  # Comparing with the base branch comes last, and decides the verdict.


class Budget:
    def __init__(self, seconds: float, with_base: bool = False) -> None:
        self.seconds = seconds
        self.was_stopped = False  # by a person, so more time would not have helped
        self._end = time.monotonic() + seconds
        self._closing = seconds * (_COMPARING_SHARE if with_base else _CLOSING_SHARE)

    def left(self) -> float:
        return self._end - time.monotonic()

    def left_for_testing(self) -> float:
        return self.left() - self._closing
