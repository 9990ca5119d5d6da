"""The run's time, and how it is shared out. Each part is set aside in advance, so none can starve a later one."""

import time
from typing import Literal

Part = Literal["baseline", "confirm", "chaos", "shrink", "all"]
_WITH_CHAOS: dict[Part, float] = {"baseline": 0.38, "confirm": 0.5, "chaos": 0.88, "shrink": 0.98, "all": 1.0}
_WITHOUT_CHAOS: dict[Part, float] = {"baseline": 0.72, "confirm": 0.94, "chaos": 0.94, "shrink": 0.98, "all": 1.0}


class Budget:
    def __init__(self, seconds: float, with_chaos: bool, with_base: bool = False) -> None:
        self._shared_from = time.monotonic()
        self._end = self._shared_from + seconds
        shares = _WITH_CHAOS if with_chaos else _WITHOUT_CHAOS
        # Comparing with the base branch comes last, and decides the verdict.
        self._shares = {part: share * (0.8 if with_base and part != "all" else 1) for part, share in shares.items()}

    def share_out(self) -> None:
        """Called once the app is up, so that waiting for it does not come out of the baseline alone."""
        self._shared_from = time.monotonic()

    def left(self, part: Part = "all") -> float:
        """Seconds until the part has to end."""
        return self._shared_from + (self._end - self._shared_from) * self._shares[part] - time.monotonic()
