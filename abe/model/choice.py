"""The endpoints that `--endpoint` has chosen."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from abe.model.endpoints import fold_path, without_origin
from abe.model.patterns import matches

_METHOD = re.compile(r"([A-Za-z]+)\s+(?=\S)")


@dataclass(frozen=True)
class Choice:
    globs: Sequence[str] = ()  # With none, all are chosen.

    def has(self, endpoint: str) -> bool:
        return not self.globs or any(_names(glob, endpoint) for glob in self.globs)

    def unmet(self, endpoints: Collection[str]) -> list[str]:
        return [glob for glob in self.globs if not any(_names(glob, each) for each in endpoints)]

    def is_all_in(self, endpoints: Collection[str]) -> bool:
        """A glob with no method, or one that crosses folders, may always name one more."""
        is_exact = all(_METHOD.match(glob) and "**" not in glob for glob in self.globs)
        return bool(self.globs) and is_exact and not self.unmet(endpoints)


def _names(glob: str, endpoint: str) -> bool:
    """As the grid writes it, or as an address: `/orders/7` names `/orders/*`."""
    method, _, name = endpoint.partition(" ")
    wanted = _METHOD.match(glob)
    address, has_operation, operation = glob[wanted.end() if wanted else 0 :].partition("#")
    if glob == endpoint or (wanted and wanted[1].upper() != method):
        return glob == endpoint
    path, _, called = name.partition("#")
    address = without_origin(address).partition("?")[0] if address else "**"
    is_there = any(matches(each, f"http://app{path}") for each in (address, fold_path(address)))
    return is_there and (not has_operation or fnmatchcase(called, operation))
