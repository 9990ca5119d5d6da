"""Which requests the faults of one trial hit."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from abe.evidence.observations import Exchange
from abe.faults import kind_of
from abe.model.faults import Fault
from abe.model.patterns import matches


class Aim:
    def __init__(self, faults: Sequence[Fault], to_user: Callable[[str], str]) -> None:
        self.faults = faults
        self._to_user = to_user
        self._met: Counter[Fault] = Counter()

    @property
    def may_hit_scripts(self) -> bool:
        return any(
            not each.endpoint or re.search(r"\.[cm]?[jt]sx?$|\.(vue|svelte)$", each.endpoint) for each in self.faults
        )

    def hitting(self, exchange: Exchange) -> list[Fault]:
        """Counts the request as met."""
        met = [fault for fault in self.faults if self._names(fault, exchange)]
        self._met.update(met)
        return [fault for fault in met if self._is_due(fault)]

    def _is_due(self, fault: Fault) -> bool:
        number = self._met[fault] - kind_of(fault).lets_pass
        return number == 1 if fault.first_only or kind_of(fault).hits_once else number >= 1

    def _names(self, fault: Fault, exchange: Exchange) -> bool:
        if fault.kind == "offline":
            return exchange.transport != "socket"
        if kind_of(fault).cuts_sockets:
            return exchange.transport == "socket"
        is_a_file = (exchange.is_lazy_script or fault.assets) and not exchange.top_level
        if not ((exchange.role and kind_of(fault).fits(exchange)) or is_a_file):
            return False
        if fault.pattern:
            return matches(fault.pattern, self._to_user(exchange.url))
        return fault.endpoint == exchange.endpoint
