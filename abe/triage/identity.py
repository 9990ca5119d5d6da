"""The id of a bug. Users store ids, so this recipe never changes."""

import hashlib
from collections.abc import Collection

from abe.detect import causes
from abe.model.anomalies import Cause, Finding
from abe.model.endpoints import fold_names


def signature(cause: Cause) -> str:
    """Of the cause exactly as one journey shows it, which is all that a replay can know."""
    return hashlib.sha256(f"{cause.kind}\n{cause.subject}".encode()).hexdigest()[:16]


def signatures(finding: Finding) -> set[str]:
    return {signature(cause) for cause in (finding.cause, *map(causes.of_failure, finding.suspects))}


def anomaly_id(cause: Cause, record_names: Collection[str] = ()) -> str:
    """`record_names` are parts of paths that name data, so that `/users/ana` and `/users/bo` fail as one."""
    if cause.kind in ("server error", "parameter", "failure", "wait", "order", "freeze"):
        cause = Cause(cause.kind, fold_names(cause.subject, record_names))
    return f"anom_{signature(cause)[:8]}"
