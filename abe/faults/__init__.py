"""Private: one file for each kind of fault. A subclass of `Kind` in this folder is all that a new one needs."""

import importlib
import pkgutil

from abe.faults.kind import Kind
from abe.model.errors import UsageError
from abe.model.faults import THROTTLES, Fault

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")

KINDS: dict[str, Kind] = {kind.name: kind() for kind in sorted(Kind.__subclasses__(), key=lambda each: each.order)}
COLUMNS = tuple(name for name, kind in KINDS.items() if not kind.form_of)
_STORED = {kind.stored_as: kind for kind in KINDS.values() if kind.stored_as}


def kind_of(fault: Fault) -> Kind:
    if fault.kind not in _STORED:
        raise UsageError(f"ABE knows no fault called {fault.kind[:40]!r}. A newer ABE may have written it: upgrade.")
    return _STORED[fault.kind]


def name_of(fault: Fault) -> str:
    return fault.profile or kind_of(fault).column


def describe(fault: Fault, overlaps: bool = False) -> str:
    """A clause that completes "ABE ...". Where a step `overlaps`, a delay ends as soon as that step has."""
    target = fault.endpoint or fault.pattern
    what = "message{}" if (target or "").startswith("WS ") else "request{} to"
    requests = f"the first {what.format('')} {target}" if fault.first_only else f"{what.format('s')} {target}"
    if overlaps and fault.kind == "delay":
        return f"held {requests} back until the next step had been done"
    return kind_of(fault).describe(fault, requests)


def meaning_of(column: str) -> str:
    """A sentence that explains a column of the grid."""
    if column == "together":
        return "All the faults that the settings name, at once."
    return KINDS["throttle" if column in THROTTLES else column].meaning if column in (*KINDS, *THROTTLES) else ""
