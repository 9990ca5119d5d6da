"""The session log: one JSON object a line."""

from contextlib import suppress
from datetime import UTC, datetime
from io import FileIO
from pathlib import Path

from abe.model.errors import CannotRun
from abe.model.events import Event
from abe.report.files import as_json, cannot_write, writing


class SessionLog:
    """A listener. It never raises while it listens: a failed write is kept in `failure`, and ends the log."""

    def __init__(self, out: Path) -> None:
        self.failure: CannotRun | None = None
        self._size = 0
        with writing(out / "logs"):
            self.path, self._file = _create(out / "logs")

    def __call__(self, event: Event) -> None:
        if self.failure or self._file.closed:
            return
        line = as_json(event, indent=None)
        # Legal inside JSON, but some readers of lines break at them.
        for separator in "\x85\u2028\u2029":
            line = line.replace(separator.encode(), b"\\u%04x" % ord(separator))
        try:
            written = 0
            while written < len(line):
                written += self._file.write(line[written:])
            self._size += written
        except OSError as error:
            self.failure = cannot_write(self.path, error)
            with suppress(OSError):
                self._file.truncate(self._size)

    def close(self) -> None:
        try:
            self._file.close()
        except OSError as error:
            self.failure = self.failure or cannot_write(self.path, error)


def _create(folder: Path) -> tuple[Path, FileIO]:
    folder.mkdir(parents=True, exist_ok=True)
    stem, taken = f"session_{datetime.now(UTC):%Y%m%d_%H%M%S}", 0
    while True:
        # "_" sorts after ".", so the newest log is always the last by name.
        path = folder / (f"{stem}_{taken:03}.jsonl" if taken else f"{stem}.jsonl")
        try:
            return path, FileIO(path, "x")
        except FileExistsError:
            taken += 1
