"""Keeps two runs out of one output folder."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from abe.model.errors import UsageError
from abe.report.files import writing


@contextmanager
def sole_use_of(out: Path) -> Iterator[None]:
    """The operating system holds the lock, so it ends with the process, however that ends."""
    path = out / "logs" / ".lock"
    lock = FileLock(path, blocking=False)
    with writing(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            raise UsageError(
                f"Another run of ABE is writing to {out.resolve()}. "
                "Wait until it ends, or give this one its own output folder (--out)."
            ) from None
    try:
        yield
    finally:
        # In this order: once it is released, the file may be the next run's.
        with suppress(OSError):
            path.unlink()
        lock.release()
